"""The tree that the sessions' projects make, and its rows."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from sessionview.index.projects import path_identity
from sessionview.model import Session, State, Status
from sessionview.ui.location import ALL_PROJECTS

_HOME = re.compile(r"~|/(home|Users)/[^/]+")
_BY_URGENCY: tuple[State, ...] = ("blocked", "working", "idle")


@dataclass
class Folder:
    path: str
    children: dict[str, Folder] = field(default_factory=dict)
    is_project: bool = False
    sessions: int = 0
    """In it and below it, as are `updated` and `states`."""
    updated: float = 0
    states: set[State] = field(default_factory=set)

    @property
    def state(self) -> State | None:
        """The most urgent."""
        return next((state for state in _BY_URGENCY if state in self.states), None)


class TreeRow(NamedTuple):
    folder: Folder
    label: str
    depth: int = 0
    is_shortcut: bool = False
    """It stands outside the tree, as a recent project or a match."""

    @property
    def can_fold(self) -> bool:
        return bool(self.folder.children) and not self.is_shortcut and self.folder.path != ALL_PROJECTS


def holds(folder: str, project: str) -> bool:
    return folder in (ALL_PROJECTS, project) or project.startswith(folder + "/")


def grow(sessions: Iterable[Session], statuses: Mapping[str, Status]) -> Folder:
    root = Folder(ALL_PROJECTS)
    trails: dict[str, list[Folder]] = {}
    for session in sessions:
        if session.project not in trails:
            trails[session.project] = _trail_to(root, session.project)
        running = statuses.get(session.key) if statuses else None
        for folder in trails[session.project]:
            folder.sessions += 1
            if session.updated > folder.updated:
                folder.updated = session.updated
            if running:
                folder.states.add(running.state)
    return root


def _trail_to(root: Folder, project: str) -> list[Folder]:
    """The folders from the root down to a project, made as needed. The home folder is one step, named `~`."""
    home = os.path.expanduser("~").rstrip("/")
    if home and holds(home, project):
        first, path = "~", home
    else:
        first = path = project.partition("/")[0]
    trail = [root, root.children.setdefault(first, Folder(path))]
    for name in project[len(path) :].split("/")[1:]:
        path = f"{path}/{name}"
        trail.append(trail[-1].children.setdefault(name, Folder(path)))
    trail[-1].is_project = True
    return trail


def tree_rows(parent: Folder, closed: Container[str] = (), depth: int = 0, prefix: str = "") -> Iterator[TreeRow]:
    """A folder that only leads to one other shares its row, and a home folder is no row of its own."""
    for name in sorted(parent.children, key=lambda name: (name != "~", name.casefold())):
        folder = parent.children[name]
        label = prefix + name
        is_on_the_way = not folder.is_project and (len(folder.children) == 1 or bool(_HOME.fullmatch(label)))
        if is_on_the_way or folder.path == ALL_PROJECTS:
            yield from tree_rows(folder, closed, depth, f"{label}/")
            continue
        yield TreeRow(folder, label or "/", depth)
        if folder.path not in closed:
            yield from tree_rows(folder, closed, depth + 1)


def nearest(root: Folder, directory: str, exact: bool) -> str:
    """The deepest project that holds a directory or, if `exact`, the folder of projects that it is."""
    wanted = path_identity(directory)
    folders = [row.folder for row in tree_rows(root)]
    inside = [folder for folder in folders if holds(wanted, path_identity(folder.path))]
    if exact and inside:
        return inside[0].path
    around = [folder for folder in folders if folder.is_project and holds(path_identity(folder.path), wanted)]
    return around[-1].path if around else ALL_PROJECTS
