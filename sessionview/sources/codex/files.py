"""Which rollout files there are, and which of them make up a session."""

from __future__ import annotations

import io
import os
import re
import sys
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

Stream = BinaryIO | zstd.ZstdFile

_NAME = re.compile(r"rollout-.*?([0-9a-f-]{36})(?:_([0-9a-f-]{36}))?\.jsonl(?:\.zst)?$")
_FORKED_FROM = re.compile(rb'"forked_from_id": ?"([0-9a-f-]{36})"')


class Rollout(NamedTuple):
    session: str
    id: str
    """The session's id for its first file. Ids sort by age."""
    path: str

    @classmethod
    def at(cls, path: str) -> Rollout | None:
        found = _NAME.match(os.path.basename(path))
        return found and cls(found[1], found[2] or found[1], path)


class Listing(NamedTuple):
    files: dict[str, Rollout]
    sessions: dict[str, list[Rollout]]
    """Each session's files, oldest first."""


_listings: dict[Path, Listing] = {}


def list_rollouts(root: Path) -> Listing:
    found = [*_walk(f"{root}/archived_sessions", 3), *_walk(f"{root}/sessions", 3)]
    # A plain file wins over its compressed form.
    files = {file.id: file for file in sorted(found, key=lambda file: file.path.endswith(".jsonl"))}
    listing = _listings[root] = Listing(files, {})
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


def _listing_with(root: Path, name: str) -> Listing:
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


def header(path: str) -> Record:
    """Empty until the first line is written."""
    with unpacking(), open_rollout(path) as file:
        return mapping(decoded(file.readline(LINE_LIMIT)).get("payload"))


def forked_from(path: str) -> str:
    """From the first bytes alone, which is cheap enough for every scan."""
    with suppress(OSError), unpacking(), open_rollout(path) if path.endswith(".zst") else open(path, "rb", 0) as file:
        if found := _FORKED_FROM.search(file.read(512)):
            return found[1].decode()
    return ""


def base_of(meta: Record) -> tuple[str, int]:
    """The file that this one goes on from, and the first ordinal there that it leaves out."""
    base = mapping(meta.get("history_base"))
    return string(base.get("thread_id")), count(base.get("end_ordinal_exclusive"))


def launcher_of(meta: Record) -> str:
    """The thread that started a subagent."""
    return string(meta.get("parent_thread_id") or _spawn(meta).get("parent_thread_id"))


def _spawn(meta: Record) -> Record:
    return mapping(mapping(mapping(meta.get("source")).get("subagent")).get("thread_spawn"))


class Story(NamedTuple):
    """Everything that is read for a session."""

    files: list[Rollout]
    """In order: what a fork refers to, then the session's own."""
    ends: dict[str, int]
    """Where the live conversation leaves each file, by id. It never enters the others."""
    top: str
    """The session that a subagent belongs to."""
    complete: bool
    """False when the last file has no header yet, and so may turn out to have a base."""


def story(root: Path, path: str) -> Story:
    last = Rollout.at(path) or Rollout(Path(path).stem, Path(path).stem, path)
    meta = first = header(path)
    files, ends = [last], {last.id: sys.maxsize}
    if last.id != last.session:
        own = _listing_with(root, last.id).sessions.get(last.session, [])
        files[:0] = [file for file in own if file.id == file.session or file.id < last.id]
    while (base := base_of(meta))[0] not in ("", *ends) and (file := _find(root, base[0])):
        ends[file.id], meta = base[1], header(file.path)
        if file.session != last.session:
            files.insert(0, file)
    launchers, meta = [], first
    while (name := launcher_of(meta)) and name not in launchers:
        launchers.append(name)
        file = None if _spawn(meta).get("depth") == 1 else _find(root, name)
        meta = header(file.path) if file else {}
    return Story(files, ends, "".join(launchers[-1:]), bool(first))


def _find(root: Path, name: str) -> Rollout | None:
    return _listing_with(root, name).files.get(name)


def titles(root: Path) -> dict[str, str]:
    path = f"{root}/session_index.jsonl"
    return _read_titles(path, stamp_of(path))


@lru_cache(1)
def _read_titles(path: str, stamp: str) -> dict[str, str]:
    try:
        entries = map(decoded, Path(path).read_bytes().splitlines())
    except OSError:
        return {}
    return {string(entry.get("id")): string(entry.get("thread_name")) for entry in entries}
