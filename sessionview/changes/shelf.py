"""Where the texts of files and diffs wait until they are needed. They are most of a session's bytes."""

from __future__ import annotations

import os
import pickle
import weakref
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import Generic, TypeVar, cast

from sessionview.index.database import pack, unpack

KEPT_IN_MEMORY = 1 << 20

T = TypeVar("T")


class Shelf:
    """Compressed, and past a megabyte in a private file that has no name. It goes with the last thing on it."""

    def __init__(self) -> None:
        self.file = SpooledTemporaryFile(KEPT_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self.file.close)

    def put(self, thing: T) -> Shelved[T]:
        start = self.file.seek(0, os.SEEK_END)
        size = self.file.write(pack(pickle.dumps(thing)))
        return Shelved(self, start, size)


@dataclass(slots=True, eq=False)
class Shelved(Generic[T]):
    shelf: Shelf
    start: int
    size: int

    def read(self) -> T:
        self.shelf.file.seek(self.start)
        return cast("T", pickle.loads(unpack(self.shelf.file.read(self.size))))
