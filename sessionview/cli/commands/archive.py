"""`sessionview archive`: keep copies that outlive the agent's clean-up."""

from __future__ import annotations

import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from sessionview import archive
from sessionview.archive import Progress
from sessionview.cli.asking import agree_to
from sessionview.history import History, archive_folder
from sessionview.model import Problem, Session
from sessionview.render import words
from sessionview.text import one_line

BAR_WIDTH = 24
REDRAW_SECONDS = 0.1


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="only these sessions")
    parser.add_argument("--remove", action="store_true", help="take these sessions out of the archive")
    parser.add_argument("-y", "--yes", action="store_true", help="remove even what exists nowhere else")
    parser.add_argument("--on", action="store_true", help="also let the viewer archive in the background")
    parser.add_argument("--off", action="store_true", help="stop the viewer doing so")


def run(history: History, args: Namespace) -> int:
    named = list(dict.fromkeys(history.find(prefix) for prefix in args.ids))
    if args.off and (args.on or named):
        raise Problem("--off goes alone")
    for session in named:
        archive.check_can_hold(history, session)
    if args.remove:
        return _remove(history, named, args.yes)
    if args.off:
        archive.turn_off(history)
        print(f"The viewer no longer archives in the background. What is in {_place()} stays.")
        return 0
    if args.on:
        archive.turn_on(history)
    print(_copy(history, named))
    return 0


def _place() -> str:
    return words.short_path(str(archive_folder()))


def _remove(history: History, sessions: list[Session], agreed: bool) -> int:
    if not sessions:
        raise Problem("--remove needs the ids of the sessions to remove")
    if missing := [session.id for session in sessions if not archive.holds(history, session)]:
        raise Problem(f"the archive does not hold {', '.join(missing)}")
    if not agreed and not _may_destroy(history, sessions):
        return 1
    for session in sessions:
        archive.remove(history, session)
    print(f"Removed {words.counted(len(sessions), 'session')} from {_place()}.")
    return 0


def _may_destroy(history: History, sessions: list[Session]) -> bool:
    warnings = []
    for session in sessions:
        if loss := archive.only_here(history, session):
            warnings.append(f'{session.id[:8]} "{one_line(session.title, 60)}": {loss}')
    return not warnings or agree_to(" ".join(warnings), "Delete for good?")


def _copy(history: History, named: list[Session]) -> str:
    if named:
        runs = [_follow(archive.copy_all(history, session)) for session in named]
    else:
        runs = [_follow(archive.copy_all(history))]
    said = f"Nothing new for {_place()}."
    if sessions := sum(run.sessions for run in runs):
        size = words.size(sum(run.done for run in runs))
        said = f"Archived {words.counted(sessions, 'session')} ({size}) in {_place()}."
    if archive.is_on(history):
        return f"{said} The viewer keeps it up to date."
    return said if named else f"{said} With --on, the viewer keeps it up to date."


def _follow(steps: Iterator[Progress]) -> Progress:
    """Run to the end, with a bar if there is a terminal to draw it on."""
    progress = Progress(0, 0, 0)
    drawn = 0.0
    try:
        for progress in steps:
            if sys.stderr.isatty() and time.monotonic() - drawn > REDRAW_SECONDS:
                drawn = time.monotonic()
                filled = BAR_WIDTH * progress.done // max(progress.total, 1)
                bar = "━" * filled + "╌" * (BAR_WIDTH - filled)
                _draw(f"Archiving {bar} {words.size(progress.done)} of {words.size(progress.total)}")
    finally:
        if drawn:
            _draw("")
    return progress


def _draw(line: str) -> None:
    print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)
