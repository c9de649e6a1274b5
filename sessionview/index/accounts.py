"""What stands behind a session's totals: the charge for each request, and what was done."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from operator import attrgetter

from sessionview.index.database import Index, reading, unpack
from sessionview.index.deeds import Deed, standing
from sessionview.index.ledger import own_share, unhashed
from sessionview.index.parts import chosen_parts
from sessionview.index.prices import Overrides, Prices
from sessionview.index.sessions import ceded_by, stored_ledger
from sessionview.index.tally import charges_in
from sessionview.sources.base import Source

Charges = dict[str, dict[int, float | None]]
"""Dollars by subagent, with the main part under the empty name, then by a request's hashed key. None is unpriced."""


def charges_of(index: Index, sources: Sequence[Source], overrides: Overrides, key: str) -> Charges:
    """The requests that count for a session. They add up to its cost."""
    with index.connect() as db, reading(db):
        parts = chosen_parts(db, sources, key)
        shares = own_share([stored_ledger(db, part.id) for part in parts.values()], ceded_by(db, key))
        prices = Prices(db, overrides)
        return {name: charges_in(share, prices) for name, share in zip(parts, shares, strict=True)}


def deeds_by_session(index: Index, keys: Collection[str]) -> dict[str, list[Deed]]:
    """In order of time, without those that count in another session or no longer stand."""
    with index.connect() as db, reading(db):
        ceded = dict(db.execute("SELECT key, ceded FROM claims WHERE length(ceded)").fetchall())
        select = "SELECT deeds FROM parts JOIN ledgers ON part = id WHERE chosen AND session = ?"
        blobs = {key: db.execute(select, (key,)).fetchall() for key in keys}
    deeds = {}
    for key, rows in blobs.items():
        taken = set(unhashed(ceded.get(key, b"")))
        done: list[Deed] = []
        for (blob,) in rows:
            pairs = unpack(blob)
            done += [Deed._make(fields) for hashed, fields in pairs if hashed not in taken]
            taken.update(hashed for hashed, _ in pairs)
        deeds[key] = standing(sorted(done, key=attrgetter("time")))
    return deeds
