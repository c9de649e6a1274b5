"""Pi: one file a session, holding a tree of entries."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence, Set
from functools import partial
from pathlib import Path

from sessionview.model import Diff, Facts, Span
from sessionview.sources import calls
from sessionview.sources.agent import AgentSource, expanded
from sessionview.sources.base import Part, Reader, Source, find_files
from sessionview.sources.fields import Record, count, joined, mapping, mappings, moment, sidecar, string
from sessionview.sources.lines import LineReader
from sessionview.sources.patches import unified
from sessionview.sources.turns import TurnParser, exit_code, pictures

_EXIT = re.compile(r"Command exited with code (\d{1,9})")
_SKILL = re.compile(r'(?s)\A<skill name="([^"]*)".*?\n</skill>\s*')


def _id_in(path: str) -> str:
    name = re.split(r"[/\\]", path)[-1].removesuffix(".jsonl")
    return name.partition("_")[2] or name


class PiParser(TurnParser):
    tools = calls.TOOLS | {"find": "Glob", "ls": "Glob"}
    arguments = calls.ARGUMENTS | {"oldText": "old_string", "newText": "new_string"}

    def __init__(self, path: str) -> None:
        super().__init__(Facts(_id_in(path), folder=os.path.basename(os.path.dirname(path))))
        self.parents: dict[str, str] = {}
        self.forked_at = 0.0
        self.model = ""

    def is_record(self, value: Record) -> bool:
        return "parentId" in value

    def abandoned(self) -> Set[str]:
        """The conversation is the path from the last entry back to the root."""
        lost, node = set(self.parents), self.node
        while node in lost:
            lost.remove(node)
            node = self.parents[node]
        return lost

    def feed(self, record: Record, span: Span) -> None:
        kind, facts = record.get("type"), self.facts
        self.span, self.time = span, moment(record.get("timestamp")) or self.time
        if kind == "session":
            facts.session, facts.cwd = string(record.get("id")) or facts.session, string(record.get("cwd"))
            facts.parent = _id_in(string(record.get("parentSession")))
            self.forked_at = self.time if facts.parent else 0
            return
        self._link(record)
        if kind == "message":
            record = mapping(record.get("message"))
            self._message(record)
        elif kind == "compaction":
            self.compacted(record.get("summary"), record.get("tokensBefore"))
        elif kind == "branch_summary":
            self.block("notice", f"Summary of the branch that was left\n{string(record.get('summary'))}")
        elif kind == "custom_message" and record.get("display"):
            self.block("notice", f"{string(record.get('customType')) or 'Message'}\n{joined(record.get('content'))}")
        elif kind == "session_info":
            facts.title = string(record.get("name"))
        if usage := mapping(record.get("usage")):
            tokens = (count(usage.get(name)) for name in ("input", "output", "cacheRead", "cacheWrite"))
            self.request(record.get("model") or self.model, *tokens)

    def _link(self, record: Record) -> None:
        """An entry whose parent is lost, or that has no links as in version 1, follows the one before it."""
        name = string(record.get("id")) or f"#{len(self.parents)}"
        parent = record.get("parentId", self.node)
        if parent is not None and string(parent) not in self.parents:
            parent = self.node
        self.parents.setdefault(name, parent or "")
        self.node, self.inherited = name, self.time < self.forked_at
        self.enter(f"{name}@{self.time}")

    def _message(self, message: Record) -> None:
        role, content = message.get("role"), message.get("content")
        if role == "user":
            self.prompt(_SKILL.sub(r"/skill:\1 ", joined(content)), content)
        elif role == "assistant":
            self._reply(message)
        elif role == "bashExecution":
            block = self.command(string(message.get("command")))
            self.finish(block, string(message.get("output")), message.get("exitCode"))
        elif role == "toolResult":
            self._result(message)
            self.show(pictures(content))

    def _reply(self, message: Record) -> None:
        self.model = string(message.get("model")) or self.model
        for item in mappings(message.get("content")):
            if item.get("type") == "toolCall":
                self.calls[string(item.get("id"))] = self.tool(item.get("name"), item.get("arguments"))
            else:
                self.say("thinking", item.get("thinking"))
                self.say("reply", item.get("text"))
        if message.get("stopReason") == "aborted":
            self.interrupted()
        elif message.get("stopReason") == "error":
            self.block("notice", string(message.get("errorMessage")) or "The request failed", failed=True)

    def _result(self, message: Record) -> None:
        if not (block := self.calls.pop(string(message.get("toolCallId")), None)) or not block.call:
            return
        output, failed = joined(message.get("content")), bool(message.get("isError"))
        self.finish(block, *(exit_code(_EXIT, output) if failed else (output, 0)), failed=failed)
        if hunks := unified(string(mapping(message.get("details")).get("patch"))):
            block.call.diffs = [Diff(block.text, hunks)]


class PiSource(AgentSource):
    """Its root is the folder of sessions, which can be moved on its own."""

    agent = command = "pi"
    name = "Pi"
    home, variable = "~/.pi/agent", "PI_CODING_AGENT_DIR"
    resume, fork = "--session {}", "--fork {}"
    id_form = r"[A-Za-z0-9][A-Za-z0-9._-]*"

    @classmethod
    def discover(cls) -> Sequence[Source]:
        (usual,) = super().discover()
        setting = os.path.expanduser(string(sidecar(usual.root / "settings.json").get("sessionDir")))
        # A relative setting means another folder in each project.
        setting = setting if os.path.isabs(setting) and setting.isprintable() else ""
        if moved := os.environ.get("PI_CODING_AGENT_SESSION_DIR") or setting:
            return [cls(expanded(moved), "configured")]
        return [cls(usual.root / "sessions", usual.origin)]

    @property
    def folder(self) -> Path:
        return self.root

    def scan(self) -> Iterable[Part]:
        return find_files(self.root, ".jsonl", 1)

    def open(self, path: str) -> Reader:
        return LineReader(path, partial(PiParser, path))


SOURCE = PiSource
