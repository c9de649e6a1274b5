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

from sessionview import tmux
from sessionview.config import settings_file
from sessionview.history import History
from sessionview.model import Problem, Session
from sessionview.sources.archived import ArchiveSource
from sessionview.sources.base import Source
from sessionview.sources.claude.source import WORKTREES
from sessionview.sources.running import running_sessions
from sessionview.text import clean, one_line


class Handover(NamedTuple):
    argv: list[str]
    cwd: str
    environment: dict[str, str]
    """A variable with an empty value is taken away."""

    def as_shell(self) -> str:
        """The directory comes from a transcript, and quoting does not keep a terminal from acting on it."""
        is_absolute = self.cwd.startswith("/") or ntpath.isabs(self.cwd)
        if clean(self.cwd) != self.cwd or not is_absolute:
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
    """Resuming would make a second writer."""
    session: Session
    """The one that is resumed, which may be where the work of the one asked for went on."""
    pane: tmux.TmuxPane | None = None
    """Where it is running, if we can go there."""


def plan(history: History, session: Session, fork: bool = False, extra: Sequence[str] = ()) -> Plan:
    """How to resume a session. Raises Problem if it cannot be resumed."""
    session = _where_work_went_on(history, session)
    _check_resumable(history, session)
    source = history.source_of(session)
    program, *options = history.settings.resume.get(source.agent, [source.command])
    argv = [os.path.expanduser(program), *options, *source.resume_arguments(session, fork), *extra]
    handover = Handover(argv, source.resume_directory(session), source.resume_environment())

    entry = None if fork else running_sessions(history.sources, {session.key: session}).get(session.key)
    if entry and entry.background:
        entry = None
    pane = tmux.pane_of(entry.pid) if entry and entry.in_tmux else None
    running = entry is not None
    return Plan(handover, _doubts(session, source, handover, running), running, session, pane)


def _where_work_went_on(history: History, session: Session) -> Session:
    visited = {session.id}
    while session.continued_in and session.continued_in not in visited:
        visited.add(session.continued_in)
        later = history.sessions.get(f"{session.agent}:{session.continued_in}")
        if not later or later.deleted:
            break
        session = later
    return session


def _check_resumable(history: History, session: Session) -> None:
    if session.deleted:
        raise Problem("Claude Code deleted this session's transcript; only its prompts remain, so it cannot be resumed")
    source = history.source_of(session)
    if source.origin == "demo":
        raise Problem("The demo's sessions are made up, so there is nothing to resume")
    if source.origin == "file":
        raise Problem("A loose file is in no agent's history, so there is nothing to resume")
    if session.key not in history.sessions:
        raise Problem("the session's file is gone, so there is nothing to resume")
    if not source.is_id(session.id):
        raise Problem(f"cannot resume: '{session.id}' is not a session id")
    if not session.cwd or "\0" in session.cwd:
        raise Problem("cannot resume: the session does not record its directory")


def _doubts(session: Session, source: Source, handover: Handover, running: bool) -> list[str]:
    home = source.home if isinstance(source, ArchiveSource) else source
    doubts = []
    if session.continued_in:
        later = one_line(session.continued_in, 8)
        doubts.append(f"The work went on in session {later}, which is gone. This resumes it as it was before that.")
    if session.archived:
        doubts.append(f"Only the archive holds all of this session. Its files will be put back in {home.folder}.")
    if running:
        doubts.append("This session is still running. Resuming it here makes two programs write to one transcript.")
    if handover.environment and home.origin == "flag":
        program = handover.argv[0]
        doubts.append(f"{program} will use {home.root} as its config folder, with any hooks and settings in it.")
    return doubts


def go_to(pane: tmux.TmuxPane) -> Handover | None:
    """Inside tmux, switch to the pane. Outside, return the handover that attaches to it."""
    if tmux.is_inside():
        tmux.switch_to(pane)
        return None
    return Handover(tmux.attach_command(pane), current_directory(), {})


def current_directory() -> str:
    """The home folder stands in for one that was deleted."""
    try:
        return os.getcwd()
    except OSError:
        return os.path.expanduser("~")


def in_existing_directory(plan: Plan) -> Plan:
    """If the session's directory is gone, offer to resume in its repository if it was a worktree, or else here."""
    gone = plan.handover.cwd
    if _exists(gone):
        return plan
    repository = gone.partition(WORKTREES)[0]
    instead = repository if _exists(repository) else current_directory()
    doubt = f"The directory {gone} is gone. The session will resume in {instead}, where its tools will run."
    return plan._replace(handover=plan.handover._replace(cwd=instead), doubts=[*plan.doubts, doubt])


def _exists(directory: str) -> bool:
    return os.path.isabs(directory) and os.path.isdir(directory)
