"""Where the panes go, for a size of terminal and a focus."""

from __future__ import annotations

from typing import Literal

from textual.geometry import Region

Pane = Literal["projects", "list", "transcript"]
PANES: tuple[Pane, ...] = ("projects", "list", "transcript")

WIDE_FROM = 120
STACKED_FROM = 16


def arrange(width: int, height: int, focus: Pane, zoomed: bool, searching: bool) -> dict[str, Region]:
    """The panes that show. While searching, the hits take the place of the tree and the list."""
    whole = Region(0, 0, width, height)
    if zoomed or (width < WIDE_FROM and (focus == "transcript" or height < STACKED_FROM)):
        return {focus: whole}
    if width >= WIDE_FROM:
        tree_width = min(max(width * 15 // 100, 20), 32)
        left, transcript = whole.split_vertical(tree_width + min(max(width * 27 // 100, 36), 54))
        tree, sessions = left.split_vertical(tree_width)
    elif focus == "projects":
        tree, sessions = whole.split_vertical(min(width * 2 // 5, 36))
        return {"projects": tree, "list": sessions}
    else:
        left, transcript = whole.split_horizontal(height * (3 if searching else 2) // 10 * 2 + 2 - 2 * searching)
        return {"list": left, "transcript": transcript}
    if searching:
        return {"list": left, "transcript": transcript}
    return {"projects": tree, "list": sessions, "transcript": transcript}
