"""opencode's sessions as parts, and a reader that follows one through the rows that change."""

from __future__ import annotations

import os
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from sessionview.model import Block, Span
from sessionview.sources.agent import AgentSource, expanded
from sessionview.sources.base import Part, Reader, Source, file_part, find_files
from sessionview.sources.databases import reading
from sessionview.sources.fields import millis
from sessionview.sources.lines import decoded
from sessionview.sources.opencode.parser import OpencodeParser
from sessionview.sources.opencode.tables import Head, Stored, layouts, survey
from sessionview.sources.parser import Update

MESSAGE_SIZE = 6 << 10
"""A guess, since measuring a session would mean reading it."""
MESSAGE_OVERHEAD = 1 << 10
LATEST = 4
"""How many of the last messages may still gain parts: prompts can be queued behind a running reply."""
SETTLING_SECONDS = 1


class Scan(NamedTuple):
    files: list[Part] | None
    """The state of the database's files, if they were at rest."""
    parts: list[Part]


_scans: dict[Path, Scan] = {}


@contextmanager
def _stored(path: str) -> Iterator[Stored]:
    database, _, name = path.rpartition("#")
    with reading(Path(database)) as db:
        yield Stored(db, name)


def _settled(database: str | Path) -> list[Part] | None:
    """The state of the database's files. None just after a write, which shows there before it is committed."""
    real = os.path.realpath(database)
    files = [file_part(real)]
    with suppress(OSError):
        files.append(file_part(real + "-wal"))
    return files if all(abs(time.time() - file.modified) > SETTLING_SECONDS for file in files) else None


def _feed(parser: OpencodeParser, stored: Stored, heads: list[Head], at: int) -> int:
    """Parse the message at a position, which is also its span. Returns its size."""
    head = heads[at]
    first = at
    while first and heads[first - 1].created == head.created:
        first -= 1
    data, parts = stored.content(head)
    message = decoded(data)
    if head.kind == "compaction" and "tokens" not in message:
        old = stored.old_summary(head)
        message |= {name: old.get(name) for name in ("tokens", "modelID")}
    record = {**head._asdict(), "tie": at - first, "data": message, "parts": list(map(decoded, parts))}
    parser.feed(record, (at, 1))
    return len(data) + sum(map(len, parts)) + MESSAGE_OVERHEAD


class SessionReader:
    def __init__(self, path: str) -> None:
        self.path = path
        self.files: object = None
        self.stamp = ""
        self._start()

    def _start(self) -> None:
        self.parser = OpencodeParser(self.path.rpartition("#")[2])
        self.heads: list[Head] = []
        self.shapes: list[int] = []
        """How many blocks each message that was read gave."""
        self.stale: set[int] = set()

    def read(self, budget: int) -> Update | None:
        files = _settled(self.path.rpartition("#")[0])
        behind = bool(self.stale) or len(self.shapes) < len(self.heads)
        if files and files == self.files and not behind:
            return None
        with _stored(self.path) as stored:
            now = survey(stored.db, stored.layout, LATEST, stored.name)[0]
            if now.stamp == self.stamp and not behind:
                self.files = files
                return None
            reset = now.stamp != self.stamp and not self._compare(stored)
            self.stamp = now.stamp
            if not self._advance(stored, budget):
                self._start()
                self.stamp = ""
                self.files = None
                return Update([], [], reset=True)
        self.files = files
        return self.parser.take(caught_up=not self.stale and len(self.shapes) == len(self.heads), reset=reset)

    def _compare(self, stored: Stored) -> bool:
        """Take in the list of messages. Returns whether all that were read are still there, in their places."""
        heads = stored.heads()
        before = self.heads[: len(self.shapes)]
        kept = [head.identity for head in before] == [head.identity for head in heads[: len(before)]]
        if kept:
            recent = len(self.heads) - LATEST
            self.stale.update(at for at, head in enumerate(before) if at >= recent or head != heads[at])
        else:
            self._start()
        self.heads = heads
        self.parser.introduce(stored.row, stored.top(), stored.origin(heads), [head.id for head in heads])
        return kept

    def _advance(self, stored: Stored, budget: int) -> bool:
        """Returns False if a message changed in a way that would leave blocks behind or out of order."""
        parser = self.parser
        shapes = self.shapes
        while budget > 0 and (self.stale or len(shapes) < len(self.heads)):
            at = min(self.stale, default=len(shapes))
            budget -= _feed(parser, stored, self.heads, at)
            self.stale.discard(at)
            growth = parser.serial - shapes[at] if at < len(shapes) else 0
            if growth < 0 or (growth and any(shapes[at + 1 :])):
                return False
            shapes[at : at + 1] = [parser.serial]
        return True


class OpencodeSource(AgentSource):
    """Its root is the database. A part's path is the database's, `#` and the session's id."""

    agent = "opencode"
    command = "opencode"
    name = "opencode"
    resume = "--session {}"
    fork = "--session {} --fork"
    id_form = r"ses_[A-Za-z0-9_-]+"

    @classmethod
    def discover(cls) -> Sequence[Source]:
        data = os.environ.get("XDG_DATA_HOME")
        named = os.environ.get("OPENCODE_DB")
        folder = expanded(data or "~/.local/share") / "opencode"
        # Each release channel has a database of its own.
        channels = [Path(part.path) for part in find_files(folder, ".db", 0) if Path(part.path).match("opencode-*")]
        paths = [folder / named] if named else [folder / "opencode.db", *sorted(channels)]
        return [cls(path, "configured" if data or named else "default") for path in paths]

    @property
    def folder(self) -> Path:
        """The one file that changes. Logs, snapshots and whole worktrees lie beside it."""
        log = Path(f"{self.root}-wal")
        return log if os.path.exists(log) else self.root

    def scan(self) -> Iterable[Part]:
        """An unchanged database is not opened: that can raise a file event, and so another scan without end."""
        try:
            files = _settled(self.root)
            last = _scans.get(self.root)
            if not files or not last or files != last.files:
                _scans[self.root] = Scan(files, self._parts())
        except FileNotFoundError:
            return []
        return _scans[self.root].parts

    def _parts(self) -> list[Part]:
        with reading(self.root) as db:
            found = {row.id: row for layout in reversed(layouts(db)) for row in survey(db, layout, 1)}
        return [
            Part(f"{self.root}#{name}", messages * MESSAGE_SIZE, millis(updated), f"{zlib.crc32(stamp.encode())}")
            for name, updated, messages, stamp in found.values()
            if type(name) is str and name.isprintable() and "#" not in name
        ]

    def is_gone(self, path: str) -> bool:
        """A scan that does not fail sees every session."""
        return True

    def open(self, path: str) -> Reader:
        return SessionReader(path)

    def fetch(self, path: str, wanted: Mapping[str, Sequence[Span]]) -> list[Block]:
        with _stored(path) as stored:
            parser = OpencodeParser(stored.name)
            heads = stored.heads()
            parser.introduce(stored.row, stored.top(), "", [])
            for at in sorted({at for spans in wanted.values() for at, _ in spans if at < len(heads)}):
                _feed(parser, stored, heads, at)
        return [block for block in parser.take(caught_up=False).blocks if block.id in wanted]

    def is_plain(self, path: str, stop: int) -> bool:
        return False

    def records(self, path: str, spans: Iterable[Span]) -> list[bytes]:
        with _stored(path) as stored:
            heads = stored.heads()
            contents = [stored.content(heads[at]) if at < len(heads) else (b"null", []) for at, _ in spans]
        return [b'{"message":%b,"parts":[%b]}' % (data, b",".join(parts)) for data, parts in contents]
