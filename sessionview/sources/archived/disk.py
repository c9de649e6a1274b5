"""File operations that leave whole files behind, wherever they are stopped."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sessionview.files import replacing

CHUNK = 1 << 20
DRAFTS = ".sessionview-*"


@contextmanager
def locked(archive: Path) -> Iterator[None]:
    """One writer at a time. The system lets go of the lock when a process dies, and the next clears its drafts."""
    make_folder(archive)
    with open(archive / "lock", "ab", buffering=0, opener=_private) as lock:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX)
        if os.fstat(lock.fileno()).st_size:
            for draft in archive.rglob(DRAFTS):
                draft.unlink()
        # A hole takes no room, so a full disk does not keep anyone from removing a session.
        lock.truncate(1)
        try:
            yield
        finally:
            lock.truncate(0)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def listing(folder: str | Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def agree(one: BinaryIO, other: Path) -> bool:
    """Whether the shorter of the two is the start of the longer."""
    one.seek(0)
    with other.open("rb") as file:
        while chunk := file.read(CHUNK):
            if not chunk.startswith(one.read(len(chunk))):
                return False
    return True


def extend(content: BinaryIO, path: Path) -> bool:
    """Add what `content` has beyond the file, and say if it had any. Stopped midway, the file is still its start."""
    with path.open("r+b") as file:
        size = file.seek(0, os.SEEK_END)
        content.seek(size)
        _pour(content, file)
        return file.tell() > size


@contextmanager
def drafted(content: BinaryIO, path: Path, overwrite: bool = True) -> Iterator[None]:
    """The block runs when the content is whole on disk, just before it takes the path's place."""
    make_folder(path.parent)
    content.seek(0)
    with replacing(path, overwrite) as draft:
        _pour(content, draft)
        yield
    _sync(path.parent)


def write(content: BinaryIO, path: Path, overwrite: bool = True) -> None:
    with drafted(content, path, overwrite):
        pass


def _pour(content: BinaryIO, file: BinaryIO) -> None:
    while chunk := content.read(CHUNK):
        file.write(chunk)
    file.flush()
    os.fsync(file.fileno())


def duplicate(path: Path, target: Path) -> None:
    """Give a file a second name or, on a file system without hard links, a copy."""
    make_folder(target.parent)
    try:
        os.link(path, target)
    except OSError:
        with path.open("rb") as content:
            write(content, target)
        copy_times(path.stat(), target)
    _sync(target.parent)


def copy_times(stat: os.stat_result, path: Path) -> None:
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))


def mark(path: Path) -> None:
    make_folder(path.parent)
    path.touch(0o600)
    _sync(path.parent)


def delete(path: Path, root: Path) -> None:
    """Delete a file, and the folders between it and the root as far as they are empty."""
    path.unlink(missing_ok=True)
    with suppress(OSError):
        for folder in path.relative_to(root).parents[:-1]:
            (root / folder).rmdir()


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_folder(folder.parent)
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
