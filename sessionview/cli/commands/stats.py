"""`sessionview stats`: usage and cost."""

from __future__ import annotations

import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from sessionview.cli.bare_ids import with_bare_id
from sessionview.cli.queries import add_query, positive, query_of
from sessionview.export.data import dumps
from sessionview.history import History
from sessionview.index.usage import Amount, Report, ranked
from sessionview.model import Problem, Session
from sessionview.query import Query

if TYPE_CHECKING:
    from sessionview.overview.session import Overview
    from sessionview.overview.turns import Cost, Turn

COSTLIEST_IN_JSON = 20


def add_arguments(parser: ArgumentParser) -> None:
    add_query(parser)
    parser.epilog = "session:ID, or an id alone, reports one session."
    parser.add_argument("--turns", action="store_true", help="for one session: its overview, with each turn's cost")
    parser.add_argument("--json", action="store_true", help="one object")
    parser.add_argument("--limit", type=positive, metavar="N", help=SUPPRESS)


def run(history: History, args: Namespace) -> int:
    query = with_bare_id(history, query_of(args), args.scope)
    sessions = history.matching(query, args.scope, purpose="usage")
    report = Report()
    for _ in report.gather(history.index, sessions, query):
        pass
    only = sessions[0] if "session" in query.filters and len(sessions) == 1 else None
    overview = _overview(history, query, only) if args.turns else None
    if args.json:
        print(dumps(report_json(report, history.sessions) | (_overview_json(overview) if overview else {})))
    else:
        _print(history, args, report, only, overview)
    return 0


def _overview(history: History, query: Query, session: Session | None) -> Overview:
    from sessionview.overview.session import Overview

    if not session or not session.path or query.words or len(query.filters) > 1:
        raise Problem("--turns takes one session and no other filter, such as: stats session:5e551011 --turns")
    return Overview.whole(history, session)


def _print(history: History, args: Namespace, report: Report, only: Session | None, overview: Overview | None) -> None:
    from sessionview.render.ansi import Printer
    from sessionview.render.usage import Sheet

    printer = Printer(sys.stdout, history.store.recall("theme") or history.settings.theme, args.color)
    if overview:
        from sessionview.render.overview import whole_page

        printer.print(whole_page(overview, printer.width))
        return
    sheet = Sheet(printer.width)
    if only:
        sheet.add_session(report, only)
    else:
        sheet.add_report(report, history.sessions, None, ("cost", "tokens"))
    printer.print(sheet.rows())


def _dollars(cost: float, partial: bool) -> float | None:
    """None when nothing of it has a price."""
    return None if partial and not cost else round(cost, 6)


def _amount_json(amount: Amount) -> dict[str, Any]:
    cost = _dollars(amount.cost, amount.unpriced)
    return {"cost_usd": cost, "tokens": amount.tokens, "sessions": len(amount.sessions)}


def report_json(report: Report, sessions: Mapping[str, Session]) -> dict[str, Any]:
    days = sorted(report.days)
    costliest = [(sessions[key], amount) for key, amount in ranked(report.costliest) if key in sessions]
    counted = {"tools": report.tools, "skills": report.skills, "mcp_servers": report.servers}
    return {
        "from": days[0].isoformat() if days else None,
        "to": days[-1].isoformat() if days else None,
        "sessions": len(report.sessions),
        "prompts": report.prompts,
        "active_days": len(days),
        "streak": report.streak,
        "tokens": report.tokens._asdict(),
        "cache_hit_rate": round(report.cache_hit_rate, 6),
        "cost_usd": _dollars(report.cost, bool(report.unpriced)),
        "partial": bool(report.unpriced),
        "unpriced_models": sorted(report.unpriced),
        "unlisted": {reason: _amount_json(amount) for reason, amount in ranked(report.unlisted)},
        "lines": {"added": report.added, "removed": report.removed},
        "commits": report.commits,
        "days": {
            day.isoformat(): {**_amount_json(report.days[day]), "prompts": report.days[day].count} for day in days
        },
        "hours": [[report.hours[weekday, hour] for hour in range(24)] for weekday in range(7)],
        "projects": {
            name: {**_amount_json(amount), "unlisted_cost_usd": round(report.unlisted_by_project.get(name, 0.0), 6)}
            for name, amount in ranked(report.projects)
        },
        "models": {name: _amount_json(amount) for name, amount in ranked(report.models)},
        **{title: {name: amount.count for name, amount in ranked(table)} for title, table in counted.items()},
        "costliest": [
            {"id": session.id, "title": session.title, **_amount_json(amount)}
            for session, amount in costliest[:COSTLIEST_IN_JSON]
        ],
    }


def _overview_json(overview: Overview) -> dict[str, Any]:
    def cost(of: Cost) -> float | None:
        return _dollars(of.dollars, of.partial)

    def number(turn: Turn | None) -> int | None:
        return turn.number if turn else None

    context = overview.context
    return {
        "working_seconds": round(overview.working_time),
        "context": {"tokens": context.tokens, "window": context.window or None} if context else None,
        "turns": [
            {
                "turn": turn.number,
                "block": turn.first.id,
                "prompt": turn.request,
                "cost_usd": cost(turn.cost),
                "context": turn.context or None,
                "compactions": turn.compactions,
                "lines": {"added": turn.added, "removed": turn.removed},
                "failures": turn.failures,
                "commits": turn.commits,
            }
            for turn in overview.turns
        ],
        "subagents": [
            {"task": each.task, "turn": number(each.turn), "cost_usd": cost(each.cost)} for each in overview.subagents
        ],
        "other_cost_usd": cost(overview.unplaced),
        "largest_results": [
            {"block": each.block.id, "turn": number(each.turn), "estimated_tokens": each.tokens}
            for each in overview.heavy_results
        ],
    }
