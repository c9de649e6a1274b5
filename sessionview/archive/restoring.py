"""Putting a session back where the agent looks for it."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from sessionview.archive.holdings import FilePair, can_hold, changing, holdings, part_names
from sessionview.history import History
from sessionview.model import Problem, Session
from sessionview.sources.archived import disk, keeping


def restore(history: History, session: Session) -> None:
    """Its files are dated now, so that the next clean-up leaves them. Nothing that is there already is lost."""
    names = part_names(history, session)
    with changing():
        held = holdings(history, session) if can_hold(history, session) else []
        if not held:
            raise Problem("the archive does not hold this session")
        holding = next((each for each in held if each.main == Path(session.path)), held[0])
        for pair in holding.pairs(names):
            try:
                _put_back(pair, holding.archive.root)
            except OSError as error:
                raise Problem(f"cannot restore {pair.original}: {error.strerror or error}") from None


def _put_back(pair: FilePair, root: Path) -> None:
    if not os.path.lexists(pair.original):
        with pair.copy.open("rb") as content, suppress(FileExistsError):
            disk.write(content, pair.original, overwrite=False)
            disk.copy_times(pair.original.stat(), pair.copy)
    elif pair.copy.suffix == ".jsonl":
        _complete(pair, root)


def _complete(pair: FilePair, root: Path) -> None:
    """Replace a transcript that has lost messages by its copy, once that holds every line of it."""
    before = pair.original.stat()
    with pair.original.open("rb") as original:
        keeping.keep(original, pair.copy, root)
    if pair.copy.stat().st_size <= before.st_size:
        return
    with pair.copy.open("rb") as content, disk.drafted(content, pair.original):
        if pair.original.stat().st_size != before.st_size:
            raise Problem(f"cannot restore the session while {pair.original} is being written; try again")
    disk.copy_times(pair.original.stat(), pair.copy)
