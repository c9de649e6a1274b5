"""The one reader of JSON Lines: it goes on where it stopped, notices rewrites and survives damage."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Callable, Iterable
from typing import BinaryIO, NamedTuple

import orjson

from sessionview.model import Span
from sessionview.sources.fields import Record, mapping
from sessionview.sources.parser import Parser, Update

LINE_LIMIT = 64 << 20
LONG_LINE = 8000
BUFFER = 1 << 18
NEWLINE = ord("\n")
FINGERPRINT = 256
SALVAGE_ATTEMPTS = 200
SALVAGE_BYTES = 4 * LINE_LIMIT
"""Each attempt may scan the whole line, so a long one gets fewer."""

_ESCAPES = r"(?i)(\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})|\\ud[89a-f][0-9a-f]{2}"


def salvage(line: bytes, is_record: Callable[[Record], bool]) -> tuple[list[Record], bool]:
    """The whole records in a line that orjson refused, and whether anything else in it was lost."""
    import json

    decoder = json.JSONDecoder(parse_constant=lambda _: None)
    text = re.sub(_ESCAPES, lambda found: found[1] or "\ufffd", line.decode("utf-8-sig", "replace"))
    records = []
    lost = False
    position = 0
    for _ in range(min(SALVAGE_ATTEMPTS, SALVAGE_BYTES // (len(line) + 1))):
        start = text.find("{", position)
        if start < 0:
            break
        lost = lost or bool(text[position:start].strip())
        try:
            value, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            lost = True
            next_start = text.find('{"', start + 1)
            position = len(text) if next_start < 0 else next_start
            continue
        if not lost or is_record(value) or not text[:start].rstrip().endswith((":", "[", ",")):
            records.append(value)
    return records, lost or bool(text[position:].strip())


def decoded(text: object) -> Record:
    """The object in a JSON text, such as a database column or a call's arguments. Empty if it is damaged."""
    if not isinstance(text, str | bytes):
        return {}
    try:
        return mapping(orjson.loads(text))
    except orjson.JSONDecodeError:
        records, lost = salvage(text.encode(errors="replace") if isinstance(text, str) else text, bool)
        return records[0] if records and not lost else {}


def read_spans(path: str, spans: Iterable[Span]) -> list[bytes]:
    pieces = []
    with open(path, "rb", 0) as file:
        for offset, length in spans:
            file.seek(offset)
            pieces.append(file.read(length))
    return pieces


def feed_line(parser: Parser, line: bytes, span: Span) -> None:
    try:
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError:
            record = None
        if type(record) is dict:
            parser.feed(record, span)
            return
        records, lost = salvage(line, parser.is_record) if record is None else ([], True)
        if lost:
            parser.damaged(span)
        for record in records:
            parser.feed(record, span)
    except RecursionError:
        parser.damaged(span)


class _Fingerprint(NamedTuple):
    """Recognises some bytes without holding them, since the index pickles a reader."""

    length: int
    checksum: int

    @classmethod
    def of(cls, data: bytes) -> _Fingerprint:
        return cls(len(data), zlib.crc32(data))


class _Stamp(NamedTuple):
    inode: int
    size: int
    modified: int


class LineReader:
    """Follows one file. A `start` past 0 begins at the next whole line, to show the end of a large file first."""

    def __init__(self, path: str, make_parser: Callable[[], Parser], start: int = 0) -> None:
        self.path = path
        self.make_parser = make_parser
        self.seen: _Stamp | None = None
        self.caught_up = False
        self._begin(start)

    def _begin(self, start: int) -> None:
        self.parser = self.make_parser()
        self.parser.starts_midway = start > 0
        self.offset = start
        self.skipping = start > 0
        # The first and the last bytes that were read. If either changes, the file was rewritten.
        self.head = _Fingerprint.of(b"")
        self.tail = _Fingerprint.of(b"")

    def read(self, budget: int) -> Update | None:
        stat = os.stat(self.path)
        now = _Stamp(stat.st_ino, stat.st_size, stat.st_mtime_ns)
        if now == self.seen and self.caught_up:
            return None
        with open(self.path, "rb", BUFFER) as file:
            reset = self.seen is not None and now != self.seen and not self._only_grew(self.seen, now)
            if reset:
                self._begin(0)
            self.seen = now
            file.seek(self.offset)
            self.caught_up = self._feed(file, self.offset + budget)
        return self.parser.take(caught_up=self.caught_up, reset=reset)

    def _feed(self, file: BinaryIO, stop: int) -> bool:
        """Returns whether it came to the end of what there is to read."""
        parser = self.parser
        wants = parser.wants
        offset = self.offset
        last = b""
        while offset < stop and (line := file.readline(LINE_LIMIT)):
            size = len(line)
            whole = line[-1] == NEWLINE
            if self.skipping:
                self.skipping = not whole
            elif whole or (size < LINE_LIMIT and self._is_finished(line)):
                if wants is None or wants(line):
                    feed_line(parser, parser.trimmed(line) if size > LONG_LINE else line, (offset, size))
            elif size == LINE_LIMIT:
                parser.damaged((offset, FINGERPRINT), f"A record of over {LINE_LIMIT >> 20} MB is not shown")
                self.skipping = True
            else:
                break
            if not offset:
                self.head = _Fingerprint.of(line[:FINGERPRINT])
            offset += size
            last = line
            if not whole and size < LINE_LIMIT:
                break
        self.offset = offset
        if last:
            self.tail = _Fingerprint.of(last[-FINGERPRINT:])
        return offset < stop

    def _is_finished(self, line: bytes) -> bool:
        """Whether a last line without its newline is all there will be, and not a record still being written."""
        if b"\0" in line:
            return True
        if not line.rstrip().endswith(b"}"):
            return False
        records, _ = salvage(line, self.parser.is_record)
        return bool(records)

    def _only_grew(self, before: _Stamp, now: _Stamp) -> bool:
        if now.inode != before.inode or now.size <= before.size:
            return False
        spans = (0, self.head.length), (self.offset - self.tail.length, self.tail.length), (self.offset, 1)
        head, tail, following = read_spans(self.path, spans)
        if _Fingerprint.of(head) != self.head or _Fingerprint.of(tail) != self.tail:
            return False
        if self.skipping or not tail or tail.endswith(b"\n"):
            return True
        # A last line was taken for finished without its newline. If more than that came, it was not.
        return following == b"\n" and tail.endswith((b"}", b"}\r"))
