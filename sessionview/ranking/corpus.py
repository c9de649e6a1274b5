"""How well each session as a whole answers a term: BM25F, counted by scanning the text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import compress, repeat
from math import log, sqrt
from operator import add
from typing import NamedTuple

import stringzilla

from sessionview.index.prefilter import folded_bytes
from sessionview.ranking.documents import SessionText
from sessionview.ranking.terms import PLAIN, Term

TITLE_WEIGHT = 5.0
PROMPT_WEIGHT = 1.5
"""What one occurrence is worth, against one in a reply or in the project's name."""
SATURATION = 4.0
LENGTH_EFFECT = 0.75
"""BM25's k1 and b."""
TEXTS_AT_ONCE = 16
"""Plain views are made for a few texts at a time, which stay in the processor's cache for all terms."""
REMEMBERED_TERMS = 500

Frequencies = dict[int, float]
"""A term's weighted count, by the number of each document that has it."""


class Field(NamedTuple):
    """The same part of every document."""

    texts: list[bytes]
    weights: list[float]


class Corpus:
    """The sessions among which a query is ranked. It remembers terms, as a keystroke changes only the last."""

    def __init__(self, documents: Sequence[SessionText]) -> None:
        self.documents = documents
        self.titles = Field([document.title for document in documents], [TITLE_WEIGHT] * len(documents))
        self.prompts = _by_length([document.prompts for document in documents], PROMPT_WEIGHT)
        self.replies = _by_length([document.replies for document in documents], 1.0)
        self.places = Field([document.place for document in documents], [1.0] * len(documents))
        self._frequencies: dict[Term, Frequencies] = {}

    def frequencies(self, terms: Iterable[Term]) -> dict[Term, Frequencies]:
        if len(self._frequencies) > REMEMBERED_TERMS:
            self._frequencies.clear()
        terms = list(terms)
        if new := {term: Frequencies() for term in terms if term not in self._frequencies}:
            for field in self.titles, self.prompts, self.replies, self.places:
                for term, counts in _counts(field.texts, list(new)).items():
                    frequencies = new[term]
                    for number in compress(range(len(counts)), counts):
                        frequencies[number] = frequencies.get(number, 0.0) + counts[number] * field.weights[number]
            self._frequencies.update(new)
        return {term: self._frequencies[term] for term in terms}

    def rarity(self, frequencies: Frequencies) -> float:
        """The root of BM25's inverse document frequency: a rare word is the likeliest to be misremembered."""
        return sqrt(log(1 + (len(self.documents) - len(frequencies) + 0.5) / (len(frequencies) + 0.5)))

    @cached_property
    def folded_prompts(self) -> list[bytes]:
        """Titles and prompts, as the literal search compares them."""
        return [folded_bytes(document.title + document.prompts) for document in self.documents]

    def holding(self, words: Iterable[str]) -> list[int]:
        """The documents whose titles and prompts have all these folded words, even in the middle of others."""
        numbers = list(range(len(self.documents)))
        for word in sorted(words, key=len, reverse=True):
            texts = map(self.folded_prompts.__getitem__, numbers)
            numbers = list(compress(numbers, map(stringzilla.contains, texts, repeat(word.encode()))))
        return numbers

    def quoting(self, phrases: Sequence[str]) -> set[int]:
        """The documents that have all these folded phrases, anywhere."""
        needles = [phrase.encode() for phrase in phrases]
        texts = (folded_bytes(document.title + document.prompts + document.replies) for document in self.documents)
        return {number for number, text in enumerate(texts) if all(stringzilla.contains(text, it) for it in needles)}


def saturated(frequency: float) -> float:
    return frequency / (frequency + SATURATION)


def _by_length(texts: list[bytes], weight: float) -> Field:
    """An occurrence counts for less in a text that is longer than the average."""
    average = max(sum(map(len, texts)), 1) / max(len(texts), 1)
    return Field(texts, [weight / (1 - LENGTH_EFFECT + LENGTH_EFFECT * len(text) / average) for text in texts])


def _counts(texts: list[bytes], terms: list[Term]) -> dict[Term, list[int]]:
    """`Term.count_in` in every text, with the loops left to `map`."""
    counts: dict[Term, list[int]] = {term: [] for term in terms}
    for first in range(0, len(texts), TEXTS_AT_ONCE):
        some = texts[first : first + TEXTS_AT_ONCE]
        plains = list(map(stringzilla.translate, some, repeat(PLAIN)))
        for term in terms:
            found = [0] * len(some)
            for needle in term.plain:
                found = list(map(add, found, map(stringzilla.count, plains, repeat(needle))))
            for needle in term.written:
                as_written = list(map(stringzilla.count, some, repeat(needle)))
                if any(as_written):
                    found = list(map(max, found, as_written))
            counts[term] += found
    return counts
