"""A part boiled down to what the index keeps: never a tool's output or an image."""

from __future__ import annotations

import os
import pickle
import re
import sqlite3
import time
from collections.abc import Iterable, Iterator, Set
from typing import Any, NamedTuple

import stringzilla

from sessionview.index.database import Index, pack, unpack
from sessionview.model import Action, Block, Facts, Kind, Span, Usage
from sessionview.sources.base import Part, Reader, Source, read_all
from sessionview.sources.parser import merged
from sessionview.text import strip_ansi

PROMPTS, TALK, ASIDES, CALLS = range(4)
"""Layers of text, in the order in which the scopes of search take them in."""

SEPARATOR = b"\xff"
"""Between the texts of a segment. It is never part of UTF-8."""

SEGMENT_ENTRIES = 500
SEGMENT_BYTES = 2 << 20
TARGET_LENGTH = 400
CURSOR_SIZE, CURSOR_DAYS = 2 << 20, 3
"""A cursor is kept for a part that is slow to read again and likely to grow."""

_COMMIT = r"(?m)(?:^|[;&|(]|\bthen\b)\s*(?:\w+=\S*\s+)*git(?:\s+-[Cc]\s+\S+|\s+--\S+)*\s+commit(?![\w-])(?!.*--dry-run)"


class Entry(NamedTuple):
    """A block without its text. It is stored as a plain tuple."""

    id: str
    kind: Kind
    time: float
    key: str
    thread: str
    inherited: bool
    node: str = ""
    spans: tuple[Span, ...] = ()
    name: str = ""
    action: Action = "other"
    failed: bool = False
    files: tuple[str, ...] = ()
    added: int = 0
    removed: int = 0
    committed: bool = False
    overflows: bool = False


class Segment(NamedTuple):
    """A run of one layer's entries: the unit that search scans. `start` and `stop` bound their records."""

    layer: int
    newest: float
    weight: int
    start: int
    stop: int
    overflows: bool
    text: bytes
    entries: bytes


class Digest(NamedTuple):
    part: Part
    facts: Facts
    segments: list[Segment]
    ledger: bytes
    """The usage, and the deeds (prompts and tool calls), that are counted. Their keys are hashed."""
    cursor: bytes | None


Row = tuple[Any, ...]


def segment_ids(part_id: int) -> tuple[int, int]:
    """The first and last id that a part's segments can have."""
    return part_id << 24, (part_id + 1 << 24) - 1


class Digester:
    def __init__(self, source: Source, part: Part) -> None:
        self.source, self.part = source, part
        self.reader: Reader = source.open(part.path)
        self.entries: dict[str, tuple[Row, str]] = {}
        self.usage: dict[int, Row] = {}

    def resume(self, index: Index) -> None:
        """Go on from the stored cursor, if there is one, with the rows that were stored with it."""
        with index.connect() as db:
            db.execute("BEGIN")
            found = db.execute(
                "SELECT id, ledger, cursor FROM parts JOIN ledgers ON part = id"
                " WHERE source = ? AND path = ? AND cursor NOT NULL",
                (source_name(self.source), os.fsencode(self.part.path)),
            ).fetchone()
            if not found:
                return
            query = "SELECT text, entries FROM segments WHERE id BETWEEN ? AND ? ORDER BY id"
            segments = db.execute(query, segment_ids(found[0])).fetchall()
        self.reader = pickle.loads(unpack(found[2]))
        self.usage = {row[0]: row for row in unpack(found[1])[0]}
        for text, entries in segments:
            self.entries.update((row[0], (row, words)) for row, words in read_segment(text, entries))

    def run(self) -> Digest | None:
        for update in read_all(self.reader):
            if update.reset:
                self.entries, self.usage = {}, {}
            for block in update.blocks:
                if block.kind != "image":
                    self.entries[block.id] = _entry(block, block.time or self.part.modified)
            for usage in update.usage:
                self._spend(usage)
            if facts := update.facts:
                ledger = pack((list(self.usage.values()), list(self._deeds(facts, update.abandoned))))
                return Digest(self.part, facts, list(self._segments(facts)), ledger, self._cursor())
        return None

    def _spend(self, usage: Usage) -> None:
        key = stringzilla.hash(usage.key.encode(errors="replace"))
        if old := self.usage.get(key):
            usage = merged(Usage._make(old)._replace(message=usage.message), usage)
        message = stringzilla.hash(usage.message.encode()) if usage.message else 0
        self.usage[key] = (key, usage.time or self.part.modified, *usage[2:11], message, usage.side)

    def _deeds(self, facts: Facts, abandoned: Set[str]) -> Iterator[Row]:
        """Rows of key, time, inherited, tool (none for a prompt), skill, lines added and removed, committed."""
        for row, text in self.entries.values():
            if row[1] == "tool" or (row[1] == "prompt" and not (facts.subagent or row[4] or row[6] in abandoned)):
                entry = Entry(*row)
                key = stringzilla.hash(f"{entry.key or entry.id} {entry.name or text}".encode(errors="replace"))
                skill = text if entry.action == "skill" else ""
                yield key, entry.time, entry.inherited, entry.name, skill, entry.added, entry.removed, entry.committed

    def _segments(self, facts: Facts) -> Iterator[Segment]:
        layers: list[list[tuple[Row, str]]] = [[], [], [], []]
        by_kind = {"tool": CALLS, "command": CALLS, "prompt": PROMPTS, "reply": TALK, "thinking": TALK}
        for pair in self.entries.values():
            layer = by_kind.get(pair[0][1], ASIDES)
            layers[ASIDES if layer < ASIDES and (facts.subagent or pair[0][4]) else layer].append(pair)
        for layer, pairs in enumerate(layers):
            for run in self._runs(layer, pairs):
                rows = [row for row, _ in run]
                text = SEPARATOR.join([text.encode(errors="replace") for _, text in run])
                spans = [span for row in rows for span in row[7]] if layer == CALLS else []
                start, stop = (min(spans)[0], sum(max(spans))) if spans else (0, 0)
                weight = len(text) + (stop - start if self.source.seekable or not spans else self.part.size)
                overflows = layer == CALLS and any(row[-1] for row in rows)
                yield Segment(layer, max(row[2] for row in rows), weight, start, stop, overflows, text, pack(rows))

    def _runs(self, layer: int, pairs: list[tuple[Row, str]]) -> Iterable[list[tuple[Row, str]]]:
        if layer != CALLS:
            return (pairs[at : at + SEGMENT_ENTRIES] for at in range(0, len(pairs), SEGMENT_ENTRIES))
        runs: dict[int, list[tuple[Row, str]]] = {}
        for pair in pairs:
            # A source that cannot seek parses the whole part for any call, so its calls stay together.
            runs.setdefault(pair[0][7][0][0] // SEGMENT_BYTES if self.source.seekable else 0, []).append(pair)
        return runs.values()

    def _cursor(self) -> bytes | None:
        if self.part.size < CURSOR_SIZE or self.part.modified < time.time() - CURSOR_DAYS * 86400:
            return None
        try:
            return pack(pickle.dumps(self.reader))
        except RecursionError:
            return None


def source_name(source: Source) -> str:
    return ascii(source.key)


def read_segment(text: bytes, entries: bytes) -> Iterable[tuple[Row, str]]:
    rows = unpack(entries)
    try:
        return list(zip(rows, map(bytes.decode, text.split(SEPARATOR)), strict=True))
    except ValueError:
        raise sqlite3.DatabaseError("a row is damaged") from None


def _entry(block: Block, when: float) -> tuple[Row, str]:
    call, kind, text = block.call, block.kind, block.text
    head = block.id, kind, when, block.key, block.thread, block.inherited
    if not call or kind == "notice":
        return (*head, block.node if kind == "prompt" else "", tuple(block.spans[:1])), strip_ansi(text)
    succeeded = call.output is not None and not block.failed
    files: tuple[str, ...] = (text,) if call.action == "read" else ()
    added = removed = 0
    for diff in call.diffs or ():
        files += (diff.path,)
        if succeeded:
            plus, minus = diff.counts
            added, removed = added + plus, removed + minus
    committed = succeeded and call.action == "bash" and "commit" in text and bool(re.search(_COMMIT, text))
    details = call.name, call.action, block.failed, files, added, removed, committed, bool(call.overflow)
    return (*head, "", tuple(block.spans), *details), text[:TARGET_LENGTH]
