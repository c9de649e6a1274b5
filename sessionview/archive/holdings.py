"""What the archive can hold, and where a session's files lie in it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from sessionview.history import History, archive_folder
from sessionview.model import Problem, Session
from sessionview.sources.archived import ArchiveSource, disk
from sessionview.sources.archived.source import Originals
from sessionview.sources.base import Source, find_files
from sessionview.sources.claude.belongings import CHECKPOINTS, PLANS, TASKS

DEPTH = 8


class FilePair(NamedTuple):
    original: Path
    copy: Path


class Holding(NamedTuple):
    """One copy of a session."""

    archive: ArchiveSource
    main: Path

    def pairs(self, beside: Iterable[str]) -> list[FilePair]:
        """Each of its files with the place where the agent keeps it, the main file last."""
        archive, name = self.archive, self.main.stem
        original = Originals(archive).find(str(self.main))
        folder = Path(original.path).parent if original else archive.home.folder / self.main.parent.name
        config = archive.home.root
        pairs = [FilePair(config / PLANS / copy.name, copy) for copy in files_under(archive.root / PLANS / name)]
        for kind in (CHECKPOINTS, TASKS):
            for copy in files_under(archive.root / kind / name):
                pairs.append(FilePair(config / copy.relative_to(archive.root), copy))
        for copy in files_with(self.main, beside):
            pairs.append(FilePair(folder / copy.relative_to(self.main.parent), copy))
        return pairs


@contextmanager
def changing() -> Iterator[None]:
    try:
        with disk.locked(archive_folder()):
            yield
    except OSError as error:
        raise Problem(f"cannot write to the archive in {archive_folder()}: {error.strerror or error}") from None


def archives_of(history: History, source: Source) -> list[ArchiveSource]:
    """Those that may hold a source's sessions. New copies go to the first."""
    return [archive for archive in history.archives if source in archive.homes]


def can_hold(history: History, session: Session) -> bool:
    return not _obstacle(history, session)


def check_can_hold(history: History, session: Session) -> None:
    if obstacle := _obstacle(history, session):
        raise Problem(f"the archive cannot hold {session.id}: {obstacle}, and only Claude Code's own sessions are kept")


def _obstacle(history: History, session: Session) -> str:
    if session.deleted:
        return "its transcript was deleted"
    source = history.source_of(session)
    if source.agent != "claude":
        return f"it is from {session.agent}"
    if source.origin == "demo":
        return "it is made up"
    if source.origin != "archive" and not archives_of(history, source):
        return "it is a loose file"
    # The id names a folder, and a file called `...jsonl` must not make that the folder above.
    if not session.id.strip("."):
        return "its file has no name"
    return ""


def holds(history: History, session: Session) -> bool:
    """Whether the archive has a copy, current or not."""
    return can_hold(history, session) and bool(holdings(history, session))


def holdings(history: History, session: Session) -> list[Holding]:
    name = os.path.basename(session.path)
    return [
        Holding(archive, archive.folder / folder / name)
        for archive in history.archives
        for folder in disk.listing(archive.folder)
        if os.path.isfile(os.path.join(archive.folder, folder, name))
    ]


def main_copy(archive: ArchiveSource, original: str) -> str:
    """Where a session's main file is copied to."""
    folder, name = os.path.split(original)
    return os.path.join(archive.folder, os.path.basename(folder), name)


def name_within(session: Session, path: str) -> str:
    """Where one of a session's files lies, seen from the folder of its main file."""
    _, within, rest = path.rpartition(f"{os.sep}{session.id}{os.sep}")
    return os.path.join(session.id, rest) if within else os.path.basename(path)


def part_names(history: History, session: Session) -> set[str]:
    """Only the index knows which of the subagents beside a main file are its own."""
    return {name_within(session, copy.path) for copy in history.copies(session)}


def files_under(folder: str | Path) -> list[Path]:
    return [Path(part.path) for part in find_files(folder, "", DEPTH)]


def files_with(main: Path, beside: Iterable[str]) -> list[Path]:
    """A main file's folder and the named files beside it, and then the file itself, as far as they exist."""
    found = {*files_under(main.with_suffix("")), *(main.parent / name for name in beside)}
    return [path for path in (*sorted(found - {main}), main) if path.is_file()]
