"""Every key, grouped by the question that it helps to answer."""

from __future__ import annotations

from itertools import zip_longest

from sessionview.render.rows import Piece, Row, flow
from sessionview.ui import keys
from sessionview.ui.screens.pager import Pager

TWO_COLUMNS_FROM = 100
LEFT_GROUPS = 4


class HelpScreen(Pager):
    BINDINGS = [keys.binding("help", runs="back")]

    def __init__(self) -> None:
        super().__init__("Keys", [Piece("", _rows)])


def _rows(width: int) -> list[Row]:
    groups = list(keys.GROUPS)
    if width < TWO_COLUMNS_FROM:
        return _column(groups, width)
    half = width // 2
    pairs = zip_longest(_column(groups[:LEFT_GROUPS], half), _column(groups[LEFT_GROUPS:], half), fillvalue=Row())
    return [Row([*left.runs(half), *right.runs(half)]) for left, right in pairs]


def _column(titles: list[str], width: int) -> list[Row]:
    rows: list[Row] = []
    for title in titles:
        rows += [Row(), Row([(title, "bold")])]
        for key in keys.GROUPS[title]:
            shown = " ".join(keys.shown(key.action))
            lead = (f"  {shown or 'palette':<11}", "accent" if shown else "muted")
            rows += flow([(key.description, "")], width - 1, [lead])
    return rows[1:]
