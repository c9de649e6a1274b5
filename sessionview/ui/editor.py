"""One line of input. Keys change it at once and in order, so nothing typed ahead can fire a shortcut."""

from __future__ import annotations

import re
from collections.abc import Callable

from sessionview.render.rows import Line, Row, cells, fit, paint
from sessionview.text import clean


class Editor:
    def __init__(self, changed: Callable[[], object], text: str = "") -> None:
        self.changed, self.text, self.caret = changed, text, len(text)

    def set(self, text: str, caret: int | None = None) -> None:
        before, self.text, self.caret = self.text, text, len(text) if caret is None else caret
        if text != before:
            self.changed()

    def insert(self, text: str) -> None:
        text = re.sub(r"[\n\t]", " ", clean(text))
        self.set(self.text[: self.caret] + text + self.text[self.caret :], self.caret + len(text))

    def press(self, key: str) -> bool:
        """Whether the key was one for editing."""
        left, right = self.text[: self.caret], self.text[self.caret :]
        without_word = re.sub(r"[^\s/]*[\s/]*$", "", left, count=1)
        edits = {
            "backspace": (left[:-1], right),
            "delete": (left, right[1:]),
            "ctrl+w": (without_word, right),
            "ctrl+u": ("", right),
            "ctrl+k": (left, ""),
            "left": (left[:-1], left[-1:] + right),
            "right": (left + right[:1], right[1:]),
            **dict.fromkeys(("home", "ctrl+a"), ("", self.text)),
            **dict.fromkeys(("end", "ctrl+e"), (self.text, "")),
        }
        if key in edits:
            self.set("".join(edits[key]), len(edits[key][0]))
        elif key == "space" or len(key) == 1:
            self.insert(" " if key == "space" else key)
        else:
            return False
        return True

    def row(self, lead: Line, width: int, active: bool = True, placeholder: str = "") -> Row:
        line = paint([(self.text + " ", "")], [(self.caret, self.caret + 1)] * active, "reverse")
        room = width - cells(lead)
        line = fit(line, room, keep_end=self.caret >= room - 1)
        return Row([*line, ("" if self.text else placeholder, "faint")], lead)
