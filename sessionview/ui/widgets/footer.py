"""Textual's Footer, kept to what fits."""

from __future__ import annotations

from typing import Any

from textual.app import ComposeResult
from textual.screen import Screen
from textual.widgets import Footer

from sessionview.render.rows import width_of
from sessionview.ui.pace import after_paced_work
from sessionview.ui.widgets.base import InViewer

ALWAYS = ("help", "quit")
PATIENCE_SECONDS = 0.3
GAPS = 3
"""The cells around a key and its word."""


class HintFooter(InViewer, Footer):
    """It leaves out the last hints before those that always show, and is rebuilt only when its hints change."""

    def __init__(self) -> None:
        super().__init__(show_command_palette=False)
        self._actions: dict[str, str] = {}
        """The word for each action that shows."""

    def _fitting(self) -> dict[str, str]:
        words: dict[str, str] = {}
        widths: dict[str, int] = {}
        for active in self.screen.active_bindings.values():
            binding = active.binding
            if binding.show and binding.action not in words:
                words[binding.action] = binding.description
                widths[binding.action] = width_of(self.app.get_key_display(binding) + binding.description) + GAPS
        optional = [action for action in words if action not in ALWAYS]
        while optional and sum(widths[action] for action in words) > self.outer_size.width + 1:
            del words[optional.pop()]
        return words

    def compose(self) -> ComposeResult:
        return (key for key in super().compose() if getattr(key, "action", None) in self._actions)

    def bindings_changed(self, screen: Screen[Any]) -> None:
        if self.app.app_focus and self.is_attached:
            self.start(self._update, "hints")

    async def _update(self) -> None:
        """Making the keys anew takes as long as drawing a pane, so it waits for the pane and for a brief load."""
        await self.viewer.input.emptied()
        await after_paced_work(PATIENCE_SECONDS)
        actions = self._fitting()
        if list(actions.items()) != list(self._actions.items()):
            self._actions = actions
            self.call_later(super().bindings_changed, self.screen)

    def on_resize(self) -> None:
        self.bindings_changed(self.screen)
