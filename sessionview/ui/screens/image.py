"""An image on the whole screen: in real pixels where the terminal can, and otherwise in half blocks."""

from __future__ import annotations

import asyncio
from pathlib import Path

from textual.app import ComposeResult
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.timer import Timer

from sessionview.export.files import proposed_path, save
from sessionview.model import Problem, Session
from sessionview.render import words
from sessionview.render.graphics import Canvas, Cell, Dimensions
from sessionview.render.picture import Picture
from sessionview.render.rows import Row
from sessionview.ui import keys
from sessionview.ui.canvas import find_canvas
from sessionview.ui.screens.dialog import Dialog
from sessionview.ui.screens.save_as import SaveAs
from sessionview.ui.widgets.rows import RowsView, centred

PATIENCE_SECONDS = 0.3
"""How long the half blocks are held back for the terminal's answer."""
SETTLING_SECONDS = 0.06
"""Textual paints in several passes, and a picture is too large to send after each."""
UNDER_PIXELS = "\u00a0"
"""It looks like a space. tmux sends only the cells that change, and all of these must be sent to erase a sixel."""


class PictureView(RowsView):
    """Textual knows nothing of pixels. They are drawn over blank rows, and again whenever it has painted those."""

    def __init__(self, picture: Picture) -> None:
        super().__init__()
        self.picture = picture
        self._canvas: Canvas | None = None
        self._drawing = ""
        """What shows the picture at the present size."""
        self._is_waiting = True
        self._next_drawing: Timer | None = None

    def on_mount(self) -> None:
        self.app.app_suspend_signal.subscribe(self, lambda _: self.erase(), immediate=True)
        self.set_timer(PATIENCE_SECONDS, self._stop_waiting)

    def on_resize(self) -> None:
        self.prepare()

    def on_unmount(self) -> None:
        self.erase()

    def prepare(self) -> None:
        if self.screen.is_active:
            self.erase()
            self._drawing = ""
            self.start(self._prepare, "prepare")

    async def _prepare(self) -> None:
        await asyncio.to_thread(self.picture.decode)
        self.redraw()
        if self.picture.size and not self.app.is_headless:
            self._canvas = await find_canvas(self.viewer.write_to_terminal)
        if self._canvas and self.content_region.area:
            self._drawing = await asyncio.to_thread(_drawing, self._canvas, self.picture, self.content_region)
        self._stop_waiting()
        # All of it, since a terminal may have printed a question that it did not understand.
        self.screen.refresh()

    def _stop_waiting(self) -> None:
        self._is_waiting = False
        self.redraw()

    def hide(self) -> None:
        """Pixels would cover a dialog, so half blocks stand in for them while there is one."""
        self.workers.cancel_group(self, "prepare")
        self.erase()
        self._canvas = None
        self._drawing = ""
        self.redraw()

    def erase(self) -> None:
        if self._canvas and self._drawing:
            self.viewer.write_to_terminal(self._canvas.erasing())

    def rows(self, size: Size) -> list[Row]:
        if self._drawing:
            return [Row([(UNDER_PIXELS * size.width, "")])] * size.height
        if self._is_waiting or self._canvas:
            return []
        rows = self.picture.rows(size.width, size.height, enlarge=True)
        if not rows or self.viewer.palette.depth == "none":
            return centred([[(self.picture.label, "muted")]], size)
        margin = [(" " * ((size.width - len(rows[0].gutter)) // 2), "")]
        above = [Row()] * ((size.height - len(rows)) // 2)
        return above + [Row(row.gutter, margin) for row in rows]

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._next_drawing:
            self._next_drawing.stop()
        if self._drawing:
            self._next_drawing = self.set_timer(SETTLING_SECONDS, self._draw_pixels)
        return super().render_lines(crop)

    def _draw_pixels(self) -> None:
        if self._drawing:
            self.erase()
            self.viewer.write_to_terminal(self._drawing)


def _drawing(canvas: Canvas, picture: Picture, region: Region) -> str:
    image = picture.fitted(*canvas.room(Dimensions(region.width, region.height)))
    cells = canvas.cells_for(image)
    corner = Cell(region.x + (region.width - cells.width) // 2, region.y + (region.height - cells.height) // 2)
    return canvas.drawing(image, corner)


class ImageScreen(Dialog[None]):
    BINDINGS = [*keys.bindings(export="save"), keys.binding("enter", runs="back")]

    def __init__(self, session: Session, picture: Picture) -> None:
        super().__init__("Image")
        self.session = session
        self.picture = picture
        self.view = PictureView(picture)
        self._was_covered = False
        self.frame.set_note([(picture.label, "muted")])

    def contents(self) -> ComposeResult:
        yield self.view

    def on_mount(self) -> None:
        # Under a transparent screen, every change in the panes would send the picture again.
        self.styles.background = self.app.current_theme.background

    def on_screen_suspend(self) -> None:
        self._was_covered = True
        self.view.hide()

    def on_screen_resume(self) -> None:
        if self._was_covered:
            self.view.prepare()

    def action_export(self) -> None:
        if not self.picture.format:
            raise Problem("there is no image to save")
        self.app.push_screen(SaveAs(proposed_path(self.session, f".{self.picture.format.lower()}"), self._save))

    def _save(self, path: Path, overwrite: bool) -> None:
        save(path, self.picture.data, overwrite)
        # A message would lie under the pixels.
        self.frame.set_title(f"Image · Saved {words.short_path(str(path))}")
