"""Search is a scan: of the index for conversation, and of the original files for tool calls."""

from __future__ import annotations

import heapq
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache
from itertools import count
from math import inf
from typing import NamedTuple

from sessionview.index.conversations import held_by_transcripts
from sessionview.index.database import Index
from sessionview.index.hits import Hit, title_hit
from sessionview.index.scanner import Scanner
from sessionview.index.segments import ASIDES, CALLS, PROMPTS, TALK, part_of
from sessionview.model import Session
from sessionview.processes import in_workers
from sessionview.query import Query, Scope
from sessionview.sources.base import Source

__all__ = ["Hit", "search", "sessions_with_hits"]

_LAYERS = {"prompts": (PROMPTS,), "conversation": (PROMPTS, TALK), "all": (PROMPTS, TALK, ASIDES, CALLS)}
SEGMENT_OVERHEAD = 4 << 10
FIRST_BATCH = 128 << 10
LOCAL_BATCH = 1 << 20
WORKER_BATCH = 12 << 20
WORTH_WORKERS = 128 << 20


class Batch(NamedTuple):
    """Segments that are scanned in one go."""

    newest: float
    segment_ids: list[int]


class Waiting(NamedTuple):
    """A hit in the order of results: the newest first, and of copies the original."""

    age: float
    inherited: bool
    in_fork: bool
    session_started: float
    session: str
    arrival: int
    """It counts down, so that of blocks with one time the later comes first."""
    hit: Hit


def search(
    index: Index, sources: Sequence[Source], sessions: Iterable[Session], query: Query, scope: Scope, *, fork: bool
) -> Generator[list[Hit], None, None]:
    """Hits, newest first, one for a block and all its copies. A step is brief and may have none.

    `fork` allows worker processes.
    """
    by_key = {session.key: session for session in sessions}
    waiting: list[Waiting] = []
    arrivals = count(0, -1)
    seen = set()

    @cache
    def held_elsewhere(key: str) -> set[str]:
        with index.connect() as db:
            return held_by_transcripts(db, by_key[key], by_key.values())

    def add(hits: Iterable[Hit]) -> None:
        for hit in hits:
            session = by_key[hit.session]
            if not session.deleted or hit.entry.id not in held_elsewhere(hit.session):
                order = -hit.entry.time, hit.entry.inherited, bool(session.parent), session.started, hit.session
                heapq.heappush(waiting, Waiting(*order, next(arrivals), hit))

    add(_titles(by_key, query))
    with closing(_scan(Scanner(index, sources, query), by_key, scope, fork)) as steps:
        for hits, horizon in steps:
            add(hits)
            ready = []
            while waiting and waiting[0].hit.entry.time > horizon:
                hit = heapq.heappop(waiting).hit
                if hit.identity not in seen:
                    seen.add(hit.identity)
                    ready.append(hit)
            yield ready


def sessions_with_hits(
    index: Index, sources: Sequence[Source], sessions: Iterable[Session], query: Query, scope: Scope
) -> set[str]:
    by_key = {session.key: session for session in sessions}
    steps = _scan(Scanner(index, sources, query, first_only=True), by_key, scope, fork=True)
    return {hit.session for hit in _titles(by_key, query)} | {hit.session for hits, _ in steps for hit in hits}


def _titles(sessions: dict[str, Session], query: Query) -> Iterator[Hit]:
    """A title that only repeats the first prompt, or the title of the session that it was forked from, is no hit."""
    if not query.words or query.wants_calls:
        return
    for session in sessions.values():
        if session.titled and query.matches(session.title) and query.since <= session.updated < query.until:
            parent = sessions.get(f"{session.agent}:{session.parent}")
            if not parent or parent.title != session.title:
                yield title_hit(session)


def _scan(
    scanner: Scanner, sessions: dict[str, Session], scope: Scope, fork: bool
) -> Generator[tuple[list[Hit], float], None, None]:
    """Each batch's hits, with the time after which no later batch has any."""
    query = scanner.query
    layers = ",".join(map(str, (CALLS,) if query.wants_calls else _LAYERS[scope]))
    with scanner.index.connect() as db:
        parts = {part for part, key in db.execute("SELECT id, session FROM parts WHERE chosen") if key in sessions}
        rows = db.execute(
            f"SELECT id, newest, weight FROM segments WHERE layer IN ({layers}) AND newest >= ? ORDER BY newest DESC",
            (query.since,),
        ).fetchall()
    largest = WORKER_BATCH if fork else LOCAL_BATCH
    batches: list[Batch] = []
    room = 0
    total = 0
    for segment_id, newest, weight in rows:
        if part_of(segment_id) not in parts:
            continue
        if room <= 0:
            # They start small, so that the first hits come soon.
            room = min(FIRST_BATCH << min(len(batches), 10), largest)
            batches.append(Batch(newest, []))
        batches[-1].segment_ids.append(segment_id)
        room -= weight + SEGMENT_OVERHEAD
        total += weight
    horizons = [batch.newest for batch in batches[1:]]
    parallel = fork and bool(query.words) and total > WORTH_WORKERS
    tasks = [batch.segment_ids for batch in batches]
    with closing(in_workers(scanner, tasks, in_order=True, parallel=parallel)) as results:
        yield from zip(results, [*horizons, -inf], strict=False)
    yield [], -inf
