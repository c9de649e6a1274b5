"""The part of parsing that all agents share: collecting blocks and usage, and deriving a session's facts."""

from __future__ import annotations

from collections.abc import Callable, Set
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from sessionview.model import Block, Call, Facts, Span, Usage
from sessionview.model.blocks import UNKNOWN_TOOL
from sessionview.sources import git, titles
from sessionview.sources.fields import Record

OPENING_LENGTH = 300
_ASIDES = frozenset(("command", "notice", "compaction"))
"""These neither move a session up the list nor say that it is at work."""
_GROWING = ("input", "output", "cache_read", "cache_write", "cache_write_1h", "web_searches", "premium")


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
    places: dict[str, str] = field(default_factory=dict)
    """For the key of each request in `usage`, the id of the last block that came before it was counted."""


class _Said(NamedTuple):
    """The start of a prompt or a command."""

    node: str
    text: str
    time: float
    is_prompt: bool


class _Damage(NamedTuple):
    """A run of lines that could not be read."""

    start: int
    end: int
    lines: int


def merged(old: Usage, new: Usage) -> Usage:
    """A request at its final size: early records may hold placeholders."""
    if new == old:
        return old
    return old._replace(**{name: max(getattr(old, name), getattr(new, name)) for name in _GROWING})


def stand_in(block_id: str, time: float, span: Span, node: str) -> Block:
    """A block for a result whose call is missing. The result completes it as it would any other."""
    return Block(block_id, "tool", time, "only its result was recorded", [span], node, Call(UNKNOWN_TOOL))


class Parser:
    """Turns one part's records into the model.

    It keeps only the blocks that a later record may still change, because the index pickles it to go on later.
    """

    wants: Callable[[bytes], bool] | None = None
    """A test that spares the reader from decoding the lines that fail it."""
    starts_midway = False
    """The reader passed over the start of the file, so a call that was not seen may still be there."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self._blocks: dict[str, Block] = {}
        self._usage: dict[str, Usage] = {}
        self._places: dict[str, str] = {}
        self.latest_id = ""
        self._said: dict[str, _Said] = {}
        self._answered: set[str] = set()
        """The ids of the commands that set the model to work."""
        self._open_command = ""
        self._first_errand = ""
        self._first_reply = ""
        self._first_call = ""
        self._damage: _Damage | None = None

    def trimmed(self, line: bytes) -> bytes:
        """A long line without the parts that are not worth decoding."""
        return line

    def feed(self, record: Record, span: Span) -> None:
        raise NotImplementedError

    def abandoned(self) -> Set[str]:
        """The nodes that were rewound."""
        return frozenset()

    def describe(self, facts: Facts) -> None:
        """Fill in, on a copy, the facts that are only known once everything has been read."""

    def show_stray_results(self) -> None:
        """Nothing more is there to read, so give a row to each result that still has no call."""

    def is_record(self, value: Record) -> bool:
        """Whether an object found inside a damaged line is certainly a record, not a piece of one."""
        return False

    def add(self, block: Block) -> Block:
        self._blocks[block.id] = block
        self.latest_id = block.id
        kind = block.kind
        facts = self.facts
        if kind in _ASIDES:
            if kind == "command":
                self._note_said(block)
                self._open_command = block.id
            elif block.failed:
                facts.busy = False
            return block
        facts.listed = True
        facts.busy = kind != "reply"
        self.active(block.time)
        if kind == "prompt":
            self._note_said(block)
        elif self._open_command:
            self._answered.add(self._open_command)
        self._open_command = ""
        if not self._first_reply:
            self._note_first_work(block)
        return block

    def _note_first_work(self, block: Block) -> None:
        if block.kind == "reply":
            self._first_reply = block.text[: titles.SOURCE_LENGTH]
        elif block.call and not self._first_call:
            purpose = block.call.note if block.call.action == "bash" else ""
            self._first_call = (purpose or f"{block.call.name} {block.text}")[: titles.SOURCE_LENGTH]

    def note_errand(self, text: str) -> None:
        """What another agent or a schedule asked for. It may name a session whose work it began."""
        if not (self._first_errand or self._first_reply or self._first_call):
            self._first_errand = text[: titles.SOURCE_LENGTH]

    def changed(self, block: Block) -> None:
        """Report a block again, after a later record has altered it."""
        self._blocks[block.id] = block
        if block.kind == "prompt":
            self._note_said(block)
        elif block.call and block.call.action == "bash":
            _note_git(block, block.call)

    def retract(self, prompt: Block) -> None:
        """Make a notice of what a later record shows not to be the user's."""
        prompt.kind = "notice"
        self._said.pop(prompt.id, None)

    def _note_said(self, block: Block) -> None:
        is_prompt = block.kind == "prompt"
        if is_prompt and titles.is_plan(block.text):
            block.sort = "plan"
        if not block.thread:
            self._said[block.id] = _Said(block.node, block.text[: titles.SOURCE_LENGTH], block.time, is_prompt)

    def active(self, time: float) -> None:
        facts = self.facts
        if time > facts.updated:
            facts.started = facts.started or time
            facts.updated = time

    def spend(self, usage: Usage) -> None:
        known = self._usage.get(usage.key)
        if known:
            self._usage[usage.key] = merged(known, usage)
        else:
            self._usage[usage.key] = usage
            self._places[usage.key] = self.latest_id

    def damaged(self, span: Span, why: str = "") -> None:
        """Say in the transcript that a line was lost. A run of lost lines gets one notice."""
        offset, length = span
        run = self._damage
        if run and not why and offset - run.end <= len("\r\n"):
            run = _Damage(run.start, offset + length, run.lines + 1)
            text = f"{run.lines} damaged lines skipped"
        else:
            run = _Damage(offset, offset + length, 1)
            text = why or "1 damaged line skipped"
        self._damage = None if why else run
        name = f"damage:{self.facts.session}:{run.start}"
        self.changed(Block(name, "notice", self.facts.updated, text, [span], failed=True))

    def take(self, *, caught_up: bool, reset: bool = False) -> Update:
        if caught_up:
            self.show_stray_results()
        update = Update(list(self._blocks.values()), list(self._usage.values()), reset, places=self._places)
        self._blocks = {}
        self._usage = {}
        self._places = {}
        if caught_up:
            update.abandoned = self.abandoned()
            update.facts = self._final_facts(update.abandoned)
        return update

    def _final_facts(self, abandoned: Set[str]) -> Facts:
        facts = Facts(*self.facts.values())
        live = {name: said for name, said in self._said.items() if said.node not in abandoned}
        prompts = [said.text for said in live.values() if said.is_prompt]
        commands = [said for said in self._said.values() if not said.is_prompt]
        facts.prompts = len(prompts)
        facts.opening = next(filter(None, prompts), "")[:OPENING_LENGTH]
        requests = (said.text for name, said in live.items() if self._is_request(name, said))
        facts.topic = titles.topic(chain(requests, [self._first_errand]), self._first_reply or self._first_call)
        if commands and not facts.opening:
            first = commands[0]
            facts.trivial = not facts.listed and not facts.topic and all(said.text[:1] == "/" for said in commands)
            facts.opening = first.text[:OPENING_LENGTH]
            facts.listed = True
            facts.started = facts.started or first.time
            facts.updated = facts.updated or first.time
        if not facts.topic and facts.opening in titles.HOUSEKEEPING_COMMANDS:
            facts.topic = f"No prompt, only {facts.opening}"
        self.describe(facts)
        if facts.title != facts.renamed:
            facts.title = titles.plain(facts.title)
        return facts

    def _is_request(self, name: str, said: _Said) -> bool:
        """A slash command asks for something if it has arguments or set the model to work."""
        if said.is_prompt:
            return True
        return said.text.startswith("/") and (" " in said.text or name in self._answered)


def _note_git(block: Block, call: Call) -> None:
    if call.output is None:
        return
    command = block.text.removeprefix("!")
    if "commit" in command and not call.commits:
        call.commits = git.commits(command, call.output, failed=block.failed)
    if not block.failed and not block.pull_request:
        block.pull_request = git.opened_pull_request(command, call.output)
