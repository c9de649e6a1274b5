"""The three panes and the search: which has the focus, and how a selection in one leads to the next."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING

from sessionview.model import Problem, Session
from sessionview.query import Query
from sessionview.render import words
from sessionview.render.rows import Line
from sessionview.transcript import Thread
from sessionview.ui.layout import PANES, Pane
from sessionview.ui.projects import ALL, Projects, holds
from sessionview.ui.reader.changes import Changes
from sessionview.ui.reader.pane import Reader
from sessionview.ui.sessions import Sessions
from sessionview.ui.trail import Stop, Trail
from sessionview.ui.view import Stage, View

if TYPE_CHECKING:
    from sessionview.index.search import Hit
    from sessionview.ui.results import Results


class Browser:
    def __init__(self, stage: Stage, directory: str, exact: bool) -> None:
        """It starts in the project that holds `directory` or, if `exact`, in that very folder of projects."""
        self.stage, self.start = stage, (directory, exact)
        self.projects = Projects(stage, self.do_sessions)
        self.sessions = Sessions(stage, self.do_transcript)
        self.trail = Trail()
        self.reader = Reader(stage, self.trail.holds)
        self.results: Results | None = None
        self.focus: Pane = "list"
        self.zoomed = False
        self.untouched = True
        """Until the first key, the selection follows the newest session as the index fills."""
        self.pinned: tuple[str, set[str], Callable[[], None]] | None = None
        """A list of chosen sessions in place of a project's: its label, their keys, and the way back."""
        self._listed: str | None = None
        self._landed: object = None

    @property
    def views(self) -> dict[Pane, View]:
        return {"projects": self.projects, "list": self.results or self.sessions, "transcript": self.reader}

    @property
    def is_empty(self) -> bool:
        return not self.stage.history.sessions and self.stage.progress is None and not self.results

    def reload(self) -> None:
        """After the sessions have changed."""
        sessions = self.stage.history.sessions.values()
        self.projects.show(s for s in sessions if not (s.automated and self.sessions.hides_automated))
        if self.untouched:
            self.projects.select(self.projects.nearest(*self.start) or ALL)
        self._list()
        if self.untouched:
            self.sessions.do_start()

    def _list(self) -> None:
        folder, sessions = self.projects.folder, self.stage.history.sessions
        self._listed = folder.path
        if self.pinned:
            self.sessions.show([sessions[key] for key in self.pinned[1] if key in sessions], self.pinned[0])
        else:
            inside = cache(partial(holds, folder.path))
            chosen = [session for session in sessions.values() if inside(session.project)]
            self.sessions.show(chosen, words.project_name(folder.path))

    def sync(self) -> None:
        """Let the list follow the tree and the transcript follow the list. Keys that are held skip this."""
        while self.focus != "transcript" and self.trail.ends_in("transcript"):
            self._drop_stop()
        if self.projects.folder.path != self._listed:
            self.pinned = None
            self._list()
            self.sessions.do_start()
        if not self.results and self.focus == "transcript" and self.reader.pages:
            self._keep_reading()
        elif not self.results:
            self.reader.show(self.sessions.selected)
        elif (hit := self.results.hit) and (hit.identity, self.results.shown) != self._landed:
            self._landed = hit.identity, self.results.shown
            self._land(hit, self.results)
        elif self.reader.pages and not hit and self.results.asked and not self.results.scanning:
            self._landed = None
            self.reader.show(None)
        elif self.reader.pages:
            self._keep_reading()
        self.reader.placeholder = self._placeholder()

    def _keep_reading(self) -> None:
        """Whatever becomes of the list, a session stays under its reader, lest the next key act on another."""
        if session := self.stage.history.sessions.get(self.reader.pages[0].session.key):
            self.reader.show(session)
            if not self.results and session is not self.sessions.selected:
                self.sessions.select(self.sessions.identity(session))

    def _land(self, hit: Hit, results: Results) -> None:
        if session := self.stage.history.sessions.get(hit.session):
            parts = self.stage.history.parts(session).values() if hit.path != session.path else ()
            part = next((part for part in parts if part.path == hit.path), None)
            thread = Thread(part.source if part else self.stage.history.source_of(session), hit.path, hit.entry.thread)
            around = hit.entry.spans[0][0] if hit.entry.spans else None
            self.reader.land(session, thread, hit.entry.id, around, results.shown[0])

    def _placeholder(self) -> list[Line]:
        history = self.stage.history
        if not self.is_empty:
            return []
        places = [words.short_path(str(source.folder)) for source in history.sources if source.origin != "archive"]
        return [
            [("No history yet", "bold")],
            (),
            [(f"Looked in {', '.join(places)}", "muted")],
            [("Sessions appear here as they start.", "muted")],
            (),
            [("Press ", ""), ("D", "bold accent"), (" to try the demo", "")],
        ]

    def go_to(self, session: Session) -> None:
        self._close_results()
        self.untouched, self.pinned = False, None
        self.sessions.hides_automated &= not session.automated
        self.projects.closed.clear()
        self.reload()
        _ = self.projects.select(session.project) or self.projects.select(ALL)
        self._list()
        self.sessions.select(self.sessions.identity(session))
        self.focus = "transcript"
        self.reader.show(session)

    def pin(self, label: str, keys: set[str], back: Callable[[], None]) -> None:
        self._stay()
        self.pinned, self.focus = (label, keys, back), "list"
        self._list()
        self.sessions.do_start()

    def leave(self, to: Pane) -> None:
        """Note this place, before a search or a jump."""
        reader, finder = self.reader, None if self.reader.find_box else self.reader.finder
        where = self.focus, self.projects.folder.path, self.sessions.selected, self.results, self._landed
        self.trail.append(Stop(to, *where, list(reader.pages), reader.floor, finder))
        self.focus = to

    def _return(self) -> None:
        stop = self.trail[-1]
        self._close_results()
        self.reader.restore(stop.pages, stop.floor, stop.finder)
        self.focus, self.results, self._landed = stop.focus, stop.results, stop.landed
        self.trail.pop()
        if stop.session:
            self.projects.select(stop.folder)
            self._list()
            self.sessions.select(self.sessions.identity(stop.session))

    def _drop_stop(self) -> None:
        stop = self.trail.pop()
        self.reader.release(stop.pages)
        if stop.results is not self.results:
            self.stage.cancel(stop.results)

    def _close_results(self) -> None:
        if not any(stop.results is self.results for stop in self.trail):
            self.stage.cancel(self.results)
        self.results, self.reader.floor = None, 1
        self.reader.dismiss_find()

    def _stay(self) -> None:
        """End any search where it has led, and forget the way back."""
        while self.trail:
            self._drop_stop()
        if self.results and self.reader.pages:
            self.go_to(self.reader.page.session)
        self._close_results()

    def search(self, text: str) -> None:
        from sessionview.ui.results import Results

        if text or not self.results:
            self.leave("list")
            self.results = Results(self.stage, self.do_transcript)
        self.focus, self._landed = "list", None
        self.results.editor.set(text)

    def do_search(self) -> None:
        self.search("")

    def _step_hit(self, direction: int) -> None:
        if not self.results or not self.results.hit:
            raise Problem("nothing to step through: search with / or find with f")
        before = self.results.cursor
        self.results.go(before + direction)
        if self.results.cursor == before:
            self.stage.say("That is the last match" if direction > 0 else "That is the first match")

    def do_next_match(self) -> None:
        self._step_hit(1)

    def do_previous_match(self) -> None:
        self._step_hit(-1)

    def do_back(self) -> None:
        if self.trail.ends_in(self.focus):
            self._return()
        elif self.focus != "list" or self.zoomed:
            self.focus, self.zoomed = "list", False
        elif self.pinned:
            back, self.pinned = self.pinned[2], None
            self._list()
            back()

    def _shift(self, step: int, round_the_end: bool) -> None:
        panes = PANES[1:] if self.results else PANES
        index = panes.index(self.focus) + step
        self.focus = panes[index % len(panes) if round_the_end else max(min(index, len(panes) - 1), 0)]

    def do_next_pane(self) -> None:
        self._shift(1, True)

    def do_previous_pane(self) -> None:
        self._shift(-1, True)

    def do_right(self) -> None:
        self._shift(1, False)

    def do_left(self) -> None:
        self._shift(-1, False)

    def do_projects(self) -> None:
        self.do_sessions()
        self.focus = "projects"

    def do_sessions(self) -> None:
        self._stay()
        self.focus = "list"

    def do_transcript(self) -> None:
        self.sync()
        self.focus = "transcript"

    def do_zoom(self) -> None:
        self.zoomed = not self.zoomed

    def do_find(self) -> None:
        self.reader.open_find()
        self.focus = "transcript"

    def do_enter(self) -> bool:
        """The transcript passes on an edit among the changes, which leads to its place."""
        page, block = self.reader.page, self.reader.document.current
        if not block or not isinstance(page, Changes):
            return False
        thread, edit = page.origins[block.id]
        self.leave("transcript")
        self.reader.land(page.session, thread, edit.id, edit.spans[0][0], Query())
        self.reader.finder = None
        return True

    def do_changes(self) -> None:
        self.reader.open_changes()
        self.focus = "transcript"

    def _sort(self, order: str) -> None:
        self.sessions.order = order
        self._list()
        self.stage.history.store.remember("order", order)

    def do_sort_recent(self) -> None:
        self._sort("recency")

    def do_sort_size(self) -> None:
        self._sort("size")

    def do_sort_cost(self) -> None:
        self._sort("cost")

    def do_automated(self) -> None:
        self.sessions.hides_automated ^= True
        self.reload()
        self.stage.history.store.remember("automated", "hidden" if self.sessions.hides_automated else "shown")
