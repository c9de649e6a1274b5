"""A usage report as totals, ranked tables, a chart and a heatmap, at any width."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from functools import partial
from math import ceil
from typing import Literal, NamedTuple

from sessionview.index.projects import short_names
from sessionview.index.tally import UNKNOWN_MODEL
from sessionview.index.usage import Amount, Report, ranked
from sessionview.model import Session, mcp_tool
from sessionview.render import diff, words
from sessionview.render.charts import axis, bar_chart, heatmap, in_columns
from sessionview.render.rows import Line, Row, flow, padded, styled
from sessionview.text import one_line

Measure = Literal["cost", "tokens"]

CHART_HEIGHT = 6
WIDEST_BAR = 8
NARROWEST_PANEL = 36
NARROWEST_FIGURE = 12
WIDEST_FIGURE = 18
LAST_FIGURE_EXTRA = 2
"""The last figure, the lines added and removed, is wider than the others."""
WIDEST_TABLE = 120
TOP_ROWS = 8
_UNLISTED = {
    "hidden": "in {} that you hid (is:hidden)",
    "deleted": "by the subagents of {} of which only prompts remain (is:deleted)",
    "orphaned": "by the subagents of {} whose own transcript is gone",
}


class Link(NamedTuple):
    """A row of a table. It leads to its sessions or, if it is the last of a table that was cut, to that table."""

    y: int
    x: int
    width: int
    label: str
    sessions: set[str]
    table: str = ""


class RankedTable(NamedTuple):
    amounts: Mapping[str, Amount]
    label_of: Callable[[str], str]


class Panel(NamedTuple):
    """Some lines to set beside others. Its links' places are within it."""

    lines: list[Line]
    links: Sequence[Link] = ()


class Sheet:
    """Lines of one width, with the places of their links. It starts empty, for one of the `add_` methods to fill."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.lines: list[Line] = []
        self.links: list[Link] = []
        self.chart_lines = range(0)
        self._gutter = 4 if width >= 100 else 2

    def rows(self) -> list[Row]:
        return [Row(line) for line in self.lines]

    def add_report(
        self, report: Report, sessions: Mapping[str, Session], first_day: date | None, measures: Sequence[Measure]
    ) -> None:
        """There is a chart for each measure. With a `first_day`, charts run from then until today."""
        if not report.days:
            self._add_text("No usage in this period" if first_day else "No usage", "muted")
            return
        rankings = _rankings(report, sessions)
        self._add_remarks(report)
        self._add_figures(_totals(report))
        self._add_grid(_table_makers(rankings, "Projects", "Models", "Costliest sessions"))
        if report.unlisted:
            self.lines.append(())
            self._add_text(_unlisted(report), "muted")
        last_day = max(*report.days, date.today()) if first_day else max(report.days)
        top = len(self.lines)
        for measure in measures:
            self._add_panels([_chart(report, measure, first_day or min(report.days), last_day, self.width)], self.width)
        self.chart_lines = range(top, len(self.lines))
        self.lines.append(())
        self._add_figures(_token_totals(report) | {"day streak": [(f"{report.streak:,}", "")]})
        self._add_grid([*_table_makers(rankings, "Tools", "Skills", "MCP servers"), partial(_hours, report)])

    def add_table(self, report: Report, sessions: Mapping[str, Session], title: str) -> None:
        """All the rows of one of the report's tables."""
        ranking = _rankings(report, sessions)[title]
        self._add_panels([_table(title, ranking, len(ranking.amounts), min(self.width, WIDEST_TABLE))], self.width)

    def add_session(self, report: Report, session: Session) -> None:
        """A report that covers this session alone."""
        self._add_text(session.title, "bold")
        if not report.days:
            self._add_text("No usage", "muted")
            return
        self._add_remarks(report)
        totals = _totals(report)
        del totals["sessions"]
        self._add_figures(totals)
        self.lines.append(())
        self._add_figures(_token_totals(report))
        self._add_grid(_table_makers(_rankings(report, {}), "Models", "Tools", "Skills", "MCP servers"))
        self.lines.append(())
        self._add_text("Add --turns for the cost of each turn and subagent.", "muted")

    def _add_remarks(self, report: Report) -> None:
        self._add_text(_period(report), "muted")
        if report.unpriced:
            self._add_text(_why_partial(report), "warn")

    def _add_text(self, text: str, roles: str) -> None:
        self.lines += [row.body for row in flow([(text, roles)], self.width)]

    def _add_figures(self, figures: dict[str, Line]) -> None:
        """Each figure stands over its name."""
        room = self.width - LAST_FIGURE_EXTRA
        across = max(room // NARROWEST_FIGURE, 1)
        column = max(min(room // min(across, len(figures)), WIDEST_FIGURE), 1)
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


def _rankings(report: Report, sessions: Mapping[str, Session]) -> dict[str, RankedTable]:
    """By title."""
    project_names = short_names(report.projects)

    def project_label(project: str) -> str:
        mark = "* " if project in report.unlisted_by_project else ""
        return mark + one_line(project_names[project])

    costliest = {key: amount for key, amount in report.costliest.items() if key in sessions}
    return {
        "Projects": RankedTable(report.projects, project_label),
        "Models": RankedTable(report.models, words.model_name),
        "Costliest sessions": RankedTable(costliest, lambda key: sessions[key].title),
        "Tools": RankedTable(report.tools, _tool_name),
        "Skills": RankedTable(report.skills, one_line),
        "MCP servers": RankedTable(report.servers, one_line),
    }


def _why_partial(report: Report) -> str:
    reasons = ["The cost is partial."]
    if models := sorted(report.unpriced - {UNKNOWN_MODEL}):
        reasons.append(f"Unpriced: {one_line(', '.join(models))}.")
    if UNKNOWN_MODEL in report.unpriced:
        sessions = words.counted(len(report.models[UNKNOWN_MODEL].sessions), "session")
        reasons.append(f"The tokens or the model were not recorded in {sessions}.")
    return " ".join(reasons)


def _unlisted(report: Report) -> str:
    """Why the totals of the projects that bear a star exceed the sum of their listed sessions."""
    shares = []
    for reason, amount in ranked(report.unlisted):
        sessions = words.counted(len(amount.sessions), "session")
        shares.append(f"{words.money(amount.cost, amount.unpriced)} {_UNLISTED[reason].format(sessions)}")
    return f"* Totals include what no list shows: {'; '.join(shares)}."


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


def _hours(report: Report, width: int) -> Panel:
    return Panel([[("Prompts by hour", "bold")], *heatmap(report.hours, width)])


def _table_makers(rankings: Mapping[str, RankedTable], *titles: str) -> list[Callable[[int], Panel]]:
    """For those that are not empty. Each takes a width."""
    return [partial(_table, title, rankings[title], TOP_ROWS) for title in titles if rankings[title].amounts]


def _table(title: str, ranking: RankedTable, limit: int, width: int) -> Panel:
    """Bars of calls where the amounts count calls, and otherwise of cost."""
    shown = ranked(ranking.amounts)[:limit]
    most = max((amount.cost or amount.count for _, amount in shown), default=0) or 1
    longest_bar = width // 6
    lines: list[Line] = [[(title, "bold")]]
    links = []
    for name, amount in shown:
        label = ranking.label_of(name)
        figure = f"{amount.count:,}" if amount.count else words.money(amount.cost, amount.unpriced)
        bar = "━" * ceil(longest_bar * ((amount.cost or amount.count) / most))
        links.append(Link(len(lines), 0, width, label, amount.sessions))
        name_column = padded([(label, "")], max(width - longest_bar - 11, 1))
        lines.append([*name_column, (f" {bar:<{longest_bar}}", "accent"), (f"{figure:>10}", "muted")])
    if left_out := len(ranking.amounts) - len(shown):
        links.append(Link(len(lines), 0, width, title, set(), title))
        lines.append(padded([(f"… {left_out:,} more", "faint")], width))
    return Panel(lines, links)
