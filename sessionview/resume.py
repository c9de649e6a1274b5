"""Handing the terminal over to the agent."""

from __future__ import annotations

import ntpath
import os
import shlex
import shutil
import signal
import sys
from collections.abc import Sequence
from typing import NamedTuple, NoReturn

from sessionview.config import settings_file
from sessionview.history import History
from sessionview.model import Problem, Session
from sessionview.text import clean


class Handover(NamedTuple):
    argv: list[str]
    cwd: str
    environment: dict[str, str]
    """A variable with an empty value is taken away."""

    def as_shell(self) -> str:
        """The directory comes from a transcript, and quoting does not keep a terminal from acting on it."""
        if clean(self.cwd) != self.cwd or not (self.cwd.startswith("/") or ntpath.isabs(self.cwd)):
            raise Problem(f"the session's directory {self.cwd!r} cannot be put in a shell command")
        words = [f"{name}={shlex.quote(value)}" for name, value in self.environment.items() if value]
        words += [f"env -u {name}" for name, value in self.environment.items() if not value]
        return f"cd {shlex.quote(self.cwd)} && {' '.join([*words, shlex.join(self.argv)])}"

    def program(self) -> str:
        """The file to run. It is looked up before changing directory, so that a project cannot supply its own."""
        if found := shutil.which(self.argv[0]):
            return os.path.abspath(found)
        raise Problem(f"'{self.argv[0]}' is not on your PATH; name the command under [resume] in {settings_file()}")

    def run(self) -> NoReturn:
        """Replace this process. No shell is involved."""
        program = self.program()
        inherited = {name: value for name, value in os.environ.items() if name not in self.environment}
        given = {name: value for name, value in self.environment.items() if value}
        sys.stdout.flush()
        # Python ignores these, and an ignored signal stays so across exec.
        for ignored in {"SIGPIPE", "SIGXFSZ"} & set(dir(signal)):
            signal.signal(getattr(signal, ignored), signal.SIG_DFL)
        try:
            os.chdir(self.cwd)
            os.execve(program, self.argv, {**inherited, **given, "PWD": self.cwd})
        except OSError as error:
            raise Problem(f"cannot run {program} in {self.cwd}: {error.strerror}") from None


class Plan(NamedTuple):
    handover: Handover
    doubts: list[str]
    """What the user must agree to first."""
    running: bool


def plan(history: History, session: Session, fork: bool = False, extra: Sequence[str] = ()) -> Plan:
    """How to resume a session. Raises Problem if it cannot be resumed."""
    source = history.source_of(session)
    if source.origin in ("demo", "file"):
        reason = (
            "The demo's sessions are made up" if source.origin == "demo" else "A loose file is in no agent's history"
        )
        raise Problem(f"{reason}, so there is nothing to resume")
    if session.key not in history.sessions:
        raise Problem("the session's file is gone, so there is nothing to resume")
    if not source.is_id(session.id):
        raise Problem(f"cannot resume: '{session.id}' is not a session id")
    if not session.cwd or "\0" in session.cwd:
        raise Problem("cannot resume: the session does not record its directory")
    program, *options = history.settings.resume.get(source.agent, [source.command])
    command = [os.path.expanduser(program), *options]
    environment = source.resume_environment()
    handover = Handover([*command, *source.resume_arguments(session, fork), *extra], session.cwd, environment)
    running = not fork and session.key in history.live()
    doubts = []
    if session.archived:
        doubts.append(
            f"Only the archive holds this session. Its files will be put back in {history.sources[0].folder}."
        )
    if running:
        doubts.append("This session is still running. Resuming it here makes two programs write to one transcript.")
    if environment and source.origin == "flag":
        doubts.append(f"{command[0]} will use {source.root} as its config folder, with any hooks and settings in it.")
    return Plan(handover, doubts, running)


def current_directory() -> str:
    """The home folder stands in for one that was deleted."""
    try:
        return os.getcwd()
    except OSError:
        return os.path.expanduser("~")


def in_existing_directory(plan: Plan) -> Plan:
    """If the session's directory is gone, offer to resume in the current one."""
    if os.path.isdir(plan.handover.cwd) and os.path.isabs(plan.handover.cwd):
        return plan
    here = current_directory()
    doubt = f"The directory {plan.handover.cwd} is gone. The session will resume in {here}, where its tools will run."
    return Plan(plan.handover._replace(cwd=here), [*plan.doubts, doubt], plan.running)
