"""Which project a directory belongs to, and what to call each project."""

from __future__ import annotations

import os
import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from sessionview.model import Session

_WINDOWS_PATH = re.compile(r"[A-Za-z]:\\")
_ON_MAC_OR_WINDOWS = re.compile(r"/Users/|/Volumes/|[A-Za-z]:/|/mnt/[a-z]/")
_HOME = re.compile(r"(?:[A-Za-z]:)?/(?:home|Users)/[^/]+|/root|")
_INSIDE_REPOSITORY = re.compile(r"/\.claude/worktrees/|/\.worktrees/|\.worktrees/")
"""What follows a repository's path in those of its worktrees."""
_BESIDE_OR_SCRATCH = re.compile(r"[-_]worktrees/|/\.[^/]++/")
_ELSEWHERE = re.compile(r"(/(?:\.?worktrees|\.claude-worktrees|conductor/workspaces)/)(?:([0-9a-f]{4})/)?([^/]+)")
"""A folder that holds worktrees under their repositories' names. Codex puts four hex digits before the name."""


class ProjectMap:
    """A repository is one project with all its worktrees, whether or not they still exist."""

    def __init__(self, sessions: Iterable[Session], linked: Mapping[str, str]) -> None:
        """`linked` has the repository of each worktree that git has been seen to link."""
        self._linked = linked
        self._home = os.path.expanduser("~").rstrip("/")
        self._spellings: dict[str, str] = {}
        self._remotes: defaultdict[str, set[str]] = defaultdict(set)
        """By checkout: a directory that sessions ran in, or the repository that it is known to belong to."""
        for place, remote in sorted({(session.project, session.remote) for session in sessions}):
            self._remotes[self._checkout(place)].add(remote)
        self._by_name: defaultdict[str, list[str]] = defaultdict(list)
        for checkout in self._remotes:
            if not _ELSEWHERE.search(checkout):
                self._by_name[checkout.rpartition("/")[2]].append(checkout)
        self._found: dict[str, str] = {}

    def of(self, directory: str) -> str:
        if directory not in self._found:
            checkout = self._checkout(directory)
            self._found[directory] = self._by_folder_name(checkout) or self._by_neighbour(checkout) or checkout
        return self._found[directory]

    def filed(self, session: Session) -> Session:
        """A session from the index, where its project is still just its directory."""
        project = self.of(session.project)
        return session if project == session.project else session._replace(project=project)

    def _checkout(self, directory: str) -> str:
        """The repository, where git or the path alone says which it is. Otherwise the directory."""
        if _WINDOWS_PATH.match(directory):
            directory = directory.replace("\\", "/")
        if self._linked:
            directory = next((self._linked[path] for path in _upwards(directory) if path in self._linked), directory)
        found = _INSIDE_REPOSITORY.search(directory)
        if found and not self._is_home(directory[: found.start()]):
            directory = directory[: found.start()]
        return self._spellings.setdefault(path_identity(directory), directory)

    def _by_folder_name(self, checkout: str) -> str:
        """For a worktree whose path gives no more than its repository's name. Namesakes are not guessed between."""
        found = _ELSEWHERE.search(checkout)
        if not found:
            return ""
        outer = checkout[: found.start()]
        folder, codex_id, name = found.groups()
        remotes = self._remotes.get(checkout, set()) - {""}
        candidates = self._by_name.get(name, [])
        same_remote = [path for path in candidates if remotes & self._remotes[path]]
        not_ruled_out = [path for path in candidates if not remotes or self._remotes[path] == {""}]
        repositories = same_remote or not_ruled_out
        may_be_outer = self._is_project(outer) and not codex_id
        # In `shop/worktrees/api`, with nothing after it, `api` names the worktree and not a repository.
        if may_be_outer and (found.end() == len(checkout) or not repositories):
            return outer
        return repositories[0] if len(repositories) == 1 else outer + folder + name

    def _by_neighbour(self, checkout: str) -> str:
        """The known project `shop`, for `shop-worktrees/login` or a tool's scratch folder `shop/.build/run-3`."""
        found = _BESIDE_OR_SCRATCH.search(checkout)
        if found and self._is_project(checkout[: found.start()]):
            return checkout[: found.start()]
        return ""

    def _is_project(self, path: str) -> bool:
        return path in self._remotes and not self._is_home(path)

    def _is_home(self, path: str) -> bool:
        return path == self._home or _HOME.fullmatch(path) is not None


def path_identity(path: str) -> str:
    """Equal for the spellings of one directory. macOS and Windows ignore letter case, and macOS composition."""
    if sys.platform == "darwin" or _ON_MAC_OR_WINDOWS.match(path):
        return unicodedata.normalize("NFC", path).casefold()
    return path


def short_names(projects: Iterable[str]) -> dict[str, str]:
    """Each project's last name. Equal ones gain the nearest folders that tell them apart: `work/…/api`."""
    namesakes: defaultdict[str, list[str]] = defaultdict(list)
    for project in set(projects):
        namesakes[project.rstrip("/").rpartition("/")[2] or project].append(project)
    names = {}
    for name, group in namesakes.items():
        for project in group:
            names[project] = _distinguished(project, name, [other for other in group if other != project])
    return names


def _distinguished(project: str, name: str, rivals: list[str]) -> str:
    """Walks up the path, and keeps each folder in which some remaining rival differs."""
    rival_paths = [rival.rstrip("/").split("/")[::-1] for rival in rivals]
    kept = [name]
    skipped = False
    for level, folder in enumerate(project.rstrip("/").split("/")[-2::-1], 1):
        if not rival_paths:
            break
        alike = [path for path in rival_paths if path[level : level + 1] == [folder]]
        if len(alike) == len(rival_paths):
            skipped = True
            continue
        if skipped:
            kept.append("…")
        kept.append(folder)
        skipped = False
        rival_paths = alike
    return "/".join(reversed(kept))


def git_checkouts(directory: str) -> dict[str, str]:
    """The repository around a directory and all the worktrees that git links to it, each with the repository."""
    if not os.path.isabs(directory):
        return {}
    try:
        marker = next((Path(path, ".git") for path in _upwards(directory) if os.path.exists(f"{path}/.git")), None)
        return _checkouts_at(marker) if marker else {}
    except (OSError, ValueError):
        return {}


def _checkouts_at(marker: Path) -> dict[str, str]:
    """`.git` is a repository's folder, or in a worktree a file that points to `worktrees/NAME` in that folder."""
    git_folder = marker
    if marker.is_file():
        own_folder = _pointed_to(marker)
        if own_folder.parent.name != "worktrees":
            return {}
        git_folder = own_folder.parent.parent
    is_bare = git_folder.name not in (".git", ".bare")
    repository = git_folder if is_bare else git_folder.parent
    worktrees = [_pointed_to(link).parent for link in git_folder.glob("worktrees/*/gitdir")]
    return {str(checkout): str(repository) for checkout in (repository, marker.parent, *worktrees)}


def _pointed_to(link: Path) -> Path:
    target = link.read_text("utf-8").strip().removeprefix("gitdir: ")
    return Path(os.path.normpath(link.parent / target))


def _upwards(directory: str) -> Iterator[str]:
    while directory:
        yield directory
        directory = directory.rpartition("/")[0]
