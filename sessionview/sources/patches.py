"""Diffs out of the two patch formats that agents record."""

from __future__ import annotations

import os
import re

from sessionview.model import Diff, Hunk, split_lines

_HUNK = re.compile(r"@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@")
_FILE = re.compile(r"\*\*\* (Add|Update|Delete) File: (.+)")
_ABSOLUTE = re.compile(r"[/\\~]|[A-Za-z]:[/\\]")


def absolute(path: str, cwd: str) -> str:
    return os.path.normpath(os.path.join(cwd, path)) if path and cwd and not _ABSOLUTE.match(path) else path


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
    files: list[tuple[str, list[Hunk]]] = []
    for line in split_lines(patch):
        if found := _FILE.match(line):
            first = Hunk(0, 1, []) if found[1] == "Add" else Hunk(None, None, [])
            files.append((absolute(found[2].strip(), cwd), [first]))
        elif files and line.startswith("@@"):
            files[-1][1].append(Hunk(None, None, []))
        elif files and line[:1] in " +-":
            files[-1][1][-1].lines.append(line or " ")
    return [Diff(path, [hunk for hunk in hunks if hunk.lines]) for path, hunks in files]
