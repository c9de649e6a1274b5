"""What the viewer really sends is readable on each of its screens, Textual's own widgets included."""

import pyte
import pytest
from rich.style import Style

from sessionview.render.contrast import MARKS, TEXT, contrast
from sessionview.ui import themes
from tests.contrast import BASIC_PALETTES, as_shown
from tests.terminal import ENTER, ESC
from tests.ui.support import CTRL_P, session, showing, without

SIZE = 120, 36
DEPTHS = {
    "true": {},
    "256": {"COLORTERM": ""},
    "16": {"COLORTERM": "", "TERM": "xterm"},
    "none": {"NO_COLOR": "1"},
}
PYTE_NAMES = {"brown": "yellow", "brightbrown": "bright_yellow", "bfightmagenta": "bright_magenta"}
SCENES = [
    ("3fround", "enter done", ESC),
    ("/round", "Search", ESC),
    ("d", "Changes", ESC),
    ("o", "Overview", ESC),
    ("?", "─ Keys", ESC),
    ("e", "←→ change", ESC),
    ("m", "save", ESC),
    (CTRL_P + "th", "Choose a theme", ""),
]
"""Keys, what they bring onto the screen, and the key that takes it away."""


def colour(name):
    if len(name) == 6 and not name.strip("0123456789abcdef"):
        return f"#{name}"
    return PYTE_NAMES.get(name, name.replace("bright", "bright_"))


def unreadable(screen, dark):
    """Lines and bars are left out."""
    faults = set()
    for row in screen.screen.buffer.values():
        for cell in row.values():
            if not cell.data.isalnum():
                continue
            style = Style(color=colour(cell.fg), bgcolor=colour(cell.bg), reverse=cell.reverse)
            least = TEXT if style.color.triplet else MARKS
            if any(contrast(*as_shown(style, dark, basic)) < least for basic in BASIC_PALETTES):
                faults.add(f"{style} in {''.join(row[x].data for x in sorted(row) if row[x][1:] == cell[1:])!r}")
    return faults


@pytest.fixture
def script():
    script = session("Rounding").prompt("Round once").think("Where?")
    script.edit(f"{script.cwd}/cart.py", "x = round(1)  # twice\n", "x = round(2)  # once\n")
    return script.reply("Done:\n\n```python\nround('a')  # here\n```")


def choose(home, theme):
    config = home / ".config/sessionview/config.toml"
    config.parent.mkdir(parents=True)
    config.write_text(f'theme = "{theme}"')


@pytest.mark.parametrize("depth", DEPTHS)
@pytest.mark.parametrize("shade", ["dark", "light"])
def test_every_screen_is_readable(view, home, script, shade, depth):
    choose(home, shade)
    screen = view(script, env=DEPTHS[depth], size=SIZE, screen=pyte.Screen(*SIZE), sign="Done:")
    faults = unreadable(screen, shade == "dark")
    for keys, sign, back in SCENES:
        screen.press(keys, sign)
        faults |= unreadable(screen, shade == "dark")
        if back:
            screen.press(back, without(sign))
    assert not faults


@pytest.mark.parametrize("depth", DEPTHS)
def test_the_chosen_option_stands_out(view, script, depth):
    screen = view(script, env=DEPTHS[depth], size=SIZE, screen=pyte.Screen(*SIZE), sign="Done:")
    screen.press(CTRL_P + "sort", showing("by recency", "by size"))

    def look(text):
        column, row = screen.place_of(text)
        return screen.screen.buffer[row - 1][column - 1]

    screen.wait(lambda _: look("by recency") != look("by size"))


def test_only_complete_themes_are_offered(view, script):
    screen = view(script, sign="Done:")
    screen.press(f"{CTRL_P}theme{ENTER}", showing("ansi-dark", "ansi-light"))
    assert "nord" not in screen.text and "textual-" not in screen.text


@pytest.mark.parametrize(("dropped", "shade"), [("nord", "dark"), ("solarized-light", "light"), ("no such", "dark")])
def test_a_dropped_theme_opens_in_its_shade(view, home, script, dropped, shade, monkeypatch):
    choose(home, dropped)
    screen = view(script, size=SIZE, screen=pyte.Screen(*SIZE), sign="Done:")
    monkeypatch.setenv("COLORTERM", "truecolor")
    theme = themes.theme_named(shade)
    assert colour(screen.screen.buffer[1][1].bg) == theme.background
