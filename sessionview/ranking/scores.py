"""One query's order of sessions.

A session scores for its terms as a whole (BM25F). The few that score best also score for their best passage and for
neighbouring terms, and are checked for pasted text that repeats one. A prompt that was typed verbatim comes first.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Set
from itertools import islice

from sessionview.model import DAY
from sessionview.query import Query, fold
from sessionview.ranking.corpus import Corpus, saturated
from sessionview.ranking.documents import messages_of
from sessionview.ranking.passages import Passage, best_in, best_passage, neighbours_worth
from sessionview.ranking.spelling import nearest_spelling
from sessionview.ranking.terms import Term, Word, plain_view, word_of, words_of
from sessionview.ranking.verbatim import verbatim_prompts

SHORTLIST = 16
PASSAGE_WEIGHT = 0.75
NEIGHBOURS_WEIGHT = 0.5
LACK_PENALTY = 0.25
"""The share of its score that a session would lose if it lacked every word."""
REPEATS = 5
"""How often a term can count in one prompt."""
GUESS_SHARE = 0.5
"""What a word keeps of its weight when it had to be respelled."""
MOST_GUESSES = 2
RECENCY_BONUS = 0.02
RECENCY_SECONDS = 30 * DAY


class Scores:
    """Documents go by their number in the corpus."""

    def __init__(self, corpus: Corpus, query: Query) -> None:
        self.corpus = corpus
        self.query = query
        self.literal = set(corpus.holding(query.words))
        """The documents in which the literal search may find a prompt."""
        self.words = words_of(query.typed)
        self.spellings: dict[str, str] = {}
        """For words that no session has, those that were looked for instead."""
        self.frequencies = corpus.frequencies(term for word in self.words for term in word.terms)
        if not self.literal:
            self._respell()
        self.holders = [self._holders(word) for word in self.words]
        self.weights = self._weights()
        self._passages: dict[int, Passage | None] = {}
        self.verbatim = verbatim_prompts(corpus, query.wording, self.literal)

    def order(self) -> list[int]:
        numbers = self.corpus.quoting(self.query.phrases) if self.query.phrases else self.literal.union(*self.holders)
        scores = dict.fromkeys(sorted(numbers), 0.0)
        for term, weight in self.weights.items():
            for number, frequency in self.frequencies[term].items():
                if number in scores:
                    scores[number] += weight * saturated(frequency)
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)
        ranked.sort(key=lambda number: number not in self.verbatim)
        shortlist = ranked[:SHORTLIST]
        shortlist.sort(key=lambda number: (number in self.verbatim, self._close_score(number)), reverse=True)
        return shortlist + ranked[SHORTLIST:]

    def lacking(self, number: int) -> list[str]:
        if number in self.literal:
            return []
        return [word.typed for word, holders in zip(self.words, self.holders, strict=True) if number not in holders]

    def literal_words(self, number: int) -> tuple[str, ...]:
        """What a document matches as written, beyond its terms."""
        if number in self.verbatim:
            return fold(self.query.wording), *self.query.phrases
        has_all_terms = bool(self.words) and all(number in holders for holders in self.holders)
        if number in self.literal and not has_all_terms:
            return self.query.words
        return self.query.phrases

    def passage(self, number: int) -> Passage | None:
        """Where its terms stand closest together."""
        if number not in self._passages:
            self._passages[number] = best_passage(self.corpus.documents[number], self._weights_in(number))
        return self._passages[number]

    def _respell(self) -> None:
        unknown = (place for place, word in enumerate(self.words) if not self._holders(word))
        for place in islice(unknown, MOST_GUESSES):
            typed = self.words[place].typed
            spelling = nearest_spelling(self.corpus, fold(typed))
            if spelling and not self.corpus.holding([fold(typed)]) and (word := word_of(spelling)):
                self.spellings[typed] = spelling
                self.words[place] = word._replace(typed=typed)
                self.frequencies |= self.corpus.frequencies(word.terms)

    def _holders(self, word: Word) -> Set[int]:
        if not word.parts:
            return self.frequencies[word.whole].keys()
        parts_held = Counter(number for part in word.parts for number in self.frequencies[part])
        with_parts = {number for number, held in parts_held.items() if held >= word.parts_needed}
        return self.frequencies[word.whole].keys() | with_parts

    def _weights(self) -> dict[Term, float]:
        weights: dict[Term, float] = {}
        for word in self.words:
            share = GUESS_SHARE if word.typed in self.spellings else 1.0
            for term in word.terms:
                if frequencies := self.frequencies[term]:
                    weights.setdefault(term, share * self.corpus.rarity(frequencies))
        return weights

    def _weights_in(self, number: int) -> dict[Term, float]:
        return {term: weight for term, weight in self.weights.items() if number in self.frequencies[term]}

    def _close_score(self, number: int) -> float:
        document = self.corpus.documents[number]
        weights = self._weights_in(number)
        surpluses = _surpluses(document.prompts, weights)
        score = 0.0
        for term, weight in weights.items():
            frequency = self.frequencies[term][number] - surpluses[term] * self.corpus.prompts.weights[number]
            score += weight * saturated(frequency)
        passage = self.passage(number)
        score += PASSAGE_WEIGHT * max(passage.worth if passage else 0, best_in(document.title, weights).worth)
        score += NEIGHBOURS_WEIGHT * neighbours_worth(document, self.weights)
        lacked = len(self.lacking(number)) / max(len(self.words), 1)
        score *= 1 - LACK_PENALTY * lacked
        age = self.corpus.documents[0].session.updated - document.session.updated
        return score * (1 + RECENCY_BONUS / (1 + age / RECENCY_SECONDS))


def _surpluses(prompts: bytes, terms: Iterable[Term]) -> Counter[Term]:
    """How often each term occurs beyond the repeats that count in a prompt."""
    plain = plain_view(prompts)
    frequent = [term for term in terms if term.count_in(prompts, plain) > REPEATS]
    surpluses: Counter[Term] = Counter()
    for prompt in messages_of(prompts) if frequent else ():
        plain = plain_view(b" %b " % prompt)
        for term in frequent:
            if (count := term.count_in(prompt, plain)) > REPEATS:
                surpluses[term] += count - REPEATS
    return surpluses
