"""The themes: dark and light in our own colours, and the same two in the terminal's.

Textual's other themes are not offered, since they say nothing of diffs, code or matches.
"""

from __future__ import annotations

from typing import Any

from textual.app import App
from textual.theme import Theme

from sessionview.render import contrast
from sessionview.render.ansi import colour_depth, is_light
from sessionview.render.contrast import blend
from sessionview.render.palette import DARK, LIGHT, Palette

_HIGHLIGHTS = ("block-cursor", "block-cursor-blurred", "input-cursor")


def _tinted(name: str, palette: Palette) -> Theme:
    """Textual's widgets in the palette's colours."""
    colours = palette.colours
    paper = colours.background
    ink = colours.foreground
    panel = blend(paper, ink, 0.12)
    cursor = palette.roles["cursor"].removeprefix("on ")

    def readable(colour: str) -> str:
        return palette.legible(palette.legible(colour, paper), panel)

    accent = readable(colours.accent)
    muted = readable(palette.roles["muted"])
    variables = {
        "text": ink,
        "text-muted": muted,
        "text-disabled": muted,
        "foreground-muted": muted,
        "border": accent,
        "border-blurred": palette.legible(blend(paper, ink, 0.4), paper, contrast.MARKS),
        "footer-background": paper,
        "footer-key-foreground": accent,
        "footer-description-foreground": muted,
        "scrollbar": blend(paper, ink, 0.25),
        "scrollbar-hover": blend(paper, ink, 0.45),
        "scrollbar-active": accent,
        "block-cursor-background": cursor,
        "block-cursor-foreground": ink,
        "block-cursor-blurred-background": panel,
        "block-cursor-blurred-foreground": ink,
        "input-selection-background": cursor,
    }
    return Theme(
        name,
        accent,
        accent=accent,
        warning=readable(colours.yellow),
        error=readable(colours.red),
        success=readable(colours.green),
        foreground=ink,
        background=paper,
        surface=paper,
        panel=panel,
        dark=colours.is_dark,
        variables=variables,
    )


def _basic(name: str, palette: Palette) -> Theme:
    """Nothing depends on a background, so it is readable whatever the terminal's colours are, and without any."""
    default = "ansi_default"
    accent = f"ansi_{palette.hues.accent}"
    in_default = (
        *("text", "text-muted", "text-disabled", "foreground-muted", "ansi-background", "ansi-foreground"),
        *("footer-background", "footer-description-foreground", "block-hover-background", "button-foreground"),
        *(f"{part}-{layer}" for part in _HIGHLIGHTS for layer in ("foreground", "background")),
    )
    variables = {
        **dict.fromkeys(in_default, default),
        **dict.fromkeys(("border", "footer-key-foreground", "scrollbar-hover", "scrollbar-active"), accent),
        **dict.fromkeys(("border-blurred", "scrollbar"), "ansi_bright_black"),
        # Textual's option lists ignore `reverse`.
        "block-cursor-text-style": "bold underline",
        "button-focus-text-style": "reverse",
        # Textual makes the caret black on white.
        "input-cursor-text-style": "none" if palette.colours.is_dark else "reverse",
        "block-cursor-blurred-text-style": "bold",
        "input-selection-foreground": "ansi_black",
        "input-selection-background": "ansi_cyan",
    }
    return Theme(
        name,
        accent,
        secondary=accent,
        accent=accent,
        warning=f"ansi_{palette.hues.yellow}",
        error=f"ansi_{palette.hues.red}",
        success=f"ansi_{palette.hues.green}",
        foreground=default,
        background=default,
        surface=default,
        panel=default,
        boost=default,
        dark=palette.colours.is_dark,
        ansi=True,
        variables=variables,
    )


def _names() -> list[str]:
    """With few colours or none, only the terminal's own are sure to be readable."""
    own = ["dark", "light"] if colour_depth() in ("true", "256") else []
    return [*own, "ansi-dark", "ansi-light"]


def theme_named(name: str) -> Theme:
    colours = LIGHT if name.endswith("light") else DARK
    if name.startswith("ansi-"):
        return _basic(name, Palette(colours, "16"))
    return _tinted(name, Palette(colours, colour_depth()))


def start_with(app: App[Any], chosen: str) -> None:
    """A name that is not on offer gives a theme of the same shade."""
    shade = "light" if is_light(chosen) else "dark"
    theme = theme_named(next(name for name in (chosen, shade, f"ansi-{shade}") if name in _names()))
    app.register_theme(theme)
    if theme.ansi:
        app.theme = theme.name
    else:
        # Without its watcher, which would read the stylesheet a second time.
        app.set_reactive(App.theme, theme.name)
    app.stylesheet.set_variables(app.get_css_variables())


def offer_ours(app: App[Any]) -> None:
    """Make our themes the ones to choose from."""
    for name in app.available_themes.keys() - {app.theme}:
        app.unregister_theme(name)
    for name in _names():
        app.register_theme(theme_named(name))


def palette_of(theme: Theme) -> Palette:
    depth = colour_depth()
    if theme.ansi and depth != "none":
        depth = "16"
    return Palette(DARK if theme.dark else LIGHT, depth)
