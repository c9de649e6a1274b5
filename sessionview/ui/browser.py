"""The three panes and the search: which has the focus, and how a selection in one leads to the next."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING

from sessionview.model import Problem, Session
from sessionview.render import words
from sessionview.render.rows import Line
from sessionview.transcript import Thread
from sessionview.ui.layout import PANES, Pane
from sessionview.ui.projects import ALL, Projects, holds
from sessionview.ui.reader.pane import Reader
from sessionview.ui.sessions import Sessions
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
        self.reader = Reader(stage)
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
        if self.projects.folder.path != self._listed:
            self.pinned = None
            self._list()
            self.sessions.do_start()
        if not self.results:
            if not self._reading_what_is_gone():
                self.reader.show(self.sessions.selected)
        elif (hit := self.results.hit) and (hit.identity, self.results.shown) != self._landed:
            self._landed = hit.identity, self.results.shown
            self._land(hit, self.results)
        elif self.reader.pages and not hit and self.results.asked and not self.results.scanning:
            self._landed = None
            self.reader.show(None)
        elif self.reader.pages:
            shown = self.reader.pages[0].session
            self.reader.show(self.stage.history.sessions.get(shown.key, shown))
        self.reader.placeholder = self._placeholder()

    def _reading_what_is_gone(self) -> bool:
        """A deleted session stays under its reader, lest the next key act on its neighbour."""
        pages = self.reader.pages if self.focus == "transcript" else []
        return any(page.session.key not in self.stage.history.sessions for page in pages)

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
        self.untouched, self.results, self.pinned = False, None, None
        self.sessions.hides_automated &= not session.automated
        self.projects.closed.clear()
        self.reload()
        _ = self.projects.select(session.project) or self.projects.select(ALL)
        self._list()
        self.sessions.select(self.sessions.identity(session))
        self.focus = "transcript"

    def pin(self, label: str, keys: set[str], back: Callable[[], None]) -> None:
        self.pinned, self.results, self.focus = (label, keys, back), None, "list"
        self._list()
        self.sessions.do_start()

    def search(self, text: str | None) -> None:
        from sessionview.ui.results import Results

        self.results = self.results or Results(self.stage, self.do_transcript)
        self.focus, self._landed = "list", None
        if text is not None:
            self.results.editor.set(text)

    def do_search(self) -> None:
        self.search("" if self.results else None)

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
        if self.focus != "list":
            self.focus = "list"
            self.zoomed = False
        elif self.zoomed:
            self.zoomed = False
        elif self.results:
            self.stage.cancel(self.results)
            self.results = None
            self.reader.dismiss_find()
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
        if self.results and self.reader.pages:
            self.stage.cancel(self.results)
            self.go_to(self.reader.page.session)
        self.results, self.focus = None, "list"

    def do_transcript(self) -> None:
        self.focus = "transcript"

    def do_zoom(self) -> None:
        self.zoomed = not self.zoomed

    def do_find(self) -> None:
        self.reader.open_find()
        self.focus = "transcript"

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
