"""A file's first state against its last, counting only what the session itself did."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from sessionview.changes.lines import UNKNOWN, FileLine, all_exact, text_of
from sessionview.changes.placing import pairs_of
from sessionview.changes.replay import Era, Replay
from sessionview.changes.shelf import Shelved
from sessionview.changes.steps import FileStep
from sessionview.model import Diff
from sessionview.model.alignment import Difference, differences
from sessionview.model.diffs import NO_NEWLINE, hunks_of

FileState = Literal["added", "deleted", "renamed", "modified"]

CHANGED_BETWEEN = "Something else changed this file between the edits. That change is left out."
IN_ORDER = "The edits cannot be combined with certainty, so they are shown in order."
BY_COMMAND = "A command also wrote to this file. What it did is not recorded."
REMOVED = "A command later deleted or moved this file."
BLIND = "What the file held before it was written or deleted is not recorded."


@dataclass(slots=True)
class FileChange:
    path: str
    name: str
    """From the project's directory, if the file is inside it."""
    inside: bool
    edits: list[FileStep]
    shelved: Shelved[list[Diff]] | None = None
    """Its stages, if it has any."""
    created: bool = False
    deleted: bool = False
    old_name: str = ""
    """If the file was moved."""
    notes: list[str] = field(default_factory=list)
    whole: bool = False
    """Every line of it is known."""
    added: int = 0
    removed: int = 0

    @property
    def stages(self) -> list[Diff]:
        """One, unless the edits cannot be combined."""
        return _taken_down(self.shelved) if self.shelved else []

    @property
    def state(self) -> FileState:
        if self.deleted:
            return "deleted"
        if self.created:
            return "added"
        return "renamed" if self.old_name else "modified"


@lru_cache(4)
def _taken_down(stages: Shelved[list[Diff]]) -> list[Diff]:
    """A page asks for the same file's once for each hunk."""
    return stages.read()


class _Ends(NamedTuple):
    """A file before and after some edits. An unknown line is None, and is on both sides."""

    before: list[str | None]
    after: list[str | None]
    existed: bool
    exists: bool
    whole: bool


def fill_in(change: FileChange, replay: Replay) -> list[Diff]:
    """Work out the stages of a change from its edits, which are consecutive among those of the replay.

    They are returned, for the caller to shelve or to drop.
    """
    wanted = set(change.edits)
    parts: list[_Ends | Diff] = []
    disturbed = contradicted = blind = False
    for era, following in pairwise([*replay.eras, Era()]):
        contradicted = contradicted or era.contradicts
        versions = [version for version, moment in enumerate(era.moments) if moment.step in wanted]
        if not versions:
            continue
        disturbed = disturbed or (contradicted and bool(parts)) or _was_reported_changed(era, versions)
        contradicted = False
        if era.unplaced:
            parts.append(_unplaced(change.path, [era.moments[version].step for version in versions]))
            continue
        ends = _ends(era, versions[0], _last_standing(era, versions, following))
        if era.blind and versions[0] == 0:
            existed = bool(parts) or _found_a_file(era.moments[0].step)
            blind = blind or existed
            parts.append(ends._replace(existed=existed, whole=not existed))
        elif parts and isinstance(parts[-1], _Ends) and (merged := _merged(parts[-1], ends)):
            parts[-1] = merged
        else:
            parts.append(ends)
    stages = [part if isinstance(part, Diff) else _stage(change.path, part) for part in parts]
    stages = [stage for stage in stages if stage.hunks or stage.created or stage.deleted]
    if stages:
        change.created = stages[0].created
        change.deleted = stages[-1].deleted
    change.whole = all(isinstance(part, _Ends) and part.whole for part in parts)
    for added, removed in (stage.counts for stage in stages):
        change.added += added
        change.removed += removed
    reasons = {CHANGED_BETWEEN: disturbed, IN_ORDER: _is_in_order(stages), BLIND: blind}
    change.notes = [note for note, applies in reasons.items() if applies]
    change.notes += _notes_on_commands(change, replay)
    return stages


def _found_a_file(step: FileStep) -> bool:
    written = step.diff.read() if step.diff else None
    return written is not None and (written.existed or written.deleted)


def _notes_on_commands(change: FileChange, replay: Replay) -> list[str]:
    """Of those that name the file, since its first edit."""
    since = replay.steps[replay.steps.index(change.edits[0]) :]
    named = [step for step in since if "*" not in step.path]
    notes = []
    if any(step.is_doubt and not step.removes and step.block.kind != "notice" for step in named):
        notes.append(BY_COMMAND)
    if named and named[-1].removes:
        notes.append(REMOVED)
    return notes


def _was_reported_changed(era: Era, versions: Sequence[int]) -> bool:
    """The agent saw a change between two edits, in a part of the file that no later record shows."""
    doubt = era.moments[versions[-1]].doubt
    return doubt is not None and doubt.block.kind == "notice" and doubt is not era.moments[versions[0]].doubt


def _is_in_order(stages: Sequence[Diff]) -> bool:
    return len(stages) > 1 or any(len(stage.replaced) > 1 for stage in stages)


def _last_standing(era: Era, versions: Sequence[int], following: Era) -> int:
    """The version after the last edit, unless the file was next seen as it stood before edits that were rewound."""
    rewound = next((version for version in versions if era.moments[version].step.block.abandoned), None)
    seen_next = following.file
    if rewound is not None and seen_next.ended and text_of(seen_next.first) == text_of(era.lines_at(rewound)):
        return rewound
    return versions[-1] + 1


def _ends(era: Era, first: int, last: int) -> _Ends:
    before = era.lines_at(first)
    after = era.lines_at(last)
    whole = era.file.ended and all_exact(before) and all_exact(after)
    tabs = not whole and _uses_tabs([*before, *after])
    return _Ends(_texts(before, tabs), _texts(after, tabs), era.exists_at(first), era.exists_at(last), whole)


def _uses_tabs(lines: Sequence[FileLine]) -> bool:
    starts = [line.text[:2] for line in lines if line.exact]
    return sum(start.startswith("\t") for start in starts) > starts.count("  ")


def _texts(lines: Sequence[FileLine], tabs: bool) -> list[str | None]:
    """Lines whose indentation is not known are indented as the file's others are."""
    if not tabs:
        return [None if line.text == UNKNOWN else line.text for line in lines]
    texts: list[str | None] = []
    for line in lines:
        if line.text == UNKNOWN:
            texts.append(None)
        elif not line.exact:
            depth = (len(line.text) - len(line.text.lstrip(" "))) // 2
            texts.append("\t" * depth + line.text[2 * depth :])
        else:
            texts.append(line.text)
    return texts


def _merged(earlier: _Ends, later: _Ends) -> _Ends | None:
    """Both sets of edits on the earlier state, as a rebase would have it. None if the change between is in the way."""
    if not (earlier.whole and later.whole):
        return None
    if not later.existed:
        return earlier._replace(after=later.after, exists=later.exists)
    if not earlier.exists:
        return None
    base = later.before
    lines: list[str | None] = []
    at = 0
    previous = None
    for start, stop, texts in sorted(_rewrites(base, earlier.after) | _rewrites(base, later.after)):
        if start < at or (start, stop) == previous:
            return None
        lines += [*base[at:start], *texts]
        at = stop
        previous = start, stop
    lines += base[at:]
    if not all(line and line.endswith("\n") for line in lines[:-1]):
        return None
    return earlier._replace(after=lines, exists=later.exists)


def _rewrites(old: Sequence[str | None], new: Sequence[str | None]) -> set[tuple[int, int, tuple[str | None, ...]]]:
    """Ranges of the old lines, each with what took its place."""
    return {
        (found.old_start, found.old_stop, tuple(new[found.new_start : found.new_stop]))
        for found in differences(old, new)
    }


def _stage(path: str, ends: _Ends) -> Diff:
    hunks = hunks_of(ends.before, ends.after, list(_differences(ends.before, ends.after)))
    marked = [hunk._replace(lines=list(_rows(hunk.lines))) for hunk in hunks]
    return Diff(path, marked, created=ends.exists and not ends.existed, deleted=ends.existed and not ends.exists)


def _rows(lines: Sequence[str]) -> Iterator[str]:
    for line in lines:
        yield line.removesuffix("\n")
        if not line.endswith("\n"):
            yield NO_NEWLINE


def _differences(before: Sequence[str | None], after: Sequence[str | None]) -> Iterator[Difference]:
    """Each run of known lines is compared by itself, so that no unknown line is taken for moved."""
    old_at = new_at = 0
    for old_gap, new_gap in zip(_gaps(before), _gaps(after), strict=True):
        if old_at < old_gap or new_at < new_gap:
            for old_start, old_stop, new_start, new_stop in differences(before[old_at:old_gap], after[new_at:new_gap]):
                yield Difference(old_at + old_start, old_at + old_stop, new_at + new_start, new_at + new_stop)
        old_at = old_gap + 1
        new_at = new_gap + 1


def _gaps(lines: Sequence[str | None]) -> list[int]:
    """The places of the unknown lines, and then the end."""
    unknown = [at for at, line in enumerate(lines) if line is None] if None in lines else []
    return [*unknown, len(lines)]


def _unplaced(path: str, edits: Sequence[FileStep]) -> Diff:
    """An edit whose one match lies in the text that an earlier edit wrote is folded into that."""
    pairs: list[tuple[str, str]] = []
    open_from = 0
    for diff in (edit.diff.read() for edit in edits if edit.diff):
        for old, new in pairs_of(diff):
            holders = [at for at in range(open_from, len(pairs)) if old and pairs[at][1].count(old) == 1]
            if len(holders) == 1 and not diff.everywhere:
                first, latest = pairs[holders[0]]
                pairs[holders[0]] = first, latest.replace(old, new)
            else:
                pairs.append((old, new))
        if diff.everywhere:
            open_from = len(pairs)
    return Diff(path, None, [(old, new) for old, new in pairs if old != new])
