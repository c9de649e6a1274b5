"""A session's steps, from all its threads and in time order, kept current as it grows."""

from __future__ import annotations

import posixpath
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf
from operator import attrgetter
from typing import NamedTuple

from sessionview.changes import net
from sessionview.changes.net import FileChange
from sessionview.changes.replay import Replay
from sessionview.changes.steps import Origin, Step, lightened, steps_of
from sessionview.history import History
from sessionview.model import Block, Problem, Session
from sessionview.model.blocks import Commit
from sessionview.model.diffs import project_path
from sessionview.sources.base import Reader
from sessionview.sources.parser import Update
from sessionview.transcript import Thread

BYTES_PER_STEP = 256 << 10
KEPT_REPLAYS = 64
"""Each holds every line of its file. The rest are played again if they are needed."""

_TIME = attrgetter("time")


class Summary(NamedTuple):
    files: list[FileChange]
    """By name, with those outside the project last. A file whose edits cancel out is not among them."""
    commits: list[Commit]
    pull_requests: list[str]
    origins: dict[Commit | str, Origin]
    """Of each commit and pull request."""

    @property
    def project_files(self) -> list[FileChange]:
        return [file for file in self.files if file.inside]

    @property
    def added(self) -> int:
        return sum(file.added for file in self.project_files)

    @property
    def removed(self) -> int:
        return sum(file.removed for file in self.project_files)


class _Deed(NamedTuple):
    """What one block did."""

    time: float
    prompt: Block | None
    steps: list[Step]
    commits: list[Commit]
    pull_request: str
    is_command: bool
    origin: Origin | None
    """Kept only for commits and pull requests."""


class _Settled(NamedTuple):
    """A file's net change, and the steps that it was worked out from."""

    steps: list[Step]
    change: FileChange


@dataclass(slots=True)
class _PartReading:
    thread: Thread
    reader: Reader
    is_main: bool
    deeds: dict[str, _Deed] = field(default_factory=dict)
    prompts: dict[str, Block] = field(default_factory=dict)
    prompt: Block | None = None
    """What the next block follows from."""
    clock: float = 0
    """The latest time so far, so that a clock that is set back does not reorder a thread."""


def leads_to_work(block: Block) -> bool:
    return block.kind == "prompt" or (block.kind == "command" and block.text.startswith("/"))


class SessionChanges:
    def __init__(self, history: History, session: Session, name: str = "") -> None:
        """Given a file's base `name`, only what it says of such files can be relied on."""
        self.history = history
        self.session = session
        self.revision = 0
        """Rises whenever `catch_up` has found something."""
        self._name = name
        self._readings: dict[str, _PartReading] = {}
        self._stale = True
        self._deeds: list[_Deed] = []
        self._steps: dict[str, list[Step]] = {}
        self._last_paths: dict[Step, str] = {}
        self._doubts: dict[str, list[Step]] = {}
        """Those that commands raise, by the file's base name."""
        self._replays: dict[str, Replay] = {}
        self._changes: dict[str, _Settled] = {}

    @classmethod
    def whole(cls, history: History, session: Session, name: str = "") -> SessionChanges:
        changes = cls(history, session, name)
        try:
            for _ in changes._read() if name else changes.catch_up():
                pass
        except OSError as error:
            raise Problem(f"cannot read {session.path}: {error.strerror or error}") from None
        return changes

    def catch_up(self) -> Iterator[None]:
        """Read and replay what is new, in brief steps. It may be abandoned at any of them, and run again."""
        yield from self._read()
        if not self._stale:
            return
        self._changes = {path: change for path, change in self._changes.items() if path in self._steps}
        for path in self._steps:
            steps = self._all_steps(path)
            edits = [step for step in steps if step.is_own_edit]
            if not edits:
                self._changes.pop(path, None)
            elif path not in self._changes or self._changes[path].steps != steps:
                yield from self._play(path)
                self._changes[path] = _Settled(steps, self._change(path, edits))
                yield
        self._stale = False
        self.revision += 1

    def summary(self, since: float = 0, until: float = inf) -> Summary:
        """As of the last `catch_up`, for the calls that ended from `since` and before `until`."""
        deeds = self._deeds_within(since, until)
        edited: dict[str, list[Step]] = {}
        for step in (step for deed in deeds for step in deed.steps if step.is_own_edit):
            edited.setdefault(self._last_paths[step], []).append(step)
        files = []
        for path, edits in edited.items():
            if settled := self._changes.get(path):
                files.append(settled.change if edits == settled.change.edits else self._change(path, edits))
        files = [file for file in files if file.stages or file.old_name]
        files.sort(key=lambda file: (not file.inside, file.name))
        return Summary(files, *_in_git(deeds))

    @property
    def paths(self) -> list[str]:
        """The files that it read or edited."""
        return list(self._steps)

    def paths_of(self, block_id: str) -> list[str]:
        """The files that a block read or edited, by their last names."""
        return [path for path, steps in self._steps.items() if any(step.block.id == block_id for step in steps)]

    def replay(self, path: str) -> Replay:
        for _ in self._play(path):
            pass
        return self._replays[path]

    def ran_command(self, since: float, until: float) -> bool:
        return any(deed.is_command for deed in self._deeds_within(since, until))

    def _deeds_within(self, since: float, until: float) -> list[_Deed]:
        return self._deeds[bisect_left(self._deeds, since, key=_TIME) : bisect_left(self._deeds, until, key=_TIME)]

    def _read(self) -> Iterator[None]:
        self.session = self.history.sessions.get(self.session.key, self.session)
        parts = self.history.parts(self.session)
        threads = {name: Thread(part.source, part.path) for name, part in parts.items() if name}
        threads = {"": self.history.main_thread(self.session), **threads}
        for name in self._readings.keys() - threads.keys():
            del self._readings[name]
            self._stale = True
        for name, thread in threads.items():
            reading = self._readings.get(name)
            if not reading or reading.thread != thread:
                reader = thread.source.open_for_replay(thread.path, self._name)
                reading = self._readings[name] = _PartReading(thread, reader, is_main=not name)
            yield from self._read_part(reading)
        if self._stale:
            self._sort()

    def _read_part(self, reading: _PartReading) -> Iterator[None]:
        """A subagent's part that has gone costs only itself."""
        try:
            while update := reading.reader.read(BYTES_PER_STEP):
                self._take(reading, update)
                yield
                if update.facts:
                    return
        except OSError:
            if reading.is_main:
                raise

    def _take(self, reading: _PartReading, update: Update) -> None:
        if update.reset:
            reading.deeds.clear()
            reading.prompts.clear()
            reading.prompt = None
            reading.clock = 0
            self._stale = True
        for block in update.blocks:
            if reading.is_main and not block.thread and leads_to_work(block):
                if block.id not in reading.prompts:
                    reading.prompt = reading.prompts[block.id] = block
            elif not reading.is_main and not reading.prompt:
                reading.prompt = self._prompt_at(block.time)
            if (block.call or block.pull_request) and (reading.is_main or not block.inherited):
                self._take_block(reading, block)
        if update.facts:
            for deed in reading.deeds.values():
                for step in deed.steps:
                    if step.block.abandoned != (step.block.node in update.abandoned):
                        step.block.abandoned = not step.block.abandoned
                        self._changes.pop(step.path, None)
                        self._stale = True

    def _take_block(self, reading: _PartReading, block: Block) -> None:
        call = block.call
        if call and call.action not in ("edit", "read", "bash"):
            return
        time = block.time
        if block.kind == "tool":
            time = reading.clock = max(reading.clock, time)
        prompt = reading.prompt
        name = block.key or block.id
        if known := reading.deeds.get(name):
            prompt = known.prompt
            time = max(known.time, block.time)
        thread = reading.thread._replace(inline=block.thread)
        steps = list(steps_of(block, time, thread, prompt))
        commits = list(call.commits) if call and not block.inherited else []
        link = "" if block.inherited else block.pull_request
        origin = Origin(thread, lightened(block)) if commits or link else None
        reading.deeds[name] = _Deed(time, prompt, steps, commits, link, bool(call and call.action == "bash"), origin)
        self._stale = True

    def _prompt_at(self, time: float) -> Block | None:
        prompts = list(self._readings[""].prompts.values())
        return prompts[max(bisect_right(prompts, time, key=_TIME) - 1, 0)] if prompts else None

    def _sort(self) -> None:
        """A moved file takes its steps along. A call that two parts hold counts once."""
        deeds: dict[str, _Deed] = {}
        for reading in self._readings.values():
            for name, deed in reading.deeds.items():
                deeds.setdefault(name, deed)
        self._deeds = sorted(deeds.values(), key=_TIME)
        self._steps = {}
        self._doubts = {}
        for step in (step for deed in self._deeds for step in deed.steps):
            if step.is_doubt:
                self._doubts.setdefault(posixpath.basename(step.path), []).append(step)
                continue
            steps = self._steps.setdefault(step.path, [])
            if step.diff and step.diff.moved_from not in ("", step.path):
                steps += self._steps.pop(step.diff.moved_from, [])
            steps.append(step)
        self._last_paths = {step: path for path, steps in self._steps.items() for step in steps}

    def _all_steps(self, path: str) -> list[Step]:
        name = posixpath.basename(path)
        doubts = [step for step in self._doubts.get(name, ()) if _may_name(step.path, path)]
        doubts += self._doubts.get("*" + posixpath.splitext(name)[1], ())
        return sorted([*self._steps.get(path, ()), *doubts], key=_TIME)

    def _play(self, path: str) -> Iterator[None]:
        """Go on from the steps already played, unless one has turned up that belongs among them."""
        steps = self._all_steps(path)
        replay = self._replays.pop(path, None)
        if not replay or steps[: len(replay.steps)] != replay.steps:
            replay = Replay.for_steps(steps)
        if len(self._replays) >= KEPT_REPLAYS:
            del self._replays[next(iter(self._replays))]
        self._replays[path] = replay
        for step in steps[len(replay.steps) :]:
            replay.play(step)
            yield

    def _change(self, path: str, edits: list[Step]) -> FileChange:
        roots = self.session.worktree, self.session.cwd
        name = project_path(path, *roots)
        change = FileChange(path, name or path, name is not None, edits)
        net.fill_in(change, self.replay(path))
        first_path = (edits[0].diff and edits[0].diff.moved_from) or edits[0].path
        if first_path != path and change.state != "added":
            change.old_name = project_path(first_path, *roots) or first_path
        return change


def _may_name(spelling: str, path: str) -> bool:
    """Where a command ran is not known, so a relative name may mean any file whose path ends with it."""
    if spelling.startswith("/"):
        return spelling == path
    names = [name for name in spelling.split("/") if name not in ("..", "~") and "$" not in name]
    return path.endswith("/" + "/".join(names))


def _in_git(deeds: list[_Deed]) -> tuple[list[Commit], list[str], dict[Commit | str, Origin]]:
    """The commits, without those that were amended, and the pull requests."""
    commits: list[Commit] = []
    links: list[str] = []
    origins: dict[Commit | str, Origin] = {}
    for deed in deeds:
        if deed.origin is None:
            continue
        for commit in deed.commits:
            if commit.amends and commits:
                amended = commits.pop()
                commit = commit._replace(subject=commit.subject or amended.subject)
            commits.append(commit)
            origins[commit] = deed.origin
        if deed.pull_request and deed.pull_request not in origins:
            links.append(deed.pull_request)
            origins[deed.pull_request] = deed.origin
    return commits, links, origins
