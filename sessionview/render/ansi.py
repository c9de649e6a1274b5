"""Rows written straight to a terminal or a pipe, for the subcommands."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import TextIO

from rich.color import ColorSystem

from sessionview.render.palette import DARK, LIGHT, Depth, Palette
from sessionview.render.rows import Line, Row, plain

PIPE_WIDTH = 100
_SYSTEMS = {"true": ColorSystem.TRUECOLOR, "256": ColorSystem.EIGHT_BIT}


def colour_depth() -> Depth:
    return "none" if os.environ.get("NO_COLOR") else _terminal_depth()


def _terminal_depth() -> Depth:
    if os.environ.get("COLORTERM", "").lower() in ("truecolor", "24bit"):
        return "true"
    if os.environ.get("TERM", "").endswith(("256color", "kitty", "ghostty", "direct", "alacritty", "foot")):
        return "256"
    return "16"


def is_light(theme: str = "") -> bool:
    """By the theme's name or, without one, by what some terminals say of their background."""
    if theme:
        return any(word in theme for word in ("light", "latte", "dawn"))
    return os.environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15")


def _width_of(stream: TextIO) -> int:
    if stream.isatty():
        return os.get_terminal_size(stream.fileno()).columns or PIPE_WIDTH
    for variable in ("FZF_PREVIEW_COLUMNS", "COLUMNS"):
        value = os.environ.get(variable, "")
        if re.fullmatch(r"[1-9][0-9]{0,3}", value):
            return int(value)
    return PIPE_WIDTH


def _wants_colour(stream: TextIO, color: str) -> bool:
    if color != "auto":
        return color == "always"
    return stream.isatty() and os.environ.get("TERM") != "dumb" and colour_depth() != "none"


class Printer:
    """Writes rows. `color` is `always`, `never`, or `auto` to colour only a terminal that wants it."""

    def __init__(self, stream: TextIO, theme: str = "", color: str = "auto") -> None:
        self.stream = stream
        self.width = _width_of(stream)
        self.palette: Palette | None = None
        if _wants_colour(stream, color):
            self.palette = Palette(LIGHT if is_light(theme) else DARK, _terminal_depth())

    def print(self, rows: Iterable[Row]) -> None:
        for row in rows:
            is_full_width = row.tail or (row.fill and self.palette)
            runs = row.runs(self.width) if is_full_width else [*row.gutter, *row.body]
            text = _coloured(runs, self.palette) if self.palette else plain(runs).rstrip()
            self.stream.write(text + "\n")


def _coloured(runs: Line, palette: Palette) -> str:
    system = _SYSTEMS.get(palette.depth, ColorSystem.STANDARD)
    pieces = []
    for text, roles in runs:
        style = palette.style(roles)
        if style.bgcolor and not style.color:
            # The terminal's own ink may not be the theme's, and then could not be read on the theme's tint.
            style = palette.style(f"paper {roles}")
        pieces.append(style.render(text, color_system=system))
    return "".join(pieces)
