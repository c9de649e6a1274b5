"""What a session's blocks say of files, one file and one moment at a time."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sessionview.changes.commands import removed_files, rewritten_files
from sessionview.changes.shelf import Shelf, Shelved
from sessionview.model import Block, Call, Diff, FileView, Hunk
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
    diff: Diff | None = None
    """Without its texts, which `full_diff` gives."""
    view: FileView | None = None
    """Without its text."""
    shelved: Shelved | None = None
    """The texts that were taken out of the diff or the view."""
    removes: bool = False
    """A command deleted or moved the file. That leaves no doubt of what it last held."""

    def full_diff(self) -> Diff | None:
        if not self.diff or not self.shelved:
            return None
        original, replaced, hunks = self.shelved.read()
        recorded = hunks and list(map(Hunk._make, hunks))
        return replace(self.diff, original=original, replaced=replaced, recorded=recorded)

    def full_view(self) -> FileView | None:
        return self.view._replace(text=self.shelved.read()) if self.view and self.shelved else None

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
    return replace(block, call=call and Call(call.name, call.action, output=""))


def steps_of(block: Block, time: float, thread: Thread, prompt: Block | None, shelf: Shelf) -> Iterator[FileStep]:
    call = block.call
    if not call or call.action not in ("edit", "read", "bash"):
        return

    def step(path: str, diff: Diff | None = None, view: FileView | None = None) -> FileStep:
        made = FileStep(posixpath.normpath(path), time, thread, lightened(block), prompt)
        if diff:
            hunks = diff.recorded and list(map(tuple, diff.recorded))
            made.diff = replace(diff, original=None, replaced=[], recorded=None, _compared=None)
            made.shelved = shelf.put((diff.original, diff.replaced, hunks))
        elif view:
            made.view = view._replace(text="")
            made.shelved = shelf.put(view.text)
        return made

    if diffs := applied_diffs(block):
        yield from (step(diff.path, diff=diff) for diff in diffs)
    elif call.action == "bash" and call.status != "refused":
        command = block.text.removeprefix("!")
        yield from map(step, rewritten_files(command))
        if not block.failed:
            yield from (replace(step(path), removes=True) for path in removed_files(command))
    elif call.action == "read" and call.viewed and not block.failed:
        yield step(block.text, view=call.viewed)
    elif call.action == "read" and block.kind == "notice":
        yield step(block.text)
    elif call.action == "read" and call.output is not None and not block.failed:
        yield step(block.text, view=FileView(""))
