"""Write a Claude Code session the way one would tell it: `Script().prompt("Why?").reply("Because.").save(folder)`."""

import base64
import posixpath
import random
from typing import Any, Self

import orjson

from sessionview.demo.log import SYSTEM_TOKENS, Log, Record, make_uuid
from sessionview.demo.patch import describe_edit

REFUSAL = "The user doesn't want to proceed with this tool use. The tool use was rejected."
CONTINUED = "This session is being continued from a previous conversation that ran out of context."


def image_block(png: bytes) -> Record:
    source = {"type": "base64", "media_type": "image/png", "data": base64.b64encode(png).decode()}
    return {"type": "image", "source": source}


def notification(tags: Record) -> str:
    return f"<task-notification>\n{_tagged(tags)}\n</task-notification>"


def _tagged(tags: Record) -> str:
    return "\n".join(f"<{tag}>{text}</{tag}>" for tag, text in tags.items())


class Script(Log):
    """One session, or one subagent's part of it. Ids follow from `id`, and times from `start`."""

    _launch: Record
    """A subagent's sidecar, which ties it to the call that started it."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._running: dict[str, str | None] = {}
        self._queue: list[str] = []

    def prompt(self, text: str, image: bytes | None = None) -> Self:
        self._begin_turn()
        content: str | list[Record] = text if image is None else [{"type": "text", "text": text}, image_block(image)]
        if self.automated:
            return self.user(content, permissionMode="default", promptSource="sdk")
        return self.user(content, permissionMode="default", origin={"kind": "human"}, promptSource="typed")

    def queued(self, text: str) -> Self:
        """A prompt typed mid-turn. It is delivered once no call is running."""
        self._queue.append(text)
        return self._queue_operation("enqueue", text)._deliver()

    def think(self, text: str) -> Self:
        signature = base64.b64encode(self._rng.randbytes(240)).decode()
        # Thinking is stored as a summary of far more tokens than it shows.
        return self._assistant({"type": "thinking", "thinking": text, "signature": signature}, 100 + len(text))

    def reply(self, text: str, **usage: Any) -> Self:
        return self._assistant({"type": "text", "text": text}, 5 + len(text) // 4, **usage)

    def call(self, name: str, input: Record) -> str:
        id = self._api_id("toolu")
        self._assistant(
            {"type": "tool_use", "name": name, "input": input, "id": id}, 40 + len(orjson.dumps(input)) // 3
        )
        self._running[id] = self.tip
        return id

    def result(
        self, tool_id: str, content: str | list[Record], details: Any = None, failed: bool = False, **fields: Any
    ) -> Self:
        """Answer a call. `details` is the `toolUseResult`; a failure gets the client's own by default."""
        block: Record = {"tool_use_id": tool_id, "type": "tool_result", "content": content}
        if failed:
            block = {"type": "tool_result", "content": content, "is_error": True, "tool_use_id": tool_id}
            details = f"Error: {content}" if details is None else details
        if details is not None:
            fields = {"toolUseResult": details, **fields}
        # A result hangs from its own call, which makes parallel calls look like a fork.
        self.tip = self._running.pop(tool_id, self.tip)
        return self.wait(2).user([block], **fields, sourceToolAssistantUUID=self.tip)._deliver()

    def tool(
        self, name: str, input: Record, content: str | list[Record], details: Any = None, failed: bool = False
    ) -> Self:
        return self.result(self.call(name, input), content, details, failed)

    def refuse(self, tool_id: str, feedback: str = "") -> Self:
        """The user rejects a call. Without feedback, that ends the turn."""
        content = f"{REFUSAL} To tell you how to proceed, the user said:\n{feedback}" if feedback else REFUSAL
        self.result(tool_id, content, "User rejected tool use", failed=True, toolDenialKind="user-rejected")
        if feedback:
            return self
        return self.user([{"type": "text", "text": "[Request interrupted by user for tool use]"}])

    def bash(self, command: str, output: str, failed: bool = False) -> Self:
        if failed:
            return self.tool("Bash", {"command": command}, f"Exit code 1\n{output}", failed=True)
        return self.tool("Bash", {"command": command}, output, _shell_details(output))

    def persisted(self, command: str, output: str) -> Self:
        """A command whose output is too large to inline, and is kept in `tool-results/`."""
        name = f"tool-results/b{self._rng.randbytes(4).hex()}.txt"
        data = self._side_files[name] = output.encode()
        path = f"/home/ada/.claude/projects/{self._folder}/{self.id}/{name}"
        content = (
            f"<persisted-output>\nOutput too large ({len(data) // 1024}KB). Full output saved to: {path}\n\n"
            f"Preview (first 2KB):\n{output[:2000]}\n...\n</persisted-output>"
        )
        details = _shell_details(output[:30_000]) | {"persistedOutputPath": path, "persistedOutputSize": len(data)}
        return self.tool("Bash", {"command": command}, content, details)

    def read(self, path: str, text: str) -> Self:
        path = posixpath.join(self.cwd, path)
        lines = text.split("\n")
        file = {"filePath": path, "content": text, "numLines": len(lines), "startLine": 1, "totalLines": len(lines)}
        numbered = "\n".join([f"{number}\t{line}" for number, line in enumerate(lines, 1)])
        return self.tool("Read", {"file_path": path}, numbered, {"type": "text", "file": file})

    def grep(self, pattern: str, output: str) -> Self:
        lines = len(output.splitlines())
        details = {"mode": "content", "numFiles": 0, "filenames": [], "content": output, "numLines": lines}
        return self.tool("Grep", {"pattern": pattern, "output_mode": "content"}, output, details)

    def glob(self, pattern: str, names: list[str]) -> Self:
        details = {"filenames": names, "numFiles": len(names), "truncated": False}
        return self.tool("Glob", {"pattern": pattern}, "\n".join(names), details)

    def edit(self, path: str, before: str, after: str) -> Self:
        """Change a file, given its whole text before and after."""
        path = posixpath.join(self.cwd, path)
        old, new, patch = describe_edit(before, after)
        input = {"replace_all": False, "file_path": path, "old_string": old, "new_string": new}
        details = {"filePath": path, "oldString": old, "newString": new, "originalFile": before}
        outcome = {"structuredPatch": patch, "userModified": False, "replaceAll": False}
        return self.tool("Edit", input, f"The file {path} has been updated successfully.", details | outcome)

    def write(self, path: str, text: str) -> Self:
        path = posixpath.join(self.cwd, path)
        details: Record = {"type": "create", "filePath": path, "content": text, "structuredPatch": []}
        content = f"File created successfully at: {path}"
        return self.tool("Write", {"file_path": path, "content": text}, content, details | {"originalFile": None})

    def command(self, line: str, output: str = "") -> Self:
        """What the user ran without the model: `/name args` or `!shell`."""
        self._begin_turn()
        self.user("<local-command-caveat>The user ran this command directly.</local-command-caveat>", isMeta=True)
        if line.startswith("!"):
            self.user(f"<bash-input>{line[1:]}</bash-input>")
            return self.user(f"<bash-stdout>{output}</bash-stdout><bash-stderr></bash-stderr>")
        name, _, args = line.partition(" ")
        tags = {"command-name": name, "command-message": name[1:], "command-args": args}
        self.user(_tagged(tags))
        return self.user(f"<local-command-stdout>{output}</local-command-stdout>")

    def skill(self, line: str, expansion: str = "Do as the arguments say.") -> Self:
        """A slash command that the client expands into instructions for the model."""
        self._begin_turn()
        name, _, args = line.partition(" ")
        tags = {"command-message": name[1:], "command-name": name, "command-args": args}
        self.user(_tagged(tags), origin={"kind": "human"})
        return self.user([{"type": "text", "text": expansion}], isMeta=True)

    def recap(self, text: str) -> Self:
        return self.wait(180).system("away_summary", content=f"{text} (disable recaps in /config)", isMeta=False)

    def pull_request(self, repository: str, number: int) -> Self:
        link = {
            "prNumber": number,
            "prUrl": f"https://github.com/{repository}/pull/{number}",
            "prRepository": repository,
        }
        return self.raw({"type": "pr-link", "sessionId": self.id, **link, "timestamp": self._timestamp()})

    def title(self, text: str, custom: bool = False) -> Self:
        type, key = ("custom-title", "customTitle") if custom else ("ai-title", "aiTitle")
        return self.raw({"type": type, key: text, "sessionId": self.id})

    def compact(self, summary: str) -> Self:
        metadata = {"trigger": "auto", "preTokens": self.context}
        parent = self.tip
        self.tip = None
        self.context = SYSTEM_TOKENS
        self._cached = 0
        notice = {"content": "Conversation compacted", "level": "info", "compactMetadata": metadata}
        self.wait(30)._chain({"logicalParentUuid": parent, "type": "system", "subtype": "compact_boundary", **notice})
        return self.user(f"{CONTINUED}\n\nSummary:\n{summary}", isVisibleInTranscriptOnly=True, isCompactSummary=True)

    def agent(self, description: str, prompt: str, type: str = "general-purpose", background: bool = False) -> Self:
        """Start a subagent, to be finished with `report`. With `background`, this session can go on meanwhile."""
        tool_id = self.call("Agent", {"description": description, "prompt": prompt, "subagent_type": type})
        child = self._sibling(self.id)
        child.agent_id = "a" + self._rng.randbytes(8).hex()
        child._rng = random.Random(child.agent_id)
        depth = self._launch["spawnDepth"] + 1 if self.agent_id else 1
        child._launch = {"agentType": type, "description": description, "toolUseId": tool_id, "spawnDepth": depth}
        child._side_files[f"subagents/agent-{child.agent_id}.meta.json"] = orjson.dumps(child._launch)
        self._children.append(child.user(prompt))
        if background:
            self._detach(child)
        return child

    def report(self, child: Self, text: str, background: bool = False) -> Self:
        """End a subagent with `text` as its last reply, and hand that back."""
        child.reply(text)
        tool_id = child._launch["toolUseId"]
        if background and "background" not in child._launch:
            self._detach(child)
        self.clock = max(self.clock, child.clock)
        if "background" not in child._launch:
            content = [{"type": "text", "text": text}]
            details = {"status": "completed", **_agent_details(child), "content": content, "totalTokens": child.context}
            return self.result(tool_id, content, details)
        summary = f'Agent "{child._launch["description"]}" finished'
        tags = {"task-id": child.agent_id, "tool-use-id": tool_id, "status": "completed", "summary": summary}
        return self.notify(tags | {"result": text})

    def notify(self, tags: Record) -> Self:
        """A background task's report."""
        return self.user(notification(tags), origin={"kind": "task-notification"}, promptSource="system")

    def fork(self) -> Self:
        """A new session holding the live branch since the last compaction, as `--fork-session` copies it."""
        parents = {record["uuid"]: record.get("parentUuid") for record in self.records if "uuid" in record}
        live = set()
        uuid = self.tip
        while uuid in parents:
            live.add(uuid)
            uuid = parents.pop(uuid)
        fork = self._sibling(make_uuid(self._rng))
        fork.tip = self.tip
        fork.context = self.context
        fork._modified = self._modified
        self._reply = []
        for record in self.records:
            kind = record.get("type")
            if kind == "ai-title" or live & {record.get("uuid"), record.get("sourceToolAssistantUUID")}:
                origin = {"requestSessionId": record.get("requestSessionId", self.id)} if kind == "assistant" else {}
                fork.raw(record | {"sessionId": fork.id} | origin)
        return fork

    def _sibling(self, id: str) -> Self:
        options = {"branch": self.branch, "model": self.model, "automated": self.automated}
        return type(self)(self.cwd, id=id, start=self.clock, **options)

    def _detach(self, child: Self) -> None:
        child._launch["background"] = True
        details = {"isAsync": True, "status": "async_launched", **_agent_details(child)}
        self.result(
            child._launch["toolUseId"], [{"type": "text", "text": "Async agent launched successfully."}], details
        )

    def _begin_turn(self) -> None:
        self.wait(20 if self.tip or self._reply else 0)
        self._prompt_id = make_uuid(self._rng)
        self._running.clear()

    def _deliver(self) -> Self:
        while self._queue and not self._running:
            text = self._queue.pop(0)
            self._queue_operation("remove", text, reason="absorbed_mid_turn")
            self.attach("queued_command", prompt=text, commandMode="prompt", origin={"kind": "human"})
        return self

    def _queue_operation(self, operation: str, text: str, **fields: str) -> Self:
        head = {"type": "queue-operation", "operation": operation, "timestamp": self._timestamp()}
        return self.raw({**head, "sessionId": self.id, "content": text, **fields})


def _shell_details(output: str) -> Record:
    return {"stdout": output, "stderr": "", "interrupted": False, "isImage": False, "noOutputExpected": False}


def _agent_details(child: Log) -> Record:
    return {"prompt": child.records[0]["message"]["content"], "agentId": child.agent_id, "resolvedModel": child.model}
