"""Pi: one file a session, holding a tree of entries."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from functools import partial
from pathlib import Path

from sessionview.model import Block, Facts, FileView, Span
from sessionview.sources import calls
from sessionview.sources.agent import AgentSource, expanded
from sessionview.sources.base import Part, Reader, Source, find_files
from sessionview.sources.fields import Record, count, joined, mapping, mappings, moment, sidecar, string
from sessionview.sources.lines import LineReader
from sessionview.sources.patches import unified
from sessionview.sources.turns import TurnParser, exit_code, pictures, tokens_in

_EXIT = re.compile(r"Command exited with code (\d{1,9})")
_SKILL = re.compile(r'(?s)\A<skill name="([^"]*+)".*?\n</skill>\s*')
_READ_NOTE = re.compile(r"\[(?:Showing lines|Line \d+ is|\d+ more lines)[^\n]*")
_TOKENS = "input", "output", "cacheRead", "cacheWrite"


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
        lost = set(self.parents)
        node = self.node
        while node in lost:
            lost.remove(node)
            node = self.parents[node]
        return lost

    def feed(self, record: Record, span: Span) -> None:
        kind = record.get("type")
        self.span = span
        self.time = moment(record.get("timestamp")) or self.time
        if kind == "session":
            self._header(record)
            return
        self._link(record)
        if kind == "message":
            record = mapping(record.get("message"))
            self._message(record)
        elif kind == "compaction":
            self.compacted(record.get("summary"), record.get("tokensBefore"))
        elif kind == "branch_summary":
            self.notice("", "Summary of the branch that was left", string(record.get("summary")))
        elif kind == "custom_message" and record.get("display"):
            self.notice("message", string(record.get("customType")) or "Message", joined(record.get("content")))
        elif kind == "session_info":
            self.facts.title = string(record.get("name"))
            self.facts.renamed = self.facts.title
        self.request(record.get("model") or self.model, tokens_in(record.get("usage"), _TOKENS))

    def _header(self, header: Record) -> None:
        facts = self.facts
        facts.session = string(header.get("id")) or facts.session
        facts.cwd = string(header.get("cwd"))
        facts.parent = _id_in(string(header.get("parentSession")))
        self.forked_at = self.time if facts.parent else 0

    def _link(self, record: Record) -> None:
        """An entry whose parent is lost, or that has no links as in version 1, follows the one before it."""
        name = string(record.get("id")) or f"#{len(self.parents)}"
        parent = record.get("parentId", self.node)
        if parent is not None and string(parent) not in self.parents:
            parent = self.node
        self.parents.setdefault(name, parent or "")
        self.node = name
        self.inherited = self.time < self.forked_at
        self.enter(f"{name}@{self.time}")

    def _message(self, message: Record) -> None:
        role = message.get("role")
        content = message.get("content")
        if role == "user":
            self.prompt(_SKILL.sub(r"/skill:\1 ", joined(content)), content)
        elif role == "assistant":
            self._reply(message)
        elif role == "bashExecution":
            block = self.command(string(message.get("command")))
            self.finish(block, string(message.get("output")), message.get("exitCode"))
        elif role == "toolResult":
            self.deliver(string(message.get("toolCallId")), self._result, message)

    def _reply(self, message: Record) -> None:
        self.model = string(message.get("model")) or self.model
        for item in mappings(message.get("content")):
            kind = item.get("type")
            if kind == "toolCall":
                self.expect(string(item.get("id")), self.tool(item.get("name"), item.get("arguments")))
            elif kind == "thinking":
                self.say("thinking", item.get("thinking"))
            elif kind == "text":
                self.say("reply", item.get("text"))
            else:
                self.other_content(item)
        if message.get("stopReason") == "aborted":
            self.interrupted()
        elif message.get("stopReason") == "error":
            self.request_failed(message.get("errorMessage"))

    def _result(self, block: Block, message: Record) -> None:
        output = joined(message.get("content"))
        images = pictures(message.get("content"))
        self.show(images)
        if message.get("isError"):
            self.finish(block, *exit_code(_EXIT, output), failed=True)
            return
        self.finish(block, output)
        hunks = unified(string(mapping(message.get("details")).get("patch")))
        call = block.call
        if call and call.diffs and hunks:
            call.diffs = [replace(call.diffs[0], recorded=hunks)]
        elif call and call.action == "read" and not images:
            call.viewed = _view(output, count(mapping(call.input).get("offset")) or 1)


def _view(output: str, first_line: int) -> FileView | None:
    """Pi returns a file as it is, and ends with a note if that is not all."""
    text, _, last = output.rpartition("\n\n")
    if _READ_NOTE.fullmatch(last):
        return FileView(text + "\n", first_line) if text else None
    return FileView(output, first_line, whole=first_line == 1, to_end=True)


class PiSource(AgentSource):
    """Its root is the folder of sessions, which can be moved on its own."""

    agent = "pi"
    command = "pi"
    name = "Pi"
    home = "~/.pi/agent"
    variable = "PI_CODING_AGENT_DIR"
    resume = "--session {}"
    fork = "--fork {}"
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
