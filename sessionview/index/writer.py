"""Takes changed parts into the index. Workers digest them, and one process prices and writes them."""

from __future__ import annotations

import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sessionview.index.batches import Job
from sessionview.index.database import Index, is_complete, write_note, writing
from sessionview.index.digest import Digest, Digester, glimpse
from sessionview.index.parts import trouble_with
from sessionview.index.prices import Overrides
from sessionview.index.sessions import SessionBuilder
from sessionview.index.storing import forget_part, store_part, stored_id
from sessionview.sources.base import Source


class DigestedBatch(NamedTuple):
    weight: int
    digests: list[tuple[Job, Digest]]
    troubles: list[str]


def digest_batch(index: Index, batch: list[Job]) -> DigestedBatch:
    """A part that cannot be read, or that breaks its parser, costs only itself."""
    digests = []
    troubles = []
    for job in batch:
        try:
            if digest := _digest(index, job):
                digests.append((job, digest))
        except FileNotFoundError:
            continue
        except sqlite3.Error:
            raise
        except Exception as error:
            if not job.glimpse:
                troubles.append(trouble_with(job.part.path, error))
    return DigestedBatch(sum(job.weight for job in batch), digests, troubles)


def _digest(index: Index, job: Job) -> Digest | None:
    if job.glimpse:
        return glimpse(job.source, job.part)
    digester = Digester(job.source, job.part)
    if job.known:
        digester.resume(index)
    # A stamp may cover more than the part's own records, so a cursor can find nothing new in a part that changed.
    return digester.run() or Digester(job.source, job.part).run()


@dataclass
class IndexWriter:
    index: Index
    sources: Sequence[Source]
    prices: Overrides

    def announce(self, digests: list[tuple[Job, Digest]]) -> None:
        """List the new ones among these parts, as yet without their usage."""
        self.commit([(job._replace(glimpse=True), Digest.uncounted(digest.facts, [])) for job, digest in digests])

    def commit(self, digests: list[tuple[Job, Digest]]) -> None:
        with self.index.connect() as db:
            builder = SessionBuilder(db, self.sources, self.prices)
            builder.prices.load({model for _, digest in digests for model in digest.ledger.models})
            with writing(db):
                affected: set[str] = set()
                for job, digest in digests:
                    if job.glimpse and stored_id(db, job.source, job.part):
                        continue
                    # No stamp is empty, so a part that was only glimpsed stays out of date.
                    part = job.part._replace(stamp="") if job.glimpse else job.part
                    part_id, keys = store_part(db, job.source, part, digest)
                    builder.ledgers[part_id] = digest.ledger
                    affected |= keys
                for key in affected:
                    builder.build(key)
                # In the same transaction, so that no reader sees a fork's copies counted twice.
                if is_complete(db):
                    builder.settle()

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
