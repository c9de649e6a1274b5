"""A literal search as the viewer runs it: wider scopes when one has no hit, and at last the nearest spelling."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from sessionview.history import History
from sessionview.index.hits import Hit
from sessionview.query import SCOPES, Query, Scope
from sessionview.ranking import Ranker
from sessionview.ranking.spelling import nearest_spelling

HITS_PER_STEP = 200


class Step(NamedTuple):
    """More hits, with the query and the scope that gave them."""

    query: Query
    scope: Scope
    hits: list[Hit]


def scopes_from(scope: Scope, query: Query) -> tuple[Scope, ...]:
    """Those to try in turn. A wider one only helps to find words in the conversation."""
    return SCOPES[SCOPES.index(scope) :] if query.words and not query.wants_calls else (scope,)


def is_brief(query: Query, scope: Scope) -> bool:
    """Whether it reads so little that it needs no process of its own."""
    return not query.words or (scope == "prompts" and not query.wants_calls)


def widening(history: History, query: Query, scopes: Sequence[Scope]) -> Iterator[Step]:
    """The hits of the first attempt that has any. It is a job for `in_background`, and so loads the sessions itself."""
    history.reload()
    for tried, scope in _attempts(history, query, scopes):
        found = False
        with closing(history.search(tried, scope, fork=True)) as batches:
            for hits in filter(None, batches):
                found = True
                for first in range(0, len(hits), HITS_PER_STEP):
                    yield Step(tried, scope, hits[first : first + HITS_PER_STEP])
        if found:
            return


def respelled(history: History, query: Query) -> Query | None:
    """With the nearest spelling of each word that is not in quotes. None if that changes nothing."""
    corpus = Ranker(history).corpus(query)
    unknown = [word for word in query.words if word not in query.phrases and not corpus.holding([word])]
    spellings = {word: nearest_spelling(corpus, word) for word in unknown}
    words = tuple(spellings.get(word) or word for word in query.words)
    return replace(query, words=words) if words != query.words else None


def _attempts(history: History, query: Query, scopes: Sequence[Scope]) -> Iterator[tuple[Query, Scope]]:
    for scope in scopes:
        yield query, scope
    if nearest := respelled(history, query):
        yield nearest, "conversation"
