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
_UNDISGUISED = re.compile("[^skfnilt][^skf]+[^skfijhtwya]")
_ESC = rb"\u001b"
_COLOUR = re.compile(rb"\\u001b\[[0-9;]*m")


class Prefilter:
    def __init__(self, words: Iterable[str]) -> None:
        pieces = {piece for word in words for piece in _NOT_AS_WRITTEN.split(word)} - {""}
        self.needles = [Needle(piece) for piece in sorted(pieces, key=len, reverse=True)]
        # Each disguise costs a pass, so a stretch that has none is tried first.
        if self.needles and self.needles[0].disguises:
            cores = [core for piece in pieces for core in _UNDISGUISED.findall(piece)]
            self.needles[:0] = map(Needle, sorted(cores, key=len)[-1:])

    def may_hold(self, text: bytes, enough: Callable[[Iterable[bool]], bool] = all) -> bool:
        """The same question of plain UTF-8."""
        folded = stringzilla.utf8_uncased_fold(text) if self.needles else b""
        return enough(stringzilla.contains(folded, needle.text) for needle in self.needles)

    def scan(self, raw: memoryview, base: int) -> Callable[[Iterable[Span]], bool] | None:
        """A test of whether the records at some spans may hold all words. None if no record of `raw` can.

        `raw` is lowered in place, and must not change while the test is in use.
        """
        stringzilla.translate(raw, _LOWER, inplace=True)
        # If one needle is nowhere to be seen, only the lines that may hide it are of interest.
        absent = next((needle for needle in self.needles if not needle.is_in(raw)), None)
        doubts = sorted(start for needle in ([absent] if absent else self.needles) for start in needle.hideouts(raw))

        def may_match(spans: Iterable[Span]) -> bool:
            records = []
            for offset, length in spans:
                start, stop = offset - base, offset - base + length
                if bisect_left(doubts, start) < bisect_left(doubts, stop):
                    return True
                records.append(raw[start:stop])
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

    def is_in(self, lowered: bytes | memoryview) -> bool:
        return bool(self.find(lowered, self.text) >= 0)

    def hideouts(self, raw: memoryview) -> Iterator[int]:
        """Where the lines start that may hold it in another spelling."""
        for disguise in self.disguises:
            for start, line in _lines_with(raw, disguise):
                if stringzilla.contains(line, rb"\u") or self.is_in(stringzilla.utf8_uncased_fold(line)):
                    yield start
        yield from (start for start, line in _lines_with(raw, rb"\u") if self._may_be_escaped(line))

    def _may_be_escaped(self, line: memoryview) -> bool:
        """Whether a line's `\\u` escapes spell its letters, or are terminal codes in the middle of it."""
        codes = stringzilla.count(line, _ESC)
        if codes < stringzilla.count(line, rb"\u") and self.escaped_letter.search(line):
            return True
        if not codes or not self._may_be_split(line):
            return False
        plain = _COLOUR.sub(b"", line)
        return _ESC in plain or stringzilla.contains(line, b"\\" + _ESC) or self.is_in(plain)

    def _may_be_split(self, line: memoryview) -> bool:
        if not self.text.isascii():
            return True
        for length in range(1, len(self.text)):
            if not stringzilla.contains(line, self.text[:length]):
                break
            if stringzilla.contains(line, self.text[:length] + _ESC):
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


def _lines_with(raw: memoryview, sign: bytes) -> Iterator[tuple[int, memoryview]]:
    stop = 0
    while (place := stringzilla.find(raw, sign, stop)) >= 0:
        start = stringzilla.rfind(raw, b"\n", 0, place) + 1
        stop = stringzilla.find(raw, b"\n", place) + 1 or len(raw)
        yield start, raw[start:stop]
