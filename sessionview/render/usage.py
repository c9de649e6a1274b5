"""A usage report as totals, ranked tables, a chart and a heatmap, at any width."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from math import ceil
from typing import Literal, NamedTuple

from sessionview.index.usage import Amount, Report, ranked
from sessionview.model import Session, mcp_tool
from sessionview.render import diff, words
from sessionview.render.charts import axis, bar_chart, heatmap, in_columns, padded
from sessionview.render.rows import Line, Row, flow, styled
from sessionview.text import one_line

Measure = Literal["cost", "tokens"]

CHART_HEIGHT = 6
WIDEST_BAR = 8
NARROWEST_PANEL = 36
NARROWEST_FIGURE = 12
WIDEST_FIGURE = 18
TOP_ROWS = 8


class Link(NamedTuple):
    """A row of a table. It leads to its sessions or, if it is the last of a table that was cut, to that table."""

    y: int
    x: int
    width: int
    label: str
    sessions: set[str]
    table: str = ""


class Ranking(NamedTuple):
    title: str
    amounts: Mapping[str, Amount]
    label_of: Callable[[str], str]


class Panel(NamedTuple):
    """Some lines to set beside others. Its links' places are within it."""

    lines: list[Line]
    links: Sequence[Link] = ()


class Sheet:
    """The whole report or, when `table` names one of its tables, all of that table's rows."""

    def __init__(
        self,
        report: Report,
        sessions: Mapping[str, Session],
        first_day: date | None,
        width: int,
        measures: Sequence[Measure] = ("cost",),
        table: str = "",
    ) -> None:
        self.report = report
        self.sessions = sessions
        self.width = width
        self.lines: list[Line] = []
        self.links: list[Link] = []
        self._gutter = 4 if width >= 100 else 2
        rankings = self._rankings()
        if not report.days:
            self.lines.append([("No usage in this period", "muted")])
        elif table:
            chosen = next(ranking for ranking in rankings if ranking.title == table)
            self._add_panels([_table(chosen, min(width, 120), len(chosen.amounts))], width)
        else:
            self._add_report(rankings, first_day, measures)

    def rows(self) -> list[Row]:
        return [Row(line) for line in self.lines]

    def _rankings(self) -> list[Ranking]:
        report, sessions = self.report, self.sessions
        costliest = {key: amount for key, amount in report.costliest.items() if key in sessions}
        return [
            Ranking("Projects", report.projects, words.project_name),
            Ranking("Models", report.models, words.model_name),
            Ranking("Costliest sessions", costliest, lambda key: sessions[key].title),
            Ranking("Tools", report.tools, _tool_name),
            Ranking("Skills", report.skills, one_line),
            Ranking("MCP servers", report.servers, one_line),
        ]

    def _add_report(self, rankings: list[Ranking], first_day: date | None, measures: Sequence[Measure]) -> None:
        report = self.report
        self._add_text(_period(report), "muted")
        if report.unpriced:
            self._add_text(f"The cost is partial. Unpriced: {one_line(', '.join(sorted(report.unpriced)))}", "warn")
        self._add_figures(_totals(report))
        self._add_grid([_table_maker(ranking) for ranking in rankings[:3] if ranking.amounts])
        first = first_day or min(report.days)
        last = max(report.days)
        if first_day:
            last = max(last, date.today())
        for measure in measures:
            self._add_panels([_chart(report, measure, first, last, self.width)], self.width)
        self.lines.append(())
        self._add_figures(_token_totals(report))
        tables = [_table_maker(ranking) for ranking in rankings[3:] if ranking.amounts]
        self._add_grid([*tables, lambda width: Panel([[("Prompts by hour", "bold")], *heatmap(report.hours, width)])])

    def _add_text(self, text: str, roles: str) -> None:
        self.lines += [row.body for row in flow([(text, roles)], self.width)]

    def _add_figures(self, figures: dict[str, Line]) -> None:
        """Each figure stands over its name."""
        across = max((self.width + 2) // NARROWEST_FIGURE, 1)
        column = min((self.width + 2) // min(across, len(figures)), WIDEST_FIGURE)
        names = list(figures)
        for start in range(0, len(names), across):
            shown = names[start : start + across]
            self.lines.append(in_columns([styled(figures[name], "bold") for name in shown], column))
            self.lines.append(in_columns([[(name, "muted")] for name in shown], column))

    def _add_grid(self, makers: Sequence[Callable[[int], Panel]]) -> None:
        """As many panels to a row as fit. Those of a shorter last row share its width."""
        room = self.width + self._gutter
        across = max(min(room // (NARROWEST_PANEL + self._gutter), 3), 1)
        for start in range(0, len(makers), across):
            in_row = makers[start : start + across]
            column = room // max(len(in_row), across - 1)
            self._add_panels([make(column - self._gutter) for make in in_row], column)

    def _add_panels(self, panels: list[Panel], column: int) -> None:
        if self.lines:
            self.lines.append(())
        top = len(self.lines)
        for number, panel in enumerate(panels):
            self.links += [link._replace(y=top + link.y, x=number * column) for link in panel.links]
        for y in range(max(len(panel.lines) for panel in panels)):
            self.lines.append(in_columns([panel.lines[y] if y < len(panel.lines) else () for panel in panels], column))


def _period(report: Report) -> str:
    first, last = (f"{day.day} {day:%b %Y}" for day in (min(report.days), max(report.days)))
    days = first if first == last else f"{first} to {last}"
    return f"{days}. Cost is an estimate at API prices."


def _totals(report: Report) -> dict[str, Line]:
    return {
        "cost": [(words.money(report.cost, bool(report.unpriced)), "accent")],
        "sessions": [(f"{len(report.sessions):,}", "")],
        "prompts": [(f"{report.prompts:,}", "")],
        "active days": [(f"{len(report.days):,}", "")],
        "commits": [(f"{report.commits:,}", "")],
        "lines": diff.counts(report.added, report.removed, words.compact) or [("0", "")],
    }


def _token_totals(report: Report) -> dict[str, Line]:
    figures = {name.replace("_", " "): words.compact(count) for name, count in report.tokens._asdict().items()}
    figures["cache hits"] = f"{report.cache_hit_rate:.1%}"
    figures["day streak"] = f"{report.streak:,}"
    return {name: [(figure, "")] for name, figure in figures.items()}


def _tool_name(name: str) -> str:
    tool = mcp_tool(name)
    return one_line(" · ".join(tool) if tool else name)


def _chart(report: Report, measure: Measure, first: date, last: date, width: int) -> Panel:
    """When there are more days than columns, a bar sums several."""
    amounts = [report.days.get(first + timedelta(days), Amount()) for days in range((last - first).days + 1)]
    values = [amount.cost if measure == "cost" else amount.tokens for amount in amounts]
    per_bar = ceil(len(values) / width)
    stops = reversed(range(len(values), 0, -per_bar))
    bars = [sum(values[max(stop - per_bar, 0) : stop]) for stop in stops]
    step = min(width // len(bars), WIDEST_BAR)
    period = "day" if per_bar == 1 else f"{per_bar} days"
    highest = words.money(max(bars), bool(report.unpriced)) if measure == "cost" else words.compact(max(bars))
    title = [(f"{measure.capitalize()} by {period}", "bold"), (f"  highest {highest}", "faint")]
    span = len(bars) * step - min(step - 1, 1)
    ends = axis(f"{first.day} {first:%b}", f"{last.day} {last:%b}", span)
    return Panel([title, *bar_chart(bars, CHART_HEIGHT, step), ends])


def _table_maker(ranking: Ranking) -> Callable[[int], Panel]:
    return lambda width: _table(ranking, width, TOP_ROWS)


def _table(ranking: Ranking, width: int, limit: int) -> Panel:
    """Bars of calls where the amounts count calls, and otherwise of cost."""
    shown = ranked(ranking.amounts)[:limit]
    most = max((amount.cost or amount.count for _, amount in shown), default=0) or 1
    longest_bar = width // 6
    lines: list[Line] = [[(ranking.title, "bold")]]
    links = []
    for name, amount in shown:
        label = ranking.label_of(name)
        figure = f"{amount.count:,}" if amount.count else words.money(amount.cost, amount.unpriced)
        bar = "━" * ceil(longest_bar * ((amount.cost or amount.count) / most))
        links.append(Link(len(lines), 0, width, label, amount.sessions))
        name_column = padded([(label, "")], max(width - longest_bar - 11, 1))
        lines.append([*name_column, (f" {bar:<{longest_bar}}", "accent"), (f"{figure:>10}", "muted")])
    if left_out := len(ranking.amounts) - len(shown):
        links.append(Link(len(lines), 0, width, ranking.title, set(), ranking.title))
        lines.append(padded([(f"… {left_out:,} more", "faint")], width))
    return Panel(lines, links)
