"""`sessionview log`: what was done, by day and project."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from datetime import date
from math import inf
from typing import Any

from sessionview.cli import warn
from sessionview.cli.bare_ids import with_bare_id
from sessionview.cli.queries import add_query, query_of
from sessionview.export.data import dumps, iso_time
from sessionview.history import History
from sessionview.model.diffs import project_path
from sessionview.overview.days import SessionDay, session_days
from sessionview.query import Query
from sessionview.query.dates import day_start

DEFAULT_DAYS = 7


def add_arguments(parser: ArgumentParser) -> None:
    add_query(parser)
    parser.epilog = f"Without since: or session:, it covers the last {DEFAULT_DAYS} days."
    parser.add_argument("--json", action="store_true", help="one object a line, for each session and day")
    parser.add_argument("--keep-secrets", action="store_true", help="do not mask credentials in the Markdown")


def run(history: History, args: Namespace) -> int:
    query = _with_default_period(with_bare_id(history, query_of(args), args.scope))
    sessions = [
        session
        for session in history.matching(query, args.scope)
        if session.updated >= query.since and not session.trivial
    ]
    days = session_days(history, sessions, query.since, query.until)
    if args.json:
        for each in days:
            print(dumps(_day_json(each)))
    elif days:
        _print_markdown(days, args)
    else:
        since = f" since {date.fromtimestamp(query.since)}" if query.since else ""
        print(f"No session{' that matches' if query else ''} was active{since}.")
    return 0


def _with_default_period(query: Query) -> Query:
    if "since" in query.filters or "session" in query.filters:
        return query
    last_day = date.today() if query.until == inf else date.fromtimestamp(query.until - 1)
    return replace(query, since=day_start(last_day, -DEFAULT_DAYS))


def _print_markdown(days: list[SessionDay], args: Namespace) -> None:
    from sessionview.export.escaping import literal
    from sessionview.export.journal import Journal
    from sessionview.export.masking import MASK, Masker

    masker = Masker(enabled=not args.keep_secrets)
    markdown = Journal(days, masker).markdown()
    print(markdown, end="", flush=True)
    if masker.count and literal(MASK) in markdown:
        warn("credentials were masked; --keep-secrets shows them")


def _day_json(done: SessionDay) -> dict[str, Any]:
    session = done.session
    return {
        "day": done.day.isoformat(),
        "project": session.project,
        "id": session.id,
        "agent": session.agent,
        "title": session.title,
        "branch": session.branch or None,
        "prompts": [{"time": iso_time(prompt.time), "text": prompt.text} for prompt in done.prompts],
        "commits": [{"hash": commit.hash or None, "subject": commit.subject} for commit in done.commits],
        "pull_requests": done.pull_requests,
        "files": [
            {
                "path": path,
                "name": project_path(path, session.worktree, session.cwd),
                "added": lines.added,
                "removed": lines.removed,
            }
            for path, lines in done.files.items()
        ],
    }
