"""Brings the index up to date with the stores, newest first."""

from __future__ import annotations

import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from sessionview.index.database import Index, is_complete, read_note
from sessionview.index.neighbours import tidy_neighbours
from sessionview.index.parts import source_name
from sessionview.sources.base import Part, Source

if TYPE_CHECKING:
    from sessionview.index.prices import Overrides

FIRST_BATCH = 1 << 20
LARGEST_BATCH = 40 << 20
FILE_OVERHEAD = 48 << 10
"""What opening and storing a part costs, in bytes parsed in the same time."""
WORTH_WORKERS = 16 << 20


class Job(NamedTuple):
    source: Source
    part: Part
    known: bool
    """The index has an earlier state of it."""

    @property
    def weight(self) -> int:
        return self.part.size + FILE_OVERHEAD


class KnownPart(NamedTuple):
    id: int
    stamp: str


@dataclass
class Difference:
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

    def run(self) -> Iterator[float]:
        """Yields the share that is done, each time that more sessions can be seen."""
        with self.index.connect(may_be_new=True) as db:
            difference = self._compare(db)
            complete = is_complete(db)
        if difference.jobs or difference.gone or difference.stamps or not complete:
            yield from self._catch_up(difference)
        tidy_neighbours(self.index, set(difference.gone.values()))

    def _catch_up(self, difference: Difference) -> Iterator[float]:
        # Most commands find the index current, and need none of this.
        from sessionview.index.writer import IndexWriter
        from sessionview.processes import in_workers

        writer = IndexWriter(self.index, self.sources, self.prices)
        total = sum(job.weight for job in difference.jobs)
        done = 0
        batches = _batches(difference.jobs, total)
        for outcome in in_workers(writer.read, batches, in_order=False, parallel=total > WORTH_WORKERS):
            self.troubles += outcome.troubles
            self.worked_in(outcome.directories)
            done += outcome.weight
            yield done / total
        # Last, so that a session whose file has moved is never missing.
        writer.finish(list(difference.gone), difference.stamps)

    def _compare(self, db: sqlite3.Connection) -> Difference:
        stored: defaultdict[str, dict[str, KnownPart]] = defaultdict(dict)
        for part_id, name, path, stamp in db.execute("SELECT id, source, path, stamp FROM parts").fetchall():
            stored[name][os.fsdecode(path)] = KnownPart(part_id, stamp)
        difference = Difference()
        for source in self.sources:
            known = stored.pop(source_name(source), {})
            try:
                self._compare_source(db, source, known, difference)
            except sqlite3.Error:
                raise
            except Exception as error:
                self.troubles.append(trouble_with(str(source.root), error))
        for of_former_source in stored.values():
            difference.gone.update((part.id, path) for path, part in of_former_source.items())
        return difference

    def _compare_source(
        self, db: sqlite3.Connection, source: Source, known: dict[str, KnownPart], difference: Difference
    ) -> None:
        note = f"stamp {source_name(source)}"
        stamp = source.stamp()
        if stamp and stamp == read_note(db, note):
            return
        for part in source.scan():
            old = known.pop(part.path, None)
            if not old or old.stamp != part.stamp:
                difference.jobs.append(Job(source, part, known=bool(old)))
        difference.gone.update((part.id, path) for path, part in known.items() if source.is_gone(path))
        if stamp:
            difference.stamps[note] = stamp


def trouble_with(path: str, error: Exception) -> str:
    if isinstance(error, OSError):
        return f"cannot read {path}: {error.strerror or error}"
    return f"cannot read {path}: {type(error).__name__}: {error}"


def _batches(jobs: list[Job], total: int) -> list[list[Job]]:
    """Newest first. They start small, so that a list shows at once, and end small, so that no worker finishes alone."""
    jobs = sorted(jobs, key=lambda job: (job.source.prompts_only, -job.part.modified))
    giant = max(total / 20, WORTH_WORKERS)
    giants = [[job] for job in jobs if job.weight > giant]
    ordinary = [job for job in jobs if job.weight <= giant]
    left = sum(job.weight for job in ordinary)
    batches: list[list[Job]] = []
    room = 0
    for job in ordinary:
        if room <= 0:
            room = min(FIRST_BATCH * 2 ** len(batches), LARGEST_BATCH, FIRST_BATCH + left // 4)
            batches.append([])
        batches[-1].append(job)
        room -= job.weight
        left -= job.weight
    return batches[:1] + giants + batches[1:]
