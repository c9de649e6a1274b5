"""A session file as Claude Code 2.1 writes it: envelopes, the parent chain, usage and the place on disk."""

import base64
import itertools
import os
import random
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

import orjson

Record = dict[str, Any]

START = datetime(2026, 3, 2, 9, tzinfo=UTC).timestamp()
VERSION = "2.1.358"
SYSTEM_TOKENS = 14_000
CONTEXT_LIMIT = 190_000
BLOCK_ORDER = {"thinking": 0, "text": 1, "tool_use": 2}

_serial = itertools.count()


def make_uuid(rng: random.Random) -> str:
    digits = rng.randbytes(15).hex()
    return f"{digits[:8]}-{digits[8:12]}-4{digits[12:15]}-a{digits[15:18]}-{digits[18:]}"


def folder_name(cwd: str) -> str:
    """The folder under `projects/` for a launch directory, which the client encodes by UTF-16 unit."""
    name = re.sub(r"[^A-Za-z0-9]", lambda match: "--" if ord(match[0]) > 0xFFFF else "-", cwd)
    if len(name) <= 200:
        return name
    number = 0
    suffix = ""
    for unit in memoryview(cwd.encode("utf-16")[2:]).cast("H"):
        number = (31 * number + unit) % 2**32
    number = min(number, 2**32 - number)
    while number:
        number, digit = divmod(number, 36)
        suffix = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + suffix
    return f"{name[:200]}-{suffix}"


class Log:
    """The records of one file. `tip` is the parent of the next one, so setting it back makes a rewind."""

    def __init__(
        self,
        cwd: str = "/home/ada/code/blog",
        *,
        id: str | None = None,
        start: float = START,
        branch: str = "main",
        model: str = "claude-opus-5-6",
        automated: bool = False,
    ) -> None:
        self.id = id or make_uuid(random.Random(f"session {next(_serial)}"))
        self.cwd = cwd
        self.branch = branch
        self.model = model
        self.automated = automated
        self.clock = start
        self.tip: str | None = None
        self.records: list[Record] = []
        self.agent_id: str | None = None
        self.context = SYSTEM_TOKENS
        self._folder = folder_name(cwd)
        self._rng = random.Random(self.id)
        self._prompt_id = make_uuid(self._rng)
        self._cached = 0
        self._modified = start
        self._reply: list[Record] = []
        self._pinned: dict[str, Any] = {}
        self._children: list[Self] = []
        self._side_files: dict[str, bytes] = {}
        self._saved: dict[Path, int] = {}

    def wait(self, seconds: float) -> Self:
        self.clock += seconds
        return self

    def raw(self, record: Record) -> Self:
        """Append a record as it is, outside the parent chain."""
        self.records.append(record)
        return self

    def user(self, content: str | list[Record], **fields: Any) -> Self:
        """A `user` record of any kind; `fields` go beside the message."""
        self.context += _tokens(content)
        message = {"role": "user", "content": content}
        return self._chain({"promptId": self._prompt_id, "type": "user", "message": message}, fields)

    def system(self, subtype: str, **fields: Any) -> Self:
        return self._chain({"type": "system", "subtype": subtype, **fields})

    def attach(self, type: str, **fields: Any) -> Self:
        return self._chain({"attachment": {"type": type, **fields}, "type": "attachment"})

    def save(self, config_dir: Path) -> Path:
        """Write what is new since the last save to this folder, side files first, and return the file's path."""
        side = Path(config_dir, "projects", self._folder, self.id)
        path = side / f"subagents/agent-{self.agent_id}.jsonl" if self.agent_id else side.parent / f"{self.id}.jsonl"
        for child in self._children:
            child.save(config_dir)
        for name, data in self._side_files.items():
            if not (side / name).exists():
                self._put(side / name, "wb", [data])
        done = self._saved.get(path, 0)
        if not done or done < len(self.records):
            lines = [orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in self.records[done:]]
            self._put(path, "ab" if done else "wb", lines)
        self._saved[path] = len(self.records)
        return path

    def _put(self, path: Path, mode: str, chunks: list[bytes]) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open(mode) as file:
            file.writelines(chunks)
        os.utime(path, (self._modified, self._modified))

    def _api_id(self, prefix: str) -> str:
        return f"{prefix}_01{base64.b64encode(self._rng.randbytes(18), b'xy')[:22].decode()}"

    def _timestamp(self) -> str:
        return datetime.fromtimestamp(self.clock, UTC).isoformat(timespec="milliseconds")[:-6] + "Z"

    def _chain(self, body: Record, fields: Record | None = None) -> Self:
        parent = self.tip
        self.tip = make_uuid(self._rng)
        self._modified = self.clock
        return self.raw(
            {
                "parentUuid": parent,
                "isSidechain": self.agent_id is not None,
                **({"agentId": self.agent_id} if self.agent_id else {}),
                **body,
                "uuid": self.tip,
                "timestamp": self._timestamp(),
                **(fields or {}),
                "userType": "external",
                "entrypoint": "sdk-cli" if self.automated else "cli",
                "cwd": self.cwd,
                "sessionId": self.id,
                "version": VERSION,
                "gitBranch": self.branch,
            }
        )

    def _assistant(self, block: Record, tokens: int, **usage: Any) -> Self:
        """One line of a reply. A reply is thinking, text and calls in that order; anything else starts the next."""
        if self._continues(block["type"]):
            first = self._reply[0]
            id = first["message"]["id"]
            request = first["requestId"]
            total = first["message"]["usage"]
        else:
            self._reply = []
            self._pinned = {}
            id = self._api_id("msg")
            request = self._api_id("req")
            total = self._new_usage()
        self._pinned |= usage
        total["output_tokens"] += tokens
        total |= self._pinned
        if "cache_creation" not in self._pinned:
            total["cache_creation"]["ephemeral_5m_input_tokens"] = total["cache_creation_input_tokens"]
        self.context += tokens
        self.clock += 1 + min(tokens / 60, 60)
        message = {"id": id, "type": "message", "role": "assistant", "model": self.model, "content": [block]}
        body = {
            "message": {**message, "stop_reason": None, "stop_sequence": None, "usage": total},
            "apiBlockIndex": len(self._reply),
            "requestId": request,
            "type": "assistant",
        }
        self._reply.append(self._chain(body).records[-1])
        for line in self._reply:
            line["message"]["stop_reason"] = {"text": "end_turn", "tool_use": "tool_use"}.get(block["type"])
        return self

    def _continues(self, kind: str) -> bool:
        if not self._reply or self._reply[-1]["uuid"] != self.tip:
            return False
        (previous,) = self._reply[-1]["message"]["content"]
        return kind == "tool_use" or BLOCK_ORDER[kind] > BLOCK_ORDER[previous["type"]]

    def _new_usage(self) -> Record:
        written = min(max(self.context - self._cached, 0), CONTEXT_LIMIT)
        read = min(self._cached, CONTEXT_LIMIT - written)
        self._cached = self.context
        return {
            "input_tokens": 3 + self._rng.getrandbits(3),
            "cache_creation_input_tokens": written,
            "cache_read_input_tokens": read,
            "output_tokens": 0,
            "server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0},
            "service_tier": "standard",
            "cache_creation": {"ephemeral_1h_input_tokens": 0, "ephemeral_5m_input_tokens": written},
            "speed": "standard",
        }


def _tokens(content: str | list[Record]) -> int:
    if isinstance(content, str):
        return 20 + len(content) // 4
    return sum(1500 if b.get("type") == "image" else _tokens(b.get("text") or b.get("content") or "") for b in content)
