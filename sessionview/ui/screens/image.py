"""An image on the whole screen."""

from __future__ import annotations

import asyncio
from pathlib import Path

from textual.app import ComposeResult
from textual.geometry import Size

from sessionview import export
from sessionview.model import Problem, Session
from sessionview.render import words
from sessionview.render.picture import Picture
from sessionview.render.rows import Row
from sessionview.ui import keys
from sessionview.ui.screens.dialog import Dialog
from sessionview.ui.screens.save_as import SaveAs
from sessionview.ui.widgets.rows import RowsView, centred


class HalfBlocks(RowsView):
    def __init__(self, picture: Picture) -> None:
        super().__init__()
        self.picture = picture

    def rows(self, size: Size) -> list[Row]:
        rows = self.picture.rows(size.width, size.height, enlarge=True)
        if not rows or self.viewer.palette.depth == "none":
            return centred([[(self.picture.label, "muted")]], size)
        margin = [(" " * ((size.width - len(rows[0].gutter)) // 2), "")]
        return [Row()] * ((size.height - len(rows)) // 2) + [Row(row.gutter, margin) for row in rows]


class ImageScreen(Dialog[None]):
    BINDINGS = [*keys.bindings(export="save"), keys.binding("enter", runs="back")]

    def __init__(self, session: Session, picture: Picture) -> None:
        super().__init__("Image")
        self.session = session
        self.picture = picture
        self.frame.set_note([(picture.label, "muted")])

    def contents(self) -> ComposeResult:
        yield HalfBlocks(self.picture)

    def on_mount(self) -> None:
        self.start(self._decode, "decode")

    async def _decode(self) -> None:
        await asyncio.to_thread(self.picture.decode)
        self.query_one(HalfBlocks).redraw()

    def action_export(self) -> None:
        if not self.picture.format:
            raise Problem("there is no image to save")
        self.app.push_screen(SaveAs(export.proposed_path(self.session, self.picture.format.lower()), self._save))

    def _save(self, path: Path, overwrite: bool) -> None:
        export.save(path, self.picture.data, overwrite)
        self.viewer.say(f"Saved {words.short_path(str(path))}")
