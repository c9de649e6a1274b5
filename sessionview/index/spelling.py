"""The nearest spelling of a query's words among those of the user's own prompts."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace

from rapidfuzz import process
from rapidfuzz.distance import OSA

from sessionview.index.database import Index
from sessionview.index.segments import PROMPTS
from sessionview.query import Query

_WORD = re.compile(r"[^\W\d]{4,40}")


def respelled(index: Index, query: Query) -> Query | None:
    with index.connect() as db:
        rows = db.execute("SELECT text FROM segments WHERE layer = ?", (PROMPTS,)).fetchall()
    prompts = b"\n".join(text for (text,) in rows).decode(errors="replace").casefold()
    # Of equally near words the first wins, so the commonest come first.
    vocabulary = [word for word, _ in Counter(_WORD.findall(prompts)).most_common()]

    def nearest(found: re.Match[str]) -> str:
        word = found[0]
        best = process.extractOne(word, vocabulary, scorer=OSA.distance, score_cutoff=1 if len(word) < 7 else 2)
        return best[0] if best and word not in prompts else word

    words = tuple(_WORD.sub(nearest, word) for word in query.words)
    return replace(query, words=words) if words != query.words else None
