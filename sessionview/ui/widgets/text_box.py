"""Textual's Input, as the viewer uses it."""

from __future__ import annotations

from textual import events
from textual.widgets import Input

from sessionview.text import one_line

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
        before = " " if event.text[:1].isspace() else ""
        after = " " if event.text.endswith(" ") else ""
        event.text = before + one_line(event.text, LONGEST_PASTE) + after
