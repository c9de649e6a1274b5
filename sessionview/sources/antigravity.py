"""Antigravity CLI: the readable transcripts beside its protobuf store. Not checked against the real CLI."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import orjson

from sessionview.model import Block, Diff, Facts, Span
from sessionview.sources import calls
from sessionview.sources.agent import AgentSource, folders, stamp_of, stamped
from sessionview.sources.base import UUID, Part, Reader
from sessionview.sources.claude.wrappers import tagged
from sessionview.sources.databases import reading
from sessionview.sources.fields import Record, count, mapping, mappings, moment, sidecar, string
from sessionview.sources.lines import LineReader, decoded
from sessionview.sources.patches import unified
from sessionview.sources.turns import TurnParser, own_title

_FULL, _SHORT = "transcript_full.jsonl", "transcript.jsonl"
_SUMMARIES, _HISTORY, _LATEST = "conversation_summaries.db", "history.jsonl", "cache/last_conversations.json"

_TIMES = re.compile(r"\A(?:(?:Created|Completed) At: .*\n?)+")
_OUTCOME = re.compile(
    r"\s*The command (?:completed successfully|(?:failed|exited|completed) with (?:exit )?code:? (-?\d{1,9}))\.?"
    r"\s*(?:(?:Output|Stdout):\n?\t*)?"
)
_EXIT = re.compile(r"(?im)^\s*exit code:? (-?\d{1,9})")
_DIFF = re.compile(r"(?s)\[diff_block_start\]\n(.*?)\[diff_block_end\]")
_CONTEXT = re.compile(r"(?s)<(ADDITIONAL_METADATA|USER_SETTINGS_CHANGE)>.*?</\1>")


class Summary(NamedTuple):
    title: str = ""
    cwd: str = ""
    parent: str = ""


def _summaries(root: Path) -> dict[str, Summary]:
    return _read_summaries(
        root, *(stamp_of(f"{root}/{name}") for name in (_SUMMARIES, _SUMMARIES + "-wal", _HISTORY, _LATEST))
    )


@lru_cache(1)
def _read_summaries(root: Path, *stamps: str) -> dict[str, Summary]:
    """What is known of each conversation outside its transcript. Any of these files may be missing or broken."""
    found = {string(name): Summary(cwd=cwd) for cwd, name in sidecar(root / _LATEST).items()}
    with suppress(OSError):
        for entry in map(decoded, (root / _HISTORY).read_bytes().splitlines()):
            if cwd := string(entry.get("workspace")):
                found[string(entry.get("conversationId"))] = Summary(cwd=cwd)
    with suppress(OSError), reading(root / _SUMMARIES) as db:
        query = "SELECT conversation_id, title, workspace_uris, parent_conversation_id FROM conversation_summaries"
        for name, title, places, parent in (map(string, row) for row in db.execute(query)):
            url = re.search(r'"file://([^"]+)"', places)
            found[name] = Summary(title, unquote(url[1]) if url else found.get(name, Summary()).cwd, parent)
    return found


def _summary(summaries: dict[str, Summary], name: str) -> Summary:
    """With the top conversation as a subagent's parent."""
    summary = top = summaries.get(name, Summary())
    seen = {name}
    while top.parent and top.parent not in seen:
        seen.add(name := top.parent)
        top = summaries.get(name, Summary())
    return summary._replace(parent=name if len(seen) > 1 else "")


def _unpacked(value: object) -> object:
    try:
        return orjson.loads(value) if type(value) is str else value
    except orjson.JSONDecodeError:
        return value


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
    }
    arguments = {
        **dict.fromkeys(("AbsolutePath", "TargetFile", "DirectoryPath"), "file_path"),
        **dict.fromkeys(("Query", "Pattern"), "pattern"),
        "CommandLine": "command",
        "CodeContent": "content",
        "ReplacementChunks": "edits",
        "TargetContent": "old_string",
        "ReplacementContent": "new_string",
    }

    def __init__(self, path: str) -> None:
        home, _, self.root = Path(path).parents[2:5]
        super().__init__(Facts(home.name, folder="Antigravity"))
        self.name, self.encoded_twice = home.name, path.endswith(_SHORT)
        self.family = 0
        """From the first step, which a fork would share."""
        self.waiting: list[Block] = []
        """Calls have no ids: their results follow in order."""
        self.running: dict[object, Block] = {}
        self.describe(self.facts)

    def is_record(self, value: Record) -> bool:
        return "step_index" in value

    def describe(self, facts: Facts) -> None:
        title, facts.cwd, parent = _summary(_summaries(self.root), self.name)
        facts.title = own_title(title, facts.opening)
        facts.session, facts.subagent = (parent, self.name) if parent else (self.name, "")

    def feed(self, record: Record, span: Span) -> None:
        kind, content, index = record.get("type"), string(record.get("content")), record.get("step_index")
        step = index if type(index) is int else f"@{span[0]}"
        self.span, self.time = span, moment(record.get("created_at")) or self.time
        self.family = self.family or zlib.crc32(f"{self.time}{content}".encode())
        self.enter(f"{self.name}:{step}", f"{self.family}:{step}@{self.time}")
        if kind == "USER_INPUT":
            if record.get("source", "USER_EXPLICIT") == "USER_EXPLICIT":
                self.prompt(tagged(content, "USER_REQUEST") or _CONTEXT.sub("", content))
        elif kind == "PLANNER_RESPONSE":
            self._response(record)
        elif kind == "CHECKPOINT":
            self.compacted(content)
        elif kind == "ERROR_MESSAGE":
            self.say("notice", _TIMES.sub("", content))
        elif record.get("source") == "MODEL" and (step in self.running or self.waiting):
            block = self.running.pop(step, None) or self.waiting.pop(0)
            if record.get("status") == "RUNNING":
                self.running[step] = block
            self._result(block, _TIMES.sub("", content), record.get("status") == "ERROR")

    def _response(self, record: Record) -> None:
        self.say("thinking", record.get("thinking"))
        self.say("reply", record.get("content"))
        self.waiting = []
        for call in mappings(record.get("tool_calls")):
            given = mapping(call.get("args"))
            if self.encoded_twice:
                given = {name: _unpacked(value) for name, value in given.items()}
            self.waiting.append(self.tool(call.get("name"), given))
        fresh, output, read = (count(record.get(f"{name}_tokens")) for name in ("input", "output", "cache_read"))
        self.request(record.get("model"), fresh, output, read, 0)

    def _result(self, block: Block, output: str, failed: bool) -> None:
        call, code = block.call, None
        if call and call.action == "bash":
            if outcome := _OUTCOME.match(output):
                output, code = output[outcome.end() :], outcome[1]
            elif outcome := _EXIT.search(output):
                code = outcome[1]
        elif call and call.action == "edit" and (hunks := unified("".join(_DIFF.findall(output)))):
            call.diffs, output = [Diff(block.text, hunks)], _DIFF.sub("", output).strip()
        elif call and call.action == "agent" and (child := re.search(UUID, output)):
            call.subagent = child[0]
        self.finish(block, output, int(code or 0), failed=failed)


class AntigravitySource(AgentSource):
    agent, command = "antigravity", "agy"
    name = "Antigravity"
    home = "~/.gemini/antigravity-cli"
    resume = "--conversation {}"

    @property
    def folder(self) -> Path:
        return self.root / "brain"

    def scan(self) -> Iterator[Part]:
        summaries = _summaries(self.root)
        for home in folders(self.folder):
            summary, logs = _summary(summaries, os.path.basename(home)), f"{home}/.system_generated/logs"
            parts = [part for name in (_FULL, _SHORT) for part in stamped(f"{logs}/{name}", tuple(summary))]
            # The full transcript is the better one, unless a checkpoint has rewritten it without its early steps.
            yield from parts[1:] if parts and parts[-1].size > 2 * parts[0].size else parts[:1]

    def is_gone(self, path: str) -> bool:
        return super().is_gone(path) or bool(stamp_of(path))

    def open(self, path: str) -> Reader:
        return LineReader(path, partial(AntigravityParser, path))


SOURCE = AntigravitySource
