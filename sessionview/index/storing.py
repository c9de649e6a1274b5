"""Putting a part's rows into the index and taking them out. Call these inside a transaction."""

from __future__ import annotations

import os
import sqlite3

from sessionview.index.database import pack_small
from sessionview.index.digest import Digest
from sessionview.index.parts import source_name
from sessionview.index.segments import CALLS, numbered, segment_ids
from sessionview.sources.base import Part, Source


def stored_id(db: sqlite3.Connection, source: Source, part: Part) -> int | None:
    place = source_name(source), os.fsencode(part.path)
    found = db.execute("SELECT id FROM parts WHERE source = ? AND path = ?", place).fetchone()
    return int(found[0]) if found else None


def store_part(db: sqlite3.Connection, source: Source, part: Part, digest: Digest) -> tuple[int, set[str]]:
    """Replace a part's rows. Returns its id, and the keys of the sessions that this affects."""
    facts = digest.facts
    facts.session = facts.session.encode(errors="replace").decode()
    key = f"{source.agent}:{facts.session}"
    place = source_name(source), os.fsencode(part.path)
    affected = {key}
    old_id = stored_id(db, source, part)
    if old_id is not None:
        affected |= forget_part(db, old_id)
    row = old_id, *place, part.stamp, part.size, part.modified, key, pack_small(facts.values())
    part_id = db.execute("INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?, ?, 0, ?)", row).lastrowid
    assert part_id is not None
    db.execute(
        "INSERT INTO ledgers VALUES (?, ?, ?, ?)", (part_id, digest.deeds, digest.ledger.packed(), digest.cursor)
    )
    placed = list(numbered(part_id, digest.segments))
    segments = [(segment_id, *segment) for segment_id, segment in placed]
    db.executemany("INSERT INTO segments VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", segments)
    call_ids = [segment_id for segment_id, segment in placed if segment.layer == CALLS]
    db.executemany("INSERT INTO touched VALUES (?, ?)", zip(call_ids, digest.touched, strict=True))

    # An anchor with a title offers it to another part. One without asks for a title.
    anchors: dict[str, str | None] = dict(facts.titles_for)
    if not facts.subagent and not facts.title:
        anchors |= dict.fromkeys(facts.anchors)
    rows = [(anchor, part_id, title) for anchor, title in anchors.items() if anchor]
    db.executemany("INSERT INTO anchors VALUES (?, ?, ?)", rows)
    if facts.titles_for:
        affected |= _titled_by(db, part_id)
    return part_id, affected


def forget_part(db: sqlite3.Connection, part_id: int) -> set[str]:
    """Returns the keys of the sessions that this affects."""
    affected = _titled_by(db, part_id)
    affected.update(key for (key,) in db.execute("SELECT session FROM parts WHERE id = ?", (part_id,)))
    db.execute("DELETE FROM segments WHERE id BETWEEN ? AND ?", segment_ids(part_id))
    db.execute("DELETE FROM touched WHERE segment BETWEEN ? AND ?", segment_ids(part_id))
    for table, column in (("parts", "id"), ("ledgers", "part"), ("anchors", "part")):
        db.execute(f"DELETE FROM {table} WHERE {column} = ?", (part_id,))
    return affected


def _titled_by(db: sqlite3.Connection, part_id: int) -> set[str]:
    rows = db.execute(
        "SELECT session FROM anchors AS given JOIN anchors AS own USING (anchor) JOIN parts ON id = own.part"
        " WHERE given.part = ? AND given.title NOT NULL AND own.title IS NULL",
        (part_id,),
    )
    return {key for (key,) in rows}
