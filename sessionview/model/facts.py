"""What a parser learns of a part as a whole."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Facts:
    """What a part says of itself."""

    session: str = ""
    """The id of the session that it belongs to. For a subagent, at any depth, that is the top session."""
    subagent: str = ""
    """Empty for a session's main thread."""
    launched_by: str = ""
    """The id of the block that started this subagent, if the part knows it."""
    title: str = ""
    """The title that the agent or the user gave, if any."""
    opening: str = ""
    """The start of the first prompt."""
    cwd: str = ""
    folder: str = ""
    """What to file it under when it has no `cwd`."""
    branch: str = ""
    version: str = ""
    parent: str = ""
    """The session that it was forked from."""
    started: float = 0
    updated: float = 0
    prompts: int = 0
    listed: bool = False
    """It holds a conversation."""
    automated: bool = False
    busy: bool = False
    """It ends in the middle of a turn."""
    anchors: list[str] = field(default_factory=list)
    """Names by which other parts may give this one a title."""
    titles_for: dict[str, str] = field(default_factory=dict)
    """Titles for other parts, by anchor."""
    topic: str = ""
    """The first thing in it that states a task, as plain text. It is the title where none was given."""
    renamed: str = ""
    """The latest title that the user gave it in the agent."""
    worktree: str = ""
    """The directory of the worktree that it worked in, unless that was removed on leaving."""
    continued_in: str = ""
    """The id under which the work went on."""
    exempt: bool = False
    """The agent's clean-up spares it."""
    trivial: bool = False
    """It holds nothing but a built-in command."""
    workflow: str = ""
    """The run that this subagent is part of, as in `Call.workflow`."""
    window: int = 0
    """The size of the model's context window in tokens, where the agent records it."""
    remote: str = ""
    """The URL of its repository's origin, if the agent records it."""

    def values(self) -> tuple[Any, ...]:
        return tuple(vars(self).values())
