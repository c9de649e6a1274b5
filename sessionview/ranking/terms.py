"""What was typed, as terms that can be counted in UTF-8 without splitting it into words.

A term is looked for in two views of the same bytes. In the *plain* view, ASCII letters are lowered and all else but
digits is a space, so a needle that starts with a space finds the start of a word. The text *as written* shows the
parts of `camelCase` names, and letters beyond ASCII.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby, pairwise
from math import ceil
from os.path import commonprefix
from typing import NamedTuple

import stringzilla

from sessionview.ranking.forms import SHORTEST_STEM, starts_of

PLAIN = re.sub(rb"[^a-z0-9]", b" ", bytes(range(256)).lower())
MOST_WORDS = 24

STOP_WORDS = frozenset(
    """
    a about actually after again all already also although am an and another any anybody anyone anything anyway are
    as ask asked at be because been before being both but by can cannot could d did do does doing each else even
    ever for from gets goes got had has have having he her herself him himself his how however i if in into is it
    its itself just like ll m made makes making maybe me meanwhile might must my myself of on or our perhaps quite
    rather re really s said say says shall she should so some somebody somehow someone something somewhere stuff
    such t tell than that the their them themselves then there these they thing things this those though thus to
    told too upon us ve very want wanted wants was we were what whatever when whenever where whereas whether which
    while who whom whose why will with within without would yet you your yourself
    """.split()  # noqa: SIM905
)

_UNSPACED = range(0x0E00, 0x0E80), range(0x3040, 0x3100), range(0x3400, 0xA000), range(0xAC00, 0xD7A4)
"""Thai, Japanese, Chinese and Korean, in which spaces do not bound the words."""
_PART = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CONTRACTION = re.compile(r"(?<=[A-Za-z])(?:n't|'(?:s|d|m|ll|re|ve))\b")


class Term(NamedTuple):
    plain: tuple[bytes, ...]
    """Its needles in the plain view, of which no two find the same word."""
    written: tuple[bytes, ...] = ()
    """Its needles in the text as written."""

    def count_in(self, text: bytes, plain: bytes) -> int:
        """A capitalised word shows in both views, so counts are not added."""
        count = 0
        for needle in self.plain:
            count += stringzilla.count(plain, needle)
        for needle in self.written:
            count = max(count, stringzilla.count(text, needle))
        return count

    def places(self, text: bytes, plain: bytes) -> Iterator[int]:
        for needle in self.plain:
            yield from (place + 1 for place in _places(plain, needle))
        for needle in self.written:
            yield from _places(text, needle)

    def is_in(self, text: bytes, plain: bytes) -> bool:
        return any(map(plain.count, self.plain)) or any(map(text.count, self.written))

    @property
    def length(self) -> int:
        return max(map(len, self.plain), default=0)

    def pattern(self) -> str:
        """A regular expression for the same in a string, up to the end of the word."""
        choices = [re.escape(needle.decode()) + "[a-z]*" for needle in self.written]
        for needle in self.plain:
            letters = needle.decode().strip().replace(" ", "[^a-z0-9]")
            end = "(?![A-Za-z0-9])" if needle.endswith(b" ") else "(?:[a-z]+|(?<=[A-Z])[A-Z]+)?"
            choices.append(f"(?<![A-Za-z0-9])(?ai:{letters}){end}")
        return "|".join(choices)


class Word(NamedTuple):
    """A word of the query. A session has it if it has the whole, or enough of the parts."""

    typed: str
    whole: Term
    parts: tuple[Term, ...] = ()
    parts_needed: int = 0

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.whole, *self.parts


def plain_view(text: bytes) -> bytes:
    view: bytes = stringzilla.translate(text, PLAIN)
    return view


def words_of(typed: str) -> list[Word]:
    """The words that say something, or failing that all of them. The last is unfinished unless a space follows it."""
    typed = _CONTRACTION.sub("", unicodedata.normalize("NFC", typed).replace("’", "'"))
    runs = ["".join(run) for piece in typed.split() for _, run in groupby(piece, _is_unspaced)]
    unfinished = runs[-1] if runs and not typed.endswith(" ") else ""
    words = {}
    for run in runs:
        word = _unspaced_word(run) if _is_unspaced(run[0]) else word_of(run, run == unfinished)
        if word:
            words[word.whole] = word
    telling = [word for word in words.values() if _is_telling(word.typed, word.typed == unfinished)]
    return (telling or list(words.values()))[:MOST_WORDS]


def _is_telling(typed: str, unfinished: bool) -> bool:
    is_first_letter = unfinished and len(typed) == 1 and typed.isascii() and typed.isalpha()
    return typed.lower() not in STOP_WORDS and not is_first_letter


def word_of(typed: str, unfinished: bool = False) -> Word | None:
    """None for mere punctuation."""
    pieces = list(_PART.finditer(typed))
    if not pieces:
        return None
    bare = typed[pieces[0].start() : pieces[-1].end()]
    parts = [part.lower() for piece in pieces for part in _HUMP.split(piece[0])]
    if len(parts) > 1:
        telling = [part for part in parts if part not in STOP_WORDS] or parts
        terms = tuple(dict.fromkeys(map(_term, telling[:MOST_WORDS])))
        return Word(bare, _prefix(bare), terms, len(terms))
    whole = _term(bare.lower())
    start = f" {bare.lower()}".encode()
    if unfinished and bare.isascii() and not start.startswith(whole.plain):
        return Word(bare, whole, (Term((start,)),), 1)
    return Word(bare, whole)


def _is_unspaced(character: str) -> bool:
    return not character.isascii() and any(ord(character) in script for script in _UNSPACED)


def _unspaced_word(run: str) -> Word:
    """Pairs of neighbouring characters stand in for the words. Many of them straddle two, so a third will do."""
    pairs = dict.fromkeys(first + second for first, second in pairwise(run[: MOST_WORDS + 1])) if len(run) > 2 else {}
    return Word(run, _prefix(run), tuple(map(_prefix, pairs)), ceil(len(pairs) / 3))


def _term(word: str) -> Term:
    """A lower-case word in all its forms."""
    if word.isascii() and (len(word) < SHORTEST_STEM or word.isdigit() or word in STOP_WORDS):
        return Term((f" {word} ".encode(),))
    first, *others = starts_of(word)
    term = _prefix(first)
    if not term.plain:
        return _prefix(commonprefix([first, *others]))  # noqa: RUF071
    return term._replace(plain=term.plain + tuple(f" {start}".encode() for start in others))


def _prefix(start: str) -> Term:
    """Whatever starts so, in any letter case."""
    if start.isascii():
        hump = (start[0].upper() + start[1:]).encode()
        return Term((plain_view(b" " + start.encode()),), (hump,) if start.isalpha() else ())
    cases = start, start.lower(), start.capitalize(), start.upper(), start.casefold()
    spellings = {unicodedata.normalize(form, case) for case in cases for form in ("NFC", "NFD")}
    return Term((), tuple(sorted(spelling.encode() for spelling in spellings)))


def _places(text: bytes, needle: bytes) -> Iterator[int]:
    place = stringzilla.find(text, needle)
    while place >= 0:
        yield place
        place = stringzilla.find(text, needle, place + 1)
