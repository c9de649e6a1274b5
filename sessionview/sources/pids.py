"""Other programs' processes, from /proc where there is one and otherwise from `ps`."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

HAS_PROC = os.path.isdir("/proc/self")
PS_SECONDS = 30
"""Running `ps` is too slow for every look at a register, so its answer is kept this long."""


class ProcessInfo(NamedTuple):
    parent: int
    start: str
    """As Claude Code records it: clock ticks since boot, or without /proc the date that `ps` prints."""
    is_zombie: bool


def is_alive(pid: int, start: str = "") -> bool:
    """Whether a process lives. Its `start`, if given, tells it from a later one with the same pid."""
    info = _describe(pid)
    if info is None or info.is_zombie:
        return False
    return not start or start.split() == info.start.split()


def lineage(pid: int) -> Iterator[int]:
    """A process, its parent, and so on up."""
    while info := _describe(pid):
        yield pid
        pid = info.parent


def _describe(pid: int) -> ProcessInfo | None:
    if pid <= 0:
        return None
    if HAS_PROC:
        return _from_proc(pid)
    try:
        os.kill(pid, 0)
    except (OSError, OverflowError):
        return None
    return _from_ps(pid, int(time.monotonic() / PS_SECONDS))


def _from_proc(pid: int) -> ProcessInfo | None:
    try:
        line = Path(f"/proc/{pid}/stat").read_bytes()
    except OSError:
        return None
    # The program's name may hold spaces and brackets. What follows it starts at field 3, and the start is field 22.
    state, parent, *later = line.rpartition(b")")[2].decode().split()
    return ProcessInfo(int(parent), later[17], state == "Z")


@lru_cache(256)
def _from_ps(pid: int, period: int) -> ProcessInfo | None:
    import subprocess

    command = ["/bin/ps", "-o", "stat=", "-o", "ppid=", "-o", "lstart=", "-p", str(pid)]
    environment = {"LC_ALL": "C", "TZ": "UTC"}
    line = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True).stdout
    if not line.strip():
        return None
    state, parent, start = line.split(maxsplit=2)
    return ProcessInfo(int(parent), start, state.startswith("Z"))
