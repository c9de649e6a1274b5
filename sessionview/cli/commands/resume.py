"""`sessionview resume`: go back into a session."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from sessionview import archive, resume
from sessionview.cli.targets import session_for
from sessionview.history import History
from sessionview.model import Problem
from sessionview.text import clean


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Arguments after -- go to the agent."
    parser.add_argument("target", metavar="ID")
    parser.add_argument("--fork", action="store_true", help="resume as a new session")
    parser.add_argument("--print", action="store_true", help="write the shell command instead of running it")
    parser.add_argument("-y", "--yes", action="store_true", help="agree to what would be asked")


def run(history: History, args: Namespace) -> int:
    session = session_for(history, args.target)
    plan = resume.plan(history, session, args.fork, args.extra)
    if args.print:
        if session.archived:
            raise Problem("only the archive holds this session; resume without --print puts it back")
        print(plan.handover.as_shell())
        return 0
    plan = resume.in_existing_directory(plan)
    plan.handover.program()
    if plan.doubts and not args.yes:
        doubts = clean(" ".join(plan.doubts)) + " With --fork it goes on in a copy." * plan.running
        if not sys.stdin.isatty():
            raise Problem(f"{doubts} Pass --yes to go ahead.")
        print(f"{doubts}\nResume? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            return 1
    if session.archived:
        archive.restore(history, session)
    history.close()
    return plan.handover.run()
