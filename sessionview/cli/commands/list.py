"""`sessionview list`: sessions, newest first."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from sessionview.cli.queries import add_query, positive, query_of
from sessionview.history import History


def add_arguments(parser: ArgumentParser) -> None:
    add_query(parser)
    parser.add_argument("--json", action="store_true", help="one object a line")
    parser.add_argument("--limit", type=positive, metavar="N", help="stop after N")


def run(history: History, args: Namespace) -> int:
    sessions = history.matching(query_of(args), args.scope)[: args.limit]
    if args.json:
        from sessionview.export.data import dumps, session_json
        from sessionview.status import statuses

        running = statuses(history)
        sys.stdout.writelines(dumps(session_json(session, running.get(session.key))) + "\n" for session in sessions)
    else:
        from sessionview.cli.tables import Table

        Table(history, args.color).sessions(sessions)
    return 0
