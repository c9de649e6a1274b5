"""The index file, its tables, and what to do when it fails."""

from __future__ import annotations

import marshal
import os
import sqlite3
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sessionview.config import make_private
from sessionview.model import DAY
from sessionview.sources.base import find_files

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

BUSY_SECONDS = 4
UNUSED_SECONDS, SUPERSEDED_SECONDS = 30 * DAY, 15 * 60
"""How long after its last refresh an index is removed. An open viewer refreshes its own more often than either."""

SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA auto_vacuum = FULL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS parts (
    id INTEGER PRIMARY KEY, source TEXT, path BLOB, stamp TEXT, size INTEGER, modified REAL,
    session TEXT, chosen INTEGER DEFAULT 0, facts BLOB, UNIQUE (source, path));
CREATE INDEX IF NOT EXISTS parts_by_session ON parts (session);
CREATE TABLE IF NOT EXISTS ledgers (part INTEGER PRIMARY KEY, ledger BLOB, cursor BLOB);
CREATE TABLE IF NOT EXISTS segments (
    id INTEGER PRIMARY KEY, layer INTEGER, newest REAL, weight INTEGER, start INTEGER, stop INTEGER,
    overflows BLOB, checksum INTEGER, text BLOB, columns BLOB);
CREATE INDEX IF NOT EXISTS segments_by_layer ON segments (layer, newest, weight);
CREATE TABLE IF NOT EXISTS sessions (key TEXT PRIMARY KEY, revision INTEGER, session BLOB);
CREATE TABLE IF NOT EXISTS tallies (key TEXT PRIMARY KEY, tally BLOB);
CREATE TABLE IF NOT EXISTS claims (key TEXT PRIMARY KEY, rank TEXT, ceded INTEGER, own BLOB, inherited BLOB);
CREATE TABLE IF NOT EXISTS anchors (anchor TEXT, part INTEGER, title TEXT, PRIMARY KEY (part, anchor));
CREATE INDEX IF NOT EXISTS anchors_by_name ON anchors (anchor);
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value BLOB);
INSERT OR IGNORE INTO notes VALUES ('unsettled', NULL);
PRAGMA user_version = 1;
COMMIT;
"""


_COMPRESSOR = zstd.ZstdCompressor(
    options={zstd.CompressionParameter.compression_level: -1, zstd.CompressionParameter.checksum_flag: 1}
)


def pack(data: Any) -> bytes:
    """Version 2 of the format does not look for repeated objects, which the compressor does more quickly."""
    return _COMPRESSOR.compress(marshal.dumps(data, 2), _COMPRESSOR.FLUSH_FRAME)


def unpack(blob: bytes) -> Any:
    try:
        return marshal.loads(zstd.ZstdDecompressor().decompress(blob))
    except (zstd.ZstdError, TypeError, EOFError, ValueError):
        raise sqlite3.DatabaseError("a row is damaged") from None


def seal(data: Any) -> bytes:
    """As `pack`, for rows too small to compress."""
    blob = marshal.dumps(data)
    return blob + zlib.crc32(blob).to_bytes(4)


def unseal(blob: bytes) -> Any:
    if type(blob) is not bytes or zlib.crc32(blob[:-4]).to_bytes(4) != blob[-4:]:
        raise sqlite3.DatabaseError("a row is damaged")
    return marshal.loads(blob)


class Missing(sqlite3.OperationalError):
    """The index is new or was deleted, so it cannot answer before a refresh."""


def is_settled(db: sqlite3.Connection) -> bool:
    """Whether a refresh has finished since the last change."""
    return not db.execute("SELECT 1 FROM notes WHERE name = 'unsettled'").fetchone()


@contextmanager
def writing(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


@dataclass(frozen=True)
class Index:
    """A connection lasts for one job, so the file may be deleted or replaced between jobs.

    There is no write-ahead log, which fails on network file systems. Transactions are short instead.
    """

    path: Path

    @classmethod
    def named(cls, folder: Path, roots: object, prices: object) -> Index:
        """One file per host and set of roots. Other code or other prices give another name, and so a rebuild."""
        host = os.uname().nodename if hasattr(os, "uname") else ""
        package, price_data = Path(__file__).parents[1], find_spec("genai_prices")
        code = [part[:3] for name in ("sources", "index", "model") for part in find_files(package / name, ".py", 1)]
        others = [package / "text.py", price_data.origin if price_data else None]
        build = sorted(code), [os.stat(path).st_mtime for path in others if path], sys.version, prices
        return cls(folder / "-".join(f"{zlib.crc32(ascii(part).encode()):08x}" for part in ((host, roots), build)))

    @contextmanager
    def connect(self, may_be_new: bool = False, wait: bool = True) -> Iterator[sqlite3.Connection]:
        try:
            if is_new := not self.path.exists():
                make_private(self.path.parent)
                self.path.touch(0o600)
        except OSError as error:
            raise sqlite3.OperationalError(f"{self.path.parent}: {error.strerror}") from None
        if is_new and not may_be_new:
            raise Missing
        with closing(sqlite3.connect(self.path, timeout=BUSY_SECONDS * wait, isolation_level=None)) as db:
            # Readers are locked out from a writer's first spill.
            db.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; PRAGMA cache_spill = OFF")
            if not db.execute("PRAGMA user_version").fetchone()[0]:
                db.executescript(SCHEMA)
            yield db

    def discard(self) -> None:
        for suffix in ("-journal", ""):
            with suppress(OSError):
                os.unlink(f"{self.path}{suffix}")

    def check(self, wait: bool) -> None:
        """Raises if it cannot be read, as when a writer has locked it."""
        with self.connect(wait=wait):
            pass

    def remove_outdated(self) -> None:
        """Mark this one as in use, and remove those beside it that no longer are."""
        with suppress(OSError):
            os.utime(self.path)
        family = self.path.name.partition("-")[0]
        for other in find_files(self.path.parent, "", 0):
            name = os.path.basename(other.path)
            patience = SUPERSEDED_SECONDS if name.startswith(family) else UNUSED_SECONDS
            if other.modified < time.time() - patience and not name.startswith(self.path.name):
                Index(Path(other.path)).discard()
