"""Reads another program's SQLite database without leaving a trace in its folder."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

BUSY_SECONDS = 1


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """One consistent view of the database. Its errors are raised as OSError, since they are not the index's."""
    real = os.path.realpath(path, strict=True)
    try:
        with closing(_connect(real)) as db:
            db.text_factory = lambda raw: raw.decode(errors="replace")
            yield db
    except (sqlite3.Error, UnicodeError) as error:
        raise OSError(str(error)) from None


def _connect(path: str) -> sqlite3.Connection:
    # Even a read-only connection would create the write-ahead log and its index. Without them there is no writer.
    logged = _is_logged(path)
    address = f"{Path(path).as_uri()}?mode=ro&{'readonly_shm' if logged else 'immutable'}=1"
    db = sqlite3.connect(address, timeout=BUSY_SECONDS, isolation_level=None, uri=True)
    try:
        db.execute("BEGIN")
        db.execute("PRAGMA schema_version")
    except sqlite3.Error:
        db.close()
        if _is_logged(path) == logged:
            raise
        return _connect(path)  # The writer came or went just now.
    return db


def _is_logged(path: str) -> bool:
    return os.path.exists(path + "-wal") and os.path.exists(path + "-shm")
