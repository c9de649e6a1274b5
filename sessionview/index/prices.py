"""What a request cost at API prices. Rates come from genai-prices' bundled data, which is slow to load and to ask."""

from __future__ import annotations

import sqlite3
from collections.abc import Mapping, Sequence, Set
from datetime import UTC, datetime, time
from math import inf
from typing import Any

from sessionview.config import PRICE_KEYS
from sessionview.index.database import seal, unseal
from sessionview.model import DAY

Rates = tuple[float, ...]
"""Dollars per million tokens in the order of PRICE_KEYS, then per thousand web searches."""
Tiers = list[tuple[int, Rates]]
"""Rates for prompts above a size, largest first."""
Periods = list[tuple[float, float, float, Tiers]]
"""Tiers from a date on, between two times of the UTC day. The first that applies wins."""


class Prices:
    def __init__(self, db: sqlite3.Connection, overrides: Mapping[str, Mapping[str, float]]) -> None:
        self.db, self.overrides = db, overrides
        self.known: dict[str, Periods] = {}

    def load(self, models: Set[str]) -> None:
        """Ahead of a transaction, so that other writers need not wait for it."""
        self.known |= {model: self._periods(model) for model in models}

    def tiers(self, model: str, when: float) -> Tiers:
        """Empty for a model that has no price."""
        if model not in self.known:
            self.known[model] = self._periods(model)
        for since, opens, closes, tiers in self.known[model]:
            if when >= since and (when - opens) % DAY < ((closes - opens) % DAY or DAY):
                return tiers
        return []

    def _periods(self, model: str) -> Periods:
        if given := self.overrides.get(model):
            factors = dict(zip(PRICE_KEYS, (1, 1, 1, 1.25, 2), strict=True))
            return [(-inf, 0, 0, [(-1, (*(given.get(key, given["input"] * factors[key]) for key in PRICE_KEYS), 10))])]
        name = f"price {model}"
        if cached := self.db.execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchone():
            periods: Periods = unseal(cached[0])
        else:
            periods = look_up(model)
            self.db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, seal(periods)))
        return periods


def cost(tiers: Tiers, request: Sequence[int], premium: float) -> float:
    fresh, output, read, written, written_1h, searches = request
    prompt = fresh + read + written + written_1h
    rates = tiers[-1][1]
    if len(tiers) > 1 and prompt > tiers[-2][0]:
        rates = next(rates for above, rates in tiers if prompt > above)
    dollars = fresh * rates[0] + output * rates[1] + read * rates[2] + written * rates[3] + written_1h * rates[4]
    return dollars * premium / 1e6 + searches * rates[5] / 1e3


def look_up(model: str) -> Periods:
    from genai_prices.data_snapshot import get_snapshot

    name = model.partition("[")[0].lower()
    for candidate, provider in ((name, None), (name, "aws"), (name.rpartition("/")[2], None)):
        try:
            prices = get_snapshot().find_provider_model(candidate, None, provider, None)[1].prices
        except LookupError:
            continue
        if not isinstance(prices, list):
            return [(-inf, 0, 0, _tiers(prices))]
        return [(*_condition(price.constraint), _tiers(price.prices)) for price in reversed(prices)]
    return []


def _condition(constraint: Any) -> tuple[float, float, float]:
    if day := getattr(constraint, "start_date", None):
        return datetime.combine(day, time(), UTC).timestamp(), 0, 0
    if hasattr(constraint, "start_time"):
        opens, closes = (
            datetime.combine(datetime(1970, 1, 1), at) for at in (constraint.start_time, constraint.end_time)
        )
        return -inf, opens.timestamp(), closes.timestamp()
    return -inf, 0, 0


def _tiers(price: Any) -> Tiers:
    def first(*rates: Any) -> Any:
        return next((rate for rate in rates if rate is not None), 0)

    def above(size: int, rate: Any) -> float:
        steps = [tier.price for tier in getattr(rate, "tiers", ()) if tier.start <= size]
        return float(steps[-1] if steps else getattr(rate, "base", rate))

    fresh, written = price.input_mtok, price.cache_write_mtok
    rates = (
        first(fresh),
        first(price.output_mtok),
        first(price.cache_read_mtok, fresh),
        first(written, fresh),
        first(price.cache_write_1h_mtok, written, fresh),
        first(price.web_searches_kcount),
    )
    sizes = {-1, *(tier.start for rate in rates for tier in getattr(rate, "tiers", ()))}
    return [(size, tuple(above(size, rate) for rate in rates)) for size in sorted(sizes, reverse=True)]
