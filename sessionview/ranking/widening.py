"""A search as the viewer runs it: ranked sessions, then wider scopes while there is no hit, then a nearer spelling."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache
from typing import Literal, NamedTuple

from sessionview.history import History
from sessionview.index.hits import Found, Hit
from sessionview.index.lookups import prompts_in
from sessionview.index.segments import Entry
from sessionview.query import SCOPES, Query, Scope
from sessionview.ranking import Ranker
from sessionview.ranking.spelling import nearest_spelling
from sessionview.text import one_line

View = Literal["sessions", "prompts", "conversation", "all"]
"""The ranked sessions, or the literal hits in a scope."""
VIEWS: tuple[View, ...] = ("sessions", *SCOPES)

HITS_PER_STEP = 200


class Results(NamedTuple):
    """Some more of a search's results."""

    view: View
    """Where they were found, which may be wider than what was asked."""
    found: Sequence[Found] = ()
    spellings: Mapping[str, str] = {}
    """For words that occur nowhere, those that were looked for instead."""
    total: int = 0
    """How many there will be in all, if that is known."""


def first_view(view: View, query: Query) -> View:
    """A filter on tool calls goes straight to its hits."""
    return "all" if query.wants_calls else view


def is_brief(view: View, query: Query) -> bool:
    """Whether a search reads so little that it needs no process of its own."""
    return view in ("sessions", "prompts") or not query.words


def wider_scopes(view: View) -> tuple[Scope, ...]:
    """Ranking finds all that a search of the prompts would."""
    return SCOPES[1:] if view == "sessions" else SCOPES[SCOPES.index(view) + 1 :]


def results_in(ranker: Ranker, query: Query, view: View, sessions_per_step: int) -> Iterator[Results]:
    """None of them is empty."""
    if view != "sessions":
        yield from _hits(ranker.history, query, view, fork=False)
        return
    ranking = ranker.rank(query)
    for found in ranking.pages(sessions_per_step):
        yield Results(view, found, ranking.spellings, len(ranking))


def widening(history: History, query: Query, scopes: Sequence[Scope]) -> Iterator[Results]:
    """Those of the first scope that has any. It is a job for `in_background`, and so loads the sessions itself."""
    history.reload()
    for scope in scopes:
        results = None
        for results in _hits(history, query, scope, fork=True):
            yield results
        if results:
            return
    if spellings := respelled(history, query):
        nearest = replace(query, words=tuple(spellings.get(word, word) for word in query.words))
        for results in _hits(history, nearest, "conversation", fork=True):
            yield results._replace(spellings=spellings)


def respelled(history: History, query: Query) -> dict[str, str]:
    """The nearest spelling of each unknown word that has one and is not in quotes."""
    corpus = Ranker(history).corpus(query)
    unknown = [word for word in query.words if word not in query.phrases and not corpus.holding([word])]
    return {word: nearest for word in unknown if (nearest := nearest_spelling(corpus, word))}


def _hits(history: History, query: Query, scope: Scope, fork: bool) -> Iterator[Results]:
    view = first_view(scope, query)

    @cache
    def prompts_of(key: str) -> list[Entry]:
        session = history.sessions.get(key)
        main = history.parts(session).get("") if session else None
        return prompts_in(history.index, main.id) if main else []

    def found(hit: Hit) -> Found:
        if "file" not in query.filters:
            return Found(hit, query)
        earlier = (prompt.text for prompt in reversed(prompts_of(hit.session)) if prompt.time <= hit.entry.time)
        return Found(hit, query, prompt=one_line(next(earlier, "")))

    with closing(history.search(query, scope, fork=fork)) as batches:
        for hits in batches:
            for first in range(0, len(hits), HITS_PER_STEP):
                yield Results(view, list(map(found, hits[first : first + HITS_PER_STEP])))
