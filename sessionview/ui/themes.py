"""The viewer's own two themes, and a palette for any of Textual's."""

from __future__ import annotations

from typing import Any

from textual.app import App
from textual.color import Color
from textual.theme import Theme

from sessionview.render.ansi import colour_depth, is_light
from sessionview.render.palette import DARK, LIGHT, Colours, Palette, blend


def _theme(name: str, colours: Colours) -> Theme:
    """Textual's widgets in the palette's colours."""
    paper = colours.background
    ink = colours.foreground
    variables = {
        "border": colours.accent,
        "border-blurred": blend(paper, ink, 0.4),
        "foreground-muted": blend(paper, ink, 0.65),
        "footer-background": paper,
        "footer-key-foreground": colours.accent,
        "footer-description-foreground": blend(paper, ink, 0.65),
        "scrollbar": blend(paper, ink, 0.25),
        "scrollbar-hover": blend(paper, ink, 0.45),
        "scrollbar-active": colours.accent,
        "block-cursor-background": blend(paper, colours.accent, 0.2),
        "block-cursor-foreground": ink,
    }
    return Theme(
        name,
        colours.accent,
        warning=colours.yellow,
        error=colours.red,
        success=colours.green,
        foreground=ink,
        background=paper,
        surface=paper,
        dark=colours is DARK,
        variables=variables,
    )


OWN = [_theme("dark", DARK), _theme("light", LIGHT)]


def first_theme(chosen: str) -> str:
    """With few colours or none, the terminal's own are the only ones that are sure to be readable."""
    shade = "light" if is_light(chosen) else "dark"
    return f"ansi-{shade}" if colour_depth() in ("16", "none") else chosen or shade


def install(app: App[Any], chosen: str) -> None:
    for theme in OWN:
        app.register_theme(theme)
    name = first_theme(chosen)
    app.theme = name if name in app.available_themes else first_theme("")
    app.stylesheet.set_variables(app.get_css_variables())


def palette_of(theme: Theme) -> Palette:
    colours, depth = DARK if theme.dark else LIGHT, colour_depth()
    if theme.ansi or depth in ("16", "none"):
        return Palette(colours, "none" if depth == "none" else "16")
    given = {"background": theme.background, "foreground": theme.foreground, "accent": theme.primary}
    return Palette(colours._replace(**{name: Color.parse(value).hex6 for name, value in given.items() if value}), depth)
