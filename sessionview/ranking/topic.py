"""A ranked query as the matcher that highlights and steps through a session: any of its words, in any form."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from sessionview.index.segments import SEPARATOR
from sessionview.model import Block
from sessionview.query import Query
from sessionview.query.folding import Range
from sessionview.ranking.passages import best_in
from sessionview.ranking.terms import Term


@dataclass(frozen=True)
class Topic(Query):
    """Its `words` are what matched literally: phrases in quotes, or pieces of words."""

    weights: Mapping[Term, float] = field(default_factory=dict)

    is_topic = True

    def __bool__(self) -> bool:
        return bool(self.words or self.weights)

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        """One for each term, as their matches may overlap."""
        return [re.compile(term.pattern()) for term in self.weights]

    def admits_block(self, block: Block) -> bool:
        return block.is_users_words or block.kind in ("reply", "thinking")

    def matches(self, text: str) -> bool:
        return any(pattern.search(text) for pattern in self._patterns) or self._holds_words(text)

    def _holds_words(self, text: str) -> bool:
        return bool(self.words) and super().matches(text)

    def occurrences(self, text: str) -> list[Range]:
        of_terms = [match.span() for pattern in self._patterns for match in pattern.finditer(text)]
        return super().occurrences(text) + of_terms

    def snippet(self, text: str) -> str:
        """Without Markdown's marks for bold text, unless they may be what was looked for."""
        return super().snippet(text if self.words else text.replace("**", ""))

    def best_index(self, text: str) -> int:
        if self._holds_words(text):
            return super().best_index(text)
        encoded = text.encode(errors="replace")
        cluster = best_in(SEPARATOR + encoded + SEPARATOR, self.weights)
        if not cluster.worth:
            return super().best_index(text)
        return len(encoded[: cluster.place - len(SEPARATOR)].decode(errors="ignore"))
