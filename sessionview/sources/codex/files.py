"""Which rollout files there are, and which of them make up a session."""

from __future__ import annotations

import io
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, NamedTuple

from sessionview.sources.agent import stamp_of
from sessionview.sources.fields import Record, count, mapping, string
from sessionview.sources.lines import BUFFER, LINE_LIMIT, decoded

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

HEAD_SIZE = 1024
LISTING_SECONDS = 2
"""For so long a listing is trusted about a file that it lacks."""

Stream = BinaryIO | zstd.ZstdFile

_NAME = re.compile(r"rollout-.*?([0-9a-f-]{36})(?:_([0-9a-f-]{36}))?\.jsonl(?:\.zst)?$")
_RELATIVE = re.compile(rb'"(?:forked_from_id|parent_thread_id)": ?"([0-9a-f-]{36})"')


class Rollout(NamedTuple):
    session: str
    id: str
    """The session's id for its first file. Ids sort by age."""
    path: str

    @classmethod
    def at(cls, path: str) -> Rollout | None:
        found = _NAME.match(os.path.basename(path))
        return found and cls(found[1], found[2] or found[1], path)


class RolloutListing(NamedTuple):
    files: dict[str, Rollout]
    sessions: dict[str, list[Rollout]]
    """Each session's files, oldest first."""
    made: float


_listings: dict[Path, RolloutListing] = {}


def list_rollouts(root: Path) -> RolloutListing:
    found = [*_walk(f"{root}/archived_sessions", 3), *_walk(f"{root}/sessions", 3)]
    # A plain file wins over its compressed form.
    files = {file.id: file for file in sorted(found, key=lambda file: file.path.endswith(".jsonl"))}
    listing = RolloutListing(files, {}, time.monotonic())
    _listings[root] = listing
    for file in sorted(files.values(), key=lambda file: (file.id != file.session, file.id)):
        listing.sessions.setdefault(file.session, []).append(file)
    return listing


def _walk(folder: str, depth: int) -> Iterator[Rollout]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if (file := Rollout.at(entry.path)) and entry.is_file():
                yield file
            elif depth:
                yield from _walk(entry.path, depth - 1)


def _listing_with(root: Path, name: str) -> RolloutListing:
    """The last listing if it is still right about this file's session, since listing again is slow."""
    listing = _listings.get(root)
    file = listing and listing.files.get(name)
    if listing and file and all(os.path.exists(other.path) for other in listing.sessions[file.session]):
        return listing
    return list_rollouts(root)


@contextmanager
def unpacking() -> Iterator[None]:
    try:
        yield
    except (zstd.ZstdError, EOFError) as error:
        raise OSError(str(error)) from None


def open_rollout(path: str, detached: bool = False) -> Stream:
    """A `detached` stream of a compressed file holds no descriptor."""
    if not path.endswith(".zst"):
        return open(path, "rb", BUFFER)
    return zstd.ZstdFile(io.BytesIO(Path(path).read_bytes()) if detached else path)


def meta_in(record: Record) -> Record:
    """Empty for a record that is no header. The earliest files have theirs without an envelope."""
    if record.get("type") == "session_meta":
        return mapping(record.get("payload"))
    return record if "type" not in record and "id" in record else {}


def header(path: str) -> Record | None:
    """None until the first line is written, and empty if that is no header."""
    with unpacking(), open_rollout(path) as file:
        line = file.readline(LINE_LIMIT)
    record = decoded(line)
    return meta_in(record) if record or line.endswith(b"\n") else None


def relatives(path: str) -> list[str]:
    """The sessions that a file was forked or started from. Only its first bytes are read, as every scan asks."""
    with suppress(OSError), unpacking(), open_rollout(path) if path.endswith(".zst") else open(path, "rb", 0) as file:
        return [name.decode() for name in _RELATIVE.findall(file.read(HEAD_SIZE))]
    return []


class Base(NamedTuple):
    """Where a file goes on from."""

    file: str
    end: int
    """The first ordinal there that it leaves out."""


def base_of(meta: Record) -> Base:
    base = mapping(meta.get("history_base"))
    return Base(string(base.get("thread_id")), count(base.get("end_ordinal_exclusive")))


def _launcher_of(meta: Record) -> str:
    """The thread that started a subagent."""
    spawn = mapping(mapping(mapping(meta.get("source")).get("subagent")).get("thread_spawn"))
    return string(meta.get("parent_thread_id") or spawn.get("parent_thread_id"))


class Story(NamedTuple):
    """Everything that is read for a session."""

    files: list[Rollout]
    """In order: what a fork refers to, then the session's own."""
    ends: dict[str, int]
    """Where the live conversation leaves each file, by id. It never enters the others."""
    top: str
    """The session that a subagent belongs to. One whose parent is absent is a session of its own."""
    complete: bool
    """False when the last file has no header yet, and so may turn out to have a base."""


def story(root: Path, path: str) -> Story:
    last = Rollout.at(path) or Rollout(Path(path).stem, Path(path).stem, path)
    meta = header(path)
    files = [last]
    ends = {last.id: sys.maxsize}
    if last.id != last.session:
        own = _listing_with(root, last.id).sessions.get(last.session, [])
        files[:0] = [file for file in own if file.id == file.session or file.id < last.id]
    base = base_of(meta or {})
    while base.file and base.file not in ends and (file := _find(root, base.file, last)):
        ends[file.id] = base.end
        if file.session != last.session:
            files.insert(0, file)
        base = base_of(header(file.path) or {})
    return Story(files, ends, _top_session(root, last, meta or {}), meta is not None)


def _top_session(root: Path, own: Rollout, meta: Record) -> str:
    top = ""
    seen = {"", own.session}
    launcher = _launcher_of(meta)
    while launcher not in seen and (file := _find(root, launcher, own)):
        top = launcher
        seen.add(launcher)
        launcher = _launcher_of(header(file.path) or {})
    return top


def _find(root: Path, name: str, asker: Rollout) -> Rollout | None:
    """What a file refers to is older than it is, so a recent listing that has the one would have the other."""
    listing = _listing_with(root, asker.id)
    if name not in listing.files and time.monotonic() - listing.made < LISTING_SECONDS:
        return None
    return _listing_with(root, name).files.get(name)


def thread_names(root: Path) -> dict[str, list[str]]:
    """Each session's names, oldest first."""
    path = f"{root}/session_index.jsonl"
    return _read_names(path, stamp_of(path))


@lru_cache(1)
def _read_names(path: str, stamp: str) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    with suppress(OSError):
        for entry in map(decoded, Path(path).read_bytes().splitlines()):
            names.setdefault(string(entry.get("id")), []).append(string(entry.get("thread_name")))
    return names
