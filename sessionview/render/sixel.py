"""Pictures as sixels: bands of six pixel rows, in which each colour is one pass from left to right."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import PIL.Image

BAND = 6
_RUN = re.compile(rb"(.)\1{3,}+")
_PRINTABLE = bytes((0x3F + bits) % 256 for bits in range(256))


def encode(image: PIL.Image.Image) -> str:
    """The image has a palette of its own."""
    width, height = image.size
    pixels = image.tobytes()
    levels = [round(level * 100 / 255) for level in image.getpalette() or ()]
    # Unused colours are defined too: tmux fills a gap with a definition that makes xterm drop the image.
    palette = ["#{};2;{};{};{}".format(index, *levels[3 * index : 3 * index + 3]) for index in range(max(pixels) + 1)]
    rows = [pixels[at : at + width] for at in range(0, len(pixels), width)]
    bands = [_band(rows[at : at + BAND]) for at in range(0, height, BAND)]
    return f'\x1bP0;1;0q"1;1;{width};{height}{"".join(palette)}{b"-".join(bands).decode()}\x1b\\'


def _band(rows: list[bytes]) -> bytes:
    """A row of pixels is treated as one large number with a byte for each, so that no loop runs over pixels."""
    columns: dict[int, int] = {}
    for bit, row in enumerate(rows):
        for colour in set(row):
            columns[colour] = columns.get(colour, 0) | int.from_bytes(row.translate(_selecting(colour, bit)), "little")
    passes = []
    for colour, bits in columns.items():
        sixels = bits.to_bytes((bits.bit_length() + 7) // 8, "little").translate(_PRINTABLE)
        passes.append(b"#%d%b" % (colour, _RUN.sub(_repeated, sixels)))
    return b"$".join(passes)


@cache
def _selecting(colour: int, bit: int) -> bytes:
    """A table that turns one colour into one bit, and every other into none."""
    return bytes(colour) + bytes([1 << bit]) + bytes(255 - colour)


def _repeated(run: re.Match[bytes]) -> bytes:
    return b"!%d%b" % (len(run[0]), run[1])
