"""A part's requests, prompts and tool calls under hashed keys, so that each counts once among all its copies.

They are kept in columns, which are quicker to store and to add up than rows. Times are cut to a quarter hour, from
which any time zone's days and hours can be made.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Sequence, Set
from itertools import compress, groupby
from operator import attrgetter
from typing import Any, NamedTuple

import stringzilla

from sessionview.index.database import pack, unpack
from sessionview.index.segments import Entry, encoded
from sessionview.model import Usage

SLOT = 900


class RequestColumns(NamedTuple):
    slots: list[int]
    models: list[str]
    premiums: list[float]
    input: list[int]
    output: list[int]
    cache_read: list[int]
    cache_write: list[int]
    cache_write_1h: list[int]
    web_searches: list[int]


class CallColumns(NamedTuple):
    slots: list[int]
    tools: list[str]
    skills: list[str]
    """Empty for a call that is no skill."""
    added: list[int]
    removed: list[int]
    committed: list[bool]


class LedgerRun(NamedTuple):
    """Consecutive rows with the same standing."""

    inherited: bool
    keys: bytes
    columns: tuple[list[Any], ...]
    side: bool = False
    messages: bytes = b""
    """The hash of each request's `message`."""

    def without(self, taken: Set[int]) -> LedgerRun:
        keys = unhashed(self.keys)
        if taken.isdisjoint(keys):
            return self
        kept = [key not in taken for key in keys]
        columns = tuple(list(compress(column, kept)) for column in self.columns)
        return LedgerRun(self.inherited, joined(compress(keys, kept)), columns, self.side)


class Ledger(NamedTuple):
    requests: list[LedgerRun]
    """With `RequestColumns`."""
    prompts: list[LedgerRun]
    """With one column, of slots."""
    calls: list[LedgerRun]
    """With `CallColumns`."""
    lines: dict[str, tuple[int, int]]
    """The net lines added and removed, by file."""
    unmetered: float = 0
    """The time of its last reply, if no tokens are recorded for any."""

    @classmethod
    def of(
        cls,
        usage: Iterable[Usage],
        prompts: Iterable[Entry],
        calls: Iterable[Entry],
        lines: dict[str, tuple[int, int]],
        time: float,
    ) -> Ledger:
        """`time` is for the requests that have none."""
        inherited = attrgetter("inherited")
        return cls(
            [_request_run(list(run), time) for _, run in groupby(usage, attrgetter("side", "inherited"))],
            [_prompt_run(list(run)) for _, run in groupby(prompts, inherited)],
            [_call_run(list(run)) for _, run in groupby(calls, inherited)],
            lines,
        )

    @classmethod
    def unpacked(cls, blob: bytes) -> Ledger:
        tables, lines, unmetered = unpack(blob)
        requests, prompts, calls = (list(map(LedgerRun._make, runs)) for runs in tables)
        return cls(requests, prompts, calls, lines, unmetered)

    def packed(self) -> bytes:
        tables = [list(map(tuple, runs)) for runs in (self.requests, self.prompts, self.calls)]
        return pack((tables, self.lines, self.unmetered))

    @property
    def runs(self) -> list[LedgerRun]:
        return self.requests + self.prompts + self.calls

    @property
    def models(self) -> set[str]:
        return set().union(*(RequestColumns(*run.columns).models for run in self.requests))


def own_share(ledgers: Sequence[Ledger], ceded: Set[int]) -> list[Ledger]:
    """One session's ledgers without what it has ceded to other sessions, and with nothing twice."""
    taken = set(ceded)

    def claim(run: LedgerRun) -> LedgerRun:
        counted = run.without(taken)
        taken.update(unhashed(run.keys))
        return counted

    shares = [
        Ledger(
            [claim(run) for run in ledger.requests if not run.side],
            [claim(run) for run in ledger.prompts],
            [claim(run) for run in ledger.calls],
            ledger.lines,
            ledger.unmetered,
        )
        for ledger in ledgers
    ]
    taken.update(_replayed([run for ledger in ledgers for run in ledger.requests]))
    for ledger, share in zip(ledgers, shares, strict=True):
        share.requests.extend(claim(run) for run in ledger.requests if run.side)
    return shares


def _replayed(requests: list[LedgerRun]) -> list[int]:
    """The keys under which side threads repeat the main thread's replies."""
    side_runs = [run for run in requests if run.side]
    if not side_runs:
        return []
    replies = set(unhashed(b"".join(run.messages for run in requests if not run.side))) - {hashed_key("")}
    return [
        key
        for run in side_runs
        for key, message in zip(unhashed(run.keys), unhashed(run.messages), strict=True)
        if message in replies
    ]


def claim_key(entry: Entry) -> str:
    """Equal in all copies of a prompt or a call."""
    key = entry.key or entry.id
    return key + entry.text if entry.kind == "prompt" else key


def hashed_key(key: str) -> int:
    return int(stringzilla.hash(key.encode(errors="replace")))


def joined(hashes: Iterable[int]) -> bytes:
    return array("Q", hashes).tobytes()


def unhashed(blob: bytes) -> list[int]:
    return memoryview(blob).cast("Q").tolist()


def _hashed(keys: Iterable[str]) -> bytes:
    return joined(map(stringzilla.hash, encoded(keys)))


def _request_run(requests: list[Usage], time: float) -> LedgerRun:
    columns = RequestColumns(
        slots=[int(request.time or time) // SLOT for request in requests],
        models=[request.model for request in requests],
        premiums=[request.premium for request in requests],
        input=[request.input for request in requests],
        output=[request.output for request in requests],
        cache_read=[request.cache_read for request in requests],
        cache_write=[request.cache_write for request in requests],
        cache_write_1h=[request.cache_write_1h for request in requests],
        web_searches=[request.web_searches for request in requests],
    )
    keys = _hashed([request.key for request in requests])
    messages = _hashed([request.message for request in requests])
    return LedgerRun(requests[0].inherited, keys, tuple(columns), requests[0].side, messages)


def _prompt_run(prompts: list[Entry]) -> LedgerRun:
    slots = [int(prompt.time) // SLOT for prompt in prompts]
    return LedgerRun(prompts[0].inherited, _hashed(map(claim_key, prompts)), (slots,))


def _call_run(calls: list[Entry]) -> LedgerRun:
    columns = CallColumns(
        slots=[int(call.time) // SLOT for call in calls],
        tools=[call.name for call in calls],
        skills=[call.text if call.action == "skill" else "" for call in calls],
        added=[call.added for call in calls],
        removed=[call.removed for call in calls],
        committed=[call.committed for call in calls],
    )
    return LedgerRun(calls[0].inherited, _hashed(map(claim_key, calls)), tuple(columns))
