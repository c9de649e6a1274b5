"""The screen that holds the panes. Each of its actions passes the work on to the browser, a page or `actions/`."""

from __future__ import annotations

from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.reactive import Reactive
from textual.screen import Screen
from textual.widget import Widget

from sessionview.model import Problem, Session
from sessionview.render.rows import Run, cells
from sessionview.ui import keys
from sessionview.ui.actions import organising
from sessionview.ui.location import PaneName
from sessionview.ui.pages.page import Page
from sessionview.ui.panes.browser import Browser
from sessionview.ui.widgets.base import InViewer
from sessionview.ui.widgets.rows import LineLabel

PANES: tuple[PaneName, ...] = ("projects", "list", "reader")
PAGE_ACTIONS = ("fold", "thinking", "tools", "conversation", "previous_section", "next_section", "side_by_side")
"""These reach the page from any pane."""
PROGRESS_WIDTH = 8


class MainScreen(InViewer, Screen[None], inherit_bindings=False):
    AUTO_FOCUS = ""
    BLANK = True
    BINDINGS = [
        *keys.bindings("back", "next_pane", "previous_pane", "left", "right", "projects", "sessions", "transcript"),
        *keys.bindings("zoom", "search", "find", "next_match", "previous_match", "next_blocked", "parent"),
        *keys.bindings("overview", "changes", "blame", "file_history", "save_file", "details", "usage"),
        *keys.bindings("resume", "fork", "copy", "copy_resume", "export", "edit"),
        *keys.bindings("star", "name", "hide", "archive", "demo", help="help", quit="quit"),
        *keys.forwarded("on_page", *PAGE_ACTIONS),
    ]

    focused: Reactive[Widget | None] = Reactive(None, repaint=False)
    """Screen's own has the whole terminal drawn again whenever the focus moves."""

    def __init__(self, browser: Browser) -> None:
        super().__init__()
        self.browser = browser
        self.navigator = browser.navigator
        self.banner = LineLabel(id="banner")
        self._status = LineLabel(id="status")
        self._has_offered_archive = False

    @property
    def page(self) -> Page:
        if self.navigator.here.page is None:
            raise Problem("no session is open")
        return self.navigator.here.page

    @property
    def session(self) -> Session:
        return self.page.target.session

    def compose(self) -> ComposeResult:
        yield self.browser
        yield self.banner
        yield Horizontal(self._status, id="foot")

    def on_mount(self) -> None:
        self.viewer.monitor.changed.subscribe(self, lambda _: self._history_changed())
        self._history_changed()

    def add_footer(self) -> None:
        from sessionview.ui.widgets.footer import HintFooter

        self.query_one("#foot").mount(HintFooter())

    def _history_changed(self) -> None:
        monitor = self.viewer.monitor
        line: list[Run] = []
        if blocked := len(monitor.blocked):
            line += [("! ", "bold accent"), (f"{blocked:,} blocked ", "bold warn")]
        if monitor.progress is not None and (monitor.progress or not self.viewer.history.sessions):
            done = round(monitor.progress * PROGRESS_WIDTH)
            line += [(f"indexing {monitor.progress:>3.0%} ", "muted"), ("━" * done, "accent")]
            line.append(("─" * (PROGRESS_WIDTH - done) + " ", "faint"))
        self._status.styles.width = cells(line) + 1
        self._status.update(line)
        if monitor.progress is None and not self._has_offered_archive:
            self._has_offered_archive = True
            self._offer_archive()

    def _offer_archive(self) -> None:
        from sessionview.ui.actions import archiving

        with self.viewer.reporting():
            archiving.offer(self)

    async def action_on_page(self, action: str) -> None:
        await self.page.perform(action)

    def action_back(self) -> None:
        self.banner.display = False
        self.navigator.back()

    def _shift_focus(self, step: int, round_the_end: bool) -> None:
        panes = PANES[1:] if self.navigator.here.search else PANES
        place = panes.index(self.navigator.here.focus) + step
        if round_the_end or 0 <= place < len(panes):
            self.navigator.focus(panes[place % len(panes)])

    def action_next_pane(self) -> None:
        self._shift_focus(1, round_the_end=True)

    def action_previous_pane(self) -> None:
        self._shift_focus(-1, round_the_end=True)

    def action_right(self) -> None:
        self._shift_focus(1, round_the_end=False)

    def action_left(self) -> None:
        self._shift_focus(-1, round_the_end=False)

    def action_projects(self) -> None:
        self.browser.end_search("projects")

    def action_sessions(self) -> None:
        self.browser.end_search("list")

    def action_transcript(self) -> None:
        self.navigator.focus("reader")

    def action_zoom(self) -> None:
        self.navigator.toggle_zoom()

    def action_search(self, text: str = "") -> None:
        from sessionview.ui.panes.search import SearchPane

        if self.navigator.here.search and not text:
            self.navigator.focus("list")
            self.navigator.here.search.start_again()
        else:
            self.browser.begin_search(SearchPane(text))

    async def action_find(self) -> None:
        page = self.page
        self.navigator.focus("reader")
        await self.browser.reader.open_find(page)

    def action_next_match(self) -> None:
        self._step_match(1)

    def action_previous_match(self) -> None:
        self._step_match(-1)

    def _step_match(self, direction: int) -> None:
        if self.page.step_match(direction):
            return
        if self.navigator.here.search is None:
            raise Problem("nothing to step through: search with / or find with f")
        self.navigator.here.search.step(direction)

    def action_next_blocked(self) -> None:
        blocked = self.viewer.monitor.blocked
        if not blocked:
            raise Problem("no session is blocked")
        page = self.navigator.here.page
        after = blocked.index(page.session.key) + 1 if page and page.session.key in blocked else 0
        self.browser.go_to(self.viewer.history.sessions[blocked[after % len(blocked)]], "list")

    def action_parent(self) -> None:
        session = self.session
        if len(self.navigator.here.pages) > 1:
            self.navigator.close_page()
        elif parent := self.viewer.history.sessions.get(f"{session.agent}:{session.parent}"):
            self.browser.jump_to(parent)
        else:
            raise Problem("its parent is not in this history" if session.parent else "this session is not a fork")

    def toggle_page(self, kind: type[Page], make: Callable[[], Page]) -> None:
        """Open a page of this kind, or close the one that is on screen."""
        if isinstance(self.page, kind):
            self.navigator.close_page()
        else:
            self.navigator.open(make())

    def action_overview(self) -> None:
        from sessionview.ui.actions import surveying

        surveying.overview(self)

    def action_details(self) -> None:
        from sessionview.ui.actions import surveying

        surveying.details(self)

    def action_usage(self) -> None:
        from sessionview.ui.actions import surveying

        surveying.usage(self)

    def action_changes(self) -> None:
        from sessionview.ui.actions import reviewing

        reviewing.changes(self)

    def action_blame(self) -> None:
        from sessionview.ui.actions import reviewing

        reviewing.blame(self)

    def action_file_history(self) -> None:
        from sessionview.ui.actions import reviewing

        reviewing.file_history(self)

    def action_save_file(self) -> None:
        from sessionview.ui.actions import reviewing

        reviewing.save_file(self)

    def action_resume(self) -> None:
        from sessionview.ui.actions import resuming

        resuming.resume(self, fork=False)

    def action_fork(self) -> None:
        from sessionview.ui.actions import resuming

        resuming.resume(self, fork=True)

    def action_copy_resume(self) -> None:
        from sessionview.ui.actions import resuming

        resuming.copy_command(self)

    def action_copy(self) -> None:
        from sessionview.ui.actions import sharing

        sharing.copy(self)

    def action_export(self) -> None:
        from sessionview.ui.actions import sharing

        sharing.export(self)

    def action_edit(self) -> None:
        from sessionview.ui.actions import sharing

        sharing.edit(self)

    def action_archive(self) -> None:
        from sessionview.ui.actions import archiving

        archiving.toggle(self)

    def action_unarchive(self) -> None:
        from sessionview.ui.actions import archiving

        archiving.remove(self)

    def action_star(self) -> None:
        organising.star(self)

    def action_name(self) -> None:
        organising.name(self)

    def action_hide(self) -> None:
        organising.hide(self)

    def action_automated(self) -> None:
        organising.toggle_automated(self)

    def action_sort_by_recency(self) -> None:
        organising.sort(self, "recency")

    def action_sort_by_size(self) -> None:
        organising.sort(self, "size")

    def action_sort_by_cost(self) -> None:
        organising.sort(self, "cost")

    def action_demo(self) -> None:
        if self.viewer.monitor.has_no_history:
            self.viewer.leave("demo")

    def action_help(self) -> None:
        from sessionview.ui.screens.help import HelpScreen

        self.app.push_screen(HelpScreen())

    def action_quit(self) -> None:
        self.viewer.leave(None)
