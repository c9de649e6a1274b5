"""The look of each role, for dark and light backgrounds and for terminals with few colours or none.

Roles are combined freely, as for a comment in a changed word of a selected line. So legibility is seen to for each
combination, and not for each role.
"""

from __future__ import annotations

import colorsys
from functools import lru_cache
from typing import Literal, NamedTuple

from rich.color import Color
from rich.style import Style

from sessionview.render import contrast
from sessionview.render.contrast import blend

Depth = Literal["true", "256", "16", "none"]
HUES = ("red", "green", "yellow", "blue", "magenta", "cyan")
"""In the order of their ANSI numbers, from 1."""
PIXELS = "pixels"
"""The role of a cell whose two colours are a picture's, and not text on a background."""


class Colours(NamedTuple):
    background: str
    foreground: str
    accent: str
    red: str
    green: str
    yellow: str
    blue: str
    magenta: str
    cyan: str

    @property
    def is_dark(self) -> bool:
        return contrast.luminance(self.background) < contrast.luminance(self.foreground)


DARK = Colours("#16181d", "#d5d8de", "#7aa7f0", "#ec7f86", "#8ccf8c", "#e0bd78", "#7aa7f0", "#c59be6", "#72c3cf")
LIGHT = Colours("#fbfaf8", "#2b2f36", "#2160c4", "#c0303c", "#1d7a37", "#8f6200", "#2160c4", "#8542b8", "#0e7482")

# Of a terminal's own colours, plain blue and red are too dark on black, and green, yellow and cyan too pale on white.
BASIC_DARK = Colours(
    "default", "default", "bright_blue", "bright_red", "green", "yellow", "bright_blue", "magenta", "cyan"
)
BASIC_LIGHT = Colours("default", "default", "blue", "red", "blue", "magenta", "blue", "magenta", "blue")

_HUE_OF_ROLE = {
    "accent": "accent",
    "good": "green",
    "bad": "red",
    "warn": "yellow",
    "keyword": "magenta",
    "string": "green",
    "number": "yellow",
    "function": "blue",
    "type": "cyan",
    "code": "cyan",
}
_HEAT = ("heat1", "heat2", "heat3", "heat4")
_TINT_ROLES = ("added", "added-word", "removed", "removed-word")
_DARK_TINTS_256 = ("#005f00", "#008700", "#5f0000", "#870000")
_LIGHT_TINTS_256 = ("#d7ffd7", "#afffaf", "#ffd7d7", "#ffafaf")
_HUE_CIRCLE = ("red", "yellow", "green", "cyan", "blue", "magenta")
_LEAST_SATURATION = 0.25


class Palette:
    """Besides the named roles there are `bold`, `italic` and the like, `ansi:N`, `#rrggbb`, and either after `on:`."""

    def __init__(self, colours: Colours, depth: Depth = "true") -> None:
        self.colours = colours
        self.depth = depth
        self.is_basic = depth in ("16", "none")
        self.hues = colours
        if self.is_basic:
            self.hues = BASIC_DARK if colours.is_dark else BASIC_LIGHT
        self.roles = {role: getattr(self.hues, hue) for role, hue in _HUE_OF_ROLE.items()}
        self.roles |= _basic_roles(self.hues, depth) if self.is_basic else _tinted_roles(colours, depth)
        self.roles["heading"] = f"bold {self.hues.accent}"
        self.roles["link"] = f"underline {self.hues.accent}"
        self.style = lru_cache(8192)(self._style)

    def legible(self, ink: str, paper: str, least: float = contrast.TEXT) -> str:
        return contrast.legible(ink, paper, least, contrast.in_256_colours if self.depth == "256" else str)

    def _style(self, roles: str) -> Style:
        names = roles.split()
        if PIXELS in names:
            top, bottom = names[names.index(PIXELS) + 1 :][:2]
            return Style() if self.depth == "none" else Style(color=top, bgcolor=bottom.removeprefix("on:"))
        return self._basic_style(names) if self.is_basic else self._tinted_style(names)

    def _tinted_style(self, names: list[str]) -> Style:
        names = ["muted" if name == "dim" else name for name in names]
        style = Style.combine([Style(), *map(self._single, names)])
        ink = style.color.get_truecolor().hex if style.color else self.colours.foreground
        paper = style.bgcolor.get_truecolor().hex if style.bgcolor else self.colours.background
        is_mark = any(name in _HEAT for name in names)
        better = self.legible(ink, paper, contrast.MARKS if is_mark else contrast.TEXT)
        return style if better == ink else style + Style(color=better)

    def _basic_style(self, names: list[str]) -> Style:
        """The terminal's colours are unknown, so only pairs that read well in all common ones are made."""
        highlights = [name for name in names if name in ("match", "current")]
        if highlights:
            names = highlights[-1:]
        elif "cursor" in names or "selected" in names:
            names = [name for name in names if name in ("cursor", "selected", "bold")]
        style = Style.combine([Style(), *map(self._single, names)])
        if self.depth == "none":
            style = style.without_color
        if style.dim and (style.reverse or style.color):
            style += Style(dim=False)
        return style

    def _single(self, role: str) -> Style:
        if not role.startswith(("on:", "ansi:", "#")):
            return Style.parse(self.roles.get(role, role))
        colour = self._programs_colour(role.removeprefix("on:"))
        if not role.startswith("on:"):
            return Style(color=colour)
        if self.is_basic:
            return Style(color=colour, reverse=True) if colour else Style()
        return Style(bgcolor=colour)

    def _programs_colour(self, name: str) -> str | None:
        """A program's basic colours become the theme's. With sixteen colours all of them do, and greys become none."""
        number = int(name.removeprefix("ansi:")) if name.startswith("ansi:") else None
        if number is not None and number < 16:
            if 1 <= number % 8 <= len(HUES):
                return str(getattr(self.hues, HUES[number % 8 - 1]))
            if self.is_basic:
                return None
            return self.colours.foreground if number % 8 else self.roles["faint"]
        exact = (Color.parse(name) if number is None else Color.from_ansi(number)).get_truecolor()
        if not self.is_basic:
            return exact.hex
        hue, saturation, _ = colorsys.rgb_to_hsv(*exact.normalized)
        nearest = _HUE_CIRCLE[round(hue * len(_HUE_CIRCLE)) % len(_HUE_CIRCLE)]
        return str(getattr(self.hues, nearest)) if saturation >= _LEAST_SATURATION else None


def _basic_roles(hues: Colours, depth: Depth) -> dict[str, str]:
    return {
        **dict.fromkeys(("muted", "faint", "comment"), "dim"),
        **dict.fromkeys(("added-word", "removed-word", "selected", "cursor"), "reverse"),
        **dict.fromkeys(_HEAT, hues.accent),
        "paper": "none",
        "prompt": "bold",
        "added": hues.green,
        "removed": hues.red,
        "match": "bold underline" if depth == "none" else "black on yellow",
        "current": "bold underline reverse",
    }


def _tinted_roles(colours: Colours, depth: Depth) -> dict[str, str]:
    paper = colours.background
    ink = colours.foreground
    dark = colours.is_dark
    # With 256 colours a faint tint of the accent would turn into a strong one.
    band = colours.accent if depth == "true" else ink
    return {
        **{role: f"on {tint}" for role, tint in zip(_TINT_ROLES, _diff_tints(colours, depth), strict=True)},
        **{role: blend(paper, colours.accent, 0.4 + 0.15 * level) for level, role in enumerate(_HEAT, 1)},
        "paper": f"{ink} on {paper}",
        "muted": blend(paper, ink, 0.66 if dark else 0.76),
        "comment": blend(paper, ink, 0.6 if dark else 0.71),
        "faint": blend(paper, ink, 0.54 if dark else 0.67),
        "prompt": f"on {blend(paper, band, 0.13)}",
        "cursor": f"on {blend(paper, band, 0.2)}",
        "selected": f"{ink} on {blend(paper, colours.accent, 0.4)}",
        "match": f"bold {ink} on {blend(paper, '#e0b040', 0.35)}",
        "current": "bold #1a1a1a on #f0c050",
    }


def _diff_tints(colours: Colours, depth: Depth) -> tuple[str, ...]:
    if depth == "256":
        return _DARK_TINTS_256 if colours.is_dark else _LIGHT_TINTS_256
    green_and_red = ("#2ea043", "#f8514b") if colours.is_dark else ("#2fbf55", "#ff4d4d")
    return tuple(blend(colours.background, hue, share) for hue in green_and_red for share in (0.14, 0.38))
