"""Where a running session stands."""

from __future__ import annotations

from typing import Literal, NamedTuple

State = Literal["working", "blocked", "idle"]


class Status(NamedTuple):
    state: State
    on: str = ""
    """What it works on or is blocked on, such as a command or a question."""
    since: float = 0
    """When it came into this state, if that is known."""
