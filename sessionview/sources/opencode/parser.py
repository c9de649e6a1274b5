"""opencode's messages, in either layout, into blocks, usage and facts. A message is fed again when it changes."""

from __future__ import annotations

import re
import zlib

from sessionview.model import Block, Call, Facts, Span, Tokens
from sessionview.sources import calls
from sessionview.sources.fields import Record, count, joined, mapping, mappings, millis, string, strings
from sessionview.sources.lines import decoded
from sessionview.sources.opencode import edits
from sessionview.sources.turns import REFUSED, TurnParser, exit_code, own_title, pictures

_BY_THE_USER = "The following tool was executed by the user"
_FEEDBACK = "with the following feedback: "
_NO_TITLE = re.compile(r"(?:New|Child) session - \d{4}-\d\d-\d\dT\S+")
_EXIT = re.compile(r"Exited with code (\d{1,9})")
_WRAPPINGS = (
    (re.compile(r"<task [^>]*+>\s*+<task_result>\n"), "\n</task_result>"),
    (re.compile(r"<subagent [^>]*+>\n"), "\n</subagent>"),
    (re.compile(r"<path>[^\n]*+\n<type>\w++</type>\n<content>\n?"), "\n</content>"),
)
"""How a report or a file's content opens and closes."""


class OpencodeParser(TurnParser):
    tools = calls.TOOLS | {"patch": "Edit", "list": "Glob", "question": "AskUserQuestion"}
    arguments = calls.ARGUMENTS | {
        "filePath": "file_path",
        "oldString": "old_string",
        "newString": "new_string",
        "replaceAll": "replace_all",
        "patchText": "patch",
        "agent": "subagent_type",
        "name": "skill",
    }

    def __init__(self, name: str) -> None:
        super().__init__(Facts(name, folder="opencode"))
        self.name = name
        self.family = ""
        self.model = ""
        self.created = 0.0
        self.commands: set[int] = set()
        """The positions of the messages that hold a `!` command in the guise of a reply."""
        self.newest = 0
        self.working = False

    def introduce(self, session: Record, top: str, origin: str, messages: list[str]) -> None:
        facts = self.facts
        title = string(session.get("title"))
        facts.session = top
        facts.subagent = "" if top == self.name else self.name
        facts.title = "" if _NO_TITLE.fullmatch(title) else title
        facts.parent = origin
        facts.cwd = string(session.get("directory"))
        facts.version = string(session.get("version"))
        self.created = millis(session.get("time_created"))
        first_undone = decoded(session.get("revert")).get("messageID")
        self.undone = set(messages[messages.index(first_undone) :]) if first_undone in messages else set()

    def describe(self, facts: Facts) -> None:
        facts.title = own_title(facts.title, facts.opening)
        facts.busy = self.working and not self.undone

    def feed(self, record: Record, span: Span) -> None:
        message = record["data"]
        parts = record["parts"]
        kind = record["kind"] or message.get("role")
        position = span[0]
        self.span = span
        self.node = record["id"]
        self.time = millis(record["created"])
        self.inherited = 0 < self.time < self.created
        if position == 0:
            # A fork's copies have new ids. They share their times, and how the conversation began.
            opening = f"{self.facts.subagent}{string(message.get('text'))}{joined(parts)}"
            self.family = f"{self.time}:{zlib.crc32(opening.encode())}"
        self.enter(self.node, f"{self.family}:{self.time}:{record['tie']}")
        if not message or not all(parts):
            self.notice("", "A damaged record was skipped", failed=True)
        self._message(kind, message, parts)
        self._count(message)
        if position >= self.newest and kind in ("user", "assistant", "idle"):
            ended = mapping(message.get("time")).get("completed") and message.get("finish") != "tool-calls"
            self.newest = position
            self.working = kind != "idle" and not ended and not message.get("error")

    def _message(self, kind: object, message: Record, parts: list[Record]) -> None:
        if kind in ("user", "synthetic"):
            self._user(message, parts, typed=kind == "user")
        elif kind == "assistant":
            self._assistant(message, parts or mappings(message.get("content")))
        elif kind == "shell":
            block = self.command(string(message.get("command")))
            output = message.get("output")
            if message.get("status") != "running":
                self.finish(block, string(output) or string(mapping(output).get("output")), message.get("exit"))
        elif kind == "compaction" and message.get("status") == "failed":
            self.notice("api_error", "Compaction failed", _reason(message.get("error")), failed=True)
        elif kind == "compaction":
            self.compacted(message.get("summary"))

    def _count(self, message: Record) -> None:
        tokens = mapping(message.get("tokens"))
        if not tokens:
            return
        self.model = string(message.get("modelID") or mapping(message.get("model")).get("id")) or self.model
        cache = mapping(tokens.get("cache"))
        spent = Tokens(
            input=count(tokens.get("input")),
            output=count(tokens.get("output")) + count(tokens.get("reasoning")),
            cache_read=count(cache.get("read")),
            cache_write=count(cache.get("write")),
        )
        self.request(self.model, spent)

    def _user(self, message: Record, parts: list[Record], *, typed: bool) -> None:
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
                self.request_failed(_reason(error))

    def _tool(self, part: Record, state: Record) -> None:
        if self.span[0] in self.commands:
            block = self.command(string(mapping(state.get("input")).get("command")))
            block.spans.insert(0, (self.span[0] - 1, 1))
        else:
            block = self.tool(part.get("tool") or part.get("name"), state.get("input"))
        call = block.call
        if not call:
            return
        details = mapping(state.get("metadata"))
        if call.action == "agent":
            call.subagent = string(details.get("sessionId") or details.get("sessionID"))
        if state.get("status") == "error":
            reason = _reason(state.get("error"))
            self.finish(block, reason, failed=True)
            if reason.startswith("The user rejected"):
                call.status = REFUSED
            if feedback := reason.partition(_FEEDBACK)[2]:
                self.notice("feedback", feedback)
        elif state.get("status") == "completed":
            self._completed(block, call, string(state.get("output")) or joined(state.get("content")), details)
            self.show(pictures(state.get("attachments") or state.get("content")))

    def _completed(self, block: Block, call: Call, output: str, details: Record) -> None:
        if details.get("exit"):
            output = exit_code(_EXIT, output)[0]
        elif call.action in ("agent", "read"):
            output = _unwrapped(output)
        if call.action == "read":
            listing, _, note = output.rpartition("\n\n(")
            call.viewed = calls.numbered_view(listing, to_end=note.startswith("End of file"))
        self.finish(block, output, details.get("exit"))
        if call.action == "edit":
            call.diffs = edits.completed(call.diffs or [], details, output, self.cwd)
        elif call.action == "question" and type(details.get("answers")) is list:
            self.take_answers(block, [strings(answer) for answer in details["answers"]])


def _unwrapped(output: str) -> str:
    for opening, closing in _WRAPPINGS:
        found = opening.match(output)
        if found and closing in output:
            return output[found.end() : output.rindex(closing)]
    return output


def _reason(error: object) -> str:
    details = mapping(error)
    return string(error) or string(details.get("message") or mapping(details.get("data")).get("message"))
