"""Items of any height with a cursor on one of them: what a page shows, and how the keys move through it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Generic, NamedTuple, Protocol, TypeVar

from sessionview.query import Query
from sessionview.render.rows import Piece, Row
from sessionview.ui.widgets.viewport import Place, Viewport

KEPT_ITEMS = 400
KEPT_PIECES = 200
FIRST_PIECE = 1
"""Piece 0 of an item is the gap above it."""


class Identified(Protocol):
    @property
    def id(self) -> str: ...


Item = TypeVar("Item", bound=Identified)


class Layout(NamedTuple):
    pieces: list[Piece]
    rows: dict[int, list[Row]]
    """By piece, as far as they have been seen."""


class Document(Viewport, Generic[Item]):
    """A subclass gives `pieces`, and calls `set_items`. The other hooks have plain defaults."""

    def __init__(self) -> None:
        super().__init__()
        self.items: Sequence[Item] = []
        self.index: dict[str, int] = {}
        """Each item's place, by id."""
        self.cursor = 0
        self.following = False
        """The view stays at the end as items are added."""
        self._layouts: dict[str, Layout] = {}

    def pieces(self, item: Item) -> list[Piece]:
        """The item as it is folded now. Never empty."""
        raise NotImplementedError

    def has_gap(self, above: Item, item: Item) -> bool:
        return False

    def starts_section(self, item: Item) -> bool:
        """Whether `[` and `]` stop at it."""
        return False

    def toggle(self) -> None:
        """Fold or unfold the cursor's item, and then call `refold`."""

    def findable(self) -> Sequence[Item]:
        """What a find looks through, hidden items included. It is another object after each change."""
        return self.items

    def open_pieces(self, item: Item) -> list[Piece]:
        """The item as `reveal` shows it."""
        return self.pieces(item)

    def text_of(self, item: Item, query: Query) -> str | None:
        """What a query's words are matched against. None if its filters rule the item out."""
        return None if query.wants_calls else "\n".join(piece.text for piece in self.open_pieces(item))

    def reveal(self, item_id: str) -> bool:
        """Put the cursor on an item and open it, wherever it is hidden. Returns whether it is there."""
        self.cursor = self.index.get(item_id, self.cursor)
        return item_id in self.index

    def stand_in(self, item_id: str) -> str | None:
        """The item that shows in place of a hidden one."""
        return None

    def __len__(self) -> int:
        return len(self.items)

    @property
    def current(self) -> Item | None:
        return self.items[self.cursor] if self.items else None

    def set_items(self, items: Sequence[Item]) -> None:
        """The top and the cursor stay on their items, or move to the nearest that shows."""
        old = self.items
        self.items = items
        self.index = {item.id: place for place, item in enumerate(items)}
        self.cursor = self._survivor(old, self.cursor)
        top = self._survivor(old, self.top.item)
        is_kept = self.top.item < len(old) and old[self.top.item].id in self.index
        self.top = self.top._replace(item=top) if is_kept else Place(top)

    def _survivor(self, old: Sequence[Item], start: int) -> int:
        for place in range(min(start, len(old) - 1), -1, -1):
            for name in (old[place].id, self.stand_in(old[place].id)):
                if name in self.index:
                    return self.index[name]
        return 0

    def forget(self, item_ids: Iterable[str] | None = None) -> None:
        """Lay these items out afresh, or all of them."""
        if item_ids is None:
            self._layouts.clear()
        for item_id in item_ids or ():
            self._layouts.pop(item_id, None)

    def piece_count(self, item: int) -> int:
        return FIRST_PIECE + len(self._layout(item).pieces)

    def rows(self, item: int, piece: int) -> list[Row]:
        if piece < FIRST_PIECE:
            return [Row()] if item and self.has_gap(self.items[item - 1], self.items[item]) else []
        pieces, rows = self._layout(item)
        if piece not in rows:
            if len(rows) > KEPT_PIECES:
                rows.clear()
            rows[piece] = pieces[piece - FIRST_PIECE].rows(self.width)
        return rows[piece]

    def _layout(self, place: int) -> Layout:
        item = self.items[place]
        if item.id not in self._layouts:
            if len(self._layouts) > KEPT_ITEMS:
                self.forget(list(self._layouts)[: KEPT_ITEMS // 2])
            self._layouts[item.id] = Layout(self.pieces(item), {})
        return self._layouts[item.id]

    def resize(self, width: int, height: int) -> None:
        if (width, height) == (self.width, self.height):
            return
        item, piece, row = self.top
        inside_piece = row > 0 and item < len(self) and piece < self.piece_count(item)
        share = row / max(len(self.rows(item, piece)), 1) if inside_piece else 0
        if width != self.width:
            for layout in self._layouts.values():
                layout.rows.clear()
        self.width = width
        self.height = height
        if inside_piece:
            self.top = Place(item, piece, round(share * len(self.rows(item, piece))))
        if self.following or self.shows_end:
            self.to_end()
        self._keep_cursor_in_sight()

    def cursor_row(self) -> int:
        """The row on screen at which the cursor's item starts. Note it before a change of folds."""
        rows = (y for y, place in enumerate(self.visible()) if place.item == self.cursor and place.piece)
        return next(rows, 0)

    def refold(self, cursor_row: int) -> None:
        """After a change of folds, put the cursor's item back on its row, and show as much of it as is easy."""
        self.put(Place(self.cursor, FIRST_PIECE), cursor_row)
        self._show_current(1)

    def show(self, place: Place) -> None:
        """Bring a place in the cursor's item into view, with the item's start if both fit."""
        start = Place(self.cursor, FIRST_PIECE)
        if place in islice(self.after(start), self.height * 2 // 3):
            self.put(start, min(2, self.height // 4))
        else:
            self.put(place, self.height // 3)
        if self.shows_end:
            self.to_end()
        self.settle()
        self.following = False

    def go(self, item: int) -> None:
        self.cursor = max(min(item, len(self) - 1), 0)
        self.top = Place(self.cursor, FIRST_PIECE)
        if self.shows_end:
            self.to_end()
        self.settle()

    def go_start(self) -> None:
        self.go(0)

    def go_end(self) -> None:
        self.cursor = max(len(self) - 1, 0)
        self.to_end()
        self.settle()

    def go_section(self, direction: int) -> None:
        places = range(self.cursor + 1, len(self)) if direction > 0 else range(self.cursor - 1, -1, -1)
        found = next((place for place in places if self.starts_section(self.items[place])), None)
        if found is None and direction > 0:
            self.go_end()
        else:
            self.go(found or 0)

    def step(self, direction: int) -> None:
        """To the next item, but line by line while the cursor's own runs past the edge."""
        outside = islice(self.after(self.top), self.height, None) if direction > 0 else self.before(self.top)
        beyond = next(outside, None)
        if beyond and beyond.item == self.cursor and beyond.piece:
            self.scroll(direction)
        elif 0 <= self.cursor + direction < len(self):
            self.cursor += direction
            self._show_current(direction)
        self.settle()

    def _show_current(self, direction: int) -> None:
        """Scroll just enough to show the cursor's item, or a third of a screen of one that is taller."""
        edge = self.after(Place(self.cursor, FIRST_PIECE)) if direction > 0 else self.before(Place(self.cursor + 1))
        own = [place for place in islice(edge, self.height + 1) if place.item == self.cursor and place.piece]
        if own:
            goal = own[-1] if len(own) <= self.height else own[self.height // 3]
            visible = self.visible()
            if goal not in visible:
                self.put(goal, 0 if visible and goal < visible[0] else self.height - 1)
        self.settle()

    def move(self, rows: int) -> None:
        """Scroll, and take the cursor along. At either end, the cursor goes the rest of the way."""
        before = self.top
        self.scroll(rows)
        if rows > 0 and self.shows_end:
            self.cursor = max(len(self) - 1, 0)
        elif self.top == before:
            self.cursor = 0
        self._keep_cursor_in_sight()
        self.settle()

    def move_to(self, share: float) -> None:
        """Scroll to a share of the way through the items, and take the cursor along."""
        item, inside = divmod(max(share, 0) * len(self), 1)
        if item >= len(self):
            self.go_end()
            return
        self.top = Place(int(item), int(inside * self.piece_count(int(item))))
        if self.shows_end:
            self.to_end()
        self._keep_cursor_in_sight()
        self.settle()

    def _keep_cursor_in_sight(self) -> None:
        if items := [place.item for place in self.visible() if place.piece]:
            self.cursor = max(min(self.cursor, items[-1]), items[0])

    def settle(self) -> None:
        """Called after every move. A document that grows decides here whether it is `following`."""
