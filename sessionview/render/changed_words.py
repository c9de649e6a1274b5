"""Which added line a removed line became, and the words in which the two differ."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from sessionview.render.syntax import LONGEST_LINE

LOOK_AHEAD = 6
LEAST_LIKENESS = 0.45

_WORDS = re.compile(r"\w+|\s+|.")
_REPLACEMENT = re.compile(r"(-++)\\?(\++)?")

Spans = list[tuple[int, int]]


class Pair(NamedTuple):
    """Two lines by their indexes, and the ranges of characters that changed."""

    removed: int
    added: int
    removed_spans: Spans
    added_spans: Spans


def paired_lines(signs: Sequence[str], texts: Sequence[str]) -> list[Pair]:
    """Each removed line with the next added one that is like it."""
    pairs = []
    for run in _REPLACEMENT.finditer("".join(signs)):
        candidate, stop = run.span(2)
        for removed in range(*run.span(1)):
            for added in range(candidate, min(candidate + LOOK_AHEAD, stop)):
                if spans := _changed_spans(texts[removed], texts[added]):
                    pairs.append(Pair(removed, added, *spans))
                    candidate = added + 1
                    break
    return pairs


def _changed_spans(old: str, new: str) -> tuple[Spans, Spans] | None:
    """None if the lines are too unlike for one to be an edit of the other."""
    if max(len(old), len(new)) > LONGEST_LINE:
        return None
    old_words = _WORDS.findall(old)
    new_words = _WORDS.findall(new)
    if 2 * len(set(old_words) & set(new_words)) < LEAST_LIKENESS * (len(set(old_words)) + len(set(new_words))):
        return None
    from difflib import SequenceMatcher

    old_offsets = list(accumulate(map(len, old_words), initial=0))
    new_offsets = list(accumulate(map(len, new_words), initial=0))
    old_spans: Spans = []
    new_spans: Spans = []
    same = 0
    for tag, old_from, old_to, new_from, new_to in SequenceMatcher(None, old_words, new_words, False).get_opcodes():
        if tag == "equal":
            same += len("".join(old_words[old_from:old_to]).replace(" ", ""))
        else:
            _add_span(old_spans, old, old_offsets[old_from], old_offsets[old_to])
            _add_span(new_spans, new, new_offsets[new_from], new_offsets[new_to])
    is_alike = 2 * same >= LEAST_LIKENESS * len((old + new).replace(" ", ""))
    return (old_spans, new_spans) if is_alike else None


def _add_span(spans: Spans, text: str, start: int, stop: int) -> None:
    """Two changes with only spaces between them are one."""
    if start == stop:
        return
    if spans:
        last_start, last_stop = spans[-1]
        if not text[last_stop:start].strip():
            spans.pop()
            start = last_start
    spans.append((start, stop))
