"""Finds a query's hits in segments: in their own text for conversation, and in the original files for tool calls."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from io import FileIO
from itertools import islice
from typing import NamedTuple

import stringzilla

from sessionview.index.database import Index, unpack
from sessionview.index.hits import Hit, hit_in
from sessionview.index.parts import source_name
from sessionview.index.prefilter import Prefilter
from sessionview.index.segments import BYTES_PER_SEGMENT, CALLS, PART_SHIFT, Entry, Segment
from sessionview.query import Query
from sessionview.sources.base import Source
from sessionview.text import one_line, persisted, searchable, strip_ansi

STRETCH = 48 << 10
"""About how many bytes the prefilter judges at once. They stay in the processor's cache through all its passes."""


class Owner(NamedTuple):
    """Whose a segment is."""

    source: str
    path: str
    session: str


class Scanner:
    def __init__(self, index: Index, sources: Sequence[Source], query: Query, first_only: bool = False) -> None:
        self.index = index
        self.query = query
        self.hits_per_segment = 1 if first_only else None
        self.sources = {source_name(source): source for source in sources}
        self.prefilter = Prefilter(query.words)
        self._buffer = bytearray()

    def __call__(self, segment_ids: list[int]) -> list[Hit]:
        hits: list[Hit] = []
        for owner, segment in self._promising(segment_ids):
            found = self._calls(owner, segment) if segment.layer == CALLS else self._texts(owner, segment)
            hits += islice(found, self.hits_per_segment)
        return hits

    def _promising(self, segment_ids: list[int]) -> list[tuple[Owner, Segment]]:
        """All runs of calls, and the runs of text that hold the words."""
        kept = []
        with self.index.connect() as db:
            # Each page is read once, and setting up memory to keep it would take longer than that.
            db.execute("PRAGMA cache_size = 16")
            rows = db.execute(
                "SELECT source, path, session, segments.* FROM segments"
                f" JOIN parts ON parts.id = segments.id >> {PART_SHIFT}"
                f" WHERE segments.id IN ({','.join(map(str, segment_ids))})"
            )
            for source, path, session, _, *columns in rows:
                segment = Segment.stored(columns)
                if segment.layer == CALLS or self.prefilter.in_text(segment.text) == self.prefilter.needles:
                    kept.append((Owner(source, os.fsdecode(path), session), segment))
        return kept

    def _in_period(self, segment: Segment) -> list[Entry]:
        return [entry for entry in segment.entries() if self.query.since <= entry.time < self.query.until]

    def _texts(self, owner: Owner, segment: Segment) -> Iterator[Hit]:
        for entry in self._in_period(segment):
            if self.query.matches(entry.text):
                yield hit_in(owner.session, owner.path, entry, self.query.snippet(entry.text))

    def _calls(self, owner: Owner, segment: Segment) -> Iterator[Hit]:
        source = self.sources.get(owner.source)
        if not source:
            return
        try:
            calls = self._candidates(source, owner.path, segment)
            wanted = {entry.id: entry.spans for entry in calls} if self.query.words else {}
            blocks = source.fetch(owner.path, wanted) if wanted else []
        except OSError:
            return
        texts = {block.id: searchable(block) for block in blocks}
        for entry in calls:
            text = texts.get(entry.id, "")
            if self.query.matches(text):
                yield self._call_hit(owner, entry, text)

    def _call_hit(self, owner: Owner, entry: Entry, text: str) -> Hit:
        query = self.query
        target = entry.text
        in_target = query.matches(target)
        if in_target:
            snippet = one_line(target) if entry.action in ("read", "edit") else query.snippet(target)
        elif entry.action == "plan" and target:
            snippet = f"{one_line(target, 60)}: {query.snippet(text)}"
        else:
            snippet = query.snippet(text)
        direct = entry.action != "read" if "file" in query.filters else in_target
        return hit_in(owner.session, owner.path, entry, snippet, direct)

    def _candidates(self, source: Source, path: str, segment: Segment) -> list[Entry]:
        """The calls that pass the filters, less those whose raw records cannot hold the words."""
        query = self.query
        if query.wants_calls:
            calls = self._in_period(segment)
            calls = [call for call in calls if query.admits_call(call.name, call.action, call.files, call.failed)]
        elif self.prefilter.needles and source.is_plain(path, segment.stop):
            calls = self._in_promising_stretches(path, segment)
        else:
            calls = self._in_period(segment)
        if not calls or not self.prefilter.needles:
            return calls
        spans = sorted({span for call in calls for span in call.spans})
        needles_at = dict(zip(spans, map(self.prefilter.in_json, source.records(path, spans)), strict=True))
        return [
            call
            for call in calls
            if call.overflow or set().union(*(needles_at[span] for span in call.spans)) == self.prefilter.needles
        ]

    def _in_promising_stretches(self, path: str, segment: Segment) -> list[Entry]:
        """The calls in those parts of the file that may hold the words. Most segments are never unpacked."""
        prefilter = self.prefilter
        longest = prefilter.longest
        missing = set(prefilter.needles)
        stretches = []
        for stretch, raw in self._stretches(path, segment.start, segment.stop):
            found = prefilter.in_json(raw, missing | {longest})
            missing -= found
            if longest in found:
                stretches.append(stretch)
        outputs = set()
        for file in unpack(segment.overflows) if segment.overflows else ():
            found = prefilter.in_text(strip_ansi(persisted(file) or "").encode())
            missing -= found
            if longest in found:
                outputs.add(file)
        if missing:
            return []
        return [
            call
            for call in self._in_period(segment)
            if call.overflow in outputs or any(offset in stretch for offset, _ in call.spans for stretch in stretches)
        ]

    def _stretches(self, path: str, start: int, stop: int) -> Iterator[tuple[range, memoryview]]:
        """Whole lines of a file, after their offsets."""
        raw = self._read(path, start, stop)
        first = 0
        while first < len(raw):
            last = stringzilla.find(raw, b"\n", first + STRETCH) + 1 or len(raw)
            yield range(start + first, start + last), raw[first:last]
            first = last

    def _read(self, path: str, start: int, stop: int) -> memoryview:
        """Into the same memory each time: mapping fresh pages takes longer than scanning them."""
        if len(self._buffer) < stop - start:
            self._buffer = bytearray(max(stop - start, 2 * BYTES_PER_SEGMENT))
        view = memoryview(self._buffer)[: stop - start]
        with FileIO(path) as file:
            file.seek(start)
            return view[: file.readinto(view)]
