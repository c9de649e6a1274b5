"""The three panes together. It shows the navigator's location, and turns what the panes report into moves."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from textual.app import ComposeResult
from textual.widget import Widget

from sessionview.model import Session
from sessionview.ui.input_queue import drained
from sessionview.ui.location import Location, Navigator, PaneName, Shortlist
from sessionview.ui.pages.page import Landing, Page
from sessionview.ui.pages.transcript import TranscriptPage
from sessionview.ui.panes import folders
from sessionview.ui.panes.projects import ProjectsPane
from sessionview.ui.panes.reader import ReaderPane
from sessionview.ui.panes.sessions import ORDERS, Deleted, SessionsPane
from sessionview.ui.widgets.base import InViewer

if TYPE_CHECKING:
    from sessionview.ui.panes.search import SearchPane

WIDE_FROM = 120
"""In a narrower terminal, the list stands above the reader."""
TALL_FROM = 17
"""In a lower one, it does so no more."""


class StartingPoint(NamedTuple):
    """Where the viewer starts."""

    session: Session | None
    directory: str
    """Without a session, it starts in the project that holds this."""
    is_exact: bool
    """The directory may be a folder of projects."""
    blamed: Path | None
    """A file whose blame opens over the session."""


class Browser(InViewer, Widget):
    BLANK = True

    def __init__(self, starting_point: StartingPoint) -> None:
        super().__init__()
        self.navigator = Navigator(self._show)
        self.projects = ProjectsPane()
        self.list = SessionsPane()
        self.reader = ReaderPane()
        self._starting_point = starting_point
        self._is_starting = starting_point.session is None
        """Until the first key or the end of indexing, the selection follows the newest session."""

    @property
    def here(self) -> Location:
        return self.navigator.here

    def compose(self) -> ComposeResult:
        yield self.projects
        yield self.list
        yield self.reader

    def on_mount(self) -> None:
        order = self.viewer.history.store.recall("order")
        self.list.sessions.order = order if order in ORDERS else "recency"
        if self.app.size.width < WIDE_FROM:
            self.list.sessions.fit(self.app.size.width)
        self.viewer.monitor.changed.subscribe(self, lambda _: self.reload())
        self.reload()
        if session := self._starting_point.session:
            self.navigator.choose_project(self._project_of(session))
            self.go_to(session, "reader")
        if session and self._starting_point.blamed:
            from sessionview.ui.pages.blame import BlamePage

            self.navigator.open(BlamePage(session, self._starting_point.blamed))

    def reload(self) -> None:
        """After the sessions have changed, or the choice of those to list."""
        viewer = self.viewer
        sessions = viewer.history.sessions.values()
        self.projects.show(session for session in sessions if not viewer.monitor.why_unlisted(session))
        self._is_starting = self._is_starting and not viewer.input.was_used
        if self._is_starting:
            self._choose_starting_project()
        self._fill_list(from_top=self._is_starting and not viewer.monitor.has_announced)
        self._is_starting = self._is_starting and viewer.monitor.progress is not None
        # Whatever becomes of the list, a session stays under its reader, lest the next key act on another.
        if not self.here.search and (self.here.focus != "reader" or not self.here.pages):
            self._preview_selected()
        self._show(self.here, self.here)

    def _choose_starting_project(self) -> None:
        directory = self.viewer.history.projects.of(self._starting_point.directory)
        project = folders.nearest(self.projects.folders.root, directory, self._starting_point.is_exact)
        if project != self.here.project:
            self.navigator.choose_project(project)

    def _fill_list(self, from_top: bool) -> None:
        here = self.here
        known = self.viewer.history.sessions
        if here.shortlist:
            sessions = [known[key] for key in here.shortlist.keys if key in known]
            self.list.show(here.shortlist.label, sessions, here.shortlist.shows_everything, from_top)
            return
        inside = cache(partial(folders.holds, here.project))
        sessions = [session for session in known.values() if inside(session.project)]
        self.list.show(self.viewer.monitor.project_name(here.project), sessions, False, from_top)

    def _show(self, before: Location, here: Location) -> None:
        """Bring the widgets into line with the location."""
        if (before.project, before.shortlist) != (here.project, here.shortlist):
            self._fill_list(from_top=True)
        self.projects.folders.stand_on(here.project)
        is_new_list = before.project != here.project and here.focus == "projects"
        if here.page and not here.search and not is_new_list:
            self.list.sessions.select((here.page.session.agent, here.page.session.id))
        self.list.update_note()
        trail = self.navigator.trail
        target = self._focus_target(here)
        if self._pane_of(self.screen.focused) != here.focus or self._focus_target(before) is not target:
            self.screen.set_focus(target if target.is_attached else None, scroll_visible=False)
        self.reader.show(here.pages, [page for earlier in trail for page in earlier.pages])
        self._show_search(here.search, [earlier.search for earlier in trail])
        self._arrange_panes()
        if not target.is_attached:
            self.call_later(self._focus_once_mounted)

    def _show_search(self, search: SearchPane | None, held: list[SearchPane | None]) -> None:
        if search and search.parent is None:
            self.mount(search, before=self.reader)
        for pane in self.query_children("SearchPane"):
            pane.set_class(pane is not search, "-held")
            if pane is not search and pane not in held:
                pane.remove()

    def _arrange_panes(self) -> None:
        """The stylesheet places the panes by these classes. Any change of them has the whole screen drawn again."""
        here = self.here
        is_alone = here.zoomed or (here.focus == "reader" and here.page is not None and here.page.is_wide)
        classes = {"-searching"} if here.search else set()
        if self.viewer.monitor.has_no_history and not here.search:
            classes = {"-in-reader", "-alone"}
        elif is_alone:
            classes |= {f"-in-{here.focus}", "-alone"}
        elif self.app.size.width < WIDE_FROM:
            classes |= {f"-in-{here.focus}", "-narrow"}
            if self.app.size.height < TALL_FROM:
                classes.add("-low")
        if classes != self.classes:
            self.set_classes(classes)

    def on_resize(self) -> None:
        self._arrange_panes()

    def _focus_target(self, here: Location) -> Widget:
        if here.focus == "reader" or (self.viewer.monitor.has_no_history and not here.search):
            return here.page.focus_target if here.page else self.reader.no_page
        if here.search:
            return here.search.focus_target
        return self.projects.folders if here.focus == "projects" else self.list.sessions

    async def _focus_once_mounted(self) -> None:
        """A new page or search has no children until it has been composed."""
        for owner in (self.here.page, self.here.search):
            if owner:
                await drained(owner)
        self.screen.set_focus(self._focus_target(self.here), scroll_visible=False)

    def _pane_of(self, widget: Widget | None) -> PaneName | None:
        if widget is None:
            return None
        if self.reader in widget.ancestors:
            return "reader"
        return "projects" if self.projects in widget.ancestors else "list"

    def on_descendant_focus(self) -> None:
        """A click has moved the focus."""
        pane = self._pane_of(self.screen.focused)
        if pane and pane != self.here.focus and not self.viewer.monitor.has_no_history:
            self.navigator.focus(pane)

    def go_to(self, session: Session, focus: PaneName) -> None:
        """Start over on a session, in a list that has it."""
        here = self.here
        pages = here.pages[:1]
        if not pages or pages[0].session.key != session.key:
            pages = self._pages_for(self._end_of(session))
        project = here.project if folders.holds(here.project, session.project) else self._project_of(session)
        location = Location(focus, here.zoomed, project, pages=pages)
        if self.viewer.monitor.why_unlisted(session):
            location = replace(location, shortlist=Shortlist("not in the lists", frozenset([session.key]), True))
        self.navigator.start_over(location)

    def _project_of(self, session: Session) -> str:
        return folders.nearest(self.projects.folders.root, session.project, exact=True)

    def jump_to(self, session: Session) -> None:
        self.navigator.jump(*self._pages_for(self._end_of(session)))

    def _end_of(self, session: Session) -> Landing:
        return Landing(session, self.viewer.history.main_thread(session))

    def _pages_for(self, landing: Landing, outer: TranscriptPage | None = None) -> tuple[Page, ...]:
        """The session's transcript, and on top of it the subagent's if the place is in one. `outer` may be reused."""
        main = self.viewer.history.main_thread(landing.session)
        if outer and outer.thread != main:
            self.reader.end_find()
            outer.turn_to(landing, main)
        else:
            outer = outer or TranscriptPage(landing.session, main)
            outer.land(landing)
        if landing.thread == main:
            return (outer,)
        inner = TranscriptPage(landing.session, landing.thread, is_subagent=True)
        inner.land(landing)
        outer.stand_on_call_of(inner)
        return outer, inner

    @property
    def _transcript(self) -> TranscriptPage | None:
        """The one that is open, under any other pages."""
        return next((page for page in self.here.pages[:1] if isinstance(page, TranscriptPage)), None)

    def _preview(self, landing: Landing | None) -> None:
        if landing is None:
            self.navigator.preview()
            return
        held = [page for earlier in self.navigator.trail for page in earlier.pages[:1]]
        main = self.viewer.history.main_thread(landing.session)
        # A transcript that is held is read already. Its place is put back on the way home.
        outer = next((page for page in held if isinstance(page, TranscriptPage) and page.thread == main), None)
        if outer is None and self._transcript not in held:
            outer = self._transcript
        self.navigator.preview(*self._pages_for(landing, outer))

    def begin_search(self, search: SearchPane) -> None:
        self.navigator.search(search, self._transcript.bookmark() if self._transcript else None)

    def _preview_selected(self) -> None:
        selected = self.list.sessions.selected
        page = self.here.page
        if not isinstance(selected, Session):
            self._preview(None)
        elif not page or page.session.key != selected.key:
            self._preview(self._end_of(selected))

    def on_projects_pane_highlighted(self, message: ProjectsPane.Highlighted) -> None:
        if message.project != self.here.project or self.here.shortlist:
            self.navigator.choose_project(message.project)
            self._preview_selected()

    def on_projects_pane_chosen(self) -> None:
        self.navigator.focus("list")

    def on_sessions_pane_highlighted(self) -> None:
        self._preview_selected()

    def on_sessions_pane_chosen(self) -> None:
        selected = self.list.sessions.selected
        if isinstance(selected, Deleted):
            self.show_shortlist(Shortlist("deleted", selected.keys, True))
        else:
            self._preview_selected()
            self.navigator.focus("reader")

    def show_shortlist(self, shortlist: Shortlist, on_return: Callable[[], object] | None = None) -> None:
        self.navigator.shortlist(shortlist, on_return)
        self._preview_selected()

    def on_search_pane_previews(self, message: SearchPane.Previews) -> None:
        if message.pane is self.here.search:
            self._preview(message.landing)

    def on_search_pane_chosen(self) -> None:
        if self.here.pages:
            self.navigator.focus("reader")

    def on_page_opens(self, message: Page.Opens) -> None:
        self.navigator.open(message.page)

    def on_page_jumps(self, message: Page.Jumps) -> None:
        """The transcript that is open already serves, since reading it again may take a second."""
        outer = self._transcript
        if outer and outer.session.key == message.landing.session.key:
            go_back = outer.bookmark()
            self.navigator.jump(*self._pages_for(message.landing, outer), on_return=go_back)
        else:
            self.navigator.jump(*self._pages_for(message.landing))

    def end_search(self, focus: PaneName) -> None:
        """Stay where any search or jump has led, and forget the way back."""
        page = self.here.page
        if page and page.session.key in self.viewer.history.sessions and (self.here.search or self.navigator.trail):
            self.go_to(page.session, focus)
        else:
            self.navigator.start_over(replace(self.here, focus=focus, search=None))
        if focus != "reader":
            self._preview_selected()
