"""How long until the agent may delete a session. A list asks this for each row."""

from __future__ import annotations

import math
import os
import time
from contextlib import suppress
from functools import lru_cache

from sessionview.archive.holdings import archives_of, main_copy
from sessionview.history import History
from sessionview.model import DAY, Session
from sessionview.sources.base import Source

COARSEST_TIME = 2
"""Some file systems round modification times to this many seconds."""
SETTINGS_SECONDS = 30
"""How long the agent's settings are taken to stay as they were read."""


def days_left(history: History, session: Session) -> int | None:
    """Days until the agent may delete a session, and 0 once it may. None if it will not, or if the copy is current."""
    if session.exempt or session.deleted:
        return None
    source = history.source_of(session)
    retention = _retention(history, source)
    if retention is None or _has_current_copy(history, source, session):
        return None
    age = (time.time() - session.modified) / DAY
    return max(math.ceil(retention - age), 0)


def retention_days(history: History) -> int | None:
    """The period of the main config folder, if its sessions can be archived."""
    return _retention(history, history.primary) if archives_of(history, history.primary) else None


def _has_current_copy(history: History, source: Source, session: Session) -> bool:
    for archive in archives_of(history, source):
        with suppress(OSError):
            if abs(os.path.getmtime(main_copy(archive, session.path)) - session.modified) <= COARSEST_TIME:
                return True
    return False


def _retention(history: History, source: Source) -> int | None:
    return _read_retention(history, source, (len(history.sessions), int(time.monotonic() / SETTINGS_SECONDS)))


@lru_cache(32)
def _read_retention(history: History, source: Source, version: object) -> int | None:
    own = {source.key, *(archive.key for archive in archives_of(history, source))}
    directories = {session.cwd for session in history.sessions.values() if session.source in own}
    return source.shortest_retention(directories)
