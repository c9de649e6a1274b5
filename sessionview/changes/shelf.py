"""Where the texts of files and edits wait to be played. They are most of a session's bytes, and are seldom needed."""

from __future__ import annotations

import os
import weakref
from tempfile import SpooledTemporaryFile
from typing import Any, NamedTuple

from sessionview.index.database import pack, unpack

KEPT_IN_MEMORY = 4 << 20


class Shelf:
    """Compressed, and past a few megabytes in a private file that has no name. It goes with the last thing on it."""

    def __init__(self) -> None:
        self.file = SpooledTemporaryFile(KEPT_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self.file.close)

    def put(self, data: Any) -> Shelved:
        start = self.file.seek(0, os.SEEK_END)
        return Shelved(self, start, self.file.write(pack(data)))


class Shelved(NamedTuple):
    shelf: Shelf
    start: int
    size: int

    def read(self) -> Any:
        self.shelf.file.seek(self.start)
        return unpack(self.shelf.file.read(self.size))
