"""Sessions for a half-remembered query, best first.

Like the literal search it is a scan, and needs no index of its own. `scores.py` says what makes a session rank high.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from sessionview.history import History
from sessionview.index.conversations import entry_at
from sessionview.index.hits import Found, Hit, hit_in, title_hit
from sessionview.index.segments import PROMPTS, TALK
from sessionview.model import Session
from sessionview.query import Query
from sessionview.ranking.corpus import Corpus
from sessionview.ranking.documents import SessionText, messages_of, read_documents, within, without_copies
from sessionview.ranking.passages import Passage
from sessionview.ranking.scores import Scores
from sessionview.ranking.topic import Topic

PAGE = 5


class Ranking:
    """The order is known at once. A passage is only looked up when it is asked for, which reads the index."""

    def __init__(self, history: History, corpus: Corpus, query: Query) -> None:
        self._history = history
        self._scores = Scores(corpus, query)
        self._order = self._scores.order()
        self.spellings = self._scores.spellings
        """For words that no session has, those that were looked for instead."""

    def __len__(self) -> int:
        return len(self._order)

    def __iter__(self) -> Iterator[Found]:
        return chain.from_iterable(self.pages(PAGE))

    def pages(self, size: int) -> Iterator[list[Found]]:
        for first in range(0, len(self), size):
            with self._history.index.connect() as db:
                page = [self._found(db, number) for number in self._order[first : first + size]]
            yield page

    def _found(self, db: sqlite3.Connection, number: int) -> Found:
        scores = self._scores
        document = scores.corpus.documents[number]
        topic = Topic(scores.literal_words(number), weights=scores.weights)
        passage = scores.verbatim.get(number) or _literal_passage(document, topic.words) or scores.passage(number)
        return Found(_hit(db, document.session, passage, topic), topic, scores.lacking(number))


class Coverage(NamedTuple):
    covered: tuple[list[Session], float, float]
    """The sessions, and the bounds of the period."""
    corpus: Corpus


class Ranker:
    """It keeps the sessions' text, and reads again only what has changed."""

    def __init__(self, history: History) -> None:
        self.history = history
        self._documents: dict[str, SessionText] = {}
        self._latest: dict[bool, Coverage] = {}
        """One with filters and one without, so that a filter can be tried and dropped at no cost."""

    def rank(self, query: Query) -> Ranking:
        """Quotes and filters are strict, and with nothing else the newest come first. Filters on calls do not apply."""
        return Ranking(self.history, self.corpus(query), query)

    def corpus(self, query: Query) -> Corpus:
        """Of the sessions that a query's filters admit, newest first."""
        sessions = self.history.select(query, purpose="search")
        covered = sessions, query.since, query.until
        is_filtered = bool(query.filters)
        latest = self._latest.get(is_filtered)
        if latest and latest.covered == covered:
            return latest.corpus
        with self.history.index.connect() as db:
            db.execute("BEGIN")
            documents = without_copies(db, self._current_documents(db, sessions)).values()
            in_period = list(filter(None, (within(db, it, query.since, query.until) for it in documents)))
        corpus = Corpus(sorted(in_period, key=lambda document: document.session.updated, reverse=True))
        self._latest[is_filtered] = Coverage(covered, corpus)
        return corpus

    def _current_documents(self, db: sqlite3.Connection, sessions: Sequence[Session]) -> dict[str, SessionText]:
        known = self._documents
        by_key = {session.key: session for session in sessions}
        changed = {key: session for key, session in by_key.items() if key not in known or known[key].session != session}
        known.update(read_documents(db, changed))
        return {key: known[key] for key in by_key}


def _literal_passage(document: SessionText, words: tuple[str, ...]) -> Passage | None:
    """The first message that has all these words, or else one of them."""
    if not words:
        return None
    for query in Query(words), *(Query((word,)) for word in words):
        for layer, text in (PROMPTS, document.prompts), (TALK, document.replies):
            for number, message in enumerate(messages_of(text)):
                if query.matches(message.decode()):
                    return Passage(0, layer, number)
    return None


def _hit(db: sqlite3.Connection, session: Session, passage: Passage | None, topic: Topic) -> Hit:
    """The title stands in where no message matches, or where the session has just been rewritten."""
    if passage and (entry := entry_at(db, session.key, passage.layer, passage.message)):
        return hit_in(session.key, session.path, entry, topic.snippet(entry.text))
    return title_hit(session)
