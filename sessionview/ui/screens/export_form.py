"""The form that says what to export, and whether to a file or to the clipboard."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup
from textual.widget import Widget
from textual.widgets import Button, Input, Label, RadioButton, RadioSet, Static

from sessionview.export import turns
from sessionview.export.options import EXACT_FORMATS, Format, Options
from sessionview.model import Problem
from sessionview.transcript import Thread
from sessionview.ui import keys
from sessionview.ui.screens.dialog import Dialog
from sessionview.ui.widgets.text_box import TextBox

FORMATS: tuple[Format, ...] = ("markdown", "html", "text", "json", "patch")
RANGE_CHARACTERS = frozenset("0123456789-,")
WHOLE, THIS_TURN, THIS_SUBAGENT, RANGE = "all", "this turn", "this subagent", "range"

_REMARKS: dict[Format, str] = {
    "markdown": "Masking goes by patterns: read it before you send it.",
    "html": "One page, with images and subagents. Read it before you send it.",
    "text": "Masking goes by patterns: read it before you send it.",
    "json": "Exact, for programs: credentials are not masked.",
    "patch": "The net change, for git apply: credentials are not masked.",
}


class Standpoint(NamedTuple):
    """Where in its session the user is."""

    turn_count: int
    turn: int | None = None
    subagent: Thread | None = None


class ExportOrder(NamedTuple):
    options: Options
    to_clipboard: bool


class Dot(RadioButton):
    """Textual's own tells on from off by colour alone."""

    BUTTON_LEFT = ""
    BUTTON_RIGHT = ""

    def watch_value(self) -> None:
        self.BUTTON_INNER = "●" if self.value else "○"
        super().watch_value()


class FormField(RadioSet, inherit_bindings=False):
    """One row of alternatives. Left and right change it at once, and leave up and down to the form."""

    BINDINGS = [
        keys.binding("right", "change", runs="step(1)", shown_as="←→"),
        keys.binding("fold", runs="step(1)"),
        keys.binding("left", runs="step(-1)"),
    ]

    def __init__(self, *choices: str) -> None:
        self.choices = choices
        self.dots = [Dot(choice, value=choice == choices[0]) for choice in choices]
        for dot in self.dots[1:]:
            dot.BUTTON_INNER = "○"
        super().__init__(*self.dots, compact=True)

    @property
    def choice(self) -> str:
        return self.choices[self.pressed_index]

    def choose(self, choice: str) -> None:
        self.dots[self.choices.index(choice)].value = True

    def action_step(self, step: int) -> None:
        self.choose(self.choices[(self.pressed_index + step) % len(self.choices)])


class RangeBox(TextBox):
    def check_consume_key(self, key: str, character: str | None) -> bool:
        """Letters stay the form's keys."""
        return character in RANGE_CHARACTERS


class ExportForm(Dialog[ExportOrder]):
    DEFAULT_CSS = """
    ExportForm {
        .fields { margin: 1 1 0 1; }
        Label { width: 13; }
        .row:focus-within Label { text-style: bold; }
        FormField { layout: horizontal; width: auto; background: transparent; }
        FormField:focus { background-tint: transparent; }
        FormField > Dot { width: auto; margin-right: 1; }
        FormField > Dot > .toggle--button { color: $foreground-muted; background: transparent !important; }
        FormField > Dot.-on .toggle--button { color: $foreground; }
        FormField:blur > Dot.-selected > .toggle--label { background: transparent; }
        RangeBox { width: 1fr; }
        .remark { padding-top: 1; }
    }
    """
    AUTO_FOCUS = "FormField"
    BINDINGS = [
        keys.binding("enter", "save", runs="save"),
        keys.binding("copy", "copy", priority=True),
        keys.binding("down", runs="move(1)", priority=True),
        keys.binding("up", runs="move(-1)", priority=True),
        *keys.bindings(back="cancel"),
    ]

    def __init__(self, standpoint: Standpoint) -> None:
        super().__init__("Export")
        self.standpoint = standpoint
        scopes = [WHOLE]
        if standpoint.subagent:
            scopes.append(THIS_SUBAGENT)
        elif standpoint.turn:
            scopes.append(THIS_TURN)
        self.format = FormField(*FORMATS)
        self.scope = FormField(*scopes, RANGE)
        self.tools = FormField("with", "without")
        self.thinking = FormField("with", "without")
        self.credentials = FormField("masked", "kept")
        self.rewound = FormField("left out", "kept")
        self.range = RangeBox(placeholder=f"1-{standpoint.turn_count}")
        self.remark = Static(_REMARKS[FORMATS[0]], classes="remark")

    def contents(self) -> ComposeResult:
        rows: dict[str, Sequence[Widget]] = {
            "Format": [self.format],
            "Turns": [self.scope, self.range],
            "Tools": [self.tools],
            "Thinking": [self.thinking],
            "Credentials": [self.credentials],
            "Rewound": [self.rewound],
        }
        yield VerticalGroup(
            *(HorizontalGroup(Label(name), *widgets, classes="row") for name, widgets in rows.items()), classes="fields"
        )
        yield self.remark
        save = Button("Save to a file…", id="save", compact=True)
        copy = Button("Copy to the clipboard", id="copy", compact=True)
        yield HorizontalGroup(save, copy, classes="buttons")

    @property
    def _chosen_format(self) -> Format:
        return FORMATS[self.format.pressed_index]

    def on_radio_set_changed(self, message: RadioSet.Changed) -> None:
        if message.radio_set is not self.format:
            return
        format = self._chosen_format
        self.remark.update(_REMARKS[format])
        for field in (self.tools, self.thinking):
            _show_row(field, format != "patch")
        for field in (self.credentials, self.rewound):
            _show_row(field, format not in EXACT_FORMATS)

    def on_key(self, event: events.Key) -> None:
        """A range can be typed from anywhere in the form."""
        if event.character in RANGE_CHARACTERS and event.character:
            event.stop()
            self.range.value += event.character
            self.range.cursor_position = len(self.range.value)
            self.range.focus()

    def on_input_changed(self, message: Input.Changed) -> None:
        if message.value:
            self.scope.choose(RANGE)

    def on_button_pressed(self, message: Button.Pressed) -> None:
        self.viewer.attempt(self.action_copy if message.button.id == "copy" else self.action_save)

    def action_move(self, step: int) -> None:
        """From row to row. The range belongs to the row of the turns."""
        stops = [widget for widget in self.focus_chain if widget is not self.range]
        here = self.focused if self.focused in stops else self.scope
        stops[(stops.index(here) + step) % len(stops)].focus()

    def action_save(self) -> None:
        self.dismiss(ExportOrder(self._options(), to_clipboard=False))

    def action_copy(self) -> None:
        self.dismiss(ExportOrder(self._options(), to_clipboard=True))

    def _options(self) -> Options:
        format = self._chosen_format
        is_subagent = self.scope.choice == THIS_SUBAGENT
        if format == "patch" and is_subagent:
            raise Problem("a patch is of the whole session or of consecutive turns")
        return Options(
            format,
            tools=self.tools.choice == "with",
            thinking=self.thinking.choice == "with",
            mask=self.credentials.choice == "masked",
            rewound=self.scope.choice == WHOLE if format in EXACT_FORMATS else self.rewound.choice == "kept",
            turns=self._turns(),
            subagent=self.standpoint.subagent if is_subagent else None,
        )

    def _turns(self) -> str:
        """A range is checked here, while it can still be corrected."""
        if self.scope.choice == THIS_TURN:
            return str(self.standpoint.turn)
        if self.scope.choice != RANGE:
            return ""
        text = self.range.value.strip() or self.range.placeholder
        turns.parse(text, self.standpoint.turn_count)
        return text


def _show_row(field: FormField, shown: bool) -> None:
    """A row that does not apply keeps its room, so that nothing moves."""
    field.query_ancestor(".row").visible = shown
