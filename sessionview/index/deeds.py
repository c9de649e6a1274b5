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
    amends: bool = False
    """The commit takes the place of the one before it."""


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
        deeds = [Deed(entry.time, "commit", commit.subject, commit.hash, amends=commit.amends) for commit in commits]
        if block.pull_request:
            deeds.append(Deed(entry.time, "pull_request", block.pull_request, block.pull_request.rpartition("/")[2]))
        return deeds
    if block.call and block.call.diffs and (entry.added or entry.removed):
        if len(block.call.diffs) == 1:
            return [Deed(entry.time, "edit", block.call.diffs[0].path, "", entry.added, entry.removed)]
        return [Deed(entry.time, "edit", diff.path, "", *diff.counts) for diff in block.call.diffs]
    return []


def standing(deeds: list[Deed]) -> list[Deed]:
    """A session's deeds without the commits that were amended, and with only the first link to each pull request."""
    kept: list[Deed] = []
    linked = set()
    last_commit = None
    for deed in deeds:
        if deed.kind == "pull_request":
            if deed.text in linked:
                continue
            linked.add(deed.text)
        elif deed.kind == "commit":
            if deed.amends and last_commit is not None:
                amended = kept.pop(last_commit)
                deed = deed._replace(text=deed.text or amended.text)
            last_commit = len(kept)
        kept.append(deed)
    return kept
