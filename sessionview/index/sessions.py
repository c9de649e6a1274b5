"""Sessions out of parts: which copy counts, what it is called, and whose a copied reply is."""

from __future__ import annotations

import os
import re
import sqlite3
import time
from collections.abc import Iterable, Mapping, Set
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from sessionview.index.database import pack, seal, unpack, unseal
from sessionview.index.digest import source_name
from sessionview.index.prices import Prices
from sessionview.index.tally import Ledger, Tally, unhashed
from sessionview.model import Facts, Session
from sessionview.sources.base import Source
from sessionview.text import one_line

TITLE_LENGTH = 200


class StoredPart(NamedTuple):
    id: int
    source: Source
    path: str
    size: int
    modified: float
    facts: Facts


def chosen_parts(db: sqlite3.Connection, sources: Iterable[Source], key: str) -> dict[str, StoredPart]:
    """A session's parts by subagent. Among copies an original beats the archive, then the latest message wins."""
    named = {source_name(source): source for source in sources}
    rows = db.execute("SELECT id, source, path, size, modified, facts FROM parts WHERE session = ?", (key,))
    parts = [
        StoredPart(number, named[source], os.fsdecode(path), size, modified, Facts(*unseal(facts)))
        for number, source, path, size, modified, facts in rows
        if source in named
    ]
    parts.sort(key=lambda part: (part.source.origin != "archive", part.facts.updated, part.size, part.path))
    return {part.facts.subagent: part for part in parts if part.facts.listed}


class Copy(NamedTuple):
    session: str
    source: Source
    path: str


def copies_of(db: sqlite3.Connection, sources: Iterable[Source], key: str | None = None) -> list[Copy]:
    """Every copy of every part of one session, or of all sessions. The chosen ones come first."""
    named = {source_name(source): source for source in sources}
    where, values = ("WHERE session = ?", [key]) if key else ("", [])
    rows = db.execute(f"SELECT session, source, path FROM parts {where} ORDER BY NOT chosen, path", values)
    return [Copy(session, named[source], os.fsdecode(path)) for session, source, path in rows if source in named]


class Builder:
    """Writes the rows that are derived from parts. Call it inside a transaction."""

    def __init__(
        self, db: sqlite3.Connection, sources: list[Source], prices: Mapping[str, Mapping[str, float]]
    ) -> None:
        self.db, self.sources, self.prices = db, sources, Prices(db, prices)
        self.ledgers: dict[int, Ledger] = {}
        """By part, those that need not be read back."""

    def build(self, key: str, ceded: Set[int] = frozenset()) -> None:
        db, parts = self.db, chosen_parts(self.db, self.sources, key)
        numbers = ",".join(str(part.id) for part in parts.values())
        db.execute(f"UPDATE parts SET chosen = id IN ({numbers}) WHERE session = ?", (key,))
        if not parts:
            for table in ("sessions", "tallies", "claims"):
                db.execute(f"DELETE FROM {table} WHERE key = ?", (key,))
            return
        ledgers = [self.ledgers.get(part.id) or self._stored_ledger(part.id) for part in parts.values()]
        tally = Tally(ledgers, ceded, self.prices)
        if self.sources[0].origin == "file" and tally.claims[1]:
            # A loose fork has no original at hand to cede to.
            tally = Tally(ledgers, set(unhashed(tally.claims[1])), self.prices)
        session = self._session(parts, tally)
        rank = f"{not session.path:d}{bool(session.parent):d}{session.started:015.3f}{session.updated:015.3f}{key}"
        claims = key, rank, _signature(ceded), *tally.claims
        db.execute("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?)", (key, time.time_ns(), seal(tuple(session))))
        db.execute("INSERT OR REPLACE INTO tallies VALUES (?, ?)", (key, pack((tally.spend, tally.work))))
        db.execute("INSERT OR REPLACE INTO claims VALUES (?, ?, ?, ?, ?)", claims)

    def settle(self) -> None:
        """Give whatever several sessions hold to one of them: the original, and failing that the oldest copy."""
        rows = self.db.execute("SELECT key, ceded, own, inherited FROM claims ORDER BY rank").fetchall()
        claimed: set[int] = set()
        ceded: dict[str, set[int]] = {row[0]: set() for row in rows}
        for column in (2, 3):
            for row in rows:
                keys = unhashed(row[column])
                ceded[row[0]].update(claimed.intersection(keys))
                claimed.update(keys)
        for key, signature, _, _ in rows:
            if signature != _signature(ceded[key]):
                self.build(key, ceded[key])

    def _stored_ledger(self, part_id: int) -> Ledger:
        found = self.db.execute("SELECT ledger FROM ledgers WHERE part = ?", (part_id,)).fetchone()
        return Ledger._make(unpack(found and found[0]))

    def _session(self, parts: dict[str, StoredPart], tally: Tally) -> Session:
        main = parts.get("") or next(iter(parts.values()))
        facts = main.facts
        title = one_line(facts.title or self._title_from_elsewhere(main.id), TITLE_LENGTH)
        models = [model for model, _ in tally.replies.most_common()] + sorted(model for _, model in tally.spend)
        spend, work = tally.spend.values(), tally.work.values()
        return Session(
            agent=main.source.agent,
            id=facts.session,
            source=main.source.key,
            path="" if facts.subagent else main.path,
            title=title or one_line(facts.topic or facts.opening, TITLE_LENGTH) or "Untitled",
            titled=bool(title),
            cwd=facts.cwd,
            project=project_of(facts.cwd) or facts.folder or "Unknown",
            branch=facts.branch,
            version=facts.version,
            parent=facts.parent,
            started=facts.started or main.modified,
            updated=max(part.facts.updated for part in parts.values()) or main.modified,
            modified=main.modified,
            size=sum(part.size for part in parts.values()),
            prompts=facts.prompts,
            added=sum(sums[1] for sums in work),
            removed=sum(sums[2] for sums in work),
            models=tuple(dict.fromkeys(models)),
            counts=tuple(sum(sums[column] for sums in spend) for column in range(4)),
            cost=sum(sums[4] or 0.0 for sums in spend),
            unpriced=tuple(sorted({model for (_, model), sums in tally.spend.items() if sums[4] is None})),
            automated=facts.automated,
            archived=main.source.origin == "archive",
            busy=facts.busy,
            renamed=facts.renamed,
            worktree=facts.worktree,
            continued_in=facts.continued_in,
            exempt=facts.exempt,
            trivial=facts.trivial,
        )

    def _title_from_elsewhere(self, part_id: int) -> str:
        found = self.db.execute(
            "SELECT given.title FROM anchors AS own JOIN anchors AS given USING (anchor)"
            " WHERE own.part = ? AND own.title IS NULL AND given.title NOT NULL ORDER BY given.title",
            (part_id,),
        ).fetchone()
        return str(found[0]) if found else ""


@lru_cache(4096)
def project_of(cwd: str) -> str:
    """A directory's place in the tree: itself, or for a git worktree a place under its repository."""
    cwd = cwd.replace("\\", "/") if re.match(r"[A-Za-z]:\\", cwd) else cwd
    repository, marker, name = cwd.partition("/.claude/worktrees/")
    if marker:
        return f"{repository}/{name}"
    try:
        link = Path(cwd, ".git").read_text("utf-8") if cwd and Path(cwd, ".git").is_file() else ""
    except (OSError, ValueError):
        link = ""
    if found := re.match(r"gitdir: (.+)/\.git/worktrees/", link):
        return f"{os.path.normpath(os.path.join(cwd, found[1]))}/{os.path.basename(cwd)}"
    return cwd


def _signature(keys: Set[int]) -> int:
    return sum(keys) % (1 << 63)
