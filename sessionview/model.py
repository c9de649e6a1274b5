"""What every agent's history is translated into. No agent's field names appear past this point."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, Literal, NamedTuple

Kind = Literal["prompt", "reply", "thinking", "tool", "command", "compaction", "notice", "image"]
Action = Literal["bash", "read", "edit", "search", "todo", "plan", "question", "agent", "skill", "other"]
Mark = Literal["heading", "open", "active", "done", "chosen"]
Span = tuple[int, int]
"""Where a record lies in its part: offset and length in bytes, or what else its source needs to find it."""

DAY = 86400
_SIGN = itemgetter(slice(1))


class Problem(Exception):
    """Something that the user can act on, said in one line."""


class Hunk(NamedTuple):
    """Lines that start with a space, `-`, `+` or a backslash. Starts are None where the place is unknown."""

    old_start: int | None
    new_start: int | None
    lines: list[str]


def split_lines(text: str) -> list[str]:
    """Split at line feeds only: `str.splitlines` also cuts at separators that are ordinary text here."""
    return text.removesuffix("\n").split("\n") if text else []


@dataclass(slots=True)
class Diff:
    """A change to one file: the hunks that the agent recorded, or else pairs of old and new text."""

    path: str
    recorded: list[Hunk] | None = None
    replaced: list[tuple[str, str]] = field(default_factory=list)
    whole: bool = False
    """The replaced texts are whole files, so their line numbers are known."""

    @property
    def hunks(self) -> list[Hunk]:
        if self.recorded is None:
            self.recorded = [hunk for old, new in self.replaced for hunk in self._compare(old, new)]
        return self.recorded

    @property
    def counts(self) -> tuple[int, int]:
        """Lines added and removed."""
        if self.recorded is None and len(self.replaced) == 1 and not self.replaced[0][0]:
            created = self.replaced[0][1]
            return created.count("\n") + (created[-1:] not in "\n"), 0
        signs = "".join(["".join(map(_SIGN, hunk.lines)) for hunk in self.hunks])
        return signs.count("+"), signs.count("-")

    def unified(self) -> str:
        rows = [f"--- {self.path}", f"+++ {self.path}"]
        for old_start, new_start, lines in self.hunks:
            old, new = (sum(not line.startswith((sign, "\\")) for line in lines) for sign in "+-")
            rows += [f"@@ -{old_start or min(old, 1)},{old} +{new_start or min(new, 1)},{new} @@", *lines]
        return "\n".join(rows) + "\n"

    def _compare(self, before: str, after: str) -> Iterator[Hunk]:
        old, new = split_lines(before), split_lines(after)
        if not old:
            yield self._hunk(0, 1, ["+" + line for line in new])
            return
        from difflib import SequenceMatcher

        for group in SequenceMatcher(None, old, new).get_grouped_opcodes():
            lines = []
            for tag, old_from, old_to, new_from, new_to in group:
                lines += [(" " if tag == "equal" else "-") + line for line in old[old_from:old_to]]
                if tag != "equal":
                    lines += ["+" + line for line in new[new_from:new_to]]
            yield self._hunk(group[0][1] + 1, group[0][3] + 1, lines)

    def _hunk(self, old_start: int, new_start: int, lines: list[str]) -> Hunk:
        return Hunk(old_start, new_start, lines) if self.whole else Hunk(None, None, lines)


@dataclass(slots=True)
class Call:
    """A tool call with its result. Its target (command, path, pattern, task) is the text of its block."""

    name: str
    action: Action = "other"
    input: Any = None
    output: str | None = None
    """None until the result arrives."""
    note: str = ""
    """A few words beside the target: what a command is for, or a subagent's type."""
    body: str = ""
    """Markdown that the call carries: a plan, or the instructions to a subagent."""
    diffs: list[Diff] | None = None
    items: list[tuple[Mark, str]] | None = None
    """A checklist, or questions with their options."""
    status: str = ""
    """An outcome in the agent's words, such as `refused`, `exit 2` or `in background`."""
    subagent: str = ""
    inline: bool = False
    """The subagent's records lie amid its parent's."""
    overflow: str = ""
    """The file that holds the whole output, when the record has only its start."""


@dataclass(slots=True)
class Image:
    media_type: str = ""
    data: str = ""
    """Base64."""
    url: str = ""


@dataclass(slots=True)
class Block:
    """One thing to read. A later record may complete it, so it is identified by `id`, not by position."""

    id: str
    kind: Kind
    time: float
    text: str
    """A notice or a compaction has its headline on the first line and Markdown below."""
    spans: list[Span]
    """The records that it was made from."""
    node: str = ""
    """What a rewind undoes: the block is abandoned when its parser lists this node."""
    call: Call | None = None
    """Present on tool calls, on commands (for their output) and on a subagent's report."""
    image: Image | None = None
    key: str = ""
    """Equal in all copies of the block, where `id` is not. Ids and keys are unique beyond their session."""
    thread: str = ""
    """The subagent that it belongs to, when that is stored amid its parent's records."""
    failed: bool = False
    inherited: bool = False
    abandoned: bool = False


class Usage(NamedTuple):
    """What one request to a model consumed. The five token classes do not overlap."""

    key: str
    """Equal in all copies of the request, and different for any other request in any session."""
    time: float
    model: str
    input: int
    output: int
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    web_searches: int = 0
    premium: float = 1.0
    """The factor on token prices for fast mode or a chosen region."""
    inherited: bool = False
    message: str = ""
    """What a side thread's replay of this reply shares with it."""
    side: bool = False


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

    def values(self) -> tuple[Any, ...]:
        return tuple(vars(self).values())


class Tokens(NamedTuple):
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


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
    """Its place in the project tree."""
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
    models: tuple[str, ...]
    counts: tuple[int, ...]
    cost: float
    unpriced: tuple[str, ...]
    automated: bool
    archived: bool
    """Only the archive still holds it."""
    busy: bool

    @property
    def key(self) -> str:
        return f"{self.agent}:{self.id}"

    @property
    def tokens(self) -> Tokens:
        return Tokens(*self.counts)
