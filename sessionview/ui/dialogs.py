"""The three kinds of overlay: a question, a list to pick from, and text to read."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from sessionview.query import Query
from sessionview.render.rows import Line, Piece, Row, paint
from sessionview.text import one_line
from sessionview.ui.editor import Editor
from sessionview.ui.listing import Listing, spread
from sessionview.ui.view import Frame, Hints, Overlay, Stage, paragraphs
from sessionview.ui.viewport import Viewport

DIALOG_WIDTH = 72


class Choice(NamedTuple):
    label: str
    then: Callable[[], object]
    key: str = ""
    """In a question, the key that chooses it. In a picker, a remark on the right."""


class Question(Overlay):
    """Enter takes the first choice. Esc or `n` takes none."""

    def __init__(self, stage: Stage, title: str, text: Sequence[str], choices: Sequence[Choice] = ()) -> None:
        super().__init__(stage)
        self.title, self.text, self.choices = title, text, choices

    def _rows(self, width: int) -> list[Row]:
        lines: list[Line] = [line for text in self.text for line in ((), [(one_line(text, 2000), "")])]
        keys = [run for key, label in self.hints() for run in ((key, "bold accent"), (f" {label}   ", ""))]
        return paragraphs([*lines, (), keys, ()], width - 1)

    def wanted_size(self, width: int, height: int) -> tuple[int, int]:
        return min(width, DIALOG_WIDTH), min(height, len(self._rows(min(width, DIALOG_WIDTH))))

    def draw(self) -> Frame:
        return Frame(self._rows(self.width)[-self.height :], self.title)

    def hints(self) -> Hints:
        return [
            *((choice.key, choice.label) for choice in self.choices),
            ("esc", "cancel" if self.choices else "close"),
        ]

    def press(self, key: str) -> bool:
        chosen = [choice for choice in self.choices if key in (choice.key, "enter")]
        if chosen or key in ("n", "enter"):
            self.stage.close(self)
        for choice in chosen[:1]:
            choice.then()
        return bool(chosen) or key in ("n", "enter")


class Picker(Listing[Choice], Overlay):
    """A list that is narrowed by typing."""

    heading_height = 2
    editor: Editor

    def __init__(self, stage: Stage, title: str, choices: Sequence[Choice] | None, start: int = 0) -> None:
        """With None, the choices are offered later."""
        super().__init__(stage)
        self.title, self.editor = title, Editor(self._narrow)
        self.offer(choices, start)

    def offer(self, choices: Sequence[Choice] | None, start: int) -> None:
        self.choices, self.empty = choices or (), "Loading…" if choices is None else "No match"
        self._narrow()
        self.go(0 if self.query else start)

    def _narrow(self) -> None:
        self.query = Query(tuple(self.editor.text.casefold().split()))
        self.items, self.cursor = [choice for choice in self.choices if self.query.matches(choice.label)], 0

    def wanted_size(self, width: int, height: int) -> tuple[int, int]:
        return min(width, DIALOG_WIDTH + 8), min(height, max(len(self.choices), 1) + self.heading_height, 28)

    def item_rows(self, item: Choice, width: int) -> list[Row]:
        label = one_line(item.label)
        return [
            spread(paint([(label, "")], self.query.spans(label), "match"), [(item.key, "muted")], width, [(" ", "")])
        ]

    def draw(self) -> Frame:
        box = self.editor.row([(" › ", "bold accent")], self.width, placeholder="type to narrow")
        return Frame(
            [box, Row(), *(self.list_rows() or [Row([(f"   {self.empty}", "muted")])])], self.title, self.position()
        )

    def hints(self) -> Hints:
        return [("enter", "choose"), ("↑↓", "move"), ("back", "close")]

    def do_enter(self) -> None:
        if choice := self.selected:
            self.stage.close(self)
            choice.then()


class Pieces(Viewport):
    def __init__(self, pieces: Sequence[Piece]) -> None:
        super().__init__()
        self.pieces = pieces
        self._rows = lru_cache(200)(lambda piece, width: pieces[piece].rows(width))

    def __len__(self) -> int:
        return 1

    def piece_count(self, item: int) -> int:
        return len(self.pieces)

    def rows(self, item: int, piece: int) -> list[Row]:
        return self._rows(piece, self.width)


class Pager(Overlay):
    def __init__(self, stage: Stage, title: str, pieces: Sequence[Piece]) -> None:
        super().__init__(stage)
        self.title, self._viewport = title, Pieces(pieces)

    @property
    def viewport(self) -> Pieces:
        self._viewport.width, self._viewport.height = max(self.width - 2, 1), self.height
        return self._viewport

    def wanted_size(self, width: int, height: int) -> tuple[int, int]:
        self.width, self.height = min(width, 132), height
        return self.width, len(self.viewport.visible()) if self.viewport.top == (0, 0, 0) else height

    def draw(self) -> Frame:
        viewport = self.viewport
        rows = [Row(viewport.row(place).runs(viewport.width), [(" ", "")]) for place in viewport.visible()]
        return Frame(rows, self.title, note=[("" if viewport.shows_end else "↓ more", "muted")])

    def hints(self) -> Hints:
        return [("j k", "scroll"), ("back", "close")]

    def move(self, rows: int) -> None:
        self.viewport.scroll(rows)

    def do_down(self) -> None:
        self.move(1)

    def do_up(self) -> None:
        self.move(-1)

    def do_start(self) -> None:
        self.viewport.top = self.viewport.top._replace(piece=0, row=0)

    def do_end(self) -> None:
        self.viewport.to_end()
