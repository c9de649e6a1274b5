"""What was done in a session, small enough to be read for a whole history at once."""

from __future__ import annotations

from typing import Literal, NamedTuple

from sessionview.index.segments import Entry
from sessionview.model import Block
from sessionview.sources.titles import HOUSEKEEPING_COMMANDS

PROMPT_LENGTH = 300


class Deed(NamedTuple):
    time: float
    kind: Literal["prompt", "commit", "pull_request", "edit"]
    text: str
    """The start of a prompt or a command, a commit's subject, a pull request's address, or an edited path."""
    ref: str = ""
    """A commit's hash, or a pull request's number."""
    added: int = 0
    removed: int = 0


def asks_for_work(command: str) -> bool:
    """Whether it is a slash command that does more than steer the client."""
    return command.startswith("/") and command.partition(" ")[0] not in HOUSEKEEPING_COMMANDS


def deeds_of(block: Block, entry: Entry) -> list[Deed]:
    """This is asked of every block while indexing. Rewound prompts and a fork's copies are left out later."""
    if block.kind == "prompt":
        return [Deed(entry.time, "prompt", entry.text[:PROMPT_LENGTH])]
    if block.kind == "command" and asks_for_work(block.text):
        return [Deed(entry.time, "prompt", block.text[:PROMPT_LENGTH])]
    if entry.committed or block.pull_request:
        commits = block.call.commits if block.call else ()
        deeds = [Deed(entry.time, "commit", commit.subject, commit.hash) for commit in commits]
        if block.pull_request:
            deeds.append(Deed(entry.time, "pull_request", block.pull_request, block.pull_request.rpartition("/")[2]))
        return deeds
    if block.call and block.call.diffs and (entry.added or entry.removed):
        if len(block.call.diffs) == 1:
            return [Deed(entry.time, "edit", block.call.diffs[0].path, "", entry.added, entry.removed)]
        return [Deed(entry.time, "edit", diff.path, "", *diff.counts) for diff in block.call.diffs]
    return []
