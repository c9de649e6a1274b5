"""Tells from raw JSON which lines cannot hold a word, so that they need not be parsed.

It never decides a hit. Where an escape or an unusual letter could hide the word, the line stays in.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator

import stringzilla

from sessionview.model import Span

_LOWER = bytes(range(256)).lower()
_FOLD_TO_ASCII = "ßİŉſǰẖẗẘẙẚẞ\u212aﬀﬁﬂﬃﬄﬅﬆ"
_MAY_BE_ESCAPED = re.compile(r'["\\/\x00-\x1f\ufffd]')
_COLOUR = re.compile(rb"\\u001b\[[0-9;]*m")

Find = Callable[[bytes | memoryview, bytes], int]


class Prefilter:
    def __init__(self, words: Iterable[str]) -> None:
        needles = sorted({max(_MAY_BE_ESCAPED.split(word), key=len) for word in words} - {""}, key=len, reverse=True)
        self.needles = [needle.encode() for needle in needles]
        self.disguises = [
            letter.encode()
            for letter in _FOLD_TO_ASCII
            if any(needle.isascii() and _overlap(letter.casefold(), needle) for needle in needles)
        ]

    def may_hold(self, text: bytes) -> bool:
        """The same question of plain UTF-8."""
        if any(stringzilla.contains(text, letter) for letter in self.disguises):
            text = stringzilla.utf8_uncased_fold(text)
        lowered = stringzilla.translate(text, _LOWER)
        return all(_finder(needle)(lowered, needle) >= 0 for needle in self.needles)

    def scan(self, raw: bytes, base: int) -> Callable[[Iterable[Span]], bool] | None:
        """A test of whether the records at some spans may hold all words. None if no line of `raw` can."""
        lowered = stringzilla.translate(raw, _LOWER)
        doubts = [line for letter in self.disguises for line in _lines_with(raw, letter, stringzilla.find)]
        uncoloured = {}
        for start, stop in _lines_with(lowered, b"\\u", stringzilla.find):
            line = lowered[start:stop]
            if b"\\\\u" in line or b"\\u" in (line := _COLOUR.sub(b"", line)):
                doubts.append((start, stop))
            else:
                uncoloured[start] = line
        places = []
        for needle in self.needles:
            find = _finder(needle)
            starts = [start for start, _ in (*doubts, *_lines_with(lowered, needle, find))]
            starts += [start for start, line in uncoloured.items() if find(line, needle) >= 0]
            if not starts:
                return None
            places.append(sorted(base + start for start in starts))
        return lambda spans: all(any(_holds(span, starts) for span in spans) for starts in places)


def _finder(needle: bytes) -> Find:
    """Lowering ASCII and searching exactly is many times faster than searching without case."""
    find: Find = stringzilla.find if needle.isascii() else stringzilla.utf8_uncased_search
    return find


def _overlap(letters: str, needle: str) -> bool:
    """Whether the needle could begin in, end in or run through these letters."""
    cuts = range(1, len(letters))
    return (
        letters in needle
        or needle in letters
        or any(needle.startswith(letters[cut:]) or needle.endswith(letters[:cut]) for cut in cuts)
    )


def _lines_with(raw: bytes, needle: bytes, find: Find) -> Iterator[tuple[int, int]]:
    view, stop = memoryview(raw), 0
    while (found := find(view[stop:], needle)) >= 0:
        place = stop + found
        stop = raw.find(b"\n", place) + 1 or len(raw)
        yield raw.rfind(b"\n", 0, place) + 1, stop


def _holds(span: Span, starts: list[int]) -> bool:
    at = bisect_left(starts, span[0])
    return at < len(starts) and starts[at] < span[0] + span[1]
