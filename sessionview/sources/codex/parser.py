"""Codex's records into blocks, usage and facts. Prose comes from events, which hold only what the user saw."""

from __future__ import annotations

from collections.abc import Set
from pathlib import Path

from sessionview.model import Facts, Span
from sessionview.sources.codex.files import Rollout, Story, base_of, titles
from sessionview.sources.codex.tools import ToolParser
from sessionview.sources.fields import Record, count, joined, mapping, moment, string, strings
from sessionview.sources.turns import own_title

COPY_SECONDS = 2
"""An old fork's copy of its parent is written within this time."""

Counts = tuple[int, ...]
_TOKENS = "input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens"


def _counts(usage: object) -> Counts:
    return tuple(map(count, map(mapping(usage).get, _TOKENS)))


class CodexParser(ToolParser):
    def __init__(self, root: Path, story: Story) -> None:
        own = story.files[-1].session
        super().__init__(Facts(story.top or own, own if story.top else "", folder="Codex"))
        self.root, self.ends, self.own = root, story.ends, own
        self.places: dict[str, tuple[str, int]] = {}
        """The file and the ordinal at which each node starts."""
        self.model = self.said = self.file = ""
        self.itemised = self.answered = self.named_turns = False
        self.total: Counts | None = None
        # Of the file in hand:
        self.opened_at: float | None = None
        self.ordinal = self.own_from = 0
        self.foreign = self.past_fork = False

    def move_to(self, file: Rollout) -> None:
        if file.id != self.file:
            self.file, self.opened_at, self.own_from, self.past_fork = file.id, None, 0, False
            self.foreign = self.inherited = file.session != self.own
            self.enter(file.id)

    def is_record(self, value: Record) -> bool:
        return "payload" in value and "timestamp" in value

    def abandoned(self) -> Set[str]:
        left = (node for node, (file, ordinal) in self.places.items() if ordinal >= self.ends.get(file, 0))
        return self.undone.union(left)

    def describe(self, facts: Facts) -> None:
        facts.title = own_title(titles(self.root).get(self.own), facts.opening)

    def feed(self, record: Record, span: Span) -> None:
        kind, payload = record.get("type"), mapping(record.get("payload"))
        self.span, self.time = span, moment(record.get("timestamp")) or self.time
        self.ordinal = count(record.get("ordinal"))
        if self.foreign and self.ordinal >= self.ends[self.file]:
            self.past_fork = True
        elif kind == "session_meta":
            self._header(payload)
        elif self.ordinal < self.own_from:
            return
        elif kind == "event_msg":
            self._event(payload)
        elif kind == "turn_context":
            self.model = string(payload.get("model")) or self.model
        elif self.inherited and self.facts.subagent:
            return
        elif kind == "response_item":
            self._response(payload)
        elif kind == "token_usage_record":
            self.itemised = True
            name = f"{string(payload.get('response_id'))}:{self.serial}"
            self._spend(payload.get("model"), _counts(payload.get("usage")), name)
        elif kind == "compacted":
            # The message is a preamble for the model, then the model's last words.
            message = string(payload.get("message"))
            self.compacted(self.said if self.said and message.endswith(self.said) else message)

    def _header(self, meta: Record) -> None:
        facts = self.facts
        if self.opened_at is not None:
            if self.inherited and not self.serial:
                self.enter(string(meta.get("id")))
            return
        self.opened_at, parent, based = self.time, string(meta.get("forked_from_id")), bool(base_of(meta)[0])
        facts.cwd, facts.version = string(meta.get("cwd")), string(meta.get("cli_version"))
        facts.branch = string(mapping(meta.get("git")).get("branch"))
        facts.automated = meta.get("originator") == "codex_exec" or "subagent" in mapping(meta.get("source"))
        self.own_from, self.total = count(meta.get("subagent_history_start_ordinal")), None if based else (0, 0, 0, 0)
        if parent and not self.foreign and not facts.subagent:
            facts.parent = parent
        if parent and not based and not self.own_from:
            self.inherited = True
            self.enter(parent)

    def _start_turn(self, name: str) -> None:
        """Nothing marks the end of an old fork's copy, but turn ids sort by age along with session ids."""
        if self.inherited and not self.foreign:
            timed = name[14:15] == "7"
            self.inherited = name < self.own if timed else self.time < (self.opened_at or 0) + COPY_SECONDS
            if not self.inherited:
                self.enter(self.own)
        if len(name) >= len(self.own) and name != self.scope:
            self.named_turns = True
            self.enter(name)

    def _mark(self) -> None:
        """Start a node here, where a later file may cut the conversation."""
        self.node = f"{self.file}:{self.span[0]}"
        self.places[self.node] = self.file, self.ordinal

    def _event(self, event: Record) -> None:
        kind = event.get("type")
        if kind == "task_started" or (kind == "user_message" and not self.named_turns):
            self._start_turn(string(event.get("turn_id")))
        if kind == "token_count":
            self._running_total(mapping(event.get("info")))
        elif self.inherited and self.facts.subagent:
            return
        elif kind == "item_completed":
            self._item(mapping(event.get("item")))
        elif kind == "task_started":
            self._mark()
        elif kind == "task_complete":
            self.facts.busy = False
        elif kind == "user_message":
            places = strings(event.get("images")) + strings(event.get("local_images"))
            self._prompt(string(event.get("message")), [{"type": "image", "url": place} for place in places])
        elif kind == "agent_message":
            self._reply(string(event.get("message")), event.get("phase"))
        elif kind in ("agent_reasoning", "agent_reasoning_raw_content"):
            self.say("thinking", event.get("text"))
        elif kind == "exec_command_end":
            self.executed(string(event.get("call_id")), event)
        elif kind == "patch_apply_end":
            self.patched(string(event.get("call_id")), event)
        elif kind == "thread_rolled_back":
            self._roll_back(count(event.get("num_turns")))
        elif kind == "turn_aborted":
            self.interrupted()
        elif kind == "error":
            self.block("notice", string(event.get("message")) or "The request failed", failed=True)

    def _roll_back(self, turns: int) -> None:
        if turns and self.turns:
            nodes = list(self.places)
            self.undone.update(nodes[nodes.index(self.turns[-turns:][0]) :])
            self.undo(turns)

    def _item(self, item: Record) -> None:
        kind, name = item.get("type"), string(item.get("id"))
        if kind == "UserMessage":
            self._prompt(joined(item.get("content")), item.get("content"))
        elif kind == "AgentMessage":
            self._reply(joined(item.get("content"), ""), item.get("phase"))
        elif kind == "Reasoning":
            self.say("thinking", "\n\n".join(strings(item.get("summary_text")) or strings(item.get("raw_content"))))
        elif kind == "Plan":
            self.say("reply", item.get("text"))
        elif kind == "CommandExecution":
            self.executed(name, item)
        elif kind == "FileChange":
            self.patched(name, item)
        elif kind == "SubAgentActivity" and item.get("kind") == "started":
            self.spawned(name, item)

    def _prompt(self, text: str, content: object) -> None:
        self._mark()
        self.turns.append(self.node)
        self.prompt(text, content)

    def _reply(self, text: str, phase: object) -> None:
        self.say("reply", text)
        self.facts.busy, self.answered = phase == "commentary", True

    def _response(self, item: Record) -> None:
        kind = string(item.get("type"))
        if kind.endswith("_call"):
            self.answered = True
            self.called(item)
        elif kind.endswith("_call_output"):
            self.returned(item)
        elif kind == "message" and item.get("role") == "assistant":
            self.said = joined(item.get("content"))
        elif kind == "agent_message":
            head, marker, body = joined(item.get("content")).partition("\nPayload:\n")
            if text := (body if marker else head).strip():
                self.block("notice", f"Message from {string(item.get('author')) or 'another agent'}\n{text}")

    def _running_total(self, info: Record) -> None:
        """Usage where requests have no records of their own. Totals repeat, and go down after a rewind."""
        if self.itemised or not info:
            return
        before, total = self.total, _counts(info.get("total_token_usage"))
        if total == before:
            return
        grown = tuple(now - then for now, then in zip(total, before, strict=True)) if before else (-1,)
        if min(grown) < 0:
            grown = _counts(info.get("last_token_usage") if self.answered else None)
        self.total, self.answered = total, False
        if not (self.inherited and self.facts.subagent):
            self._spend(None, grown, total)

    def _spend(self, model: object, counts: Counts, name: object) -> None:
        given, output, read, written = counts
        self.request(model or self.model, given - read - written, output, read, written, name)
