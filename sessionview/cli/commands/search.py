"""`sessionview search`: where words occur."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from typing import Any

from sessionview.cli.queries import add_query, positive, query_of
from sessionview.export.data import dumps, iso_time
from sessionview.history import History
from sessionview.index.search import Hit
from sessionview.model import Problem, Session


def add_arguments(parser: ArgumentParser) -> None:
    add_query(parser)
    parser.add_argument("--json", action="store_true", help="one object a line")
    parser.add_argument("--limit", type=positive, metavar="N", help="stop after N")


def run(history: History, args: Namespace) -> int:
    if not (query := query_of(args)):
        raise Problem("search needs a word or a filter")
    with closing(history.search(query, args.scope, fork=True)) as batches:
        hits = islice(chain.from_iterable(batches), args.limit)
        if not (first := next(hits, None)):
            return 1
        unwritten = _unwritten(chain([first], hits), vars(args).setdefault("written", set()))
        if args.json:
            for hit in unwritten:
                sys.stdout.write(dumps(hit_json(history.sessions[hit.session], hit)) + "\n")
        else:
            from sessionview.cli.tables import Table

            Table(history).hits(unwritten, query)
    return 0


def _unwritten(hits: Iterable[Hit], written: set[object]) -> Iterator[Hit]:
    """If the index turns out to be damaged halfway, the command runs again with the same `args`."""
    for hit in hits:
        if hit.identity not in written:
            written.add(hit.identity)
            yield hit


def hit_json(session: Session, hit: Hit) -> dict[str, Any]:
    entry = hit.entry
    data = {"id": session.id, "kind": hit.kind, "time": iso_time(entry.time), "snippet": hit.snippet}
    data |= {"agent": session.agent, "title": session.title, "project": session.project, "block": entry.id or None}
    call = {"name": entry.name, "failed": entry.failed, "files": entry.files} if entry.kind == "tool" else {}
    return {**data, "subagent": bool(entry.thread) or hit.path != session.path, **call}
