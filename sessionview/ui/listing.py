"""A list with a cursor. It lays out only what is visible, and its selection is an identity, not a row."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Generic, TypeVar

from sessionview.render.rows import Line, Row, cells, fit
from sessionview.ui.view import Stage, View

Item = TypeVar("Item")


def spread(left: Line, right: Line, width: int, gutter: Line = ()) -> Row:
    """A row whose left side gives way to its right."""
    right = [(" ", ""), *right, (" ", "")] if right else [(" ", "")]
    return Row(fit(left, width - cells(gutter) - cells(right)), gutter, tail=right)


class Listing(View, Generic[Item]):
    item_height = 1
    heading_height = 0
    """Rows above the list."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.items: Sequence[Item] = []
        self.cursor = self.top = 0

    def identity(self, item: Item) -> Hashable:
        raise NotImplementedError

    def item_rows(self, item: Item, width: int) -> list[Row]:
        raise NotImplementedError

    def do_enter(self) -> object:
        return False

    def selectable(self, item: Item) -> bool:
        return True

    @property
    def selected(self) -> Item | None:
        return self.items[self.cursor] if self.items else None

    @property
    def capacity(self) -> int:
        return max((self.height - self.heading_height) // self.item_height, 1)

    def replace(self, items: Sequence[Item]) -> None:
        """The selected item keeps its row on screen, unless the list is scrolled to its top."""
        selected, row, self.items = self.selected, self.cursor - self.top, items
        if selected is None or not self.select(self.identity(selected)):
            self.go(self.cursor)
        self.top = max(self.cursor - row, 0) if self.top else 0

    def select(self, identity: Hashable) -> bool:
        found = next((index for index, item in enumerate(self.items) if self.identity(item) == identity), None)
        if found is not None:
            self.cursor = found
        return found is not None

    def go(self, index: int) -> None:
        index = max(min(index, len(self.items) - 1), 0)
        if self.items and not self.selectable(self.items[index]):
            index += -1 if 0 < index < self.cursor else 1
        self.cursor = index

    def list_rows(self) -> list[Row]:
        capacity = self.capacity
        margin = 1 if capacity > 4 else 0
        self.top = min(max(self.top, self.cursor + margin - capacity + 1), self.cursor - margin)
        self.top = max(min(self.top, len(self.items) - capacity), 0)
        rows = []
        for index in range(self.top, min(self.top + capacity + 1, len(self.items))):
            here = index == self.cursor
            bar = ("▎", "accent" if self.focused else "muted") if here else (" ", "")
            for row in self.item_rows(self.items[index], self.width - 1):
                rows.append(row._replace(gutter=[bar, *row.gutter], fill="cursor" if here and self.focused else ""))
        return rows

    def position(self) -> Line:
        return [(f"{self.cursor + 1:,}/{len(self.items):,}", "muted")] if self.items else ()

    def move(self, rows: int) -> None:
        self.go(self.cursor + (int(rows / self.item_height) or (1 if rows > 0 else -1)))

    def click(self, x: int, y: int, double: bool) -> None:
        index = self.top + (y - self.heading_height) // self.item_height
        if y >= self.heading_height and index < len(self.items):
            self.go(index)
            if double:
                self.do_enter()

    def do_down(self) -> None:
        self.go(self.cursor + 1)

    def do_up(self) -> None:
        self.go(self.cursor - 1)

    def do_start(self) -> None:
        self.go(0)

    def do_end(self) -> None:
        self.go(len(self.items))
