"""What the blocks of one part did to files and in git, read as the part grows."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

from sessionview.changes.shelf import Shelf
from sessionview.changes.steps import FileStep, lightened, steps_of
from sessionview.model import Block
from sessionview.model.blocks import Commit
from sessionview.sources.parser import Update
from sessionview.sources.shell import changes_no_file
from sessionview.transcript import Thread

BYTES_PER_STEP = 256 << 10
SKIMMED_PER_STEP = 8 << 20


class PlacedBlock(NamedTuple):
    thread: Thread
    block: Block


class Effect(NamedTuple):
    """What one block did."""

    time: float
    prompt: Block | None
    steps: list[FileStep]
    may_write: bool
    """It is a command that could have changed any file."""
    commits: Sequence[Commit]
    pull_request: str
    place: PlacedBlock | None
    """Kept only for commits and pull requests."""


class GitWork(NamedTuple):
    commits: list[Commit]
    """Without those that were amended."""
    pull_requests: list[str]
    places: dict[Commit | str, PlacedBlock]


class PartEffects:
    def __init__(self, thread: Thread, name: str, main: PartEffects | None, shelf: Shelf) -> None:
        """A subagent's part is given the session's `main` one, whose prompts it follows from."""
        self.thread = thread
        self.effects: dict[str, Effect] = {}
        """By a name that all copies of a block share."""
        self.is_changed = False
        self._reader = thread.source.open_for_replay(thread.path, name)
        self._budget = SKIMMED_PER_STEP if name else BYTES_PER_STEP
        self._main = main
        self._shelf = shelf
        self._prompts: dict[str, Block] = {}
        self._prompt: Block | None = None
        self._clock = 0.0
        """The latest time so far, so that a clock that is set back does not reorder a thread."""

    def read(self) -> Iterator[None]:
        """What is new, in brief steps. A subagent's part that has gone costs only itself."""
        try:
            while update := self._reader.read(self._budget):
                self._take(update)
                yield
                if update.facts:
                    return
        except OSError:
            if self._main is None:
                raise

    def prompt_at(self, time: float) -> Block | None:
        prompts = list(self._prompts.values())
        earlier = bisect_right(prompts, time, key=attrgetter("time"))
        return prompts[max(earlier - 1, 0)] if prompts else None

    def _take(self, update: Update) -> None:
        if update.reset:
            self.effects = {}
            self._prompts = {}
            self._prompt = None
            self._clock = 0
            self.is_changed = True
        for block in update.blocks:
            if self._main is None:
                self._note_prompt(block)
            elif block.inherited:
                continue
            elif self._prompt is None:
                self._prompt = self._main.prompt_at(block.time)
            if block.pull_request or (block.call and block.call.action in ("edit", "read", "bash")):
                self._take_block(block)
        if update.facts:
            self._mark_rewound(update)

    def _note_prompt(self, block: Block) -> None:
        leads_to_work = block.kind == "prompt" or (block.kind == "command" and block.text.startswith("/"))
        if leads_to_work and not block.thread and block.id not in self._prompts:
            self._prompt = self._prompts[block.id] = block

    def _take_block(self, block: Block) -> None:
        time = block.time
        if block.kind == "tool":
            time = self._clock = max(self._clock, time)
        prompt = self._prompt
        name = block.key or block.id
        if known := self.effects.get(name):
            prompt = known.prompt
            time = max(known.time, block.time)
        call = block.call
        thread = self.thread._replace(inline=block.thread) if block.thread else self.thread
        steps = list(steps_of(block, time, thread, prompt, self._shelf))
        may_write = call is not None and call.action == "bash" and not changes_no_file(block.text)
        commits = call.commits if call and not block.inherited else ()
        link = "" if block.inherited else block.pull_request
        place = PlacedBlock(thread, lightened(block)) if commits or link else None
        self.effects[name] = Effect(time, prompt, steps, may_write, commits, link, place)
        self.is_changed = True

    def _mark_rewound(self, update: Update) -> None:
        """A step that is rewound becomes another step, so that its file is played again."""
        for effect in self.effects.values():
            for index, step in enumerate(effect.steps):
                is_rewound = step.block.node in update.abandoned
                if step.block.abandoned != is_rewound:
                    effect.steps[index] = replace(step, block=replace(step.block, abandoned=is_rewound))
                    self.is_changed = True


def git_work(effects: Iterable[Effect]) -> GitWork:
    work = GitWork([], [], {})
    for effect in effects:
        if effect.place is None:
            continue
        for commit in effect.commits:
            if commit.amends and work.commits:
                amended = work.commits.pop()
                commit = commit._replace(subject=commit.subject or amended.subject)
            work.commits.append(commit)
            work.places[commit] = effect.place
        if effect.pull_request and effect.pull_request not in work.places:
            work.pull_requests.append(effect.pull_request)
            work.places[effect.pull_request] = effect.place
    return work
