"""A session's spend and deeds by quarter hour, which any time zone's days and hours can be made from."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Container, Iterable
from typing import Any

from sessionview.index.database import unpack
from sessionview.index.prices import Prices, Tiers, cost

SLOT = 900


class Tally:
    """Each request, prompt and tool call counts once, and not at all if it was `ceded` to another session."""

    def __init__(self, ledgers: Iterable[bytes], ceded: Container[int], prices: Prices) -> None:
        self.spend: dict[tuple[int, str], list[Any]] = {}
        """By slot and model: input, output, cache read, cache write, and cost or None."""
        self.work: dict[int, list[int]] = {}
        """By slot: prompts, lines added, lines removed, commits."""
        self.tools: Counter[tuple[int, str]] = Counter()
        self.skills: Counter[tuple[int, str]] = Counter()
        self.replies: Counter[str] = Counter()
        """In the main thread, by model, ceded ones included."""
        self.own, self.inherited = array("Q"), array("Q")
        usage, deeds = [], []
        for more_usage, more_deeds in map(unpack, ledgers):
            usage += more_usage
            deeds += more_deeds
        self._add_usage(usage, ceded, prices)
        self._add_deeds(deeds, ceded)

    def rows(self) -> tuple[Any, ...]:
        return self.spend, self.work, dict(self.tools), dict(self.skills)

    def _add_usage(self, usage: list[tuple[Any, ...]], ceded: Container[int], prices: Prices) -> None:
        main = [row for row in usage if not row[12]]
        self.replies.update([row[2] for row in main])
        messages = {row[11] for row in main} - {0}
        side = [row for row in usage if row[12] and row[11] not in messages]
        place: tuple[int, str] | None = None
        tiers: Tiers = []
        sums: list[Any] = []
        for row in {row[0]: row for row in sorted(side, key=lambda row: row[4]) + main}.values():
            key, when, model, fresh, output, read, written, written_1h, searches, premium, inherited, _, _ = row
            (self.inherited if inherited else self.own).append(key)
            if key in ceded or not (fresh or output or read or written or written_1h):
                continue
            if place != (place := (int(when // SLOT), model)):
                tiers = prices.tiers(model, when)
                sums = self.spend.setdefault(place, [0, 0, 0, 0, 0.0 if tiers else None])
            sums[0] += fresh
            sums[1] += output
            sums[2] += read
            sums[3] += written + written_1h
            if tiers:
                sums[4] += cost(tiers, row[3:8], searches, premium)

    def _add_deeds(self, deeds: list[tuple[Any, ...]], ceded: Container[int]) -> None:
        tools = []
        for key, when, inherited, tool, skill, added, removed, committed in {row[0]: row for row in deeds}.values():
            (self.inherited if inherited else self.own).append(key)
            if key in ceded:
                continue
            slot = int(when // SLOT)
            if tool:
                tools.append((slot, tool))
            if skill:
                self.skills[slot, skill] += 1
            if added or removed or committed or not tool:
                sums = self.work.setdefault(slot, [0, 0, 0, 0])
                sums[:] = sums[0] + (not tool), sums[1] + added, sums[2] + removed, sums[3] + committed
        self.tools.update(tools)
