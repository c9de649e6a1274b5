"""Search is a scan: of the index for conversation, and of the original files for tool calls."""

from __future__ import annotations

import heapq
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from math import inf
from operator import itemgetter

from sessionview.index.database import Index
from sessionview.index.scanner import Hit, Scanner
from sessionview.index.segments import ASIDES, CALLS, PROMPTS, TALK, Entry
from sessionview.index.workers import in_workers
from sessionview.model import Session
from sessionview.query import Query, Scope
from sessionview.sources.base import Source

__all__ = ["Hit", "search", "sessions_with_hits"]

_LAYERS = {"prompts": (PROMPTS,), "conversation": (PROMPTS, TALK), "all": (PROMPTS, TALK, ASIDES, CALLS)}
SEGMENT_OVERHEAD = 4 << 10
FIRST_BATCH, LOCAL_BATCH, WORKER_BATCH = 128 << 10, 1 << 20, 40 << 20
WORTH_WORKERS = 128 << 20


def search(
    index: Index, sources: Sequence[Source], sessions: Iterable[Session], query: Query, scope: Scope, *, fork: bool
) -> Generator[list[Hit], None, None]:
    """Hits, newest first, one for a block and all its copies. A step is brief and may have none.

    `fork` allows worker processes.
    """
    by_key = {session.key: session for session in sessions}

    def ranked(hit: Hit, order: int) -> tuple[float, bool, bool, float, str, int, Hit]:
        """Of copies, the original comes first."""
        session = by_key[hit.session]
        return -hit.entry.time, hit.entry.inherited, bool(session.parent), session.started, hit.session, order, hit

    waiting = [ranked(hit, order) for order, hit in enumerate(_titles(by_key, query))]
    heapq.heapify(waiting)
    seen, order = set(), 0
    with closing(_scan(Scanner(index, sources, query), by_key, scope, fork)) as steps:
        for hits, horizon in steps:
            for hit in hits:
                heapq.heappush(waiting, ranked(hit, order := order - 1))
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


def _titles(sessions: dict[str, Session], query: Query) -> Iterator[Hit]:
    """A title that only repeats the first prompt, or the title of the session that it was forked from, is no hit."""
    for key, session in sessions.items() if query.words and not query.wants_calls else ():
        if session.titled and query.matches(session.title):
            parent = sessions.get(f"{session.agent}:{session.parent}")
            if (not parent or parent.title != session.title) and query.since <= session.updated < query.until:
                entry = Entry("", "", "prompt", session.updated)
                yield Hit(key, session.path, entry, session.title, True, (key, 0))


def _scan(
    scanner: Scanner, sessions: dict[str, Session], scope: Scope, fork: bool
) -> Generator[tuple[list[Hit], float], None, None]:
    """Each batch's hits, with the time after which no later batch has any."""
    query = scanner.query
    layers = (CALLS,) if query.wants_calls else _LAYERS[scope]
    with scanner.index.connect() as db:
        parts = {part for part, key in db.execute("SELECT id, session FROM parts WHERE chosen") if key in sessions}
        wanted = f"layer IN ({','.join(map(str, layers))}) AND newest >= ?"
        rows = db.execute(f"SELECT newest, id, weight FROM segments WHERE {wanted}", (query.since,)).fetchall()
    rows = sorted([row for row in rows if row[1] >> 24 in parts], key=itemgetter(0), reverse=True)
    parallel = fork and bool(query.words) and sum(row[2] for row in rows) > WORTH_WORKERS
    batches: list[list[int]] = []
    horizons, room = [], 0
    for newest, number, weight in rows:
        if room <= 0:
            room = min(FIRST_BATCH << min(len(batches), 10), WORKER_BATCH if fork else LOCAL_BATCH)
            batches.append([])
            horizons.append(newest)
        batches[-1].append(number)
        room -= weight + SEGMENT_OVERHEAD
    with closing(in_workers(scanner, batches, in_order=True, parallel=parallel)) as results:
        yield from zip(results, [*horizons[1:], -inf], strict=False)
    yield [], -inf
