"""Grok's updates into blocks, usage and facts."""

from __future__ import annotations

import os
import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from sessionview.model import Block, Facts, Kind, Span, Tokens
from sessionview.sources import calls
from sessionview.sources.agent import folders
from sessionview.sources.fields import Record, count, joined, mapping, mappings, millis, sidecar, string
from sessionview.sources.grok.edits import diff_of
from sessionview.sources.turns import TurnParser, own_title, pictures, tokens_in, without_cached

MOST_REQUESTS = 1000

_EXIT_LINE = re.compile(r"\Aexit: -?\d+\n?")
_TOKENS = "inputTokens", "outputTokens", "cachedReadTokens", "cacheCreationTokens"


@cache
def _parents(sessions: Path) -> dict[str, str]:
    """Only a parent's folder names its subagents."""
    return {
        os.path.basename(child): string(sidecar(f"{child}/meta.json").get("parent_session_id")) or Path(parent).name
        for parent in folders(sessions, 2)
        for child in folders(f"{parent}/subagents")
    }


def _top_session(home: Path) -> str:
    name = home.name
    sessions = home.parents[1]
    if name not in _parents(sessions):
        _parents.cache_clear()
    parents = dict(_parents(sessions))
    while name in parents:
        name = parents.pop(name)
    return name


class GrokParser(TurnParser):
    tools = calls.TOOLS | {
        "run_terminal_command": "Bash",
        "read_file": "Read",
        "search_replace": "Edit",
        "list_dir": "Glob",
        "todo_write": "TodoWrite",
        "ask_user_question": "AskUserQuestion",
        "spawn_subagent": "Agent",
        "web_fetch": "WebFetch",
        "web_search": "WebSearch",
    }
    arguments = calls.ARGUMENTS | {"target_file": "file_path", "target_directory": "file_path"}

    def __init__(self, path: str) -> None:
        self.home = Path(path).parent
        super().__init__(Facts(self.home.name, folder=unquote(self.home.parent.name)))
        self.summary: Record = {}
        self.indexes: list[int] = []
        """The prompt index of each live turn."""
        self.growing: Block | None = None
        """The block that the previous record was a chunk of."""
        self.shell: Block | None = None
        self.checkpoint = ""

    def is_record(self, value: Record) -> bool:
        return "method" in value and "params" in value

    def describe(self, facts: Facts) -> None:
        self.summary = sidecar(self.home / "summary.json") or self.summary
        summary = self.summary
        kind = string(summary.get("session_kind"))
        facts.title = own_title(summary.get("generated_title") or summary.get("session_summary"), facts.opening)
        facts.renamed = facts.title if summary.get("title_is_manual") else ""
        facts.cwd = string(mapping(summary.get("info")).get("cwd"))
        if not facts.cwd and facts.folder.startswith("/"):
            facts.cwd = facts.folder
        facts.branch = string(summary.get("head_branch"))
        facts.parent = string(summary.get("parent_session_id"))
        facts.automated = kind == "headless"
        if kind.startswith("subagent"):
            facts.session = _top_session(self.home)
            facts.subagent = self.home.name

    def feed(self, record: Record, span: Span) -> None:
        if not self.summary:
            self.describe(self.facts)
        params = mapping(record.get("params"))
        update = mapping(params.get("update"))
        meta = mapping(params.get("_meta"))
        kind = update.get("sessionUpdate")
        event = string(meta.get("eventId")) or f"{self.home.name}@{span[0]}"
        self.span = span
        self.time = millis(meta.get("agentTimestampMs")) or millis(count(record.get("timestamp")) * 1000) or self.time
        self.inherited = bool(self.facts.parent) and not event.startswith(self.home.name)
        self.enter(f"{event}@{self.time}")
        if kind == "user_message_chunk":
            self._user(update)
        elif kind in ("agent_message_chunk", "agent_thought_chunk"):
            content = mapping(update.get("content"))
            self._chunk("reply" if kind == "agent_message_chunk" else "thinking", string(content.get("text")))
            if content and content.get("type") != "text":
                self.other_content(content)
        else:
            self.growing = None
            self._update(kind, update)

    def _chunk(self, kind: Kind, text: str) -> None:
        block = self.growing
        if block and block.kind == kind and block.node == self.node:
            block.text += text
            self.amend(block)
        elif text.strip() or kind == "prompt":
            self.growing = self.block(kind, text)

    def _user(self, update: Record) -> None:
        content = mapping(update.get("content"))
        meta = mapping(update.get("_meta"))
        shown = mapping(content.get("_meta"))
        index = meta.get("promptIndex")
        if type(index) is int and self.indexes[-1:] != [index]:
            self.indexes.append(index)
            self.review_held_results()
            self.begin_turn()
        if line := string(shown.get("bash_command")):
            self.shell = self.command(line)
            self.growing = None
        elif not (meta.get("hideFromScrollback") or shown.get("hideFromScrollback")):
            self._chunk("prompt", string(shown.get("displayText") or content.get("text")))
            self.show(pictures([content]))

    def _update(self, kind: object, update: Record) -> None:
        if kind == "tool_call":
            self._call(update)
        if kind in ("tool_call", "tool_call_update") and update.get("status") in ("completed", "failed"):
            self.deliver(string(update.get("toolCallId")), self._result, update)
        elif kind == "turn_completed":
            self._turn_completed(update)
        elif kind == "rewind_marker":
            self._rewind(update.get("target_prompt_index"))
        elif kind == "compaction_checkpoint":
            self.checkpoint = os.path.basename(string(update.get("checkpoint_file")))
        elif kind == "auto_compact_completed":
            self.compacted(self._checkpoint_summary() or update.get("summary_preview"), update.get("tokens_before"))
            self.checkpoint = ""
        elif kind == "subagent_spawned":
            self._spawned(update)

    def _rewind(self, target: object) -> None:
        if type(target) is int:
            kept = next((at for at, index in enumerate(self.indexes) if index >= target), len(self.indexes))
            self.undo(len(self.indexes) - kept)
            del self.indexes[kept:]

    def _checkpoint_summary(self) -> str:
        checkpoint = sidecar(self.home / "compaction_checkpoints" / self.checkpoint)
        for item in reversed(mappings(checkpoint.get("compacted_history"))):
            text = joined(item.get("content"))
            if item.get("synthetic_reason") == "compaction_meta" and not text.startswith("<"):
                return text
        return ""

    def _spawned(self, update: Record) -> None:
        for block in self.calls.values():
            call = block.call
            if call and call.action == "agent" and not call.subagent and block.text == update.get("description"):
                call.subagent = string(update.get("child_session_id"))
                call.note = string(update.get("subagent_type"))
                self.changed(block)
                break

    def _call(self, update: Record) -> None:
        meta = mapping(update.get("_meta"))
        if meta.get("bash_mode") and self.shell:
            block = self.shell
            self.shell = None
        else:
            name = mapping(meta.get("x.ai/tool")).get("name") or update.get("title")
            block = self.tool(name, update.get("rawInput"))
        self.expect(string(update.get("toolCallId")), block)

    def _result(self, block: Block, update: Record) -> None:
        raw = mapping(update.get("rawOutput"))
        items = mappings(update.get("content"))
        contents = [item.get("content") for item in items]
        output = string(raw.get("output")) or joined(contents) or _told_to_model(raw)
        self.finish(block, output, raw.get("exit_code"), failed=update["status"] == "failed")
        if call := block.call:
            asked = call.diffs[0] if call.diffs else None
            diffs = [diff_of(item, self.cwd, asked, output) for item in items if item.get("type") == "diff"]
            call.diffs = diffs or call.diffs
            call.subagent = call.subagent or string(raw.get("subagent_id"))
        self.show(pictures(contents))

    def _turn_completed(self, update: Record) -> None:
        self.facts.busy = False
        if update.get("stop_reason") == "cancelled":
            self.interrupted()
        elif update.get("stop_reason") == "error":
            self.request_failed(update.get("agent_result"))
        if self.facts.subagent:  # The parent's usage includes it.
            return
        total = mapping(update.get("usage"))
        models = mapping(total.get("modelUsage")) or {string(self.summary.get("current_model_id")): total}
        for model, usage in models.items():
            # Prices depend on the size of a request, so the turn's sum is spread evenly over its requests.
            requests = min(count(mapping(usage).get("modelCalls")) or 1, MOST_REQUESTS)
            tokens = without_cached(tokens_in(usage, _TOKENS))
            for at in range(requests):
                share = Tokens(*[(number + at) // requests for number in tokens])
                self.request(model, share, f"{model}:{at}")


def _told_to_model(raw: Record) -> str:
    edited = string(mapping(raw.get("EditsApplied")).get("tool_output_for_prompt"))
    return edited or _EXIT_LINE.sub("", string(raw.get("output_for_prompt")))
