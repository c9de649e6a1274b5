"""File operations that leave whole files behind, wherever they are stopped."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sessionview.config import make_private
from sessionview.history import archive_folder
from sessionview.model import Problem

CHUNK = 1 << 20


@contextmanager
def changing() -> Iterator[Path]:
    """The archive's folder, for one writer at a time. The system lets go of the lock when a process dies."""
    root = archive_folder()
    try:
        with open(make_private(root) / "lock", "ab", opener=_private) as lock:
            if sys.platform != "win32":
                import fcntl

                fcntl.flock(lock, fcntl.LOCK_EX)
            (root / "draft").unlink(missing_ok=True)
            yield root
    except OSError as error:
        raise Problem(f"cannot write to the archive in {root}: {error.strerror or error}") from None


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def agrees(original: BinaryIO, copy: Path) -> bool:
    """Whether the shorter of the two is the start of the other."""
    original.seek(0)
    with copy.open("rb") as held:
        while (ours := held.read(CHUNK)) and (theirs := original.read(len(ours))):
            if not ours.startswith(theirs):
                return False
    return True


def extend(original: BinaryIO, copy: Path) -> None:
    """Add what the original has beyond its copy. Stopped midway, the copy is still the original's start."""
    with copy.open("r+b") as file:
        original.seek(file.seek(0, os.SEEK_END))
        _pour(original, file)


@contextmanager
def drafted(original: BinaryIO, draft: Path) -> Iterator[Path]:
    """A whole copy on disk, to be moved to its place. Otherwise it is deleted."""
    try:
        with open(draft, "wb", opener=_private) as file:
            original.seek(0)
            _pour(original, file)
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _pour(original: BinaryIO, file: BinaryIO) -> None:
    shutil.copyfileobj(original, file, CHUNK)
    file.flush()
    os.fsync(file.fileno())


def move(path: Path, target: Path) -> None:
    _make_folder(target.parent)
    path.replace(target)
    _sync(target.parent)


def link(path: Path, target: Path) -> None:
    """Give a file a second name, which must be free. Without hard links, the file moves there instead."""
    _make_folder(target.parent)
    try:
        os.link(path, target)
    except OSError:
        target.touch(0o600, exist_ok=False)
        path.replace(target)
    _sync(target.parent)


def mark(path: Path) -> None:
    _make_folder(path.parent)
    path.touch(0o600)
    _sync(path.parent)


def prune(path: Path, root: Path) -> None:
    """Delete the folders between a file that is gone and the root, as far as they are empty."""
    with suppress(OSError):
        for folder in path.relative_to(root).parents[:-1]:
            (root / folder).rmdir()


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(0o700, exist_ok=True)
        _sync(folder.parent)


def _sync(folder: Path) -> None:
    """Make a folder's entries last, on the systems that can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
