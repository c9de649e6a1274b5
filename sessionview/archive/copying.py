"""Bringing the archive up to date. A copy with its original's size and time is taken to be current."""

from __future__ import annotations

import os
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO, NamedTuple

from sessionview.archive import files
from sessionview.archive.holdings import can_hold, check_can_hold, files_in, listing, name_within
from sessionview.config import make_private
from sessionview.history import History, archive_folder
from sessionview.index.sessions import Copy, copies_of
from sessionview.model import Problem, Session


class Progress(NamedTuple):
    done: int
    total: int
    """Bytes of the files that changed."""
    sessions: int
    """How many have been copied."""


class Errand(NamedTuple):
    original: str
    folder: str
    """The folder of the archive that takes the session."""
    name: str
    size: int


class Job(NamedTuple):
    session: Session
    errands: list[Errand]
    names: set[str]
    """Of all its parts."""
    former: list[str]
    """Folders that hold it under a name which its own no longer has."""


def copy_all(history: History, only: Session | None = None) -> Iterator[Progress]:
    """Copy what changed, yielding before the first session and after each. With nothing to do it yields nothing.

    Raises Problem at once if the archive cannot be written, and at the end if an original could not be read.
    """
    if only:
        check_can_hold(history, only)
        with files.changing() as root:
            (root / "removed" / only.id).unlink(missing_ok=True)
    jobs = list(_jobs(history, only))
    progress = Progress(0, sum(errand.size for job in jobs for errand in job.errands), 0)
    troubles: list[str] = []
    if jobs:
        yield progress
    for job in jobs:
        with files.changing() as root:
            copied = not (root / "removed" / job.session.id).exists() and _run(job, root, troubles)
        done = progress.done + sum(errand.size for errand in job.errands)
        yield (progress := Progress(done, progress.total, progress.sessions + copied))
    if troubles:
        raise Problem(f"{troubles[0]}{f' (and {len(troubles) - 1} more)' * (len(troubles) > 1)}; the rest is archived")


def _jobs(history: History, only: Session | None) -> Iterator[Job]:
    """Oldest first, as those are the next to be deleted."""
    root = archive_folder()
    projects, removed = root / "projects", set(listing(root / "removed"))
    folders = defaultdict(list)
    for folder in listing(projects):
        for name in listing(projects / folder):
            folders[name].append(os.path.join(projects, folder))
    # A source may be the archive under another name, given with --root.
    outside = {source.key for source in history.sources if not source.folder.resolve().is_relative_to(root.resolve())}
    copies = defaultdict(list)
    with history.index.connect() as db:
        for copy in copies_of(db, history.sources, only and only.key):
            copies[copy.session].append(copy)
    for session in [only] if only else sorted(history.sessions.values(), key=lambda session: session.modified):
        if session.source in outside and session.id not in removed and can_hold(history, session):
            place, name = os.path.split(session.path)
            folder = os.path.join(projects, os.path.basename(place))
            originals = [copy for copy in copies[session.key] if copy.source.key in outside]
            errands = list(_errands(history, session, originals, folder))
            former = [other for other in folders.get(name, ()) if other != folder]
            if errands or (former and os.path.exists(session.path)):
                names = {name_within(session, copy.path) for copy in copies[session.key]}
                yield Job(session, errands, names, former)


def _errands(history: History, session: Session, parts: list[Copy], folder: str) -> Iterator[Errand]:
    """The files that differ from their copies. Of several with one name, the one that is shown goes to `folder`."""
    main = os.path.basename(session.path)
    paths = [session.path, *(part.path for part in parts)]
    mains = {session.path: history.source_of(session)} | {p.path: p.source for p in parts if p.path.endswith(main)}
    for path, source in mains.items():
        paths += (str(file) for file in source.belongings(path) or ())
    known, first = {session.path, *(part.path for part in parts)}, dict[str, tuple[int, int] | None]()
    for path in dict.fromkeys(paths):
        name, stamp, target = name_within(session, path), _stamp(path), folder
        if name in first:
            if stamp == first[name]:
                continue
            place = zlib.crc32(os.fsencode(path.removesuffix(name)))
            target = os.path.join(archive_folder(), "superseded", f"also-{place:08x}", os.path.basename(folder))
        first.setdefault(name, stamp)
        if stamp and stamp != _stamp(os.path.join(target, name)) and (path in known or _stays_inside(path, name)):
            yield Errand(path, target, name, stamp[0])


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        stat = os.stat(path)
    except OSError:
        return None
    return stat.st_size, stat.st_mtime_ns


def _stays_inside(path: str, name: str) -> bool:
    """The viewer follows no link out of a session's folder, so the archive must not turn one into a file."""
    side = path.removesuffix(name) + name.partition(os.sep)[0]
    return Path(path).resolve().is_relative_to(os.path.realpath(side))


def _run(job: Job, root: Path, troubles: list[str]) -> bool:
    """Returns whether anything was copied."""
    session, main = job.session, os.path.basename(job.session.path)
    shelf = root / "superseded" / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}"
    home = root / "projects" / Path(session.path).parent.name
    for former in map(Path, job.former):
        for path in files_in(former, session, job.names):
            name = path.relative_to(former)
            files.move(path, shelf / former.name / name if (home / name).exists() else home / name)
            files.prune(path, root)
    copied = False
    # The main file goes last: once it is there, so is the rest.
    for errand in sorted(job.errands, key=lambda errand: errand.name == main):
        try:
            original = open(errand.original, "rb")  # noqa: SIM115
        except OSError as error:
            if not isinstance(error, FileNotFoundError):
                troubles.append(f"cannot read {errand.original}: {error.strerror}")
            continue
        with original:
            copied |= _keep(original, Path(errand.folder, errand.name), root, shelf / home.name / errand.name)
    if (shelf / home.name / main).exists():
        _furnish(shelf / home.name, home, session)
    return copied


def _keep(original: BinaryIO, copy: Path, root: Path, shelved: Path) -> bool:
    """Make `copy` hold all of the original, and say if that took anything. A copy that differs goes to `shelved`."""
    stat, exists = os.fstat(original.fileno()), copy.exists()
    if exists and files.agrees(original, copy):
        changed = copy.stat().st_size < stat.st_size
        files.extend(original, copy)
    else:
        changed = True
        with files.drafted(original, root / "draft") as draft:
            if exists:
                files.link(copy, shelved)
            files.move(draft, copy)
    os.utime(copy, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    return changed


def _furnish(shelf: Path, home: Path, session: Session) -> None:
    """Let an older version open with its subagents and outputs, where hard links make that free."""
    for path in files_in(home, session, ()):
        with suppress(OSError):
            target = shelf / path.relative_to(home)
            make_private(target.parent)
            os.link(path, target)
