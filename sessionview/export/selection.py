"""The part of a transcript that is taken along."""

from __future__ import annotations

from collections.abc import Iterable

from sessionview.model import Block
from sessionview.text import as_json, full_output


def turn_of(blocks: Iterable[Block], block_id: str) -> list[Block]:
    """From the prompt at or before this block up to the next prompt. Empty if there is no such block."""
    turn: list[Block] = []
    found = False
    for block in blocks:
        if block.kind == "prompt":
            if found:
                break
            turn = []
        turn.append(block)
        found = found or block.id == block_id
    return turn if found else []


def selected(blocks: Iterable[Block], tools: bool, thinking: bool) -> list[Block]:
    """An image stays or goes with the block that it follows."""
    wanted = {"tool": tools, "thinking": thinking}
    chosen, keep = [], True
    for block in blocks:
        keep = keep if block.kind == "image" else wanted.get(block.kind, True)
        if keep:
            chosen.append(block)
    return chosen


def source_text(block: Block) -> str:
    """What copying a block gives, exactly as it was recorded."""
    call = block.call
    if block.kind == "image":
        return block.image.url if block.image else ""
    if not call or block.kind == "notice":
        return block.text
    if block.kind == "command":
        return block.text.removeprefix("!")
    if call.action == "bash":
        return block.text
    if call.diffs:
        return "".join(diff.unified() for diff in call.diffs)
    if call.action == "plan" and call.body:
        return call.body
    return full_output(call) or call.body or block.text or as_json(call.input)
