"""A few sentences, and the choices that follow from them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.widgets import Button, Static

from sessionview.text import one_line
from sessionview.ui import keys
from sessionview.ui.screens.dialog import Dialog

LONGEST_PARAGRAPH = 2000


class Choice(NamedTuple):
    key: str
    label: str
    then: Callable[[], object]
    destroys: bool = False
    """It takes its own key or a click. Enter never chooses it."""


class ChoiceButton(Button):
    def __init__(self, choice: Choice) -> None:
        label = Content.assemble((choice.key, "bold"), " ", one_line(choice.label))
        super().__init__(label, variant="error" if choice.destroys else "default", compact=True)
        self.choice = choice
        self.can_focus = not choice.destroys


class Question(Dialog[None]):
    """Enter takes the first choice that destroys nothing, which may be to cancel. So do Esc and `n`."""

    AUTO_FOCUS = "ChoiceButton"
    BINDINGS = [
        keys.binding("left", runs="app.focus_previous"),
        keys.binding("right", runs="app.focus_next"),
    ]

    def __init__(self, title: str, paragraphs: Sequence[str], choices: Sequence[Choice] = ()) -> None:
        super().__init__(title)
        self.paragraphs = paragraphs
        self.choices = [*choices, Choice("n", "cancel" if choices else "close", lambda: None)]

    def contents(self) -> ComposeResult:
        for paragraph in self.paragraphs:
            yield Static(Content(one_line(paragraph, LONGEST_PARAGRAPH)), classes="paragraph")
        yield HorizontalGroup(*map(ChoiceButton, self.choices), classes="buttons")

    def on_key(self, event: events.Key) -> None:
        for choice in self.choices:
            if event.character == choice.key:
                event.stop()
                self._choose(choice)

    def on_button_pressed(self, message: Button.Pressed) -> None:
        if isinstance(message.button, ChoiceButton):
            self._choose(message.button.choice)

    def _choose(self, choice: Choice) -> None:
        self.dismiss()
        self.viewer.call_later(self.viewer.attempt, choice.then)
