"""What the rest of the program asks of an agent's store."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple, Protocol

from sessionview.model import Block, Session, Span
from sessionview.model.status import Registration
from sessionview.sources.lines import read_spans
from sessionview.sources.parser import Update

Origin = Literal["default", "configured", "flag", "archive", "demo", "file"]

STEP = 4 << 20
UUID = r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"


class Part(NamedTuple):
    """One stream of records: a session's main thread, or a subagent's."""

    path: str
    """A file, or any other name by which its source can open it."""
    size: int
    modified: float
    stamp: str
    """Changes whenever the part does."""


class Reader(Protocol):
    """A cursor into a part. It can be pickled, so it holds nothing open between reads."""

    def read(self, budget: int) -> Update | None:
        """Read about `budget` bytes more. None, cheaply, when nothing is new; OSError when the part is unreadable."""


def read_all(reader: Reader) -> Iterator[Update]:
    while update := reader.read(STEP):
        yield update
        if update.facts:
            return


def file_part(path: str) -> Part:
    stat = os.stat(path)
    return Part(path, stat.st_size, stat.st_mtime, f"{stat.st_ino}:{stat.st_size}:{stat.st_mtime_ns}")


def find_files(folder: str | Path, suffix: str | tuple[str, ...], depth: int) -> Iterator[Part]:
    """Files up to `depth` folders down, through symbolic links. What cannot be listed is passed over."""
    try:
        with os.scandir(folder) as listing:
            entries = list(listing)
    except OSError:
        return
    for entry in entries:
        try:
            if entry.name.endswith(suffix) and entry.is_file():
                yield file_part(entry.path)
            elif depth and entry.is_dir():
                yield from find_files(entry.path, suffix, depth - 1)
        except OSError:
            continue


def same_place(one: str | Path, other: str | Path) -> bool:
    """Through links, and where the file system ignores letter case or composition, as on macOS, through those too."""
    try:
        return os.path.samefile(one, other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


@dataclass(frozen=True)
class Source:
    """One agent's store at one place. It is only ever read."""

    root: Path
    origin: Origin = "default"

    agent: ClassVar[str]
    command: ClassVar[str]
    id_form: ClassVar[str] = UUID
    seekable: ClassVar[bool] = False
    """Any run of its records can be parsed without those before it. See `tail` and `fetch`."""
    itemises_usage: ClassVar[bool] = True
    """It records each request's own tokens, which tell the size of the context."""
    prompts_only: ClassVar[bool] = False
    """It keeps what the user typed, and counts only for sessions whose transcript is gone."""

    @classmethod
    def discover(cls) -> Sequence[Source]:
        """The stores at this agent's default place, or where its environment variables point."""
        raise NotImplementedError

    @property
    def key(self) -> str:
        return f"{self.agent}:{self.root}"

    @property
    def folder(self) -> Path:
        """Where its sessions are, and so what to watch."""
        return self.root

    def scan(self) -> Iterable[Part]:
        """Every part. Raise OSError if the store cannot be listed, so that nothing is taken for deleted."""
        raise NotImplementedError

    def parts_at(self, changed: Set[str]) -> Iterable[Part] | None:
        """The parts that a change to these files may have altered. None if only a scan can tell."""
        return None if self.paths_inside(changed) else []

    def paths_inside(self, paths: Iterable[str]) -> list[str]:
        folder = str(self.folder)
        return [path for path in paths if path == folder or path.startswith(folder + os.sep)]

    def stamp(self) -> str:
        """For a store that is slow to scan, something that changes whenever any of its parts does."""
        return ""

    def is_gone(self, path: str) -> bool:
        """Whether a part that a scan left out is gone, and not just out of reach for now."""
        try:
            os.stat(path)
        except OSError as error:
            return isinstance(error, FileNotFoundError | NotADirectoryError)
        return True

    def open(self, path: str) -> Reader:
        raise NotImplementedError

    def open_for_replay(self, path: str, name: str = "") -> Reader:
        """A reader whose blocks hold all that is recorded of files. Given a file's `name`, it may skip all else."""
        return self.open(path)

    def tail(self, path: str, start: int) -> Reader:
        """For a seekable source, a reader of the records after byte `start`."""
        raise NotImplementedError

    def fetch(self, path: str, wanted: Mapping[str, Sequence[Span]]) -> list[Block]:
        """Whole blocks by id. A seekable source reads only their spans."""
        blocks = {block.id: block for update in read_all(self.open(path)) for block in update.blocks}
        return [block for block in blocks.values() if block.id in wanted]

    def is_plain(self, path: str, stop: int) -> bool:
        """Whether spans up to `stop` are byte ranges of the file `path`, so that search can read them at once."""
        return True

    def records(self, path: str, spans: Iterable[Span]) -> list[bytes]:
        """The raw records at these spans. Search trusts them to hold all of a call's text as JSON strings."""
        return read_spans(path, spans)

    @property
    def register_folder(self) -> Path | None:
        """Where the register is, if it lies outside `folder` and has a folder to itself. It is watched as well."""
        return None

    def register(self) -> Mapping[str, Registration] | None:
        """The sessions that have a live process, by id. None if the agent keeps no such register."""
        return None

    def resume_directory(self, session: Session) -> str:
        return session.cwd

    def resume_arguments(self, session: Session, fork: bool) -> list[str]:
        """What follows the command. Raise Problem if the agent cannot do it."""
        raise NotImplementedError

    def resume_environment(self) -> dict[str, str]:
        """What the agent must be told to find this store."""
        return {}

    def is_id(self, text: str) -> bool:
        return re.fullmatch(self.id_form, text) is not None

    def retention_days(self) -> int | None:
        """How long the agent keeps an untouched session. None if it is not known to delete any."""
        return None

    def shortest_retention(self, directories: Iterable[str]) -> int | None:
        """As `retention_days`, counting the settings of the projects that the agent is started in."""
        return self.retention_days()
