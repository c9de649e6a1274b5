"""Keeps the index current while the viewer is open. File events are only hints: there is a timer as well."""

from __future__ import annotations

import gc
import time
from collections.abc import Iterator, Set
from typing import NamedTuple

from sessionview.history import History
from sessionview.model import Problem

TICK_MS = 1000
IDLE_SHARE = 0.002
"""Of one core, spent on looking for changes that raised no event, as on a network mount."""
POLLING_SHARE = 0.008
BUSY_SHARE = 0.3
ARCHIVE_SECONDS = 300


class News(NamedTuple):
    progress: float | None = None
    """None once the index is up to date."""
    trouble: str = ""


def keep_current(history: History) -> Iterator[News]:
    """Never ends. There is news whenever the index may have changed."""
    told: set[str] = set()
    watcher = Watcher(history)
    archived = float("-inf")
    while True:
        began = time.monotonic()
        refresh = history.refresher()
        yield from (News(progress) for progress in refresh.run() if progress < 1)
        yield News()
        took = time.monotonic() - began
        if began > archived + ARCHIVE_SECONDS:
            archived = began
            refresh.troubles += _archive(history)
        for trouble in {*refresh.troubles, watcher.trouble} - told - {""}:
            told.add(trouble)
            yield News(trouble=trouble)
        gc.collect()
        watcher.wait(min(took, 0.5))


def _archive(history: History) -> list[str]:
    from sessionview import archive

    try:
        if archive.is_on(history):
            history.reload()
            for _ in archive.copy_all(history):
                pass
    except Problem as problem:
        return [str(problem)]
    return []


class Watcher:
    def __init__(self, history: History) -> None:
        self.history = history
        self.trouble = ""
        self._watched: dict[str, int] | None = None
        self._events: Iterator[Set[tuple[object, str]]] = iter(())

    def wait(self, cost: float) -> None:
        """Return when a refresh that takes `cost` seconds is called for."""
        began = time.monotonic()
        if cost > 0.05:
            time.sleep(min(cost / BUSY_SHARE - cost, 0.3))
        while time.monotonic() - began < max(cost / (POLLING_SHARE if self.trouble else IDLE_SHARE), 2):
            if self._folders() != self._watched:
                # What changed before the watch was set would raise no event.
                self._arm()
                return
            if self._next_events(TICK_MS) or not self.history.index.path.exists():
                return

    def _folders(self) -> dict[str, int]:
        """The folders that exist, each with its inode: a watch goes silent when its folder is replaced."""
        folders = {}
        for source in self.history.sources:
            try:
                folders[str(source.folder)] = source.folder.stat().st_ino
            except OSError:
                continue
        return folders

    def _arm(self) -> None:
        from watchfiles import watch

        self._watched = self._folders()
        self._events = iter(())
        if self._watched:
            self._events = watch(
                *self._watched,
                watch_filter=None,
                debounce=200,
                step=100,
                rust_timeout=TICK_MS,
                yield_on_timeout=True,
                force_polling=False,
                ignore_permission_denied=True,
            )
            self._next_events(0)

    def _next_events(self, pause_ms: int) -> bool:
        try:
            if (events := next(self._events, None)) is not None:
                # A folder that is made again may get its old inode.
                if any(path in (self._watched or ()) for _, path in events):
                    self._watched = None
                return bool(events)
        except (OSError, RuntimeError) as error:
            self.trouble = f"cannot watch for changes ({error}); checking on a timer instead"
        time.sleep(pause_ms / 1000)
        return False
