"""Finds a query's hits in segments: in their own text for conversation, and in the original files for tool calls."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterator, Sequence
from io import FileIO
from itertools import accumulate, islice, starmap
from typing import NamedTuple

from sessionview.index.database import Index, unpack
from sessionview.index.digest import source_name
from sessionview.index.prefilter import Prefilter
from sessionview.index.segments import BYTES_PER_SEGMENT, CALLS, Entry, Row, Segment
from sessionview.query import Query
from sessionview.sources.base import Source
from sessionview.text import one_line, persisted, searchable, strip_ansi

Found = tuple[Entry, str, bool]
"""An entry, its snippet, and whether it is direct."""


class Hit(NamedTuple):
    session: str
    """The session's key."""
    path: str
    entry: Entry
    snippet: str
    direct: bool
    """False for what file and command history set apart: a read, or a call whose target lacks the words."""
    identity: tuple[str, int]
    """Equal for copies."""

    @property
    def kind(self) -> str:
        return self.entry.kind if self.entry.id else "title"


class Scanner:
    def __init__(self, index: Index, sources: Sequence[Source], query: Query, first_only: bool = False) -> None:
        self.index, self.query, self.most = index, query, 1 if first_only else None
        self.sources = {source_name(source): source for source in sources}
        self.prefilter = Prefilter(query.words)
        self._buffer = bytearray()

    def __call__(self, batch: list[int]) -> list[Hit]:
        with self.index.connect() as db:
            # Each page is read once, and setting up memory to keep it would take longer than that.
            db.execute("PRAGMA cache_size = 16")
            rows = db.execute(
                "SELECT source, path, session, segments.* FROM segments JOIN parts ON parts.id = segments.id >> 24"
                f" WHERE segments.id IN ({','.join(map(str, batch))})"
            )
            # Sifted as they come, while each is still in the processor's cache.
            stored = ((row[:3], Segment.stored(row[4:])) for row in rows)
            kept = [pair for pair in stored if pair[1].layer == CALLS or self.prefilter.may_hold(pair[1].text)]
        hits = []
        for (source, raw_path, session), segment in kept:
            if segment.layer != CALLS:
                found = self._texts(segment)
            elif source in self.sources:
                found = self._calls(self.sources[source], os.fsdecode(raw_path), segment)
            else:
                continue
            for entry, snippet, direct in islice(found, self.most):
                identity = entry.key or entry.id, zlib.crc32(entry.text.encode())
                hits.append(Hit(session, os.fsdecode(raw_path), entry._replace(text=""), snippet, direct, identity))
        return hits

    def _in_period(self, segment: Segment) -> list[Row]:
        since, until = self.query.since, self.query.until
        return [row for row in segment.rows() if since <= row[3] < until]

    def _texts(self, segment: Segment) -> Iterator[Found]:
        for row in self._in_period(segment):
            if self.query.matches(row[0]):
                yield Entry(*row), self.query.snippet(row[0]), True

    def _calls(self, source: Source, path: str, segment: Segment) -> Iterator[Found]:
        query = self.query
        try:
            calls = self._candidates(source, path, segment)
            wanted = {entry.id: entry.spans for entry in calls if query.words}
            texts = {block.id: searchable(block) for block in source.fetch(path, wanted)} if wanted else {}
        except OSError:
            return
        for entry in calls:
            if query.matches(text := texts.get(entry.id, "")):
                in_target = query.matches(entry.text)
                if in_target and entry.action in ("read", "edit"):
                    snippet = one_line(entry.text)
                else:
                    snippet = query.snippet(entry.text if in_target else text)
                yield entry, snippet, entry.action != "read" if "file" in query.filters else in_target

    def _candidates(self, source: Source, path: str, segment: Segment) -> list[Entry]:
        """The calls that pass the filters, less those whose raw records cannot hold the words."""
        query, plain = self.query, source.is_plain(path)
        if query.wants_calls or not query.words or not plain:
            entries = starmap(Entry, self._in_period(segment))
            calls = [call for call in entries if query.admits_call(call.name, call.action, call.files, call.failed)]
            return self._sifted(source, path, calls) if calls and query.words else calls
        may_match = self.prefilter.scan(self._read(path, segment.start, segment.stop), segment.start)
        files = set(filter(self._holds_any_word, unpack(segment.overflows))) if segment.overflows else ()
        rows = self._in_period(segment) if may_match or files else ()
        return [Entry(*row) for row in rows if row[-1] in files or (may_match and may_match(row[7]))]

    def _holds_any_word(self, overflow: str) -> bool:
        """One is enough, since the others may be in the call."""
        return self.prefilter.may_hold(strip_ansi(persisted(overflow) or "").encode(), any)

    def _read(self, path: str, start: int, stop: int) -> memoryview:
        """Into the same memory each time: mapping fresh pages takes longer than scanning them."""
        if len(self._buffer) < stop - start:
            self._buffer = bytearray(max(stop - start, 2 * BYTES_PER_SEGMENT))
        view = memoryview(self._buffer)[: stop - start]
        with FileIO(path) as file:
            file.seek(start)
            return view[: file.readinto(view)]

    def _sifted(self, source: Source, path: str, calls: list[Entry]) -> list[Entry]:
        """The same test for records that are not one range of a file: they are laid end to end first."""
        spans = sorted({span for entry in calls for span in entry.spans})
        records = source.records(path, spans)
        sizes = [len(record) + 1 for record in records]
        places = dict(zip(spans, zip(accumulate(sizes, initial=0), sizes, strict=False), strict=True))
        may_match = self.prefilter.scan(b"\n".join(records), 0)
        return [
            entry
            for entry in calls
            if entry.overflow or (may_match and may_match([places[span] for span in entry.spans]))
        ]
