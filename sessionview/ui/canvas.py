"""The one widget. It shows the rows that it is given, and sends only those that changed to the terminal."""

from __future__ import annotations

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from sessionview.render.palette import Palette
from sessionview.render.rows import Run
from sessionview.ui.view import View

WHEEL_ROWS = 3


class Canvas(Widget):
    ALLOW_SELECT = False

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.view: View | None = None
        self.place: Region | None = Region()
        self.lines: list[list[Run]] = []
        self._strips: list[Strip] = []
        self._palette: Palette | None = None
        self._pressed: tuple[int, int] | None = None
        self._dragged = False

    def show(self, place: Region | None, lines: list[list[Run]], palette: Palette) -> None:
        if place != self.place or palette is not self._palette:
            self.place, self._palette, self.lines, self._strips = place, palette, [], []
            self.display = bool(place)
            if place:
                self.styles.offset, (self.styles.width, self.styles.height) = place.offset, place.size
        if not place:
            return
        known = dict(zip(map(tuple, self.lines), self._strips, strict=True))
        changed = [y for y, line in enumerate(lines) if self.lines[y : y + 1] != [line]]
        self.lines = lines
        self._strips = [known.get(tuple(line)) or _strip(line, place.width, palette) for line in lines]
        if changed:
            self.refresh(*(Region(0, y, place.width, 1) for y in changed))

    def render_lines(self, crop: Region) -> list[Strip]:
        strips = [*self._strips[crop.y : crop.bottom], *[Strip([])] * crop.height][: crop.height]
        return [strip.crop_extend(crop.x, crop.right, None) for strip in strips]

    def on_mouse_scroll_down(self) -> None:
        self._wheel(WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self._wheel(-WHEEL_ROWS)

    def _wheel(self, rows: int) -> None:
        if view := self.view:
            view.stage.point(view, lambda: view.move(rows), False)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.button == 1:
            self._pressed, self._dragged = (event.x - 1, event.y - 1), False
            self.capture_mouse()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._pressed and (self._dragged or self._pressed != (event.x - 1, event.y - 1)):
            self._drag(event, "moved" if self._dragged else "began")
            self._dragged = True

    def on_mouse_up(self, event: events.MouseUp) -> None:
        if self._dragged:
            self._drag(event, "ended")
        self._pressed = None
        self.release_mouse()

    def _drag(self, event: events.MouseEvent, phase: str) -> None:
        if (view := self.view) and (start := self._pressed):
            view.stage.point(view, lambda: view.drag(start, (event.x - 1, event.y - 1), phase), True)

    def on_click(self, event: events.Click) -> None:
        if (view := self.view) and not self._dragged:
            view.stage.point(view, lambda: view.click(event.x - 1, event.y - 1, event.chain == 2), True)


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
    return one.bgcolor == other.bgcolor and not any(s.reverse or s.underline or s.strike for s in (one, other))
