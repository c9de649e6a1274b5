"""`sessionview archive`: keep copies that outlive the agent's clean-up."""

from __future__ import annotations

import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from sessionview import archive
from sessionview.archive import Progress
from sessionview.archive.holdings import check_can_hold
from sessionview.history import History, archive_folder
from sessionview.model import Problem, Session
from sessionview.render import words

BAR_WIDTH = 24
REDRAW_SECONDS = 0.1


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="only these sessions")
    parser.add_argument("--remove", action="store_true", help="take these sessions out of the archive")
    parser.add_argument("--on", action="store_true", help="also let the viewer archive in the background")
    parser.add_argument("--off", action="store_true", help="stop the viewer doing so")


def run(history: History, args: Namespace) -> int:
    named = list(dict.fromkeys(history.find(prefix) for prefix in args.ids))
    if args.off and (args.on or named):
        raise Problem("--off goes alone")
    for session in named:
        check_can_hold(history, session)
    if args.remove:
        print(_remove(history, named))
    elif args.off:
        archive.turn_off(history)
        print(f"The viewer no longer archives in the background. What is in {_place()} stays.")
    else:
        if args.on:
            archive.turn_on(history)
        print(_copy(history, named))
    return 0


def _place() -> str:
    return words.short_path(str(archive_folder()))


def _remove(history: History, sessions: list[Session]) -> str:
    if not sessions:
        raise Problem("--remove needs the ids of the sessions to remove")
    if missing := [session.id for session in sessions if not archive.holds(history, session)]:
        raise Problem(f"the archive does not hold {', '.join(missing)}")
    for session in sessions:
        archive.remove(history, session)
    return f"Removed {words.counted(len(sessions), 'session')} from {_place()}."


def _copy(history: History, named: list[Session]) -> str:
    runs = [_follow(archive.copy_all(history, only)) for only in named] or [_follow(archive.copy_all(history))]
    sessions, size = sum(run.sessions for run in runs), sum(run.done for run in runs)
    said = f"Archived {words.counted(sessions, 'session')} ({words.size(size)}) in" if sessions else "Nothing new for"
    if archive.is_on(history):
        return f"{said} {_place()}. The viewer keeps it up to date."
    return f"{said} {_place()}." + " With --on, the viewer keeps it up to date." * (not named)


def _follow(steps: Iterator[Progress]) -> Progress:
    """Run to the end, with a bar if there is a terminal to draw it on."""
    progress, drawn = Progress(0, 0, 0), 0.0
    try:
        for progress in steps:
            if sys.stderr.isatty() and time.monotonic() - drawn > REDRAW_SECONDS:
                drawn, filled = time.monotonic(), BAR_WIDTH * progress.done // max(progress.total, 1)
                bar = "━" * filled + "╌" * (BAR_WIDTH - filled)
                _draw(f"Archiving {bar} {words.size(progress.done)} of {words.size(progress.total)}")
    finally:
        if drawn:
            _draw("")
    return progress


def _draw(line: str) -> None:
    print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)
