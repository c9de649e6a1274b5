"""How well one colour reads on another, as WCAG measures it. Colours are `#rrggbb`."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from rich.color import Color, ColorSystem, blend_rgb, parse_rgb_hex

TEXT = 4.5
"""The least contrast of text."""
MARKS = 3.0
"""The least contrast of borders and of a chart's marks."""
STEPS = 10


def blend(under: str, over: str, share: float) -> str:
    return blend_rgb(parse_rgb_hex(under[1:]), parse_rgb_hex(over[1:]), share).hex


@lru_cache(1024)
def luminance(colour: str) -> float:
    red, green, blue = map(_linear, parse_rgb_hex(colour[1:]).normalized)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _linear(level: float) -> float:
    return level / 12.92 if level <= 0.04045 else float(((level + 0.055) / 1.055) ** 2.4)


def contrast(one: str, other: str) -> float:
    """From 1 for equal colours to 21 for black and white."""
    darker, lighter = sorted((luminance(one), luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


def in_256_colours(colour: str) -> str:
    """What a terminal with 256 colours is sent for a colour."""
    return Color.parse(colour).downgrade(ColorSystem.EIGHT_BIT).get_truecolor().hex


def legible(ink: str, paper: str, least: float, as_shown: Callable[[str], str]) -> str:
    """The ink, taken towards white or black only as far as it must be to be read on the paper."""
    paper = as_shown(paper)
    extreme = max("#ffffff", "#000000", key=lambda colour: contrast(colour, paper))
    for step in range(STEPS):
        candidate = blend(ink, extreme, step / STEPS)
        if contrast(as_shown(candidate), paper) >= least:
            return candidate
    return extreme
