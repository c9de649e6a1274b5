"""What a request cost at API prices.

Rates come from genai-prices' bundled data. That is slow to load and to ask, so each model's are looked up once and
kept in the index. A test compares the arithmetic here with the library's own.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Mapping, Sequence, Set
from datetime import UTC, date, datetime, time
from math import inf
from typing import Any, NamedTuple

from sessionview.index.database import Index, read_note, write_note
from sessionview.model import DAY

Overrides = Mapping[str, Mapping[str, float]]
"""The user's own prices, by model."""


class Tier(NamedTuple):
    """Dollars per million tokens, and per thousand searches, for a request whose prompt is above a size."""

    above: int
    input: float
    output: float
    cache_read: float
    cache_write: float
    cache_write_1h: float
    web_searches: float


class Period(NamedTuple):
    tiers: list[Tier]
    """The largest first."""
    since: float = -inf
    opens: float = 0
    closes: float = 0
    """Seconds into the UTC day. When they are equal, it lasts all day."""

    def covers(self, when: float) -> bool:
        length = (self.closes - self.opens) % DAY or DAY
        return when >= self.since and (when - self.opens) % DAY < length


class PriceList(NamedTuple):
    periods: list[Period]
    """The first that applies wins. There are none for a model without a price."""
    window: int | None = None


class Prices:
    def __init__(self, db: sqlite3.Connection, overrides: Overrides) -> None:
        self.db = db
        self.overrides = overrides
        self._known: dict[str, PriceList] = {}

    def load(self, models: Set[str]) -> None:
        """Ahead of a transaction, so that other writers need not wait for it."""
        for model in models:
            self.of(model)

    def of(self, model: str) -> PriceList:
        if model not in self._known:
            self._known[model] = self._find(model)
        return self._known[model]

    def tiers(self, model: str, when: float) -> list[Tier]:
        """Empty for a model that has no price."""
        for period in self.of(model).periods:
            if period.covers(when):
                return period.tiers
        return []

    def _find(self, model: str) -> PriceList:
        if model in self.overrides:
            return PriceList([Period([_overridden(self.overrides[model])])])
        if found := stored_price_list(self.db, model):
            return found
        found = look_up(model)
        periods = [(list(map(tuple, tiers)), *times) for tiers, *times in found.periods]
        write_note(self.db, f"price {model!a}", (periods, found.window))
        return found


def stored_price_list(db: sqlite3.Connection, model: str) -> PriceList | None:
    stored = read_note(db, f"price {model!a}")
    if stored is None:
        return None
    periods, window = stored
    return PriceList([Period(list(map(Tier._make, tiers)), *times) for tiers, *times in periods], window)


def window_of(index: Index, model: str) -> int | None:
    """How many tokens of context a model takes, if the price data says so."""
    with index.connect() as db:
        found = stored_price_list(db, model)
    return found.window if found else None


def cost(tiers: list[Tier], counts: Sequence[int], premium: float) -> float:
    fresh, output, read, written, written_1h, searches = counts
    prompt = fresh + read + written + written_1h
    for tier in tiers:
        if prompt > tier.above:
            break
    per_million = (
        fresh * tier.input
        + output * tier.output
        + read * tier.cache_read
        + written * tier.cache_write
        + written_1h * tier.cache_write_1h
    )
    return per_million * premium / 1e6 + searches * tier.web_searches / 1e3


def _overridden(given: Mapping[str, float]) -> Tier:
    fresh = given["input"]
    return Tier(
        above=-1,
        input=fresh,
        output=given["output"],
        cache_read=given.get("cache_read", fresh),
        cache_write=given.get("cache_write", fresh * 1.25),
        cache_write_1h=given.get("cache_write_1h", fresh * 2),
        web_searches=10,
    )


def look_up(model: str) -> PriceList:
    """Only the library's public call is used. Of what it returns, only fields of its published data are read."""
    from genai_prices import Usage, calc_price

    name = model.partition("[")[0].lower()
    for candidate, provider in ((name, None), (name, "aws"), (name.rpartition("/")[2], None)):
        try:
            found = calc_price(Usage(), candidate, provider_id=provider).model
        except LookupError:
            continue
        if isinstance(found.prices, list):
            periods = [_period(price.prices, price.constraint) for price in reversed(found.prices)]
        else:
            periods = [_period(found.prices, None)]
        return PriceList(periods, found.context_window)
    return PriceList([])


def _period(price: object, constraint: Any) -> Period:
    tiers = _tiers(price)
    if constraint is None:
        return Period(tiers)
    if hasattr(constraint, "start_date"):
        return Period(tiers, since=datetime.combine(constraint.start_date, time(), UTC).timestamp())
    if hasattr(constraint, "start_time"):
        return Period(tiers, opens=_into_day(constraint.start_time), closes=_into_day(constraint.end_time))
    # A kind of condition that later data may bring. The model's other prices apply instead.
    return Period(tiers, since=inf)


def _into_day(moment: time) -> float:
    return datetime.combine(date(1970, 1, 1), moment, moment.tzinfo or UTC).timestamp()


def _tiers(price: object) -> list[Tier]:
    def first_given(*names: str) -> Any:
        given = (getattr(price, name, None) for name in names)
        return next((rate for rate in given if rate is not None), 0)

    def above(size: int, rate: Any) -> float:
        steps = [step.price for step in getattr(rate, "tiers", ()) if step.start <= size]
        return float(steps[-1] if steps else getattr(rate, "base", rate))

    rates = (
        first_given("input_mtok"),
        first_given("output_mtok"),
        first_given("cache_read_mtok", "input_mtok"),
        first_given("cache_write_mtok", "input_mtok"),
        first_given("cache_write_1h_mtok", "cache_write_mtok", "input_mtok"),
        first_given("web_searches_kcount"),
    )
    sizes = {-1, *(step.start for rate in rates for step in getattr(rate, "tiers", ()))}
    return [Tier(size, *(above(size, rate) for rate in rates)) for size in sorted(sizes, reverse=True)]
