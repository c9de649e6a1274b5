"""`sessionview resume`: go back into a session."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from sessionview import archive, resume
from sessionview.cli.asking import agree_to, confirm
from sessionview.cli.targets import session_for
from sessionview.history import History
from sessionview.model import Problem


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Arguments after -- go to the agent."
    parser.add_argument("target", metavar="ID")
    parser.add_argument("--fork", action="store_true", help="resume as a new session")
    parser.add_argument("--print", action="store_true", help="write the shell command instead of running it")
    parser.add_argument("-y", "--yes", action="store_true", help="agree to what would be asked")


def run(history: History, args: Namespace) -> int:
    plan = resume.plan(history, session_for(history, args.target), args.fork, args.extra)
    if args.print:
        if plan.session.archived:
            raise Problem("only the archive holds all of this session; resume without --print puts it back")
        print(plan.handover.as_shell())
        return 0
    if plan.pane and not args.yes and sys.stdin.isatty():
        question = f"This session is running in tmux pane {plan.pane.name}.\nGo there?"
        if confirm(question, default=True):
            attach = resume.go_to(plan.pane)
            return _hand_over(history, attach) if attach else 0
    plan = resume.in_existing_directory(plan)
    plan.handover.program()
    if plan.doubts and not args.yes and not agree_to(_warning(plan), "Resume?"):
        return 1
    if plan.session.archived:
        archive.restore(history, plan.session)
    return _hand_over(history, plan.handover)


def _warning(plan: resume.Plan) -> str:
    sentences = list(plan.doubts)
    if plan.pane:
        sentences.append(f"It is in tmux pane {plan.pane.name}.")
    if plan.running:
        sentences.append("With --fork it goes on in a copy.")
    return " ".join(sentences)


def _hand_over(history: History, handover: resume.Handover) -> int:
    history.close()
    return handover.run()
