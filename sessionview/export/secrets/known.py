"""Secrets that were found in one place, to be recognised in any other."""

from __future__ import annotations

import base64
import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import quote, unquote

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

from sessionview.export.secrets.values import Extent, Look, look_of, starts_word, without_punctuation

SHORTEST_PART = 4
"""A shorter line of a value, or start of one, is almost always something else."""
_OWN_NAMES = re.compile(r"(?i)pass|passwd|password|secret|token")
"""A page that has one of these as a value has it as a name too, where masking it would tell what the value is."""
_CITING = ("`", '"', "'", "“", "**", " is ", " was ", " set to ")
_GIVEN_A_VALUE = re.compile(r"""\\?["'`*]{0,2} ?[:=]""")
_NAME_GOES_ON = re.compile(r"[_./-]\w")


class KnownSecrets:
    """Values in all their spellings, and one search for all of them."""

    def __init__(self) -> None:
        self._credentials: dict[str, str] = {}
        """By spelling."""
        self._spellings: list[str] = []
        self._search: BytesAhoCorasick | None = None

    def add(self, value: str, credential: str) -> str:
        """Returns the credential that the value counts as, which may be one that it only spells differently."""
        credential = self._credentials.get(value, credential)
        for spelling in _spellings(value):
            is_sought = len(spelling) >= SHORTEST_PART or spelling == value
            if is_sought and spelling not in self._credentials:
                self._credentials[spelling] = credential
                self._search = None
        return credential

    def occurrences(self, text: str) -> Iterator[Extent]:
        if not self._credentials:
            return
        if self._search is None:
            self._spellings = list(self._credentials)
            patterns = [_one_byte_each(spelling) for spelling in self._spellings]
            self._search = BytesAhoCorasick(patterns, MatchKind.LeftmostLongest, Implementation.ContiguousNFA)
        for number, start, stop in self._search.find_matches_as_indexes(_one_byte_each(text)):
            spelling = self._spellings[number]
            if text[start:stop] == spelling and _is_the_value(text, start, stop):
                yield Extent(start, stop, self._credentials[spelling])

    def start_at_end_of(self, text: str) -> str:
        """The start of a secret with which this text ends."""
        for word in re.finditer(r"(?<![^\W_])\S", text):
            tail = text[word.start() :]
            could_be_cut = len(tail) >= SHORTEST_PART and not tail.isalpha()
            if could_be_cut and any(spelling.startswith(tail) for spelling in self._credentials):
                return tail
        return ""


def _one_byte_each(text: str) -> bytes:
    """So that a place among the bytes is the same place in the text."""
    return text.encode("utf-32-le", "surrogatepass")[::4]


def _spellings(value: str) -> set[str]:
    """As it is, and as a URL, JSON, XML, a shell or basic authentication would have it, or had it."""
    value = value.encode(errors="replace").decode()
    meant = {value, unquote(value), html.unescape(value), re.sub(r"\\(\W)", r"\1", value)}
    first_word = value.split(maxsplit=1)[0] if value.strip() else ""
    meant.update(part for part in (first_word, without_punctuation(value)) if look_of(part) >= Look.MIXED)
    meant.update(line.strip() for line in value.split("\n"))
    with suppress(ValueError):
        decoded = base64.b64decode(value, validate=True).decode()
        if decoded.isprintable() and len(decoded) >= 6:
            meant.add(decoded.partition(":")[2] or decoded)
    spellings = set(meant)
    for text in meant:
        spellings.update(
            (
                quote(text, safe=""),
                json.dumps(text)[1:-1],
                json.dumps(text, ensure_ascii=False)[1:-1],
                re.sub(r"[!$#&`]", r"\\\g<0>", text),
            )
        )
        if len(text) >= 8:
            spellings.add(base64.b64encode(text.encode()).decode())
    return spellings


def _is_the_value(text: str, start: int, stop: int) -> bool:
    """A short or plain value is left alone where it is only a part of a longer word, name or number."""
    value = text[start:stop]
    if len(value) >= 12 or look_of(value) >= Look.MIXED:
        return True
    is_own_name = _OWN_NAMES.fullmatch(value)
    if is_own_name and (_GIVEN_A_VALUE.match(text, stop) or not text.endswith(_CITING, 0, start)):
        return False
    if (is_own_name or len(value) <= SHORTEST_PART) and _NAME_GOES_ON.match(text, stop):
        return False
    return starts_word(text, start) and not text[stop : stop + 1].isalnum()
