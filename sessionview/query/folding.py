"""The form in which text is compared: composed, and without letter case. Also the way back to the original."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise

Range = tuple[int, int]
"""The start and stop of a piece of text."""

_STRETCH = re.compile(r"(?s).{1,2000}\S{0,200}")
"""Composing is quadratic in a run of marks, so it is done a stretch at a time. One ends between words if it can."""
_HANGUL_VOWELS_AND_FINALS = range(0x1160, 0x1200)


def fold(text: str) -> str:
    if not unicodedata.is_normalized("NFC", text):
        text = "".join(unicodedata.normalize("NFC", stretch) for stretch in _STRETCH.findall(text))
    return text.casefold()


def keeps_places(text: str, folded: str) -> bool:
    """Whether every character stands at the same index in both."""
    return len(text) == len(folded) and unicodedata.is_normalized("NFC", text)


def original_ranges(text: str, ranges: Sequence[Range]) -> list[Range]:
    """For ranges of `fold(text)`, those of the whole letters in `text` that they came from."""
    starts = [index for index, character in enumerate(text) if not index or not _joins_previous(character)]
    starts.append(len(text))
    folded_ends = list(accumulate(len(fold(text[start:stop])) for start, stop in pairwise(starts)))
    last = len(folded_ends) - 1
    return [
        (starts[bisect_right(folded_ends, start, hi=last)], starts[bisect_left(folded_ends, stop, hi=last) + 1])
        for start, stop in ranges
    ]


def original_index(text: str, index: int) -> int:
    """The same for one index, and quick in a long text."""
    for stretch in _STRETCH.finditer(text):
        piece = stretch[0]
        length = len(fold(piece))
        if index < length:
            return stretch.start() + bisect_right(range(1, len(piece)), index, key=lambda end: len(fold(piece[:end])))
        index -= length
    return len(text)


def _joins_previous(character: str) -> bool:
    return unicodedata.category(character).startswith("M") or ord(character) in _HANGUL_VOWELS_AND_FINALS
