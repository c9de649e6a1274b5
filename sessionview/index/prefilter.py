"""Tells from raw JSON which records cannot hold a word, so that they need not be parsed.

It never decides a hit. Where an escape or an unusual letter could hide the word, the record stays in.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator

import stringzilla

from sessionview.model import Span

_LOWER = bytes(range(256)).lower()
_FOLD_TO_ASCII = "ßİŉſǰẖẗẘẙẚẞ\u212aﬀﬁﬂﬃﬄﬅﬆ"
_NOT_AS_WRITTEN = re.compile(r'["\\/\x00-\x1f\ufffd !]')
"""JSON may escape these, or a parser may have put them in, as it does to show a command."""
_ESC = rb"\u001b"
_COLOUR = re.compile(rb"\\u001b\[[0-9;]*m")


class Prefilter:
    def __init__(self, words: Iterable[str]) -> None:
        pieces = sorted({piece for word in words for piece in _NOT_AS_WRITTEN.split(word)} - {""}, key=len)
        self.needles = [piece.encode() for piece in reversed(pieces)]
        letters = [letter for letter in _FOLD_TO_ASCII if any(_overlap(letter.casefold(), piece) for piece in pieces)]
        self.disguises = [letter.encode() for letter in letters]
        spelt = "".join(pieces)
        codes = {f"{ord(letter):04x}" for letter in (*spelt, *spelt.upper(), *letters)} if spelt.isascii() else ()
        self.escaped_letter = re.compile(rf"\\u(?:{'|'.join(codes) or '(?!00[01])'})".encode())

    def may_hold(self, text: bytes) -> bool:
        """The same question of plain UTF-8."""
        if any(stringzilla.contains(text, letter) for letter in self.disguises):
            text = stringzilla.utf8_uncased_fold(text)
        lowered = stringzilla.translate(text, _LOWER)
        return all(_contains(lowered, needle) for needle in self.needles)

    def scan(self, raw: memoryview, base: int) -> Callable[[Iterable[Span]], bool] | None:
        """A test of whether the records at some spans may hold all words. None if no record of `raw` can.

        `raw` is lowered in place, and must not change while the test is in use.
        """
        stringzilla.translate(raw, _LOWER, inplace=True)
        doubts = [start for letter in self.disguises for start, _ in _lines_with(raw, letter)]
        doubts += [start for start, stop in _lines_with(raw, rb"\u") if self._may_hide(raw[start:stop])]
        if not doubts and not all(_contains(raw, needle) for needle in self.needles):
            return None
        doubts.sort()

        def may_match(spans: Iterable[Span]) -> bool:
            records = []
            for offset, length in spans:
                start, stop = offset - base, offset - base + length
                if bisect_left(doubts, start) < bisect_left(doubts, stop):
                    return True
                records.append(raw[start:stop])
            return all(any(_contains(record, needle) for record in records) for needle in self.needles)

        return may_match

    def _may_hide(self, line: memoryview) -> bool:
        """Whether a line's `\\u` escapes spell letters of a word, or are terminal codes in the middle of one."""
        codes = stringzilla.count(line, _ESC)
        if codes < stringzilla.count(line, rb"\u") and self.escaped_letter.search(line):
            return True
        if not codes or stringzilla.contains(line, b"\\" + _ESC):
            return bool(codes)
        if not (split := [needle for needle in self.needles if _may_be_split(line, needle)]):
            return False
        plain = _COLOUR.sub(b"", line)
        return _ESC in plain or any(_contains(plain, needle) for needle in split)


def _contains(lowered: bytes | memoryview, needle: bytes) -> bool:
    """Lowering ASCII and searching exactly is many times faster than searching without case."""
    find = stringzilla.find if needle.isascii() else stringzilla.utf8_uncased_search
    return bool(find(lowered, needle) >= 0)


def _may_be_split(line: memoryview, needle: bytes) -> bool:
    if not needle.isascii():
        return True
    for length in range(1, len(needle)):
        if not stringzilla.contains(line, needle[:length]):
            break
        if stringzilla.contains(line, needle[:length] + _ESC):
            return True
    return False


def _overlap(letters: str, piece: str) -> bool:
    """Whether an ASCII piece could begin in, end in or run through these letters."""
    cuts = range(1, len(letters))
    return piece.isascii() and (
        letters in piece
        or piece in letters
        or any(piece.startswith(letters[cut:]) or piece.endswith(letters[:cut]) for cut in cuts)
    )


def _lines_with(raw: memoryview, needle: bytes) -> Iterator[tuple[int, int]]:
    stop = 0
    while (place := stringzilla.find(raw, needle, stop)) >= 0:
        stop = stringzilla.find(raw, b"\n", place) + 1 or len(raw)
        yield stringzilla.rfind(raw, b"\n", 0, place) + 1, stop
