"""The project tree, made of the sessions' real directories."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from sessionview.model import Session
from sessionview.render import words
from sessionview.render.rows import Row
from sessionview.text import one_line
from sessionview.ui.listing import Listing, spread
from sessionview.ui.view import Frame, Hints, Stage

ALL = ""


class Folder(NamedTuple):
    path: str
    label: str
    depth: int
    sessions: int
    live: bool
    branches: bool


def holds(folder: str, project: str) -> bool:
    return folder in (ALL, project) or project.startswith(folder + "/")


class Node:
    def __init__(self, path: str) -> None:
        self.path = path
        self.children: dict[str, Node] = {}
        self.own = self.total = 0
        self.live = False


def grow(counts: Counter[str], live: set[str]) -> Node:
    home, root = os.path.expanduser("~").rstrip("/"), Node(ALL)
    for project, count in counts.items():
        at_home = home and holds(home, project)
        names = ("~" + project[len(home) :] if at_home else project).split("/")
        trail = [root]
        for depth, name in enumerate(names, 1):
            path = "/".join([home, *names[1:depth]] if at_home else names[:depth])
            trail.append(trail[-1].children.setdefault(name, Node(path)))
        trail[-1].own += count
        for node in trail:
            node.total += count
            node.live = node.live or project in live
    return root


class Projects(Listing[Folder]):
    def __init__(self, stage: Stage, enter: Callable[[], None]) -> None:
        super().__init__(stage)
        self.enter = enter
        self.closed: set[str] = set()
        self.show([])

    @property
    def folder(self) -> Folder:
        return self.items[self.cursor]

    def show(self, sessions: Iterable[Session]) -> None:
        known = self.stage.history.sessions
        live = {known[key].project for key in self.stage.live if key in known}
        self.root = grow(Counter([session.project for session in sessions]), live)
        self._flatten()

    def nearest(self, directory: str, folders: bool) -> str | None:
        """The deepest project that holds a directory or, with `folders`, the folder of projects that it is."""
        rows = list(self._rows(self.root, "", 0, set()))
        exact = [node.path for _, node in rows if folders and holds(directory, node.path)]
        around = [node.path for _, node in rows if node.own and holds(node.path, directory)]
        return next(iter(exact[:1] + around[::-1]), None)

    def _flatten(self) -> None:
        everything = Folder(ALL, "All sessions", 0, self.root.total, False, False)
        self.replace([everything, *(folder for folder, _ in self._rows(self.root, "", 0, self.closed))])

    def _rows(self, parent: Node, prefix: str, depth: int, closed: set[str]) -> Iterator[tuple[Folder, Node]]:
        for name, node in sorted(parent.children.items(), key=lambda child: (child[0] != "~", child[0].casefold())):
            is_home = re.fullmatch(r"~|/(home|Users)/[^/]+", prefix + name)
            merges = not node.own and (len(node.children) == 1 or is_home)
            if merges or node.path == ALL:
                yield from self._rows(node, f"{prefix}{name}/", depth, closed)
            else:
                yield Folder(node.path, prefix + name or "/", depth, node.total, node.live, bool(node.children)), node
                if node.path not in closed:
                    yield from self._rows(node, "", depth + 1, closed)

    def identity(self, item: Folder) -> str:
        return item.path

    def item_rows(self, item: Folder, width: int) -> list[Row]:
        is_open = item.branches and item.path not in self.closed
        mark = ("▾ " if is_open else "▸ ", "muted") if item.branches else ("● " if item.live else "  ", "good")
        lead = [("  " * min(item.depth, width // 5), ""), mark] if item.path != ALL else [(" ", "")]
        count = [("● " * (item.live and item.branches), "good"), (f"{item.sessions:,}", "muted")]
        room = width - sum(len(text) for text, _ in (*lead, *count)) - 2
        label = [(words.shortened(one_line(item.label, 1000), room), "bold" * (item is self.selected))]
        return [spread(label, count, width, lead)]

    def draw(self) -> Frame:
        return Frame(self.list_rows(), "Projects")

    def hints(self) -> Hints:
        return [("enter", "sessions"), ("fold", "fold"), ("search", "search"), ("usage", "usage")]

    def click(self, x: int, y: int, double: bool) -> None:
        super().click(x, y, False)
        if double or x <= 2 * self.folder.depth + 1:
            self.do_fold()

    def do_enter(self) -> None:
        self.enter()

    def do_fold(self) -> None:
        self.closed ^= {self.folder.path}
        self._flatten()

    def do_collapse(self) -> None:
        folder = self.folder
        if folder.branches and folder.path not in self.closed:
            self.do_fold()
        elif folder.depth:
            self.go(max(index for index in range(self.cursor) if self.items[index].depth < folder.depth))

    def do_expand(self) -> bool:
        closed = self.folder.branches and self.folder.path in self.closed
        if closed:
            self.do_fold()
        return closed
