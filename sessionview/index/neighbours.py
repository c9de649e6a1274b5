"""The other indexes in the cache: of other roots, prices or versions. None may keep what the user has deleted."""

from __future__ import annotations

import os
import re
import sqlite3
import time
from collections.abc import Mapping, Set
from contextlib import suppress
from pathlib import Path

from sessionview.index.database import Index, writing
from sessionview.model import DAY
from sessionview.sources.base import find_files

UNUSED_SECONDS = 30 * DAY
SUPERSEDED_SECONDS = 15 * 60
"""How long after its last refresh an index of another build is removed. An open viewer refreshes more often."""

_INDEX_NAME = re.compile(r"[0-9a-f]{8}-[0-9a-f]{8}")


def tidy_neighbours(index: Index, gone: Set[str], stamps: Mapping[str, str]) -> None:
    """Mark this index as in use. Remove the others that are not, and make the rest forget the parts that are gone.

    `gone` has the paths that the sources have reported, since a session can vanish from a file that remains.
    `stamps` has those of the parts that have just changed, by path: an older reading may hold what was overwritten.
    """
    with suppress(OSError):
        os.utime(index.path)
    for file in find_files(index.path.parent, "", 0):
        other = Index(Path(file.path))
        if other == index or not _INDEX_NAME.fullmatch(other.path.name):
            continue
        same_build = other.build == index.build
        patience = UNUSED_SECONDS if same_build else SUPERSEDED_SECONDS
        if file.modified < time.time() - patience:
            other.discard()
            continue
        try:
            _forget_outdated(other, gone, stamps if same_build else {}, same_build)
        except sqlite3.OperationalError:
            # It is locked or cannot be written. The next refresh tries again.
            continue
        except sqlite3.DatabaseError:
            other.discard()


def _forget_outdated(index: Index, gone: Set[str], stamps: Mapping[str, str], same_build: bool) -> None:
    with index.connect(wait=False) as db:
        lost = []
        for part_id, raw_path, stamp in db.execute("SELECT id, path, stamp FROM parts").fetchall():
            path = os.fsdecode(raw_path)
            if path in gone or not _is_there(path) or stamps.get(path, stamp) != stamp:
                lost.append(part_id)
        if lost and same_build:
            _drop(db, lost)
    if lost and not same_build:
        index.discard()


def _is_there(path: str) -> bool:
    """A part that shares its file with others is named by the file, `#` and an id."""
    return os.path.exists(path) or os.path.exists(path.rpartition("#")[0])


def _drop(db: sqlite3.Connection, part_ids: list[int]) -> None:
    """Whole sessions go, since they cannot be built without their sources. Their owner reads what is left again."""
    from sessionview.index.sessions import drop_session
    from sessionview.index.storing import forget_part

    with writing(db):
        while part_ids:
            for key in forget_part(db, part_ids.pop()):
                drop_session(db, key)
                part_ids += [part_id for (part_id,) in db.execute("SELECT id FROM parts WHERE session = ?", (key,))]
        db.execute("DELETE FROM notes WHERE name = 'complete' OR name LIKE 'stamp %'")
