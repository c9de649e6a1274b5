"""A list with a cursor. It lays out only what is visible, and its selection is an identity, not a row.

Textual's OptionList measures every option when it is filled or resized: 0.6 s and 0.3 s for 10,000.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Hashable, Sequence
from itertools import accumulate
from typing import Generic, NamedTuple, TypeVar

from textual import events
from textual.geometry import Size
from textual.message import Message

from sessionview.render.rows import Line, Row, cells, fit
from sessionview.ui import keys
from sessionview.ui.widgets.rows import RowsView, centred

Item = TypeVar("Item")


class Heading(NamedTuple):
    """A row between items, which the cursor passes over."""

    text: str
    roles: str = "muted"


class Listing(RowsView, Generic[Item], can_focus=True):
    """A subclass gives `identity` and `item_rows`, and tells its parent of `Highlighted` and `Chosen` items."""

    BINDINGS = keys.bindings(*keys.MOVING, "enter")

    class Highlighted(Message):
        """The user has moved the cursor."""

    class Chosen(Message):
        """The user has pressed Enter on the selected item, or double-clicked it."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self.entries: Sequence[Item | Heading] = ()
        self.cursor = 0
        """An index into the entries."""
        self.item_height = 1
        self.empty: list[Line] = []
        """What to say when there is no entry."""
        self._tops = [0]
        """The row at which each entry starts, and the one after the last."""

    def identity(self, item: Item) -> Hashable:
        raise NotImplementedError

    def item_rows(self, item: Item, width: int) -> list[Row]:
        """As many as `item_height`."""
        raise NotImplementedError

    @property
    def is_active(self) -> bool:
        """Whether the cursor is drawn as the one that the keys move."""
        return self.has_focus

    @property
    def selected(self) -> Item | None:
        entry = self.entries[self.cursor] if self.entries else None
        return None if isinstance(entry, Heading) else entry

    @property
    def position(self) -> tuple[int, int]:
        """The selected item's number, and how many items there are."""
        headings = [index for index, entry in enumerate(self.entries) if type(entry) is Heading]
        return self.cursor + 1 - bisect_right(headings, self.cursor), len(self.entries) - len(headings)

    def fill(self, entries: Sequence[Item | Heading], *, from_top: bool = False) -> None:
        """The selected item keeps its row on screen, unless the list is scrolled to its top."""
        selected = None if from_top else self.selected
        row_on_screen = self._tops[self.cursor] - self.scroll_offset.y
        at_top = from_top or not self.scroll_offset.y
        self.entries = entries
        self._tops = list(
            accumulate((1 if type(entry) is Heading else self.item_height for entry in entries), initial=0)
        )
        self.set_scrolled_height(self._tops[-1])
        found = None if selected is None else self._index_of(self.identity(selected))
        if found is None:
            found = self._nearest_item(0 if from_top else self.cursor, 1)
        self.cursor = found
        self._scroll_to_row(0 if at_top else self._tops[self.cursor] - row_on_screen)
        self._show_cursor()

    def select(self, identity: Hashable) -> bool:
        """Put the cursor on an item, without a message. Returns whether it is listed."""
        selected = self.selected
        if selected is not None and self.identity(selected) == identity:
            return True
        found = self._index_of(identity)
        if found is not None:
            self.cursor = found
            self._show_cursor()
        return found is not None

    def go(self, index: int) -> None:
        """Move the cursor as the user asked."""
        self.cursor = self._nearest_item(index, -1 if index < self.cursor else 1)
        self.viewer.input.after_key(self._moved)

    def _moved(self) -> None:
        self._show_cursor()
        self.post_message(self.Highlighted())

    def _index_of(self, identity: Hashable) -> int | None:
        for index, entry in enumerate(self.entries):
            if not isinstance(entry, Heading) and self.identity(entry) == identity:
                return index
        return None

    def _nearest_item(self, index: int, direction: int) -> int:
        """A heading always has an item below it."""
        index = max(min(index, len(self.entries) - 1), 0)
        if self.entries and isinstance(self.entries[index], Heading):
            return index + (direction if index else 1)
        return index

    def _show_cursor(self) -> None:
        height = self.size.height
        if self.entries and height:
            margin = 1 if height > 4 * self.item_height else 0
            first = self._tops[max(self.cursor - margin, 0)]
            beyond = self._tops[min(self.cursor + margin + 1, len(self.entries))]
            self._scroll_to_row(min(max(self.scroll_offset.y, beyond - height), first))
        self.redraw()

    def _scroll_to_row(self, row: int) -> None:
        self.scroll_y = self.scroll_target_y = row

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        self.vertical_scrollbar.position = new_value
        self.redraw()

    def rows(self, size: Size) -> list[Row]:
        if not self.entries:
            return centred(self.empty, size)
        top = self.scroll_offset.y
        first = min(bisect_right(self._tops, top), len(self.entries)) - 1
        beyond = min(bisect_right(self._tops, top + size.height - 1), len(self.entries))
        rows = [row for index in range(first, beyond) for row in self._entry_rows(index, size.width)]
        return rows[top - self._tops[first] :]

    def _entry_rows(self, index: int, width: int) -> list[Row]:
        entry = self.entries[index]
        if isinstance(entry, Heading):
            title = fit([(f" {entry.text} ", entry.roles)], width)
            return [Row([*title, ("─" * (width - cells(title) - 1), "faint")])]
        bar = (" ", "")
        fill = ""
        if index == self.cursor:
            bar = ("▎", "accent" if self.is_active else "muted")
            fill = "cursor" if self.is_active else ""
        return [row._replace(gutter=[bar, *row.gutter], fill=fill) for row in self.item_rows(entry, width - 1)]

    def on_resize(self) -> None:
        self._show_cursor()

    def watch_has_focus(self, _has_focus: bool) -> None:
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        index = bisect_right(self._tops, self.scroll_offset.y + event.y) - 1
        if index < len(self.entries) and not isinstance(self.entries[index], Heading):
            self.cursor = index
            self._moved()
            self.clicked(event)

    def clicked(self, event: events.Click) -> None:
        """The cursor has been put on an item by the mouse."""
        if event.chain == 2:
            self.action_enter()

    def move(self, rows: int) -> None:
        row = max(self._tops[self.cursor] + rows, 0)
        self.go(bisect_right(self._tops, row) - 1)

    def action_enter(self) -> None:
        if self.selected is not None:
            self.post_message(self.Chosen())

    def action_down(self) -> None:
        self.go(self.cursor + 1)

    def action_up(self) -> None:
        self.go(self.cursor - 1)

    def action_half_down(self) -> None:
        self.move(max(self.size.height // 2, self.item_height))

    def action_half_up(self) -> None:
        self.move(-max(self.size.height // 2, self.item_height))

    def action_page_down(self) -> None:
        self.move(max(self.size.height - 2, self.item_height))

    def action_page_up(self) -> None:
        self.move(-max(self.size.height - 2, self.item_height))

    def action_start(self) -> None:
        self.go(0)

    def action_end(self) -> None:
        self.go(len(self.entries))
