"""One thread's blocks in order, kept current from its reader."""

from __future__ import annotations

from collections.abc import Set
from typing import NamedTuple

from sessionview.model import Block, Facts, Image, Usage
from sessionview.sources.base import STEP, Reader, Source
from sessionview.sources.parser import Update, merged

KEPT_IMAGE = 1 << 14


class Thread(NamedTuple):
    """Where a conversation is stored."""

    source: Source
    path: str
    inline: str = ""
    """The subagent's id, when its records lie amid its parent's."""


class Request(NamedTuple):
    """A request to the model, and the block that it came with."""

    usage: Usage
    block: str
    thread: str
    """The subagent that made it, when that is stored amid its parent's records."""


class Transcript:
    def __init__(self, thread: Thread, reader: Reader | None = None) -> None:
        self.thread = thread
        self.reader = reader or thread.source.open(thread.path)
        self.caught_up = False
        self._clear()

    def _clear(self) -> None:
        self.blocks: dict[str, Block] = {}
        self.requests: dict[str, Request] = {}
        """All of the part's, by key and in order."""
        self.facts: Facts | None = None
        """None until everything has been read."""
        self._abandoned: Set[str] = frozenset()
        self._threads: dict[str, str] = {}
        """By id, the thread of each block that is not the part's main one's."""

    @classmethod
    def whole(cls, thread: Thread) -> Transcript:
        transcript = cls(thread)
        while transcript.advance(STEP) is not None and not transcript.facts:
            pass
        return transcript

    def advance(self, budget: int) -> list[str] | None:
        """Read on. Returns the ids of the blocks that came or changed, or None if the part did not."""
        update = self.reader.read(budget)
        if update is None:
            return None
        self.caught_up = update.facts is not None
        if update.reset:
            self._clear()
        changed = self._take_blocks(update)
        self._take_requests(update)
        if update.facts:
            self.facts = update.facts
            changed += self._mark_abandoned(update.abandoned)
        return changed

    def _take_blocks(self, update: Update) -> list[str]:
        changed = []
        for block in update.blocks:
            if block.thread:
                self._threads[block.id] = block.thread
            if block.thread != self.thread.inline:
                continue
            self.blocks[block.id] = block
            changed.append(block.id)
            block.abandoned = block.node in self._abandoned
            if block.image and len(block.image.data) > KEPT_IMAGE and self.thread.source.seekable:
                block.image = None
        return changed

    def _take_requests(self, update: Update) -> None:
        for usage in update.usage:
            known = self.requests.get(usage.key)
            if known:
                self.requests[usage.key] = known._replace(usage=merged(known.usage, usage))
            else:
                block = update.places.get(usage.key, "")
                self.requests[usage.key] = Request(usage, block, self._threads.get(block, ""))

    def _mark_abandoned(self, nodes: Set[str]) -> list[str]:
        """Returns the ids of the blocks that were rewound, or brought back, since the last time."""
        flipped = nodes ^ self._abandoned
        if not flipped:
            return []
        self._abandoned = frozenset(nodes)
        changed = [block for block in self.blocks.values() if block.node in flipped]
        for block in changed:
            block.abandoned = block.node in nodes
        return [block.id for block in changed]


def load_image(thread: Thread, block: Block) -> Image:
    """An image block's picture. A transcript lets go of large ones, which are then read again."""
    if block.image:
        return block.image
    try:
        found = thread.source.fetch(thread.path, {block.id: block.spans})
    except OSError:
        found = []
    return (found[0].image if found else None) or Image()
