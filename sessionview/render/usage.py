"""A usage report as totals, a chart, a heatmap and ranked bars, at any width."""

from __future__ import annotations

import calendar
from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from math import ceil
from typing import NamedTuple

from sessionview.index.usage import Amount, Report, ranked
from sessionview.model import Session
from sessionview.render import diff, words
from sessionview.render.rows import Line, Row, Run, cells, fit, flow, styled
from sessionview.text import one_line

CHART_HEIGHT = 6
HEATMAP_WIDTH = 52
NARROWEST_TABLE, GUTTER = 37, 4
LONGEST_TABLE = 8


class Link(NamedTuple):
    """A row of a table, with the sessions behind it."""

    y: int
    x: int
    width: int
    label: str
    sessions: set[str]


class Sheet:
    def __init__(self, report: Report, sessions: Mapping[str, Session], first_day: date | None, width: int) -> None:
        self.report, self.sessions, self.width = report, sessions, width
        self.lines: list[Line] = []
        self.links: list[Link] = []
        if not report.days:
            self.lines.append([("No usage in this period", "muted")])
            return
        self._remark()
        self._totals()
        self._charts(first_day or min(report.days), max(max(report.days), date.today() if first_day else date.min))
        self._tables()

    def _remark(self) -> None:
        report = self.report
        first, last = (f"{day.day} {day:%b %Y}" for day in (min(report.days), max(report.days)))
        lines: list[Line] = [[(f"Data from {first} to {last}. Cost is an estimate at API prices.", "muted")]]
        if report.unpriced:
            lines.append([(f"The cost is partial. Unpriced: {one_line(', '.join(sorted(report.unpriced)))}", "warn")])
        self.lines += [row.body for line in lines for row in flow(line, self.width)]

    def _totals(self) -> None:
        report, tokens = self.report, self.report.tokens
        figures: list[tuple[str, Line | str]] = [
            ("cost", [(words.money(report.cost, bool(report.unpriced)), "accent")]),
            ("sessions", f"{len(report.sessions):,}"),
            ("prompts", f"{report.prompts:,}"),
            ("active days", f"{len(report.days):,}"),
            ("day streak", f"{report.streak:,}"),
            ("commits", f"{report.commits:,}"),
            ("input", words.compact(tokens.input)),
            ("output", words.compact(tokens.output)),
            ("cache read", words.compact(tokens.cache_read)),
            ("cache write", words.compact(tokens.cache_write)),
            ("cache hits", f"{report.cache_hit_rate:.1%}"),
            ("lines", diff.counts(report.added, report.removed, words.compact) or "0"),
        ]
        across = next(count for count in (12, 6, 4, 3, 2, 1) if count == 1 or self.width >= count * 12.6)
        column = min((self.width + 2) // across, 26)
        for at in range(0, len(figures), across):
            values = [[(value, "")] if isinstance(value, str) else value for _, value in figures[at : at + across]]
            self.lines += [(), _columns([styled(value, "bold") for value in values], column)]
            self.lines.append(_columns([[(name, "muted")] for name, _ in figures[at : at + across]], column))

    def _charts(self, first: date, last: date) -> None:
        days = [self.report.days.get(first + timedelta(n), Amount()) for n in range((last - first).days + 1)]
        across = 2 if self.width >= 2 * min(max(len(days), NARROWEST_TABLE - 1), 60) + GUTTER else 1
        width = (self.width + GUTTER) // across - GUTTER
        panels = [
            _chart("Cost", [day.cost for day in days], words.money, first, last, width),
            _chart("Tokens", [day.tokens for day in days], words.compact, first, last, width),
        ]
        for at in range(0, len(panels), across):
            self._side_by_side(panels[at : at + across], width + GUTTER)

    def _tables(self) -> None:
        report, sessions = self.report, self.sessions
        costliest = {key: amount for key, amount in report.costliest.items() if key in sessions}
        tables: list[tuple[str, Mapping[str, Amount], Callable[[str], str]]] = [
            ("Projects", report.projects, words.project_name),
            ("Models", report.models, words.model_name),
            ("Costliest sessions", costliest, lambda key: sessions[key].title),
            ("Tools", report.tools, lambda name: one_line(name.removeprefix("mcp__").replace("__", " · "))),
            ("Skills", report.skills, one_line),
            ("MCP servers", report.servers, one_line),
        ]
        tables = [table for table in tables if table[1]]
        across = max(min((self.width + GUTTER // 2) // (NARROWEST_TABLE + GUTTER // 2), 3), 1)
        gutter = GUTTER if self.width >= 100 else GUTTER // 2
        width = (self.width + gutter) // across - gutter
        panels = [_heatmap(report.hours, width + gutter - 1)]
        for title, table, label_of in tables:
            if len(panels) == across:
                self._side_by_side(panels, width + gutter)
                panels = []
            rows = [(label_of(name), amount) for name, amount in ranked(table)[:LONGEST_TABLE]]
            for y, (label, amount) in enumerate(rows, len(self.lines) + 2):
                self.links.append(Link(y, len(panels) * (width + gutter), width, label, amount.sessions))
            panels.append(_bars(title, len(table), rows, width))
        self._side_by_side(panels, width + gutter)

    def _side_by_side(self, panels: list[list[Line]], column: int) -> None:
        self.lines.append(())
        for y in range(max(map(len, panels))):
            self.lines.append(_columns([panel[y] if y < len(panel) else () for panel in panels], column))

    def rows(self) -> list[Row]:
        return [Row(line) for line in self.lines]


def _columns(lines: Sequence[Line], width: int) -> Line:
    return [*(run for line in lines[:-1] for run in _padded(line, width)), *lines[-1]]


def _padded(line: Line, width: int) -> list[Run]:
    line = fit(line, width)
    return [*line, (" " * (width - cells(line)), "")]


def _chart(
    title: str, days: Sequence[float], label: Callable[[float], str], first: date, last: date, width: int
) -> list[Line]:
    """When there are more days than columns, a bar sums several."""
    per_bar = ceil(len(days) / width)
    bars = [sum(days[max(stop - per_bar, 0) : stop]) for stop in range(len(days), 0, -per_bar)][::-1]
    step, top = min(width // len(bars), 8), max(bars)
    thickness = max(step - 1, 1)
    period = "day" if per_bar == 1 else f"{per_bar} days"
    lines: list[Line] = [[(f"{title} by {period}", "bold"), (f"  highest {label(top)}", "faint")]]
    for level in reversed(range(CHART_HEIGHT)):
        eighths = (min(max(ceil(bar / (top or 1) * CHART_HEIGHT * 8) - 8 * level, 0), 8) for bar in bars)
        marks = [(" ▁▂▃▄▅▆▇█"[size], "accent") if size or level else ("▁", "faint") for size in eighths]
        lines.append([((mark * thickness).ljust(step), roles) for mark, roles in marks])
    left, right = (f"{day.day} {day:%b}" for day in (first, last))
    span = len(bars) * step - (step - thickness)
    return [*lines, [(left + right.rjust(span - len(left)) if span > len(left + right) else left, "muted")]]


def _heatmap(hours: Mapping[tuple[int, int], int], width: int) -> list[Line]:
    most, step = max(hours.values(), default=0) or 1, 2 if width >= HEATMAP_WIDTH else 1
    scale = "".join(f"{hour:<{6 * step}}" for hour in range(0, 24, 6))
    lines: list[Line] = [[("Prompts by hour", "bold")], [("    " + scale, "muted")]]
    for weekday in range(7):
        shades = (ceil(4 * hours.get((weekday, hour), 0) / most) for hour in range(24))
        squares = [("·▪▪■■"[shade].ljust(step), f"heat{shade}" if shade else "faint") for shade in shades]
        lines.append([(calendar.day_abbr[weekday] + " ", "muted"), *squares])
    return lines


def _bars(title: str, total: int, rows: list[tuple[str, Amount]], width: int) -> list[Line]:
    most = max(amount.cost or amount.count for _, amount in rows) or 1
    length = width // 5
    lines: list[Line] = [[(title, "bold"), (f"  top {len(rows)} of {total:,}" * (total > len(rows)), "faint")]]
    for label, amount in rows:
        figure = f"{amount.count:,}" if amount.count else words.money(amount.cost, amount.unpriced)
        bar = "━" * ceil(length * ((amount.cost or amount.count) / most))
        name = _padded([(label, "")], max(width - length - 11, 1))
        lines.append([*name, (f" {bar:<{length}}", "accent"), (f"{figure:>10}", "muted")])
    return lines
