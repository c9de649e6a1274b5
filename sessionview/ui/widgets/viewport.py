"""A window onto items of unknown height. Its position is a place in an item, so nothing off screen is laid out."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from sessionview.render.rows import Row


class Place(NamedTuple):
    item: int
    piece: int = 0
    row: int = 0


class Viewport:
    def __init__(self) -> None:
        self.width = 76
        self.height = 20
        self.top = Place(0)

    def __len__(self) -> int:
        raise NotImplementedError

    def piece_count(self, item: int) -> int:
        raise NotImplementedError

    def rows(self, item: int, piece: int) -> list[Row]:
        """There may be none."""
        raise NotImplementedError

    def after(self, place: Place) -> Iterator[Place]:
        """Rows from this one on."""
        first_piece = place.piece
        first_row = place.row
        for item in range(place.item, len(self)):
            for piece in range(first_piece, self.piece_count(item)):
                yield from (Place(item, piece, row) for row in range(first_row, len(self.rows(item, piece))))
                first_row = 0
            first_piece = first_row = 0

    def before(self, place: Place) -> Iterator[Place]:
        """Rows above this one, nearest first."""
        for item in range(min(place.item, len(self) - 1), -1, -1):
            pieces = self.piece_count(item)
            for piece in reversed(range(min(place.piece + 1, pieces) if item == place.item else pieces)):
                rows = len(self.rows(item, piece))
                if (item, piece) == (place.item, place.piece):
                    rows = min(place.row, rows)
                yield from (Place(item, piece, row) for row in reversed(range(rows)))

    def row(self, place: Place) -> Row:
        return self.rows(place.item, place.piece)[place.row]

    def visible(self) -> list[Place]:
        return list(islice(self.after(self.top), self.height))

    @property
    def shows_end(self) -> bool:
        return next(islice(self.after(self.top), self.height, None), None) is None

    @property
    def share_above(self) -> float:
        """About how far through the items the top is."""
        if self.top.item >= len(self):
            return 0
        return (self.top.item + self.top.piece / self.piece_count(self.top.item)) / len(self)

    def put(self, place: Place, y: int) -> None:
        """Scroll so that a place is on this row, or as near as the start allows."""
        self.top = [place, *islice(self.before(place), max(y, 0))][-1]

    def to_end(self) -> None:
        self.put(Place(len(self)), self.height)

    def scroll(self, rows: int) -> None:
        if rows < 0:
            self.put(self.top, -rows)
            return
        ahead = list(islice(self.after(self.top), rows + self.height))
        if len(ahead) > self.height:
            self.top = ahead[len(ahead) - self.height]
