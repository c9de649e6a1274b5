"""Diffs out of the two patch formats that agents record."""

from __future__ import annotations

import os
import re

from sessionview.model import Diff, Hunk, split_lines

_HUNK = re.compile(r"@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@")
_FILE = re.compile(r"\*\*\* (Add|Update|Delete) File: (.+)")
_MOVE = "*** Move to: "
_ABSOLUTE = re.compile(r"[/\\~]|[A-Za-z]:[/\\]")


def absolute(path: str, cwd: str) -> str:
    if not path or not cwd or _ABSOLUTE.match(path):
        return path
    return os.path.normpath(os.path.join(cwd, path))


def unified(patch: str) -> list[Hunk]:
    """The hunks of one file's unified diff."""
    hunks: list[Hunk] = []
    for line in split_lines(patch):
        if line.startswith("@@") and (found := _HUNK.match(line)):
            hunks.append(Hunk(int(found[1]), int(found[2]), []))
        elif hunks and line[:1] in " +-\\":
            hunks[-1].lines.append(line or " ")
    return hunks


def enveloped(patch: str, cwd: str) -> list[Diff]:
    """The files of a `*** Begin Patch` text. It has no line numbers."""
    diffs: list[Diff] = []
    hunks: list[Hunk] = []
    for line in split_lines(patch):
        if found := _FILE.match(line):
            verb = found[1]
            hunks = [Hunk(0, 1, []) if verb == "Add" else Hunk(None, None, [])]
            diffs.append(Diff(absolute(found[2].strip(), cwd), hunks, created=verb == "Add", deleted=verb == "Delete"))
        elif not diffs:
            continue
        elif line.startswith(_MOVE):
            diffs[-1].moved_from = diffs[-1].path
            diffs[-1].path = absolute(line.removeprefix(_MOVE).strip(), cwd)
        elif line.startswith("@@"):
            hunks.append(Hunk(None, None, []))
        elif line[:1] in " +-":
            hunks[-1].lines.append(line or " ")
    for diff in diffs:
        diff.recorded = [hunk for hunk in diff.hunks if hunk.lines]
    return diffs
