"""The tmux pane in which a process runs, on the server that a `tmux` command would reach from here."""

from __future__ import annotations

import os
import subprocess
from typing import NamedTuple

from sessionview.model import Problem
from sessionview.sources.pids import lineage
from sessionview.text import one_line

TIMEOUT_SECONDS = 2
_FORMAT = "#{pane_pid} #{pane_id} #{session_id} #{window_id} #{session_name}:#{window_index}.#{pane_index}"


class TmuxPane(NamedTuple):
    pid: int
    """Of the first process in it."""
    id: str
    session_id: str
    window_id: str
    name: str
    """As tmux shows it, such as `work:2.0`."""

    @property
    def target(self) -> str:
        return f"{self.session_id}:{self.window_id}.{self.id}"


def is_inside() -> bool:
    return bool(os.environ.get("TMUX"))


def pane_of(pid: int) -> TmuxPane | None:
    """The pane whose first process is this one or an ancestor. None if there is none, or if we are in it ourselves.

    The name that an agent records is no proof: every server has a pane `%0`.
    """
    try:
        panes = _panes()
    except Problem:
        return None
    ancestors = set(lineage(pid))
    ours = _own_sessions(panes)
    holders = [pane for pane in panes if pane.pid in ancestors and not _is_own(pane)]
    # A window can be in several sessions.
    return max(holders, key=lambda pane: pane.session_id in ours, default=None)


def switch_to(pane: TmuxPane) -> None:
    """From inside tmux, show a pane."""
    if pane.session_id in _own_sessions(_panes()):
        run(*_selecting(pane))
    else:
        run(*_selecting(pane), ";", "switch-client", "-t", pane.session_id)


def attach_command(pane: TmuxPane) -> list[str]:
    """From outside tmux, what shows a pane."""
    return ["tmux", *_selecting(pane), ";", "attach-session", "-t", pane.session_id]


def _selecting(pane: TmuxPane) -> list[str]:
    return ["select-window", "-t", pane.target, ";", "select-pane", "-t", pane.target]


def _is_own(pane: TmuxPane) -> bool:
    return is_inside() and pane.id == os.environ.get("TMUX_PANE")


def _own_sessions(panes: list[TmuxPane]) -> set[str]:
    return {pane.session_id for pane in panes if _is_own(pane)}


def _panes() -> list[TmuxPane]:
    panes = []
    for line in run("list-panes", "-a", "-F", _FORMAT).split("\n"):
        if line:
            pid, pane_id, session_id, window_id, name = line.split(" ", 4)
            panes.append(TmuxPane(int(pid), pane_id, session_id, window_id, one_line(name)))
    return panes


def run(*arguments: str) -> str:
    """What a tmux command prints."""
    command = ["tmux", *arguments]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=TIMEOUT_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Problem(f"cannot run tmux: {error}") from None
    if done.returncode:
        raise Problem(f"tmux: {one_line(done.stderr)}")
    return done.stdout
