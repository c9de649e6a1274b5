"""A whole file as it stood at some point in a session: byte for byte, or not at all."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from sessionview.changes.gathering import SessionChanges
from sessionview.changes.lines import UNKNOWN, FileLine, all_exact, text_of
from sessionview.changes.patch import encoded
from sessionview.changes.replay import Era
from sessionview.changes.steps import FileStep
from sessionview.history import History
from sessionview.model import Problem, Session
from sessionview.text import one_line

NAMED_GAPS = 3


class Version(NamedTuple):
    path: str
    data: bytes
    session: Session
    time: float


class NotWhole(Problem):
    """The records do not hold the version that was asked for."""

    def __init__(self, missing: str, whole: str) -> None:
        super().__init__(f"{missing}; {whole or 'no version in this session is whole'}")
        self.missing = missing
        self.whole = whole
        """Which version is whole instead, if any."""


class _Point(NamedTuple):
    """Just before or just after one of an era's steps."""

    era: Era
    place: int
    before: bool

    @property
    def version(self) -> int:
        return self.place if self.before else self.place + 1

    @property
    def step(self) -> FileStep:
        return self.era.moments[self.place].step


class FileVersions:
    """One file's versions in one session. Each method raises NotWhole unless every byte is on record."""

    def __init__(self, changes: SessionChanges, path: str) -> None:
        self.changes = changes
        self.path = path
        eras = changes.replay(path).eras
        self._points = [_Point(era, at, False) for era in eras for at in range(len(era.moments))]
        if not self._points:
            raise Problem(f"session {changes.session.id[:8]} has no record of what {path} held")

    @property
    def was_edited(self) -> bool:
        return any(point.step.is_own_edit for point in self._points)

    def as_left(self) -> Version:
        return self._version(self._points[-1])

    def as_found(self) -> Version:
        """Just before the session's first edit, or else as it first saw the file."""
        edits = (point._replace(before=True) for point in self._points if point.step.is_own_edit)
        return self._version(next(edits, self._points[0]))

    def at(self, block_id: str, before: bool = False) -> Version:
        for point in self._points:
            if point.step.block.id == block_id:
                return self._version(point._replace(before=before))
        raise Problem(f"block {block_id} did not read or change {self.path}")

    def _version(self, point: _Point) -> Version:
        lines = point.era.lines_at(point.version)
        if missing := self._missing(point, lines):
            raise NotWhole(f"{self.path} {missing}", self._nearest_whole(point))
        return Version(self.path, encoded(text_of(lines)), self.changes.session, point.step.time)

    def _missing(self, point: _Point, lines: list[FileLine]) -> str:
        era, version = point.era, point.version
        if era.unplaced:
            return "is known only from edits whose place in it is not recorded"
        if era.blind and version == 0:
            return "was written over, and what it held is not recorded"
        if not era.exists_at(version):
            return "did not exist then" if point.before else "had been deleted"
        if not (era.file.ended and all_exact(lines)):
            return f"is only partly recorded: {_gaps(lines, era.file.ended)}"
        latest = era.moments[version - 1] if version else None
        if (latest and latest.whole and not latest.doubt) or self._is_shown_later(point):
            return ""
        if latest and latest.doubt:
            return f"may have been changed, in a way that is not recorded, {_cause(latest.doubt)}"
        return "was recorded whole only later, and a command may have changed it in between"

    def _is_shown_later(self, point: _Point) -> bool:
        """Whether undoing the edits up to the next whole record gives this version, with nothing else in between."""
        for moment in point.era.moments[point.version :]:
            if moment.step.is_doubt:
                return False
            if moment.shows_before or moment.whole:
                is_sound = moment.shows_before or not (moment.doubt or _writes_whole(moment.step))
                at_once = moment.step is point.step
                return is_sound and (at_once or not self.changes.ran_command(point.step.time, moment.step.time))
        return False

    def _nearest_whole(self, wanted: _Point) -> str:
        for point in self._alternatives(wanted):
            when = f"{datetime.fromtimestamp(point.step.time):%Y-%m-%d %H:%M}"
            side, flag = ("before", " --before") if point.before else ("after", "")
            choice = f"--session {self.changes.session.id[:8]} --at {point.step.block.id}{flag}"
            return f"it is whole {side} the {_kind(point.step)} of {when} (cat {choice})"
        return ""

    def _alternatives(self, wanted: _Point) -> Iterator[_Point]:
        """Whole versions: earlier ones from the latest back, then later ones."""
        place = self._points.index(wanted._replace(before=False))
        for point in [*reversed(self._points[: place + 1]), *self._points[place + 1 :]]:
            moment = point.era.moments[point.place]
            if moment.whole and moment.exists and not moment.doubt:
                yield point
            elif moment.shows_before and _is_whole(point.era, point.place):
                yield point._replace(before=True)


def version_at(history: History, session: Session, block_id: str, path: str = "") -> Version:
    """The file just after a block that read or edited it. Of several, the one whose path ends most like `path`."""
    changes = SessionChanges.whole(history, session, posixpath.basename(path))
    paths = changes.paths_of(block_id)
    if not paths:
        raise Problem("this call neither read nor changed a file")
    likeliest = max(paths, key=lambda known: len(posixpath.commonprefix([known[::-1], path[::-1]])))
    return FileVersions(changes, likeliest).at(block_id)


def _is_whole(era: Era, version: int) -> bool:
    return era.exists_at(version) and all_exact(era.lines_at(version))


def _writes_whole(step: FileStep) -> bool:
    return step.diff is not None and step.diff.read().whole


def _kind(step: FileStep) -> str:
    if step.diff:
        return "edit"
    return "checkpoint" if step.is_copy else "read"


def _cause(doubt: FileStep) -> str:
    if doubt.block.kind == "notice":
        return "by another program"
    return f"by the command `{one_line(doubt.block.text, 60)}`"


def _gaps(lines: list[FileLine], ended: bool) -> str:
    gaps = []
    number = 1
    for is_known, run in groupby(lines, lambda line: line.text != UNKNOWN):
        length = len(list(run))
        if not is_known:
            gaps.append(f"{number}-{number + length - 1}" if length > 1 else str(number))
        number += length
    if not ended:
        gaps.append(f"any after {len(lines)}")
    if not lines:
        return "all its lines are missing"
    if not gaps:
        return "some lines are known only from a patch, which turns tabs into spaces"
    if len(gaps) > NAMED_GAPS + 1:
        gaps[NAMED_GAPS:] = [f"{len(gaps) - NAMED_GAPS} more ranges"]
    return f"missing lines: {', '.join(gaps)}"
