"""`sessionview stats`: usage and cost."""

from __future__ import annotations

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Mapping
from typing import Any

from sessionview.cli.queries import add_query, positive, query_of
from sessionview.export.data import dumps
from sessionview.history import History
from sessionview.index.usage import Amount, Report, ranked
from sessionview.model import Session


def add_arguments(parser: ArgumentParser) -> None:
    add_query(parser)
    parser.add_argument("--json", action="store_true", help="one object")
    parser.add_argument("--limit", type=positive, metavar="N", help=SUPPRESS)


def run(history: History, args: Namespace) -> int:
    query, report = query_of(args), Report()
    for _ in report.gather(history.index, history.matching(query, args.scope, orphans=True), query):
        pass
    if args.json:
        print(dumps(report_json(report, history.sessions)))
    else:
        from sessionview.cli.tables import Table
        from sessionview.render.usage import Sheet

        printer = Table(history).printer
        printer.print(Sheet(report, history.sessions, None, printer.width).rows())
    return 0


def report_json(report: Report, sessions: Mapping[str, Session]) -> dict[str, Any]:
    def spend(amount: Amount) -> dict[str, Any]:
        cost = None if amount.unpriced and not amount.cost else round(amount.cost, 6)
        return {"cost_usd": cost, "tokens": amount.tokens, "sessions": len(amount.sessions)}

    days = sorted(report.days.items())
    costliest = [(sessions[key], amount) for key, amount in ranked(report.costliest) if key in sessions][:20]
    counted = {"tools": report.tools, "skills": report.skills, "mcp_servers": report.servers}
    return {
        "from": days[0][0].isoformat() if days else None,
        "to": days[-1][0].isoformat() if days else None,
        "sessions": len(report.sessions),
        "prompts": report.prompts,
        "active_days": len(days),
        "streak": report.streak,
        "tokens": report.tokens._asdict(),
        "cache_hit_rate": round(report.cache_hit_rate, 6),
        "cost_usd": round(report.cost, 6),
        "partial": bool(report.unpriced),
        "unpriced_models": sorted(report.unpriced),
        "lines": {"added": report.added, "removed": report.removed},
        "commits": report.commits,
        "days": {day.isoformat(): {**spend(amount), "prompts": amount.count} for day, amount in days},
        "hours": [[report.hours[weekday, hour] for hour in range(24)] for weekday in range(7)],
        "projects": {name: spend(amount) for name, amount in ranked(report.projects)},
        "models": {name: spend(amount) for name, amount in ranked(report.models)},
        **{title: {name: amount.count for name, amount in ranked(table)} for title, table in counted.items()},
        "costliest": [{"id": session.id, "title": session.title, **spend(amount)} for session, amount in costliest],
    }
