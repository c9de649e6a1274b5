"""The row under a page in which a find is typed."""

from __future__ import annotations

from dataclasses import dataclass

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.message import Message
from textual.widgets import Input

from sessionview.ui import keys
from sessionview.ui.widgets.rows import LineLabel
from sessionview.ui.widgets.text_box import TextBox


class FindBar(Horizontal):
    DEFAULT_CSS = """
    FindBar {
        height: 1;

        #find-label {
            width: 5;
        }

        TextBox {
            width: 1fr;
        }

        #find-status {
            width: 16;
        }
    }
    """
    BINDINGS = [
        keys.binding("enter", "done"),
        keys.binding("down", "matches", runs="screen.next_match", shown_as="↑↓"),
        keys.binding("up", runs="screen.previous_match"),
        keys.binding("back", "cancel"),
    ]

    @dataclass
    class Typed(Message):
        text: str

    class Done(Message):
        """The user has pressed Enter."""

    def __init__(self) -> None:
        super().__init__()
        self.box = TextBox()
        self.status = LineLabel(id="find-status")

    def compose(self) -> ComposeResult:
        yield LineLabel([("find", "bold accent")], id="find-label")
        yield self.box
        yield self.status

    def on_input_changed(self, message: Input.Changed) -> None:
        self.post_message(self.Typed(message.value))

    def action_enter(self) -> None:
        self.post_message(self.Done())
