"""Reads parts into the index. Each worker writes its own rows, which is quicker than sending them back."""

from __future__ import annotations

import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sessionview.index.database import Index, is_complete, write_note, writing
from sessionview.index.digest import Digest, Digester
from sessionview.index.prices import Overrides
from sessionview.index.refresh import Job, trouble_with
from sessionview.index.sessions import SessionBuilder
from sessionview.index.storing import forget_part, store_part
from sessionview.sources.base import Source


class BatchOutcome(NamedTuple):
    weight: int
    troubles: list[str]
    directories: set[str]
    """Where the sessions ran."""


@dataclass
class IndexWriter:
    index: Index
    sources: Sequence[Source]
    prices: Overrides

    def read(self, batch: list[Job]) -> BatchOutcome:
        """A part that cannot be read, or that breaks its parser, costs only itself."""
        digests = []
        troubles = []
        with self.index.connect() as db:
            for job in batch:
                try:
                    if digest := _digest(db, job):
                        digests.append((job, digest))
                except FileNotFoundError:
                    continue
                except sqlite3.Error:
                    raise
                except Exception as error:
                    troubles.append(trouble_with(job.part.path, error))
            if digests:
                self._commit(db, digests)
        directories = {digest.facts.cwd for _, digest in digests}
        return BatchOutcome(sum(job.weight for job in batch), troubles, directories)

    def finish(self, gone: Sequence[int], notes: Mapping[str, str]) -> None:
        """Forget the parts that are gone, and mark the index as complete."""
        with self.index.connect() as db:
            if is_complete(db) and not gone and not notes:
                return
            with writing(db):
                builder = SessionBuilder(db, self.sources, self.prices)
                for key in {key for part_id in gone for key in forget_part(db, part_id)}:
                    builder.build(key)
                if gone or not is_complete(db):
                    builder.settle()
                for name, value in {**notes, "complete": True}.items():
                    write_note(db, name, value)

    def _commit(self, db: sqlite3.Connection, digests: list[tuple[Job, Digest]]) -> None:
        builder = SessionBuilder(db, self.sources, self.prices)
        builder.prices.load({model for _, digest in digests for model in digest.ledger.models})
        with writing(db):
            affected: set[str] = set()
            for job, digest in digests:
                part_id, keys = store_part(db, job.source, job.part, digest)
                builder.ledgers[part_id] = digest.ledger
                affected |= keys
            for key in affected:
                builder.build(key)
            # In the same transaction, so that no reader sees a fork's copies counted twice.
            if is_complete(db):
                builder.settle()


def _digest(db: sqlite3.Connection, job: Job) -> Digest | None:
    digester = Digester(job.source, job.part)
    if job.known:
        digester.resume(db)
    # A stamp may cover more than the part's own records, so a cursor can find nothing new in a part that changed.
    return digester.run() or Digester(job.source, job.part).run()
