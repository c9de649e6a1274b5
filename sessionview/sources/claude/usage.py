"""The `usage` of an assistant record in the model's terms."""

from __future__ import annotations

from sessionview.model import Usage
from sessionview.sources.fields import Record, count, mapping

FAST_MODE = 2.0
US_ONLY = 1.1


def to_usage(usage: Record, key: str, time: float, model: str, inherited: bool, message: str, side: bool) -> Usage:
    get = usage.get
    lifetimes = mapping(get("cache_creation"))
    hour = count(lifetimes.get("ephemeral_1h_input_tokens", 0))
    written = count(get("cache_creation_input_tokens", 0)) or hour + count(lifetimes.get("ephemeral_5m_input_tokens"))
    searches = get("server_tool_use")
    return Usage(
        key,
        time,
        model,
        count(get("input_tokens")),
        count(get("output_tokens")),
        count(get("cache_read_input_tokens", 0)),
        written - hour if written > hour else 0,
        hour,
        count(mapping(searches).get("web_search_requests", 0)) if searches else 0,
        (FAST_MODE if get("speed") == "fast" else 1.0) * (US_ONLY if get("inference_geo") == "us" else 1.0),
        inherited,
        message,
        side,
    )
