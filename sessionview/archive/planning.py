"""What must be copied to bring the archive up to date with a session."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Container, Iterator
from pathlib import Path
from typing import NamedTuple

from sessionview.archive.holdings import DEPTH, Holding, archives_of, can_hold, main_copy, name_within
from sessionview.history import History, archive_folder
from sessionview.index.parts import Copy
from sessionview.model import Session
from sessionview.sources.archived import ArchiveSource, disk
from sessionview.sources.archived.keeping import is_current
from sessionview.sources.base import find_files
from sessionview.sources.claude.belongings import CHECKPOINTS, PLANS, TASKS, plans_of


class Transfer(NamedTuple):
    original: str
    copy: str
    size: int
    is_edited: bool
    """The agent changes the file in place, and only its latest version is kept."""


class CopyJob(NamedTuple):
    """For one original of a session. Two config folders, or two projects, may each have one."""

    session: Session
    holding: Holding
    transfers: list[Transfer]
    """The main file comes last: once it is there, so is the rest."""
    former: list[Holding]
    """Copies in places that it no longer belongs in, to be moved to `holding`."""
    part_names: set[str]

    @property
    def size(self) -> int:
        return sum(transfer.size for transfer in self.transfers)


class Planner:
    def __init__(self, history: History) -> None:
        self._history = history
        self._removed = set(disk.listing(archive_folder() / "removed"))
        self._parts: dict[str, list[Copy]] = defaultdict(list)
        for part in history.copies():
            self._parts[part.session].append(part)
        self._held: dict[str, list[tuple[ArchiveSource, str]]] = defaultdict(list)
        """By file name, the folders that have it."""
        for archive in history.archives:
            for folder in disk.listing(archive.folder):
                for name in disk.listing(archive.folder / folder):
                    self._held[name].append((archive, folder))

    def jobs(self, session: Session) -> Iterator[CopyJob]:
        if session.id in self._removed or not can_hold(self._history, session):
            return
        name = os.path.basename(session.path)
        parts = self._parts[session.key]
        mains = [part for part in parts if os.path.basename(part.path) == name and part.source.origin != "archive"]
        for main in mains:
            places = archives_of(self._history, main.source)
            if not places or not os.path.exists(main.path):
                continue
            # What lies beside another original goes with that one.
            elsewhere = tuple(os.path.dirname(other.path) + os.sep for other in mains if other != main)
            paths = [part.path for part in parts if part.source == main.source and not part.path.startswith(elsewhere)]
            transfers = _transfers(places[0], session, main.path, paths)
            former = self._former(name, places, [other for other in mains if other.source == main.source])
            if transfers or former:
                holding = Holding(places[0], Path(main_copy(places[0], main.path)))
                yield CopyJob(session, holding, transfers, former, {name_within(session, p.path) for p in parts})

    def _former(self, name: str, places: list[ArchiveSource], originals: list[Copy]) -> list[Holding]:
        folders = {os.path.basename(os.path.dirname(original.path)) for original in originals}
        return [
            Holding(archive, archive.folder / folder / name)
            for archive, folder in self._held.get(name, ())
            if archive in places and (archive.is_unsorted or folder not in folders)
        ]


def _transfers(archive: ArchiveSource, session: Session, main: str, parts: list[str]) -> list[Transfer]:
    """The files that differ from their copies."""
    copy = main_copy(archive, main)
    folder = os.path.dirname(copy)
    main_transfers = list(_if_changed(main, copy))
    transfers = _changed_under(main.removesuffix(".jsonl"), os.path.join(folder, session.id), trusted=parts)
    for path in parts:
        if path != main and not path.startswith(main.removesuffix(".jsonl") + os.sep):
            transfers += _if_changed(path, os.path.join(folder, name_within(session, path)))
    if not archive.home.bare:
        transfers += _belongings(archive, session, main, has_grown=bool(main_transfers))
    return transfers + main_transfers


def _belongings(archive: ArchiveSource, session: Session, main: str, has_grown: bool) -> Iterator[Transfer]:
    config, root = archive.home.root, archive.root
    yield from _changed_under(f"{config}/{CHECKPOINTS}/{session.id}", f"{root}/{CHECKPOINTS}/{session.id}")
    edited = _changed_under(f"{config}/{TASKS}/{session.id}", f"{root}/{TASKS}/{session.id}")
    plans = set(disk.listing(f"{root}/{PLANS}/{session.id}"))
    if has_grown:
        plans.update(plans_of(config, main))
    for name in plans:
        if not os.path.islink(f"{config}/{PLANS}/{name}"):
            edited += _if_changed(f"{config}/{PLANS}/{name}", f"{root}/{PLANS}/{session.id}/{name}")
    yield from (transfer._replace(is_edited=True) for transfer in edited)


def _changed_under(folder: str, copies: str, trusted: Container[str] = ()) -> list[Transfer]:
    """The viewer follows no link out of a session's folder, so the archive must not turn one into a file."""
    return [
        transfer
        for file in find_files(folder, "", DEPTH)
        for transfer in _if_changed(file.path, copies + file.path.removeprefix(folder))
        if file.path in trusted or Path(file.path).resolve().is_relative_to(os.path.realpath(folder))
    ]


def _if_changed(original: str, copy: str) -> Iterator[Transfer]:
    try:
        stat = os.stat(original)
    except OSError:
        return
    if not is_current(stat, copy):
        yield Transfer(original, copy, stat.st_size, is_edited=False)
