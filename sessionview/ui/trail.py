"""The places that a search or a jump has left, for Esc to return to."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from sessionview.model import Session
from sessionview.ui.layout import Pane
from sessionview.ui.reader.finder import Finder
from sessionview.ui.reader.page import Page

if TYPE_CHECKING:
    from sessionview.ui.results import Results


class Stop(NamedTuple):
    left_for: Pane
    """Esc returns here from this pane: the list after a search, the transcript after a jump."""
    focus: Pane
    folder: str
    session: Session | None
    results: Results | None
    landed: object
    pages: list[Page]
    floor: int
    finder: Finder | None


class Trail(list[Stop]):
    """Its pages stay open, with their places and folds."""

    def holds(self, page: Page) -> bool:
        return any(page in stop.pages for stop in self)

    def ends_in(self, pane: Pane) -> bool:
        return bool(self) and self[-1].left_for == pane
