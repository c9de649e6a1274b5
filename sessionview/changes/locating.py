"""Which recorded files a path on this machine stands for, and which sessions knew them."""

from __future__ import annotations

import os
import posixpath
import sys
import unicodedata
from pathlib import Path

from sessionview.changes.gathering import SessionChanges
from sessionview.changes.versions import FileVersions, NotWhole, Version
from sessionview.history import History
from sessionview.index.lookups import FileCall, calls_on
from sessionview.model import Problem, Session
from sessionview.model.diffs import project_path

SESSIONS_TRIED = 8
"""How far back to look for a whole version to name, once the one that was asked for has been refused."""


def repository_of(path: Path) -> Path | None:
    return next((folder for folder in path.parents if os.path.lexists(folder / ".git")), None)


def name_in_project(history: History, path: Path) -> str:
    """The path from its repository. Outside one, from the nearest folder that a session or the user works in."""
    root = repository_of(path)
    if not root:
        folders = {session.cwd for session in list(history.sessions.values())} | {os.getcwd()}
        folders -= {str(Path.home()), os.sep}
        root = next((folder for folder in path.parents if str(folder) in folders), path.parent)
    return path.relative_to(root).as_posix()


def on_disk(path: str, session: Session) -> Path | None:
    """A recorded file in its own place or, if that is gone, in the session's project."""
    name = project_path(path, session.worktree, session.cwd)
    places = [path, *(os.path.join(folder, name) for folder in (session.cwd, session.project) if name and folder)]
    return next((Path(place) for place in places if os.path.isabs(place) and os.path.isfile(place)), None)


def _identity(path: str) -> str:
    """Equal for the spellings of one path. A Mac's shell gives decomposed names, and its disks ignore letter case."""
    composed = unicodedata.normalize("NFC", path)
    return composed.casefold() if sys.platform == "darwin" else composed


def ends_with(path: str, ending: str) -> bool:
    return _identity(path).endswith(_identity(ending))


def calls_ending(history: History, ending: str) -> list[FileCall]:
    """The reads and edits of files whose paths end so, in any spelling."""
    name = "/" + posixpath.basename(ending)
    spellings = {name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)}
    calls = [call for spelling in spellings for call in calls_on(history.index, history.sources, spelling)]
    if not calls and sys.platform == "darwin":
        calls = calls_on(history.index, history.sources, posixpath.splitext(name)[1].lower())
    return [call for call in calls if any(ends_with(file, ending) for file in call.entry.files)]


def recorded_version(
    history: History, given: str, session: Session | None, *, before: bool, block_id: str = ""
) -> Version:
    """A file as the latest session that knew it left or found it. One that only read a part of it did not know it."""
    path, sessions = _sessions_with(history, given, session)
    refusal: Problem | None = None
    missing = ""
    tried = 0
    for candidate in sessions:
        try:
            versions = FileVersions(SessionChanges.whole(history, candidate, posixpath.basename(path)), path)
            if block_id:
                return versions.at(block_id, before)
            version = versions.as_found() if before and not missing else versions.as_left()
        except NotWhole as problem:
            if problem.whole or block_id:
                raise NotWhole(missing or problem.missing, problem.whole) from None
            refusal = refusal or problem
            if versions.was_edited:
                missing = missing or problem.missing
        except Problem as problem:
            refusal = refusal or problem
        else:
            if not missing:
                return version
            raise NotWhole(missing, f"an earlier session left it whole (cat --session {candidate.id[:8]})")
        tried += 1
        if tried == SESSIONS_TRIED and not block_id:
            break
    if missing and len(sessions) > 1:
        raise NotWhole(missing, f"none of the last {tried} sessions that knew it holds a whole version")
    raise refusal or Problem(f"no session has read or edited {given}")


def _sessions_with(history: History, given: str, only: Session | None) -> tuple[str, list[Session]]:
    """The recorded path, and the sessions that read or edited it, the last to do so first."""
    ending = "/" + os.path.basename(os.path.abspath(given))
    times: dict[str, dict[str, float]] = {}
    for call in calls_ending(history, ending):
        is_counted = call.session == only.key if only else not call.entry.inherited
        if is_counted and not call.entry.failed and call.session in history.sessions:
            for file in call.entry.files:
                latest = times.setdefault(posixpath.normpath(file), {})
                latest[call.session] = max(latest.get(call.session, 0), call.entry.time)
    path = _chosen_path(given, [path for path in times if ends_with(path, ending)], only)
    return path, [history.sessions[key] for key in sorted(times[path], key=times[path].__getitem__, reverse=True)]


def _chosen_path(given: str, recorded: list[str], only: Session | None) -> str:
    """The path itself, or else the one recorded path that ends as it does, unless that is another repository's."""
    absolute = Path(os.path.abspath(given))
    spellings = str(absolute), os.path.realpath(absolute)
    identities = set(map(_identity, spellings))
    same = [path for path in spellings if path in recorded] or [
        path for path in recorded if _identity(path) in identities
    ]
    if same:
        return same[0]
    repository = repository_of(absolute)
    name = absolute.relative_to(repository).as_posix() if repository else posixpath.normpath(given)
    names = {name, posixpath.normpath(given)} if only else {name}
    alike = sorted(path for path in recorded if any(ends_with(path, "/" + name) for name in names))
    is_ours = bool(alike) and (only or not repository or f"/{repository.name}/" in alike[0])
    if len(alike) == 1 and is_ours:
        return alike[0]
    subject = f"session {only.id[:8]} has not" if only else "no session has"
    others = f"; name one of these in full: {', '.join(alike[:5])}" if alike else ""
    raise Problem(f"{subject} read or edited {absolute}{others}")
