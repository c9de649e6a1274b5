"""What must hold for any agent's history."""

import copy
import pickle
from contextlib import suppress
from dataclasses import astuple

from sessionview.query import Query
from sessionview.text import searchable
from sessionview.transcript import Thread, Transcript
from tests.conftest import indexed


def blocks_of(thread):
    return list(Transcript.whole(thread).blocks.values())


def opened(log):
    history = indexed()
    session = history.find(log.id)
    return history, session, blocks_of(history.main_thread(session))


def texts(blocks, kind, abandoned=False):
    return [block.text.strip() for block in blocks if block.kind == kind and block.abandoned == abandoned]


def hits(history, query, scope="all"):
    return [
        hit for batch in history.search(Query.parse(query), scope, fork=False) for hit in batch if hit.kind != "title"
    ]


def catch_up(transcript, budget=1 << 18):
    """Read on, with the reader pickled between steps as the index does."""
    while transcript.advance(budget) is not None:
        with suppress(pickle.PicklingError):  # It holds a tool's output just now.
            transcript.reader = pickle.loads(pickle.dumps(transcript.reader))
    return transcript


def assert_as_if_cold(transcript):
    def state(read):
        blocks = copy.deepcopy(list(read.blocks.values()))
        return [(searchable(block), astuple(block)) for block in blocks], read.facts

    assert state(transcript) == state(Transcript.whole(transcript.thread))


def assert_search_is_naive(history, words):
    for scope, kinds in ("prompts", ["prompt"]), ("conversation", ["prompt", "reply", "thinking"]), ("all", None):
        blocks = [
            block
            for session in history.sessions.values()
            for name, part in history.parts(session).items()
            for block in blocks_of(Thread(part.source, part.path))
            if not kinds or (block.kind in kinds and not name)
        ]
        for word in words:
            naive = {block.key or block.id for block in blocks if Query.parse(word).matches(searchable(block))}
            assert sorted(hit.entry.key or hit.entry.id for hit in hits(history, word, scope)) == sorted(naive), word
