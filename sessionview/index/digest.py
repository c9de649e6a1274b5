"""A part boiled down to what the index keeps, from its start or from where the index last stopped."""

from __future__ import annotations

import os
import pickle
import sqlite3
import time
from collections.abc import Set
from typing import NamedTuple

from sessionview.index.database import pack, unpack
from sessionview.index.segments import (
    ASIDES,
    CALLS,
    PROMPTS,
    TALK,
    Row,
    Segment,
    call_row,
    call_segments,
    segment_ids,
    text_row,
    text_segments,
)
from sessionview.index.tally import Ledger, ledger
from sessionview.model import DAY, Facts, Usage
from sessionview.sources.base import Part, Reader, Source, read_all
from sessionview.sources.parser import Update, merged

CURSOR_SIZE, CURSOR_DAYS = 2 << 20, 3
"""A cursor is kept for a part that is slow to read again and likely to grow."""

_LAYERS = {"prompt": PROMPTS, "reply": TALK, "thinking": TALK}


class Digest(NamedTuple):
    facts: Facts
    segments: list[Segment]
    ledger: Ledger
    cursor: bytes | None


def source_name(source: Source) -> str:
    return ascii(source.key)


class Digester:
    def __init__(self, source: Source, part: Part) -> None:
        self.source, self.part = source, part
        self.reader: Reader = source.open(part.path)
        self.texts: dict[str, Row] = {}
        self.calls: dict[str, Row] = {}
        self.usage: dict[str, Usage] = {}

    def resume(self, db: sqlite3.Connection) -> None:
        """Go on from the stored cursor, if there is one, with the rows that were stored with it."""
        db.execute("BEGIN")
        with db:
            found = db.execute(
                "SELECT id, cursor FROM parts JOIN ledgers ON part = id"
                " WHERE source = ? AND path = ? AND cursor NOT NULL",
                (source_name(self.source), os.fsencode(self.part.path)),
            ).fetchone()
            if not found:
                return
            stored = db.execute("SELECT * FROM segments WHERE id BETWEEN ? AND ?", segment_ids(found[0])).fetchall()
        reader, usage = unpack(found[1])
        self.reader, self.usage = pickle.loads(reader), {row[0]: Usage._make(row) for row in usage}
        for _, *columns in stored:
            segment = Segment.stored(columns)
            (self.calls if segment.layer == CALLS else self.texts).update((row[1], row) for row in segment.rows())

    def run(self) -> Digest | None:
        """None if the reader finds nothing new."""
        for update in read_all(self.reader):
            self._take(update)
            if update.facts:
                return self._digest(update.facts, update.abandoned)
        return None

    def _take(self, update: Update) -> None:
        if update.reset:
            self.texts, self.calls, self.usage = {}, {}, {}
        texts, calls, usage, modified = self.texts, self.calls, self.usage, self.part.modified
        for block in update.blocks:
            if block.call and block.kind != "notice":
                calls[block.id] = call_row(block, block.time or modified)
            elif block.kind != "image":
                texts[block.id] = text_row(block, block.time or modified)
        for request in update.usage:
            if (known := usage.setdefault(request.key, request)) is not request:
                usage[request.key] = merged(known, request)

    def _digest(self, facts: Facts, abandoned: Set[str]) -> Digest:
        layers: list[list[Row]] = [[], [], []]
        for row in self.texts.values():
            layers[ASIDES if facts.subagent or row[5] else _LAYERS.get(row[2], ASIDES)].append(row)
        calls = list(self.calls.values())
        segments = [segment for layer, rows in enumerate(layers) for segment in text_segments(layer, rows)]
        segments += call_segments(calls, self.source.seekable, self.part.size)
        prompts = [row for row in layers[PROMPTS] if row[8] not in abandoned]
        counted = ledger(self.usage.values(), prompts, [row for row in calls if row[2] == "tool"], self.part.modified)
        return Digest(facts, segments, counted, self._cursor())

    def _cursor(self) -> bytes | None:
        if self.part.size < CURSOR_SIZE or self.part.modified < time.time() - CURSOR_DAYS * DAY:
            return None
        try:
            return pack((pickle.dumps(self.reader), list(map(tuple, self.usage.values()))))
        except RecursionError:
            return None
