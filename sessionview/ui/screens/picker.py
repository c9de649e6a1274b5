"""A short list to pick from, which typing narrows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Input, OptionList

from sessionview.query import Query
from sessionview.query.folding import fold
from sessionview.text import one_line
from sessionview.ui import keys
from sessionview.ui.screens.dialog import Dialog
from sessionview.ui.widgets.text_box import TextBox

Value = TypeVar("Value")

ALIGNED_WIDTH = 24
"""Remarks stand in a column after labels up to this long."""


class Option(NamedTuple, Generic[Value]):
    label: str
    value: Value
    remark: str = ""


class Picker(Dialog[Value]):
    """It is dismissed with the chosen option's value."""

    BINDINGS = [
        keys.binding("enter", "choose", runs="on_list('select')"),
        keys.binding("down", "move", runs="on_list('cursor_down')", shown_as="↑↓"),
        keys.binding("up", runs="on_list('cursor_up')"),
        *keys.forwarded("on_list", "page_down", "page_up"),
    ]

    def __init__(self, title: str, options: Sequence[Option[Value]]) -> None:
        super().__init__(title)
        self.options = options
        self._shown = list(options)
        self._label_width = min(max((len(option.label) for option in options), default=0), ALIGNED_WIDTH)
        self._list = OptionList(compact=True, markup=False)
        self._list.can_focus = False

    def contents(self) -> ComposeResult:
        yield TextBox(placeholder="type to narrow")
        yield self._list

    def on_mount(self) -> None:
        self._narrow("")

    def on_input_changed(self, message: Input.Changed) -> None:
        self._narrow(message.value)

    def _narrow(self, text: str) -> None:
        query = Query(tuple(fold(text).split()))
        self._shown = [option for option in self.options if query.matches(f"{option.label} {option.remark}")]
        self._shown.sort(key=lambda option: not query.matches(option.label))
        self._list.set_options(map(self._row, self._shown))
        self._list.highlighted = 0

    def _row(self, option: Option[Value]) -> Content:
        label = one_line(option.label).ljust(self._label_width)
        return Content.assemble((label, "bold" if option.remark else ""), "  ", one_line(option.remark))

    def on_option_list_option_selected(self, message: OptionList.OptionSelected) -> None:
        self.dismiss(self._shown[message.option_index].value)

    async def action_on_list(self, action: str) -> None:
        await self._list.run_action(action)
