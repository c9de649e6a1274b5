"""The viewer's roles as CSS classes, with the viewer's colours for light and dark."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files

from sessionview.render.palette import DARK, LIGHT, Colours, Palette
from sessionview.render.rows import Line, Row, plain


class Styles:
    """Writes styled text as HTML, and remembers the colours of programs that the style sheet must then name."""

    def __init__(self) -> None:
        self._classes: dict[str, str] = {"": ""}

    def line(self, line: Line) -> str:
        parts = []
        for text, roles in line:
            if roles not in self._classes:
                self._classes[roles] = " ".join(map(_class_name, roles.split()))
            names = self._classes[roles]
            escaped = escape(text, quote=False)
            parts.append(f'<span class="{names}">{escaped}</span>' if names and text else escaped)
        return "".join(parts)

    def rows(self, rows: Iterable[Row]) -> str:
        """A gutter stands beside its line, so that wrapping and selection leave it alone."""
        parts = []
        for row in rows:
            body = self.line(row.body)
            if plain(row.gutter) or row.fill:
                names = f"row {row.fill}".strip()
                parts.append(f'<div class="{names}"><i>{self.line(row.gutter)}</i><span>{body}</span></div>')
            else:
                parts.append(body + "\n")
        return f'<div class="rows">{"".join(parts)}</div>' if parts else ""

    def sheet(self) -> str:
        used = sorted({role for roles in self._classes for role in roles.split() if ":" in role or "#" in role})
        light = "".join(_rules(LIGHT, used))
        dark = "".join(_rules(DARK, used))
        layout = files(__package__).joinpath("page.css").read_text("utf-8")
        return f"\n{light}\n@media screen and (prefers-color-scheme: dark){{{dark}}}\n{layout}"


def _class_name(role: str) -> str:
    return role.replace(":", "-").replace("#", "rgb-")


def _rules(colours: Colours, used: list[str]) -> Iterator[str]:
    palette = Palette(colours)
    variables = {"paper": colours.background, "ink": colours.foreground}
    variables |= {role: palette.roles[role] for role in ("accent", "muted", "faint", "warn")}
    yield f":root{{{';'.join(f'--{name}:{value}' for name, value in variables.items())}}}"
    # Any other role on the same text wins over `muted`, as it does in the viewer.
    for role in dict.fromkeys(["muted", *palette.roles, *used]):
        style = palette.style(role)
        layers = ("color", style.color), ("background", style.bgcolor)
        declarations = ";".join(f"{name}:{colour.get_truecolor().hex}" for name, colour in layers if colour)
        yield f".{_class_name(role)}{{{declarations}}}"
