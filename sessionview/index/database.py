"""The index file, its tables, and what to do when it fails."""

from __future__ import annotations

import marshal
import os
import sqlite3
import sys
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sessionview.config import make_private
from sessionview.sources.base import file_part, find_files

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

BUSY_SECONDS = 4
BUILT_FROM = ("sources", "index", "model")
"""With text.py, the code that decides what the index holds."""

SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA auto_vacuum = FULL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS parts (
    id INTEGER PRIMARY KEY, source TEXT, path BLOB, stamp TEXT, size INTEGER, modified REAL,
    session TEXT, chosen INTEGER DEFAULT 0, facts BLOB, UNIQUE (source, path));
CREATE INDEX IF NOT EXISTS parts_by_session ON parts (session);
CREATE TABLE IF NOT EXISTS ledgers (part INTEGER PRIMARY KEY, deeds BLOB, ledger BLOB, cursor BLOB);
CREATE TABLE IF NOT EXISTS segments (
    id INTEGER PRIMARY KEY, layer INTEGER, newest REAL, weight INTEGER, start INTEGER, stop INTEGER,
    overflows BLOB, checksum INTEGER, text BLOB, columns BLOB);
CREATE INDEX IF NOT EXISTS segments_by_layer ON segments (layer, newest, weight);
CREATE TABLE IF NOT EXISTS touched (segment INTEGER PRIMARY KEY, files BLOB);
CREATE TABLE IF NOT EXISTS sessions (key TEXT PRIMARY KEY, revision INTEGER, session BLOB);
CREATE TABLE IF NOT EXISTS tallies (key TEXT PRIMARY KEY, tally BLOB);
CREATE TABLE IF NOT EXISTS claims (key TEXT PRIMARY KEY, rank TEXT, ceded BLOB, own BLOB, inherited BLOB);
CREATE TABLE IF NOT EXISTS anchors (anchor TEXT, part INTEGER, title TEXT, PRIMARY KEY (part, anchor));
CREATE INDEX IF NOT EXISTS anchors_by_name ON anchors (anchor);
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value BLOB);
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


def pack_small(data: Any) -> bytes:
    """For rows too small to compress. They get a checksum all the same."""
    blob = marshal.dumps(data)
    return blob + zlib.crc32(blob).to_bytes(4)


def unpack_small(blob: bytes) -> Any:
    if type(blob) is not bytes or zlib.crc32(blob[:-4]).to_bytes(4) != blob[-4:]:
        raise sqlite3.DatabaseError("a row is damaged")
    return marshal.loads(blob)


class IndexMissing(sqlite3.OperationalError):
    """The index is new or was deleted, so it cannot answer before a refresh."""


def read_note(db: sqlite3.Connection, name: str) -> Any:
    """None if there is no such note."""
    for (value,) in db.execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchall():
        return unpack_small(value)
    return None


def write_note(db: sqlite3.Connection, name: str, value: object) -> None:
    db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, pack_small(value)))


def is_complete(db: sqlite3.Connection) -> bool:
    """Whether a refresh has ever finished. From then on, every transaction leaves the totals right."""
    return bool(read_note(db, "complete"))


@contextmanager
def reading(db: sqlite3.Connection) -> Iterator[None]:
    """Several queries that see one moment."""
    db.execute("BEGIN")
    with db:
        yield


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
        """One file for each set of roots. Other code or other prices give another name, and so a rebuild."""
        package = Path(__file__).parents[1]
        files = [file for name in BUILT_FROM for file in find_files(package / name, ".py", 1)]
        files.append(file_part(str(package / "text.py")))
        price_data = find_spec("genai_prices")
        if price_data and price_data.origin:
            files.append(file_part(price_data.origin))
        code = sorted((file.path, file.size, file.modified) for file in files)
        return cls(folder / f"{_short_hash(roots)}-{_short_hash((code, sys.version, prices))}")

    @property
    def build(self) -> str:
        """Equal for indexes that the same code wrote with the same prices."""
        return self.path.name.partition("-")[2]

    @contextmanager
    def connect(self, may_be_new: bool = False, wait: bool = True) -> Iterator[sqlite3.Connection]:
        try:
            is_new = not self.path.exists()
            if is_new:
                make_private(self.path.parent)
                self.path.touch(0o600)
        except OSError as error:
            raise sqlite3.OperationalError(f"{self.path.parent}: {error.strerror}") from None
        if is_new and not may_be_new:
            raise IndexMissing
        timeout = BUSY_SECONDS if wait else 0
        with closing(sqlite3.connect(self.path, timeout=timeout, isolation_level=None)) as db:
            # Readers are locked out from a writer's first spill.
            db.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; PRAGMA cache_spill = OFF")
            (has_tables,) = db.execute("PRAGMA user_version").fetchone()
            if not has_tables:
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


def _short_hash(value: object) -> str:
    return f"{zlib.crc32(ascii(value).encode()):08x}"
