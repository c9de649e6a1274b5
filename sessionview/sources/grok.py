"""Grok Build: a folder a session, with a summary and a log of updates. A subagent is a session of its own."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from urllib.parse import unquote

from sessionview.model import Block, Diff, Facts, Hunk, Kind, Span
from sessionview.sources import calls
from sessionview.sources.agent import AgentSource, folders, stamp_of, stamped
from sessionview.sources.base import Part, Reader
from sessionview.sources.fields import Record, count, joined, mapping, mappings, millis, sidecar, string
from sessionview.sources.lines import LineReader
from sessionview.sources.patches import absolute
from sessionview.sources.turns import TurnParser, own_title, pictures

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
    name, sessions = home.name, home.parents[1]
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
        self.run: tuple[object, Block] | None = None
        """The block that the previous record was a chunk of."""
        self.shell: Block | None = None
        self.checkpoint = ""

    def is_record(self, value: Record) -> bool:
        return "method" in value and "params" in value

    def describe(self, facts: Facts) -> None:
        summary = self.summary = sidecar(self.home / "summary.json") or self.summary
        kind = string(summary.get("session_kind"))
        facts.title = own_title(summary.get("generated_title") or summary.get("session_summary"), facts.opening)
        facts.cwd = string(mapping(summary.get("info")).get("cwd")) or facts.folder * facts.folder.startswith("/")
        facts.branch, facts.parent = string(summary.get("head_branch")), string(summary.get("parent_session_id"))
        facts.automated = kind == "headless"
        if kind.startswith("subagent"):
            facts.session, facts.subagent = _top_session(self.home), self.home.name

    def feed(self, record: Record, span: Span) -> None:
        if not self.summary:
            self.describe(self.facts)
        params = mapping(record.get("params"))
        update, meta = mapping(params.get("update")), mapping(params.get("_meta"))
        kind, event = update.get("sessionUpdate"), string(meta.get("eventId")) or f"{self.home.name}@{span[0]}"
        self.span = span
        self.time = millis(meta.get("agentTimestampMs")) or millis(count(record.get("timestamp")) * 1000) or self.time
        self.inherited = bool(self.facts.parent) and not event.startswith(self.home.name)
        self.enter(f"{event}@{self.time}")
        if kind == "user_message_chunk":
            self._user(update)
        elif kind in ("agent_message_chunk", "agent_thought_chunk"):
            text = string(mapping(update.get("content")).get("text"))
            self._chunk("reply" if kind == "agent_message_chunk" else "thinking", text, kind)
        else:
            self.run = None
            self._update(kind, update)

    def _chunk(self, kind: Kind, text: str, run: object) -> None:
        if self.run and self.run[0] == run:
            self.run[1].text += text
            self.amend(self.run[1])
        elif text.strip() or kind == "prompt":
            self.run = run, self.block(kind, text)

    def _user(self, update: Record) -> None:
        content, meta = mapping(update.get("content")), mapping(update.get("_meta"))
        shown, index = mapping(content.get("_meta")), meta.get("promptIndex")
        if type(index) is int and self.indexes[-1:] != [index]:
            self.indexes.append(index)
            self.begin_turn()
        if line := string(shown.get("bash_command")):
            self.shell, self.run = self.command(line), None
        elif not (meta.get("hideFromScrollback") or shown.get("hideFromScrollback")):
            self._chunk("prompt", string(shown.get("displayText") or content.get("text")), ("prompt", self.node))
            self.show(pictures([content]))

    def _update(self, kind: object, update: Record) -> None:
        if kind in ("tool_call", "tool_call_update"):
            self._call(update, kind == "tool_call")
        elif kind == "turn_completed":
            self._turn_completed(update)
        elif kind == "rewind_marker" and type(target := update.get("target_prompt_index")) is int:
            kept = next((at for at, index in enumerate(self.indexes) if index >= target), len(self.indexes))
            self.undo(len(self.indexes) - kept)
            del self.indexes[kept:]
        elif kind == "compaction_checkpoint":
            self.checkpoint = os.path.basename(string(update.get("checkpoint_file")))
        elif kind == "auto_compact_completed":
            history = mappings(sidecar(self.home / "compaction_checkpoints" / self.checkpoint).get("compacted_history"))
            texts = [
                joined(item.get("content")) for item in history if item.get("synthetic_reason") == "compaction_meta"
            ]
            summary = next((text for text in reversed(texts) if not text.startswith("<")), "")
            self.compacted(summary or update.get("summary_preview"), update.get("tokens_before"))
            self.checkpoint = ""
        elif kind == "subagent_spawned":
            self._spawned(update)

    def _spawned(self, update: Record) -> None:
        for block in self.calls.values():
            call = block.call
            if call and call.action == "agent" and not call.subagent and block.text == update.get("description"):
                call.subagent, call.note = string(update.get("child_session_id")), string(update.get("subagent_type"))
                self.changed(block)
                break

    def _call(self, update: Record, first: bool) -> None:
        name, meta = string(update.get("toolCallId")), mapping(update.get("_meta"))
        if first and meta.get("bash_mode") and self.shell:
            self.calls[name], self.shell = self.shell, None
        elif first:
            tool = mapping(meta.get("x.ai/tool")).get("name") or update.get("title")
            self.calls[name] = self.tool(tool, update.get("rawInput"))
        if update.get("status") not in ("completed", "failed"):
            return
        if not (block := self.calls.pop(name, None)) or not (call := block.call):
            return
        raw, items = mapping(update.get("rawOutput")), mappings(update.get("content"))
        contents = [item.get("content") for item in items]
        output = string(raw.get("output")) or joined(contents) or _told_to_model(raw)
        self.finish(block, output, raw.get("exit_code"), failed=update["status"] == "failed")
        call.diffs = [self._diff(item) for item in items if item.get("type") == "diff"] or call.diffs
        call.subagent = call.subagent or string(raw.get("subagent_id"))
        self.show(pictures(contents))

    def _diff(self, item: Record) -> Diff:
        path = absolute(string(item.get("path")), self.facts.cwd)
        hunks = [hunk for detail in mappings(mapping(item.get("_meta")).get("details")) for hunk in _hunks(detail)]
        return Diff(path, hunks or None, [(string(item.get("oldText")), string(item.get("newText")))])

    def _turn_completed(self, update: Record) -> None:
        self.facts.busy = False
        if update.get("stop_reason") == "cancelled":
            self.interrupted()
        if self.facts.subagent:  # The parent's usage includes it.
            return
        total = mapping(update.get("usage"))
        models = mapping(total.get("modelUsage")) or {string(self.summary.get("current_model_id")): total}
        for model, usage in models.items():
            # Prices depend on the size of a request, so the turn's sum is spread evenly over its requests.
            requests = min(count(mapping(usage).get("modelCalls")) or 1, MOST_REQUESTS)
            given, output, read, written = (count(mapping(usage).get(name)) for name in _TOKENS)
            for at in range(requests):
                shares = [(tokens + at) // requests for tokens in (given - read - written, output, read, written)]
                self.request(model, shares[0], shares[1], shares[2], shares[3], f"{model}:{at}")


def _told_to_model(raw: Record) -> str:
    edited = string(mapping(raw.get("EditsApplied")).get("tool_output_for_prompt"))
    return edited or _EXIT_LINE.sub("", string(raw.get("output_for_prompt")))


def _hunks(detail: Record) -> Iterator[Hunk]:
    """One replacement amid its context, at its place in the file."""
    before, after, prefix = (string(detail.get(name)) for name in ("context_before", "context_after", "line_prefix"))
    # Search trusts that each word of a block is in its raw records, so only indentation is joined to the fragment.
    indent = prefix if prefix.isspace() else ""
    fragments = (string(detail.get(name)) for name in ("old_string", "new_string"))
    old, new = (before + (text and indent + text.removesuffix("\n") + "\n") + after for text in fragments)
    old_shift, new_shift = (max(count(detail.get(at)) - 1 - before.count("\n"), 0) for at in ("old_line", "new_line"))
    for hunk in Diff("", None, [(old, new)], True).hunks:
        yield Hunk((hunk.old_start or 0) + old_shift, (hunk.new_start or 0) + new_shift, hunk.lines)


class GrokSource(AgentSource):
    agent = command = "grok"
    name = "Grok Build"
    home, variable = "~/.grok", "GROK_HOME"
    resume, fork = "--resume {}", "--resume {} --fork-session"

    def scan(self) -> Iterator[Part]:
        for session in folders(self.folder, 2):
            yield from stamped(f"{session}/updates.jsonl", stamp_of(f"{session}/summary.json"))

    def open(self, path: str) -> Reader:
        return LineReader(path, partial(GrokParser, path))


SOURCE = GrokSource
