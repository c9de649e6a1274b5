"""What the pages of diffs share: the key that puts them side by side, and the choice that it leaves behind."""

from __future__ import annotations

from typing import Protocol

from textual.geometry import Size

from sessionview.model import Problem
from sessionview.render.diff import SIDE_BY_SIDE_FROM_WIDTH
from sessionview.ui.pages.page import Page
from sessionview.ui.widgets.viewport import Place

CHOICE = "diffs"
SIDE_BY_SIDE = "side by side"


class ShowsDiffs(Protocol):
    side_by_side: bool


class DiffPage(Page):
    is_wide = True
    document: ShowsDiffs

    def prepare(self, size: Size) -> None:
        super().prepare(size)
        self.document.side_by_side = self.viewer.history.store.recall(CHOICE) == SIDE_BY_SIDE

    def action_side_by_side(self) -> None:
        shown = self.view.document
        if shown.width < SIDE_BY_SIDE_FROM_WIDTH:
            raise Problem(f"diffs side by side need {SIDE_BY_SIDE_FROM_WIDTH - shown.width} more columns")
        self.document.side_by_side = not self.document.side_by_side
        shown.forget()
        shown.top = Place(shown.top.item, shown.top.piece)
        self.redraw()
        self.viewer.history.store.remember(CHOICE, SIDE_BY_SIDE if self.document.side_by_side else "unified")
