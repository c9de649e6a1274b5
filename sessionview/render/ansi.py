"""Rows written straight to a terminal or a pipe, for the subcommands."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TextIO

from rich.color import ColorSystem

from sessionview.render.palette import DARK, LIGHT, Depth, Palette
from sessionview.render.rows import Row, plain

PIPE_WIDTH = 100
_SYSTEMS = {"true": ColorSystem.TRUECOLOR, "256": ColorSystem.EIGHT_BIT}


def colour_depth() -> Depth:
    if os.environ.get("NO_COLOR"):
        return "none"
    term = os.environ.get("TERM", "")
    if os.environ.get("COLORTERM", "").lower() in ("truecolor", "24bit") or os.name == "nt":
        return "true"
    return "256" if term.endswith(("256color", "kitty", "ghostty", "direct", "alacritty", "foot")) else "16"


def is_light(theme: str = "") -> bool:
    """By the theme's name or, without one, by what some terminals say of their background."""
    if theme:
        return any(word in theme for word in ("light", "latte", "dawn"))
    return os.environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15")


class Printer:
    """Colours only a terminal. To a pipe or a file it writes plain text."""

    def __init__(self, stream: TextIO, theme: str = "") -> None:
        self.stream, self.palette, self.width = stream, None, PIPE_WIDTH
        if stream.isatty():
            self.width = os.get_terminal_size(stream.fileno()).columns or PIPE_WIDTH
            if os.environ.get("TERM") != "dumb" and colour_depth() != "none":
                self.palette = Palette(LIGHT if is_light(theme) else DARK, colour_depth())

    def print(self, rows: Iterable[Row]) -> None:
        for row in rows:
            runs = row.runs(self.width) if row.tail or (row.fill and self.palette) else [*row.gutter, *row.body]
            if palette := self.palette:
                system = _SYSTEMS.get(palette.depth, ColorSystem.STANDARD)
                text = "".join(palette.style(roles).render(text, color_system=system) for text, roles in runs)
            else:
                text = plain(runs).rstrip()
            self.stream.write(text + "\n")
