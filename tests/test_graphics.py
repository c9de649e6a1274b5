"""What is sent to a terminal, decoded again, is the picture."""

import base64
import io
import random
import re

import pytest
from PIL import Image

from sessionview.render import sixel
from sessionview.render.graphics import Abilities, Canvas, Cell, Dimensions

CELL = Dimensions(10, 20)


def noise(width, height):
    return Image.frombytes("RGB", (width, height), random.Random(1).randbytes(3 * width * height))


def colours_in(encoded):
    """The number of each pixel's colour, by its place."""
    pixels = {}
    x = top = colour = 0
    for number, is_definition, repeats, character in re.findall(
        r"#(\d+)(;[\d;]+)?|(?:!(\d+))?([-$?-~])", encoded[8:-2]
    ):
        if number:
            colour = colour if is_definition else int(number)
        elif character in "$-":
            x = 0
            top += 6 if character == "-" else 0
        else:
            columns = range(x, x + int(repeats or 1))
            rows = [top + bit for bit in range(6) if (ord(character) - 63) >> bit & 1]
            pixels.update({(column, row): colour for column in columns for row in rows})
            x = columns.stop
    return pixels


def test_sixels_hold_every_pixel_once():
    image = noise(37, 14)
    image.paste("teal", (5, 0, 30, 9))
    indexed = image.quantize(200)
    expected = {(x, y): indexed.getpixel((x, y)) for x in range(37) for y in range(14)}
    assert colours_in(sixel.encode(indexed)) == expected


@pytest.mark.parametrize("method", ["kitty", "kitty-cells"])
def test_kittys_chunks_make_the_picture(method):
    image = noise(95, 41)
    drawing = Canvas(method, CELL, Abilities()).drawing(image, Cell(3, 2))
    chunks = re.findall(r"m=([01]);([^\x1b]*)\x1b\\", drawing)
    assert [more for more, _ in chunks] == ["1"] * (len(chunks) - 1) + ["0"]
    assert all(len(data) <= 4096 for _, data in chunks)
    assert Image.open(io.BytesIO(base64.b64decode("".join(data for _, data in chunks)))).tobytes() == image.tobytes()
    assert "\x1b[3;4H" in drawing
    assert drawing.count("\U0010eeee") == (10 * 3 if method == "kitty-cells" else 0)


def test_past_tmux_a_picture_comes_in_small_pieces_at_the_panes_place():
    drawing = Canvas("sixel", CELL, Abilities(), pane=Cell(40, 1)).drawing(noise(50, 250), Cell(3, 2))
    assert re.findall(r"\x1bPtmux;\x1b\x1b7\x1b\x1b\[(\d+);44H", drawing) == ["4", "10", "16"]


@pytest.mark.parametrize(
    ("answer", "learnt"),
    [
        ("\x1b[?62;4;22c", Abilities(sixel=True, complete=True)),
        ("\x1b[?4;22c", Abilities(complete=True)),
        ("\x1b_Gi=31;OK\x1b\\", Abilities(kitty=True)),
        ("\x1b_Gi=31;ENOTSUPPORTED\x1b\\", Abilities()),
        ("\x1bP>|kitty(0.26.5)\x1b\\", Abilities()),
        ("\x1bP>|kitty(0.35.2)\x1b\\", Abilities(kitty_cells=True)),
        ("\x1b[6;17;8t", Abilities(cell=Dimensions(8, 17))),
        ("\x1b[6;0;0t", Abilities()),
        ("\x1b[?1;0;16S", Abilities(sixel_colours=16)),
        ("\x1b[?2;0;1000;900S", Abilities(sixel_width=1000)),
        ("\x1b[?2;3;0S", Abilities()),
    ],
)
def test_what_an_answer_tells(answer, learnt):
    abilities = Abilities()
    abilities.learn(answer)
    assert abilities == learnt
