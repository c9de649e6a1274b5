"""Asking where to save, and never replacing a file unasked."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from sessionview.model import Problem
from sessionview.render import words
from sessionview.ui.screens.question import Choice, Question
from sessionview.ui.screens.text_prompt import TextPrompt


class SaveAs(TextPrompt):
    def __init__(self, proposal: Path, save: Callable[[Path, bool], object], title: str = "Save as") -> None:
        """`save` is given the path, and whether the user has agreed to replace what is there."""
        super().__init__(title, words.short_path(str(proposal)), self._save_to_new_file)
        self.save = save

    def action_enter(self) -> None:
        path = _checked(self.box.value)
        if os.path.isfile(path):
            replace = Choice("y", "replace it", partial(self._replace, path), destroys=True)
            self.app.push_screen(Question("Replace?", [f"{path} already exists."], [replace]))
        else:
            super().action_enter()

    def _save_to_new_file(self, text: str) -> None:
        self.save(_checked(text), False)

    def _replace(self, path: Path) -> None:
        self.save(path, True)
        self.dismiss()


def _checked(text: str) -> Path:
    path = Path(os.path.abspath(os.path.expanduser(text)))
    if os.path.isdir(path):
        raise Problem(f"{path} is a folder")
    if not os.path.isdir(path.parent):
        raise Problem(f"there is no folder {path.parent}")
    return path
