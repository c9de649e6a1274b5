"""The usage dashboard."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date, timedelta

from sessionview.index.usage import Report
from sessionview.query import Query, day_start
from sessionview.render.rows import Row, Run, paint, plain, width_of
from sessionview.render.usage import Link, Sheet
from sessionview.ui.projects import ALL, Folder, holds
from sessionview.ui.view import Frame, Hints, Overlay, Pace, Stage, centred, tabs

PERIODS = {"7 days": 7, "30 days": 30, "90 days": 90, "all time": None}


class Dashboard(Overlay):
    def __init__(
        self, stage: Stage, folder: Folder, everything: bool, show_sessions: Callable[[str, set[str]], None]
    ) -> None:
        super().__init__(stage)
        self.project, self.show_sessions = folder, show_sessions
        self.everything = everything
        self.days: int | None = 30
        self.top = 0
        self.cursor = -1
        """Among the links. Above the first, the keys only scroll."""
        self._report: Report | None = None
        self._sheet: Sheet | None = None
        self.gather()

    @property
    def first_day(self) -> date | None:
        return date.today() - timedelta(self.days - 1) if self.days else None

    @property
    def sheet(self) -> Sheet | None:
        if self._report and (not self._sheet or self._sheet.width != self.width - 2):
            self._sheet = Sheet(self._report, self.stage.history.sessions, self.first_day, max(self.width - 2, 1))
        return self._sheet

    @property
    def links(self) -> list[Link]:
        return self.sheet.links if self.sheet else []

    def gather(self) -> None:
        self.stage.start(self, self._gather())

    def history_changed(self) -> None:
        if self not in self.stage.tasks:
            self.gather()

    async def _gather(self) -> None:
        await self.stage.index_free()
        history, report, pace = self.stage.history, Report(), Pace()
        query = Query(since=day_start(self.first_day) if self.first_day else 0)
        folder = ALL if self.everything else self.project.path
        sessions = [
            s for s in history.select(query, orphans=True) if s.updated >= query.since and holds(folder, s.project)
        ]
        for _ in report.gather(history.index, sessions, query):
            await pace.breathe()
        if not report.days and not self._report and self.days:
            self.days = None
            self.gather()
            return
        self._report, self._sheet = report, None
        self.cursor = min(self.cursor, len(self.links) - 1)

    def _tabs(self) -> list[Run]:
        return tabs(PERIODS, next(name for name, days in PERIODS.items() if days == self.days))

    def draw(self) -> Frame:
        periods = self._tabs()
        title = "Usage · " + ("all projects" if self.everything else self.project.label)
        if not (sheet := self.sheet):
            return Frame(centred([[("Adding up…", "muted")]], self.width, self.height), title, periods)
        self.top = max(min(self.top, len(sheet.lines) - self.height), 0)
        lines = list(sheet.lines)
        if self.cursor >= 0:
            y, x, width, *_ = sheet.links[self.cursor]
            text = plain(lines[y])
            span = [next(at for at in range(len(text) + 1) if width_of(text[:at]) >= edge) for edge in (x, x + width)]
            lines[y] = paint(lines[y], [(span[0], span[1])], "cursor bold")
        more = "↓ more" * (self.top + self.height < len(lines))
        return Frame([Row(line, [(" ", "")]) for line in lines[self.top :]], title, periods, [(more, "muted")])

    def hints(self) -> Hints:
        scope = [("usage_scope", "this project" if self.everything else "all projects")] * (self.project.path != ALL)
        return [("tab ←→", "period"), *scope, ("j k", "move"), ("enter", "its sessions"), ("back", "close")]

    def _shift_period(self, step: int) -> None:
        lengths = list(PERIODS.values())
        self.days = lengths[(lengths.index(self.days) + step) % len(lengths)]
        self.gather()

    def do_right(self) -> None:
        self._shift_period(1)

    def do_left(self) -> None:
        self._shift_period(-1)

    do_next_pane, do_previous_pane = do_right, do_left

    def do_usage(self) -> None:
        self.do_back()

    def do_usage_scope(self) -> None:
        self.everything = not self.everything or self.project.path == ALL
        self.gather()

    def move(self, rows: int) -> None:
        self.top = max(min(self.top + rows, len(self.sheet.lines) - self.height if self.sheet else 0), 0)
        in_sight = [index for index, link in enumerate(self.links) if 0 <= link.y - self.top < self.height]
        self.cursor = self.cursor if self.cursor in in_sight else next(iter(in_sight), -1)

    def _go(self, index: int) -> None:
        self.cursor = max(min(index, len(self.links) - 1), -1)
        if self.cursor >= 0:
            y = self.links[self.cursor].y
            self.top = min(max(self.top, y + 2 - self.height), y - 1)

    def do_down(self) -> None:
        if self.cursor < 0 and self.links and self.links[0].y >= self.top + self.height:
            self.top += 3
        else:
            self._go(self.cursor + 1)

    def do_up(self) -> None:
        self.top -= 3 * (self.cursor <= 0 < self.top)
        self._go(self.cursor - 1)

    def do_start(self) -> None:
        self.top, self.cursor = 0, -1

    def do_end(self) -> None:
        self._go(len(self.links))

    def click(self, x: int, y: int, double: bool) -> None:
        if (period := self.tab_at(self._tabs(), x, y)) in PERIODS:
            self.days = PERIODS[period]
            self.gather()
        for index, link in enumerate(self.links):
            if link.y == self.top + y and 0 < x - link.x <= link.width:
                self.cursor = index
                if double:
                    self.do_enter()

    def do_enter(self) -> None:
        if self.cursor >= 0:
            self.stage.close(self)
            self.show_sessions(self.links[self.cursor].label, self.links[self.cursor].sessions)
