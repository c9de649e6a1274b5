"""The help and the command palette, both made from the table of keys."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import zip_longest

from sessionview.render.rows import Piece, Row, flow
from sessionview.ui import keys
from sessionview.ui.dialogs import Choice, Pager, Picker
from sessionview.ui.view import Stage

TWO_COLUMNS_FROM = 120


class Help(Pager):
    def __init__(self, stage: Stage) -> None:
        super().__init__(stage, "Keys", [Piece("", _key_rows)])

    def do_help(self) -> None:
        self.do_back()


def _key_rows(width: int) -> list[Row]:
    column = width // 2 if width >= TWO_COLUMNS_FROM else width
    groups = []
    for title, actions in keys.GROUPS.items():
        groups.append([Row([(title, "bold")])])
        for action in actions:
            shown = " ".join(keys.shown(action.name))
            lead = (f"  {shown or 'palette':<11}", "accent" if shown else "faint")
            groups[-1] += flow([(action.description, "")], column - 1, [lead])
        groups[-1].append(Row())
    cut = 3 if column < width else len(groups)
    left, right = ([row for group in half for row in group] for half in (groups[:cut], groups[cut:]))
    pairs = zip_longest(left, right, fillvalue=Row())
    return [Row([*first.runs(column), *second.runs(width - column)]) for first, second in pairs][:-1]


def palette(stage: Stage, handlers: Sequence[object], perform: Callable[[str], None]) -> Picker:
    names = [name for name in keys.ACTIONS if any(hasattr(handler, f"do_{name}") for handler in handlers)]
    choices = [
        Choice(keys.ACTIONS[name].description, partial(perform, name), " ".join(keys.shown(name))) for name in names
    ]
    return Picker(stage, "Commands", choices)
