"""What to ask a terminal about its graphics, and what to send it to show a picture in real pixels.

textual-image does not fit here: it reads the terminal itself when it is imported, and does not reach through tmux.
"""

from __future__ import annotations

import base64
import io
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from sessionview.render import sixel

if TYPE_CHECKING:
    import PIL.Image

Method = Literal["kitty", "kitty-cells", "sixel"]
"""With `kitty-cells` the picture hangs on placeholder characters, so that tmux moves and hides it like text."""

IMAGE_ID = 16 + os.getpid() % 240
"""It must fit a colour's number, and should differ from that of a viewer in another pane."""
QUESTIONS = (
    f"\x1b_Gi={IMAGE_ID},s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\"  # Does kitty's protocol work?
    "\x1b[>0q"  # The terminal's name and version.
    "\x1b[16t"  # The size of a cell.
    "\x1b[?1;1;0S\x1b[?2;4;0S"  # How many colours a sixel image may have, and how large it may be.
    "\x1b[c"  # Its features. Every terminal answers this, and so it comes last.
)
KITTY_CHUNK = 4096
FIRST_KITTY_WITH_CELLS = (0, 28)

_PLACEHOLDER = "\U0010eeee"
_ROW_MARK_RANGES = """305 30d-30e 310 312 33d-33f 346 34a-34c 350-352 357 35b 363-36f 483-487 592-595 597-599 59c-5a1
5a8-5a9 5ab-5ac 5af 5c4 610-617 657-65b 65d-65e 6d6-6dc 6df-6e2 6e4 6e7-6e8 6eb-6ec 730 732-733 735-736 73a 73d 73f-741
743 745 747 749-74a"""
_ROW_MARKS = [
    chr(code) for span in _ROW_MARK_RANGES.split() for code in range(int(span[:3], 16), int(span[-3:], 16) + 1)
]
"""The accents that number a placeholder's row, as kitty's protocol lists them."""
MOST_ROWS = len(_ROW_MARKS)


class Dimensions(NamedTuple):
    width: int
    height: int


class Cell(NamedTuple):
    """Counted from 0."""

    column: int
    row: int


@dataclass
class Abilities:
    """What a terminal has answered so far."""

    kitty: bool = False
    kitty_cells: bool = False
    sixel: bool = False
    sixel_colours: int = 256
    sixel_width: int | None = None
    cell: Dimensions | None = None
    complete: bool = False

    def learn(self, answer: str) -> None:
        numbers = [int(number[:6]) for number in re.findall(r"\d+", answer)]
        if answer.startswith("\x1b_G"):
            self.kitty = ";OK" in answer
        elif answer.startswith("\x1bP"):
            is_new_kitty = "kitty" in answer and tuple(numbers[:2]) >= FIRST_KITTY_WITH_CELLS
            self.kitty_cells = is_new_kitty or "ghostty" in answer
        elif answer.endswith("c"):
            self.sixel = 4 in numbers[1:]
            self.complete = True
        else:
            self._learn_limit(answer[-1], numbers)

    def _learn_limit(self, final: str, numbers: list[int]) -> None:
        match final, numbers:
            case "t", [6, height, width] if width and height:
                self.cell = Dimensions(width, height)
            case "S", [1, 0, colours] if colours > 1:
                self.sixel_colours = min(colours, 256)
            case "S", [2, 0, width, _] if width:
                self.sixel_width = width


class Canvas(NamedTuple):
    """How pictures get onto this terminal."""

    method: Method
    cell: Dimensions
    """In pixels."""
    abilities: Abilities
    pane: Cell | None = None
    """Where our pane starts in the terminal, if pictures go past tmux."""

    def room(self, cells: Dimensions) -> Dimensions:
        """The pixels that a picture may take up in so many cells."""
        width = cells.width * self.cell.width
        rows = min(cells.height, MOST_ROWS) if self.method == "kitty-cells" else cells.height
        if self.method == "sixel":
            width = min(width, self.abilities.sixel_width or width)
        return Dimensions(width, rows * self.cell.height)

    def cells_for(self, image: PIL.Image.Image) -> Dimensions:
        return Dimensions(-(-image.width // self.cell.width), -(-image.height // self.cell.height))

    def drawing(self, image: PIL.Image.Image, corner: Cell) -> str:
        """What shows a picture. It leaves the cursor where it was."""
        if self.method == "sixel":
            return "".join(self._placed(strip, place) for strip, place in self._sixel_strips(image, corner))
        if self.method == "kitty":
            *first, last = _kitty_chunks(image, "C=1")
            # The picture goes where the cursor is when its last chunk arrives.
            return "".join(map(self._sent, first)) + self._placed(last, corner)
        cells = self.cells_for(image)
        chunks = _kitty_chunks(image, f"U=1,c={cells.width},r={cells.height}")
        return "".join(map(self._sent, chunks)) + _placeholders(cells, corner)

    def erasing(self) -> str:
        """Sixels need nothing: text that is written over them replaces them."""
        return "" if self.method == "sixel" else self._sent(f"\x1b_Ga=d,d=I,i={IMAGE_ID},q=2\x1b\\")

    def _sixel_strips(self, image: PIL.Image.Image, corner: Cell) -> Iterator[tuple[str, Cell]]:
        """tmux passes on at most a megabyte at once, and xterm draws at most a thousand pixel rows."""
        import PIL.Image

        indexed = image.quantize(self.abilities.sixel_colours, PIL.Image.Quantize.FASTOCTREE)
        height = sixel.BAND * self.cell.height
        for top in range(0, image.height, height):
            strip = indexed.crop((0, top, image.width, min(top + height, image.height)))
            yield sixel.encode(strip), Cell(corner.column, corner.row + top // self.cell.height)

    def _placed(self, sequence: str, place: Cell) -> str:
        if self.pane:
            place = Cell(self.pane.column + place.column, self.pane.row + place.row)
        return self._sent(_at(place, sequence))

    def _sent(self, sequence: str) -> str:
        return past_tmux(sequence) if self.pane else sequence


def past_tmux(sequence: str) -> str:
    return "\x1bPtmux;" + sequence.replace("\x1b", "\x1b\x1b") + "\x1b\\"


def _at(place: Cell, text: str) -> str:
    return f"\x1b7\x1b[{place.row + 1};{place.column + 1}H{text}\x1b8"


def _kitty_chunks(image: PIL.Image.Image, placement: str) -> list[str]:
    """The data itself is sent, and never a file's name, since the terminal may be on another machine."""
    png = io.BytesIO()
    image.save(png, "PNG", compress_level=3)
    data = base64.b64encode(png.getvalue()).decode()
    chunks = []
    for at in range(0, len(data), KITTY_CHUNK):
        start = "" if at else f"a=T,f=100,i={IMAGE_ID},{placement},"
        more = int(at + KITTY_CHUNK < len(data))
        chunks.append(f"\x1b_G{start}q=2,m={more};{data[at : at + KITTY_CHUNK]}\x1b\\")
    return chunks


def _placeholders(cells: Dimensions, corner: Cell) -> str:
    """Their colour names the picture. The first in each row says which row it is, and the rest follow on."""
    rows = []
    for row, mark in enumerate(_ROW_MARKS[: cells.height]):
        text = _PLACEHOLDER + mark + _PLACEHOLDER * (cells.width - 1)
        rows.append(_at(Cell(corner.column, corner.row + row), f"\x1b[38;5;{IMAGE_ID}m{text}\x1b[39m"))
    return "".join(rows)
