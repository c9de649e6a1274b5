"""The project tree, with the recent projects above it and a box that narrows it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from textual import events
from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.message import Message
from textual.widgets import Input

from sessionview.model import Session
from sessionview.query import Query
from sessionview.query.folding import fold
from sessionview.render import words
from sessionview.render.rows import Row, Run, cells, spread
from sessionview.text import one_line
from sessionview.ui import keys
from sessionview.ui.captions import STATE_MARKS
from sessionview.ui.location import ALL_PROJECTS
from sessionview.ui.panes import folders
from sessionview.ui.panes.folders import Folder, TreeRow
from sessionview.ui.widgets.frame import Frame
from sessionview.ui.widgets.listing import Heading, Listing
from sessionview.ui.widgets.text_box import TextBox

RECENT = 5
RECENT_FROM = 10
"""With fewer projects than this, the tree alone is quick enough."""


class ProjectTree(Listing[TreeRow]):
    BINDINGS = keys.bindings("collapse", "expand", enter="sessions", find="narrow", fold="fold", search="search")

    def __init__(self) -> None:
        super().__init__()
        self.root = Folder(ALL_PROJECTS)
        self.closed: set[str] = set()
        self.narrowed_to = Query()
        self.empty = [[("No match", "muted")]]

    @property
    def is_active(self) -> bool:
        return self.has_focus or bool(self.narrowed_to)

    def refill(self, from_top: bool = False) -> None:
        rows = list(folders.tree_rows(self.root))
        projects = sorted((row.folder for row in rows if row.folder.is_project), key=lambda folder: -folder.updated)
        if self.narrowed_to:
            self.fill([self._shortcut(folder) for folder in self._matching(projects)], from_top=from_top)
            return
        entries: list[TreeRow | Heading] = [TreeRow(self.root, "All sessions")]
        if len(projects) >= RECENT_FROM:
            entries += [Heading("Recent"), *map(self._shortcut, projects[:RECENT]), Heading("All")]
        self.fill([*entries, *folders.tree_rows(self.root, self.closed)])

    def _matching(self, projects: list[Folder]) -> list[Folder]:
        """By their names first, and then by the rest of their paths."""
        found = [folder for folder in projects if self.narrowed_to.matches(words.short_path(folder.path))]
        return sorted(found, key=lambda folder: not self.narrowed_to.matches(self._shortcut(folder).label))

    def _shortcut(self, folder: Folder) -> TreeRow:
        return TreeRow(folder, self.viewer.monitor.project_name(folder.path), is_shortcut=True)

    def stand_on(self, path: str) -> None:
        """Open the folders above a project if need be."""
        if self.selected and self.selected.folder.path == path:
            return
        if not self.select((path, True)) and not self.select((path, False)):
            self.closed = {folder for folder in self.closed if not folders.holds(folder, path)}
            self.refill()
            self.select((path, False))

    def identity(self, item: TreeRow) -> tuple[str, bool]:
        return item.folder.path, item.is_shortcut

    def item_rows(self, item: TreeRow, width: int) -> list[Row]:
        folder = item.folder
        lead: list[Run] = [(" ", "")]
        if folder.path != ALL_PROJECTS and not item.is_shortcut:
            lead = [("  " * min(item.depth, width // 5), ""), (self._arrow(item), "muted")]
        count: list[Run] = [(f"{folder.sessions:,}", "muted")]
        if folder.state:
            count.insert(0, STATE_MARKS[folder.state])
        label = words.shortened(one_line(item.label, 1000), width - cells(lead) - cells(count) - 2)
        return [spread([(label, "bold" if item is self.selected else "")], count, width, lead)]

    def _arrow(self, row: TreeRow) -> str:
        if not row.can_fold:
            return "  "
        return "▸ " if row.folder.path in self.closed else "▾ "

    def clicked(self, event: events.Click) -> None:
        row = self.selected
        if row and row.can_fold and (event.chain == 2 or event.x <= 2 * row.depth + 1):
            self.action_fold()
        else:
            super().clicked(event)

    def action_fold(self) -> None:
        if self.selected and self.selected.can_fold:
            self.closed ^= {self.selected.folder.path}
            self.refill()

    def action_collapse(self) -> None:
        row = self.selected
        if row and row.can_fold and row.folder.path not in self.closed:
            self.action_fold()
        elif row and row.depth:
            above = enumerate(self.entries[: self.cursor])
            self.go(max(index for index, entry in above if isinstance(entry, TreeRow) and entry.depth < row.depth))

    def action_expand(self) -> None:
        if not self.selected or not self.selected.can_fold or self.selected.folder.path not in self.closed:
            raise SkipAction
        self.action_fold()


class ProjectsPane(Frame):
    BINDINGS = [
        *keys.bindings("find", enter="sessions"),
        keys.binding("back", "cancel", runs="stop_narrowing"),
        *keys.forwarded("on_tree", *keys.MOVING_FROM_A_BOX),
    ]

    @dataclass
    class Highlighted(Message):
        project: str

    class Chosen(Message):
        """The user goes on to the project's sessions."""

    def __init__(self) -> None:
        super().__init__()
        self.folders = ProjectTree()
        self._box: TextBox | None = None

    def compose(self) -> ComposeResult:
        self.set_title("Projects")
        yield self.folders

    def show(self, sessions: Iterable[Session]) -> None:
        self.folders.root = folders.grow(sessions, self.viewer.monitor.statuses)
        self.folders.refill()

    def on_listing_highlighted(self) -> None:
        if row := self.folders.selected:
            self.post_message(self.Highlighted(row.folder.path))

    def on_listing_chosen(self) -> None:
        self.action_enter()

    def on_input_changed(self, message: Input.Changed) -> None:
        if self._box:
            self.folders.narrowed_to = Query(tuple(fold(message.value).split()))
            self.folders.refill(from_top=True)
            self.on_listing_highlighted()

    def on_descendant_blur(self) -> None:
        if self._box and self.app.app_focus and not self.has_focus_within:
            self._close_box()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "stop_narrowing" or self._box is not None

    async def action_find(self) -> None:
        if not self._box:
            self._box = TextBox(placeholder="type to narrow")
            await self.mount(self._box, before=0)
        self.screen.set_focus(self._box)

    def action_enter(self) -> None:
        if self.folders.selected:
            self.post_message(self.Chosen())

    def action_stop_narrowing(self) -> None:
        self.screen.set_focus(self.folders)
        self._close_box()

    def _close_box(self) -> None:
        if self._box:
            self._box.remove()
        self._box = None
        selected = self.folders.selected
        self.folders.narrowed_to = Query()
        self.folders.refill()
        self.folders.stand_on(selected.folder.path if selected else ALL_PROJECTS)
        self.on_listing_highlighted()

    async def action_on_tree(self, action: str) -> None:
        await self.folders.run_action(action)
