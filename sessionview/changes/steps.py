"""What a session's blocks say of files, one file and one moment at a time."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from sys import intern

from sessionview.changes.commands import removed_files, rewritten_files
from sessionview.changes.shelf import Shelf, Shelved
from sessionview.model import Block, Call, Diff, FileView
from sessionview.model.blocks import Action
from sessionview.transcript import Thread


@dataclass(slots=True, eq=False)
class FileStep:
    """An applied edit, a sight of a file, or, with neither `diff` nor `view`, a reason to doubt what is known of it."""

    path: str
    """For a command's doubt, the file as the command names it."""
    time: float
    thread: Thread
    block: Block
    """Without its call's arguments and output."""
    prompt: Block | None
    diff: Shelved[Diff] | None = None
    view: Shelved[FileView] | None = None
    moved_from: str = ""
    is_copy: bool = False
    """The view is a copy of the file's bytes."""
    removes: bool = False
    """A command deleted or moved the file. That leaves no doubt of what it last held."""

    @property
    def is_own_edit(self) -> bool:
        """A fork's inherited edits tell what its files hold, but are its parent's work."""
        return self.diff is not None and not self.block.inherited

    @property
    def is_doubt(self) -> bool:
        return self.diff is None and self.view is None


def applied_diffs(block: Block) -> list[Diff]:
    """An edit that failed, was refused or has no result yet changed nothing."""
    call = block.call
    if not call or not call.diffs or call.output is None or (block.failed and call.action == "edit"):
        return []
    return [diff for diff in call.diffs if diff.path]


def lightened(block: Block) -> Block:
    call = block.call
    return replace(block, call=call and _bare_call(call.name, call.action))


@lru_cache(64)
def _bare_call(name: str, action: Action) -> Call:
    """Shared by thousands of steps."""
    return Call(name, action, output="")


def steps_of(block: Block, time: float, thread: Thread, prompt: Block | None, shelf: Shelf) -> Iterator[FileStep]:
    call = block.call
    if not call or call.action not in ("edit", "read", "bash"):
        return

    def step(path: str, diff: Diff | None = None, view: FileView | None = None) -> FileStep:
        made = FileStep(intern(posixpath.normpath(path)), time, thread, lightened(block), prompt)
        if diff:
            made.diff = shelf.put(diff)
            made.moved_from = diff.moved_from
        elif view:
            made.view = shelf.put(view)
            made.is_copy = view.raw
        return made

    if diffs := applied_diffs(block):
        yield from (step(diff.path, diff=diff) for diff in diffs)
    elif call.action == "bash" and call.status != "refused":
        command = block.text.removeprefix("!")
        yield from map(step, rewritten_files(command, call.output or ""))
        if not block.failed:
            yield from (replace(step(path), removes=True) for path in removed_files(command))
    elif call.action == "read" and call.viewed and not block.failed:
        yield step(block.text, view=call.viewed)
    elif call.action == "read" and block.kind == "notice":
        yield step(block.text)
    elif call.action == "read" and call.output is not None and not block.failed:
        yield step(block.text, view=FileView(""))
