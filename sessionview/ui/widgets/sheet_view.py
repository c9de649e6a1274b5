"""The widget that shows a usage sheet, with a cursor on one of its links."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from textual import events
from textual.geometry import Size
from textual.message import Message

from sessionview.render.rows import Line, Row, paint, plain, width_of
from sessionview.render.usage import Link, Sheet
from sessionview.ui import keys
from sessionview.ui.widgets.rows import RowsView, centred

MARGIN = 1
SCROLL_ROWS = 3


class SheetView(RowsView, can_focus=True):
    DEFAULT_CSS = "SheetView { height: 1fr; }"
    BINDINGS = [
        keys.binding("enter", "open"),
        keys.binding("down", "move", shown_as="j k"),
        *keys.bindings(*(action for action in keys.MOVING if action != "down")),
    ]

    @dataclass
    class Chosen(Message):
        link: Link

    def __init__(self) -> None:
        super().__init__()
        self.styles.overflow_y = "scroll"
        self.sheet = Sheet(0)
        self.cursor = 0
        """Among the sheet's links."""
        self._fill: Callable[[Sheet], None] | None = None

    def show(self, fill: Callable[[Sheet], None], cursor: int | None = None) -> None:
        """`fill` is given an empty sheet, again after each change of width."""
        self._fill = fill
        self._lay_out()
        if cursor is not None:
            self._scroll_to_row(0)
            self._go(cursor)

    def _lay_out(self) -> None:
        self.sheet = Sheet(max(self.size.width - 1 - MARGIN, 1))
        if self._fill:
            self._fill(self.sheet)
        self.cursor = max(min(self.cursor, len(self.sheet.links) - 1), 0)
        self.virtual_size = Size(0, len(self.sheet.lines))
        self._scroll_to_row(self.scroll_offset.y)

    def on_resize(self) -> None:
        if self.sheet.width != self.size.width - 1 - MARGIN:
            self._lay_out()
            self._go(self.cursor)

    def rows(self, size: Size) -> list[Row]:
        if self._fill is None:
            return centred([[("Adding up…", "muted")]], size)
        top = self.scroll_offset.y
        lines = self.sheet.lines[top : top + size.height]
        link = self._link
        if link and top <= link.y < top + len(lines):
            lines[link.y - top] = _with_cursor(lines[link.y - top], link)
        return [Row(line, [(" " * MARGIN, "")]) for line in lines]

    @property
    def _link(self) -> Link | None:
        return self.sheet.links[self.cursor] if self.sheet.links else None

    def _is_in_sight(self, link: Link, slack: int = 0) -> bool:
        return -slack <= link.y - self.scroll_offset.y < self.size.height + slack

    def _scroll_to_row(self, row: int) -> None:
        self.scroll_y = self.scroll_target_y = max(min(row, len(self.sheet.lines) - self.size.height), 0)
        self.redraw()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        self.vertical_scrollbar.position = new_value
        self.redraw()

    def show_lines(self, lines: range) -> None:
        self.move(min(max(self.scroll_offset.y, lines.stop - self.size.height), lines.start) - self.scroll_offset.y)

    def _go(self, index: int) -> None:
        self.cursor = max(min(index, len(self.sheet.links) - 1), 0)
        if (link := self._link) and self.size.height:
            self._scroll_to_row(min(max(self.scroll_offset.y, link.y + 1 - self.size.height), link.y - 1))

    def move(self, rows: int) -> None:
        """Scroll, and keep the cursor in sight if any link is."""
        self._scroll_to_row(self.scroll_offset.y + rows)
        in_sight = [index for index, link in enumerate(self.sheet.links) if self._is_in_sight(link)]
        if in_sight and self.cursor not in in_sight:
            self.cursor = in_sight[0] if rows > 0 else in_sight[-1]

    def _step(self, direction: int) -> None:
        """To the next link. What lies between two tables, or beyond the last, is scrolled through."""
        links = self.sheet.links
        index = self.cursor + direction
        if not 0 <= index < len(links):
            self.move(direction * SCROLL_ROWS)
            return
        is_far_ahead = (links[index].y - links[self.cursor].y) * direction > 0
        if is_far_ahead and not self._is_in_sight(links[index], slack=SCROLL_ROWS):
            self._scroll_to_row(self.scroll_offset.y + direction * SCROLL_ROWS)
        else:
            self._go(index)

    def action_down(self) -> None:
        self._step(1)

    def action_up(self) -> None:
        self._step(-1)

    def action_half_down(self) -> None:
        self.move(self.size.height // 2)

    def action_half_up(self) -> None:
        self.move(-(self.size.height // 2))

    def action_page_down(self) -> None:
        self.move(self.size.height - 1)

    def action_page_up(self) -> None:
        self.move(1 - self.size.height)

    def action_start(self) -> None:
        self.cursor = 0
        self._scroll_to_row(0)

    def action_end(self) -> None:
        self._go(len(self.sheet.links))
        self._scroll_to_row(len(self.sheet.lines))

    def action_enter(self) -> None:
        if (link := self._link) and self._is_in_sight(link):
            self.post_message(self.Chosen(link))

    def on_click(self, event: events.Click) -> None:
        for index, link in enumerate(self.sheet.links):
            if link.y == self.scroll_offset.y + event.y and 0 <= event.x - MARGIN - link.x < link.width:
                self._go(index)
                if event.chain == 2 or link.table:
                    self.action_enter()
                return


def _with_cursor(line: Line, link: Link) -> Line:
    """A link's place is in cells, and painting goes by characters."""
    text = plain(line)

    def index_at(cell: int) -> int:
        return next((index for index in range(len(text)) if width_of(text[:index]) >= cell), len(text))

    return paint(line, [(index_at(link.x), index_at(link.x + link.width))], "cursor bold")
