"""The commits and pull requests that a shell command made, from the command and what it printed."""

from __future__ import annotations

import re

from sessionview.model.blocks import Commit

_LOOK_AROUND = 400
_COMMIT = re.compile(r"git(?: +(?:-[Cc] +\S{1,400}|--\S{1,400})){0,8} +commit(?![\w-])")
_COMMAND_BREAK = re.compile(r"[;&|({\n]")
_COMMAND_PREFIX = re.compile(r"""\s*+(?:(?:then|do|else|time|env|\w++=(?:"[^"]*"|'[^']*'|\S*+))\s++)*+""")
_REPORTED = re.compile(r"(?m)^\[[^\[\]\n]{1,300} ([0-9a-f]{7,64})\] (.*)")
_HERE_DOCUMENT = re.compile(r"""<<-? ?['"]?\w+['"]?[^\n]*\n\s*(.+)""")
_MESSAGE = re.compile(r""" (?:-[a-z]{0,4}m|--message)[ =]?(?:"([^"\n]+)|'([^'\n]+)|([^\s;&|]+))""")
_PULL_REQUEST = re.compile(r"(?m)^https://[\w.-]{1,200}/[\w.-]{1,200}/[\w.-]{1,200}/pull/\d+")


def commits(command: str, output: str, *, failed: bool) -> list[Commit]:
    """What git reported. For a quiet commit in a command that succeeded, only the subject is known."""
    subjects = [_subject(arguments) for arguments in _commit_arguments(command)]
    if not subjects:
        return []
    reported = [Commit(name, subject.strip()) for name, subject in _REPORTED.findall(output)]
    if reported or failed or "nothing to commit" in output or "no changes added to commit" in output:
        return reported
    return [Commit("", subject) for subject in subjects]


def opened_pull_request(command: str, output: str) -> str:
    found = _PULL_REQUEST.search(output) if "gh pr create" in command else None
    return found[0] if found else ""


def _commit_arguments(command: str) -> list[str]:
    """The text after each `git commit` that stands where a command starts."""
    arguments = []
    for found in _COMMIT.finditer(command):
        before = _COMMAND_BREAK.split(command[max(found.start() - _LOOK_AROUND, 0) : found.start()])[-1]
        after = command[found.end() : found.end() + _LOOK_AROUND]
        if _COMMAND_PREFIX.fullmatch(before) and "--dry-run" not in after.partition("\n")[0]:
            arguments.append(after)
    return arguments


def _subject(arguments: str) -> str:
    first_line = arguments.partition("\n")[0]
    found = _HERE_DOCUMENT.search(arguments) if "<<" in first_line else _MESSAGE.search(first_line)
    return "".join(found.groups("")).strip() if found else ""
