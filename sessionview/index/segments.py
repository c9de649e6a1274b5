"""The index's text and what it knows of each block, in runs that search can scan one by one."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, repeat
from typing import Any, NamedTuple

import stringzilla

from sessionview.index.database import pack, unpack
from sessionview.model import Action, Block, Kind, Span
from sessionview.text import strip_ansi

PROMPTS, TALK, ASIDES, CALLS = range(4)
"""Layers of text, in the order in which the scopes of search take them in."""

SEPARATOR = b"\xff"
"""Between the texts of a segment. It is never part of UTF-8."""

TEXTS_PER_SEGMENT = 500
BYTES_PER_SEGMENT = 2 << 20
TARGET_LENGTH = 400

_GIT = r"(?m)(?:^|[;&|(]|\bthen\b)\s*(?:\w+=\S*\s+)*git(?:\s+-[Cc]\s+\S+|\s+--\S+)*\s+"
_COMMIT = _GIT + r"commit(?![\w-])(?!.*--dry-run)"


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
    node: str = ""
    name: str = ""
    action: Action = "other"
    failed: bool = False
    files: tuple[str, ...] = ()
    added: int = 0
    removed: int = 0
    committed: bool = False
    overflow: str = ""


Row = tuple[Any, ...]
"""An entry as a plain tuple, which is quicker to make. It may stop short of the fields that have defaults."""


class Segment(NamedTuple):
    """`start` and `stop` bound the records of a run of calls, and `weight` is the bytes that a scan of it reads."""

    layer: int
    newest: float
    weight: int
    start: int
    stop: int
    overflows: bytes
    """The files that hold these calls' persisted output, packed, if there are any."""
    checksum: int
    text: bytes
    columns: bytes

    @classmethod
    def stored(cls, columns: Sequence[Any]) -> Segment:
        segment = cls._make(columns)
        if type(segment.text) is not bytes or segment.checksum != _checksum(segment.text):
            raise sqlite3.DatabaseError("a row is damaged")
        return segment

    def rows(self) -> list[Row]:
        return list(zip(map(bytes.decode, self.text.split(SEPARATOR)), *unpack(self.columns), strict=True))


def _checksum(text: bytes) -> int:
    return int(stringzilla.hash(text)) >> 1


def segment_ids(part_id: int) -> tuple[int, int]:
    """The first and last id that a part's segments can have."""
    return part_id << 24, ((part_id + 1) << 24) - 1


def text_row(block: Block, time: float) -> Row:
    node = block.node if block.kind == "prompt" else ""
    text = strip_ansi(block.text)
    return text, block.id, block.kind, time, block.key, block.thread, block.inherited, block.spans, node


def call_row(block: Block, time: float) -> Row:
    call, text, failed = block.call, block.text, block.failed
    assert call
    action, succeeded = call.action, call.output is not None and not failed
    files: tuple[str, ...] = (text,) if action == "read" else ()
    added = removed = 0
    for diff in call.diffs or ():
        files += (diff.path,)
        if succeeded:
            plus, minus = diff.counts
            added, removed = added + plus, removed + minus
    committed = action == "bash" and succeeded and "commit" in text and bool(re.search(_COMMIT, text))
    return (
        text[:TARGET_LENGTH], block.id, block.kind, time, block.key, block.thread, block.inherited, block.spans, "",
        call.name, action, failed, files, added, removed, committed, call.overflow,
    )  # fmt: skip


def encoded(texts: Sequence[str]) -> Iterator[bytes]:
    return map(str.encode, texts, repeat("utf-8"), repeat("replace"))


def text_segments(layer: int, rows: list[Row]) -> Iterator[Segment]:
    for at in range(0, len(rows), TEXTS_PER_SEGMENT):
        texts, *columns = zip(*rows[at : at + TEXTS_PER_SEGMENT], strict=True)
        text = SEPARATOR.join(encoded(texts))
        yield Segment(layer, max(columns[2]), len(text), 0, 0, b"", _checksum(text), text, pack(columns))


def call_segments(rows: list[Row], seekable: bool, size: int) -> Iterator[Segment]:
    """A source that cannot seek may parse the whole part for any call, so its calls stay together."""
    for _, run in groupby(rows, lambda row: seekable and row[7][0][0] // BYTES_PER_SEGMENT):
        texts, *columns = zip(*run, strict=True)
        spans = list(chain.from_iterable(columns[6]))
        start, stop = (min(spans)[0], sum(max(spans))) if spans else (0, 0)
        weight, text = stop - start if seekable else size, SEPARATOR.join(encoded(texts))
        overflows = pack(list(filter(None, columns[-1]))) if any(columns[-1]) else b""
        yield Segment(CALLS, max(columns[2]), weight, start, stop, overflows, _checksum(text), text, pack(columns))
