"""The usage dashboard."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, timedelta

from textual.app import ComposeResult
from textual.widgets import Tab, Tabs

from sessionview.index.usage import Report
from sessionview.query import Query
from sessionview.query.dates import day_start
from sessionview.render.usage import TOP_ROWS, Link, Measure, Sheet
from sessionview.ui import keys
from sessionview.ui.input_queue import BEFORE_NEXT_KEY
from sessionview.ui.location import ALL_PROJECTS
from sessionview.ui.pace import Pace
from sessionview.ui.panes.folders import holds
from sessionview.ui.screens.dialog import Dialog
from sessionview.ui.widgets.sheet_view import SheetView

PERIODS = {"7 days": 7, "30 days": 30, "90 days": 90, "all time": None}
USUAL_PERIOD = "30 days"
ALL_TIME = "all time"


@dataclass
class DashboardChoices:
    """They outlive the screen, so that Esc from a row's sessions comes back to that row."""

    project: str
    shows_all_projects: bool
    period: str = ""
    """Empty until the first report, which takes all time if the usual period has no usage."""
    measure: Measure = "cost"
    table: str = ""
    """The title of the table that is open by itself."""
    cursor: int = 0
    cursor_outside_table: int = 0


class Dashboard(Dialog[Link]):
    """It is dismissed with the row whose sessions the user wants to see."""

    DEFAULT_CSS = """
    Dashboard Tabs { height: 1; }
    Dashboard Underline { display: none; }
    Dashboard Tab.-active { color: $primary; text-style: bold underline; }
    """
    BINDINGS = [
        keys.binding("right", "period", runs="shift_period(1)", shown_as="←→"),
        keys.binding("next_pane", runs="shift_period(1)"),
        keys.binding("left", runs="shift_period(-1)"),
        keys.binding("previous_pane", runs="shift_period(-1)"),
        keys.binding("usage_measure", "cost or tokens"),
        keys.binding("usage_scope", "project or all"),
        keys.binding("usage", runs="dismiss"),
    ]

    def __init__(self, choices: DashboardChoices) -> None:
        super().__init__("Usage")
        self.frame.styles.width = "100%"
        self.frame.styles.height = "100%"
        self.choices = choices
        self._view = SheetView()
        tabs = [Tab(name, id=_tab_id(name)) for name in PERIODS]
        self._tabs = Tabs(*tabs, active=_tab_id(choices.period or USUAL_PERIOD))
        self._tabs.can_focus = False
        self._report: Report | None = None
        self._is_gathering = False
        self._is_outdated = False

    def contents(self) -> ComposeResult:
        yield self._tabs
        yield self._view

    def on_mount(self) -> None:
        self.viewer.monitor.changed.subscribe(self, lambda _: self._history_changed())
        self._gather_afresh()

    def _history_changed(self) -> None:
        self._is_outdated = True
        if not self._is_gathering:
            self.start(self._gather, "follow")

    def _gather_afresh(self) -> None:
        self.workers.cancel_group(self, "follow")
        self.start(self._gather, BEFORE_NEXT_KEY)

    async def _gather(self) -> None:
        self._is_gathering = True
        self._is_outdated = False
        try:
            period = self.choices.period or USUAL_PERIOD
            report = await self._report_for(period)
            if not report.days and not self.choices.period:
                period = ALL_TIME
                report = await self._report_for(period)
        finally:
            self._is_gathering = False
        self.choices.period = period
        self._tabs.active = _tab_id(period)
        is_first = self._report is None
        self._report = report
        self._show(self.choices.cursor if is_first else None)
        if self._is_outdated:
            self.call_later(self._history_changed)

    async def _report_for(self, period: str) -> Report:
        await self.viewer.monitor.index_free()
        history = self.viewer.history
        first_day = _first_day(period)
        query = Query(since=day_start(first_day) if first_day else 0)
        folder = ALL_PROJECTS if self.choices.shows_all_projects else self.choices.project
        sessions = [
            session
            for session in history.select(query, purpose="usage")
            if session.updated >= query.since and holds(folder, session.project)
        ]
        report = Report()
        pace = Pace()
        for _ in report.gather(history.index, sessions, query):
            await pace.breathe()
        return report

    def _show(self, cursor: int | None = None) -> None:
        choices = self.choices
        scope = "all projects" if choices.shows_all_projects else self.viewer.monitor.project_name(choices.project)
        self.frame.set_title(f"Usage · {scope}")
        is_indexed = self.viewer.monitor.progress is None
        self.frame.set_note([] if is_indexed else [("still indexing: the figures may grow", "warn")])
        self._view.show(self._fill, cursor)
        self.refresh_bindings()

    def _fill(self, sheet: Sheet) -> None:
        if self._report is None:
            return
        choices = self.choices
        sessions = self.viewer.history.sessions
        if choices.table:
            sheet.add_table(self._report, sessions, choices.table)
        else:
            sheet.add_report(self._report, sessions, _first_day(choices.period), [choices.measure])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "usage_scope":
            return self.choices.project != ALL_PROJECTS
        return action != "usage_measure" or not self.choices.table

    def on_tabs_tab_activated(self, message: Tabs.TabActivated) -> None:
        period = next(name for name in PERIODS if _tab_id(name) == self._tabs.active)
        if self.choices.period and period != self.choices.period:
            self.choices.period = period
            self._gather_afresh()

    def action_shift_period(self, step: int) -> None:
        names = list(PERIODS)
        place = names.index(self.choices.period or USUAL_PERIOD) + step
        self.choices.period = names[place % len(names)]
        self._gather_afresh()

    def action_usage_scope(self) -> None:
        self.choices.shows_all_projects = not self.choices.shows_all_projects
        self._gather_afresh()

    def action_usage_measure(self) -> None:
        self.choices.measure = "tokens" if self.choices.measure == "cost" else "cost"
        self._show()
        self._view.show_lines(self._view.sheet.chart_lines)

    def on_sheet_view_chosen(self, message: SheetView.Chosen) -> None:
        if message.link.table:
            self.choices.table = message.link.table
            self.choices.cursor_outside_table = self._view.cursor
            self._show(TOP_ROWS)
        else:
            self.choices.cursor = self._view.cursor
            self.dismiss(message.link)

    def action_back(self) -> None:
        if self.choices.table:
            self.choices.table = ""
            self._show(self.choices.cursor_outside_table)
        else:
            self.dismiss()


def _tab_id(period: str) -> str:
    return "period-" + period.replace(" ", "-")


def _first_day(period: str) -> date | None:
    days = PERIODS[period]
    return date.today() - timedelta(days - 1) if days else None
