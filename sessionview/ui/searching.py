"""A search as the viewer runs it: wider scopes when one has no hit, and at last the nearest spelling."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, closing
from typing import NamedTuple

from sessionview.background import in_background
from sessionview.history import History
from sessionview.index.search import Hit
from sessionview.query import SCOPES, Query, Scope
from sessionview.ui.view import Pace

TYPING_PAUSE = 0.06


class Step(NamedTuple):
    """More hits, with the query and the scope that gave them."""

    query: Query
    scope: Scope
    hits: list[Hit]


async def steps(history: History, query: Query, scope: Scope) -> AsyncGenerator[Step, None]:
    """Prompts are few, and are scanned here. All else is scanned in a process, so that typing never stalls."""
    scopes = SCOPES[SCOPES.index(scope) :] if query.words and not query.wants_calls else (scope,)
    if not query.words or (scope == "prompts" and not query.wants_calls):
        pace, found = Pace(), False
        with closing(history.search(query, scope, fork=False)) as batches:
            for hits in batches:
                if hits:
                    found = True
                    yield Step(query, scope, hits)
                await pace.breathe()
        if found or not query.words:
            return
        scopes = scopes[1:]
        yield Step(query, scopes[0], [])
    await asyncio.sleep(TYPING_PAUSE)
    async with aclosing(in_background(_widening, history, query, scopes)) as rest:
        async for step in rest:
            yield step


def _widening(history: History, query: Query, scopes: tuple[Scope, ...]) -> Iterator[Step]:
    history.reload()
    for tried, scope in _attempts(history, query, scopes):
        found = False
        for hits in filter(None, history.search(tried, scope, fork=True)):
            found = True
            yield from (Step(tried, scope, hits[at : at + 200]) for at in range(0, len(hits), 200))
        if found:
            return


def _attempts(history: History, query: Query, scopes: tuple[Scope, ...]) -> Iterator[tuple[Query, Scope]]:
    yield from ((query, scope) for scope in scopes)
    from sessionview.index.spelling import respelled

    if nearest := respelled(history.index, query):
        yield nearest, "prompts"
