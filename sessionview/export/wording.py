"""What every readable format says around the blocks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby

from sessionview.model import Block, Session
from sessionview.render import words
from sessionview.text import one_line

REWOUND = "Rewound: the conversation went on without this"
INHERITED = "Inherited from the session that this one was forked from"
FOCUS = "The block asked for"
TYPED = {"feedback": "Refused, saying", "answer": "Answered"}
"""By sort, the label of a notice that the user typed."""

TITLE_LENGTH = 100


def title(session: Session) -> str:
    """One that is only the start of a long prompt ends at a word."""
    text = one_line(session.title)
    return text if len(text) <= TITLE_LENGTH else text[:TITLE_LENGTH].rsplit(" ", 1)[0] + "…"


def facts(session: Session, scope: str) -> list[str]:
    """`scope` says which part of the session is shown."""
    said = [
        words.short_path(session.cwd),
        one_line(session.branch),
        ", ".join(map(words.model_name, session.models)),
        words.stamp(session.started),
        words.duration(session.updated - session.started),
        words.counted(session.prompts, "prompt"),
        words.money(session.cost, bool(session.unpriced)) if any(session.counts) else "",
        one_line(scope),
    ]
    return [fact for fact in said if fact]


def identity(session: Session) -> str:
    origin = f", forked from {session.parent}" if session.parent else ""
    return one_line(f"{session.agent} session {session.id}{origin}")


def footer(session: Session, masked: int) -> list[str]:
    return [identity(session), masked_note(masked)] if masked else [identity(session)]


def masked_note(count: int) -> str:
    return f"{words.counted(count, 'credential')} masked"


def stretches(blocks: Iterable[Block]) -> Iterator[tuple[str, Iterator[Block]]]:
    """Runs of blocks, each with what must be said of it, if anything."""
    return groupby(blocks, _standing)


def _standing(block: Block) -> str:
    if block.abandoned:
        return REWOUND
    return INHERITED if block.inherited else ""
