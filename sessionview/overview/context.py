"""How large a conversation's context is, and which results made it so."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from sessionview.history import History
from sessionview.index.prices import window_of
from sessionview.model import Block, Usage
from sessionview.transcript import Request, Transcript

USUAL_WINDOW = 200_000
CHARACTERS_PER_TOKEN = 3
"""For code and command output, as measured by how real sessions' contexts grew."""
LOOK_BACK = 50


class Context(NamedTuple):
    tokens: int
    window: int = 0
    """Zero when it is not known."""


def context_size(usage: Usage) -> int:
    """All the tokens that a request sent, cached or not."""
    return usage.input + usage.cache_read + usage.cache_write + usage.cache_write_1h


def context_of(history: History, transcript: Transcript) -> Context | None:
    """As of the latest request that was read. None if there is none, or if a compaction has come since."""
    latest = list(islice(reversed(transcript.requests.values()), LOOK_BACK))
    requests = list(conversation_requests(transcript, reversed(latest)))
    if not requests or _compacted_after(transcript, requests[-1].block):
        return None
    usage = requests[-1].usage
    tokens = context_size(usage)
    return Context(tokens, window_for(history, transcript, usage.model, tokens))


def conversation_requests(transcript: Transcript, requests: Iterable[Request]) -> Iterator[Request]:
    """Those that sent the thread's own context. An advisor's follows the reply that asked for it, under its id."""
    if not transcript.thread.source.itemises_usage:
        return
    previous = None
    for request in requests:
        reply = request.usage.message, request.block
        is_advice = bool(request.usage.message) and reply == previous
        previous = reply
        if request.thread == transcript.thread.inline and not is_advice and context_size(request.usage):
            yield request


def window_for(history: History, transcript: Transcript, model: str, tokens: int) -> int:
    """The window of a thread whose context has reached `tokens`, or zero if it is not known.

    Where the agent does not record it, the model's own is taken. But clients run a model that has a larger window
    with the usual one unless the user opts in, so a larger one is only known once the context has outgrown that.
    """
    window = transcript.facts.window if transcript.facts else 0
    if not window:
        window = window_of(history.index, model) or 0
        if tokens <= USUAL_WINDOW < window and not model.endswith("[1m]"):
            return 0
    return window if tokens <= window else 0


def result_size(block: Block) -> int:
    """An estimate of the tokens that a call's result, or a subagent's report, added to the context."""
    if not block.call or not block.call.output:
        return 0
    return len(block.call.output) // CHARACTERS_PER_TOKEN


def _compacted_after(transcript: Transcript, block_id: str) -> bool:
    for block in islice(reversed(transcript.blocks.values()), LOOK_BACK):
        if block.kind == "compaction":
            return True
        if block.id == block_id:
            break
    return False
