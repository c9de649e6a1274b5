"""The turn of a hit. In a subagent, that is the turn of the call that started it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sessionview.index.database import Index
from sessionview.index.hits import Hit
from sessionview.index.parts import StoredPart, chosen_parts
from sessionview.index.segments import CALLS, Entry, Segment, segment_ids
from sessionview.model import Session
from sessionview.sources.base import Source


class Launches(NamedTuple):
    calls: list[Entry]
    """Those of the main thread that start subagents."""
    parts: dict[str, StoredPart]
    """By path."""


class HitTurns:
    def __init__(self, index: Index, sources: Sequence[Source]) -> None:
        self.index = index
        self.sources = sources
        self._launches: dict[str, Launches] = {}

    def turn(self, session: Session, hit: Hit) -> int | None:
        """None for a title, and for what was rewound."""
        if not hit.entry.id:
            return None
        if not hit.is_subagents(session):
            return hit.entry.turn
        if session.key not in self._launches:
            self._launches[session.key] = self._read(session)
        calls, parts = self._launches[session.key]
        started = hit.entry.time
        if hit.path != session.path and hit.path in parts:
            facts = parts[hit.path].facts
            started = facts.started
            for call in calls:
                if facts.launched_by and call.id.endswith(facts.launched_by):
                    return call.turn
        # With no link of its own, it goes with the last call before it began.
        earlier = [call for call in calls if call.time <= started]
        return earlier[-1].turn if earlier else None

    def _read(self, session: Session) -> Launches:
        with self.index.connect() as db:
            parts = chosen_parts(db, self.sources, session.key)
            query = "SELECT * FROM segments WHERE id BETWEEN ? AND ? AND +layer = ? ORDER BY id"
            rows = db.execute(query, (*segment_ids(parts[""].id), CALLS)).fetchall() if "" in parts else []
        entries = (entry for _, *columns in rows for entry in Segment.stored(columns).entries())
        calls = [entry for entry in entries if entry.action == "agent" and not entry.thread]
        return Launches(calls, {part.path: part for part in parts.values()})
