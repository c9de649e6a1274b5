"""What surrounds the views: a pane's border with its title, and the footer."""

from __future__ import annotations

from sessionview.render.rows import Line, Row, Run, cells, fit, plain
from sessionview.text import one_line
from sessionview.ui import keys
from sessionview.ui.view import Frame, Hints, Stage

PROGRESS_WIDTH = 8


def framed(frame: Frame, width: int, height: int, focused: bool) -> list[list[Run]]:
    """Every pane keeps its border, so that nothing shifts when the focus moves."""
    roles = "accent" if focused else "faint"

    def edge(corners: str, left: Line, right: Line) -> list[Run]:
        room = (width - 6) * 2 // 3 if left else width - 6
        right = [(" ", ""), *fit(right, room), (" ", "")] if plain(right) else []
        left = [(" ", ""), *fit(left, width - 7 - cells(right)), (" ", "")] if plain(left) else []
        rule = "─" * (width - 4 - cells(left) - cells(right))
        return Row([(corners[0] + "─", roles), *left, (rule, roles), *right, ("─" + corners[1], roles)]).runs(width)

    rows = (frame.rows + [Row()] * height)[: max(height - 2, 0)]
    top = edge("╭╮", [(one_line(frame.title), "bold" if focused else "muted")], frame.status)
    return [top, *([("│", roles), *row.runs(width - 2), ("│", roles)] for row in rows), edge("╰╯", (), frame.note)]


def footer(stage: Stage, hints: Hints, always: Hints, width: int) -> list[list[Run]]:
    """As many hints as fit, before those that always show."""
    tail: Line = ()
    if stage.progress is not None and (stage.progress or not stage.history.sessions):
        done = round(stage.progress * PROGRESS_WIDTH)
        label = f" indexing {stage.progress:.0%} "
        tail = [(label, "muted"), ("━" * done, "accent"), ("─" * (PROGRESS_WIDTH - done) + " ", "faint")]
    room, last = width - 1 - cells(tail), [run for hint in always for run in _hint(*hint)]
    line: list[Run] = []
    for hint in hints:
        if cells([*line, *_hint(*hint), *last]) - 2 <= room:
            line += _hint(*hint)
    body = fit(stage.message or [*line, *last][:-1], room)
    return [Row(line, [(" ", "")], tail=end).runs(width) for line, end in ((stage.banner, ()), (body, tail))][
        not stage.banner :
    ]


def _hint(action: str, label: str) -> list[Run]:
    return [
        (keys.shown(action)[0] if action in keys.ACTIONS else action, "bold accent"),
        (" " + label, "muted"),
        ("  ", ""),
    ]
