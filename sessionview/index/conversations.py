"""What was said in sessions, read back from the index, and which of it another session holds too."""

from __future__ import annotations

import sqlite3
from collections.abc import Collection, Iterable, Iterator

from sessionview.index.database import unpack
from sessionview.index.segments import LAYER_SHIFT, PART_SHIFT, PROMPTS, SEPARATOR, TALK, Entry, Segment, check_text
from sessionview.model import Session

LOG_SECONDS = 600
"""How far the time of a prompt in the log may lie from its time in a transcript, as when it waited in a queue."""

_SEGMENTS = f"""
    FROM parts CROSS JOIN segments
    WHERE chosen
    AND segments.id >= (parts.id << {PART_SHIFT}) + (:first << {LAYER_SHIFT})
    AND segments.id < (parts.id << {PART_SHIFT}) + ((:last + 1) << {LAYER_SHIFT})"""
"""Those from the first layer to the last."""
_IN_ORDER = "ORDER BY parts.id, segments.id"


def conversation_texts(db: sqlite3.Connection, key: str | None = None) -> Iterator[tuple[str, int, bytes]]:
    """The key, layer and text of each segment of prompts or replies, of one session or of all."""
    of_session = "AND session = :key" if key else ""
    statement = f"SELECT session, layer, text, checksum {_SEGMENTS} {of_session} {_IN_ORDER}"
    for session, layer, text, checksum in db.execute(statement, {"first": PROMPTS, "last": TALK, "key": key}):
        check_text(text, checksum)
        yield session, layer, text


def _select(db: sqlite3.Connection, columns: str, key: str, layer: int) -> sqlite3.Cursor:
    statement = f"SELECT {columns} {_SEGMENTS} AND session = :key {_IN_ORDER}"
    return db.execute(statement, {"first": layer, "last": layer, "key": key})


def _segments_of(db: sqlite3.Connection, key: str, layer: int) -> list[Segment]:
    return [Segment.stored(columns) for _, *columns in _select(db, "segments.*", key, layer)]


def entries_of(db: sqlite3.Connection, key: str, layer: int) -> list[Entry]:
    return [entry for segment in _segments_of(db, key, layer) for entry in segment.entries()]


def entry_at(db: sqlite3.Connection, key: str, layer: int, number: int) -> Entry | None:
    """One of `entries_of`, without the work of making the others."""
    for segment in _segments_of(db, key, layer):
        texts = segment.text.split(SEPARATOR)
        if number < len(texts):
            return Entry(texts[number].decode(), *(column[number] for column in unpack(segment.columns)))
        number -= len(texts)
    return None


def identities_of(db: sqlite3.Connection, key: str, layer: int) -> list[str]:
    """One for each entry. A copy of a block has the same."""
    identities = []
    for (packed,) in _select(db, "columns", key, layer):
        columns = dict(zip(Entry._fields[1:], unpack(packed), strict=True))
        identities += [shared or own for shared, own in zip(columns["key"], columns["id"], strict=True)]
    return identities


def families(sessions: Collection[Session]) -> Iterator[list[Session]]:
    """Groups that may share blocks, the original first: forks, and copies that begin at the same instant."""
    by_id = {session.id: session for session in sessions}
    groups: dict[float, list[Session]] = {}
    for session in sessions:
        ancestor = _ancestor(session, by_id) if session.parent else session
        groups.setdefault(ancestor.started, []).append(session)
    for group in groups.values():
        if len(group) > 1:
            yield sorted(group, key=lambda session: (bool(session.parent), session.started, session.updated))


def _ancestor(session: Session, by_id: dict[str, Session]) -> Session:
    seen = set()
    while session.parent and session.parent not in seen:
        seen.add(session.parent)
        session = by_id.get(session.parent, session)
    return session


def held_by_transcripts(db: sqlite3.Connection, deleted: Session, sessions: Iterable[Session]) -> set[str]:
    """The ids of a deleted session's prompts that a transcript still holds under another id, such as a fork's."""
    times_by_text: dict[str, list[float]] = {}
    start = deleted.started - LOG_SECONDS
    end = deleted.updated + LOG_SECONDS
    for session in sessions:
        overlaps = session.started <= end and session.updated >= start
        if overlaps and session.project == deleted.project and not session.deleted:
            for entry in entries_of(db, session.key, PROMPTS):
                times_by_text.setdefault(entry.text, []).append(entry.time)
    if not times_by_text:
        return set()
    return {
        entry.id
        for entry in entries_of(db, deleted.key, PROMPTS)
        if any(abs(time - entry.time) <= LOG_SECONDS for time in times_by_text.get(entry.text, ()))
    }
