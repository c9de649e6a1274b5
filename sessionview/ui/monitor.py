"""Keeps the viewer's picture of the history current: the index, running sessions and stars."""

from __future__ import annotations

import asyncio
import sqlite3
import time
from contextlib import aclosing
from typing import TYPE_CHECKING

from textual.signal import Signal

from sessionview import status
from sessionview.history import History
from sessionview.index.projects import short_names
from sessionview.model import Problem, Session, Status
from sessionview.render import words
from sessionview.text import one_line
from sessionview.ui.pace import Pace

if TYPE_CHECKING:
    from sessionview.live import News
    from sessionview.ui.app import Viewer

LOOK_SECONDS = 1
"""A process that is killed raises no event, and nor does another viewer's star."""
AGES_SECONDS = 20
RETRY_SECONDS = 5


class Monitor:
    def __init__(self, viewer: Viewer, history: History) -> None:
        self.viewer = viewer
        self.history = history
        self.statuses: dict[str, Status] = {}
        self.stars: set[str] = set()
        self.progress: float | None = 0.0
        """None once the index is up to date."""
        self.changed: Signal[None] = Signal(viewer, "history changed")
        """Published when any of these, or any session, is different."""
        self.hides_automated = history.store.recall("automated") == "hidden"
        self._project_names: dict[str, str] = {}
        self._named_for: dict[str, Session] | None = None
        self.has_announced = False
        """A session has become blocked since the viewer started."""
        self._announced = status.blocked_keys(history)
        """The sessions that need no bell: it has rung for them, or they were blocked from the start."""
        self._is_behind = False
        """The history has sessions that were not published yet. It outlasts a restart of the indexer."""

    @property
    def blocked(self) -> list[str]:
        """The keys of the sessions that need the user, the longest waiting first."""
        keys = [key for key, running in self.statuses.items() if running.state == "blocked"]
        return sorted(keys, key=lambda key: self.statuses[key].since)

    @property
    def has_no_history(self) -> bool:
        return not self.history.sessions and self.progress is None

    def why_unlisted(self, session: Session) -> str:
        """The word for why the tree and the list leave a session out. Empty if they do not."""
        if session.hidden:
            return "hidden"
        if session.deleted:
            return "deleted"
        if session.trivial and not (session.named or session.key in self.stars or session.key in self.statuses):
            return "empty"
        return "automated hidden" if session.automated and self.hides_automated else ""

    def project_name(self, project: str) -> str:
        """As short as tells it from the other projects."""
        if self._named_for is not self.history.sessions:
            self._named_for = self.history.sessions
            self._project_names = short_names({session.project for session in self._named_for.values()})
        return one_line(self._project_names.get(project) or words.project_name(project))

    def load(self) -> None:
        """Take in what is known now, as at the start, or after the user has changed something."""
        self.history.reload()
        self._look()
        self.changed.publish(None)

    def start(self) -> None:
        self.viewer.start(self._index, "index")
        self.viewer.start(self._keep_looking, "look")

    def recover(self, error: sqlite3.Error) -> None:
        self.viewer.workers.cancel_group(self.viewer, "index")
        try:
            self.history.recover(error)
        except Problem as problem:
            self.progress = None
            self.viewer.say(str(problem), "error")
        else:
            self.progress = 0.0
            self.start()
        self.changed.publish(None)

    async def index_free(self) -> None:
        """Await this before reading the index, so that another process's lock is not waited for on the loop."""
        try:
            self.history.index.check(wait=False)
        except sqlite3.OperationalError as error:
            if "locked" not in str(error):
                raise
            await asyncio.to_thread(self.history.index.check, wait=True)

    async def _index(self) -> None:
        from sessionview.live import keep_current
        from sessionview.processes import in_background

        while True:
            try:
                async with aclosing(in_background(keep_current, self.history)) as all_news:
                    async for news in all_news:
                        await self._take(news)
            except ChildProcessError:
                await asyncio.sleep(RETRY_SECONDS)

    async def _take(self, news: News) -> None:
        await self.index_free()
        pace = Pace()
        self._is_behind |= self.history.reload()
        await pace.breathe()
        if news.trouble:
            self.viewer.say(news.trouble, "warning")
        if self._look() or self._is_behind or news.progress != self.progress:
            self._is_behind = False
            self.progress = news.progress
            self.changed.publish(None)

    async def _keep_looking(self) -> None:
        published = time.monotonic()
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            if self._look() or time.monotonic() > published + AGES_SECONDS:
                published = time.monotonic()
                self.changed.publish(None)

    def _look(self) -> bool:
        """Returns whether a status, a star, a name or what is hidden is different."""
        before = self.statuses, self.stars
        self.statuses = status.statuses(self.history)
        self.stars = self.history.store.stars()
        self._announce()
        return self.history.reload_marks() or before != (self.statuses, self.stars)

    def _announce(self) -> None:
        blocked = set(self.blocked)
        if blocked - self._announced:
            self.has_announced = True
            if self.history.settings.bell:
                self.viewer.bell()
        not_indexed_yet = {key for key in self._announced if key not in self.history.sessions}
        self._announced = blocked | not_indexed_yet
