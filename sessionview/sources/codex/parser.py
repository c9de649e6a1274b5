"""Codex's records into blocks, usage and facts.

Nearly everything is recorded twice: as a response item, which is the model's view, and as an event, which is the
user's. Prose comes from the events and calls from the response items. See `tools` and `events` for the calls.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Set
from pathlib import Path
from typing import NamedTuple

from sessionview.model import Facts, Span, Tokens
from sessionview.sources import calls
from sessionview.sources.claude.wrappers import tagged
from sessionview.sources.codex.dialogue import Dialogue
from sessionview.sources.codex.events import Witness
from sessionview.sources.codex.files import Rollout, Story, base_of, meta_in, thread_names
from sessionview.sources.codex.tools import ARGUMENTS, TOOLS, Activity
from sessionview.sources.codex.usage import Meter
from sessionview.sources.fields import Record, count, joined, mapping, moment, string
from sessionview.sources.turns import TurnParser, own_title

COPY_SECONDS = 2
"""An old fork's copy of its parent is written within this time."""
WORKTREES = "/.codex/worktrees/"

REPEATED_ITEMS = frozenset(
    {"WebSearch", "ImageView", "ImageGeneration", "DynamicToolCall", "CollabAgentToolCall", "FunctionCallOutput"}
    | {"Extension", "ContextCompaction", "HookPrompt"}
)
"""These repeat a call, a `compacted` line or a message to the model, which is shown instead."""
SILENT_RESPONSES = frozenset(("reasoning", "ghost_snapshot", "compaction", "additional_tools"))

_CREDENTIALS = re.compile(r"\A(https?://)[^/@]*@")


class NodeStart(NamedTuple):
    file: str
    ordinal: int


class CodexParser(TurnParser):
    tools = TOOLS
    arguments = ARGUMENTS

    def __init__(self, root: Path, story: Story) -> None:
        self.own = story.files[-1].session
        super().__init__(Facts(story.top or self.own, self.own if story.top else "", folder="Codex"))
        self.root = root
        self.ends = story.ends
        self.activity = Activity(self)
        self.witness = Witness(self.activity)
        self.dialogue = Dialogue(self, self.activity.team)
        self.meter = Meter()
        self.places: dict[str, NodeStart] = {}
        """Where each node starts."""
        self.names: list[str] = []
        """The names that events gave the thread."""
        self.named_turns = False
        self.delegated = False
        """It is a subagent's thread, whether or not its parent is there."""
        # Of the file in hand:
        self.file = ""
        self.opened_at: float | None = None
        self.ordinal = 0
        self.own_from = 0
        self.foreign = False
        self.past_fork = False

    def move_to(self, file: Rollout) -> None:
        if file.id == self.file:
            return
        self.file = file.id
        self.opened_at = None
        self.own_from = 0
        self.past_fork = False
        self.foreign = file.session != self.own
        self.inherited = self.foreign
        self.enter(file.id)

    def holds_output(self) -> bool:
        return super().holds_output() or self.activity.holds_output()

    def is_record(self, value: Record) -> bool:
        return "payload" in value and "timestamp" in value

    def abandoned(self) -> Set[str]:
        left = (node for node, place in self.places.items() if place.ordinal >= self.ends.get(place.file, 0))
        return self.undone.union(left)

    def describe(self, facts: Facts) -> None:
        """Codex names a thread itself and does not mark a user's name, so a name that replaces another is one."""
        names = thread_names(self.root).get(self.own) or self.names
        if names:
            facts.title = own_title(names[-1], facts.opening)
            facts.renamed = facts.title if len(set(names)) > 1 else ""
        if WORKTREES in facts.cwd:
            facts.worktree = facts.cwd

    @property
    def in_parents_copy(self) -> bool:
        """A subagent may start with a copy of its parent, which is not shown."""
        return self.inherited and self.delegated

    def feed(self, record: Record, span: Span) -> None:
        kind = record.get("type")
        payload = mapping(record.get("payload"))
        self.span = span
        self.time = moment(record.get("timestamp")) or self.time
        self.ordinal = count(record.get("ordinal"))
        if self.foreign and self.ordinal >= self.ends[self.file]:
            self.past_fork = True
        elif kind in ("session_meta", None):
            self._header(meta_in(record))
        elif self.ordinal < self.own_from:
            return
        elif kind == "event_msg":
            self._event(payload)
        elif kind == "turn_context":
            self._settings(payload)
        elif self.in_parents_copy:
            return
        elif kind == "response_item":
            self._response(payload)
        elif kind == "token_usage_record":
            name = f"{string(payload.get('response_id'))}:{self.serial}"
            self._spend(string(payload.get("model")), self.meter.of_request(payload), name)
        elif kind == "compacted":
            self.dialogue.compacted(payload)
        elif "payload" not in record:
            self._bare(record)

    def _header(self, meta: Record) -> None:
        """It is repeated on resuming, and the copy that starts a fork has the parent's."""
        if not meta:
            return
        if self.opened_at is not None:
            if self.inherited and not self.serial:
                self.enter(string(meta.get("id")))
            return
        self.opened_at = self.time
        self._introduce(meta)
        parent = string(meta.get("forked_from_id"))
        has_base = bool(base_of(meta).file)
        self.own_from = count(meta.get("subagent_history_start_ordinal"))
        if has_base:
            self.meter.total = None
        elif not self.facts.listed:
            self.meter.total = Tokens()
        if parent and not self.foreign and not self.delegated:
            self.facts.parent = parent
        if parent and not has_base and not self.own_from:
            self.inherited = True
            self.enter(parent)

    def _introduce(self, meta: Record) -> None:
        facts = self.facts
        git = mapping(meta.get("git"))
        facts.cwd = string(meta.get("cwd"))
        facts.version = string(meta.get("cli_version"))
        facts.branch = string(git.get("branch"))
        facts.remote = _CREDENTIALS.sub(r"\1", string(git.get("repository_url")))
        self.delegated = bool(facts.subagent) or "subagent" in mapping(meta.get("source"))
        facts.automated = self.delegated or meta.get("originator") == "codex_exec"

    def _settings(self, settings: Record) -> None:
        self.meter.configure(settings)
        self.moved_to = string(settings.get("cwd")) or self.moved_to
        self.facts.cwd = self.facts.cwd or self.moved_to

    def _event(self, event: Record) -> None:
        kind = string(event.get("type"))
        if kind == "task_started" or (kind == "user_message" and not self.named_turns):
            self._enter_turn(string(event.get("turn_id")))
        if kind == "token_count":
            self._token_count(mapping(event.get("info")))
        elif kind == "thread_settings_applied":
            self._settings(mapping(event.get("thread_settings")))
        elif kind in EVENTS and not self.in_parents_copy:
            EVENTS[kind](self, event)

    def _enter_turn(self, name: str) -> None:
        """Nothing marks the end of an old fork's copy, but turn ids sort by age along with session ids."""
        if self.inherited and not self.foreign:
            if _is_timed(name):
                self.inherited = name < self.own
            else:
                self.inherited = self.time < (self.opened_at or 0) + COPY_SECONDS
            if not self.inherited:
                self.enter(self.own)
        if len(name) >= len(self.own) and name != self.scope:
            self.named_turns = True
            self.enter(name)

    def _mark(self) -> None:
        """Start a node here, where a later file may cut the conversation."""
        self.node = f"{self.file}:{self.span[0]}"
        self.places[self.node] = NodeStart(self.file, self.ordinal)

    def _turn_started(self, event: Record) -> None:
        self._mark()
        self.dialogue.start_turn()
        self.facts.window = count(event.get("model_context_window")) or self.facts.window

    def _turn_completed(self, event: Record) -> None:
        self.activity.end_turn()
        self.facts.busy = False
        if error := event.get("error"):
            self.dialogue.failed(mapping(error))

    def _turn_aborted(self, event: Record) -> None:
        self.activity.end_turn()
        self.interrupted()

    def _rolled_back(self, event: Record) -> None:
        turns = count(event.get("num_turns"))
        if turns and self.turns:
            nodes = list(self.places)
            first_undone = self.turns[-turns:][0]
            self.undone.update(nodes[nodes.index(first_undone) :])
            self.undo(turns)

    def _renamed(self, event: Record) -> None:
        if not self.inherited:
            self.names.append(string(event.get("thread_name")))

    def _item_completed(self, event: Record) -> None:
        item = mapping(event.get("item"))
        kind = string(item.get("type"))
        if kind in ITEMS:
            ITEMS[kind](self, item)
        elif kind not in REPEATED_ITEMS:
            self.unknown(kind, item)

    def _prompted(self, message: Record) -> None:
        self._mark()
        self.turns.append(self.node)
        self.dialogue.prompted(message)

    def _replied(self, message: Record) -> None:
        self.dialogue.replied(message)
        self.facts.busy = message.get("phase") == "commentary"
        self.meter.answered = True

    def _executed(self, event: Record) -> None:
        if event.get("source") != "user_shell":
            self.witness.executed(event)
        elif block := self.dialogue.user_command(calls.command_line(event.get("command")), "event"):
            self.witness.finish(block, string(event.get("aggregated_output")), event)

    def _subagent_activity(self, item: Record) -> None:
        if item.get("kind") == "started":
            self.witness.spawned(item)

    def _response(self, item: Record) -> None:
        kind = string(item.get("type"))
        if kind.endswith("_call"):
            self.meter.answered = True
            self.activity.called(item)
        elif kind.endswith("_output"):
            self.activity.returned(item)
        elif kind == "message":
            self.dialogue.told(item)
        elif kind == "agent_message":
            self.activity.team.message(item)
        elif kind not in SILENT_RESPONSES:
            self.unknown(kind, item)

    def _bare(self, item: Record) -> None:
        """The earliest files have no events, and their response items no envelope."""
        kind = string(item.get("type"))
        if kind == "reasoning":
            self.say("thinking", joined(item.get("summary"), "\n\n"))
        elif kind == "message" and item.get("role") == "assistant":
            self._replied(item)
        elif kind == "message":
            text = joined(item.get("content"))
            self.facts.cwd = self.facts.cwd or tagged(text, "cwd")
            if item.get("role") == "user" and not text.startswith(("<environment_context>", "<user_instructions>")):
                self._prompted(item)
        elif kind.endswith(("_call", "_output")):
            self._response(item)

    def _token_count(self, info: Record) -> None:
        self.facts.window = count(info.get("model_context_window")) or self.facts.window
        tokens = self.meter.growth(info)
        if not self.in_parents_copy:
            self._spend("", tokens, tuple(self.meter.total or ()))

    def _spend(self, model: str, tokens: Tokens, name: object) -> None:
        model = model or self.meter.model
        self.request(model, tokens, name, self.meter.premium(model))


def _is_timed(uuid: str) -> bool:
    """A UUID of version 7 starts with its time."""
    return uuid[14:15] == "7"


Handler = Callable[[CodexParser, Record], None]

EVENTS: dict[str, Handler] = {
    "task_started": CodexParser._turn_started,
    "task_complete": CodexParser._turn_completed,
    "turn_aborted": CodexParser._turn_aborted,
    "thread_rolled_back": CodexParser._rolled_back,
    "thread_name_updated": CodexParser._renamed,
    "item_completed": CodexParser._item_completed,
    "user_message": CodexParser._prompted,
    "agent_message": CodexParser._replied,
    "agent_reasoning": lambda parser, event: parser.dialogue.reasoned(event),
    "agent_reasoning_raw_content": lambda parser, event: parser.dialogue.reasoned(event),
    "error": lambda parser, event: parser.dialogue.failed(event),
    "entered_review_mode": lambda parser, event: parser.dialogue.review_started(event),
    "exited_review_mode": lambda parser, event: parser.dialogue.review_ended(event),
    "exec_command_end": CodexParser._executed,
    "patch_apply_end": lambda parser, event: parser.witness.patched(event),
    "mcp_tool_call_end": lambda parser, event: parser.witness.mcp_called(event),
}
ITEMS: dict[str, Handler] = {
    "UserMessage": EVENTS["user_message"],
    "AgentMessage": EVENTS["agent_message"],
    "Plan": EVENTS["agent_message"],
    "Reasoning": EVENTS["agent_reasoning"],
    "EnteredReviewMode": EVENTS["entered_review_mode"],
    "ExitedReviewMode": EVENTS["exited_review_mode"],
    "CommandExecution": EVENTS["exec_command_end"],
    "FileChange": EVENTS["patch_apply_end"],
    "McpToolCall": EVENTS["mcp_tool_call_end"],
    "SubAgentActivity": CodexParser._subagent_activity,
}
"""Newer files have these items in place of the older events."""
