"""Widgets that draw the rows of `render/` through Textual's Line API."""

from __future__ import annotations

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from sessionview.render.palette import Palette
from sessionview.render.rows import Line, Row, Run, flow, width_of
from sessionview.ui.widgets.base import InViewer


class RowsView(InViewer, ScrollView, inherit_bindings=False):
    """A subclass gives the rows that are in view and calls `redraw`. Only those that changed go to the terminal."""

    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._lines: list[list[Run]] = []
        self._strips: list[Strip] = []
        self._drawn_for: tuple[Size, Palette] | None = None

    def rows(self, size: Size) -> list[Row]:
        """The rows in view, from the top. There may be fewer than fit."""
        raise NotImplementedError

    def redraw(self) -> None:
        if self.is_attached:
            self.viewer.input.after_key(self._refresh_changed_rows)

    def _refresh_changed_rows(self) -> None:
        if self._drawn_for is None or not self.is_attached:
            return
        before = self._lines
        self._draw(*self._drawn_for)
        width = self.size.width
        changed = [Region(0, y, width, 1) for y, line in enumerate(self._lines) if line != before[y]]
        if changed:
            self.refresh(*changed)

    def _draw(self, size: Size, palette: Palette) -> None:
        known = dict(zip(map(tuple, self._lines), self._strips, strict=True))
        rows = self.rows(size)[: size.height]
        rows += [Row()] * (size.height - len(rows))
        self._lines = [row.runs(size.width) for row in rows]
        self._strips = [known.get(tuple(line)) or _strip(line, size.width, palette) for line in self._lines]

    def set_scrolled_height(self, height: int) -> None:
        """As setting `virtual_size`, which would lay the whole screen out again. The scrollbar always has its room."""
        self.set_reactive(Widget.virtual_size, Size(0, height))
        self.vertical_scrollbar.window_virtual_size = height

    def render_lines(self, crop: Region) -> list[Strip]:
        """There is no border or padding to add, and the palette has done the work of Textual's colour filters."""
        size = self.scrollable_content_region.size
        if self._drawn_for != (size, self.viewer.palette):
            self._drawn_for = size, self.viewer.palette
            self._lines = []
            self._strips = []
            self._draw(*self._drawn_for)
        return [self.render_line(y).crop_extend(crop.x, crop.right, None) for y in crop.line_range]

    def render_line(self, y: int) -> Strip:
        return self._strips[y] if y < len(self._strips) else Strip([])


class LineLabel(RowsView, can_focus=False):
    """One line of styled text, after a blank cell."""

    def __init__(self, line: Line = (), id: str | None = None) -> None:
        super().__init__(id)
        self.line = line

    def update(self, line: Line) -> None:
        if line != self.line:
            self.line = line
            self.redraw()

    def rows(self, size: Size) -> list[Row]:
        return [Row(self.line, [(" ", "")])]


def centred(lines: list[Line], size: Size) -> list[Row]:
    """An empty state."""
    rows = [row for line in lines for row in flow(line, max(size.width - 2, 1))]
    above = [Row()] * max((size.height - len(rows)) // 3, 0)
    return above + [_in_the_middle(row, size.width) for row in rows]


def _in_the_middle(row: Row, width: int) -> Row:
    margin = (width - sum(width_of(text) for text, _ in row.body)) // 2
    return row._replace(gutter=[(" " * margin, "")])


def _strip(line: list[Run], width: int, palette: Palette) -> Strip:
    """Runs that look alike are joined, since each costs some forty bytes on the wire."""
    texts: list[str] = []
    styles: list[Style] = []
    for text, roles in line:
        style = palette.style("paper " + roles)
        if styles and (style is styles[-1] or (not text.strip() and _same_blank(style, styles[-1]))):
            texts[-1] += text
        elif text:
            texts.append(text)
            styles.append(style)
    return Strip(list(map(Segment, texts, styles)), width)


def _same_blank(one: Style, other: Style) -> bool:
    has_ink = any(style.reverse or style.underline or style.strike for style in (one, other))
    return one.bgcolor == other.bgcolor and not has_ink
