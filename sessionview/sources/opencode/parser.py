"""opencode's messages, in either layout, into blocks, usage and facts. A message is fed again when it changes."""

from __future__ import annotations

import re
import zlib

from sessionview.model import Block, Diff, Facts, Span
from sessionview.sources import calls
from sessionview.sources.fields import Record, count, joined, mapping, mappings, millis, string
from sessionview.sources.lines import decoded
from sessionview.sources.patches import absolute, unified
from sessionview.sources.turns import TurnParser, exit_code, own_title, pictures

_BY_THE_USER = "The following tool was executed by the user"
_NO_TITLE = re.compile(r"(?:New|Child) session - \d{4}-\d\d-\d\dT\S+")
_EXIT = re.compile(r"Exited with code (\d{1,9})")
_WRAPPED = re.compile(
    r"(?s)<task [^>]*>\s*<task_result>\n(.*)\n</task_result>\s*</task>"
    r"|<subagent [^>]*>\n(.*)\n</subagent>"
    r"|<path>[^\n]*</path>\n<type>\w+</type>\n<content>\n?(.*)\n</content>.*"
)


class OpencodeParser(TurnParser):
    tools = calls.TOOLS | {"patch": "Edit", "list": "Glob", "question": "AskUserQuestion"}
    arguments = calls.ARGUMENTS | {
        "filePath": "file_path",
        "oldString": "old_string",
        "newString": "new_string",
        "patchText": "patch",
        "agent": "subagent_type",
        "name": "skill",
    }

    def __init__(self, name: str) -> None:
        super().__init__(Facts(name, folder="opencode"))
        self.name, self.family, self.model = name, "", ""
        self.created = 0.0
        self.commands: set[int] = set()
        """The positions of the messages that hold a `!` command in the guise of a reply."""
        self.newest, self.working = 0, False

    def introduce(self, session: Record, top: str, origin: str, messages: list[str]) -> None:
        facts, title = self.facts, string(session.get("title"))
        facts.session, facts.subagent = top, "" if top == self.name else self.name
        facts.title, facts.parent = "" if _NO_TITLE.fullmatch(title) else title, origin
        facts.cwd, facts.version = string(session.get("directory")), string(session.get("version"))
        self.created = millis(session.get("time_created"))
        first = decoded(session.get("revert")).get("messageID")
        self.undone = set(messages[messages.index(first) :] if first in messages else ())

    def describe(self, facts: Facts) -> None:
        facts.title, facts.busy = own_title(facts.title, facts.opening), self.working and not self.undone

    def feed(self, record: Record, span: Span) -> None:
        message, parts = record["data"], record["parts"]
        kind = record["kind"] or message.get("role")
        self.span, self.node, self.time = span, record["id"], millis(record["created"])
        self.inherited = 0 < self.time < self.created
        if not span[0]:
            # A fork's copies have new ids. They share their times, and how the conversation began.
            opening = f"{self.facts.subagent}{string(message.get('text'))}{joined(parts)}"
            self.family = f"{self.time}:{zlib.crc32(opening.encode())}"
        self.enter(self.node, f"{self.family}:{self.time}:{record['tie']}")
        if not message or not all(parts):
            self.block("notice", "A damaged record was skipped", failed=True)
        if kind in ("user", "synthetic"):
            self._user(message, parts, kind == "user")
        elif kind == "assistant":
            self._assistant(message, parts or mappings(message.get("content")))
        elif kind == "shell":
            block, output = self.command(string(message.get("command"))), message.get("output")
            if message.get("status") != "running":
                self.finish(block, string(output) or string(mapping(output).get("output")), message.get("exit"))
        elif kind == "compaction" and message.get("status") == "failed":
            self.block("notice", f"Compaction failed\n{_reason(message.get('error'))}".strip(), failed=True)
        elif kind == "compaction":
            self.compacted(message.get("summary"))
        self._count(message)
        if span[0] >= self.newest and kind in ("user", "assistant", "idle"):
            ended = mapping(message.get("time")).get("completed") and message.get("finish") != "tool-calls"
            self.newest, self.working = span[0], kind != "idle" and not ended and not message.get("error")

    def _count(self, message: Record) -> None:
        if tokens := mapping(message.get("tokens")):
            self.model = string(message.get("modelID") or mapping(message.get("model")).get("id")) or self.model
            cache, output = mapping(tokens.get("cache")), count(tokens.get("output")) + count(tokens.get("reasoning"))
            fresh, read, written = count(tokens.get("input")), count(cache.get("read")), count(cache.get("write"))
            self.request(self.model, fresh, output, read, written)

    def _user(self, message: Record, parts: list[Record], typed: bool) -> None:
        if (string(message.get("text")) or joined(parts)) == _BY_THE_USER:
            self.commands.add(self.span[0] + 1)
        elif typed:
            texts = [part for part in parts if part.get("type") == "text" and not part.get("synthetic")]
            self.prompt(string(message.get("text")) or joined(texts), parts + mappings(message.get("files")))

    def _assistant(self, message: Record, parts: list[Record]) -> None:
        if message.get("summary") is True:
            self.compacted(joined([part for part in parts if part.get("type") == "text"]))
            parts = []
        for part in parts:
            kind = part.get("type")
            if kind == "tool":
                self._tool(part, mapping(part.get("state")))
            elif kind in ("text", "reasoning") and not part.get("synthetic"):
                self.say("reply" if kind == "text" else "thinking", part.get("text"))
        if error := mapping(message.get("error")):
            if "abort" in string(error.get("name") or error.get("type")).lower():
                self.interrupted()
            else:
                self.block("notice", _reason(error) or "The request failed", failed=True)

    def _tool(self, part: Record, state: Record) -> None:
        if self.span[0] in self.commands:
            block = self.command(string(mapping(state.get("input")).get("command")))
            block.spans.insert(0, (self.span[0] - 1, 1))
        else:
            block = self.tool(part.get("tool") or part.get("name"), state.get("input"))
        status, details = state.get("status"), mapping(state.get("metadata"))
        if not (call := block.call):
            return
        if call.action == "agent":
            call.subagent = string(details.get("sessionId") or details.get("sessionID"))
        if status == "error":
            self.finish(block, reason := _reason(state.get("error")), failed=True)
            call.status = "refused" if reason.startswith("The user rejected") else ""
        elif status == "completed":
            output = string(state.get("output")) or joined(state.get("content"))
            if details.get("exit"):
                output = exit_code(_EXIT, output)[0]
            elif call.action in ("agent", "read") and (found := _WRAPPED.fullmatch(output)):
                output = found[found.lastindex or 0]
            self.finish(block, output, details.get("exit"))
            call.diffs = self._diffs(block, details) or call.diffs
            self.show(pictures(state.get("attachments") or state.get("content")))

    def _diffs(self, block: Block, details: Record) -> list[Diff]:
        files = mappings(details.get("files")) or [{"file": block.text, "patch": details.get("diff")}]
        return [
            Diff(absolute(string(file.get("filePath") or file.get("file")), self.facts.cwd), hunks)
            for file in files
            if (hunks := unified(string(file.get("patch") or file.get("diff"))))
        ]


def _reason(error: object) -> str:
    details = mapping(error)
    return string(error) or string(details.get("message") or mapping(details.get("data")).get("message"))
