"""`sessionview search`: where words occur, or which sessions are most about them."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice

from sessionview.cli.queries import add_query, positive, query_of
from sessionview.history import History
from sessionview.index.hits import Found, in_history_order
from sessionview.model import Problem
from sessionview.query import Query, Scope

BEST_LIMIT = 10


def add_arguments(parser: ArgumentParser) -> None:
    add_query(parser)
    parser.add_argument(
        "--best", action="store_true", help="one hit per session, best first; words may differ or be absent"
    )
    parser.add_argument("--json", action="store_true", help="one object a line")
    parser.add_argument("--limit", type=positive, metavar="N", help=f"stop after N; {BEST_LIMIT} with --best")


def run(history: History, args: Namespace) -> int:
    query = query_of(args)
    if not query:
        raise Problem("search needs a word or a filter")
    results = _best(history, query, args.scope) if args.best else _literal(history, query, args.scope)
    with closing(results):
        wanted = islice(results, args.limit or (BEST_LIMIT if args.best else None))
        first = next(wanted, None)
        if not first:
            return 1
        unwritten = _unwritten(chain([first], wanted), vars(args).setdefault("written", set()))
        if args.json:
            _write_json(history, unwritten, args.best)
        else:
            from sessionview.cli.tables import Table

            table = Table(history, args.color)
            if args.best:
                table.best(unwritten)
            else:
                table.hits(unwritten)
    return 0


def _literal(history: History, query: Query, scope: Scope) -> Generator[Found, None, None]:
    with closing(history.search(query, scope, fork=True)) as batches:
        for hit in in_history_order(chain.from_iterable(batches), query):
            yield Found(hit, query)


def _best(history: History, query: Query, scope: Scope) -> Generator[Found, None, None]:
    """Ranking covers the conversation. Sessions that match only in tool calls follow, if those were asked for."""
    from sessionview.ranking import Ranker

    listed = set()
    if not query.wants_calls:
        for found in Ranker(history).rank(query):
            listed.add(found.hit.session)
            yield found
    if query.wants_calls or scope == "all":
        with closing(_literal(history, query, scope)) as rest:
            for found in rest:
                if found.hit.session not in listed:
                    listed.add(found.hit.session)
                    yield found


def _unwritten(results: Iterable[Found], written: set[object]) -> Iterator[Found]:
    """If the index turns out to be damaged halfway, the command runs again with the same `args`."""
    for found in results:
        if (found.hit.session, found.hit.identity) not in written:
            written.add((found.hit.session, found.hit.identity))
            yield found


def _write_json(history: History, results: Iterable[Found], ranked: bool) -> None:
    from sessionview.export.data import dumps, iso_time
    from sessionview.index.launches import HitTurns

    turns = HitTurns(history.index, history.sources)
    running = history.live()
    for found in results:
        hit = found.hit
        entry = hit.entry
        session = history.sessions[hit.session]
        data: dict[str, object] = {
            "id": session.id,
            "kind": hit.kind,
            "time": iso_time(entry.time),
            "snippet": hit.snippet,
            "agent": session.agent,
            "title": session.title,
            "project": session.project,
            "block": entry.id or None,
            "turn": turns.turn(session, hit),
            "subagent": hit.is_subagents(session),
            "status": running[session.key].state if session.key in running else None,
            "deleted": session.deleted,
        }
        if entry.kind == "tool":
            data |= {"name": entry.name, "failed": entry.failed, "files": entry.files}
        if ranked:
            data["lacks"] = found.lacks
        sys.stdout.write(dumps(data) + "\n")
