"""What stands behind a session's totals: the charge for each request, and what was done."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from sessionview.index.database import Index, reading, unpack
from sessionview.index.deeds import Deed
from sessionview.index.ledger import own_share, unhashed
from sessionview.index.parts import chosen_parts
from sessionview.index.prices import Overrides, Prices, stored_price_list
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
    """In order of time, without those that count in another session."""
    with index.connect() as db, reading(db):
        ceded = dict(db.execute("SELECT key, ceded FROM claims WHERE length(ceded)").fetchall())
        rows = db.execute("SELECT session, deeds FROM parts JOIN ledgers ON part = id WHERE chosen").fetchall()
    taken = {key: set(unhashed(ceded.get(key, b""))) for key in keys}
    deeds: dict[str, list[Deed]] = {key: [] for key in keys}
    for key, blob in rows:
        if key in deeds:
            pairs = unpack(blob)
            deeds[key] += [Deed._make(fields) for hashed, fields in pairs if hashed not in taken[key]]
            taken[key].update(hashed for hashed, _ in pairs)
    for done in deeds.values():
        done.sort(key=lambda deed: deed.time)
    return deeds


def window_of(index: Index, model: str) -> int | None:
    """How many tokens of context a model takes, if the price data says so."""
    with index.connect() as db:
        found = stored_price_list(db, model)
    return found.window if found else None
