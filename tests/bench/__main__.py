"""Measure the installed command, and the viewer in a pty of 160x45. The results are Markdown. Needs Linux."""

import argparse
import os
import platform
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import platformdirs

from tests.bench import table


def leave_network():
    """Start again in a network namespace that holds nothing. Returns whether this process is in one."""
    if [name for _, name in socket.if_nameindex()] == ["lo"]:
        return True
    if shutil.which("unshare") and not os.environ.get("BENCH_UNSHARED"):
        for flags in "-n", "-rn":
            if not subprocess.run(["unshare", flags, "true"], capture_output=True).returncode:
                os.execvpe("unshare", ["unshare", flags, *sys.orig_argv], {**os.environ, "BENCH_UNSHARED": "1"})
    return "BENCH_UNSHARED" in os.environ


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    cache = platformdirs.user_cache_path("sessionview-bench")
    parser.add_argument("--data", type=Path, default=cache, metavar="DIR", help=f"holds the histories; {cache}")
    parser.add_argument("--only", nargs="+", choices=table.ROWS, metavar="NAME", help=", ".join(table.ROWS))
    parser.add_argument("--runs", type=int, default=5, metavar="N", help="of which the median is reported")
    args = parser.parse_args()
    network = "no network" if leave_network() else "with the network, as `unshare -n` does not work here"
    cores = len(os.sched_getaffinity(0))
    print(f"{cores} cores, Python {platform.python_version()}, warm page cache, {network}. Runs: {args.runs}.\n")
    table.run(args.data, args.only, args.runs)


main()
