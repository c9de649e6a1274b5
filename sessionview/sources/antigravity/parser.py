"""Antigravity's steps into blocks, usage and facts.

Calls have no ids. The results of a response's calls are the model's steps that follow it by index, and they may be
written in any order, even before it.
"""

from __future__ import annotations

import re
import zlib
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import orjson

from sessionview.model import Block, Call, Facts, Span
from sessionview.sources import calls
from sessionview.sources.antigravity import results
from sessionview.sources.antigravity.summaries import summaries, summary_of
from sessionview.sources.base import UUID
from sessionview.sources.claude.wrappers import tagged
from sessionview.sources.fields import Record, mappings, moment, string
from sessionview.sources.turns import IN_BACKGROUND, TurnParser, own_title, tokens_in
from sessionview.text import one_line

FULL = "transcript_full.jsonl"
SHORT = "transcript.jsonl"

_TOKENS = "input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"
_CONTEXT_TAGS = "<ADDITIONAL_METADATA>", "<USER_SETTINGS_CHANGE>"
_FIRST_CHECKPOINT = re.compile(r"\W{0,9}CHECKPOINT 0\b")
"""It comes within the first steps, and only names the conversation."""


class ResultStep(NamedTuple):
    record: Record
    span: Span


class AntigravityParser(TurnParser):
    tools = calls.TOOLS | {
        "run_command": "Bash",
        "view_file": "Read",
        "write_to_file": "Write",
        "replace_file_content": "Edit",
        "multi_replace_file_content": "MultiEdit",
        "grep_search": "Grep",
        "find_by_name": "Glob",
        "list_dir": "Glob",
        "invoke_subagent": "Agent",
        "search_web": "WebSearch",
    }
    arguments = {
        **dict.fromkeys(("AbsolutePath", "TargetFile", "DirectoryPath"), "file_path"),
        **dict.fromkeys(("Query", "Pattern"), "pattern"),
        "CommandLine": "command",
        "CodeContent": "content",
        "ReplacementChunks": "edits",
        "TargetContent": "old_string",
        "ReplacementContent": "new_string",
        "AllowMultiple": "replace_all",
    }

    def __init__(self, path: str) -> None:
        home, _, self.root = Path(path).parents[2:5]
        super().__init__(Facts(home.name, folder="Antigravity"))
        self.name = home.name
        self.encoded_twice = path.endswith(SHORT)
        self.family = 0
        """From the first step, which a fork would share."""
        self.index = -1
        self.asked: list[Block] = []
        """The calls of the latest response."""
        self.asked_at = -1
        self.answers: dict[int, ResultStep] = {}
        """By index, the results that followed it."""
        self.strays: list[ResultStep] = []
        """Results before it that had no call. They go to those of its calls that get no other."""
        self.running: dict[int | str, Block] = {}
        """Calls that go on, by the index of their step and by the id of their background task."""
        self.describe(self.facts)

    def holds_output(self) -> bool:
        has_partial_output = any(block.call and block.call.output for block in self.running.values())
        return bool(self.answers or self.strays) or has_partial_output

    def is_record(self, value: Record) -> bool:
        return "step_index" in value

    def describe(self, facts: Facts) -> None:
        summary = summary_of(summaries(self.root), self.name)
        facts.cwd = summary.cwd
        facts.title = own_title(summary.title, facts.opening)
        facts.session = summary.parent or self.name
        facts.subagent = self.name if summary.parent else ""

    def feed(self, record: Record, span: Span) -> None:
        kind = record.get("type")
        content = results.without_times(string(record.get("content")))
        index = record.get("step_index")
        self.index = index if type(index) is int else self.index + 1
        self.span = span
        self.time = moment(record.get("created_at")) or self.time
        self.family = self.family or zlib.crc32(f"{self.time}{content}".encode())
        step = index if type(index) is int else f"@{span[0]}"
        self.enter(f"{self.name}:{step}", f"{self.family}:{step}@{self.time}")
        if kind == "USER_INPUT" and record.get("source", "USER_EXPLICIT") == "USER_EXPLICIT":
            self.prompt(_request_in(content))
        elif kind == "PLANNER_RESPONSE":
            self._response(record)
        elif kind == "CHECKPOINT":
            if not _FIRST_CHECKPOINT.match(content):
                self.compacted(content)
        elif kind == "ERROR_MESSAGE":
            self.request_failed(content.strip() or record.get("error"))
        elif kind == "SYSTEM_MESSAGE":
            self._system_message(results.system_message(content))
        elif record.get("source") == "MODEL":
            self._answer(ResultStep(record, span))

    def _response(self, record: Record) -> None:
        self._close_response()
        self.say("thinking", record.get("thinking"))
        self.say("reply", record.get("content"))
        for call in mappings(record.get("tool_calls")):
            given = call.get("args")
            if self.encoded_twice and isinstance(given, dict):
                given = {name: _unpacked(value) for name, value in given.items()}
            self.asked.append(self.tool(call.get("name"), given))
        self.request(record.get("model"), tokens_in(record, _TOKENS))
        self._pair(self.asked_at)

    def _close_response(self) -> None:
        """Keep only the results that belong to the response in hand."""
        earlier = [index for index in sorted(self.answers) if index < self.index]
        for block, step in zip(self.asked[len(earlier) :], self.strays, strict=False):
            self._complete(block, step)
        self.strays = [self.answers[index] for index in earlier[len(self.asked) :]]
        for offset, block in enumerate(self.asked, 1):
            if block.call and block.call.output is None:  # Its result may yet come, in the step that is its due.
                self.running[self.asked_at + offset] = block
        for index in earlier:
            del self.answers[index]
        self.asked = []
        self.asked_at = self.index

    def _answer(self, step: ResultStep) -> None:
        if self.index > self.asked_at:
            self.answers[self.index] = step
            self._pair(self.index)
        elif block := self.running.pop(self.index, None):
            self._complete(block, step)

    def _pair(self, start: int) -> None:
        """Give the results to the calls in order. Those before the index `start` are where they were."""
        for block, index in zip(self.asked, sorted(self.answers), strict=False):
            if index >= start:
                step = self.answers[index]
                self._complete(block, step)
                if step.record.get("status") == "RUNNING":
                    self.running[index] = block
                else:
                    self.running.pop(index, None)

    def _complete(self, block: Block, step: ResultStep) -> None:
        call = block.call
        if not call:
            return
        output = results.without_times(string(step.record.get("content"))) or string(step.record.get("error"))
        own_span = self.span
        self.span = step.span
        if task := results.background_task(output):
            self.finish(block, "")
            call.status = IN_BACKGROUND
            self.running[task] = block
        else:
            self._finish(block, call, output, failed=step.record.get("status") == "ERROR")
        self.span = own_span

    def _finish(self, block: Block, call: Call, output: str, *, failed: bool) -> None:
        code = 0
        if call.action == "bash":
            output, code = results.command_result(output)
        elif call.action == "read":
            output, call.viewed = results.read_result(output)
        elif call.action == "edit" and call.diffs:
            output, hunks = results.edit_result(output)
            call.diffs = [replace(call.diffs[0], recorded=hunks or None)]
        elif call.action == "agent" and (child := re.search(UUID, output)):
            call.subagent = child[0]
        self.finish(block, output, code, failed=failed)

    def _system_message(self, message: results.SystemMessage) -> None:
        block = self.running.pop(message.task, None)
        if block and block.call:
            self.running = {key: other for key, other in self.running.items() if other is not block}
            self._finish(block, block.call, message.text, failed=False)
            ending = "was cancelled" if message.cancelled else "finished"
            if message.cancelled:
                block.call.status = "cancelled"
            self.notice("report", f"Background task {ending}: {one_line(block.text)}")
        elif message.task:
            self.notice("report", f"Background task {message.task} ended", message.text)
        elif message.sender:
            self.notice("message", f"Message from {message.sender}", message.text)


def _request_in(content: str) -> str:
    if request := tagged(content, "USER_REQUEST"):
        return request
    for tag in _CONTEXT_TAGS:
        content = content.partition(tag)[0]
    return content


def _unpacked(value: object) -> object:
    try:
        return orjson.loads(value) if type(value) is str else value
    except orjson.JSONDecodeError:
        return value
