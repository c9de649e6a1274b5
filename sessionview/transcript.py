"""One thread's blocks in order, kept current from its reader."""

from __future__ import annotations

from collections.abc import Set
from typing import NamedTuple

from sessionview.model import Block, Facts, Image
from sessionview.sources.base import STEP, Reader, Source

KEPT_IMAGE = 1 << 14


class Thread(NamedTuple):
    """Where a conversation is stored."""

    source: Source
    path: str
    inline: str = ""
    """The subagent's id, when its records lie amid its parent's."""


class Transcript:
    def __init__(self, thread: Thread, reader: Reader | None = None) -> None:
        self.thread = thread
        self.reader = reader or thread.source.open(thread.path)
        self.blocks: dict[str, Block] = {}
        self.facts: Facts | None = None
        """None until everything has been read."""
        self.caught_up = False
        self._abandoned: Set[str] = frozenset()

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
            self.blocks, self.facts, self._abandoned = {}, None, frozenset()
        changed = [block for block in update.blocks if block.thread == self.thread.inline]
        for block in changed:
            self.blocks[block.id] = block
            block.abandoned = block.node in self._abandoned
            if block.image and len(block.image.data) > KEPT_IMAGE and self.thread.source.seekable:
                block.image = None
        if update.facts:
            self.facts = update.facts
            if flipped := update.abandoned ^ self._abandoned:
                self._abandoned = frozenset(update.abandoned)
                for block in self.blocks.values():
                    if block.node in flipped:
                        block.abandoned = block.node in self._abandoned
                        changed.append(block)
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
