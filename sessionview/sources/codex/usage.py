"""Codex's token counts. Newer files have a record for each request, older ones only a running total."""

from __future__ import annotations

from sessionview.model import Tokens
from sessionview.sources.fields import Record, string
from sessionview.sources.turns import tokens_in, without_cached

PRIORITY_PREMIUM = 2.0
PRIORITY_PREMIUMS = {"gpt-5.5": 2.5}
"""The models whose priority price is not twice the standard one."""
FLEX_PREMIUM = 0.5

_NAMES = "input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens"


class Meter:
    def __init__(self) -> None:
        self.model = ""
        self.tier = ""
        self.itemised = False
        self.total: Tokens | None = None
        """None while it is unknown what the running total started from."""
        self.answered = False
        """The model has answered since the total last changed."""

    def configure(self, settings: Record) -> None:
        self.model = string(settings.get("model")) or self.model
        if "service_tier" in settings:
            self.tier = string(settings["service_tier"])

    def premium(self, model: str) -> float:
        if self.tier in ("priority", "fast"):
            return PRIORITY_PREMIUMS.get("-".join(model.split("-")[:2]), PRIORITY_PREMIUM)
        return FLEX_PREMIUM if self.tier == "flex" else 1.0

    def of_request(self, record: Record) -> Tokens:
        self.itemised = True
        return without_cached(tokens_in(record.get("usage"), _NAMES))

    def growth(self, info: Record) -> Tokens:
        """What a running total adds. Totals repeat, and go down after a rewind."""
        if self.itemised or not info:
            return Tokens()
        before = self.total
        total = tokens_in(info.get("total_token_usage"), _NAMES)
        if total == before:
            return Tokens()
        grown = Tokens(*[now - then for now, then in zip(total, before or total, strict=True)])
        if before is None or min(grown) < 0:
            grown = tokens_in(info.get("last_token_usage"), _NAMES) if self.answered else Tokens()
        self.total = total
        self.answered = False
        return without_cached(grown)
