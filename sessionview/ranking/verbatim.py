"""The prompts that hold a query just as it was typed."""

from __future__ import annotations

import re
from collections.abc import Iterable

from sessionview.index.segments import PROMPTS, SEPARATOR
from sessionview.query import fold
from sessionview.ranking.corpus import Corpus
from sessionview.ranking.documents import messages_of
from sessionview.ranking.passages import Passage

FEWEST_WORDS = 2
SURE_WORDS = 5
PASTE_LENGTH = 1000
"""Fewer words than `SURE_WORDS` may stand together by chance in a longer prompt than this."""


def verbatim_prompts(corpus: Corpus, typed: str, numbers: Iterable[int]) -> dict[int, Passage | None]:
    """For those of these documents that have the text, the shortest such prompt, or None if it is only in the title.

    Markdown's marks do not count, as the viewer does not show them.
    """
    words = fold(typed).replace("`", " ").replace("*", " ").encode().split()
    if len(words) < FEWEST_WORDS:
        return {}
    pattern = _pattern(words)
    found: dict[int, Passage | None] = {}
    for number in numbers:
        text = corpus.folded_prompts[number]
        if not pattern.search(text):
            continue
        end_of_title = text.index(SEPARATOR, len(SEPARATOR))
        prompts = messages_of(text[end_of_title + len(SEPARATOR) :])
        lengths = {place: len(prompt) for place, prompt in enumerate(prompts) if pattern.search(prompt)}
        shortest = min(lengths, key=lengths.__getitem__, default=None)
        if shortest is not None and (lengths[shortest] <= PASTE_LENGTH or len(words) >= SURE_WORDS):
            found[number] = Passage(0, PROMPTS, shortest)
        elif pattern.search(text, 0, end_of_title):
            found[number] = None
    return found


def _pattern(words: list[bytes]) -> re.Pattern[bytes]:
    pieces = list(map(re.escape, words))
    if len(words) == FEWEST_WORDS:
        # It looks behind only after the first word, as the engine is quick to find a literal start.
        pieces[0] += rb"(?<![a-z0-9]%b)" % pieces[0]
        pieces[-1] += rb"(?![a-z0-9])"
    return re.compile(rb"[\s`*]++".join(pieces))
