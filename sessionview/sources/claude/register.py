"""Claude Code's register of running sessions: `sessions/PID.json`. An entry outlives a process that is killed."""

from __future__ import annotations

from pathlib import Path

from sessionview.model.status import Registration, State
from sessionview.sources.base import find_files
from sessionview.sources.fields import Record, count, millis, sidecar, string
from sessionview.sources.pids import is_alive

_STATES: dict[str, State] = {"busy": "working", "waiting": "blocked", "idle": "idle", "shell": "idle"}
"""`shell` is idle with a command in the background."""

_URGENCY: tuple[State | None, ...] = (None, "idle", "working", "blocked")

_last_read: dict[str, Record] = {}
"""By path. An entry that is caught in the middle of being rewritten stands as it was."""


def read_register(folder: Path) -> dict[str, Registration]:
    """By session id. Of two processes in one session, the one that most needs the user counts."""
    found = []
    for file in find_files(folder, ".json", 0):
        entry = sidecar(file.path) or _last_read.get(file.path, {})
        _last_read[file.path] = entry
        if is_alive(count(entry.get("pid")), string(entry.get("procStart"))):
            found.append((string(entry.get("sessionId")), _registration(entry)))
    return dict(sorted(found, key=lambda pair: _URGENCY.index(pair[1].state)))


def _registration(entry: Record) -> Registration:
    return Registration(
        state=_STATES.get(string(entry.get("status"))),
        since=millis(entry.get("statusUpdatedAt")),
        waits_for=string(entry.get("waitingFor")),
        pid=count(entry.get("pid")),
        in_tmux=bool(entry.get("tmux")),
        background=entry.get("kind") == "bg",
    )
