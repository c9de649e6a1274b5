"""A session as lists show it."""

from __future__ import annotations

from typing import NamedTuple

from sessionview.model.usage import Tokens

TITLE_LENGTH = 200


class Session(NamedTuple):
    """A conversation with its subagents, as lists show it. Its spend leaves out what it inherited."""

    agent: str
    id: str
    source: str
    path: str
    """Empty when only subagents are left of it. It is then not listed, but its spend counts."""
    title: str
    titled: bool
    """The title is more than the first prompt."""
    cwd: str
    project: str
    """Its place in the project tree: its directory or, for a worktree, the repository's."""
    branch: str
    version: str
    parent: str
    started: float
    updated: float
    modified: float
    size: int
    prompts: int
    added: int
    removed: int
    """Lines in the project's own files, less those that a later edit took back."""
    models: tuple[str, ...]
    counts: tuple[int, ...]
    cost: float
    unpriced: tuple[str, ...]
    """The models that `cost` lacks. It is `unknown` for replies whose tokens were not recorded."""
    automated: bool
    archived: bool
    """Only the archive still holds it."""
    busy: bool
    """It ends in the middle of a turn."""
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
    hidden: bool = False
    """The user took it out of lists and search."""
    deleted: bool = False
    """The agent deleted its transcript, and only its prompts remain."""
    named: bool = False
    """Its title is a name that the user gave it here."""
    remote: str = ""
    """The URL of its repository's origin, if the agent records it."""

    @property
    def key(self) -> str:
        return f"{self.agent}:{self.id}"

    @property
    def tokens(self) -> Tokens:
        return Tokens(*self.counts)
