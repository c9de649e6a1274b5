"""The things that a conversation is made of."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sessionview.model.diffs import Diff, FileView

Kind = Literal["prompt", "reply", "thinking", "tool", "command", "compaction", "notice", "image"]
Action = Literal["bash", "read", "edit", "search", "todo", "plan", "question", "agent", "skill", "other"]
Sort = Literal[
    "",
    "plan",  # A prompt that hands in a plan, as Markdown.
    "feedback",  # What the user typed when refusing a call. Its text is only those words.
    "answer",  # What the user typed in place of a question's options, or beside them. Likewise.
    "interrupt",
    "message",  # From a teammate or another session.
    "report",  # A background task or agent ended, or a monitor saw something.
    "schedule",  # A scheduled prompt.
    "nudge",  # A hook or the client told the model to go on.
    "hook",  # Anything else that a hook said.
    "recap",
    "pull_request",
    "api_error",
    "attachment",
    "unknown",  # Content of a type that we have not seen.
]
"""What a block is, more exactly than its kind. All but `plan` are notices."""
Mark = Literal["heading", "open", "active", "done", "chosen"]
Span = tuple[int, int]
"""Where a record lies in its part: offset and length in bytes, or what else its source needs to find it."""

UNKNOWN_TOOL = "Unknown tool"
"""The name of a call of which only the result was recorded."""

_CONVERSATION_KINDS = frozenset(("prompt", "reply", "compaction"))
_CONVERSATION_SORTS = frozenset(("feedback", "answer", "interrupt", "message", "report", "schedule", "nudge"))


class Commit(NamedTuple):
    hash: str
    """Abbreviated. Empty when git was quiet."""
    subject: str
    """Empty when neither the command nor its output has it."""
    amends: bool = False
    """It takes the place of the commit before it."""


class Remark(NamedTuple):
    """What a hook said about a call."""

    headline: str
    text: str
    failed: bool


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
    items: Sequence[tuple[Mark, str]] | None = None
    """A checklist, or questions with their options."""
    status: str = ""
    """An outcome in the agent's words, such as `refused`, `exit 2` or `in background`."""
    subagent: str = ""
    inline: bool = False
    """The subagent's records lie amid its parent's."""
    overflow: str = ""
    """The file that holds the whole output, when the record has only its start."""
    viewed: FileView | None = None
    workflow: str = ""
    """The run whose subagents it started. Each of them has this name in its `Facts.workflow`."""
    commits: Sequence[Commit] = ()
    remarks: Sequence[Remark] = ()
    routine: Sequence[str] = ()
    """The names of arguments that are plumbing, such as time limits. They are searched, but not drawn."""
    exit_unknown: bool = False
    """A command's exit code was not recorded, so it is not known to have succeeded."""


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
    sort: Sort = ""
    pull_request: str = ""
    """The address of the pull request that this call opened, or that this notice links. Several may name the same."""

    @property
    def is_users_words(self) -> bool:
        """Its text is what the user said: a prompt, a slash command with arguments, a refusal's reason or an answer."""
        if self.kind == "command":
            return self.text.startswith("/") and " " in self.text
        return self.kind == "prompt" or self.sort in ("feedback", "answer")

    @property
    def is_conversation(self) -> bool:
        """It stays in view when only the conversation is shown: what was said, and whatever else caused a reply."""
        if self.kind == "command":
            return self.text.startswith("/")
        return self.kind in _CONVERSATION_KINDS or self.sort in _CONVERSATION_SORTS


class McpTool(NamedTuple):
    server: str
    tool: str


def mcp_tool(name: str) -> McpTool | None:
    """The two halves of a name of the form `mcp__server__tool`. None for a built-in tool."""
    if not name.startswith("mcp__"):
        return None
    server, _, tool = name.removeprefix("mcp__").partition("__")
    return McpTool(server, tool)
