"""The matches of a query in a document, folded text included, and the one that the reader is on."""

from __future__ import annotations

import asyncio
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, islice
from typing import Generic, NamedTuple

from sessionview.query import Query
from sessionview.render.rows import Row, highlight, joined
from sessionview.ui.pace import Pace
from sessionview.ui.widgets.document import FIRST_PIECE, Document, Item
from sessionview.ui.widgets.viewport import Place

SLICE = 1 << 20
OVERLAP = 1 << 12
RECOUNT_SECONDS = 0.5


class Match(NamedTuple):
    piece: int
    number: int
    """Its place among the matches in that piece."""


class Finder(Generic[Item]):
    def __init__(self, document: Document[Item], query: Query) -> None:
        self.document = document
        self.query = query
        self.counts: dict[str, int] = {}
        """Matches by item id, as far as counting has come."""
        self.counted = False
        self.answered = asyncio.Event()
        """Set when counting has come to the first match, or to the end."""
        self.item_id = ""
        self.ordinal = 0
        """The current match's place among those of its item."""
        self._match: Match | None = None

    async def follow(self, redraw: Callable[[], None]) -> None:
        """Count the matches, and again whenever the document changes."""
        while True:
            items = self.document.findable()
            await self.count(redraw)
            redraw()
            while self.document.findable() is items:
                await asyncio.sleep(RECOUNT_SECONDS)

    async def count(self, found_first: Callable[[], None]) -> None:
        """Start at the cursor and go round, so that the nearest match shows before the rest are known."""
        pace = Pace()
        for item in self._from_cursor(self.document.findable()):
            text = self.document.text_of(item, self.query)
            if text is not None and await self._holds_words(text, pace):
                if not self.item_id and not self.counted:
                    self.go_best(item)
                    self.answered.set()
                    found_first()
                found = 0
                for _ in self._matches(item):
                    found += 1
                    await pace.breathe()
                self.counts[item.id] = max(found, 1)
            await pace.breathe()
        self.counted = True
        self.answered.set()

    def _from_cursor(self, items: Sequence[Item]) -> list[Item]:
        current = self.document.current
        start = next((place for place, item in enumerate(items) if current and item.id == current.id), 0)
        return [*items[start:], *items[:start]]

    async def _holds_words(self, text: str, pace: Pace) -> bool:
        """A phrase is sought in slices that overlap, since folding a huge output at once would hold the screen."""
        if len(self.query.words) != 1:
            return self.query.matches(text)
        for at in range(0, len(text), SLICE):
            await pace.breathe()
            if self.query.matches(text[at : at + SLICE + OVERLAP]):
                return True
        return False

    def _matches(self, item: Item) -> Iterator[Match]:
        for number, piece in enumerate(self.document.open_pieces(item), FIRST_PIECE):
            for place in range(len(self.query.spans(piece.text))):
                yield Match(number, place)

    def go(self, item: Item, ordinal: int) -> bool:
        """Show one of an item's matches. Returns False, and stays, if it has fewer."""
        match = next(islice(self._matches(item), ordinal, None), None) if ordinal >= 0 else None
        if (ordinal and not match) or not self.document.reveal(item.id):
            return False
        self.item_id = item.id
        self.ordinal = ordinal
        self._match = match
        self.show_again()
        return True

    def _place(self) -> Place:
        """Of the current match, while the cursor is on its item."""
        cursor = self.document.cursor
        if not self._match or self._match.piece >= self.document.piece_count(cursor):
            return Place(cursor, FIRST_PIECE)
        text, starts = joined(self.document.rows(cursor, self._match.piece))
        spans = self.query.spans(text)
        row = bisect_right(starts, self._current_span(spans)[0]) - 1 if spans else 0
        return Place(cursor, self._match.piece, row)

    def _current_span(self, spans: list[tuple[int, int]]) -> tuple[int, int]:
        return spans[min(self._match.number if self._match else 0, len(spans) - 1)]

    def _is_on_item(self) -> bool:
        current = self.document.current
        return current is not None and current.id == self.item_id

    def is_in_view(self) -> bool:
        return self._is_on_item() and self._place() in self.document.visible()

    def show_again(self) -> None:
        self.document.reveal(self.item_id)
        self.document.show(self._place())

    def go_best(self, item: Item) -> bool:
        """Go to the match that says most about which place in the item is meant."""
        if len(self.query.words) < 2 and not self.query.is_topic:
            return self.go(item, 0)
        texts = [piece.text for piece in self.document.open_pieces(item)]
        meant = self.query.best_index("\n".join(texts))
        ordinal = 0
        for text in texts:
            ordinal += sum(stop <= meant for _, stop in self.query.spans(text))
            meant -= len(text) + 1
            if meant < 0:
                break
        return self.go(item, ordinal) or self.go(item, 0)

    def step_within(self, direction: int) -> bool:
        """To the next match in the same item, if there is one."""
        current = self.document.current
        return current is not None and self._is_on_item() and self.go(current, self.ordinal + direction)

    def step(self, direction: int) -> None:
        """To the next match from the cursor, round the ends."""
        if self.step_within(direction) or not self.counts:
            return
        items = self._from_cursor(self.document.findable()[::direction])
        if self._is_on_item():
            items.append(items.pop(0))
        item = next((item for item in items if item.id in self.counts), None)
        if item and not self.go(item, 0 if direction > 0 else self.counts[item.id] - 1):
            self.go(item, 0)

    def status(self) -> str:
        total = sum(self.counts.values())
        if not total:
            return "no match" if self.counted else "searching…"
        if not self.counted:
            return f"{total:,} so far…"
        before = 0
        for item in self.document.findable():
            if item.id == self.item_id:
                break
            before += self.counts.get(item.id, 0)
        return f"{min(before + self.ordinal + 1, total):,} of {total:,}"

    def rows(self, places: list[Place]) -> list[Row]:
        """The rows at these places, with the matches marked. A match may run over a wrap."""
        marked: list[Row] = []
        for (item, piece), run in groupby(places, lambda place: (place.item, place.piece)):
            rows = self.document.rows(item, piece)
            text, _ = joined(rows)
            if spans := self.query.spans(text):
                rows = highlight(rows, spans, "match")
                if self._match and self._match.piece == piece and self.document.items[item].id == self.item_id:
                    rows = highlight(rows, [self._current_span(spans)], "current")
            marked += [rows[place.row] for place in run]
        return marked
