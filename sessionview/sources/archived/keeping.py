"""Bringing one file of the archive up to date without losing anything that it held. Call these under the lock.

`root` is the folder that has `projects/` and `superseded/` in it.
"""

from __future__ import annotations

import os
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from sessionview.sources.archived import disk
from sessionview.sources.archived.joining import joined
from sessionview.sources.base import find_files

PROBE = 4096


def is_current(original: os.stat_result, copy: str | Path) -> bool:
    """A copy carries its original's time, and is larger only where it holds what the original has lost."""
    try:
        stat = os.stat(copy)
    except OSError:
        return False
    return stat.st_mtime_ns == original.st_mtime_ns and stat.st_size >= original.st_size


def only_grew(original: str, copy: str) -> bool:
    """A quick look at whether the original has the end of its copy in the same place."""
    with open(original, "rb") as theirs, open(copy, "rb") as ours:
        start = max(os.fstat(ours.fileno()).st_size - PROBE, 0)
        ours.seek(start)
        theirs.seek(start)
        return theirs.read(PROBE).startswith(ours.read(PROBE))


def keep(original: BinaryIO, copy: Path, root: Path) -> bool:
    """Make `copy` hold all of the original, and say whether that changed it."""
    stat = os.fstat(original.fileno())
    changed = True
    if not copy.exists():
        disk.write(original, copy)
    elif disk.agree(original, copy):
        changed = disk.extend(original, copy)
    else:
        changed = _keep_rewritten(original, copy, root)
    disk.copy_times(stat, copy)
    return changed


def _keep_rewritten(original: BinaryIO, copy: Path, root: Path) -> bool:
    content = original
    if copy.suffix == ".jsonl":
        original.seek(0)
        if whole := joined(copy.read_bytes(), original.read()):
            content = BytesIO(whole)
            if disk.agree(content, copy):
                return disk.extend(content, copy)
    with disk.drafted(content, copy):
        _supersede(copy, copy, root)
    return True


def mirror(original: BinaryIO, copy: Path) -> None:
    """For a file that is edited in place, of which only the latest version matters."""
    stat = os.fstat(original.fileno())
    disk.write(original, copy)
    disk.copy_times(stat, copy)


def absorb(older: Path, copy: Path, root: Path) -> None:
    """Make `copy` hold what an older copy in another place does, so that the older one can go."""
    if not copy.exists():
        disk.duplicate(older, copy)
        return
    with older.open("rb") as content:
        if disk.agree(content, copy):
            disk.extend(content, copy)
            return
    _supersede(older, copy, root)
    if copy.suffix == ".jsonl":
        take_back(older.read_bytes(), copy)


def take_back(older: bytes, copy: Path) -> None:
    """Add the messages of an older version that the copy lacks."""
    stat = copy.stat()
    if whole := joined(older, copy.read_bytes()):
        disk.write(BytesIO(whole), copy)
        disk.copy_times(stat, copy)


def _supersede(version: Path, copy: Path, root: Path) -> None:
    """Set a version of `copy` aside, with a session's subagents and outputs, so that it still opens by its path."""
    name = str(copy.relative_to(root)).removeprefix(f"projects{os.sep}")
    target = root / "superseded" / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}" / name
    if version.suffix == ".jsonl":
        for part in find_files(version.with_suffix(""), "", 8):
            disk.duplicate(Path(part.path), target.parent / Path(part.path).relative_to(version.parent))
    # The copy is replaced next and never extended, so the two names do not stay one file.
    disk.duplicate(version, target)
