"""Each session's text as ranking reads it: a few runs of UTF-8, with a separator before and after every message."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Container, Iterable, Mapping
from itertools import groupby
from math import inf
from operator import itemgetter
from typing import NamedTuple

from sessionview.index.conversations import (
    conversation_texts,
    entries_of,
    families,
    held_by_transcripts,
    identities_of,
)
from sessionview.index.segments import PROMPTS, SEPARATOR, TALK, Entry
from sessionview.model import Session

MOST_READ_SINGLY = 50


class SessionText(NamedTuple):
    session: Session
    title: bytes
    prompts: bytes
    replies: bytes
    place: bytes
    """The names of its project and branch."""


def read_documents(db: sqlite3.Connection, sessions: Mapping[str, Session]) -> dict[str, SessionText]:
    """Both mappings go by key."""
    texts = {PROMPTS: dict.fromkeys(sessions, SEPARATOR), TALK: dict.fromkeys(sessions, SEPARATOR)}
    for wanted in list(sessions) if len(sessions) <= MOST_READ_SINGLY else [None]:
        for (key, layer), rows in groupby(conversation_texts(db, wanted), itemgetter(0, 1)):
            if key in sessions:
                pieces = [text for _, _, text in rows]
                earlier = texts[layer][key].removesuffix(SEPARATOR)
                texts[layer][key] = SEPARATOR.join([earlier, *pieces, b""])
    return {
        key: SessionText(
            session,
            title=_message(session.title),
            prompts=texts[PROMPTS][key],
            replies=texts[TALK][key],
            place=_message(f"{session.project.rpartition('/')[2]} {session.branch}"),
        )
        for key, session in sessions.items()
    }


def without_copies(db: sqlite3.Connection, documents: Mapping[str, SessionText]) -> dict[str, SessionText]:
    """What several sessions hold counts for the original alone, so that a fork is found for what it added."""
    trimmed = dict(documents)
    survivors = [document.session for document in documents.values() if not document.session.deleted]
    for family in families(survivors):
        trimmed.update(_own_parts(db, [documents[session.key] for session in family]))
    by_project: dict[str, list[Session]] = {}
    for session in survivors:
        by_project.setdefault(session.project, []).append(session)
    for key, document in documents.items():
        session = document.session
        if session.deleted and (held := held_by_transcripts(db, session, by_project.get(session.project, ()))):
            trimmed[key] = _without(db, document, held)
    return trimmed


def _without(db: sqlite3.Connection, document: SessionText, ids: Container[str]) -> SessionText:
    """The title goes too, as it was taken from one of the prompts."""
    return _keeping(db, document, lambda entry: entry.id not in ids)._replace(title=b"", place=b"")


def _own_parts(db: sqlite3.Connection, family: list[SessionText]) -> dict[str, SessionText]:
    """Of those that repeat something of an earlier one."""
    seen: set[str] = set()
    titles = set()
    trimmed = {}
    for document in family:
        key = document.session.key
        prompts = identities_of(db, key, PROMPTS)
        replies = identities_of(db, key, TALK)
        if not seen.isdisjoint(prompts + replies):
            trimmed[key] = document._replace(
                title=b"" if document.title in titles else document.title,
                prompts=_only(document.prompts, (identity not in seen for identity in prompts)),
                replies=_only(document.replies, (identity not in seen for identity in replies)),
            )
        seen.update(prompts, replies)
        titles.add(document.title)
    return trimmed


def within(db: sqlite3.Connection, document: SessionText, since: float, until: float) -> SessionText | None:
    """Only what was said in a period. A title counts as said last."""
    session = document.session
    if session.updated < since or session.started >= until:
        return None
    if (not since or session.started >= since) and (until == inf or session.updated < until):
        return document
    document = _keeping(db, document, lambda entry: since <= entry.time < until)
    return document if session.updated < until else document._replace(title=b"")


def _keeping(db: sqlite3.Connection, document: SessionText, keeps: Callable[[Entry], bool]) -> SessionText:
    key = document.session.key
    return document._replace(
        prompts=_only(document.prompts, map(keeps, entries_of(db, key, PROMPTS))),
        replies=_only(document.replies, map(keeps, entries_of(db, key, TALK))),
    )


def _only(text: bytes, are_kept: Iterable[bool]) -> bytes:
    """Other messages are left empty, so that each keeps its number."""
    pairs = zip(messages_of(text), are_kept, strict=False)
    return SEPARATOR.join([b"", *(message if is_kept else b"" for message, is_kept in pairs), b""])


def messages_of(text: bytes) -> list[bytes]:
    return text.split(SEPARATOR)[1:-1]


def _message(text: str) -> bytes:
    return SEPARATOR + text.encode(errors="replace") + SEPARATOR
