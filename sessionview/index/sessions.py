"""Sessions out of parts: what each is called, what it adds up to, and whose a copied reply is."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Sequence, Set
from typing import NamedTuple

from sessionview.index.database import pack_small
from sessionview.index.ledger import Ledger, joined, own_share, unhashed
from sessionview.index.parts import StoredPart, chosen_parts
from sessionview.index.prices import Overrides, Prices
from sessionview.index.tally import Tally, models_by_use
from sessionview.model import Session
from sessionview.model.diffs import project_path
from sessionview.model.sessions import TITLE_LENGTH
from sessionview.sources.base import Source
from sessionview.text import one_line


class Claim(NamedTuple):
    """The hashed keys of all that a session holds."""

    key: str
    ceded: bytes
    """Those that count in another session."""
    own: bytes
    inherited: bytes


def stored_ledger(db: sqlite3.Connection, part_id: int) -> Ledger:
    for (blob,) in db.execute("SELECT ledger FROM ledgers WHERE part = ?", (part_id,)).fetchall():
        return Ledger.unpacked(blob)
    raise sqlite3.DatabaseError("a row is missing")


def ceded_by(db: sqlite3.Connection, key: str) -> set[int]:
    rows = db.execute("SELECT ceded FROM claims WHERE key = ?", (key,)).fetchall()
    return {hashed for (ceded,) in rows for hashed in unhashed(ceded)}


class SessionBuilder:
    """Writes the rows that are derived from parts. Call it inside a transaction."""

    def __init__(self, db: sqlite3.Connection, sources: Sequence[Source], prices: Overrides) -> None:
        self.db = db
        self.sources = sources
        self.prices = Prices(db, prices)
        self.ledgers: dict[int, Ledger] = {}
        """By part, those that need not be read back."""
        self._loose = any(source.origin == "file" for source in sources)

    def build(self, key: str, ceded: Set[int] | None = None) -> None:
        """Unless told otherwise, the session cedes what it did before."""
        db = self.db
        parts = chosen_parts(db, self.sources, key)
        chosen = ",".join(str(part.id) for part in parts.values())
        db.execute(f"UPDATE parts SET chosen = id IN ({chosen}) WHERE session = ?", (key,))
        if not parts:
            drop_session(db, key)
            return
        ledgers = [self.ledgers.get(part.id) or stored_ledger(db, part.id) for part in parts.values()]
        runs = [run for ledger in ledgers for run in ledger.runs]
        own = b"".join(run.keys for run in runs if not run.inherited)
        inherited = b"".join(run.keys for run in runs if run.inherited)
        if ceded is None:
            ceded = ceded_by(db, key)
        if self._loose:
            # A loose fork has no original at hand to cede to.
            ceded = {*ceded, *unhashed(inherited)}
        tally = Tally.of(own_share(ledgers, ceded), self.prices)
        session = self._session(parts, ledgers, tally)
        packed = pack_small(tuple(session))
        claim = Claim(key, joined(sorted(ceded)), own, inherited)
        db.execute("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?)", (key, time.time_ns(), packed))
        db.execute("INSERT OR REPLACE INTO tallies VALUES (?, ?)", (key, tally.packed()))
        db.execute(
            "INSERT OR REPLACE INTO claims (key, ceded, own, inherited, rank) VALUES (?, ?, ?, ?, ?)",
            (*claim, _rank(session)),
        )

    def settle(self) -> None:
        """Give whatever several sessions hold to one of them: the original, and failing that the oldest copy."""
        rows = self.db.execute("SELECT key, ceded, own, inherited FROM claims ORDER BY rank")
        claims = list(map(Claim._make, rows))
        holdings = [(claim.key, claim.own) for claim in claims] + [(claim.key, claim.inherited) for claim in claims]
        ceded: dict[str, set[int]] = {claim.key: set() for claim in claims}
        taken: set[int] = set()
        for key, held in holdings:
            hashes = unhashed(held)
            ceded[key].update(taken.intersection(hashes))
            taken.update(hashes)
        for claim in claims:
            if claim.ceded != joined(sorted(ceded[claim.key])):
                self.build(claim.key, ceded[claim.key])

    def _session(self, parts: dict[str, StoredPart], ledgers: list[Ledger], tally: Tally) -> Session:
        main = parts.get("") or next(iter(parts.values()))
        facts = main.facts
        title = one_line(facts.title or self._title_from_elsewhere(main.id), TITLE_LENGTH)
        other_models = sorted(spend.model for spend in tally.spend if spend.input or spend.output)
        lines = [
            counts
            for part, ledger in zip(parts.values(), ledgers, strict=True)
            for path, counts in ledger.lines.items()
            if not facts.cwd or project_path(path, facts.worktree, facts.cwd, part.facts.cwd)
        ]
        return Session(
            agent=main.source.agent,
            id=facts.session,
            source=main.source.key,
            path="" if facts.subagent else main.path,
            title=title or one_line(facts.topic or facts.opening, TITLE_LENGTH) or "Untitled",
            titled=bool(title),
            cwd=facts.cwd,
            project=facts.cwd or facts.folder or "Unknown",
            branch=facts.branch,
            version=facts.version,
            parent=facts.parent,
            started=facts.started or main.modified,
            updated=max(part.facts.updated for part in parts.values()) or main.modified,
            modified=main.modified,
            size=sum(part.size for part in parts.values()),
            prompts=facts.prompts,
            added=sum(added for added, _ in lines),
            removed=sum(removed for _, removed in lines),
            models=tuple(dict.fromkeys([*models_by_use(ledgers), *other_models])),
            counts=(
                sum(spend.input for spend in tally.spend),
                sum(spend.output for spend in tally.spend),
                sum(spend.cache_read for spend in tally.spend),
                sum(spend.cache_write for spend in tally.spend),
            ),
            cost=sum(spend.cost or 0.0 for spend in tally.spend),
            unpriced=tuple(sorted({spend.model for spend in tally.spend if spend.cost is None})),
            automated=facts.automated,
            archived=main.source.origin == "archive",
            busy=facts.busy,
            renamed=facts.renamed,
            worktree=facts.worktree,
            continued_in=facts.continued_in,
            exempt=facts.exempt,
            trivial=facts.trivial,
            deleted=main.source.prompts_only,
            remote=facts.remote,
        )

    def _title_from_elsewhere(self, part_id: int) -> str:
        rows = self.db.execute(
            "SELECT given.title FROM anchors AS own JOIN anchors AS given USING (anchor)"
            " WHERE own.part = ? AND own.title IS NULL AND given.title NOT NULL",
            (part_id,),
        )
        return min((str(title) for (title,) in rows), default="")


def drop_session(db: sqlite3.Connection, key: str) -> None:
    for table in ("sessions", "tallies", "claims"):
        db.execute(f"DELETE FROM {table} WHERE key = ?", (key,))


def _rank(session: Session) -> str:
    """Text that sorts the better claim first: a listed session, one that is no fork, then the older."""
    unlisted = session.deleted or not session.path
    return f"{unlisted:d}{bool(session.parent):d}{session.started:015.3f}{session.updated:015.3f}{session.key}"
