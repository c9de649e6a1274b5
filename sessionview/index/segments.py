"""The index's text and what it knows of each block, in runs that search can scan one by one."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, repeat
from typing import Any, NamedTuple

import stringzilla

from sessionview.index.database import pack, unpack
from sessionview.model import Action, Block, Call, Kind, Span
from sessionview.text import strip_ansi

PROMPTS, TALK, ASIDES, CALLS = range(4)
"""Layers of text, in the order in which the scopes of search take them in."""

SEPARATOR = b"\xff"
"""Between the texts of a segment. It is never part of UTF-8."""

TEXTS_PER_SEGMENT = 500
BYTES_PER_SEGMENT = 2 << 20
TARGET_LENGTH = 400

PART_SHIFT = 24
LAYER_SHIFT = 20
"""A segment's id holds its part's id, then its layer, then its place in the layer."""


class Entry(NamedTuple):
    """A block as the index keeps it. Of a tool call there is only the target, and never the output."""

    text: str
    id: str
    kind: Kind
    time: float
    key: str = ""
    thread: str = ""
    inherited: bool = False
    spans: Sequence[Span] = ()
    turn: int | None = None
    """Within its own part. None if it was rewound."""
    name: str = ""
    action: Action = "other"
    failed: bool = False
    files: tuple[str, ...] = ()
    added: int = 0
    removed: int = 0
    committed: bool = False
    overflow: str = ""


class Segment(NamedTuple):
    layer: int
    newest: float
    weight: int
    """The bytes that a scan of it reads."""
    start: int
    stop: int
    """The bounds of the records of a run of calls."""
    overflows: bytes
    """The files that hold these calls' persisted output, packed, if there are any."""
    checksum: int
    text: bytes
    columns: bytes
    """The entries' other fields, packed."""

    @classmethod
    def stored(cls, columns: Sequence[Any]) -> Segment:
        segment = cls._make(columns)
        check_text(segment.text, segment.checksum)
        return segment

    def texts(self) -> list[str]:
        return list(map(bytes.decode, self.text.split(SEPARATOR)))

    def entries(self) -> list[Entry]:
        return list(map(Entry._make, zip(self.texts(), *unpack(self.columns), strict=True)))


def segment_ids(part_id: int) -> tuple[int, int]:
    """The first and last id that a part's segments can have."""
    return part_id << PART_SHIFT, ((part_id + 1) << PART_SHIFT) - 1


def part_of(segment_id: int) -> int:
    return segment_id >> PART_SHIFT


def numbered(part_id: int, segments: Iterable[Segment]) -> Iterator[tuple[int, Segment]]:
    """A segment keeps its id as the part grows, so a search that is under way still finds it."""
    for layer, run in groupby(segments, lambda segment: segment.layer):
        yield from enumerate(run, (part_id << PART_SHIFT) + (layer << LAYER_SHIFT))


def text_entry(block: Block, time: float, turn: int) -> Entry:
    text = strip_ansi(block.text)
    return Entry(text, block.id, block.kind, time, block.key, block.thread, block.inherited, block.spans, turn)


def call_entry(block: Block, call: Call, time: float, turn: int) -> Entry:
    succeeded = call.output is not None and not block.failed
    files: tuple[str, ...] = (block.text,) if call.action == "read" else ()
    added = removed = 0
    for diff in call.diffs or ():
        files += (diff.path,)
        if succeeded:
            plus, minus = diff.counts
            added += plus
            removed += minus
    return Entry(
        block.text[:TARGET_LENGTH],
        block.id,
        block.kind,
        time,
        block.key,
        block.thread,
        block.inherited,
        block.spans,
        turn,
        name=call.name,
        action=call.action,
        failed=block.failed,
        files=files,
        added=added,
        removed=removed,
        committed=bool(call.commits),
        overflow=call.overflow,
    )


def encoded(texts: Iterable[str]) -> Iterator[bytes]:
    return map(str.encode, texts, repeat("utf-8"), repeat("replace"))


def text_segments(layer: int, entries: list[Entry]) -> Iterator[Segment]:
    for first in range(0, len(entries), TEXTS_PER_SEGMENT):
        yield _segment(layer, entries[first : first + TEXTS_PER_SEGMENT])


def call_segments(entries: list[Entry], seekable: bool, size: int) -> Iterator[tuple[Segment, bytes]]:
    """Each with the files that its calls touched, one to a line.

    A source that cannot seek may parse the whole part for any call, so its calls stay together.
    """

    def stretch_of(entry: Entry) -> int:
        if not seekable:
            return 0
        offset, _ = entry.spans[0]
        return offset // BYTES_PER_SEGMENT

    for _, run in groupby(entries, stretch_of):
        calls = list(run)
        spans = [span for call in calls for span in call.spans]
        start, _ = min(spans, default=(0, 0))
        stop = sum(max(spans, default=(0, 0)))
        overflows = [call.overflow for call in calls if call.overflow]
        segment = _segment(CALLS, calls)._replace(
            weight=stop - start if seekable else size,
            start=start,
            stop=stop,
            overflows=pack(overflows) if overflows else b"",
        )
        files = dict.fromkeys(file for call in calls for file in call.files)
        yield segment, "".join(f"{file}\n" for file in files).encode(errors="replace")


def _segment(layer: int, entries: list[Entry]) -> Segment:
    texts, *columns = zip(*entries, strict=True)
    text = SEPARATOR.join(encoded(texts))
    newest = max([entry.time for entry in entries])
    return Segment(layer, newest, len(text), 0, 0, b"", _checksum(text), text, pack(columns))


def check_text(text: object, checksum: object) -> None:
    if type(text) is not bytes or checksum != _checksum(text):
        raise sqlite3.DatabaseError("a row is damaged")


def _checksum(text: bytes) -> int:
    """It fits in SQLite's signed integers."""
    return int(stringzilla.hash(text)) >> 1
