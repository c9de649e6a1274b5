"""The place in a session where a query's terms stand closest together."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import islice, pairwise
from typing import NamedTuple

from sessionview.index.segments import PROMPTS, SEPARATOR, TALK
from sessionview.ranking.documents import SessionText
from sessionview.ranking.terms import Term, plain_view

REACH = 80
"""A passage is this many bytes to either side of a term."""
NEIGHBOURHOOD = 25
"""Two terms that start within this many bytes are neighbours."""
REPLY_SHARE = 0.8
LONG_MESSAGE = 1000
LONG_SHARE = 0.6
"""What a passage keeps of its worth in a reply, and in a message far longer than `LONG_MESSAGE`, such as a log."""
PLACES_TRIED = 60
"""For each term. A commoner one adds to the passages around the others."""


class Passage(NamedTuple):
    worth: float
    layer: int = PROMPTS
    message: int = 0
    """Its number in the layer."""


def best_passage(document: SessionText, weights: Mapping[Term, float]) -> Passage | None:
    in_prompts = best_in(document.prompts, weights)
    in_replies = best_in(document.replies, weights, to_beat=in_prompts.worth / REPLY_SHARE)
    if in_replies.worth:
        return Passage(in_replies.worth * REPLY_SHARE, TALK, message_at(document.replies, in_replies.place))
    if in_prompts.worth:
        return Passage(in_prompts.worth, PROMPTS, message_at(document.prompts, in_prompts.place))
    return None


class Cluster(NamedTuple):
    worth: float
    place: int
    """Where the first of its terms starts."""


def best_in(text: bytes, weights: Mapping[Term, float], to_beat: float = 0) -> Cluster:
    """Its worth is nothing if there is none that beats `to_beat`."""
    plain = plain_view(text)
    best = Cluster(0, 0)
    terms = sorted((term for term in weights if term.count_in(text, plain)), key=weights.__getitem__, reverse=True)
    for tried, anchor in enumerate(terms):
        # The passages with any of the weightier terms have been seen.
        most = sum(weights[term] for term in terms[tried:])
        if most <= to_beat:
            break
        length = anchor.length
        for place in islice(anchor.places(text, plain), PLACES_TRIED):
            message_start = text.rfind(SEPARATOR, 0, place)
            message_stop = text.find(SEPARATOR, place) + 1
            brevity = _brevity(message_stop - message_start)
            if most * brevity <= to_beat:
                continue
            around = slice(max(message_start, place - REACH), min(message_stop, place + REACH + length))
            near_text = text[around]
            near_plain = plain[around]
            near = [term for term in terms if term is anchor or term.is_in(near_text, near_plain)]
            worth = sum(weights[term] for term in near) * brevity
            if worth > to_beat:
                to_beat = worth
                first = min(next(term.places(near_text, near_plain), REACH) for term in near)
                best = Cluster(worth, min(around.start + first, place))
    return best


def neighbours_worth(document: SessionText, weights: Mapping[Term, float]) -> float:
    """For the terms that follow each other in the query, and stand side by side anywhere in the session."""
    if len(weights) < 2:
        return 0
    text = document.title + document.prompts + document.replies
    plain = plain_view(text)
    worth = 0.0
    for pair in pairwise(weights):
        common, rare = sorted(pair, key=weights.__getitem__)
        length = common.length
        share = 0.0
        for place in islice(rare.places(text, plain), PLACES_TRIED):
            around = slice(max(place - NEIGHBOURHOOD, 0), place + NEIGHBOURHOOD + length)
            if common.is_in(text[around], plain[around]):
                message_length = text.find(SEPARATOR, place) - text.rfind(SEPARATOR, 0, place)
                share = max(share, _brevity(message_length))
        worth += share * weights[common]
    return worth


def message_at(text: bytes, place: int) -> int:
    return text.count(SEPARATOR, 0, place) - 1


def _brevity(length: int) -> float:
    return LONG_SHARE + (1 - LONG_SHARE) / (1 + length / LONG_MESSAGE)
