"""Keeps the index and the archive current while the viewer is open.

File events are only hints. A network mount gives none, macOS gives none for appends to a file that is held open, and
polling, as under WSL, misses a second write within a second. So the files that changed last are also looked at several
times a second, and everything on a slow timer.
"""

from __future__ import annotations

import gc
import heapq
import math
import os
import time
from collections import deque
from collections.abc import Iterator, Set
from contextlib import suppress
from typing import NamedTuple

from sessionview import archive
from sessionview.history import History
from sessionview.model import Problem
from sessionview.sources.base import Part, file_part, find_files

TICK_MS = 150
STEP_MS = 30
"""Events are gathered for this long."""
POLL_MS = 2000
"""Where watchfiles polls, it looks at every file this often."""
RECENT_FILES = 12
IDLE_SHARE = 0.002
"""Of one core, spent on looking at everything."""
UNWATCHED_SHARE = 0.006
LONGEST_REST = 0.1
"""After a refresh the next waits as long again, up to this, so that a busy agent does not keep a core busy."""
ARCHIVE_SECONDS = 300
ARCHIVE_SLICE = 0.1


class News(NamedTuple):
    progress: float | None = None
    """None once the index is up to date."""
    trouble: str = ""


def keep_current(history: History) -> Iterator[News]:
    """Never ends. There is news whenever the index or a running session's status may have changed."""
    watcher = Watcher(history)
    archiver = Archiver(history)
    told = {""}
    while True:
        began = time.monotonic()
        refresh = history.refresher()
        yield from (News(progress) for progress in refresh.run(watcher.changed) if progress < 1)
        yield News()
        cost = time.monotonic() - began
        if history.reload():
            gc.collect()
        for has_new_status in watcher.until_changed(cost):
            if has_new_status:
                yield News()
            archiver.work()
            for trouble in {*refresh.troubles, watcher.trouble, archiver.trouble} - told:
                told.add(trouble)
                yield News(trouble=trouble)


class Archiver:
    """Copies in slices, so that a long run does not hold back news."""

    def __init__(self, history: History) -> None:
        self.history = history
        self.trouble = ""
        self._due = -math.inf
        self._run: Iterator[None] = iter(())

    def work(self) -> None:
        now = time.monotonic()
        try:
            for _ in self._run:
                if time.monotonic() > now + ARCHIVE_SLICE:
                    return
            if now > self._due:
                self._due = now + ARCHIVE_SECONDS
                self._run = archive.copy_gradually(self.history)
        except Problem as problem:
            self.trouble = str(problem)


class Watcher:
    def __init__(self, history: History) -> None:
        self.history = history
        self.trouble = ""
        self.changed: set[str] | None = None
        """The files that call for the next refresh, or None if it must look at all."""
        sources = [source for source in history.sources if not source.prompts_only]
        self._stores = {os.path.realpath(source.folder): str(source.folder) for source in sources}
        """Each folder as its source spells it, by the real path that events name."""
        self._registers = [os.path.realpath(source.register_folder) for source in sources if source.register_folder]
        self._watched: dict[str, int] | None = None
        self._events: Iterator[Set[tuple[object, str]]] = iter(())
        self._touched: deque[str] = deque(maxlen=RECENT_FILES)
        self._stamps: dict[str, str] = {}
        """Of the recent files, as they were before the last refresh."""
        self._entries: set[Part] = set()
        self._last_scan = 0.0
        self._scan_cost = 0.0

    def until_changed(self, cost: float) -> Iterator[bool]:
        """Ends when the next refresh is called for. The last took `cost`. Each tick yields if a register changed."""
        began = time.monotonic()
        if self.changed is None:
            self._last_scan = began
            self._scan_cost = min(cost, 0.5)
        recent = self._recent_files()
        self.changed = set()
        while self.changed is not None and not self.changed:
            self.changed = self._tick(recent)
            yield self._register_changed()
        time.sleep(max(began + min(cost, LONGEST_REST) - time.monotonic(), 0))

    def _tick(self, recent: set[str]) -> set[str] | None:
        is_new_watch = self._renew_watch()
        changed = self._await_events()
        self._touched.extend(changed.difference(self._touched))
        stamps = _stamps(recent | changed)
        changed.update(path for path in recent if stamps.get(path) != self._stamps.get(path))
        self._stamps = stamps
        share = UNWATCHED_SHARE if self.trouble else IDLE_SHARE
        is_overdue = time.monotonic() > self._last_scan + max(self._scan_cost / share, 2)
        if is_new_watch or is_overdue or not self.history.index.path.exists():
            return None
        return changed

    def _recent_files(self) -> set[str]:
        """The latest sessions, the files of the latest events, and the logs of databases."""
        latest = heapq.nlargest(RECENT_FILES, self.history.sessions.values(), key=lambda session: session.modified)
        logs = [part.path for folder in self._stores.values() for part in find_files(folder, "-wal", 0)]
        return {*(session.path for session in latest), *self._touched, *logs}

    def _register_changed(self) -> bool:
        before = self._entries
        self._entries = {entry for folder in self._registers for entry in find_files(folder, ".json", 0)}
        return self._entries != before

    def _renew_watch(self) -> bool:
        """Returns whether it had to be set, since what changed before that raises no event.

        A watch goes silent when its folder is replaced, so each is known by its inode.
        """
        from watchfiles import watch

        folders = {}
        for folder in (*self._stores, *self._registers):
            with suppress(OSError):
                folders[folder] = os.stat(folder).st_ino
        if folders == self._watched:
            return False
        self._watched = folders
        self._events = iter(())
        if folders:
            self._events = watch(
                *folders,
                watch_filter=None,
                debounce=STEP_MS,
                step=STEP_MS,
                rust_timeout=TICK_MS,
                yield_on_timeout=True,
                poll_delay_ms=POLL_MS,
                ignore_permission_denied=True,
            )
        return True

    def _await_events(self) -> set[str]:
        """Waits a tick at most. Returns the paths that changed outside the registers."""
        try:
            events = next(self._events, None)
        except (OSError, RuntimeError) as error:
            self.trouble = f"cannot watch for changes ({error}); checking on a timer instead"
            events = None
        if events is None:
            time.sleep(TICK_MS / 1000)
            return set()
        paths = {path for _, path in events if os.path.dirname(path) not in self._registers}
        # A folder that is made again may get its old inode.
        if not paths.isdisjoint(self._watched or ()):
            self._watched = None
        return {
            spelt + path.removeprefix(real)
            for real, spelt in self._stores.items()
            for path in paths
            if path == real or path.startswith(real + os.sep)
        }


def _stamps(paths: set[str]) -> dict[str, str]:
    stamps = {}
    for path in paths:
        with suppress(OSError):
            stamps[path] = file_part(path).stamp
    return stamps
