"""A part boiled down to what the index keeps, from its start or from where the index last stopped."""

from __future__ import annotations

import os
import pickle
import time
from collections.abc import Set
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import stringzilla

from sessionview.index.batches import GLIMPSE
from sessionview.index.database import Index, pack, reading, unpack
from sessionview.index.deeds import Deed, deeds_of
from sessionview.index.ledger import Ledger, claim_key, hashed_key
from sessionview.index.line_counts import LineCounts
from sessionview.index.parts import source_name
from sessionview.index.segments import (
    ASIDES,
    CALLS,
    PROMPTS,
    TALK,
    Entry,
    Segment,
    call_entry,
    call_segments,
    segment_ids,
    text_entry,
    text_segments,
)
from sessionview.index.turns import Turns
from sessionview.model import DAY, Block, Facts, Usage
from sessionview.model.blocks import UNKNOWN_TOOL
from sessionview.sources.base import Part, Reader, Source, read_all
from sessionview.sources.parser import Update, merged

CURSOR_SIZE = 2 << 20
CURSOR_DAYS = 3
"""A cursor is kept for a part that is slow to read again and likely to grow."""
CHECKSUM_STEP = 256 << 10

_LAYER_BY_KIND = {"prompt": PROMPTS, "reply": TALK, "thinking": TALK}


class Digest(NamedTuple):
    facts: Facts
    segments: list[Segment]
    touched: list[bytes]
    """For each segment of calls, the files that they read or edited."""
    ledger: Ledger
    deeds: bytes
    """Packed pairs of a hashed key, as in the ledger, and the fields of a `Deed`."""
    cursor: bytes | None

    @classmethod
    def uncounted(cls, facts: Facts, segments: list[Segment]) -> Digest:
        """One that adds nothing to usage."""
        return cls(facts, segments, [], Ledger([], [], [], {}), pack([]), None)


@dataclass
class Notes:
    """What is gathered from a part besides its entries and usage."""

    turns: Turns = field(default_factory=Turns)
    lines: LineCounts = field(default_factory=LineCounts)
    deeds: dict[str, list[Deed]] = field(default_factory=dict)
    """By block."""
    users_words: set[str] = field(default_factory=set)
    """The blocks that are searched along with the prompts."""


class Cursor(NamedTuple):
    """What it takes, besides the stored segments and usage, to go on reading a part. It holds no tool output."""

    reader: Reader
    notes: Notes
    size: int
    checksum: int
    """Of the file's first `size` bytes. If any of them changes, the whole part is read again."""


class Digester:
    def __init__(self, source: Source, part: Part) -> None:
        self.source = source
        self.part = part
        self.reader = source.open(part.path)
        self.texts: dict[str, Entry] = {}
        self.calls: dict[str, Entry] = {}
        self.usage: dict[str, Usage] = {}
        self.notes = Notes()
        self._keeps_cursor = part.size >= CURSOR_SIZE and part.modified > time.time() - CURSOR_DAYS * DAY
        self._checksum = Checksum(part.path)

    def resume(self, index: Index) -> None:
        """Go on from the stored cursor, with the entries that were stored with it, unless the file was rewritten."""
        with index.connect() as db, reading(db):
            found = db.execute(
                "SELECT id, cursor FROM parts JOIN ledgers ON part = id"
                " WHERE source = ? AND path = ? AND cursor NOT NULL",
                (source_name(self.source), os.fsencode(self.part.path)),
            ).fetchone()
            if not found:
                return
            part_id, packed = found
            stored = db.execute("SELECT * FROM segments WHERE id BETWEEN ? AND ?", segment_ids(part_id)).fetchall()
        pickled, usage = unpack(packed)
        cursor: Cursor = pickle.loads(pickled)
        if cursor.size > self.part.size or self._checksum.up_to(cursor.size) != cursor.checksum:
            self._checksum = Checksum(self.part.path)
            return
        self.reader = cursor.reader
        self.notes = cursor.notes
        self.usage = {request.key: request for request in map(Usage._make, usage)}
        for _, *columns in stored:
            segment = Segment.stored(columns)
            entries = self.calls if segment.layer == CALLS else self.texts
            entries.update((entry.id, entry) for entry in segment.entries())

    def run(self) -> Digest | None:
        """None if the reader finds nothing new."""
        # Summed before it is parsed, so that a change in between is noticed next time.
        checksum = self._checksum.up_to(self.part.size) if self._keeps_cursor else 0
        for update in read_all(self.reader):
            self._take(update)
            if update.facts:
                return self._digest(update.facts, update.abandoned, checksum)
        return None

    def _take(self, update: Update) -> None:
        if update.reset:
            self.texts.clear()
            self.calls.clear()
            self.usage.clear()
            self.notes = Notes()
        for block in update.blocks:
            if block.kind != "image":
                self._take_block(block)
        usage = self.usage
        for request in update.usage:
            known = usage.get(request.key)
            usage[request.key] = merged(known, request) if known else request

    def _take_block(self, block: Block) -> None:
        notes = self.notes
        when = block.time or self.part.modified
        turn = notes.turns.place(block)
        if block.call and block.kind != "notice":
            entry = self.calls[block.id] = call_entry(block, block.call, when, turn)
            if block.call.diffs and (entry.added or entry.removed) and not block.inherited:
                notes.lines.add(block.id, block.call.diffs)
            if block.kind == "command" and block.is_users_words:
                self.texts[block.id] = text_entry(block, when, turn)
        else:
            entry = self.texts[block.id] = text_entry(block, when, turn)
        if block.kind in ("command", "notice") and block.is_users_words:
            notes.users_words.add(block.id)
        deeds = deeds_of(block, entry)
        if deeds or block.id in notes.deeds:
            notes.deeds[block.id] = deeds

    def _digest(self, facts: Facts, abandoned: Set[str], checksum: int) -> Digest:
        self.notes.turns.renumber((self.texts, self.calls), abandoned)
        layers: dict[int, list[Entry]] = {PROMPTS: [], TALK: [], ASIDES: []}
        for entry in self.texts.values():
            layers[ASIDES if facts.subagent else self._layer_of(entry)].append(entry)
        segments = [segment for layer, entries in layers.items() for segment in text_segments(layer, entries)]
        if self.source.prompts_only:
            return Digest.uncounted(facts, segments)
        touched = []
        for segment, files in call_segments(list(self.calls.values()), self.source.seekable, self.part.size):
            segments.append(segment)
            touched.append(files)
        prompts = [entry for entry in layers[PROMPTS] if entry.kind == "prompt" and entry.turn]
        deeds = self._packed_deeds(prompts)
        return Digest(facts, segments, touched, self._ledger(prompts), deeds, self._cursor(checksum))

    def _layer_of(self, entry: Entry) -> int:
        if entry.thread:
            return ASIDES
        if entry.id in self.notes.users_words:
            return PROMPTS
        return _LAYER_BY_KIND.get(entry.kind, ASIDES)

    def _ledger(self, prompts: list[Entry]) -> Ledger:
        tools = [entry for entry in self.calls.values() if entry.kind == "tool" and entry.name != UNKNOWN_TOOL]
        ledger = Ledger.of(self.usage.values(), prompts, tools, self.notes.lines.by_file(), self.part.modified)
        if any(request.input or request.output or request.cache_read for request in self.usage.values()):
            return ledger
        answers = tools + [entry for entry in self.texts.values() if entry.kind == "reply"]
        return ledger._replace(unmetered=max((entry.time for entry in answers if not entry.inherited), default=0))

    def _packed_deeds(self, prompts: list[Entry]) -> bytes:
        standing = {entry.id for entry in prompts}
        rows = []
        for block_id, deeds in self.notes.deeds.items():
            entry = self.calls.get(block_id) or self.texts[block_id]
            if entry.kind != "prompt" or block_id in standing:
                key = hashed_key(claim_key(entry))
                rows += [(key, tuple(deed)) for deed in deeds]
        return pack(rows)

    def _cursor(self, checksum: int) -> bytes | None:
        if not self._keeps_cursor:
            return None
        try:
            pickled = pickle.dumps(Cursor(self.reader, self.notes, self.part.size, checksum))
        except (RecursionError, pickle.PicklingError):
            # A parser refuses while it holds a tool's output.
            return None
        # Pickling named tuples is slow, and there is one for each request.
        return pack((pickled, list(map(tuple, self.usage.values()))))


def glimpse(source: Source, part: Part) -> Digest | None:
    """What the end of a large part says of it. That is enough to list and open the session, but not to name it."""
    for update in read_all(source.tail(part.path, part.size - GLIMPSE)):
        if update.facts:
            facts = replace(update.facts, topic="(still being read)", prompts=0, trivial=False)
            return Digest.uncounted(facts, [])
    return None


class Checksum:
    """Of ever longer beginnings of a file, reading each byte once. A part that is no file sums to a constant."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._offset = 0
        self._hasher = stringzilla.Hasher()

    def up_to(self, size: int) -> int:
        if os.path.isfile(self.path):
            with open(self.path, "rb", 0) as file:
                file.seek(self._offset)
                while self._offset < size and (chunk := file.read(min(CHECKSUM_STEP, size - self._offset))):
                    self._hasher.update(chunk)
                    self._offset += len(chunk)
        return int(self._hasher.digest())
