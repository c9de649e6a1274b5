"""Tells from raw JSON which records cannot hold a word, so that they need not be parsed.

It never decides a hit. Where an escape or an unusual letter could hide the word, the record stays in.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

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
        pieces = {piece for word in words for piece in _NOT_AS_WRITTEN.split(word)} - {""}
        self.needles = [Needle(piece) for piece in sorted(pieces, key=len, reverse=True)]
        disguises = {disguise for needle in self.needles for disguise in needle.disguises}
        self.table, self.signs = bytearray(_LOWER), [rb"\u", *disguises]
        if all(map(str.isascii, pieces)):
            # Each sign costs a pass. Other bytes do not matter here, so the table makes all signs look like the first.
            self.signs = self.signs[:1]
            for first, second in disguises:
                self.table[first], self.table[second] = self.signs[0]

    def may_hold(self, text: bytes, enough: Callable[[Iterable[bool]], bool] = all) -> bool:
        """The same question of plain UTF-8."""
        folded = stringzilla.utf8_uncased_fold(text) if self.needles else b""
        return enough(stringzilla.contains(folded, needle.text) for needle in self.needles)

    def scan(self, raw: bytes | memoryview, base: int) -> Callable[[Iterable[Span]], bool] | None:
        """A test of whether the records at some spans may hold all words. None if no record of `raw` can."""
        lowered = stringzilla.translate(raw, self.table)
        # If one needle is nowhere to be seen, only the lines that may hide it are of interest.
        absent = next((needle for needle in self.needles if not needle.is_in(lowered)), None)
        hiders, doubts = [absent] if absent else self.needles, []
        for start, stop in sorted(line for sign in self.signs for line in _lines_with(lowered, sign)):
            line = stringzilla.translate(raw[start:stop], _LOWER)
            if any(needle.may_hide_in(line) for needle in hiders):
                doubts.append(start)

        def may_match(spans: Iterable[Span]) -> bool:
            records = []
            for offset, length in spans:
                start, stop = offset - base, offset - base + length
                if bisect_left(doubts, start) < bisect_left(doubts, stop):
                    return True
                records.append(memoryview(lowered)[start:stop])
            return not absent and all(any(map(needle.is_in, records)) for needle in self.needles)

        return may_match if doubts or not absent else None


class Needle:
    """A piece of a word that JSON has no need to escape. All its methods take text whose ASCII is lowered."""

    def __init__(self, piece: str) -> None:
        self.text = piece.encode()
        # Searching exactly is many times faster than searching without case.
        self.find = stringzilla.find if piece.isascii() else stringzilla.utf8_uncased_search
        letters = [letter for letter in _FOLD_TO_ASCII if _overlap(letter.casefold(), piece)]
        self.disguises = {letter.encode()[:2] for letter in letters}
        codes = {f"{ord(letter):04x}" for letter in (*piece, *piece.upper(), *letters)} if piece.isascii() else ()
        self.escaped_letter = re.compile(rf"\\u(?:{'|'.join(codes) or '(?!00[01])'})".encode())
        # Colour codes are passed over. Any other code may hide the rest.
        steps = (rb"(?:%b|(?=\\u001b))(?:%b)*+" % (re.escape(bytes([byte])), _COLOUR.pattern) for byte in self.text)
        self.amid_codes = re.compile(b"".join(islice(steps, 16)))

    def is_in(self, lowered: bytes | memoryview) -> bool:
        return bool(self.find(lowered, self.text) >= 0)

    def may_hide_in(self, line: bytes) -> bool:
        """Whether a line may hold it in another spelling."""
        if not line.isascii() and any(stringzilla.contains(line, disguise) for disguise in self.disguises):
            line = stringzilla.utf8_uncased_fold(line)
            if self.is_in(line):
                return True
        return self._may_be_escaped(line)

    def _may_be_escaped(self, line: bytes) -> bool:
        """Whether a line's `\\u` escapes spell its letters, or are terminal codes in the middle of it."""
        codes = stringzilla.count(line, _ESC)
        if codes < stringzilla.count(line, rb"\u") and self.escaped_letter.search(line):
            return True
        if not codes or not self._may_be_split(line):
            return False
        plain = _COLOUR.sub(b"", line)
        return _ESC in plain or stringzilla.contains(line, b"\\" + _ESC) or self.is_in(plain)

    def _may_be_split(self, line: bytes) -> bool:
        if not self.text.isascii():
            return True
        for length in range(1, len(self.text)):
            start, at = self.text[:length], -1
            if length > 1 and not stringzilla.contains(line, start):
                break
            while (at := stringzilla.find(line, start + _ESC, at + 1)) >= 0:
                if self.amid_codes.match(line, at):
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


def _lines_with(raw: bytes, sign: bytes) -> Iterator[tuple[int, int]]:
    stop = 0
    while (place := stringzilla.find(raw, sign, stop)) >= 0:
        stop = raw.find(b"\n", place) + 1 or len(raw)
        yield raw.rfind(b"\n", 0, place) + 1, stop
