"""The part of a session that is taken along."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from sessionview.export import turns
from sessionview.export.options import Options
from sessionview.export.threads import ReadThread, SessionThreads
from sessionview.model import Block, Problem
from sessionview.model.turns import numbered, turn_after
from sessionview.transcript import Thread

NEIGHBOURS = 2
"""On each side of a block."""
DEEPEST_SUBAGENT = 20

_PRINTED_SORTS = ("report", "hook", "attachment", "unknown")
"""Notices that carry what a program printed, or what a file held."""


@dataclass
class Excerpt:
    """Blocks of one thread."""

    thread: Thread
    blocks: list[Block]
    turns: dict[str, int | None]
    """By block."""
    name: str = ""
    """The subagent's id."""
    scope: str = ""
    """Which part of the session it is, if not all."""
    focus: str = ""
    """The block that it lies around."""
    subagents: dict[str, list[Excerpt]] = field(default_factory=dict)
    """By the block that started them. Those that no block leads to are under the empty name."""

    def changed(self, change: Callable[[Block], Block]) -> Excerpt:
        subagents = {name: [child.changed(change) for child in children] for name, children in self.subagents.items()}
        return replace(self, blocks=[change(block) for block in self.blocks], subagents=subagents)


def chosen(threads: SessionThreads, options: Options) -> Excerpt:
    if options.around:
        return _around(threads, options)
    read = _subagent(threads, options.subagent) if options.subagent else threads.main
    blocks = read.blocks
    scope = f"Subagent {read.name}" if options.subagent else ""
    if options.turns:
        count = turn_count(blocks)
        wanted = turns.parse(options.turns, count)
        blocks = list(_in_turns(blocks, wanted))
        scope = turns.described(wanted, count)
    excerpt = Excerpt(read.thread, selected(blocks, options), _turns_of(read, threads), read.name, scope)
    if options.tools and options.format in ("html", "json"):
        taken = {read.thread}
        _add_subagents(excerpt, read, threads, options, taken)
        if options.format == "json" and not scope:
            unlinked = [other for other in threads.all() if other.thread not in taken]
            excerpt.subagents[""] = [_whole_subagent(other, None, options) for other in unlinked]
    return excerpt


def turn_count(blocks: Iterable[Block]) -> int:
    return max((turn for turn, _ in numbered(blocks) if turn), default=0)


def selected(blocks: Iterable[Block], options: Options) -> list[Block]:
    """An image stays or goes with the block that it follows."""
    wanted = {"tool": options.tools, "thinking": options.thinking}
    kept = []
    is_wanted = True
    for block in blocks:
        if block.kind != "image":
            is_wanted = wanted.get(block.kind, True)
        if is_wanted and (options.rewound or not block.abandoned):
            kept.append(block if options.tools else _without_output(block))
    return kept


def _without_output(block: Block) -> Block:
    if block.kind == "notice" and (block.call or block.sort in _PRINTED_SORTS):
        return replace(block, text=block.text.strip().partition("\n")[0], call=None)
    if block.call:
        return replace(block, call=replace(block.call, output=None, overflow="", body="", diffs=None, remarks=()))
    return block


def _in_turns(blocks: list[Block], wanted: set[int]) -> Iterator[Block]:
    """Rewound blocks go with the turn that they follow."""
    current = turn_after(0)
    for turn, block in numbered(blocks):
        current = turn or current
        if current in wanted:
            yield block


def _turns_of(read: ReadThread, threads: SessionThreads) -> dict[str, int | None]:
    if read is threads.main:
        return {block.id: turn for turn, block in numbered(read.blocks)}
    return {block.id: read.turn for block in read.blocks}


def _whole_subagent(read: ReadThread, turn: int | None, options: Options) -> Excerpt:
    return Excerpt(read.thread, selected(read.blocks, options), {block.id: turn for block in read.blocks}, read.name)


def _add_subagents(
    excerpt: Excerpt, read: ReadThread, threads: SessionThreads, options: Options, taken: set[Thread], depth: int = 0
) -> None:
    """Each goes under the first block that leads to it."""
    for block in excerpt.blocks:
        for child in threads.started_by(read, block):
            if child.thread in taken:
                continue
            taken.add(child.thread)
            inner = _whole_subagent(child, excerpt.turns[block.id], options)
            excerpt.subagents.setdefault(block.id, []).append(inner)
            if depth < DEEPEST_SUBAGENT:
                _add_subagents(inner, child, threads, options, taken, depth + 1)


def _around(threads: SessionThreads, options: Options) -> Excerpt:
    """The block and its neighbours, after the prompt that led to them."""
    read, focus = _located(threads, options.around)
    shown = {block.id: block for block in selected(read.blocks, options._replace(rewound=focus.abandoned))}
    shown[focus.id] = focus
    blocks = [shown[block.id] for block in read.blocks if block.id in shown]
    place = next(place for place, block in enumerate(blocks) if block is focus)
    start = max(place - NEIGHBOURS, 0)
    prompts = [earlier for earlier in range(place + 1) if blocks[earlier].kind == "prompt"]
    opening = [blocks[prompts[-1]]] if prompts and prompts[-1] < start else []

    block_turns = _turns_of(read, threads)
    turn = block_turns[focus.id]
    said = [turns.described({turn}, turn_count(threads.main.blocks))] if turn else []
    if read is not threads.main:
        said.append(f"subagent {read.name}")
    said.append(f"around block {focus.id}")
    if opening and (skipped := start - prompts[-1] - 1):
        said.append(f"{skipped} left out after the prompt")
    window = opening + blocks[start : place + NEIGHBOURS + 1]
    return Excerpt(read.thread, window, block_turns, read.name, " · ".join(said), focus.id)


def _subagent(threads: SessionThreads, thread: Thread) -> ReadThread:
    for read in threads.all():
        if read.thread == thread:
            return read
    raise Problem("this subagent's transcript is gone")


def _located(threads: SessionThreads, block_id: str) -> tuple[ReadThread, Block]:
    for read in threads.all():
        for block in read.blocks:
            if block.id == block_id:
                return read, block
    raise Problem(f"this session has no block '{block_id}'; search --json gives a hit's block")
