"""Where the texts of files and diffs wait until they are needed. They are most of a session's bytes."""

from __future__ import annotations

import os
import pickle
import weakref
from collections.abc import Hashable
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO, Generic, Protocol, TypeVar, cast

from sessionview.index.database import pack, unpack

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


class Shelved(Hashable, Protocol[T_co]):
    def read(self) -> T_co:
        """The thing, which must not be altered."""


class Shelf:
    """In memory until it is told to spill. Its file goes with the last thing that is in it."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None

    def spill(self) -> None:
        """From now on, compress things into a private file that has no name."""
        if not self._file:
            self._file = TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)

    def put(self, thing: T) -> Shelved[T]:
        if not self._file:
            return _Held(thing)
        start = self._file.seek(0, os.SEEK_END)
        size = self._file.write(pack(pickle.dumps(thing)))
        return _Spilled(self, start, size)

    def bytes_at(self, start: int, size: int) -> bytes:
        assert self._file, "only what was spilled has a place"
        self._file.seek(start)
        return self._file.read(size)


@dataclass(slots=True, eq=False)
class _Held(Generic[T]):
    thing: T

    def read(self) -> T:
        return self.thing


@dataclass(slots=True, eq=False)
class _Spilled(Generic[T]):
    shelf: Shelf
    start: int
    size: int

    def read(self) -> T:
        return cast("T", pickle.loads(unpack(self.shelf.bytes_at(self.start, self.size))))
