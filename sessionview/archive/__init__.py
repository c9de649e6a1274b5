"""Copies of sessions that outlive the agent's clean-up.

The archive is user data, and every later release must open this layout under `history.archive_folder()`:

    projects/DIR/ID.jsonl       a session, byte for byte, with its original's modification time
    projects/DIR/ID/...         its subagents and persisted outputs
    projects/DIR/agent-*.jsonl  its subagents, where the agent stored them so
    superseded/NAME/DIR/...     other versions, laid out as `projects/` is. NAME is the UTC time at which a rewritten
                                original displaced them, or `also-HASH` for a second place that holds the same session
    removed/ID                  empty; the user took this session out, and it is copied again only when named
    lock, draft                 held, and written, by whoever is changing the archive; neither is data

DIR is the name of the folder that last held the original. There is no manifest: the files are all there is. A copy
only ever grows, or moves to `superseded/`. Folders are 0700 and files 0600.
"""

from __future__ import annotations

import math
import os
import time
from functools import lru_cache

from sessionview.archive.copying import Progress, copy_all
from sessionview.archive.holdings import holds, remove, restore
from sessionview.config import settings_file
from sessionview.history import History, archive_folder
from sessionview.model import DAY, Problem, Session
from sessionview.sources.base import Source

__all__ = ["Progress", "copy_all", "days_left", "holds", "is_on", "remove", "restore", "turn_off", "turn_on"]

COARSEST_TIME = 2
"""Some file systems round modification times to this many seconds."""


def is_on(history: History) -> bool:
    setting = history.settings.archive
    return history.store.recall("archive") == "on" if setting is None else setting


def turn_on(history: History) -> None:
    _choose(history, True)


def turn_off(history: History) -> None:
    """What the archive holds stays."""
    _choose(history, False)


def _choose(history: History, on: bool) -> None:
    if history.settings.archive == (not on):
        raise Problem(f"{settings_file()} says archive = {str(not on).lower()}; change it there")
    history.store.remember("archive", "on" if on else "off")


def days_left(history: History, session: Session) -> int | None:
    """Days until the agent may delete a session, and 0 once it may. None if it will not, or if the copy is current."""
    retention = _retention(history.source_of(session), int(time.monotonic() / 10))
    if retention is None:
        return None
    folder, name = os.path.split(session.path)
    try:
        copied = os.path.getmtime(os.path.join(archive_folder(), "projects", os.path.basename(folder), name))
    except OSError:
        copied = -math.inf
    if abs(copied - session.modified) <= COARSEST_TIME:
        return None
    return max(math.ceil(retention - (time.time() - session.modified) / DAY), 0)


@lru_cache(32)
def _retention(source: Source, period: int) -> int | None:
    """The agent's settings are read once in each `period`."""
    return source.retention_days()
