"""Tells from raw JSON which records cannot hold a word, so that they need not be parsed.

It never decides a hit. A line in which an escape or a terminal code could hide a word is looked at without them too.
"""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Set
from itertools import dropwhile

import stringzilla

from sessionview.query import fold
from sessionview.text import strip_ansi

Raw = bytes | memoryview

_NOT_AS_WRITTEN = re.compile(r'["\\/\x00-\x1f\ufffd !]')
"""JSON may escape these, or a parser may have put them in, as it does to show a command."""
_ESC = rb"\u001b"
_OTHER_ESCAPE = re.compile(rb"\\u(?!001b)([0-9a-f]{4})")
_CODE = rb"u001b\[[0-9;?]*+[a-z]"
"""A plain code: a colour or a cursor movement."""
_STRAY_BACKSLASH = re.compile(r"\\(?![/bfnrt]|u[0-9a-fA-F]{4})")
_DEEPEST = 3
"""How often JSON may be held in a string of other JSON, and still be unpacked by a parser."""
_CASELESS = ("Lo", "Nd")
"""The categories of digits, and of letters in scripts that have no case."""
_SURROGATES = range(0xD800, 0xE000)


def folded_bytes(text: Raw) -> bytes:
    """`query.fold` for UTF-8. Invalid bytes stay as they are."""
    if stringzilla.utf8_find_denormalized(text, "NFC") is not None:
        text = stringzilla.utf8_norm(text, "NFC")
    folded: bytes = stringzilla.utf8_uncased_fold(text)
    return folded


class Prefilter:
    """Its needles are the pieces of the words that JSON has no need to escape."""

    def __init__(self, words: Iterable[str]) -> None:
        pieces = {_without_leading_marks(piece) for word in words for piece in _NOT_AS_WRITTEN.split(word)} - {""}
        self.needles = frozenset(piece.encode() for piece in pieces)
        self.longest = max(sorted(self.needles), key=len, default=b"")
        """It is the likeliest to be rare."""
        letters = "".join(pieces)
        decomposed = unicodedata.normalize("NFD", letters)
        self._letters = frozenset(letters + decomposed)
        # Each pass over the bytes that these spare is a fifth of a search.
        self._has_other_forms = decomposed != letters or any(map(unicodedata.combining, letters))
        self._has_other_cases = any(unicodedata.category(letter) not in _CASELESS for letter in letters)
        self._code_amid_letters = _code_amid(self._letters)
        self._harmless_codes: set[bytes] = set()

    def in_text(self, text: Raw, among: Set[bytes] | None = None) -> set[bytes]:
        """The needles in plain UTF-8, or only those `among` some."""
        folded = self._folded(text)
        return {needle for needle in among or self.needles if stringzilla.contains(folded, needle)}

    def in_json(self, raw: Raw, among: Set[bytes] | None = None) -> set[bytes]:
        """The needles that whole lines of JSON may hold."""
        among = among or self.needles
        found = self.in_text(raw, among)
        for line in _lines_with_escapes(raw):
            if found == among:
                break
            if self._may_hide_a_needle(line):
                found |= self.in_text(_unescaped(line), among)
        return found

    def _may_hide_a_needle(self, line: Raw) -> bool:
        folded = folded_bytes(line) if self._has_other_forms else stringzilla.utf8_uncased_fold(line)
        return self._escapes_a_letter(folded) or bool(self._code_amid_letters.search(folded))

    def _folded(self, raw: Raw) -> Raw:
        if self._has_other_forms:
            return folded_bytes(raw)
        folded: Raw = stringzilla.utf8_uncased_fold(raw) if self._has_other_cases else raw
        return folded

    def _escapes_a_letter(self, line: bytes) -> bool:
        if stringzilla.count(line, rb"\u") == stringzilla.count(line, _ESC):
            return False
        codes = set(_OTHER_ESCAPE.findall(line)) - self._harmless_codes
        if any(map(self._may_be_a_letter, codes)):
            return True
        self._harmless_codes |= codes
        return False

    def _may_be_a_letter(self, code: bytes) -> bool:
        number = int(code, 16)
        if number in _SURROGATES:
            return max(self._letters) > "\uffff"
        return not self._letters.isdisjoint(fold(chr(number)))


def _without_leading_marks(piece: str) -> str:
    """They would compose with the last letter of an escape."""
    return "".join(dropwhile(unicodedata.combining, piece))


def _code_amid(letters: Iterable[str]) -> re.Pattern[bytes]:
    """Finds a terminal code after one of these letters, unless the code is a plain one and none of them follows it."""
    some = re.escape(bytes(set("".join(letters).encode()))) + rb"\\"
    after_one = rb"(?<=[%b]\\u001b)(?<![^\\]\\[nr]\\u001b)" % some
    harmless = rb"\[[0-9;?]*+[a-z](?:\\%b)*+(?:\\[nr]|[^%b])" % (_CODE, some)
    # It starts with literal bytes, which the engine finds far more quickly than a lookbehind.
    return re.compile(rb"\\u001b%b(?!%b)" % (after_one, harmless))


def _lines_with_escapes(raw: Raw) -> Iterator[Raw]:
    stop = 0
    while (first := stringzilla.find(raw, rb"\u", stop)) >= 0:
        start = stringzilla.rfind(raw, b"\n", 0, first) + 1
        stop = stringzilla.find(raw, b"\n", first) + 1 or len(raw)
        yield raw[start:stop]


def _unescaped(line: Raw) -> bytes:
    """Its strings without terminal codes, a line each, and then those of any JSON that they hold."""
    text = str(line, errors="replace")
    readings: list[str] = []
    while r"\u" in text and len(readings) < _DEEPEST:
        text = _as_one_string(text)
        readings.append(strip_ansi(text))
    return "\n".join(readings).encode(errors="replace")


def _as_one_string(text: str) -> str:
    """Quotes become line feeds, so that no terminal code reaches from one string into the next."""
    text = text.replace(r"\\", r"\u005c").replace(r"\"", r"\u0022").replace('"', r"\n")
    text = _STRAY_BACKSLASH.sub(r"\\u005c", text)
    return str(json.loads(f'"{text}"', strict=False))
