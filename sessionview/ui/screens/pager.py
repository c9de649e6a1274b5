"""A dialog of text to read, of any length."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from textual.app import ComposeResult

from sessionview.render.rows import Piece
from sessionview.ui import keys
from sessionview.ui.screens.dialog import Dialog
from sessionview.ui.widgets.document import Document
from sessionview.ui.widgets.document_view import DocumentView


class Text(NamedTuple):
    id: str
    pieces: Sequence[Piece]


class TextDocument(Document[Text]):
    """It has one item, so the keys scroll it line by line."""

    def pieces(self, item: Text) -> list[Piece]:
        return list(item.pieces)


class TextView(DocumentView):
    BINDINGS = [keys.binding("down", "scroll", shown_as="j k")]

    @property
    def shows_cursor(self) -> bool:
        return False


class Pager(Dialog[None]):
    def __init__(self, title: str, pieces: Sequence[Piece]) -> None:
        super().__init__(title)
        self.view = TextView(TextDocument())
        self.show(pieces)

    def show(self, pieces: Sequence[Piece]) -> None:
        self.view.document.forget()
        self.view.document.set_items([Text("", pieces)])
        self.view.document.go_start()
        self.view.redraw()

    def contents(self) -> ComposeResult:
        yield self.view
