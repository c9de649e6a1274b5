"""A search as the viewer runs it: wider scopes when one has no hit, and at last the nearest spelling."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, closing

from sessionview.background import in_background
from sessionview.history import History
from sessionview.query import SCOPES, Query, Scope
from sessionview.ranking.widening import Step, widening
from sessionview.ui.view import Pace

TYPING_PAUSE = 0.06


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
    async with aclosing(in_background(widening, history, query, scopes)) as rest:
        async for step in rest:
            yield step
