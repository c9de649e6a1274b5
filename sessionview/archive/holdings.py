"""What the archive holds of a session: finding it, removing it and putting it back."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sessionview.archive import files
from sessionview.config import make_private
from sessionview.history import History, archive_folder
from sessionview.index.sessions import copies_of
from sessionview.model import Problem, Session
from sessionview.sources.base import find_files


def can_hold(history: History, session: Session) -> bool:
    source = history.source_of(session)
    # The id names a folder, and a file called `...jsonl` must not make that the folder above.
    return (
        source.origin not in ("demo", "file")
        and bool(session.id.strip("."))
        and source.belongings(session.path) is not None
    )


def check_can_hold(history: History, session: Session) -> None:
    if not can_hold(history, session):
        kinds = {"demo": "it is made up", "file": "it is a loose file"}
        kind = "its file has no name" if session.agent == "claude" else f"it is from {session.agent}"
        why = kinds.get(history.source_of(session).origin, kind)
        raise Problem(f"the archive cannot hold {session.id}: {why}, and only Claude Code's own sessions are kept")


def holds(history: History, session: Session) -> bool:
    """Whether the archive has a copy, current or not."""
    return can_hold(history, session) and bool(_held(session))


def name_within(session: Session, path: str) -> str:
    """Where one of a session's files lies, seen from the folder of its main file."""
    _, within, rest = path.rpartition(f"{os.sep}{session.id}{os.sep}")
    return os.path.join(session.id, rest) if within else os.path.basename(path)


def files_in(folder: Path, session: Session, names: Iterable[str]) -> list[Path]:
    """A session's files in one folder of the archive, its main file last. `names` adds any that lie beside that."""
    main = folder / os.path.basename(session.path)
    found = {Path(part.path) for part in find_files(folder / session.id, "", 8)}
    found.update(folder / name for name in names)
    return [path for path in (*sorted(found - {main}), main) if path.is_file()]


def listing(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _held(session: Session) -> list[Path]:
    """The folders under `projects/` that have its main file."""
    projects, name = archive_folder() / "projects", os.path.basename(session.path)
    return [projects / folder for folder in listing(projects) if os.path.isfile(f"{projects}/{folder}/{name}")]


def _part_names(history: History, session: Session) -> set[str]:
    with history.index.connect() as db:
        return {name_within(session, copy.path) for copy in copies_of(db, history.sources, session.key)}


def remove(history: History, session: Session) -> None:
    """Delete every version of a session from the archive, and keep it out until it is archived by name."""
    check_can_hold(history, session)
    names = _part_names(history, session)
    with files.changing() as root:
        files.mark(root / "removed" / session.id)
        # The copy that lists the session goes last, so that a removal that was cut short can be asked for again.
        folders = [*root.glob("superseded/*/*"), *root.glob("projects/*")]
        homes = {folder.name for folder in _held(session)} | {Path(session.path).parent.name}
        for folder in folders:
            # Subagents that lie beside a main file have short names, which another project may use as well.
            for path in files_in(folder, session, names if folder.name in homes else ()):
                path.unlink()
                files.prune(path, root)


def restore(history: History, session: Session) -> None:
    """Put a session back where the agent looks for it, dated now so that the next clean-up leaves it."""
    if not holds(history, session):
        raise Problem("the archive does not hold this session")
    names, now = _part_names(history, session), time.time_ns()
    with files.changing():
        held = _held(session)
        folder = Path(session.path).parent if Path(session.path).parent in held else held[0]
        home = history.sources[0].folder / folder.name
        try:
            paths = files_in(folder, session, names)
            _check_free(paths[-1], home / paths[-1].name)
            for path in paths:
                _put_back(path, home / path.relative_to(folder), now)
        except OSError as error:
            raise Problem(f"cannot restore the session to {home}: {error.strerror or error}") from None


def _check_free(path: Path, target: Path) -> None:
    """Resuming would find the file that is in the way, which is fine only if it has all that the copy has."""
    if os.path.lexists(target):
        with target.open("rb") as existing:
            if target.stat().st_size < path.stat().st_size or not files.agrees(existing, path):
                raise Problem(f"cannot restore the session: a different {target} is in the way")


def _put_back(path: Path, target: Path, now: int) -> None:
    if os.path.lexists(target):
        return
    draft = make_private(target.parent) / ".sessionview-draft"
    # One left by a kill may be a second name of a file that was restored.
    draft.unlink(missing_ok=True)
    with path.open("rb") as copy, files.drafted(copy, draft), suppress(FileExistsError):
        os.utime(draft, ns=(now, now))
        files.link(draft, target)
        os.utime(path, ns=(now, now))
