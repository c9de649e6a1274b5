"""Bringing the archive up to date."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sessionview.archive.holdings import changing, check_can_hold, files_with
from sessionview.archive.planning import CopyJob, Planner, Transfer
from sessionview.archive.switch import is_on
from sessionview.history import History, archive_folder
from sessionview.model import Problem, Session
from sessionview.sources.archived import disk, keeping

LEAVING_SECONDS = 0.3
LEAVING_BYTES = 32 << 20
"""On leaving, a session that is not on screen waits for the next run if it has more than this to copy."""
RECENT_SESSIONS = 50


class Progress(NamedTuple):
    done: int
    total: int
    """Bytes of the files that changed."""
    sessions: int
    """How many have been copied."""


def copy_all(history: History, only: Session | None = None) -> Iterator[Progress]:
    """Copy what changed, yielding before the first session and after each. With nothing to do it yields nothing.

    Raises Problem at once if the archive cannot be written, and at the end if an original could not be read.
    """
    if only:
        check_can_hold(history, only)
        with changing():
            (archive_folder() / "removed" / only.id).unlink(missing_ok=True)
    sessions = [only] if only else _oldest_first(history)
    planner = Planner(history)
    jobs = [job for session in sessions for job in planner.jobs(session)]
    if not jobs:
        return
    total = sum(job.size for job in jobs)
    done = 0
    copied: set[str] = set()
    troubles: list[str] = []
    yield Progress(done, total, 0)
    for job in jobs:
        if _run(job, troubles):
            copied.add(job.session.key)
        done += job.size
        yield Progress(done, total, len(copied))
    _report(troubles)


def copy_gradually(history: History) -> Iterator[None]:
    """As `copy_all` for as long as the archive is on, yielding after each session that it looks at."""
    if not is_on(history):
        return
    planner = Planner(history)
    troubles: list[str] = []
    for session in _oldest_first(history):
        for job in planner.jobs(session):
            if not is_on(history):
                return
            _run(job, troubles)
        yield
    _report(troubles)


def _oldest_first(history: History) -> list[Session]:
    """Those are the next to be deleted."""
    return sorted(history.sessions.values(), key=lambda session: session.modified)


def before_leaving(history: History, on_screen: Session | None) -> None:
    """With the archive on, copy all of the session on screen, and then the latest others for a moment."""
    if not is_on(history):
        return
    try:
        planner = Planner(history)
    except sqlite3.Error as error:
        raise Problem(f"the latest work was not archived: {error}") from None
    troubles: list[str] = []
    if on_screen:
        for job in planner.jobs(on_screen):
            _run(job, troubles)
    deadline = time.monotonic() + LEAVING_SECONDS
    latest = sorted(history.sessions.values(), key=lambda session: -max(session.modified, session.updated))
    for session in latest[:RECENT_SESSIONS]:
        if time.monotonic() > deadline:
            break
        for job in planner.jobs(session):
            if job.size <= LEAVING_BYTES:
                _run(job, troubles)
    _report(troubles)


def _report(troubles: list[str]) -> None:
    if len(troubles) > 1:
        raise Problem(f"{troubles[0]} (and {len(troubles) - 1} more); the rest is archived")
    if troubles:
        raise Problem(f"{troubles[0]}; the rest is archived")


def _run(job: CopyJob, troubles: list[str]) -> bool:
    """Returns whether anything was copied."""
    archive = job.holding.archive
    with changing():
        if (archive_folder() / "removed" / job.session.id).exists():
            return False
        archive.record_origin()
        _move_former(job)
        changes = [_copy(transfer, archive.root, troubles) for transfer in job.transfers]
    return any(changes)


def _move_former(job: CopyJob) -> None:
    """Nothing leaves the old place until all is in the new, so the session is whole in one of them at any moment."""
    for former in job.former:
        paths = files_with(former.main, job.part_names)
        for path in paths:
            target = job.holding.main.parent / path.relative_to(former.main.parent)
            if target.exists() and os.path.samefile(path.parent, target.parent):
                # The two folders' names differ only in case, on a file system that ignores it.
                return
            keeping.absorb(path, target, job.holding.archive.root)
        for path in paths:
            disk.delete(path, archive_folder())


def _copy(transfer: Transfer, root: Path, troubles: list[str]) -> bool:
    try:
        original = open(transfer.original, "rb")  # noqa: SIM115
    except FileNotFoundError:
        return False
    except OSError as error:
        troubles.append(f"cannot read {transfer.original}: {error.strerror}")
        return False
    with original:
        if transfer.is_edited:
            keeping.mirror(original, Path(transfer.copy))
            return True
        return keeping.keep(original, Path(transfer.copy), root)
