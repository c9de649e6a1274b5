"""The stored parts of a session, and which copy of each counts."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from sessionview.index.database import Index, unpack_small
from sessionview.model import Block, Call, Facts
from sessionview.sources.base import Source


class StoredPart(NamedTuple):
    id: int
    source: Source
    path: str
    size: int
    modified: float
    facts: Facts


class Copy(NamedTuple):
    session: str
    source: Source
    path: str


def source_name(source: Source) -> str:
    return ascii(source.key)


def trouble_with(path: str, error: Exception) -> str:
    if isinstance(error, OSError):
        return f"cannot read {path}: {error.strerror or error}"
    return f"cannot read {path}: {type(error).__name__}: {error}"


def parts_of(index: Index, sources: Iterable[Source], key: str) -> dict[str, StoredPart]:
    with index.connect() as db:
        return chosen_parts(db, sources, key)


def chosen_parts(db: sqlite3.Connection, sources: Iterable[Source], key: str) -> dict[str, StoredPart]:
    """A session's parts by subagent, with the main thread under the empty name."""
    named = {source_name(source): source for source in sources}
    rows = db.execute("SELECT id, source, path, size, modified, facts FROM parts WHERE session = ?", (key,))
    parts = [
        StoredPart(part_id, named[source], os.fsdecode(path), size, modified, Facts(*unpack_small(facts)))
        for part_id, source, path, size, modified, facts in rows
        if source in named
    ]
    return {part.facts.subagent: part for part in sorted(parts, key=_standing) if part.facts.listed}


def _standing(part: StoredPart) -> tuple[bool, float, int, bool, str]:
    """A transcript beats bare prompts. Then the latest message wins, then the fuller copy, then the original."""
    return not part.source.prompts_only, part.facts.updated, part.size, part.source.origin != "archive", part.path


def copies_of(index: Index, sources: Iterable[Source], key: str | None) -> list[Copy]:
    """Every copy of every transcript of one session, or of all sessions. The chosen ones come first."""
    named = {source_name(source): source for source in sources if not source.prompts_only}
    where = "WHERE session = :key" if key else ""
    with index.connect() as db:
        rows = db.execute(f"SELECT session, source, path FROM parts {where} ORDER BY NOT chosen, path", {"key": key})
        return [Copy(session, named[source], os.fsdecode(path)) for session, source, path in rows if source in named]


class Subagents:
    """A session's subagents, by the ways in which a call can be linked to one."""

    def __init__(self, parts: Iterable[StoredPart]) -> None:
        self.parts = sorted((part for part in parts if part.facts.subagent), key=lambda part: part.facts.started)
        self._by_name = {part.facts.subagent: part for part in self.parts}

    def started_by(self, block: Block, call: Call, path: str) -> list[StoredPart]:
        """`path` is the part that holds the block. While a subagent runs, only its own part names the link."""
        named = self._by_name.get(call.subagent)
        if named and named.path != path and not call.workflow:
            return [named]
        others = [part for part in self.parts if part.path != path]
        if call.workflow:
            return [part for part in others if part.facts.workflow == call.workflow]
        linked = [part for part in others if part.facts.launched_by and block.id.endswith(part.facts.launched_by)]
        if linked or call.subagent:
            return linked[:1]
        task = call.body.strip()
        unclaimed = [part for part in others if not part.facts.launched_by and not part.facts.workflow]
        alike = [part for part in unclaimed if part.facts.opening and task.startswith(part.facts.opening)]
        return sorted(alike, key=lambda part: abs(part.facts.started - block.time))[:1]
