"""What is counted, by quarter hour, from which any time zone's days and hours can be made.

A part's ledger lists its requests, prompts and tool calls under hashed keys, in columns. A session's tally adds its
parts' ledgers up, without what another session or another part has a better claim to.
"""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import compress, groupby
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

import stringzilla

from sessionview.index.prices import Prices, cost
from sessionview.index.segments import Entry, Row, encoded
from sessionview.model import Usage

SLOT = 900

Columns = Sequence[Sequence[Any]]
Label = TypeVar("Label")


class Ledger(NamedTuple):
    """Lists of pages. A page holds the arguments of the method of `Tally` that adds it."""

    requests: list[tuple[bool, bool, bytes, bytes, Columns]]
    prompts: list[tuple[bool, bytes, Columns]]
    calls: list[tuple[bool, bytes, Columns]]

    @property
    def models(self) -> set[str]:
        return set().union(*(columns[1] for *_, columns in self.requests))


def ledger(usage: Iterable[Usage], prompts: Iterable[Row], calls: Iterable[Row], fallback_time: float) -> Ledger:
    def slots(times: Sequence[float]) -> list[int]:
        return [int(time or fallback_time) // SLOT for time in times]

    book = Ledger([], [], [])
    for page in _pages(Usage, usage, "side", "inherited"):
        columns: Columns = slots(page.time), page.model, page.premium, *page[3:9]
        book.requests.append((page.side[0], page.inherited[0], _hashed(page.key), _hashed(page.message), columns))
    for page in _pages(Entry, prompts, "inherited"):
        keys = [(key or name) + text for key, name, text in zip(page.key, page.id, page.text, strict=True)]
        book.prompts.append((page.inherited[0], _hashed(keys), [slots(page.time)]))
    for page in _pages(Entry, calls, "inherited"):
        keys = [key or name for key, name in zip(page.key, page.id, strict=True)] if any(page.key) else page.id
        skills = []
        if "skill" in page.action:
            skills = [text if action == "skill" else "" for text, action in zip(page.text, page.action, strict=True)]
        columns = slots(page.time), page.name, skills, page.added, page.removed, page.committed
        book.calls.append((page.inherited[0], _hashed(keys), columns))
    return book


def _pages(kind: Any, rows: Iterable[Row], *shared: str) -> Iterator[Any]:
    """Runs of rows that agree in some fields, each as one named tuple whose fields are columns."""
    for _, run in groupby(rows, itemgetter(*map(kind._fields.index, shared))):
        yield kind(*zip(*run, strict=True))


def _stretches(labels: Iterable[Label]) -> Iterator[tuple[Label, slice]]:
    stop = 0
    for label, run in groupby(labels):
        yield label, slice(stop, stop := stop + len(list(run)))


def _hashed(keys: Sequence[str]) -> bytes:
    return array("Q", map(stringzilla.hash, encoded(keys))).tobytes()


def unhashed(blob: bytes | bytearray) -> list[int]:
    return memoryview(blob).cast("Q").tolist()


class Tally:
    def __init__(self, ledgers: Sequence[Ledger], ceded: Set[int], prices: Prices) -> None:
        self.spend: dict[tuple[int, str], list[Any]] = {}
        """By slot and model: input, output, cache read, cache write, and cost or None."""
        self.work: dict[int, list[Any]] = {}
        """By slot: prompts, lines added, lines removed, commits, and the name of each tool and each skill used."""
        self.replies: Counter[str] = Counter()
        """In the main thread, by model, ceded ones included."""
        self.claims = bytearray(), bytearray()
        """The keys of what is its own, and of what it inherited."""
        self._taken, self._prices = set(ceded), prices
        requests = sorted((page for book in ledgers for page in book.requests), key=itemgetter(0))
        replied = b"".join(page[3] for page in requests if not page[0]) if requests and requests[-1][0] else b""
        self._replied = set(unhashed(replied)) - {stringzilla.hash(b"")}
        for request_page in requests:
            self._add_requests(*request_page)
        for book in ledgers:
            for page in book.prompts:
                self._add_prompts(*page)
            for page in book.calls:
                self._add_calls(*page)

    def _claim(self, inherited: bool, blob: bytes, columns: Columns) -> Columns:
        """The columns without the rows that count elsewhere."""
        self.claims[inherited].extend(blob)
        keys, taken = unhashed(blob), self._taken
        if not taken.isdisjoint(keys):
            counted = [key not in taken for key in keys]
            columns = [list(compress(column, counted)) for column in columns]
        taken.update(keys)
        return columns

    def _add_requests(self, side: bool, inherited: bool, keys: bytes, messages: bytes, columns: Columns) -> None:
        if not side:
            self.replies.update(columns[1])
        elif not self._replied.isdisjoint(unhashed(messages)):
            # A side thread replays the main one's replies under new request ids.
            self._taken.update(compress(unhashed(keys), map(self._replied.__contains__, unhashed(messages))))
        slots, models, premiums, *tokens = self._claim(inherited, keys, columns)
        for (slot, model, premium), stretch in _stretches(zip(slots, models, premiums, strict=True)):
            run = [column[stretch] for column in tokens]
            fresh, output, read, written, written_1h, _ = totals = list(map(sum, run))
            if any(totals):
                tiers = self._prices.tiers(model, slot * SLOT)
                sums = self.spend.setdefault((slot, model), [0, 0, 0, 0, 0.0 if tiers else None])
                sums[:4] = sums[0] + fresh, sums[1] + output, sums[2] + read, sums[3] + written + written_1h
                # A tier applies to one request, so tokens may be summed first only where there are no tiers.
                for request in zip(*run, strict=True) if len(tiers) > 1 else [totals] * len(tiers):
                    sums[4] += cost(tiers, request, premium)

    def _add_prompts(self, inherited: bool, keys: bytes, columns: Columns) -> None:
        for slot in self._claim(inherited, keys, columns)[0]:
            self._work_in(slot)[0] += 1

    def _add_calls(self, inherited: bool, keys: bytes, columns: Columns) -> None:
        slots, tools, skills, added, removed, committed = self._claim(inherited, keys, columns)
        for slot, stretch in _stretches(slots):
            sums = self._work_in(slot)
            sums[1] += sum(added[stretch])
            sums[2] += sum(removed[stretch])
            sums[3] += sum(committed[stretch])
            sums[4] += tools[stretch]
            sums[5] += filter(None, skills[stretch])

    def _work_in(self, slot: int) -> list[Any]:
        return self.work.get(slot) or self.work.setdefault(slot, [0, 0, 0, 0, [], []])
