"""The one definition of turn numbers, for the viewer, search hits, the overview and `show --turn`.

Turn N starts at a thread's Nth prompt and runs up to the next. Inherited prompts count, and what precedes the first
prompt is part of turn 1. A rewound block is in no turn. A subagent's block is in the turn of the call that started it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from sessionview.model.blocks import Block


def turn_after(prompts: int) -> int:
    """The turn of a block, given how many prompts that were not rewound lie at or before it."""
    return max(prompts, 1)


def numbered(blocks: Iterable[Block]) -> Iterator[tuple[int | None, Block]]:
    """Each of a thread's blocks, after its turn."""
    prompts = 0
    for block in blocks:
        if block.abandoned:
            yield None, block
            continue
        if block.kind == "prompt":
            prompts += 1
        yield turn_after(prompts), block
