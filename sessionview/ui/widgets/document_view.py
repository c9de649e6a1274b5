"""The widget that shows a document: its cursor, keys, mouse and scrollbar."""

from __future__ import annotations

from typing import Any

from textual import events
from textual.geometry import Offset, Size
from textual.message import Message
from textual.scrollbar import ScrollDown, ScrollTo, ScrollUp

from sessionview.render.rows import Line, Row
from sessionview.ui import keys
from sessionview.ui.widgets.document import FIRST_PIECE, Document
from sessionview.ui.widgets.finder import Finder
from sessionview.ui.widgets.rows import RowsView, centred
from sessionview.ui.widgets.selection import Selection, point_at
from sessionview.ui.widgets.viewport import Place

WHEEL_ROWS = 3
BAR_WIDTH = 1
"""The cursor's, on the left. As much stays blank on the right."""
ROWS_PER_ITEM = 2
"""For the scrollbar alone. Nothing off screen is laid out, so the true height is never known."""


class DocumentView(RowsView, can_focus=True):
    """After changing the document, call `redraw`."""

    BINDINGS = keys.bindings(*keys.MOVING, "fold", "previous_section", "next_section")

    class Changed(Message):
        """What is in view, or the cursor's place, is different."""

    def __init__(self, document: Document[Any], id: str | None = None) -> None:
        super().__init__(id)
        self.document = document
        self.finder: Finder[Any] | None = None
        """Its matches are marked."""
        self.selection: Selection | None = None
        self.empty: list[Line] = []
        """What to say when there is no item."""
        self._pressed: Offset | None = None

    @property
    def shows_cursor(self) -> bool:
        return self.has_focus

    def fit(self, size: Size) -> None:
        """Give the document the room that this widget has, or is about to have."""
        width = max(size.width - 2 * BAR_WIDTH, 1)
        height = max(size.height, 1)
        if (width, height) == (self.document.width, self.document.height):
            return
        on_match = self.finder is not None and self.finder.is_in_view()
        self.document.resize(width, height)
        if self.finder and on_match:
            self.finder.show_again()

    def redraw(self) -> None:
        super().redraw()
        if self.is_attached:
            self.viewer.input.after_key(self._changed)

    def _changed(self) -> None:
        if self.is_attached:
            self._place_scrollbar()
            # A message stops rising at its sender, which by default is whoever is running, such as the page.
            self.post_message(self.Changed().set_sender(self))

    def _place_scrollbar(self) -> None:
        document = self.document
        shows_start = next(document.before(document.top), None) is None
        shows_end = document.shows_end
        hidden = 0 if shows_start and shows_end else len(document) * ROWS_PER_ITEM
        self.set_scrolled_height(self.size.height + hidden)
        self.vertical_scrollbar.position = hidden * (1 if shows_end else document.share_above)

    def rows(self, size: Size) -> list[Row]:
        self.fit(size)
        places = self.document.visible()
        if not places:
            return centred(self.empty, size)
        rows = self.finder.rows(places) if self.finder else list(map(self.document.row, places))
        return [self._beside_cursor(place, row) for place, row in zip(places, rows, strict=True)]

    def _beside_cursor(self, place: Place, row: Row) -> Row:
        if self.selection:
            row = self.selection.paint(place, row)
        bar = (" ", "")
        if place.item == self.document.cursor and place.piece:
            if self.shows_cursor:
                bar = ("▎", "accent")
            elif self.finder:
                bar = ("▎", "muted")
        return Row(row.runs(self.document.width), [bar])

    def on_resize(self) -> None:
        self.fit(self.scrollable_content_region.size)
        self.redraw()

    def watch_has_focus(self, _has_focus: bool) -> None:
        self.redraw()

    def move(self, rows: int) -> None:
        self.document.move(rows)
        self.redraw()

    def action_down(self) -> None:
        self.document.step(1)
        self.redraw()

    def action_up(self) -> None:
        self.document.step(-1)
        self.redraw()

    def action_half_down(self) -> None:
        self.move(self.document.height // 2)

    def action_half_up(self) -> None:
        self.move(-(self.document.height // 2))

    def action_page_down(self) -> None:
        self.move(max(self.document.height - 1, 1))

    def action_page_up(self) -> None:
        self.move(-max(self.document.height - 1, 1))

    def action_start(self) -> None:
        self.document.go_start()
        self.redraw()

    def action_end(self) -> None:
        self.document.go_end()
        self.redraw()

    def action_next_section(self) -> None:
        self.document.go_section(1)
        self.redraw()

    def action_previous_section(self) -> None:
        self.document.go_section(-1)
        self.redraw()

    def action_fold(self) -> None:
        self.document.toggle()
        self.redraw()

    def _scroll_instead(self, event: Message, rows: int) -> None:
        """ScrollView's own handlers scroll by row numbers, which a document does not have."""
        event.prevent_default()
        event.stop()
        self.move(rows)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._scroll_instead(event, WHEEL_ROWS)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._scroll_instead(event, -WHEEL_ROWS)

    def on_scroll_down(self, event: ScrollDown) -> None:
        self._scroll_instead(event, self.document.height)

    def on_scroll_up(self, event: ScrollUp) -> None:
        self._scroll_instead(event, -self.document.height)

    def on_scroll_to(self, event: ScrollTo) -> None:
        event.prevent_default()
        event.stop()
        self.document.move_to((event.y or 0) / max(self.max_scroll_y, 1))
        self.redraw()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self.deselect()
        if event.button == 1 and self.document.items:
            self._pressed = event.offset
            self.capture_mouse()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._pressed is None or (event.offset == self._pressed and not self.selection):
            return
        document = self.document
        anchor = point_at(document, self._pressed.x - BAR_WIDTH, self._pressed.y)
        if self.selection:
            anchor = self.selection.anchor
        if not 0 <= event.y < document.height:
            document.move(1 if event.y > 0 else -1)
        document.following = False
        self.selection = Selection(anchor, point_at(document, event.x - BAR_WIDTH, event.y))
        self.redraw()

    def on_mouse_up(self) -> None:
        self._pressed = None
        self.release_mouse()
        if text := self.selected_text:
            self.viewer.copy(text)

    def on_click(self, event: events.Click) -> None:
        places = self.document.visible()
        if self.selection or not 0 <= event.y < len(places) or not places[event.y].piece:
            return
        place = places[event.y]
        self.document.cursor = place.item
        self.document.following = False
        self.redraw()
        self.clicked(on_heading=(place.piece, place.row) == (FIRST_PIECE, 0), twice=event.chain == 2)

    def clicked(self, on_heading: bool, twice: bool) -> None:
        """The cursor has been put on an item by the mouse."""
        if on_heading and not twice:
            self.action_fold()

    @property
    def selected_text(self) -> str:
        return self.selection.text(self.document) if self.selection else ""

    def deselect(self) -> None:
        if self.selection:
            self.selection = None
            self.redraw()
