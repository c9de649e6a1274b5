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
    # Even a read-only connection would create the write-ahead log and its index. Without them there is no writer.
    mode = "readonly_shm=1" if os.path.exists(real + "-wal") and os.path.exists(real + "-shm") else "immutable=1"
    try:
        address = f"{Path(real).as_uri()}?mode=ro&{mode}"
        with closing(sqlite3.connect(address, BUSY_SECONDS, isolation_level=None, uri=True)) as db:
            db.text_factory = lambda raw: raw.decode(errors="replace")
            db.execute("BEGIN")
            yield db
    except (sqlite3.Error, UnicodeError) as error:
        raise OSError(str(error)) from None
