"""The `usage` of an assistant record in the model's terms."""

from __future__ import annotations

import re

from sessionview.model import Usage
from sessionview.sources.fields import Record, count, mapping

FAST_MODE = 2.0
EARLY_FAST_MODE = 6.0
US_ONLY = 1.1
"""Factors on token prices, as Claude Code's own figure applies them."""

_EARLY_FAST_MODELS = re.compile(r"opus-4[-.][67](?!\d)")
_USUAL_BITS = 39


def to_usage(usage: Record, key: str, time: float, model: str, inherited: bool, message: str, side: bool) -> Usage:
    lifetimes = mapping(usage.get("cache_creation"))
    fresh = usage.get("input_tokens", 0)
    output = usage.get("output_tokens", 0)
    read = usage.get("cache_read_input_tokens", 0)
    written = usage.get("cache_creation_input_tokens", 0)
    written_1h = lifetimes.get("ephemeral_1h_input_tokens", 0)
    searches = mapping(usage.get("server_tool_use")).get("web_search_requests", 0)
    try:
        # One test of all their bits lets the usual whole numbers through at once.
        unusual = (fresh | output | read | written | written_1h | searches) >> _USUAL_BITS
    except TypeError:
        unusual = True
    if unusual:
        counts = map(count, (fresh, output, read, written, written_1h, searches))
        fresh, output, read, written, written_1h, searches = counts
    if not written:
        written = count(lifetimes.get("ephemeral_5m_input_tokens", 0))
    elif written_1h:
        written = max(written - written_1h, 0)
    premium = 1.0
    if usage.get("speed") == "fast":
        premium = EARLY_FAST_MODE if _EARLY_FAST_MODELS.search(model) else FAST_MODE
    if usage.get("inference_geo") == "us":
        premium *= US_ONLY
    fields = key, time, model, fresh, output, read, written, written_1h, searches, premium, inherited, message, side
    return Usage._make(fields)
