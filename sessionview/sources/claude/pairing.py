"""Which call a result, a hook or a report concerns, in whatever order they were written.

The index pickles a parser and must hold no tool output. So a pickle keeps only the places of results, and the few
that are needed afterwards are read again.
"""

from __future__ import annotations

from collections import deque
from dataclasses import replace
from typing import Any, NamedTuple

from sessionview.model import Block, Call, Span
from sessionview.model.blocks import Remark
from sessionview.sources.fields import Record

RECENT_CALLS = 40
"""A hook writes soon after the result that it concerns, though the results of parallel calls may lie between."""


class EarlyResult(NamedTuple):
    """A result that was written before its call."""

    span: Span
    block_id: str
    """That of its call, should it come, and of the row that stands in until then."""
    time: float
    thread: str
    source: str
    """The uuid of the call's record, if the result names it."""
    record: Record | None
    """None after pickling."""
    remarks: tuple[tuple[Remark, Span], ...] = ()


def is_unique(name: str) -> bool:
    """Only Anthropic's ids are unique: other vendors' models count from `call_0` again and again."""
    return name.startswith("toolu_")


class Pairing:
    """Calls by the id that other records will name."""

    def __init__(self) -> None:
        self.waiting: dict[str, list[Block]] = {}
        self.early: dict[str, EarlyResult] = {}
        self.unshown: dict[str, EarlyResult] = {}
        """The early results that have no row yet."""
        self.known: set[str] = set()
        """The calls that have been answered. A second result for one of them is no stray."""
        self.recent: deque[tuple[str, Block]] = deque(maxlen=RECENT_CALLS)
        self.background: dict[str, Block] = {}
        """Answered, but still running. By their own id, and by that of their task."""

    def hold(self, name: str, result: EarlyResult) -> None:
        self.early[name] = result
        if name not in self.known:
            self.unshown[name] = result._replace(record=None)

    def claim(self, name: str, node: str) -> EarlyResult | None:
        """The early result with this id, if it answers the call in the record `node`."""
        early = self.early.pop(name)
        if not is_unique(name) and early.source not in ("", node):
            return None
        self.unshown.pop(name, None)
        self.known.add(name)
        return early

    def answered(self, name: str, record: Record) -> Block | None:
        """Take in a result, and return its call if that came first."""
        blocks = self.waiting.pop(name, None)
        if not blocks:
            return None
        self.known.add(name)
        if len(blocks) == 1:
            return blocks[0]
        source = record.get("sourceToolAssistantUUID") or record.get("parentUuid")
        place = next((at for at, block in enumerate(blocks) if block.node == source), -1)
        block = blocks.pop(place)
        self.waiting[name] = blocks[-RECENT_CALLS:]
        return block

    def concerned(self, name: str) -> Block | None:
        """The call that a hook speaks of."""
        answered = (block for known, block in reversed(self.recent) if known == name)
        waiting = reversed(self.waiting.get(name, ()))
        return next(answered, None) or next(waiting, None)

    def __getstate__(self) -> dict[str, Any]:
        early = {name: result._replace(record=None) for name, result in self.early.items()}
        emptied = {block.id: _emptied(block) for _, block in (*self.recent, *self.background.items())}
        recent = deque(((name, emptied[block.id]) for name, block in self.recent), maxlen=RECENT_CALLS)
        background = {name: emptied[block.id] for name, block in self.background.items()}
        return vars(self) | {"early": early, "recent": recent, "background": background}


def _emptied(block: Block) -> Block:
    """Without a name, which marks it, and with only what its own records cannot tell again."""
    call = block.call or Call("")
    tasks = call.items if call.action == "todo" else None
    return replace(block, call=Call("", items=tasks, status=call.status))
