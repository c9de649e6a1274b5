"""Kimi Code: a folder a session, with its state and one log for each agent in it.

A session migrated from its predecessor has whole messages where others have events, and no usage.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from sessionview.model import Block, Facts, Span
from sessionview.model.blocks import Sort
from sessionview.sources import calls
from sessionview.sources.agent import AgentSource, folders, stamp_of, stamped
from sessionview.sources.base import UUID, Part, Reader
from sessionview.sources.claude.wrappers import tagged
from sessionview.sources.fields import Record, count, joined, mapping, mappings, millis, sidecar, string
from sessionview.sources.lines import LineReader, decoded
from sessionview.sources.turns import TurnParser, exit_code, own_title, pictures, tokens_in

_EXIT = re.compile(r"Command failed with exit code: (\d{1,9})\.")
_TOKENS = "inputOther", "output", "inputCacheRead", "inputCacheCreation"
_NOTICES: dict[str, tuple[Sort, str]] = {
    "task": ("report", "Background task"),
    "cron_job": ("schedule", "Scheduled job"),
    "cron_missed": ("schedule", "Missed scheduled job"),
    "hook_result": ("hook", "Message from a hook"),
}
_PREDECESSORS_TOOLS = {
    "Shell": "Bash",
    "ReadFile": "Read",
    "WriteFile": "Write",
    "StrReplaceFile": "MultiEdit",
    "SetTodoList": "TodoWrite",
    "SearchWeb": "WebSearch",
}


class KimiParser(TurnParser):
    tools = {
        **calls.TOOLS,
        **_PREDECESSORS_TOOLS,
        "ReadMediaFile": "Read",
        "TodoList": "TodoWrite",
        "FetchURL": "WebFetch",
    }
    arguments = calls.ARGUMENTS | {"title": "content", "edit": "edits", "old": "old_string", "new": "new_string"}

    def __init__(self, path: str) -> None:
        agent, _, self.home, workspace = Path(path).parents[:4]
        subagent = "" if agent.name == "main" else agent.name
        super().__init__(Facts(self.home.name, subagent, folder=workspace.name))
        self.forked_at = 0.0
        self.anchor = ""
        """The latest unique id. Records that have none are named after it."""
        self.shell: Block | None = None
        self.describe(self.facts)

    def is_record(self, value: Record) -> bool:
        return "agentId" in value and "time" in value

    def describe(self, facts: Facts) -> None:
        state = sidecar(self.home / "state.json")
        self.facts.cwd = string(state.get("cwd") or state.get("workDir")) or facts.cwd
        facts.cwd = self.facts.cwd
        facts.parent = string(state.get("forkedFrom"))
        self.forked_at = millis(state.get("createdAt")) if facts.parent else 0
        title = string(state.get("customTitle") or state.get("title"))
        is_custom = state.get("customTitle") or state.get("isCustomTitle") or state.get("titleKind") == "custom"
        facts.title = title if is_custom else own_title(title, facts.opening)
        facts.renamed = title if is_custom else ""

    def feed(self, record: Record, span: Span) -> None:
        kind = record.get("type")
        event = mapping(record.get("event"))
        message = mapping(record.get("message"))
        self.span = span
        self.time = millis(record.get("time") or record.get("created_at")) or self.time
        self.inherited = self.time < self.forked_at
        self.anchor = string(event.get("uuid") or message.get("id")) or self.anchor or _checksum(message)
        scope = f"{self.anchor}@{self.time}"
        if scope != self.scope:
            self.enter(scope)
        if kind == "context.append_loop_event":
            self._event(event)
        elif kind == "context.append_message":
            self._message(message)
        elif kind == "usage.record":
            model = string(record.get("model")).rpartition("/")[2]
            self.request(model, tokens_in(record.get("usage"), _TOKENS))
        elif kind == "context.undo":
            self.undo(count(record.get("count")))
        elif kind == "context.apply_compaction":
            self.compacted(record.get("summary"), record.get("tokensBefore"))
        elif kind == "context.clear":
            self.notice("", "Context cleared")
        elif kind == "profile.bind":
            self.facts.cwd = self.facts.cwd or string(mapping(record.get("environmentDisclosure")).get("cwd"))
        elif kind == "turn.ended":
            self._turn_ended(record)
        elif kind == "subagent.spawned":
            self.deliver(string(record.get("parentToolCallId")), self._spawned, record, final=False)

    def _turn_ended(self, record: Record) -> None:
        self.facts.busy = False
        if record.get("reason") == "cancelled":
            self.interrupted()
        elif record.get("reason") == "failed":
            self.request_failed(mapping(record.get("error")).get("message"))

    def _spawned(self, block: Block, record: Record) -> None:
        if block.call:
            block.call.subagent = string(record.get("subagentId"))
            self.changed(block)

    def _message(self, message: Record) -> None:
        role = message.get("role")
        if role == "user":
            self._user(message)
        elif role == "tool":
            self.deliver(string(message.get("toolCallId")), self._migrated_result, message)
        elif role == "assistant":
            self.say("reply", message.get("content"))
            for part in mappings(message.get("content")):
                self._part(part)
            for call in mappings(message.get("toolCalls")):
                function = mapping(call.get("function")) or call
                given = decoded(function.get("arguments")) or function.get("arguments")
                self.expect(string(call.get("id")), self.tool(function.get("name"), given))

    def _user(self, message: Record) -> None:
        origin = mapping(message.get("origin"))
        kind = string(origin.get("kind")) or "user"
        text = joined(message.get("content"))
        if not origin and text.startswith(("<system>", "<system-reminder>")):
            return
        if kind == "user" or origin.get("trigger") == "user-slash":
            if skill := string(origin.get("skillName")):
                text = f"/{skill} {string(origin.get('skillArgs'))}"
            self.begin_turn()
            self.prompt(text, message.get("content"))
        elif kind == "system_trigger" and origin.get("name") == "subagent":
            self.prompt(text.partition("</git-context>")[2] if text.startswith("<git-context>") else text)
        elif kind == "shell_command" and text.startswith("<bash-input>"):
            self.shell = self.command(tagged(text, "bash-input").strip())
        elif kind == "shell_command" and self.shell:
            output = "\n".join(filter(None, (tagged(text, "bash-stdout"), tagged(text, "bash-stderr"))))
            self.finish(self.shell, output, failed=bool(origin.get("isError")))
            self.shell = None
        elif kind in _NOTICES:
            sort, headline = _NOTICES[kind]
            self.notice(sort, headline, text)

    def _event(self, event: Record) -> None:
        kind = event.get("type")
        if kind == "content.part":
            self._part(mapping(event.get("part")))
        elif kind == "tool.call":
            self.expect(string(event.get("toolCallId")), self.tool(event.get("name"), event.get("args")))
        elif kind == "tool.result":
            self.deliver(string(event.get("toolCallId")), self._result, mapping(event.get("result")))

    def _part(self, part: Record) -> None:
        if part.get("type") == "think":
            self.say("thinking", part.get("think"))
        elif part.get("type") == "text":
            self.say("reply", part.get("text"))
        else:
            self.other_content(part)

    def _result(self, block: Block, result: Record) -> None:
        output = joined(result.get("output"))
        if result.get("isError"):
            self.finish(block, *exit_code(_EXIT, output), failed=True)
        elif block.call and block.call.action == "agent":
            self.finish(block, _report_in(output))
        else:
            self.finish(block, output)
            if block.call and block.call.action == "read":
                block.call.viewed = calls.numbered_view(output.removesuffix("\n"))
        self.show(pictures(result.get("output")))

    def _migrated_result(self, block: Block, message: Record) -> None:
        """The predecessor put a note for the model first, and only that tells of a failure."""
        output = joined(message.get("content"))
        note = ""
        if output.startswith("<system>"):
            note, _, output = output.removeprefix("<system>").partition("</system>")
            output = output.removeprefix("\n")
        if note.startswith("ERROR: ") or message.get("isError"):
            output = f"{output}\n{note.removeprefix('ERROR: ')}".strip("\n")
            self.finish(block, *exit_code(_EXIT, output), failed=True)
        else:
            self.finish(block, output)
        self.show(pictures(message.get("content")))


def _checksum(message: Record) -> str:
    """Migrated messages have no ids. The first one tells a session from any other of the same instant."""
    return str(zlib.crc32(joined(message.get("content")).encode(errors="replace"))) if message else ""


def _report_in(output: str) -> str:
    """A subagent's report, without the lines around it that are meant for the model."""
    _, marker, report = output.partition("\n[summary]\n")
    if not marker or not output.startswith("agent_id: "):
        return output
    return report.partition("\n\nresume_hint: ")[0]


class KimiSource(AgentSource):
    agent = "kimi"
    command = "kimi"
    name = "Kimi Code"
    home = "~/.kimi-code"
    variable = "KIMI_CODE_HOME"
    resume = "--session {}"
    fork = "fork {}"
    id_form = f"(session|ses)_{UUID}"

    def scan(self) -> Iterator[Part]:
        for session in folders(self.folder, 2):
            state = stamp_of(f"{session}/state.json")
            for agent in folders(f"{session}/agents"):
                yield from stamped(f"{agent}/wire.jsonl", state)

    def open(self, path: str) -> Reader:
        return LineReader(path, partial(KimiParser, path))


SOURCE = KimiSource
