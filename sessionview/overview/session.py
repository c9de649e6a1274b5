"""One session at a glance: where it stands, its turns, and what each part of it cost.

Every dollar comes from the index's own charges for the session. The transcript only says in which turn each one fell,
so turns and subagents add up to the session's cost.
"""

from __future__ import annotations

import heapq
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple

from sessionview.changes.gathering import SessionChanges
from sessionview.changes.steps import FileStep
from sessionview.history import History
from sessionview.index.accounts import charges_of, deeds_by_session
from sessionview.index.ledger import hashed_key
from sessionview.index.parts import Subagents
from sessionview.model import Block, Call, Session
from sessionview.model.blocks import Commit
from sessionview.model.turns import numbered
from sessionview.overview.context import Context, context_of, context_size, conversation_requests, result_size
from sessionview.overview.excerpts import gist
from sessionview.overview.timing import working_time
from sessionview.overview.turns import Cost, Turn, TurnSplitter
from sessionview.transcript import Thread, Transcript

BLOCKS_PER_STEP = 500
HEAVY_RESULTS = 5
LIGHTEST_RESULT = 500
"""Tokens. A smaller result explains nothing."""

Charges = Mapping[int, float | None]


@dataclass(slots=True)
class Subagent:
    thread: Thread
    task: str
    turn: Turn | None
    call: Block | None = None
    """The call in the main thread that started it. One that another subagent started has none."""
    cost: Cost = field(default_factory=Cost)


class HeavyResult(NamedTuple):
    block: Block
    turn: Turn | None
    tokens: int
    """An estimate, from its length."""


class NetChange(NamedTuple):
    """To the project's files. It holds none of their text."""

    files: list[str]
    added: int
    removed: int


class Overview:
    """Run `gather`, then the slower `gather_changes` and `count_lines`. All yield between brief steps."""

    def __init__(self, history: History, session: Session, transcript: Transcript) -> None:
        """The transcript is the session's main thread, read to its end."""
        self.history = history
        self.session = session
        self.transcript = transcript
        self.turns: list[Turn] = []
        self.subagents: list[Subagent] = []
        """Costliest first."""
        self.unplaced = Cost()
        """Requests that the index has read and the transcript has not, or that came with no turn."""
        self.heavy_results: list[HeavyResult] = []
        self.recap: Block | None = None
        self.last_reply: Block | None = None
        self.task_list: Call | None = None
        """The latest call that set or changed the agent's tasks."""
        self.working_time = 0.0
        self.context: Context | None = None
        self.commits: list[Commit] = []
        self.pull_requests: list[str] = []
        self.net_change: NetChange | None = None
        """None until the changes have been gathered."""
        self._turn_of: dict[str, Turn] = {}

    @classmethod
    def whole(cls, history: History, session: Session) -> Overview:
        overview = cls(history, session, Transcript.whole(history.main_thread(session)))
        changes = SessionChanges(history, session)
        for _ in chain(overview.gather(), overview.gather_changes(changes), overview.count_lines(changes)):
            pass
        return overview

    def turn_of(self, block_id: str) -> Turn | None:
        """What precedes the first turn counts as a part of it."""
        return self._turn_of.get(block_id) or next(iter(self.turns), None)

    def gather(self) -> Iterator[None]:
        history = self.history
        blocks = list(self.transcript.blocks.values())
        yield from self._read_turns(blocks)
        self.working_time = working_time(blocks)
        yield
        self._weigh_context(blocks)
        yield
        charges = charges_of(history.index, history.sources, history.settings.prices, self.session.key)
        yield
        inline = self._charge_turns(charges.get("", {}))
        yield from self._find_subagents(blocks, charges, inline)
        yield from self._take_deeds()

    def gather_changes(self, changes: SessionChanges) -> Iterator[None]:
        yield from changes.catch_up()
        made = changes.summary()
        self.net_change = NetChange([file.name for file in made.project_files], made.added, made.removed)

    def count_lines(self, changes: SessionChanges) -> Iterator[None]:
        """Each turn's own net change, once the changes have been gathered."""
        for edits in changes.project_edits():
            for turn, run in groupby(edits, self._turn_of_edit):
                if turn:
                    counts = changes.counts_of(list(run))
                    turn.added += counts.added
                    turn.removed += counts.removed
                    yield

    def _turn_of_edit(self, edit: FileStep) -> Turn | None:
        """A subagent's belongs to the turn during which it was made."""
        return self._turn_of.get(edit.block.id) or self._turn_at(edit.time)

    def _turn_at(self, time: float) -> Turn | None:
        """The one that was under way. None if that cannot be told, because the agent recorded no times."""
        if not self.turns or (len(self.turns) > 1 and not self.turns[-1].first.time):
            return None
        return self.turns[max(bisect_right(self.turns, time, key=attrgetter("began")) - 1, 0)]

    def _take_deeds(self) -> Iterator[None]:
        """A commit belongs to the turn during which it was made, by whichever thread."""
        session = self.session
        for count, deed in enumerate(deeds_by_session(self.history.index, [session.key])[session.key], 1):
            turn = self._turn_at(deed.time)
            if deed.kind == "pull_request":
                self.pull_requests.append(deed.text)
            elif deed.kind == "commit":
                self.commits.append(Commit(deed.ref, deed.text))
                if turn:
                    turn.commits += 1
            if count % BLOCKS_PER_STEP == 0:
                yield

    def _read_turns(self, blocks: list[Block]) -> Iterator[None]:
        splitter = TurnSplitter()
        for count, (number, block) in enumerate(numbered(blocks), 1):
            splitter.take(number, block)
            if count % BLOCKS_PER_STEP == 0:
                yield
            if block.abandoned:
                continue
            if block.sort == "recap":
                self.recap = block
            elif block.kind == "reply":
                self.last_reply = block
            elif block.call and block.call.action == "todo" and block.call.items is not None and not block.failed:
                self.task_list = block.call
        self.turns = splitter.turns
        self._turn_of = splitter.turn_of

    def _weigh_context(self, blocks: list[Block]) -> None:
        self.context = context_of(self.history, self.transcript)
        for request in conversation_requests(self.transcript, self.transcript.requests.values()):
            if turn := self.turn_of(request.block):
                turn.context = context_size(request.usage)
        self.heavy_results = [
            HeavyResult(block, self.turn_of(block.id), result_size(block))
            for block in heapq.nlargest(HEAVY_RESULTS, blocks, key=result_size)
            if result_size(block) >= LIGHTEST_RESULT
        ]

    def _charge_turns(self, charges: Charges) -> dict[str, Cost]:
        """Returns what is left for the subagents that are stored amid the main thread's records."""
        inline: dict[str, Cost] = {}
        waiting = dict(charges)
        for key, request in self.transcript.requests.items():
            hashed = hashed_key(key)
            if hashed not in waiting:
                continue
            if request.thread:
                inline.setdefault(request.thread, Cost()).add(waiting.pop(hashed))
            elif turn := self.turn_of(request.block):
                turn.cost.add(waiting.pop(hashed))
        for dollars in waiting.values():
            self.unplaced.add(dollars)
        return inline

    def _find_subagents(
        self, blocks: list[Block], charges: Mapping[str, Charges], inline: Mapping[str, Cost]
    ) -> Iterator[None]:
        main = self.transcript.thread
        parts = Subagents(self.history.parts(self.session).values())
        calls: dict[Thread, Block] = {}
        for block in blocks:
            if block.kind == "tool" and block.call and block.call.action == "agent":
                for part in parts.started_by(block, block.call, main.path):
                    calls.setdefault(Thread(part.source, part.path), block)
                if block.call.inline:
                    calls.setdefault(main._replace(inline=block.call.subagent), block)
                yield
        subagents = [Subagent(main._replace(inline=name), "", None, cost=cost) for name, cost in inline.items()]
        for part in parts.parts:
            turn = self._turn_at(part.facts.started)
            subagent = Subagent(Thread(part.source, part.path), part.facts.topic or gist(part.facts.opening), turn)
            for dollars in charges.get(part.facts.subagent, {}).values():
                subagent.cost.add(dollars)
            subagents.append(subagent)
        for subagent in subagents:
            if call := calls.get(subagent.thread):
                subagent.call = call
                subagent.turn = self.turn_of(call.id)
                if call.call and call.text and not call.call.workflow:
                    subagent.task = call.text
            if subagent.turn:
                subagent.turn.subagents += 1
                subagent.turn.delegated += subagent.cost.dollars
        self.subagents = sorted(subagents, key=lambda subagent: subagent.cost.dollars, reverse=True)
