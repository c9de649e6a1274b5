"""Text selected with the mouse. Gutters are no part of it, and wrapped lines come out whole.

Textual's own selection goes by row numbers in the whole content, which a viewport does not have.
"""

from __future__ import annotations

from itertools import accumulate, takewhile
from typing import NamedTuple

from sessionview.render.rows import Row, cells, paint, plain, width_of
from sessionview.ui.widgets.viewport import Place, Viewport

Point = tuple[Place, int]
"""A row, and a character of its body."""


def point_at(viewport: Viewport, x: int, y: int) -> Point:
    places = viewport.visible()
    place = places[max(min(y, len(places) - 1), 0)]
    row = viewport.row(place)
    edges = accumulate(map(width_of, plain(row.body)))
    return place, sum(edge <= x - cells(row.gutter) or y >= len(places) for edge in edges)


class Selection(NamedTuple):
    anchor: Point
    head: Point

    def _range(self, place: Place) -> tuple[int, int] | None:
        (first, start), (last, stop) = sorted(self)
        if not first <= place <= last:
            return None
        return start if place == first else 0, stop + 1 if place == last else 1 << 30

    def paint(self, place: Place, row: Row) -> Row:
        span = self._range(place)
        return row._replace(body=paint(row.body, [span], "selected")) if span else row

    def text(self, viewport: Viewport) -> str:
        (first, _), (last, _) = sorted(self)
        parts = []
        for place in takewhile(last.__ge__, viewport.after(first)):
            row, span = viewport.row(place), self._range(place) or (0, 0)
            parts += [row.joint, plain(row.body)[span[0] : span[1]]]
        return "".join(parts[1:])
