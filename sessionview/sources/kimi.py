"""Kimi Code: a folder a session, with its state and one log for each agent in it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from sessionview.model import Block, Facts, Span
from sessionview.sources import calls
from sessionview.sources.agent import AgentSource, folders, stamp_of, stamped
from sessionview.sources.base import UUID, Part, Reader
from sessionview.sources.claude.wrappers import tagged
from sessionview.sources.fields import Record, count, joined, mapping, millis, sidecar, string
from sessionview.sources.lines import LineReader
from sessionview.sources.turns import TurnParser, exit_code, own_title, pictures

_EXIT = re.compile(r"Command failed with exit code: (\d{1,9})\.")
_REPORT = re.compile(r"(?s)agent_id: .*?\n\[summary\]\n(.*?)(?:\n\nresume_hint: .*)?")
_GIT_CONTEXT = re.compile(r"(?s)\A<git-context>.*?</git-context>")
_TOKENS = "inputOther", "output", "inputCacheRead", "inputCacheCreation"
_NOTICES = {"task": "Background task", "cron_job": "Scheduled job", "cron_missed": "Missed scheduled job"}


class KimiParser(TurnParser):
    tools = calls.TOOLS | {"ReadMediaFile": "Read", "TodoList": "TodoWrite", "FetchURL": "WebFetch"}
    arguments = calls.ARGUMENTS | {"title": "content"}

    def __init__(self, path: str) -> None:
        agent, _, self.home, workspace = Path(path).parents[:4]
        super().__init__(Facts(self.home.name, "" if agent.name == "main" else agent.name, folder=workspace.name))
        self.forked_at = 0.0
        self.anchor = ""
        """The latest unique id. Records that have none are named after it."""
        self.shell: Block | None = None
        self.describe(self.facts)

    def is_record(self, value: Record) -> bool:
        return "agentId" in value and "time" in value

    def describe(self, facts: Facts) -> None:
        state = sidecar(self.home / "state.json")
        facts.cwd = self.facts.cwd = string(state.get("cwd") or state.get("workDir")) or facts.cwd
        facts.parent = string(state.get("forkedFrom"))
        facts.title = own_title(state.get("customTitle") or state.get("title"), facts.opening)
        self.forked_at = millis(state.get("createdAt")) if facts.parent else 0

    def feed(self, record: Record, span: Span) -> None:
        kind, event, message = record.get("type"), mapping(record.get("event")), mapping(record.get("message"))
        self.span, self.time = span, millis(record.get("time")) or self.time
        self.inherited = self.time < self.forked_at
        self.anchor = string(event.get("uuid") or message.get("id")) or self.anchor
        if (scope := f"{self.anchor}@{self.time}") != self.scope:
            self.enter(scope)
        if kind == "context.append_loop_event":
            self._event(event)
        elif kind == "context.append_message" and message.get("role") == "user":
            self._user(message)
        elif kind == "usage.record":
            usage, model = mapping(record.get("usage")), string(record.get("model")).rpartition("/")[2]
            self.request(model, *(count(usage.get(name)) for name in _TOKENS))
        elif kind == "context.undo":
            self.undo(count(record.get("count")))
        elif kind == "context.apply_compaction":
            self.compacted(record.get("summary"), record.get("tokensBefore"))
        elif kind == "context.clear":
            self.block("notice", "Context cleared")
        elif kind == "profile.bind":
            self.facts.cwd = self.facts.cwd or string(mapping(record.get("environmentDisclosure")).get("cwd"))
        elif kind == "turn.ended":
            self.facts.busy = False
            if record.get("reason") == "cancelled":
                self.interrupted()
        elif kind == "subagent.spawned":
            self._spawned(record)

    def _spawned(self, record: Record) -> None:
        if (block := self.calls.get(string(record.get("parentToolCallId")))) and block.call:
            block.call.subagent = string(record.get("subagentId"))
            self.changed(block)

    def _user(self, message: Record) -> None:
        origin, content = mapping(message.get("origin")), message.get("content")
        kind, text = string(origin.get("kind")) or "user", joined(content)
        if kind == "user" or origin.get("trigger") == "user-slash":
            if skill := string(origin.get("skillName")):
                text = f"/{skill} {string(origin.get('skillArgs'))}"
            self.begin_turn()
            self.prompt(text, content)
        elif kind == "system_trigger" and origin.get("name") == "subagent":
            self.prompt(_GIT_CONTEXT.sub("", text))
        elif kind == "shell_command" and text.startswith("<bash-input>"):
            self.shell = self.command(tagged(text, "bash-input").strip())
        elif kind == "shell_command" and self.shell:
            output = "\n".join(filter(None, (tagged(text, "bash-stdout"), tagged(text, "bash-stderr"))))
            self.finish(self.shell, output, failed=bool(origin.get("isError")))
            self.shell = None
        elif kind in _NOTICES:
            self.block("notice", f"{_NOTICES[kind]}\n{text}")

    def _event(self, event: Record) -> None:
        kind, name = event.get("type"), string(event.get("toolCallId"))
        if kind == "content.part":
            part = mapping(event.get("part"))
            self.say("thinking", part.get("think"))
            self.say("reply", part.get("text"))
        elif kind == "tool.call":
            self.calls[name] = self.tool(event.get("name"), event.get("args"))
        elif kind == "tool.result" and (block := self.calls.pop(name, None)):
            result = mapping(event.get("result"))
            output, failed = joined(result.get("output")), bool(result.get("isError"))
            if block.call and block.call.action == "agent" and (report := _REPORT.fullmatch(output)):
                output = report[1]
            self.finish(block, *(exit_code(_EXIT, output) if failed else (output, 0)), failed=failed)
            self.show(pictures(result.get("output")))


class KimiSource(AgentSource):
    agent = command = "kimi"
    name = "Kimi Code"
    home, variable = "~/.kimi-code", "KIMI_CODE_HOME"
    resume = "--session {}"
    id_form = f"session_{UUID}"

    def scan(self) -> Iterator[Part]:
        for session in folders(self.folder, 2):
            state = stamp_of(f"{session}/state.json")
            for agent in folders(f"{session}/agents"):
                yield from stamped(f"{agent}/wire.jsonl", state)

    def open(self, path: str) -> Reader:
        return LineReader(path, partial(KimiParser, path))


SOURCE = KimiSource
