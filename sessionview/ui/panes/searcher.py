"""Runs searches away from the event loop: brief ones in a thread that keeps the ranker, and the rest in a process."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing

from sessionview.history import History
from sessionview.processes import in_background
from sessionview.query import Query
from sessionview.ranking import Ranker
from sessionview.ranking.widening import Results, View, is_brief, results_in, widening, wider_scopes

TYPING_PAUSE = 0.06
"""No process is started for a query that is replaced within this time."""


class Searcher:
    def __init__(self, history: History) -> None:
        self._history = history
        self._ranker = Ranker(history)
        # With one thread, the searches for keys that were typed meanwhile are cancelled before they start.
        self._thread = ThreadPoolExecutor(1)

    def warm_up(self) -> None:
        """Read the sessions while the user starts to type. Any trouble will come up again in the search."""
        self._thread.submit(lambda: self._ranker.corpus(Query()).folded_prompts)

    def forget(self) -> None:
        """Let go of the sessions' text."""
        self._ranker = Ranker(self._history)

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        self.forget()

    async def results(self, query: Query, view: View, sessions_per_step: int) -> AsyncGenerator[Results, None]:
        """Empty results say that the view has none, and that the search goes on in a wider one."""
        scopes = wider_scopes(view)
        if is_brief(view, query):
            steps = results_in(self._ranker, query, view, sessions_per_step)
            has_found = False
            while results := await asyncio.wrap_future(self._thread.submit(next, steps, None)):
                has_found = True
                yield results
            if has_found or not query.words:
                return
            yield Results(view)
        elif view != "sessions":
            scopes = view, *scopes
        await asyncio.sleep(TYPING_PAUSE)
        async with aclosing(in_background(widening, self._history, query, scopes)) as wider:
            async for results in wider:
                yield results
