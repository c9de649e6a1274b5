"""A bordered container, for panes and dialogs alike."""

from __future__ import annotations

from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from sessionview.render.rows import Line
from sessionview.text import one_line
from sessionview.ui import internals
from sessionview.ui.widgets.base import InViewer

_STYLES = {
    "bad": "$error",
    "warn": "$warning",
    "good": "$success",
    "accent": "$primary",
    "bold accent": "bold $primary",
}
"""The theme's names for the roles that an edge can have. Any other role has the edge's own colour."""


class Frame(InViewer, Widget):
    """Its title and its note are always text, never markup."""

    def render_lines(self, crop: Region) -> list[Strip]:
        """Children cover the inside, so the rows between the edges are all alike, and one is drawn for all."""
        last = self.outer_size.height - 1
        drawn: dict[int, Strip] = {}
        strips = []
        for y in crop.line_range:
            model = y if y in (0, last) else 1
            if model not in drawn:
                (drawn[model],) = super().render_lines(Region(crop.x, model, crop.width, 1))
            strips.append(drawn[model])
        return strips

    def set_title(self, title: str) -> None:
        internals.set_edge_label(self, Content(one_line(title)), top=True)

    def set_note(self, note: Line) -> None:
        """In the bottom edge, on the right."""
        label = Content.assemble(*((text, _STYLES.get(roles, "")) for text, roles in note))
        internals.set_edge_label(self, label, top=False)
