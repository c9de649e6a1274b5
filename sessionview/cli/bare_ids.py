"""A session's id, given without `session:`, in the query of a command that adds sessions up."""

from __future__ import annotations

from dataclasses import replace

from sessionview.history import History
from sessionview.query import Query, Scope

SURE_LENGTH = 8


def with_bare_id(history: History, query: Query, scope: Scope) -> Query:
    """A lone word names a session if an id starts with it. A short one does so only if it is no word of any session."""
    if len(query.words) != 1 or query.phrases or "session" in query.filters:
        return query
    (word,) = query.words
    if not any(session.id.casefold().startswith(word) for session in history.sessions.values()):
        return query
    if len(word) < SURE_LENGTH and history.matching(query, scope):
        return query
    return replace(query, words=(), filters={**query.filters, "session": [history.find(word).id.casefold()]})
