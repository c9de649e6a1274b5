"""How long an agent was at work, as against how long its session was open."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise

from sessionview.model import Block

LONGEST_STEP = 10 * 60
"""A longer silence is nearly always a wait for permission. Transcripts do not tell that from a slow command."""
LONGEST_SUBAGENT = 60 * 60

WORK = frozenset(("reply", "thinking", "tool"))
"""The kinds of block that the model writes."""


def working_time(blocks: Iterable[Block]) -> float:
    """Seconds from each prompt to the end of its reply, without waits for the user and without long silences."""
    own = (block for block in blocks if block.time and not block.inherited)
    seconds = 0.0
    for before, after in pairwise(own):
        step = after.time - before.time
        if 0 < step <= _longest_work(before, after):
            seconds += step
    return seconds


def _longest_work(before: Block, after: Block) -> float:
    """For how long the agent can have been busy between two neighbouring blocks."""
    call = before.call
    if before.kind != "tool" or not call:
        return LONGEST_STEP if after.kind in WORK else 0
    if call.action in ("question", "plan") or call.status == "refused":
        return 0
    return LONGEST_SUBAGENT if call.action == "agent" else LONGEST_STEP
