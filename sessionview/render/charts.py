"""Bars, a heatmap and columns of text, drawn in characters."""

from __future__ import annotations

import calendar
from collections.abc import Mapping, Sequence
from math import ceil

from sessionview.render.rows import Line, padded

EIGHTHS = " ▁▂▃▄▅▆▇█"
SHADES = "·▪▪■■"
WIDE_HEATMAP = 52


def in_columns(lines: Sequence[Line], width: int) -> Line:
    """Lines side by side, each starting `width` cells after the one before."""
    return [*(run for line in lines[:-1] for run in padded(line, width)), *lines[-1]]


def bar_chart(values: Sequence[float], height: int, step: int) -> list[Line]:
    """Upright bars, `step` cells apart, of which the highest fills the height."""
    highest = max(values) or 1
    sizes = [ceil(value / highest * height * 8) for value in values]
    thickness = max(step - 1, 1)
    lines: list[Line] = []
    for level in reversed(range(height)):
        runs = []
        for size in sizes:
            if size == 0 and level == 0:
                mark, roles = "▁", "faint"
            else:
                mark, roles = EIGHTHS[min(max(size - 8 * level, 0), 8)], "accent"
            runs.append(((mark * thickness).ljust(step), roles))
        lines.append(runs)
    return lines


def axis(left: str, right: str, width: int) -> Line:
    """The labels under a chart's two ends."""
    if width <= len(left) + len(right):
        return [(left, "muted")]
    return [(left + right.rjust(width - len(left)), "muted")]


def heatmap(hours: Mapping[tuple[int, int], int], width: int) -> list[Line]:
    """Counts by weekday, from Monday, and hour."""
    most = max(hours.values(), default=0) or 1
    step = 2 if width >= WIDE_HEATMAP else 1
    scale = "".join(f"{hour:<{6 * step}}" for hour in range(0, 24, 6))
    lines: list[Line] = [[("    " + scale, "muted")]]
    for weekday in range(7):
        shades = (ceil(4 * hours.get((weekday, hour), 0) / most) for hour in range(24))
        squares = [(SHADES[shade].ljust(step), f"heat{shade}" if shade else "faint") for shade in shades]
        lines.append([(calendar.day_abbr[weekday] + " ", "muted"), *squares])
    return lines
