"""One file's steps, played in order on what is known of it.

Other programs change files between edits. When a record contradicts what is known, one era ends and the next starts
from that record alone. So does an edit that cannot be placed, after which no line number can be trusted.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from sessionview.changes import crlf, placing
from sessionview.changes.lines import (
    MOST_LINES,
    FileLine,
    KnownFile,
    SeenLines,
    Splice,
    all_exact,
    exact_lines,
    spliced,
    text_of,
)
from sessionview.changes.shelf import Shelved
from sessionview.changes.steps import FileStep
from sessionview.changes.undoing import learn_by_undoing
from sessionview.model import Diff, FileView


class Moment(NamedTuple):
    """A step, and how the file stood after it."""

    step: FileStep
    splices: Sequence[Splice]
    exists: bool
    whole: bool
    """The records up to here show every line."""
    doubt: FileStep | None
    """What may have changed the file since it was last seen whole."""
    shows_before: bool
    """The step holds the whole file as it stood just before."""


@dataclass(slots=True, eq=False)
class Era:
    """A series of steps with no sign of an unrecorded change. Version n is the file after n of them."""

    file: KnownFile = field(default_factory=KnownFile)
    moments: list[Moment] = field(default_factory=list)
    existed: bool = True
    contradicts: bool = False
    """It starts because something else changed the file."""
    blind: bool = False
    """Its first step wrote over, or deleted, text that is not known."""
    unplaced: bool = False
    """Its steps are edits whose place in the file is not known. It has no lines."""

    def lines_at(self, version: int) -> list[FileLine]:
        if version == len(self.moments):
            return list(self.file.lines)
        return spliced(self.file.first, chain.from_iterable(moment.splices for moment in self.moments[:version]))

    def exists_at(self, version: int) -> bool:
        return self.moments[version - 1].exists if version else self.existed


class Replay:
    def __init__(self, has_crlf: bool = False) -> None:
        self.steps: list[FileStep] = []
        self.eras = [Era()]
        self._last_edit: FileStep | None = None
        self._crlf = has_crlf
        """A copy of the file has shown that its lines end so, which an agent's records may hide."""

    @classmethod
    def for_steps(cls, steps: Sequence[FileStep]) -> Replay:
        """An empty replay, ready to play these."""
        copies = (step.view.read().text for step in steps if step.view and step.is_copy)
        return cls(crlf.is_used_in(next(copies, "")))

    def play(self, step: FileStep) -> None:
        self.steps.append(step)
        if step.diff:
            self._last_edit = step
            self._edit(step, self._diff_of(step.diff))
        elif step.view:
            self._view(step, step.view.read())
        elif self._is_news(step):
            self._record(step)

    @property
    def _file(self) -> KnownFile:
        return self.eras[-1].file

    def _is_news(self, doubt: FileStep) -> bool:
        """A formatter of whole trees leaves alone what nobody edited. A thread is also told of other threads' edits."""
        if doubt.removes or not self._file.lines:
            return False
        if doubt.block.kind == "notice":
            return self._last_edit is None or self._last_edit.thread == doubt.thread
        return self._last_edit is not None or "*" not in doubt.path

    def _view(self, step: FileStep, view: FileView) -> None:
        if view.raw:
            self._crlf = crlf.is_used_in(view.text)
        elif self._crlf and "\r" not in view.text:
            view = view._replace(text=crlf.text_for(view.text))
        if view.whole:
            self._see_whole(view.text)
        elif view.text and view.first_line <= MOST_LINES:
            self._see([SeenLines.of(view)])
        self._record(step, shows_before=view.whole)

    def _edit(self, step: FileStep, diff: Diff) -> None:
        original = _original_of(diff)
        if original is not None:
            self._see_whole(original, exists=not diff.created)
        if diff.deleted:
            self._overwrite(step, "", original is not None, exists=False)
        elif diff.whole and diff.replaced:
            self._write(step, diff, original is not None)
        elif (splices := self._place(diff, original is not None)) is not None:
            self._record(step, splices, shows_before=original is not None)
        else:
            self._leave_unplaced(step)

    def _write(self, step: FileStep, diff: Diff, has_original: bool) -> None:
        """Without the original, the hunks and the new text together tell what was there."""
        text = diff.replaced[0][1]
        self._crlf = False
        original = None if has_original else placing.unpatched(text, diff)
        if original is not None:
            self._see([SeenLines(0, original, to_end=True)])
        self._overwrite(step, text, has_original or original is not None, exists=True)

    def _overwrite(self, step: FileStep, text: str, has_original: bool, exists: bool) -> None:
        if not has_original and not self._file.is_whole:
            self._start(Era(blind=True))
            self._file.ended = True
        splices = [Splice(0, len(self._file.lines), exact_lines(text))]
        self._file.lines = list(splices[0].lines)
        self._add_moment(step, splices, exists, shows_before=has_original, shows_after=True)

    def _place(self, diff: Diff, has_original: bool) -> list[Splice] | None:
        sides = placing.sides_of(diff)
        old_sides = [old for old, _ in sides]
        disagrees = not all(map(self._file.agrees_with, old_sides))
        if disagrees and (has_original or placing.is_abridged(self._file, diff, old_sides)):
            sides = []
        elif sides:
            self._see(old_sides)
        if not diff.replaced and not diff.recorded:
            return [] if diff.created or diff.moved_from else None
        if diff.replaced or not sides:
            splices = placing.by_text(self._file, diff, sides)
            if splices is not None or not sides:
                return splices
        return placing.by_hunks(self._file.lines, sides)

    def _leave_unplaced(self, step: FileStep) -> None:
        if not self.eras[-1].unplaced:
            self._start(Era(unplaced=True))
        self._record(step)

    def _see_whole(self, text: str, exists: bool = True) -> None:
        era = self.eras[-1]
        if era.moments and exists != era.exists_at(len(era.moments)):
            self._start(Era(contradicts=bool(self._file.lines) or self._file.ended))
        if not (self._file.is_whole and text_of(self._file.lines) == text):
            self._see([SeenLines.of(FileView(text, whole=True))])
        if not self.eras[-1].moments:
            self.eras[-1].existed = exists

    def _see(self, passages: Sequence[SeenLines]) -> None:
        if self.eras[-1].unplaced:
            self._start(Era())
        elif not all(map(self._file.agrees_with, passages)):
            self._start(Era(contradicts=True))
        was_whole = self._file.is_whole
        for passage in passages:
            self._file.learn(passage)
        if not was_whole and self._file.is_whole:
            self._learn_backwards()

    def _learn_backwards(self) -> None:
        era = self.eras[-1]
        versions = [era.file.first]
        edits = [moment for moment in era.moments if moment.splices]
        for moment in edits:
            versions.append(spliced(versions[-1], moment.splices))
        for moment in reversed(edits):
            after = versions.pop()
            if moment.step.diff and all_exact(after) and not all_exact(versions[-1]):
                learn_by_undoing(self._diff_of(moment.step.diff), versions[-1], after)

    def _diff_of(self, shelved: Shelved[Diff]) -> Diff:
        diff = shelved.read()
        return crlf.diff_for(diff) if self._crlf else diff

    def _start(self, era: Era) -> None:
        if not self.eras[-1].moments:
            era.contradicts = self.eras.pop().contradicts
        self.eras.append(era)

    def _record(self, step: FileStep, splices: Sequence[Splice] = (), shows_before: bool = False) -> None:
        era = self.eras[-1]
        if splices:
            self._file.lines = spliced(self._file.lines, splices)
        exists = step.diff is not None or era.exists_at(len(era.moments))
        self._add_moment(step, splices, exists, shows_before, shows_after=shows_before)

    def _add_moment(
        self, step: FileStep, splices: Sequence[Splice], exists: bool, shows_before: bool, shows_after: bool
    ) -> None:
        moments = self.eras[-1].moments
        doubt = moments[-1].doubt if moments and not shows_after else None
        if step.is_doubt:
            doubt = doubt or step
        moments.append(Moment(step, splices, exists, self._file.is_whole, doubt, shows_before))


def _original_of(diff: Diff) -> str | None:
    if diff.created:
        return ""
    if diff.original is None and diff.whole and diff.replaced:
        return diff.replaced[0][0] or None
    return diff.original
