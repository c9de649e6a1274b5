"""Brings the index up to date with the stores, newest first."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sessionview.index.database import Index, is_settled, pack, seal, writing
from sessionview.index.digest import Digest, Digester, source_name
from sessionview.index.segments import segment_ids
from sessionview.index.sessions import Builder
from sessionview.index.workers import in_workers
from sessionview.sources.base import Part, Source

FIRST_BATCH, BATCH = 1 << 20, 40 << 20
FILE_OVERHEAD = 48 << 10
"""What opening and storing a part costs, in bytes parsed in the same time."""
WORTH_WORKERS = 16 << 20


class Job(NamedTuple):
    source: Source
    part: Part
    known: bool

    @property
    def weight(self) -> int:
        return self.part.size + FILE_OVERHEAD


class Refresh:
    def __init__(self, index: Index, sources: list[Source], prices: Mapping[str, Mapping[str, float]]) -> None:
        self.index, self.sources, self.prices = index, sources, prices
        self.troubles: list[str] = []
        """What could not be read. It hides nothing else."""

    def run(self) -> Iterator[float]:
        """Yields the share that is done, each time that more sessions can be seen."""
        with self.index.connect(may_be_new=True) as db:
            self.index.remove_outdated()
            jobs, gone = self._compare(db)
            total, done = sum(job.weight for job in jobs), 0
            steps = in_workers(self._read, _batches(jobs, total), in_order=False, parallel=total > WORTH_WORKERS)
            for weight, troubles in steps:
                self.troubles += troubles
                done += weight
                yield done / total
            # Last, so that a session whose file has moved is never missing.
            if gone:
                self._commit(db, [], gone)
            if not is_settled(db):
                with writing(db):
                    Builder(db, self.sources, self.prices).settle()
                    db.execute("DELETE FROM notes WHERE name = 'unsettled'")

    def _compare(self, db: sqlite3.Connection) -> tuple[list[Job], list[int]]:
        """The parts to read, and the ids of those to forget."""
        stored: dict[str, dict[str, tuple[int, str]]] = {}
        for part_id, name, path, stamp in db.execute("SELECT id, source, path, stamp FROM parts").fetchall():
            stored.setdefault(name, {})[os.fsdecode(path)] = part_id, stamp
        jobs, gone = [], []
        for source in self.sources:
            known = stored.pop(source_name(source), {})
            try:
                for part in source.scan():
                    old = known.pop(part.path, None)
                    if not old or old[1] != part.stamp:
                        jobs.append(Job(source, part, bool(old)))
                gone += [part_id for path, (part_id, _) in known.items() if source.is_gone(path)]
            except OSError as error:
                self.troubles.append(_trouble(str(source.root), error))
        return jobs, gone + [part_id for parts in stored.values() for part_id, _ in parts.values()]

    def _read(self, batch: list[Job]) -> tuple[int, list[str]]:
        """Digest and store some parts. A worker writes its own rows, which is quicker than sending them back."""
        digests, troubles = [], []
        with self.index.connect() as db:
            for job in batch:
                try:
                    digester = Digester(job.source, job.part)
                    if job.known:
                        digester.resume(db)
                    if digest := digester.run() or Digester(job.source, job.part).run():
                        digests.append((job, digest))
                except FileNotFoundError:
                    continue
                except OSError as error:
                    troubles.append(_trouble(job.part.path, error))
            if digests:
                self._commit(db, digests, [])
        return sum(job.weight for job in batch), troubles

    def _commit(self, db: sqlite3.Connection, digests: list[tuple[Job, Digest]], gone: list[int]) -> None:
        builder = Builder(db, self.sources, self.prices)
        builder.prices.load({model for _, digest in digests for model in digest.ledger.models})
        with writing(db):
            touched = {key for part_id in gone for key in _forget(db, part_id)}
            for job, digest in digests:
                builder.ledgers[_store(db, job.source, job.part, digest, touched)] = digest.ledger
            for key in touched:
                builder.build(key)
            db.execute("INSERT OR IGNORE INTO notes VALUES ('unsettled', NULL)")


def _batches(jobs: list[Job], total: int) -> list[list[Job]]:
    """Newest first. They start small, so that a list shows at once, and end small, so that no worker finishes alone."""
    jobs = sorted(jobs, key=lambda job: -job.part.modified)
    giant = max(total / 20, WORTH_WORKERS)
    batches: list[list[Job]] = []
    room, left = 0, sum(job.weight for job in jobs if job.weight <= giant)
    for job in jobs:
        if job.weight <= giant:
            if room <= 0:
                room = min(FIRST_BATCH << min(len(batches), 8), BATCH, FIRST_BATCH + left // 4)
                batches.append([])
            batches[-1].append(job)
            room, left = room - job.weight, left - job.weight
    return batches[:1] + [[job] for job in jobs if job.weight > giant] + batches[1:]


def _trouble(path: str, error: OSError) -> str:
    return f"cannot read {path}: {error.strerror or error}"


def _store(db: sqlite3.Connection, source: Source, part: Part, digest: Digest, touched: set[str]) -> int:
    """Replace a part's rows and return its id. The sessions that this affects are added to `touched`."""
    facts = digest.facts
    name, path = source_name(source), os.fsencode(part.path)
    old = db.execute("SELECT id FROM parts WHERE source = ? AND path = ?", (name, path)).fetchone()
    touched.update(_forget(db, old[0]) if old else ())
    facts.session = facts.session.encode(errors="replace").decode()
    key, sealed = f"{source.agent}:{facts.session}", seal(facts.values())
    row = old and old[0], name, path, part.stamp, part.size, part.modified, key, sealed
    part_id = db.execute("INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?, ?, 0, ?)", row).lastrowid or 0
    db.execute("INSERT INTO ledgers VALUES (?, ?, ?)", (part_id, pack(tuple(digest.ledger)), digest.cursor))
    # A segment keeps its id as the part grows, so a search that is under way still finds it.
    numbers = [segment_ids(part_id)[0] + (layer << 20) for layer in range(4)]
    for segment in digest.segments:
        db.execute("INSERT INTO segments VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (numbers[segment.layer], *segment))
        numbers[segment.layer] += 1
    anchors = {**facts.titles_for, **dict.fromkeys(() if facts.subagent or facts.title else facts.anchors)}
    rows = [(anchor, part_id, title) for anchor, title in anchors.items() if anchor]
    db.executemany("INSERT INTO anchors VALUES (?, ?, ?)", rows)
    touched.update([key], _titled_by(db, part_id) if facts.titles_for else ())
    return part_id


def _forget(db: sqlite3.Connection, part_id: int) -> list[str]:
    touched = _titled_by(db, part_id)
    touched += [key for (key,) in db.execute("SELECT session FROM parts WHERE id = ?", (part_id,))]
    db.execute("DELETE FROM segments WHERE id BETWEEN ? AND ?", segment_ids(part_id))
    for table, column in (("parts", "id"), ("ledgers", "part"), ("anchors", "part")):
        db.execute(f"DELETE FROM {table} WHERE {column} = ?", (part_id,))
    return touched


def _titled_by(db: sqlite3.Connection, part_id: int) -> list[str]:
    rows = db.execute(
        "SELECT session FROM anchors AS given JOIN anchors AS own USING (anchor) JOIN parts ON id = own.part"
        " WHERE given.part = ? AND given.title NOT NULL AND own.title IS NULL",
        (part_id,),
    )
    return [key for (key,) in rows]
