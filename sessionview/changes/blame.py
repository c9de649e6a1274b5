"""The edit behind each line of a file on disk, from the history alone."""

from __future__ import annotations

import os
import posixpath
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from sessionview.changes.gathering import SessionChanges
from sessionview.changes.lines import text_of
from sessionview.changes.locating import calls_ending, ends_with, name_in_project
from sessionview.changes.matching import BlamedText, SessionWriting
from sessionview.changes.steps import applied_diffs, lightened
from sessionview.history import History
from sessionview.index.lookups import FileCall, prompts_in
from sessionview.model import Block, Diff, Problem, Session, split_lines
from sessionview.transcript import Thread

LARGEST_FILE = 16 << 20
CLOCK_SLACK = 2
"""Some file systems round a file's time down by up to so many seconds."""


@dataclass(slots=True, eq=False)
class Edit:
    """An edit that may have written some of the file."""

    session: Session
    thread: Thread
    block: Block
    time: float
    diff: Diff
    prompt: str = ""


class Blame(NamedTuple):
    path: Path
    lines: list[str]
    edits: list[Edit | None]
    """The one that wrote each line."""


def last_editor(history: History, path: Path) -> Session | None:
    """The last session to edit a file that this one may be."""
    calls = _edit_calls(history, "/" + name_in_project(history, path.resolve()), inf)
    return history.sessions[max(calls, key=attrgetter("entry.time")).session] if calls else None


def blame(history: History, path: Path) -> Blame:
    real = path.resolve()
    lines, modified = _read(path)
    edits = candidates(history, name_in_project(history, real), modified + CLOCK_SLACK)
    origins = attribute(lines, [_against_earlier_text(history, edit) for edit in edits], str(real))
    _add_prompts(history, set(filter(None, origins)))
    return Blame(real, lines, origins)


def attribute(lines: Sequence[str], edits: Iterable[Edit], own_path: str) -> list[Edit | None]:
    """The last edit to write a line has it, but a file that is written afresh keeps its lines' earlier origins."""
    text = BlamedText(lines)
    origins: list[Edit | None] = [None] * len(lines)
    writings: dict[str, SessionWriting] = defaultdict(SessionWriting)
    sides = [(edit, writings[edit.session.key].add(hunk)) for edit in edits for hunk in edit.diff.hunks]
    for writing in writings.values():
        writing.settle()
    for edit, side in sides:
        diff = edit.diff
        is_afresh = (diff.whole or diff.created) and not diff.hunks[0].old_length
        for index in text.written_by(side, is_fragment=diff.recorded is None and not diff.whole):
            earlier = origins[index]
            if not earlier or not is_afresh or earlier.diff.path != diff.path == own_path:
                origins[index] = edit
    return origins


def candidates(history: History, name: str, latest: float) -> list[Edit]:
    """The applied edits, oldest first, of any file that has this path in its project."""
    ending = "/" + name
    by_part: dict[tuple[str, str], list[FileCall]] = {}
    for call in _edit_calls(history, ending, latest):
        by_part.setdefault((call.source.key, call.path), []).append(call)
    edits = [edit for calls in by_part.values() for edit in _fetched(history, calls, ending)]
    return sorted(edits, key=attrgetter("time"))


def _read(path: Path) -> tuple[list[str], float]:
    try:
        if not path.is_file():
            raise Problem(f"{path} is not a file" if os.path.lexists(path) else f"{path}: no such file")
        stat = path.stat()
        if stat.st_size > LARGEST_FILE:
            raise Problem(f"{path} is over {LARGEST_FILE >> 20} MB, too large to blame")
        data = path.read_bytes()
    except OSError as error:
        raise Problem(f"cannot read {path}: {error.strerror}") from None
    if b"\0" in data:
        raise Problem(f"{path} is not a text file")
    return [line.removesuffix("\r") for line in split_lines(data.decode("utf-8-sig", "replace"))], stat.st_mtime


def _edit_calls(history: History, ending: str, latest: float) -> list[FileCall]:
    """Of a call's copies in forks, the original."""
    calls: dict[str, FileCall] = {}
    for call in sorted(calls_ending(history, ending), key=attrgetter("entry.inherited")):
        entry = call.entry
        if entry.action != "read" and entry.time <= latest and call.session in history.sessions:
            calls.setdefault(entry.key or entry.id, call)
    return list(calls.values())


def _fetched(history: History, calls: Sequence[FileCall], ending: str) -> Iterator[Edit]:
    """From one part."""
    part = calls[0]
    entries = {call.entry.id: call.entry for call in calls}
    try:
        blocks = part.source.fetch(part.path, {name: entry.spans for name, entry in entries.items()})
    except OSError:
        return
    for block in blocks:
        entry = entries[block.id]
        thread = Thread(part.source, part.path, entry.thread)
        for diff in applied_diffs(block):
            if ends_with(diff.path, ending):
                yield Edit(history.sessions[part.session], thread, lightened(block), entry.time, diff)


def _against_earlier_text(history: History, edit: Edit) -> Edit:
    """A whole file that is written without its original is compared with what the session knew to be there."""
    diff = edit.diff
    if not diff.whole or diff.recorded or diff.created or not diff.replaced or diff.replaced[0][0]:
        return edit
    written = diff.replaced[0][1]
    if diff.original is not None:
        return replace(edit, diff=Diff(diff.path, None, [(diff.original, written)], whole=True))
    changes = SessionChanges.whole(history, edit.session, posixpath.basename(diff.path))
    was_there = diff.existed
    for era in changes.replay(posixpath.normpath(diff.path)).eras:
        for index, moment in enumerate(era.moments):
            if moment.step.block.id != edit.block.id:
                was_there = was_there or not moment.step.is_doubt
            elif index or not era.blind:
                return replace(edit, diff=Diff(diff.path, None, [(text_of(era.lines_at(index)), written)], True))
            elif not was_there:
                return edit
    return replace(edit, diff=Diff(diff.path, []))


def _add_prompts(history: History, edits: Iterable[Edit]) -> None:
    """A subagent works on the prompt that started it, whatever the user has asked since."""
    by_session: dict[str, list[Edit]] = defaultdict(list)
    for edit in edits:
        by_session[edit.session.key].append(edit)
    for own_edits in by_session.values():
        parts = history.parts(own_edits[0].session)
        prompts = prompts_in(history.index, parts[""].id) if "" in parts else []
        starts = {part.path: part.facts.started for name, part in parts.items() if name}
        for edit in own_edits:
            earlier = bisect_right(prompts, starts.get(edit.thread.path) or edit.time, key=attrgetter("time"))
            edit.prompt = prompts[earlier - 1].text if earlier else ""
