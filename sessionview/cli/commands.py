"""The subcommands. Each runs on an index that has just been brought up to date."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from typing import TYPE_CHECKING

from sessionview.cli.targets import session_for
from sessionview.history import History
from sessionview.model import Problem
from sessionview.query import Query

if TYPE_CHECKING:
    from sessionview.index.search import Hit


def query_of(args: Namespace) -> Query:
    return Query.parse(" ".join(args.query))


def list_sessions(history: History, args: Namespace) -> int:
    sessions = history.matching(query_of(args), args.scope)[: args.limit]
    if args.json:
        from sessionview.export.data import dumps, session_json

        sys.stdout.writelines(dumps(session_json(session)) + "\n" for session in sessions)
    else:
        from sessionview.cli.tables import Table

        Table(history).sessions(sessions)
    return 0


def search(history: History, args: Namespace) -> int:
    if not (query := query_of(args)):
        raise Problem("search needs a word or a filter")
    with closing(history.search(query, args.scope, fork=True)) as batches:
        hits = islice(chain.from_iterable(batches), args.limit)
        if not (first := next(hits, None)):
            return 1
        unwritten = _unwritten(chain([first], hits), vars(args).setdefault("written", set()))
        if args.json:
            from sessionview.export.data import dumps, hit_json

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


def stats(history: History, args: Namespace) -> int:
    from sessionview.index.usage import Report

    query, report = query_of(args), Report()
    for _ in report.gather(history.index, history.matching(query, args.scope, orphans=True), query):
        pass
    if args.json:
        from sessionview.export.data import dumps, report_json

        print(dumps(report_json(report, history.sessions)))
    else:
        from sessionview.cli.tables import Table
        from sessionview.render.usage import Sheet

        printer = Table(history).printer
        printer.print(Sheet(report, history.sessions, None, printer.width).rows())
    return 0


def show(history: History, args: Namespace) -> int:
    from sessionview.cli import show

    return show.run(history, session_for(history, args.target), args)


def resume(history: History, args: Namespace) -> int:
    from sessionview import archive, resume
    from sessionview.text import clean

    session = session_for(history, args.target)
    plan = resume.plan(history, session, args.fork, args.extra)
    if args.print:
        if session.archived:
            raise Problem("only the archive holds this session; resume without --print puts it back")
        print(plan.handover.as_shell())
        return 0
    plan = resume.in_existing_directory(plan)
    plan.handover.program()
    if plan.doubts and not args.yes:
        doubts = clean(" ".join(plan.doubts)) + " With --fork it goes on in a copy." * plan.running
        if not sys.stdin.isatty():
            raise Problem(f"{doubts} Pass --yes to go ahead.")
        print(f"{doubts}\nResume? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            return 1
    if session.archived:
        archive.restore(history, session)
    history.close()
    return plan.handover.run()


def archive(history: History, args: Namespace) -> int:
    from sessionview.cli import archive

    return archive.run(history, args)


BY_NAME: dict[str, Callable[[History, Namespace], int]] = {
    "list": list_sessions,
    "search": search,
    "show": show,
    "stats": stats,
    "resume": resume,
    "archive": archive,
}
