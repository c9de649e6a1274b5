"""Brings the index up to date with the stores, newest first."""

from __future__ import annotations

import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from sessionview.index.batches import Job, batches_of
from sessionview.index.database import Index, is_complete, read_note
from sessionview.index.neighbours import tidy_neighbours
from sessionview.index.parts import source_name, trouble_with
from sessionview.sources.base import Part, Source

if TYPE_CHECKING:
    from sessionview.index.prices import Overrides

WORTH_WORKERS = 16 << 20


class KnownPart(NamedTuple):
    id: int
    stamp: str


@dataclass
class Backlog:
    """How the stores differ from the index."""

    jobs: list[Job] = field(default_factory=list)
    gone: dict[int, str] = field(default_factory=dict)
    """The paths of the parts to forget, by id."""
    stamps: dict[str, str] = field(default_factory=dict)
    """The new stamps of whole stores, by the name of their note."""


class Refresh:
    def __init__(
        self, index: Index, sources: Sequence[Source], prices: Overrides, worked_in: Callable[[Set[str]], None]
    ) -> None:
        """`worked_in` is told the directories of the sessions that were read."""
        self.index = index
        self.sources = sources
        self.prices = prices
        self.worked_in = worked_in
        self.troubles: list[str] = []
        """What could not be read. It hides nothing else."""

    def run(self, changed: Set[str] | None = None) -> Iterator[float]:
        """Yields the share that is done, each time that more sessions can be seen.

        Given the files that have `changed`, it looks at no others where a store allows that.
        """
        with self.index.connect(may_be_new=True) as db:
            complete = is_complete(db)
            backlog = self._compare(db, changed if complete else None)
        if backlog.jobs or backlog.gone or backlog.stamps or not complete:
            yield from self._catch_up(backlog)
        stamps = {job.part.path: job.part.stamp for job in backlog.jobs}
        tidy_neighbours(self.index, set(backlog.gone.values()), stamps)

    def _catch_up(self, backlog: Backlog) -> Iterator[float]:
        # Most commands find the index current, and need none of this.
        from sessionview.index.writer import IndexWriter, digest_batch
        from sessionview.processes import in_workers

        writer = IndexWriter(self.index, self.sources, self.prices)
        is_large = sum(job.weight for job in backlog.jobs) > WORTH_WORKERS
        batches = batches_of(backlog.jobs, hurry=is_large)
        total = sum(job.weight for batch in batches for job in batch)
        done = 0
        for batch in in_workers(partial(digest_batch, self.index), batches, in_order=False, parallel=is_large):
            self.troubles += batch.troubles
            if batch.digests:
                self.worked_in({digest.facts.cwd for _, digest in batch.digests})
                if is_large and not done:
                    # Loading the price data takes as long as all that came before, so the list does not wait for it.
                    writer.announce(batch.digests)
                    yield 0.0
                writer.commit(batch.digests)
            done += batch.weight
            yield done / total
        # Last, so that a session whose file has moved is never missing.
        writer.finish(list(backlog.gone), backlog.stamps)

    def _compare(self, db: sqlite3.Connection, changed: Set[str] | None) -> Backlog:
        stored: defaultdict[str, dict[str, KnownPart]] = defaultdict(dict)
        for part_id, name, path, stamp in db.execute("SELECT id, source, path, stamp FROM parts").fetchall():
            stored[name][os.fsdecode(path)] = KnownPart(part_id, stamp)
        backlog = Backlog()
        for source in self.sources:
            known = stored.pop(source_name(source), {})
            try:
                parts = None if changed is None else source.parts_at(changed)
                if parts is None:
                    self._compare_source(db, source, known, backlog)
                else:
                    _add_jobs(source, parts, known, backlog)
            except sqlite3.Error:
                raise
            except Exception as error:
                self.troubles.append(trouble_with(str(source.root), error))
        for of_former_source in stored.values():
            backlog.gone.update((part.id, path) for path, part in of_former_source.items())
        return backlog

    def _compare_source(
        self, db: sqlite3.Connection, source: Source, known: dict[str, KnownPart], backlog: Backlog
    ) -> None:
        note = f"stamp {source_name(source)}"
        stamp = source.stamp()
        if stamp and stamp == read_note(db, note):
            return
        _add_jobs(source, source.scan(), known, backlog)
        backlog.gone.update((part.id, path) for path, part in known.items() if source.is_gone(path))
        if stamp:
            backlog.stamps[note] = stamp


def _add_jobs(source: Source, parts: Iterable[Part], known: dict[str, KnownPart], backlog: Backlog) -> None:
    """For those that are new or changed. All of them are taken out of `known`."""
    for part in parts:
        old = known.pop(part.path, None)
        if not old or old.stamp != part.stamp:
            backlog.jobs.append(Job(source, part, known=bool(old)))
