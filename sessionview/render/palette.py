"""The look of each role, for dark and light backgrounds and for terminals with few colours or none."""

from __future__ import annotations

from functools import lru_cache
from typing import Literal, NamedTuple

from rich.color import Color, blend_rgb, parse_rgb_hex
from rich.style import Style

Depth = Literal["true", "256", "16", "none"]
HUES = ("red", "green", "yellow", "blue", "magenta", "cyan")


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


DARK = Colours("#16181d", "#d5d8de", "#7aa7f0", "#ec7f86", "#8ccf8c", "#e0bd78", "#7aa7f0", "#c59be6", "#72c3cf")
LIGHT = Colours("#fbfaf8", "#2b2f36", "#2160c4", "#c0303c", "#1d7a37", "#8f6200", "#2160c4", "#8542b8", "#0e7482")

_BY_HUE = {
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
_WITHOUT_TINTS = {
    "paper": "none",
    "muted": "dim",
    "faint": "dim",
    "comment": "dim",
    "accent": "blue",
    **{f"heat{level}": "blue" for level in range(1, 5)},
    "prompt": "bold",
    "added": "green",
    "removed": "red",
    "added-word": "reverse",
    "removed-word": "reverse",
    "match": "bold underline yellow",
    "current": "bold reverse yellow",
    "selected": "reverse",
    "cursor": "reverse",
}
_TINTS_256 = {True: (22, 28, 52, 88), False: (194, 157, 224, 217)}


def blend(under: str, over: str, share: float) -> str:
    return blend_rgb(parse_rgb_hex(under[1:]), parse_rgb_hex(over[1:]), share).hex


class Palette:
    """Besides the named roles there are `bold`, `italic` and the like, `ansi:N`, `#rrggbb`, and either after `on:`."""

    def __init__(self, colours: Colours, depth: Depth = "true") -> None:
        self.colours, self.depth = colours, depth
        self.roles = {**_BY_HUE, **_WITHOUT_TINTS} if depth in ("16", "none") else self._tinted()
        self.roles |= {"heading": f"bold {self.roles['accent']}", "link": f"underline {self.roles['accent']}"}
        self.style = lru_cache(8192)(self._style)

    def _tinted(self) -> dict[str, str]:
        colours = self.colours
        paper, ink, dark = colours.background, colours.foreground, sum(parse_rgb_hex(colours.background[1:])) < 384
        green, red = ("#2ea043", "#f8514b") if dark else ("#2fbf55", "#ff4d4d")
        tints = [blend(paper, hue, share) for hue in (green, red) for share in (0.14, 0.38)]
        if self.depth == "256":
            tints = [f"color({number})" for number in _TINTS_256[dark]]
        names = ("added", "added-word", "removed", "removed-word")
        return {
            **{role: getattr(colours, hue) for role, hue in _BY_HUE.items()},
            **{name: f"on {tint}" for name, tint in zip(names, tints, strict=True)},
            "paper": f"{ink} on {paper}",
            "muted": blend(paper, ink, 0.6 if dark else 0.68),
            "comment": blend(paper, ink, 0.55 if dark else 0.62),
            "faint": blend(paper, ink, 0.4 if dark else 0.48),
            "accent": colours.accent,
            **{f"heat{level}": blend(paper, colours.accent, 0.12 + 0.22 * level) for level in range(1, 5)},
            "prompt": f"on {blend(paper, colours.accent if self.depth == 'true' else ink, 0.13)}",
            "cursor": f"on {blend(paper, colours.accent if self.depth == 'true' else ink, 0.2)}",
            "selected": f"{ink} on {blend(paper, colours.accent, 0.4)}",
            "match": f"bold {ink} on {blend(paper, '#e0b040', 0.35)}",
            "current": "bold #1a1a1a on #f0c050",
        }

    def _style(self, roles: str) -> Style:
        names = roles.split()
        if self.depth in ("16", "none") and "cursor" in names:
            names = [name for name in names if name in ("cursor", "bold")]
        if "cursor" in names or (self.depth == "256" and not {"added", "removed"}.isdisjoint(names)):
            names = ["muted" if name == "faint" else name for name in names]
        style = Style.combine([Style(), *map(self._single, names)])
        return style.without_color if self.depth == "none" else style

    def _single(self, role: str) -> Style:
        if role.startswith("on:"):
            return Style(bgcolor=self._colour(role[3:]))
        if role.startswith(("ansi:", "#")):
            return Style(color=self._colour(role))
        return Style.parse(self.roles.get(role, role))

    def _colour(self, name: str) -> Color:
        """A program's basic colours become the theme's, so that they can be read on its background."""
        if name.startswith("#"):
            return Color.parse(name)
        number = int(name[5:])
        if number >= 16 or self.depth in ("16", "none"):
            return Color.from_ansi(number)
        if 1 <= number % 8 <= 6:
            return Color.parse(getattr(self.colours, HUES[number % 8 - 1]))
        return Color.parse(self.colours.foreground if number % 8 else self.roles["faint"])
