"""The filters of a query: their names, and the values that they take."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date

from sessionview.model import Problem, Session
from sessionview.query.dates import DATES, day_named
from sessionview.query.folding import fold
from sessionview.sources import AGENTS

STATES = ("live", "blocked", "starred", "failed", "automated", "archived", "hidden", "deleted")
FILTERS = {
    "project": "a project's name or path",
    "branch": "a git branch",
    "agent": "an agent's name, such as claude",
    "model": "part of a model's name",
    "session": "a session's id, or its start",
    "tool": "a tool's name, such as Bash",
    "file": "the end of a path, such as src/api.ts",
    "since": DATES,
    "until": DATES,
    "is": ", ".join(STATES[:-1]) + " or " + STATES[-1],
}


def filter_value(name: str, given: str) -> str:
    """A value in the form in which it is compared. Raises Problem if the filter does not take it."""
    value = fold(given)
    if not value:
        raise Problem(f"{name}: takes {FILTERS[name]}")
    if name == "agent" and value not in AGENTS:
        raise Problem(f"agent: takes {', '.join(AGENTS)}, not '{given}'")
    if (name == "is" and value not in STATES) or (name == "file" and not value.strip("/\\")):
        raise Problem(f"{name}: takes {FILTERS[name]}, not '{given}'")
    if name in ("since", "until"):
        day_named(name, given, date.today())
    if name == "project" and given.partition("/")[0] in (".", ".."):
        with suppress(OSError):
            given = os.path.abspath(given)
    if name in ("project", "file"):
        return comparable_path(os.path.expanduser(given)).removeprefix("./").strip("/")
    return value


def comparable_path(path: str) -> str:
    return fold(path.replace("\\", "/"))


def named(sessions: list[Session], values: Sequence[str], name_of: Callable[[Session], str]) -> list[Session]:
    """Those whose name holds a value as whole components or, if there is none, as any part."""
    if not values:
        return sessions
    names = {name_of(session) for session in sessions}
    wanted: set[str] = set()
    for value in values:
        whole = {name for name in names if f"/{value}/" in f"/{name}/"}
        wanted |= whole or {name for name in names if value in name}
    return [session for session in sessions if name_of(session) in wanted]
