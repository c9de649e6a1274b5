"""What a program and its helpers consume, read from /proc."""

import os
import re
import time
from pathlib import Path

from tests.terminal import descendants, status_of, until

CPU_TICK_FIELDS = slice(11, 15)


def cpu_seconds(pid):
    """Of a process and all that it started."""
    ticks = sum(int(field) for member in [pid, *descendants(pid)] for field in status_of(member)[CPU_TICK_FIELDS])
    return ticks / os.sysconf("SC_CLK_TCK")


def peak_mb(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e6


def rest(terminal):
    """Wait until the program in a terminal, and its helpers, have nothing left to do."""

    def is_resting():
        before = cpu_seconds(terminal.process.pid)
        time.sleep(0.15)
        terminal.settle(0)
        return cpu_seconds(terminal.process.pid) - before < 0.015

    until(is_resting, timeout=120)
