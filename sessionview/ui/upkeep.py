"""Keeps the viewer's picture of the history current: the index, running sessions and stars."""

from __future__ import annotations

import asyncio
import sqlite3
import time
from contextlib import aclosing
from itertools import count

from sessionview import archive
from sessionview.background import in_background
from sessionview.live import keep_current
from sessionview.model import DAY, Problem
from sessionview.ui.browser import Browser
from sessionview.ui.sessions import WARNING_DAYS
from sessionview.ui.view import Pace, Stage

TICK_SECONDS = 0.5
AGES_EVERY = 40
RETRY_SECONDS = 5
SHORT_RETENTION_DAYS = 90


class Upkeep:
    def __init__(self, stage: Stage, browser: Browser) -> None:
        self.stage, self.browser, self.history = stage, browser, stage.history
        self._behind = False
        """The history has sessions that the lists do not show yet. It outlasts a restart of the indexer."""

    def load(self) -> None:
        self.history.reload()
        self._show_sessions()

    def _show_sessions(self) -> None:
        self.stage.live, self._behind = self.history.live(), False
        self.browser.reload()

    def start(self) -> None:
        self.stage.start("index", self._index())
        self.stage.start("tick", self._tick())

    def recover(self, error: sqlite3.Error) -> None:
        self.stage.cancel("index")
        try:
            self.history.recover(error)
        except Problem as problem:
            self.stage.progress = None
            self.stage.say(str(problem), "bad")
        else:
            self.stage.progress = 0.0
            self.start()

    async def _index(self) -> None:
        try:
            async with aclosing(in_background(keep_current, self.history)) as news:
                async for progress, trouble in news:
                    await self.stage.index_free()
                    pace = Pace()
                    self._behind |= self.history.reload()
                    await pace.breathe()
                    self._take(progress, trouble)
        except ChildProcessError:
            await asyncio.sleep(RETRY_SECONDS)
            self.start()

    def _take(self, progress: float | None, trouble: str) -> None:
        stage, results, changed = self.stage, self.browser.results, self._behind
        was_indexing, stage.progress = stage.progress is not None, progress
        if trouble:
            stage.say(trouble, "warn")
        if changed:
            self._show_sessions()
        if was_indexing and progress is None:
            self.browser.untouched = False
            self._offer_archive()
        if results and was_indexing and (progress is None or (changed and not results.scanning)):
            results.run(again=True)
        if changed or was_indexing:
            for overlay in stage.overlays:
                overlay.history_changed()
            stage.redraw()

    async def _tick(self) -> None:
        for tick in count(1):
            await asyncio.sleep(TICK_SECONDS)
            now = self.history.live(), self.history.store.stars()
            if now != (self.stage.live, self.stage.stars):
                self.stage.live, self.stage.stars = now
                self.browser.reload()
                self.stage.redraw()
            elif not tick % AGES_EVERY:
                self.stage.redraw()

    def _offer_archive(self) -> None:
        """Once ever."""
        history = self.history
        days = history.sources[0].retention_days() if history.sources[-1].origin == "archive" else None
        if not days or archive.is_on(history) or history.store.recall("archive-offered"):
            return
        own = history.sources[0].key
        ages = [time.time() - session.modified for session in history.sessions.values() if session.source == own]
        if ages and (days <= SHORT_RETENTION_DAYS or max(ages) > (days - WARNING_DAYS) * DAY):
            text = f"Claude Code deletes sessions after {days} days. "
            self.stage.banner = [
                (text, "warn"),
                ("A", "bold accent"),
                (" keeps copies · ", ""),
                ("esc", "bold accent"),
                (" not now", ""),
            ]
            self.stage.attempt(lambda: history.store.remember("archive-offered", "yes"))
