"""Tells from raw JSON which records cannot hold a word, so that they need not be parsed.

It never decides a hit. Where an escape or a terminal code could hide the word, the record stays in.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import dropwhile

import stringzilla

from sessionview.query import fold

Raw = bytes | memoryview

_NOT_AS_WRITTEN = re.compile(r'["\\/\x00-\x1f\ufffd !]')
"""JSON may escape these, or a parser may have put them in, as it does to show a command."""
_ESC = rb"\u001b"
_OTHER_ESCAPE = re.compile(rb"\\u(?!001b)([0-9a-f]{4})")
_CODE = rb"u001b\[[0-9;?]*+[a-z]"
"""A plain code: a colour or a cursor movement."""
_PLAIN_CODE = re.compile(rb"\\" + _CODE)
_NESTED_ESC = rb"\\u001b"
"""As it stands in JSON that is held in a string."""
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
        letters = "".join(pieces)
        decomposed = unicodedata.normalize("NFD", letters)
        self._letters = frozenset(letters + decomposed)
        # Each pass over the bytes that these spare is a fifth of a search.
        self._has_other_forms = decomposed != letters or any(map(unicodedata.combining, letters))
        self._has_other_cases = any(unicodedata.category(letter) not in _CASELESS for letter in letters)
        self._code_amid_letters = _code_amid(self._letters)

    def in_text(self, text: Raw) -> set[bytes]:
        """The needles in plain UTF-8."""
        return self._found(self._folded(text))

    def in_json(self, raw: Raw) -> set[bytes]:
        """The needles that whole lines of JSON may hold."""
        folded = self._folded(raw)
        found = self._found(folded)
        for line in _lines_with_escapes(folded):
            if found == self.needles or self._escapes_a_letter(line):
                return set(self.needles)
            if self._code_amid_letters.search(line):
                without_codes = _PLAIN_CODE.sub(b"", line)
                if stringzilla.contains(line, _NESTED_ESC) or self._code_amid_letters.search(without_codes):
                    return set(self.needles)
                found |= self._found(without_codes)
                if self._has_other_forms:
                    # A code may have stood between a letter and its accent.
                    found |= self.in_text(without_codes)
        return found

    def _folded(self, raw: Raw) -> Raw:
        if self._has_other_forms:
            return folded_bytes(raw)
        folded: Raw = stringzilla.utf8_uncased_fold(raw) if self._has_other_cases else raw
        return folded

    def _found(self, folded: Raw) -> set[bytes]:
        return {needle for needle in self.needles if stringzilla.contains(folded, needle)}

    def _escapes_a_letter(self, line: bytes) -> bool:
        if stringzilla.count(line, rb"\u") == stringzilla.count(line, _ESC):
            return False
        for code in set(_OTHER_ESCAPE.findall(line)):
            if letters := _folded_escape(code):
                if not self._letters.isdisjoint(letters):
                    return True
            elif max(self._letters) > "\uffff":
                return True
        return False


def _without_leading_marks(piece: str) -> str:
    """They would compose with the last letter of an escape."""
    return "".join(dropwhile(unicodedata.combining, piece))


@cache
def _folded_escape(code: bytes) -> str:
    """Empty for half of a surrogate pair."""
    number = int(code, 16)
    return "" if number in _SURROGATES else fold(chr(number))


def _code_amid(letters: Iterable[str]) -> re.Pattern[bytes]:
    """Finds a terminal code after one of these letters, unless the code is a plain one and none of them follows it."""
    some = re.escape(bytes(set("".join(letters).encode()))) + rb"\\"
    after_one = rb"(?<=[%b]\\u001b)(?<![^\\]\\[nr]\\u001b)" % some
    harmless = rb"\[[0-9;?]*+[a-z](?:\\%b)*+(?:\\[nr]|[^%b])" % (_CODE, some)
    # It starts with literal bytes, which the engine finds far more quickly than a lookbehind.
    return re.compile(rb"\\u001b%b(?!%b)" % (after_one, harmless))


def _lines_with_escapes(raw: Raw) -> Iterator[bytes]:
    """In lower case, as the digits of an escape may be in either."""
    stop = 0
    while (first := stringzilla.find(raw, rb"\u", stop)) >= 0:
        start = stringzilla.rfind(raw, b"\n", 0, first) + 1
        stop = stringzilla.find(raw, b"\n", first) + 1 or len(raw)
        yield bytes(raw[start:stop]).lower()
