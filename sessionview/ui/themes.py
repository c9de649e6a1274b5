"""The viewer's own two themes, and a palette for any of Textual's."""

from __future__ import annotations

from textual.color import Color
from textual.theme import Theme

from sessionview.render.ansi import colour_depth, is_light
from sessionview.render.palette import DARK, LIGHT, Palette

OWN = [
    Theme(name, colours.accent, foreground=colours.foreground, background=colours.background, dark=colours is DARK)
    for name, colours in (("dark", DARK), ("light", LIGHT))
]


def first_theme(chosen: str) -> str:
    """With few colours or none, the terminal's own are the only ones that are sure to be readable."""
    shade = "light" if is_light(chosen) else "dark"
    return f"ansi-{shade}" if colour_depth() in ("16", "none") else chosen or shade


def palette_of(theme: Theme) -> Palette:
    colours, depth = DARK if theme.dark else LIGHT, colour_depth()
    if theme.ansi or depth in ("16", "none"):
        return Palette(colours, "none" if depth == "none" else "16")
    given = {"background": theme.background, "foreground": theme.foreground, "accent": theme.primary}
    return Palette(colours._replace(**{name: Color.parse(value).hex6 for name, value in given.items() if value}), depth)
