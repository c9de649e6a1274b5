"""Search is a scan: of the index for conversation, and of the original files for tool calls."""

from __future__ import annotations

import heapq
import os
import zlib
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import accumulate
from math import inf
from typing import NamedTuple

import stringzilla

from sessionview.index.database import Index
from sessionview.index.digest import ASIDES, CALLS, PROMPTS, TALK, Entry, Row, Segment, read_segment, source_name
from sessionview.index.prefilter import Prefilter
from sessionview.index.workers import spread
from sessionview.model import Session
from sessionview.query import Query, Scope
from sessionview.sources.base import Source
from sessionview.sources.lines import read_spans
from sessionview.text import one_line, searchable

_LAYERS = {"prompts": (PROMPTS,), "conversation": (PROMPTS, TALK), "all": (PROMPTS, TALK, ASIDES, CALLS)}
SEGMENT_OVERHEAD = 4 << 10
FIRST_BATCH, LOCAL_BATCH, WORKER_BATCH = 128 << 10, 1 << 20, 24 << 20
WORTH_WORKERS = 128 << 20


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


Found = tuple[Entry, str, str, bool]
"""An entry, its stored text, its snippet, and whether it is direct."""


def search(
    index: Index, sources: Sequence[Source], sessions: Iterable[Session], query: Query, scope: Scope, *, fork: bool
) -> Generator[list[Hit], None, None]:
    """Hits, newest first, one for a block and all its copies. A step is brief and may have none.

    `fork` allows worker processes.
    """
    by_key = {session.key: session for session in sessions}
    waiting = [_ranked(hit, order) for order, hit in enumerate(_titles(by_key, query))]
    heapq.heapify(waiting)
    seen, order = set(), 0
    with closing(_scan(Scanner(index, sources, query), by_key, scope, fork)) as steps:
        for hits, horizon in steps:
            for hit in hits:
                heapq.heappush(waiting, _ranked(hit, order := order - 1))
            ready = []
            while waiting and -waiting[0][0] > horizon:
                hit = heapq.heappop(waiting)[-1]
                if hit.identity not in seen:
                    seen.add(hit.identity)
                    ready.append(hit)
            yield ready


def sessions_with_hits(
    index: Index, sources: Sequence[Source], sessions: Iterable[Session], query: Query, scope: Scope
) -> set[str]:
    by_key = {session.key: session for session in sessions}
    steps = _scan(Scanner(index, sources, query, first_only=True), by_key, scope, True)
    return {hit.session for hit in _titles(by_key, query)} | {hit.session for hits, _ in steps for hit in hits}


def _ranked(hit: Hit, order: int) -> tuple[float, bool, int, Hit]:
    return -hit.entry.time, hit.entry.inherited, order, hit


def _titles(sessions: dict[str, Session], query: Query) -> Iterator[Hit]:
    """A title that only repeats the first prompt, or the title of the session that it was forked from, is no hit."""
    for key, session in sessions.items() if query.words and not query.wants_calls else ():
        if session.titled and query.matches(session.title):
            parent = sessions.get(f"{session.agent}:{session.parent}")
            if (not parent or parent.title != session.title) and session.updated < query.until:
                entry = Entry("", "prompt", session.updated, "", "", False)
                yield Hit(key, session.path, entry, session.title, True, (key, 0))


def _scan(
    scanner: Scanner, sessions: dict[str, Session], scope: Scope, fork: bool
) -> Generator[tuple[list[Hit], float], None, None]:
    """Each batch's hits, with the time after which no later batch has any."""
    query = scanner.query
    layers = (CALLS,) if query.wants_calls else _LAYERS[scope]
    with scanner.index.connect() as db:
        rows = db.execute(
            "SELECT newest, segments.id, weight, session FROM segments JOIN parts ON parts.id = segments.id >> 24"
            f" WHERE layer IN ({','.join(map(str, layers))}) AND newest >= ? AND chosen",
            (query.since,),
        ).fetchall()
    rows = sorted((row for row in rows if row[3] in sessions), reverse=True)
    parallel = fork and bool(query.words) and sum(row[2] for row in rows) > WORTH_WORKERS
    batches: list[list[int]] = []
    horizons, room = [], 0
    for newest, number, weight, _ in rows:
        if room <= 0:
            room = min(FIRST_BATCH << min(len(batches), 10), WORKER_BATCH if fork else LOCAL_BATCH)
            batches.append([])
            horizons.append(newest)
        batches[-1].append(number)
        room -= weight + SEGMENT_OVERHEAD
    with closing(spread(scanner, batches, in_order=True, parallel=parallel)) as results:
        yield from zip(results, [*horizons[1:], -inf], strict=False)
    yield [], -inf


class Scanner:
    """Finds the hits in a batch of segments."""

    def __init__(self, index: Index, sources: Sequence[Source], query: Query, first_only: bool = False) -> None:
        self.index, self.query, self.first_only = index, query, first_only
        self.sources = {source_name(source): source for source in sources}
        self.needles = [stringzilla.utf8_uncased_fold(word.encode()) for word in query.words]
        self.prefilter = Prefilter(query.words)

    def __call__(self, batch: list[int]) -> list[Hit]:
        with self.index.connect() as db:
            rows = db.execute(
                "SELECT source, path, session, layer, newest, weight, start, stop, overflows, text, entries"
                " FROM segments JOIN parts ON parts.id = segments.id >> 24"
                f" WHERE segments.id IN ({','.join(map(str, batch))})"
            ).fetchall()
        hits = []
        for source, raw_path, session, *columns in rows:
            path, segment = os.fsdecode(raw_path), Segment._make(columns)
            if segment.layer != CALLS:
                found = self._texts(segment)
            elif source in self.sources:
                found = self._calls(self.sources[source], path, segment)
            else:
                continue
            for entry, own_text, shown, direct in found:
                identity = entry.key or entry.id, zlib.crc32(own_text.encode())
                hits.append(Hit(session, path, entry, shown, direct, identity))
                if self.first_only:
                    break
        return hits

    def _in_period(self, segment: Segment) -> Iterator[tuple[Row, str]]:
        pairs = read_segment(segment.text, segment.entries)
        return (pair for pair in pairs if self.query.since <= pair[0][2] < self.query.until)

    def _texts(self, segment: Segment) -> Iterator[Found]:
        folded = stringzilla.utf8_uncased_fold(segment.text)
        if all(stringzilla.contains(folded, needle) for needle in self.needles):
            for row, text in self._in_period(segment):
                if self.query.matches(text):
                    yield Entry(*row), text, self.query.snippet(text), True

    def _calls(self, source: Source, path: str, segment: Segment) -> Iterator[Found]:
        query = self.query
        try:
            calls = self._candidates(source, path, segment)
            wanted = {entry.id: entry.spans for entry, _ in calls if query.words}
            texts = {block.id: searchable(block) for block in source.fetch(path, wanted)} if wanted else {}
        except OSError:
            return
        for entry, target in calls:
            if query.matches(text := texts.get(entry.id, "")):
                in_target = query.matches(target)
                direct = entry.action != "read" if "file" in query.filters else in_target
                is_path = in_target and entry.action in ("read", "edit")
                yield (
                    entry,
                    target,
                    one_line(target) if is_path else query.snippet(target if in_target else text),
                    direct,
                )

    def _candidates(self, source: Source, path: str, segment: Segment) -> list[tuple[Entry, str]]:
        """The calls that pass the filters, less those whose raw records cannot hold the words."""
        calls = self._admitted(segment) if self.query.wants_calls else None
        if calls == [] or not self.query.words:
            return self._admitted(segment) if calls is None else calls
        if not source.is_plain(path):
            return self._sifted(source, path, calls or self._admitted(segment))
        (raw,) = read_spans(path, [(segment.start, segment.stop - segment.start)])
        may_match = self.prefilter.scan(raw, segment.start)
        if not may_match and not segment.overflows:
            return []
        calls = calls or self._admitted(segment)
        return [(entry, target) for entry, target in calls if entry.overflows or (may_match and may_match(entry.spans))]

    def _sifted(self, source: Source, path: str, calls: list[tuple[Entry, str]]) -> list[tuple[Entry, str]]:
        """The same test for records that are not ranges of one file: they are laid end to end first."""
        spans = sorted({span for entry, _ in calls for span in entry.spans})
        records = source.records(path, spans)
        sizes = [len(record) + 1 for record in records]
        places = dict(zip(spans, zip(accumulate(sizes, initial=0), sizes, strict=False), strict=True))
        may_match = self.prefilter.scan(b"\n".join(records), 0)
        return [
            (entry, target)
            for entry, target in calls
            if entry.overflows or (may_match and may_match([places[span] for span in entry.spans]))
        ]

    def _admitted(self, segment: Segment) -> list[tuple[Entry, str]]:
        calls = [(Entry(*row), target) for row, target in self._in_period(segment)]
        if not self.query.wants_calls:
            return calls
        admits = self.query.admits_call
        return [
            (entry, target) for entry, target in calls if admits(entry.name, entry.action, entry.files, entry.failed)
        ]
