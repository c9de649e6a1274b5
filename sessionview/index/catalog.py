"""The index's sessions, held in memory. Only those that changed are unpacked again."""

from __future__ import annotations

from sessionview.index.database import Index, is_complete, reading, unpack_small
from sessionview.model import Session


class Catalog:
    def __init__(self) -> None:
        self.sessions: dict[str, Session] = {}
        """By key."""
        self._revisions: dict[str, int] = {}

    def reload(self, index: Index) -> bool:
        """Returns whether any session changed. One that an unfinished index lacks is kept, as it may be a rebuild."""
        with index.connect() as db, reading(db):
            complete = is_complete(db)
            rows = db.execute("SELECT key, revision, session FROM sessions").fetchall()
        before = self._revisions
        revisions = {} if complete else dict(before)
        for key, revision, packed in rows:
            revisions[key] = revision
            if before.get(key) != revision:
                self.sessions[key] = Session._make(unpack_small(packed))
        for key in self.sessions.keys() - revisions.keys():
            del self.sessions[key]
        self._revisions = revisions
        return revisions != before
