"""Where a running session stands."""

from __future__ import annotations

from typing import Literal, NamedTuple

State = Literal["working", "blocked", "idle"]


class Status(NamedTuple):
    state: State
    on: str = ""
    """What it works on or is blocked on, such as a command or a question. One clean line."""
    since: float = 0
    """When it came into this state, if that is known."""


class Registration(NamedTuple):
    """What an agent's register says of a session that has a live process."""

    state: State | None = None
    """None if the register does not say."""
    since: float = 0
    waits_for: str = ""
    """What blocks it, in the agent's words."""
    pid: int = 0
    in_tmux: bool = False
    background: bool = False
    """It has no terminal of its own. Resuming attaches to it."""
