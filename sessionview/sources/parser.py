"""The part of parsing that all agents share: collecting blocks and usage, and deriving a session's facts."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import dataclass

from sessionview.model import Block, Facts, Span, Usage
from sessionview.sources.fields import Record

OPENING_LENGTH = 300
_ASIDES = frozenset(("command", "notice", "compaction"))
"""These neither move a session up the list nor say that it is at work."""


@dataclass(slots=True)
class Update:
    """What changed since the last read."""

    blocks: list[Block]
    """New blocks in order, and earlier ones that changed. A known id replaces its block."""
    usage: list[Usage]
    """New requests, and earlier ones that grew."""
    reset: bool = False
    """Everything read before is void."""
    facts: Facts | None = None
    """Set once the reader has caught up, as is `abandoned`."""
    abandoned: Set[str] = frozenset()


def merged(old: Usage, new: Usage) -> Usage:
    """A request at its final size: early records may hold placeholders."""
    return Usage._make((*old[:3], *map(max, old[3:10], new[3:10]), *old[10:]))


class Parser:
    """Turns one part's records into the model.

    It keeps only the blocks that a later record may still change, because the index pickles it to go on later.
    """

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self._blocks: dict[str, Block] = {}
        self._usage: dict[str, Usage] = {}
        self._prompts: dict[str, tuple[str, str]] = {}
        self._first_command: tuple[str, float] | None = None
        self._damage = (0, -1, 0)

    def feed(self, record: Record, span: Span) -> None:
        raise NotImplementedError

    def abandoned(self) -> Set[str]:
        """The nodes that were rewound."""
        return frozenset()

    def describe(self, facts: Facts) -> None:
        """Fill in, on a copy, the facts that are only known once everything has been read."""

    def is_record(self, value: Record) -> bool:
        """Whether an object found inside a damaged line is certainly a record, not a piece of one."""
        return False

    def add(self, block: Block) -> Block:
        self._blocks[block.id] = block
        kind, facts = block.kind, self.facts
        if kind not in _ASIDES:
            facts.listed, facts.busy = True, kind != "reply"
            self.active(block.time)
            if kind == "prompt":
                self.changed(block)
        elif kind == "command":
            self._first_command = self._first_command or (block.text[:OPENING_LENGTH], block.time)
        elif block.failed:
            facts.busy = False
        return block

    def changed(self, block: Block) -> None:
        """Report a block again, after a later record has altered it."""
        self._blocks[block.id] = block
        if block.kind == "prompt" and not block.thread:
            self._prompts[block.id] = block.node, block.text[:OPENING_LENGTH]

    def active(self, time: float) -> None:
        facts = self.facts
        if time > facts.updated:
            facts.started, facts.updated = facts.started or time, time

    def spend(self, usage: Usage) -> None:
        if (known := self._usage.setdefault(usage.key, usage)) is not usage:
            self._usage[usage.key] = merged(known, usage)

    def damaged(self, span: Span, why: str = "") -> None:
        """Say in the transcript that a line was lost. A run of lost lines gets one notice."""
        first, end, lines = self._damage
        if why or end < 0 or span[0] - end > len("\r\n"):
            first, lines = span[0], 0
        self._damage = first, -1 if why else sum(span), lines + 1
        text = why or (f"{lines + 1} damaged lines skipped" if lines else "1 damaged line skipped")
        name = f"damage:{self.facts.session}:{first}"
        self.changed(Block(name, "notice", self.facts.updated, text, [span], failed=True))

    def take(self, *, caught_up: bool, reset: bool = False) -> Update:
        update = Update(list(self._blocks.values()), list(self._usage.values()), reset)
        self._blocks, self._usage = {}, {}
        if caught_up:
            update.abandoned = self.abandoned()
            update.facts = facts = Facts(*self.facts.values())
            live = [text for node, text in self._prompts.values() if node not in update.abandoned]
            facts.prompts, facts.opening = len(live), next(filter(None, live), "")
            if self._first_command and not facts.opening:
                facts.opening, time = self._first_command
                facts.listed, facts.started, facts.updated = True, facts.started or time, facts.updated or time
            self.describe(facts)
        return update
