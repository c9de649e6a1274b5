"""What a search finds, and the order in which the history of a file or a command shows it."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sessionview.index.segments import Entry
from sessionview.model import Session, mcp_tool
from sessionview.query import Query


class Hit(NamedTuple):
    session: str
    """The session's key."""
    path: str
    entry: Entry
    """Without its text."""
    snippet: str
    direct: bool
    """False for what file and command history set apart: a read, or a call whose target lacks the words."""
    identity: tuple[str, int]
    """Equal for copies."""

    @property
    def kind(self) -> str:
        return self.entry.kind if self.entry.id else "title"

    @property
    def label(self) -> str:
        """Its tool's name, or else its kind."""
        mcp = mcp_tool(self.entry.name)
        return f"{mcp.server} {mcp.tool}" if mcp else self.entry.name or self.kind

    def is_subagents(self, session: Session) -> bool:
        return bool(self.entry.thread) or self.path != session.path


class Found(NamedTuple):
    """A hit as a result. In a ranking it is a session's best passage."""

    hit: Hit
    query: Query
    """What to highlight and step through."""
    lacks: Sequence[str] = ()
    """The words that were asked for and that the session does not have."""
    prompt: str = ""
    """In a file's history, the prompt that led to the call."""


def hit_in(session_key: str, path: str, entry: Entry, snippet: str, direct: bool = True) -> Hit:
    # The index has a command twice, as the user's words and as a call, and their texts differ.
    checksum = 0 if entry.kind == "command" else zlib.crc32(entry.text.encode())
    return Hit(session_key, path, entry._replace(text=""), snippet, direct, (entry.key or entry.id, checksum))


def title_hit(session: Session) -> Hit:
    entry = Entry("", "", "prompt", session.updated)
    return Hit(session.key, session.path, entry, session.title, True, (session.key, 0))


def is_set_apart(hit: Hit, query: Query) -> bool:
    return query.wants_calls and not hit.direct


def in_history_order(hits: Iterable[Hit], query: Query) -> Iterator[Hit]:
    """Edits before reads, and commands before mere mentions. Otherwise the order stays."""
    apart = []
    for hit in hits:
        if is_set_apart(hit, query):
            apart.append(hit)
        else:
            yield hit
    yield from apart
