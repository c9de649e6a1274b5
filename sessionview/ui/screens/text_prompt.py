"""A dialog that asks for one line of text."""

from __future__ import annotations

from collections.abc import Callable

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from sessionview.ui import keys
from sessionview.ui.screens.dialog import Dialog
from sessionview.ui.widgets.text_box import TextBox


class TextPrompt(Dialog[None]):
    BINDINGS = keys.bindings(enter="save", back="cancel")

    def __init__(
        self, title: str, proposal: str, take: Callable[[str], object], remark: str = "", select: bool = False
    ) -> None:
        """If `take` raises Problem, the dialog stays open. With `select`, typing replaces the proposal."""
        super().__init__(title)
        self.take = take
        self.remark = remark
        self.box = TextBox(proposal)
        self.box.select_on_focus = select

    def contents(self) -> ComposeResult:
        yield self.box
        if self.remark:
            yield Static(Content(self.remark), classes="remark")

    def action_enter(self) -> None:
        self.take(self.box.value)
        self.dismiss()
