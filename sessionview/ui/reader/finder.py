"""The matches of a query in a document, folded text included, and the one that the reader is on."""

from __future__ import annotations

import asyncio
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import groupby, islice

from sessionview.model import Block
from sessionview.query import Query
from sessionview.render.rows import Row, highlight, joined
from sessionview.text import searchable
from sessionview.ui.reader.document import Document
from sessionview.ui.view import Pace
from sessionview.ui.viewport import Place

SLICE = 1 << 20
RECOUNT_SECONDS = 0.5


class Finder:
    def __init__(self, document: Document, query: Query) -> None:
        self.document, self.query = document, query
        self.counts: dict[str, int] = {}
        """Matches by block id, as far as counting has come."""
        self.counted = False
        self.block, self.ordinal = "", 0
        self._current: tuple[int, int] | None = None
        """The piece that holds the current match, and its place among that piece's."""

    def _matches(self, block: Block) -> Iterator[tuple[int, int]]:
        for piece, (text, _) in enumerate(self.document.pieces(block, "open"), 1):
            yield from ((piece, ordinal) for ordinal in range(len(self.query.spans(text))))

    async def follow(self, redraw: Callable[[], None]) -> None:
        """Count the matches, and again whenever the document changes."""
        while True:
            blocks = self.document.blocks
            await self._count(redraw)
            redraw()
            while self.document.blocks is blocks:
                await asyncio.sleep(RECOUNT_SECONDS)

    async def _count(self, found_first: Callable[[], None]) -> None:
        """Start at the cursor and go round, so that the nearest match shows before the rest are known."""
        blocks, current, pace = self.document.blocks, self.document.current, Pace()
        start = next((index for index, block in enumerate(blocks) if block is current), 0)
        for block in blocks[start:] + blocks[:start]:
            if self._may_be_hit(block) and await self._holds_words(searchable(block), pace):
                if not self.counts and not self.counted:
                    self.go_best(block)
                    found_first()
                found = 0
                for found, _ in enumerate(self._matches(block), 1):
                    if not found % 64:
                        await pace.breathe()
                self.counts[block.id] = found or 1
            await pace.breathe()
        self.counted = True

    def _may_be_hit(self, block: Block) -> bool:
        query, call = self.query, block.call
        if query.wants_calls:
            files = [block.text, *(diff.path for diff in call.diffs or ())] if call else []
            if not call or not query.admits_call(call.name, call.action, files, block.failed):
                return False
        return block.kind != "image"

    async def _holds_words(self, text: str, pace: Pace) -> bool:
        """In slices that overlap, since folding the case of a huge output would hold the screen."""
        for word in self.query.words:
            for at in range(0, len(text), SLICE):
                await pace.breathe()
                if Query((word,)).matches(text[at : at + SLICE + len(word)]):
                    break
            else:
                return False
        return True

    def go(self, block: Block, ordinal: int) -> bool:
        """Show one of a block's matches. Returns False, and stays, if it has fewer."""
        match = next(islice(self._matches(block), ordinal, None), None) if ordinal >= 0 else None
        document = self.document
        if (ordinal and not match) or not document.reveal(block.id):
            return False
        self.block, self.ordinal, self._current = block.id, ordinal, match
        piece, row = match[0] if match else 1, 0
        text, starts = joined(document.rows(document.cursor, piece))
        if match and (spans := self.query.spans(text)):
            row = bisect_right(starts, spans[min(match[1], len(spans) - 1)][0]) - 1
        document.show(Place(document.cursor, piece, row))
        return True

    def go_best(self, block: Block) -> bool:
        """Of several words, the one that is rarest in the block says most about which place is meant."""
        if len(self.query.words) < 2:
            return self.go(block, 0)
        rare, ordinal = Query((self.query.rarest(searchable(block).casefold()),)), 0
        for text, _ in self.document.pieces(block, "open"):
            spans = self.query.spans(text)
            if found := rare.spans(text):
                return self.go(block, ordinal + sum(stop <= found[0][0] for _, stop in spans))
            ordinal += len(spans)
        return self.go(block, 0)

    def step_within(self, direction: int) -> bool:
        block = self.document.current
        return bool(block and block.id == self.block and self.go(block, self.ordinal + direction))

    def step(self, direction: int) -> None:
        """To the next match from the cursor, round the ends."""
        if self.step_within(direction) or not self.counts:
            return
        blocks, current = self.document.blocks[::direction], self.document.current
        start = next((index for index, block in enumerate(blocks) if block is current), 0)
        start += bool(current and current.id == self.block)
        if block := next((block for block in blocks[start:] + blocks[:start] if block.id in self.counts), None):
            _ = self.go(block, 0 if direction > 0 else self.counts[block.id] - 1) or self.go(block, 0)

    def status(self) -> str:
        total, before = sum(self.counts.values()), 0
        if not total:
            return "no match" if self.counted else "searching…"
        for block in self.document.blocks:
            if block.id == self.block:
                break
            before += self.counts.get(block.id, 0)
        return f"{min(before + self.ordinal + 1, total):,} of {total:,}" if self.counted else f"{total:,} so far…"

    def rows(self, places: list[Place]) -> list[Row]:
        """The rows at these places, with the matches marked. A match may run over a wrap."""
        document, marked = self.document, list[Row]()
        for (item, piece), run in groupby(places, lambda place: place[:2]):
            rows = document.rows(item, piece)
            if spans := self.query.spans(joined(rows)[0]):
                rows = highlight(rows, spans, "match")
                if self._current and (document.items[item].id, piece) == (self.block, self._current[0]):
                    rows = highlight(rows, [spans[min(self._current[1], len(spans) - 1)]], "current")
            marked += [rows[place.row] for place in run]
        return marked
