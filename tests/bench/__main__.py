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

from tests.bench import histories, scale, targets, tour


def leave_network():
    """Start again in a network namespace that holds nothing. Returns whether this process is in one."""
    if [name for _, name in socket.if_nameindex()] == ["lo"]:
        return True
    if shutil.which("unshare") and not os.environ.get("BENCH_UNSHARED"):
        for flags in "-n", "-rn":
            if not subprocess.run(["unshare", flags, "true"], capture_output=True).returncode:
                os.execvpe("unshare", ["unshare", flags, *sys.orig_argv], {**os.environ, "BENCH_UNSHARED": "1"})
    return "BENCH_UNSHARED" in os.environ


def arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    cache = platformdirs.user_cache_path("sessionview-bench")
    add = parser.add_argument
    add("part", nargs="?", choices=("targets", "tour", "scale"), default="targets")
    add("shapes", nargs="*", metavar="SHAPE", help="for tour: " + ", ".join(tour.SHAPES))
    add(
        "--history",
        nargs="+",
        metavar="NAME|DIR",
        help=f"for targets: {', '.join(targets.NAMED_HISTORIES)}, or any home or Claude config folder; all three",
    )
    add("--only", nargs="+", choices=[*targets.ROWS, targets.RANKING], metavar="ROW", help="for targets: %(choices)s")
    add("--size", type=int, default=400, metavar="MB", help="for scale: the smaller history; 400")
    add("--runs", type=int, metavar="N", help="to take the median of; 3, or for tour 1")
    add("--data", type=Path, default=cache, metavar="DIR", help=f"holds the generated histories; {cache}")
    args = parser.parse_intermixed_args()
    if unknown := set(args.shapes).difference(tour.SHAPES if args.part == "tour" else ()):
        parser.error(f"{args.part} has no shape {', '.join(unknown)}")
    for name in args.history or ():
        if name not in targets.NAMED_HISTORIES and not histories.stores(Path(name)):
            parser.error(f"{name} holds no agent's history")
    return args


def main():
    args = arguments()
    runs = args.runs or (1 if args.part == "tour" else 3)
    network = "no network" if leave_network() else "with the network, as `unshare -n` does not work here"
    cores = len(os.sched_getaffinity(0))
    print(f"{cores} cores, Python {platform.python_version()}, warm page cache, {network}. Runs: {runs}.\n")
    if args.part == "tour":
        tour.run(args.data, args.shapes, runs)
    elif args.part == "scale":
        scale.run(args.data, args.size, runs)
    elif not targets.run(args.data, os.environ.get("SESSIONVIEW_SAMPLES"), args.history, args.only, runs):
        sys.exit("Some rows could not be measured.")


main()
