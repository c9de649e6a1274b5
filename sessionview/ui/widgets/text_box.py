"""Textual's Input, as the viewer uses it."""

from __future__ import annotations

from textual import events
from textual.widgets import Input

from sessionview.text import clean

LONGEST_PASTE = 2000


class TextBox(Input):
    """One row, whose cursor does not blink, since an idle viewer sends nothing. Enter is left to its parent."""

    def __init__(self, value: str = "", placeholder: str = "", id: str | None = None) -> None:
        super().__init__(value, placeholder, id=id, select_on_focus=False, compact=True)
        self.cursor_blink = False

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "submit"

    def on_paste(self, event: events.Paste) -> None:
        """Input's own handler, which runs next, would keep escapes and drop all but the first line."""
        event.text = clean(event.text[:LONGEST_PASTE]).strip("\n").replace("\n", " ").replace("\t", " ")
