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

from tests.bench import scale, table, tour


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
    parser.add_argument("part", nargs="?", choices=("table", "tour", "scale"), default="table")
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help="for tour: " + ", ".join(tour.SHAPES))
    parser.add_argument("--data", type=Path, default=cache, metavar="DIR", help=f"holds the histories; {cache}")
    parser.add_argument("--only", nargs="+", choices=table.ROWS, metavar="NAME", help="for table: %(choices)s")
    parser.add_argument("--size", type=int, default=400, metavar="MB", help="for scale: the smaller history; 400")
    parser.add_argument("--runs", type=int, metavar="N", help="to take the median of; 5, or for tour 1")
    args = parser.parse_intermixed_args()
    if unknown := set(args.shapes).difference(tour.SHAPES if args.part == "tour" else ()):
        parser.error(f"{args.part} has no shape {', '.join(unknown)}")
    runs = args.runs or (1 if args.part == "tour" else 5)
    network = "no network" if leave_network() else "with the network, as `unshare -n` does not work here"
    cores = len(os.sched_getaffinity(0))
    print(f"{cores} cores, Python {platform.python_version()}, warm page cache, {network}. Runs: {runs}.\n")
    part, choice = {"table": (table, args.only), "tour": (tour, args.shapes), "scale": (scale, args.size)}[args.part]
    part.run(args.data, choice, runs)


main()
