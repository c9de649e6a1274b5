"""Which sessions are running, by their agents' registers or else by the time of their last message."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping

from sessionview.model import Session
from sessionview.model.status import Registration
from sessionview.sources.base import Source

RECENT_SECONDS = 90
"""For an agent with no register, a session counts as running this long after its last message."""


def running_sessions(sources: Iterable[Source], sessions: Mapping[str, Session]) -> dict[str, Registration]:
    """By key, each with a state."""
    found: dict[str, Registration] = {}
    unregistered = set()
    for source in sources:
        register = source.register()
        if register is None:
            unregistered.add(source.key)
        else:
            found.update((f"{source.agent}:{name}", entry) for name, entry in register.items())
    if unregistered:
        now = time.time()
        for key, session in sessions.items():
            if abs(now - session.updated) < RECENT_SECONDS and session.source in unregistered:
                found.setdefault(key, Registration())
    return {key: _with_state(entry, sessions[key]) for key, entry in found.items() if key in sessions}


def _with_state(entry: Registration, session: Session) -> Registration:
    if entry.state:
        return entry
    if session.busy:
        return entry._replace(state="working")
    return entry._replace(state="idle", since=session.updated)
