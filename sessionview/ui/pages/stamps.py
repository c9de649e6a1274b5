"""Telling that a file has changed, for the pages that follow one."""

from __future__ import annotations

import os
from pathlib import Path


def file_stamp(path: str | Path) -> tuple[int, int] | None:
    """Changes whenever the file does."""
    try:
        stat = os.stat(path)
    except OSError:
        return None
    return stat.st_mtime_ns, stat.st_size
