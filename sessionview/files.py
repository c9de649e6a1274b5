"""Writing files that are private, and whole or not there at all."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path, overwrite: bool = True) -> Iterator[BinaryIO]:
    """A draft that takes the path's place once it is written. Without `overwrite`, a taken name is FileExistsError."""
    from tempfile import mkstemp

    descriptor, draft = mkstemp(prefix=".sessionview-", dir=path.parent)
    try:
        with open(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        if not overwrite:
            # Claiming the name fails if it is taken, and unlike a hard link it works on every file system.
            path.touch(0o600, exist_ok=False)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
