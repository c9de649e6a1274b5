"""Taking a session out of the archive, and what that would destroy."""

from __future__ import annotations

import os
from pathlib import Path

from sessionview.archive.holdings import (
    FilePair,
    changing,
    check_can_hold,
    files_under,
    files_with,
    holdings,
    part_names,
)
from sessionview.history import History, archive_folder
from sessionview.model import Session
from sessionview.sources.archived import disk
from sessionview.sources.archived.joining import joined
from sessionview.sources.claude.belongings import CHECKPOINTS, PLANS, TASKS


def only_here(history: History, session: Session) -> str:
    """A sentence on what exists in the archive and nowhere else. Empty if the originals have it all."""
    names = part_names(history, session)
    copies = [holding.pairs(names) for holding in holdings(history, session)]
    if copies and not any(pairs[-1].original.exists() for pairs in copies if pairs):
        return "The archive has the only copy of this session."
    lost = [pair for pairs in copies for pair in pairs if _has_more(pair)]
    if any(pair.copy.suffix == ".jsonl" for pair in lost):
        return "The archive has the only copy of some of this session's messages."
    if lost:
        return "The archive has the only copy of some of this session's checkpoints, plans, tasks or outputs."
    if _superseded(history, session, names):
        return "The archive has the only copy of an earlier version of this session."
    return ""


def _has_more(pair: FilePair) -> bool:
    """Whether a copy holds anything that its original lacks. A task or a plan that was edited since does not count."""
    try:
        with pair.original.open("rb") as original:
            if disk.agree(original, pair.copy):
                return pair.copy.stat().st_size > pair.original.stat().st_size
        if pair.copy.suffix == ".jsonl":
            return joined(pair.copy.read_bytes(), pair.original.read_bytes()) is not None
    except OSError:
        return True
    return pair.copy.parent.parent.name not in (PLANS, TASKS)


def remove(history: History, session: Session) -> None:
    """Delete every version of a session from the archive, and keep it out until it is archived by name."""
    check_can_hold(history, session)
    names = part_names(history, session)
    with changing():
        disk.mark(archive_folder() / "removed" / session.id)
        doomed = _superseded(history, session, names)
        for archive in history.archives:
            for kind in (CHECKPOINTS, TASKS, PLANS):
                doomed += files_under(archive.root / kind / session.id)
        # The copy that lists the session goes last, so that a removal that was cut short can be asked for again.
        doomed += _files_in(history, session, names, "projects/*")
        for path in doomed:
            disk.delete(path, archive_folder())


def _superseded(history: History, session: Session, names: set[str]) -> list[Path]:
    return _files_in(history, session, names, "superseded/*/*")


def _files_in(history: History, session: Session, names: set[str], pattern: str) -> list[Path]:
    """Subagents that lie beside a main file have short names, which another project may use as well."""
    own = {holding.main.parent.name for holding in holdings(history, session)} | {Path(session.path).parent.name}
    main = os.path.basename(session.path)
    return [
        path
        for archive in history.archives
        for folder in archive.root.glob(pattern)
        for path in files_with(folder / main, names if folder.name in own else ())
    ]
