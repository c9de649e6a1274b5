"""A session's ledgers added up and priced, by quarter hour."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple, TypeVar

from sessionview.index.database import Index, pack, unpack
from sessionview.index.ledger import SLOT, CallColumns, Ledger, RequestColumns, unhashed
from sessionview.index.prices import Prices, Tier, cost

UNKNOWN_MODEL = "unknown"

Label = TypeVar("Label")


@dataclass(slots=True)
class Spend:
    """What one model consumed in one slot."""

    slot: int
    model: str
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cost: float | None = None
    """None if the model has no price, or the tokens were not recorded."""


@dataclass(slots=True)
class Work:
    """What was done in one slot."""

    slot: int
    prompts: int = 0
    added: int = 0
    removed: int = 0
    commits: int = 0
    tools: list[str] = field(default_factory=list)
    """A name for each call."""
    skills: list[str] = field(default_factory=list)


class Tally(NamedTuple):
    spend: list[Spend]
    work: list[Work]

    @classmethod
    def of(cls, ledgers: Sequence[Ledger], prices: Prices) -> Tally:
        return cls(_spend(ledgers, prices), _work(ledgers))

    @classmethod
    def unpacked(cls, blob: bytes) -> Tally:
        spend, work = unpack(blob)
        return cls([Spend(*row) for row in spend], [Work(*row) for row in work])

    def packed(self) -> bytes:
        spend = [(s.slot, s.model, s.input, s.output, s.cache_read, s.cache_write, s.cost) for s in self.spend]
        work = [(w.slot, w.prompts, w.added, w.removed, w.commits, w.tools, w.skills) for w in self.work]
        return pack((spend, work))


def packed_tallies(index: Index) -> dict[str, bytes]:
    """By session key, all of one moment. See `Tally.unpacked`."""
    with index.connect() as db:
        return dict(db.execute("SELECT key, tally FROM tallies").fetchall())


def charges_in(ledger: Ledger, prices: Prices) -> dict[int, float | None]:
    """The dollars of each request, by its hashed key. None where the model has no price."""
    charges: dict[int, float | None] = {}
    for run in ledger.requests:
        for key, slot, model, premium, *counts in zip(unhashed(run.keys), *run.columns, strict=True):
            tiers = prices.tiers(model, slot * SLOT)
            if any(counts):
                charges[key] = cost(tiers, counts, premium) if tiers else None
    return charges


def models_by_use(ledgers: Iterable[Ledger]) -> list[str]:
    """Those of the main thread, the most used first."""
    replies: Counter[str] = Counter()
    for ledger in ledgers:
        for run in ledger.requests:
            if not run.side:
                replies.update(RequestColumns(*run.columns).models)
    return [model for model, _ in replies.most_common()]


def _spend(ledgers: Sequence[Ledger], prices: Prices) -> list[Spend]:
    sums: dict[tuple[int, str], Spend] = {}
    for run in (run for ledger in ledgers for run in ledger.requests):
        slots, models, premiums, *count_columns = run.columns
        for (slot, model, premium), stretch in _stretches(zip(slots, models, premiums, strict=True)):
            counts = [column[stretch] for column in count_columns]
            if any(map(any, counts)):
                spend = sums.setdefault((slot, model), Spend(slot, model))
                _add(spend, counts, prices.tiers(model, slot * SLOT), premium)
    unmetered = max((ledger.unmetered for ledger in ledgers), default=0)
    if unmetered and not sums:
        return [Spend(int(unmetered) // SLOT, UNKNOWN_MODEL)]
    return list(sums.values())


def _add(spend: Spend, counts: list[list[int]], tiers: list[Tier], premium: float) -> None:
    totals = list(map(sum, counts))
    fresh, output, read, written, written_1h, _ = totals
    spend.input += fresh
    spend.output += output
    spend.cache_read += read
    spend.cache_write += written + written_1h
    if not tiers:
        return
    # A tier applies to one request, so tokens may be summed first only where there is a single tier.
    requests: Iterable[Sequence[int]] = zip(*counts, strict=True) if len(tiers) > 1 else [totals]
    spend.cost = (spend.cost or 0.0) + sum(cost(tiers, request, premium) for request in requests)


def _work(ledgers: Sequence[Ledger]) -> list[Work]:
    sums: defaultdict[int, Work] = defaultdict(lambda: Work(0))
    for ledger in ledgers:
        for run in ledger.prompts:
            (slots,) = run.columns
            for slot in slots:
                sums[slot].prompts += 1
        for run in ledger.calls:
            calls = CallColumns(*run.columns)
            for slot, stretch in _stretches(calls.slots):
                work = sums[slot]
                work.added += sum(calls.added[stretch])
                work.removed += sum(calls.removed[stretch])
                work.commits += sum(calls.committed[stretch])
                work.tools += calls.tools[stretch]
                work.skills += filter(None, calls.skills[stretch])
    for slot, work in sums.items():
        work.slot = slot
    return list(sums.values())


def _stretches(labels: Iterable[Label]) -> Iterator[tuple[Label, slice]]:
    """Each run of equal labels, with its place."""
    start = 0
    for label, run in groupby(labels):
        stop = start + len(list(run))
        yield label, slice(start, stop)
        start = stop
