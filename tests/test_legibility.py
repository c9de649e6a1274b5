"""Every pairing of text and background that rows can ask for, in each shade and at each colour depth."""

import itertools

import pytest
from rich.color import ColorSystem

from sessionview.render.contrast import MARKS, TEXT, contrast
from sessionview.render.palette import DARK, LIGHT, PIXELS, Palette
from tests.contrast import BASIC_PALETTES, as_shown

FILLS = ("", "prompt", "cursor", "added", "removed")
OVERLAYS = ("", "added-word", "removed-word", "match", "current", "selected", "added-word match", "match selected")
CHART_MARKS = {"heat1", "heat2", "heat3", "heat4"}
PROGRAMS_INKS = [*(f"ansi:{number}" for number in (*range(16), 17, 100, 230, 236)), "#101010", "#fefefe", "dim"]
PROGRAMS_PAPERS = ["reverse", *(f"on:{ink}" for ink in PROGRAMS_INKS if ink != "dim")]
SYSTEMS = {"true": None, "256": ColorSystem.EIGHT_BIT, "16": ColorSystem.STANDARD, "none": None}

every_palette = pytest.mark.parametrize(
    "palette",
    [Palette(colours, depth) for colours in (DARK, LIGHT) for depth in SYSTEMS],
    ids=lambda palette: f"{'dark' if palette.colours.is_dark else 'light'}-{palette.depth}",
)


def pairings(palette):
    """A role that is new to the palette is taken for an ink, and so is covered at once."""
    inks = ["", *(role for role in palette.roles if role not in (*FILLS, *OVERLAYS))]
    yield from itertools.product(FILLS, inks + PROGRAMS_INKS, OVERLAYS)
    yield from itertools.product(("", "muted", *PROGRAMS_INKS), PROGRAMS_PAPERS, ("", "match", "selected"))


@every_palette
def test_every_pairing_is_readable(palette):
    faults = []
    for roles in pairings(palette):
        style = palette.style(" ".join(("paper", *roles)))
        # A terminal's own colours cannot be changed, and its red on black has no more than this.
        least = MARKS if palette.is_basic or not CHART_MARKS.isdisjoint(roles) else TEXT
        for basic in BASIC_PALETTES:
            found = contrast(*as_shown(style, palette.colours.is_dark, basic, SYSTEMS[palette.depth]))
            if found < least:
                faults.append((roles, round(found, 1)))
    assert not faults


@every_palette
def test_a_match_stands_out_from_its_line_and_the_current_one_from_the_others(palette):
    for fill in FILLS:
        assert len({palette.style(f"paper {fill} {mark}") for mark in ("", "match", "current")}) == 3


def test_the_measure_is_wcags():
    assert contrast("#000000", "#ffffff") == pytest.approx(21)
    assert contrast("#767676", "#ffffff") == pytest.approx(4.54, abs=0.01)


def test_a_pictures_colours_are_left_alone():
    style = Palette(DARK).style(f"paper {PIXELS} #101010 on:#111111")
    assert (style.color.name, style.bgcolor.name) == ("#101010", "#111111")
