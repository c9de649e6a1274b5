"""The commits and pull requests that a shell call made, from its command and its output. For all agents."""

from __future__ import annotations

import re

from sessionview.model.blocks import Commit
from sessionview.sources.shell import SimpleCommand, simple_commands

_MENTION = re.compile(r" commit(?![\w-])")
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_ANNOUNCED = re.compile(r"^\[(?:detached HEAD|[^\s\]]++)(?: \(root-commit\))? ([0-9a-f]{7,64})\] (.*)", re.MULTILINE)
_LISTED = re.compile(r"^([0-9a-f]{7,64}) (?:\([^)\n]*+\) )?(.*)", re.MULTILINE)
_MESSAGE_FLAG = re.compile(r"-[aqnsv]*m|--message")
_NOT_MADE = (
    "nothing to commit",
    "nothing added to commit",
    "no changes added to commit",
    "Aborting commit",
    "failed to write commit",
    "FAILED: git commit",
    "Command running in background",
)
_PULL_REQUEST = re.compile(r"^ ?https://[\w.:-]{1,200}/[\w./-]{1,400}/(?:pull|merge_requests)/\d+", re.MULTILINE)


def commits(command: str, output: str, *, failed: bool) -> list[Commit]:
    """A commit that git announced counts even if a later part of the command failed."""
    if not _MENTION.search(command):
        return []
    runs = [run for run in map(_git_arguments, simple_commands(command)) if _makes_commit(run.words)]
    if not runs:
        return []
    output = _COLOUR.sub("", output)
    if announced := _ANNOUNCED.findall(output):
        amends = all("--amend" in run.words for run in runs)
        return [Commit(name, subject.strip(), amends) for name, subject in announced]
    if failed or any(sign in output for sign in _NOT_MADE):
        return []
    listed = {subject.strip(): name for name, subject in reversed(_LISTED.findall(output))}
    quiet = []
    for run in runs:
        subject = _message(run).strip().partition("\n")[0].strip()
        quiet.append(Commit(listed.get(subject, ""), subject, "--amend" in run.words))
    return quiet


def opened_pull_request(command: str, output: str) -> str:
    is_opening = "gh pr create" in command or "glab mr create" in command
    found = _PULL_REQUEST.search(output) if is_opening else None
    return found[0].strip() if found else ""


def _git_arguments(command: SimpleCommand) -> SimpleCommand:
    """A git command from its subcommand on. It has no words if it is another program's."""
    words = command.words
    if words[0].rpartition("/")[2] != "git":
        return SimpleCommand()
    at = 1
    while at < len(words) and words[at].startswith("-"):
        at += 2 if words[at] in ("-C", "-c") else 1
    return SimpleCommand(words[at:], command.document)


def _makes_commit(words: list[str]) -> bool:
    return words[:1] == ["commit"] and {"--dry-run", "--help", "-h"}.isdisjoint(words)


def _message(commit: SimpleCommand) -> str:
    for word, following in zip(commit.words, [*commit.words[1:], ""], strict=True):
        if _MESSAGE_FLAG.fullmatch(word):
            return following
        if word.startswith(("--message=", "-m")):
            return word.removeprefix("--message=").removeprefix("-m")
    return commit.document
