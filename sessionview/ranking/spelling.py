"""The nearest spelling of a word among those of the user's own sessions."""

from __future__ import annotations

from collections import Counter

import stringzilla

from sessionview.query import fold
from sessionview.ranking.corpus import Corpus
from sessionview.ranking.forms import SHORTEST_STEM
from sessionview.ranking.terms import PLAIN

SHORTEST = 5
SHORTEST_WITH_TWO_SLIPS = 9
LONGEST = 40
BUDGET = 1 << 20
"""The most text that is split into words. Titles and prompts come first, and the newest of each."""

_LETTERS = PLAIN[:0x80] + bytes(range(0x80, 0xFF)) + b" "


def nearest_spelling(corpus: Corpus, word: str) -> str | None:
    """Of a folded word. None if nothing is near, or if the word itself is in use."""
    if not (word.isalpha() and SHORTEST <= len(word) <= LONGEST):
        return None
    return _as_two_words(corpus, word) or _with_slips_mended(corpus, word)


def _as_two_words(corpus: Corpus, word: str) -> str | None:
    splits = (f"{word[:cut]} {word[cut:]}" for cut in range(SHORTEST_STEM, len(word) - SHORTEST_STEM + 1))
    return next((split for split in splits if corpus.holding([f" {split}"])), None)


def _with_slips_mended(corpus: Corpus, word: str) -> str | None:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    slips = 1 if len(word) < SHORTEST_WITH_TWO_SLIPS else 2
    # Of equally near words the first wins: one that starts alike, as first letters are seldom wrong, and is common.
    used = b" ".join(spelling for spelling, _ in _words_near(corpus, word).most_common())
    spellings = fold(used.decode(errors="replace")).split()
    spellings.sort(key=lambda spelling: spelling[0] != word[0])
    nearest = process.extractOne(word, spellings, scorer=OSA.distance, score_cutoff=slips)
    return nearest[0] if nearest and nearest[0] != word else None


def _words_near(corpus: Corpus, word: str) -> Counter[bytes]:
    """The words of the texts that hold either half of a word, since a slip leaves one of them whole."""
    middle = len(word) // 2
    first_half = word[1:middle].encode()
    second_half = word[middle + 1 :].encode()
    words: Counter[bytes] = Counter()
    room = BUDGET
    for text in (*corpus.titles.texts, *corpus.prompts.texts, *corpus.replies.texts):
        if stringzilla.contains(text, first_half) or stringzilla.contains(text, second_half):
            words.update(stringzilla.translate(text, _LETTERS).split())
            room -= len(text)
            if room <= 0:
                break
    return words
