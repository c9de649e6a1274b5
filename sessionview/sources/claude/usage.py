"""The `usage` of an assistant record in the model's terms."""

from __future__ import annotations

from sessionview.model import Usage
from sessionview.sources.fields import Record, count

FAST_MODE = 2.0
US_ONLY = 1.1


def to_usage(usage: Record, key: str, time: float, model: str, inherited: bool, message: str, side: bool) -> Usage:
    lifetimes, server_tools = usage.get("cache_creation"), usage.get("server_tool_use")
    if type(lifetimes) is not dict:
        lifetimes = {}
    fresh, output = usage.get("input_tokens", 0), usage.get("output_tokens", 0)
    read, written = usage.get("cache_read_input_tokens", 0), usage.get("cache_creation_input_tokens", 0)
    hour = lifetimes.get("ephemeral_1h_input_tokens", 0)
    searches = server_tools.get("web_search_requests", 0) if type(server_tools) is dict else 0
    try:
        # One test of all their bits lets the usual whole numbers through at once.
        unusual = (fresh | output | read | written | hour | searches) >> 39
    except TypeError:
        unusual = True
    if unusual:
        fresh, output, read, written, hour, searches = map(count, (fresh, output, read, written, hour, searches))
    if not written:
        written = count(lifetimes.get("ephemeral_5m_input_tokens", 0))
    elif hour:
        written = written - hour if written > hour else 0
    premium = FAST_MODE if usage.get("speed") == "fast" else 1.0
    if usage.get("inference_geo") == "us":
        premium *= US_ONLY
    fields = key, time, model, fresh, output, read, written, hour, searches, premium, inherited, message, side
    return tuple.__new__(Usage, fields)
