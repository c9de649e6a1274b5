"""The `usage` of an assistant record in the model's terms."""

from __future__ import annotations

from sessionview.model import Usage
from sessionview.sources.fields import Record, count, mapping

FAST_MODE = 2.0
US_ONLY = 1.1


def to_usage(usage: Record, key: str, time: float, model: str, inherited: bool, message: str, side: bool) -> Usage:
    fresh, output = count(usage.get("input_tokens")), count(usage.get("output_tokens"))
    read, written = count(usage.get("cache_read_input_tokens", 0)), count(usage.get("cache_creation_input_tokens", 0))
    hour = searches = 0
    if type(lifetimes := usage.get("cache_creation")) is dict:
        hour = count(lifetimes.get("ephemeral_1h_input_tokens", 0))
        written = max(written - hour, 0) if written else count(lifetimes.get("ephemeral_5m_input_tokens", 0))
    if server_tools := usage.get("server_tool_use"):
        searches = count(mapping(server_tools).get("web_search_requests", 0))
    premium = FAST_MODE if usage.get("speed") == "fast" else 1.0
    if usage.get("inference_geo") == "us":
        premium *= US_ONLY
    return Usage(key, time, model, fresh, output, read, written, hour, searches, premium, inherited, message, side)
