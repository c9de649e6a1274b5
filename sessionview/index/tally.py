"""What is counted, by quarter hour, from which any time zone's days and hours can be made.

A part's ledger lists its requests and its deeds (prompts and tool calls) under hashed keys, in columns. A session's
tally adds its parts' ledgers up, without what another session or another part has a better claim to.
"""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import compress, groupby
from typing import Any

import stringzilla

from sessionview.index.database import pack, unpack
from sessionview.index.prices import Prices, cost
from sessionview.index.segments import Entry, Row, encoded
from sessionview.model import Usage

SLOT = 900

Columns = Sequence[Sequence[Any]]


def ledger(usage: Iterable[Usage], prompts: Iterable[Row], calls: Iterable[Row], fallback_time: float) -> bytes:
    requests = []
    for (side, inherited, slot, model, premium), run in groupby(
        usage, lambda u: (u[12], u[10], u[1] // SLOT, u[2], u[9])
    ):
        keys, _, _, *tokens, _, _, messages, _ = zip(*run, strict=True)
        slot = int(slot or fallback_time // SLOT)
        requests.append((side, inherited, slot, model, premium, _hashed(keys), _hashed(messages), tokens))
    return pack((requests, [*_prompt_runs(prompts), *_call_runs(calls)]))


def _prompt_runs(rows: Iterable[Row]) -> Iterator[tuple[Any, ...]]:
    for inherited, slot, run in _by_slot(rows):
        keys = [(key or name) + text for key, name, text in zip(run.key, run.id, run.text, strict=True)]
        yield inherited, slot, _hashed(keys), None


def _call_runs(rows: Iterable[Row]) -> Iterator[tuple[Any, ...]]:
    for inherited, slot, run in _by_slot(rows):
        keys = [key or name for key, name in zip(run.key, run.id, strict=True)] if any(run.key) else run.id
        skills = []
        if "skill" in run.action:
            skills = [text if action == "skill" else "" for text, action in zip(run.text, run.action, strict=True)]
        yield inherited, slot, _hashed(keys), (run.name, skills, run.added, run.removed, run.committed)


def _by_slot(rows: Iterable[Row]) -> Iterator[tuple[bool, int, Any]]:
    """Runs of entries, each as one entry whose fields are columns."""
    for (inherited, slot), run in groupby(rows, lambda row: (row[6], row[3] // SLOT)):
        yield inherited, int(slot), Entry(*zip(*run, strict=True))  # type: ignore[arg-type]


def _hashed(keys: Sequence[str]) -> bytes:
    return array("Q", map(stringzilla.hash, encoded(keys))).tobytes()


def unhashed(blob: bytes | bytearray) -> list[int]:
    return memoryview(blob).cast("Q").tolist()


class Tally:
    def __init__(self, ledgers: Iterable[bytes], ceded: Set[int], prices: Prices) -> None:
        self.spend: dict[tuple[int, str], list[Any]] = {}
        """By slot and model: input, output, cache read, cache write, and cost or None."""
        self.work: dict[int, list[Any]] = {}
        """By slot: prompts, lines added, lines removed, commits, and the name of each tool and each skill used."""
        self.replies: Counter[str] = Counter()
        """In the main thread, by model, ceded ones included."""
        self.claims = bytearray(), bytearray()
        """The keys of what is its own, and of what it inherited."""
        self._taken, self._prices = set(ceded), prices
        requests, deeds = [], []
        for more_requests, more_deeds in map(unpack, ledgers):
            requests += more_requests
            deeds += more_deeds
        replied = b"".join(run[6] for run in requests if not run[0]) if any(run[0] for run in requests) else b""
        self._replied = set(unhashed(replied)) - {stringzilla.hash(b"")}
        for run in sorted(requests, key=lambda run: run[0]):
            self._add_requests(*run)
        for run in deeds:
            self._add_deeds(*run)

    def _claim(self, blob: bytes, inherited: bool) -> list[bool] | None:
        """Which of these keys count here. None if all do."""
        self.claims[inherited].extend(blob)
        keys, taken = unhashed(blob), self._taken
        counted = None if taken.isdisjoint(keys) else [key not in taken for key in keys]
        taken.update(keys)
        return counted

    def _add_requests(
        self,
        side: bool,
        inherited: bool,
        slot: int,
        model: str,
        premium: float,
        keys: bytes,
        messages: bytes,
        columns: Columns,
    ) -> None:
        if not side:
            self.replies[model] += len(columns[0])
        elif not self._replied.isdisjoint(unhashed(messages)):
            # A side thread replays the main one's replies under new request ids.
            self._taken.update(compress(unhashed(keys), map(self._replied.__contains__, unhashed(messages))))
        if counted := self._claim(keys, inherited):
            columns = [list(compress(column, counted)) for column in columns]
        fresh, output, read, written, written_1h, _ = totals = list(map(sum, columns))
        if not any(totals):
            return
        tiers = self._prices.tiers(model, slot * SLOT)
        sums = self.spend.setdefault((slot, model), [0, 0, 0, 0, 0.0 if tiers else None])
        sums[:4] = sums[0] + fresh, sums[1] + output, sums[2] + read, sums[3] + written + written_1h
        # A tier applies to one request, so tokens may be summed first only where there are no tiers.
        for request in zip(*columns, strict=True) if len(tiers) > 1 else [totals] * len(tiers):
            sums[4] += cost(tiers, request, premium)

    def _add_deeds(self, inherited: bool, slot: int, keys: bytes, columns: Columns | None) -> None:
        counted = self._claim(keys, inherited)
        if counted and not any(counted):
            return
        sums = self.work.setdefault(slot, [0, 0, 0, 0, [], []])
        if columns is None:
            sums[0] += sum(counted) if counted else len(keys) // 8
            return
        tools, skills, added, removed, committed = [list(compress(c, counted)) for c in columns] if counted else columns
        sums[1:4] = sums[1] + sum(added), sums[2] + sum(removed), sums[3] + sum(committed)
        sums[4] += tools
        sums[5] += filter(None, skills)
