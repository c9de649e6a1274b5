"""A session's steps, from all its threads and in time order, kept current as it grows."""

from __future__ import annotations

import posixpath
from bisect import bisect_left
from collections.abc import Iterator
from math import inf
from operator import attrgetter
from typing import NamedTuple

from sessionview.changes import net
from sessionview.changes.effects import Effect, PartEffects, PlacedBlock, git_work
from sessionview.changes.net import FileChange
from sessionview.changes.replay import Replay
from sessionview.changes.shelf import Shelf
from sessionview.changes.steps import FileStep
from sessionview.history import History
from sessionview.model import Problem, Session
from sessionview.model.blocks import Commit
from sessionview.model.diffs import project_path
from sessionview.transcript import Thread

LARGEST_IN_MEMORY = 16 << 20
"""The texts of a larger session wait in a temporary file."""
KEPT_REPLAYS = 12
"""Each holds every line of its file. The rest are played again if they are needed."""

_TIME = attrgetter("time")


class Summary(NamedTuple):
    files: list[FileChange]
    """By name, with those outside the project last. A file whose edits cancel out is not among them."""
    commits: list[Commit]
    pull_requests: list[str]
    places: dict[Commit | str, PlacedBlock]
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


class NetLines(NamedTuple):
    added: int
    removed: int


class _Settled(NamedTuple):
    """A file's net change, and the steps that it was worked out from."""

    steps: list[FileStep]
    change: FileChange
    counts: dict[tuple[FileStep, FileStep], NetLines]
    """Of the runs of its edits that have been asked for, by the first and the last."""


class SessionChanges:
    def __init__(self, history: History, session: Session, name: str = "") -> None:
        """Given a file's base `name`, only what it says of such files can be relied on."""
        self.history = history
        self.session = session
        self.revision = 0
        """Rises whenever `catch_up` has found something."""
        self._name = name
        self.forget()

    def forget(self) -> None:
        """Let go of all that was read."""
        self._stale = True
        self._shelf = Shelf()
        self._parts: dict[str, PartEffects] = {}
        self._effects: list[Effect] = []
        self._steps: dict[str, list[FileStep]] = {}
        """By each file's last path."""
        self._last_paths: dict[FileStep, str] = {}
        self._doubts: dict[str, list[FileStep]] = {}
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
                self._changes[path] = _Settled(steps, self._change(path, edits), {})
                yield
        self._stale = False
        self.revision += 1

    def summary(self, since: float = 0, until: float = inf) -> Summary:
        """As of the last `catch_up`, for the calls that ended from `since` and before `until`."""
        effects = self._effects_within(since, until)
        edited: dict[str, list[FileStep]] = {}
        for step in (step for effect in effects for step in effect.steps if step.is_own_edit):
            edited.setdefault(self._last_paths[step], []).append(step)
        files = []
        for path, edits in edited.items():
            if settled := self._changes.get(path):
                files.append(settled.change if edits == settled.change.edits else self._change(path, edits))
        files = [file for file in files if file.shelved or file.old_name]
        files.sort(key=lambda file: (not file.inside, file.name))
        return Summary(files, *git_work(effects))

    def project_edits(self) -> list[list[FileStep]]:
        """For each of the project's files, even if they cancel out."""
        return [settled.change.edits for settled in self._changes.values() if settled.change.inside]

    def counts_of(self, edits: list[FileStep]) -> NetLines:
        """The net change of consecutive edits to one file."""
        settled = self._changes[self._last_paths[edits[0]]]
        change = settled.change
        if edits == change.edits:
            return NetLines(change.added, change.removed)
        ends = edits[0], edits[-1]
        if ends not in settled.counts:
            part = FileChange(change.path, change.name, change.inside, edits)
            net.fill_in(part, self.replay(change.path))
            settled.counts[ends] = NetLines(part.added, part.removed)
        return settled.counts[ends]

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
        """Leaving aside those that only look."""
        return any(effect.may_write for effect in self._effects_within(since, until))

    def _effects_within(self, since: float, until: float) -> list[Effect]:
        start = bisect_left(self._effects, since, key=_TIME)
        return self._effects[start : bisect_left(self._effects, until, key=_TIME)]

    def _read(self) -> Iterator[None]:
        self.session = self.history.sessions.get(self.session.key, self.session)
        if self.session.size > LARGEST_IN_MEMORY and not self._name:
            self._shelf.spill()
        parts = self.history.parts(self.session)
        threads = {name: Thread(part.source, part.path) for name, part in parts.items() if name}
        threads = {"": self.history.main_thread(self.session), **threads}
        for name in self._parts.keys() - threads.keys():
            del self._parts[name]
            self._stale = True
        for name, thread in threads.items():
            if name not in self._parts or self._parts[name].thread != thread:
                self._parts[name] = PartEffects(thread, self._name, self._parts[""] if name else None, self._shelf)
            part = self._parts[name]
            yield from part.read()
            self._stale = self._stale or part.is_changed
            part.is_changed = False
        if self._stale:
            self._sort()

    def _sort(self) -> None:
        """A moved file takes its steps along. A call that two parts hold counts once."""
        effects: dict[str, Effect] = {}
        for part in self._parts.values():
            for name, effect in part.effects.items():
                effects.setdefault(name, effect)
        self._effects = sorted(effects.values(), key=_TIME)
        self._steps = {}
        self._doubts = {}
        for step in (step for effect in self._effects for step in effect.steps):
            if step.is_doubt:
                self._doubts.setdefault(posixpath.basename(step.path), []).append(step)
                continue
            steps = self._steps.setdefault(step.path, [])
            if step.moved_from not in ("", step.path):
                steps += self._steps.pop(step.moved_from, [])
            steps.append(step)
        self._last_paths = {step: path for path, steps in self._steps.items() for step in steps}

    def _all_steps(self, path: str) -> list[FileStep]:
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

    def _change(self, path: str, edits: list[FileStep]) -> FileChange:
        roots = self.session.worktree, self.session.cwd
        name = project_path(path, *roots)
        change = FileChange(path, name or path, name is not None, edits)
        if stages := net.fill_in(change, self.replay(path)):
            change.shelved = self._shelf.put(stages)
        first_path = edits[0].moved_from or edits[0].path
        if first_path != path and change.state != "added":
            change.old_name = project_path(first_path, *roots) or first_path
        return change


def _may_name(spelling: str, path: str) -> bool:
    """Where a command ran is not known, so a relative name may mean any file whose path ends with it."""
    if spelling.startswith("/"):
        return spelling == path
    names = [name for name in spelling.split("/") if name not in ("..", "~") and "$" not in name]
    return path.endswith("/" + "/".join(names))
