"""Writers of each agent's store, with one interface so that a test can tell the same story to all of them."""

import difflib
import itertools
import json
import random
import sqlite3
import uuid
from datetime import UTC, datetime
from urllib.parse import quote

CWD = "/srv/shop"
MODEL = "gpt-5"

_clock = itertools.count(1_790_000_000_000, 1000)
_rng = random.Random(6)


def new_id():
    """A UUID of version 7, so that ids sort by age."""
    return str(uuid.UUID(f"{next(_clock):012x}7{_rng.getrandbits(76):019x}"))


def iso(millis):
    return datetime.fromtimestamp(millis / 1000, UTC).isoformat()


def dumps(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def patch(old, new):
    return "".join(difflib.unified_diff(old.splitlines(True), new.splitlines(True)))


def text(words):
    return [{"type": "text", "text": words}]


class Writer:
    """`reply` ends a request of 100 fresh, 20 output and 300 cached tokens. Every call has the same short id."""

    def __init__(self, home, cwd=CWD, **header):
        self.home, self.cwd, self.id, self.created = home, cwd, new_id(), next(_clock)
        self.start(**header)

    def append(self, record):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a") as file:
            file.write(dumps(record) + "\n")

    def copy(self, parent, skip=0):
        with self.path.open("a") as file:
            file.writelines(parent.path.read_text().splitlines(True)[skip:])

    def reorder(self, *order):
        """Put the last lines in another order."""
        lines = self.path.read_text().splitlines(True)
        kept, last = lines[: -len(order)], lines[-len(order) :]
        self.path.write_text("".join(kept + [last[at] for at in order]))

    def close(self):
        pass


class Codex(Writer):
    agent, variable, root = "codex", "CODEX_HOME", ".codex"

    def start(self, suffix="", ordinal=0, **header):
        self.ordinal, self.file = ordinal, suffix[1:] or self.id
        day = iso(self.created)[:10]
        self.path = (
            self.home / f".codex/sessions/{day.replace('-', '/')}/rollout-{day}T00-00-00-{self.id}{suffix}.jsonl"
        )
        self.record("session_meta", id=self.id, **header, cwd=self.cwd, git={"branch": "main"})

    def record(self, kind, **payload):
        self.append({"timestamp": iso(next(_clock)), "ordinal": self.ordinal, "type": kind, "payload": payload})
        self.ordinal += 1

    def item(self, kind, /, **fields):
        self.record("event_msg", type="item_completed", item={"type": kind, **fields})

    def prompt(self, words):
        self.turn_start = self.file, self.ordinal
        self.record("event_msg", type="task_started", turn_id=new_id())
        self.record("turn_context", model=MODEL)
        self.record("response_item", type="message", role="user", content=text(words))
        self.item("UserMessage", content=text(words))

    def think(self, words):
        self.item("Reasoning", summary_text=[words])

    def reply(self, words):
        self.item("AgentMessage", content=text(words), phase="final_answer")
        self.record("response_item", type="message", role="assistant", content=text(words))
        usage = {"input_tokens": 400, "cached_input_tokens": 300, "output_tokens": 20}
        self.record("token_usage_record", response_id="resp_0", model=MODEL, usage=usage)

    def call(self, name, **arguments):
        self.record("response_item", type="function_call", name=name, call_id="call_0", arguments=dumps(arguments))

    def output(self, output):
        self.record("response_item", type="function_call_output", call_id="call_0", output=output)

    def shell(self, command, output, code=0):
        self.call("exec_command", cmd=command)
        self.ran("call_0", command, output, code)
        self.output(f"Wall time: 0 seconds\nProcess exited with code {code}\nOutput:\n{output}")

    def event(self, kind, **fields):
        self.record("event_msg", type=kind, **fields)

    def script(self, source):
        self.record("response_item", type="custom_tool_call", name="exec", call_id="call_0", input=source)

    def printed(self, *prints, head="completed"):
        texts = f"Script {head}\nWall time 0.1 seconds\nOutput:\n", *prints
        self.output([{"type": "input_text", "text": words} for words in texts])

    def ran(self, name, command, output, code=0):
        self.item(
            "CommandExecution", id=name, command=["bash", "-lc", command], aggregated_output=output, exit_code=code
        )

    def edit(self, name, old, new):
        self.call("apply_patch", input=f"*** Begin Patch\n*** Update File: {name}\n@@\n*** End Patch\n")
        self.item("FileChange", id="call_0", changes={f"{self.cwd}/{name}": {"unified_diff": patch(old, new)}})
        self.output("Exit code: 0\nOutput:\nSuccess.")

    def rename(self, title):
        with (self.home / ".codex/session_index.jsonl").open("a") as file:
            file.write(dumps({"id": self.id, "thread_name": title}) + "\n")

    def undo(self):
        file, end = self.turn_start
        self.start(f"_{new_id()}", end, history_base={"thread_id": file, "end_ordinal_exclusive": end})

    def fork(self):
        base = {"thread_id": self.file, "end_ordinal_exclusive": self.ordinal}
        return Codex(self.home, ordinal=self.ordinal, forked_from_id=self.id, history_base=base)

    def delegate(self, task):
        child = Codex(self.home, parent_thread_id=self.id)
        self.call("spawn_agent", task_name=task, message=task)
        self.item("SubAgentActivity", id="call_0", kind="started", agent_thread_id=child.id)
        self.output("{}")
        return child


class Pi(Writer):
    agent, variable, root = "pi", "PI_CODING_AGENT_DIR", ".pi/agent"

    def start(self, **header):
        self.path, self.tip = self.home / f".pi/agent/sessions/--shop--/2026-09-21_{self.id}.jsonl", None
        self.append({"type": "session", "id": self.id, "timestamp": iso(self.created), "cwd": self.cwd, **header})

    def entry(self, kind, **fields):
        parent, self.tip = self.tip, new_id()[-8:]
        self.append({"type": kind, "id": self.tip, "parentId": parent, "timestamp": iso(next(_clock)), **fields})

    def message(self, role, content, **fields):
        self.entry("message", message={"role": role, "content": content, **fields})

    def prompt(self, words):
        self.turn_start = self.tip
        self.message("user", words)

    def think(self, words):
        self.message("assistant", [{"type": "thinking", "thinking": words}])

    def reply(self, words):
        self.message("assistant", text(words), model=MODEL, usage={"input": 100, "output": 20, "cacheRead": 300})

    def tool(self, name, arguments, output, **result):
        self.message("assistant", [{"type": "toolCall", "id": "call_0", "name": name, "arguments": arguments}])
        self.message("toolResult", text(output), toolCallId="call_0", **result)

    def shell(self, command, output, code=0):
        output += f"\n\nCommand exited with code {code}" if code else ""
        self.tool("bash", {"command": command}, output, isError=bool(code))

    def edit(self, name, old, new):
        arguments = {"path": name, "edits": [{"oldText": old, "newText": new}]}
        self.tool("edit", arguments, "Replaced.", details={"patch": patch(old, new)})

    def rename(self, title):
        self.entry("session_info", name=title)

    def undo(self):
        self.tip = self.turn_start

    def fork(self):
        fork = Pi(self.home, parentSession=str(self.path))
        fork.copy(self, skip=1)
        fork.tip = self.tip
        return fork


class Kimi(Writer):
    agent, variable, root = "kimi", "KIMI_CODE_HOME", ".kimi-code"

    def start(self, folder=None, **state):
        self.id = f"session_{self.id}"
        self.folder = folder or self.home / ".kimi-code/sessions/wd_shop" / self.id
        self.path = self.folder / "agents" / ("agent-0" if folder else "main") / "wire.jsonl"
        self.state = {"id": self.id, "cwd": self.cwd, "createdAt": self.created, **state}
        self.record("metadata")
        if not folder:
            self.rename("")

    def record(self, kind, **fields):
        self.append({"type": kind, "time": next(_clock), **fields})

    def event(self, kind, **fields):
        self.record("context.append_loop_event", event={"type": kind, "uuid": new_id(), **fields})

    def prompt(self, words):
        for origin, content in ("user", words), ("injection", "<system-reminder>Hidden</system-reminder>"):
            message = {"role": "user", "id": new_id(), "content": text(content), "origin": {"kind": origin}}
            self.record("context.append_message", message=message)

    def think(self, words):
        self.event("content.part", part={"type": "think", "think": words})

    def reply(self, words):
        self.record("usage.record", model=f"x/{MODEL}", usage={"inputOther": 100, "output": 20, "inputCacheRead": 300})
        self.event("content.part", part=text(words)[0])

    def tool(self, name, arguments, **result):
        self.event("tool.call", toolCallId="call_0", name=name, args=arguments)
        if name == "Agent":
            self.record("subagent.spawned", subagentId="agent-0", parentToolCallId="call_0")
        self.event("tool.result", toolCallId="call_0", result=result)

    def shell(self, command, output, code=0):
        output += f"Command failed with exit code: {code}." if code else ""
        self.tool("Bash", {"command": command}, output=output, isError=bool(code))

    def edit(self, name, old, new):
        self.tool("Edit", {"path": name, "old_string": old, "new_string": new}, output="Replaced.")

    def rename(self, title):
        (self.folder / "state.json").write_text(dumps({**self.state, "title": title}))

    def undo(self):
        self.record("context.undo", count=1)

    def fork(self):
        fork = Kimi(self.home, forkedFrom=self.id)
        fork.copy(self)
        return fork

    def delegate(self, task):
        self.tool("Agent", {"description": task, "prompt": task}, output="Done.")
        return Kimi(self.home, folder=self.folder)


class Grok(Writer):
    agent, variable, root = "grok", "GROK_HOME", ".grok"

    def start(self, **summary):
        self.path = self.home / ".grok/sessions" / quote(self.cwd, "") / self.id / "updates.jsonl"
        self.summary, self.index, self.requests = {"info": {"cwd": self.cwd}, **summary}, 0, 1
        self.path.parent.mkdir(parents=True)
        self.rename("")

    def update(self, kind, **fields):
        meta = {"eventId": f"{self.id}-{(now := next(_clock))}", "agentTimestampMs": now}
        self.append(
            {"method": "session/update", "params": {"update": {"sessionUpdate": kind, **fields}, "_meta": meta}}
        )

    def prompt(self, words):
        for chunk in words[:3], words[3:]:
            self.update("user_message_chunk", content=text(chunk)[0], _meta={"promptIndex": self.index})
        self.index += 1

    def think(self, words):
        self.update("agent_thought_chunk", content=text(words)[0])

    def reply(self, words):
        self.update("agent_message_chunk", content=text(words)[0])
        tokens = {"inputTokens": 400, "outputTokens": 20, "cachedReadTokens": 300}
        usage = {name: number * self.requests for name, number in tokens.items()} | {"modelCalls": 3}
        self.update("turn_completed", usage={"modelUsage": {MODEL: usage}})
        self.requests = 1

    def tool(self, name, arguments, **result):
        self.update("tool_call", toolCallId="call_0", rawInput=arguments, _meta={"x.ai/tool": {"name": name}})
        self.update("tool_call_update", toolCallId="call_0", content=[{"content": text("A preview")[0]}])
        self.update("tool_call_update", toolCallId="call_0", status="completed", **result)

    def shell(self, command, output, code=0):
        raw = {"exit_code": code, "output_for_prompt": f"exit: {code}\n{output}"}
        self.tool("run_terminal_command", {"command": command}, rawOutput=raw)

    def edit(self, name, old, new):
        detail = {"old_string": old, "new_string": new, "old_line": 9, "new_line": 9, "context_before": "pass\n"}
        diff = {"type": "diff", "path": name, "_meta": {"details": [detail]}}
        self.tool("search_replace", {"file_path": name, "old_string": old, "new_string": new}, content=[diff])

    def rename(self, title):
        self.path.with_name("summary.json").write_text(dumps({**self.summary, "generated_title": title}))

    def undo(self):
        self.index -= 1
        self.update("rewind_marker", target_prompt_index=self.index)

    def fork(self):
        fork = Grok(self.home, parent_session_id=self.id)
        fork.copy(self)
        fork.index = self.index
        return fork

    def delegate(self, task):
        child = Grok(self.home, session_kind="subagent")
        (self.path.parent / "subagents" / child.id).mkdir(parents=True)
        self.tool("spawn_subagent", {"description": task}, rawOutput={"subagent_id": child.id, "output": "Done."})
        self.requests += 1
        return child


class Antigravity(Writer):
    agent, variable, root = "antigravity", None, ".gemini/antigravity-cli"

    def start(self, parent=""):
        self.path = self.home / self.root / "brain" / self.id / ".system_generated/logs/transcript_full.jsonl"
        self.path.parent.mkdir(parents=True)
        self.parent, self.index = parent, 0
        self.rename("")

    def step(self, kind, source="MODEL", status="DONE", **fields):
        head = {"step_index": self.index, "source": source, "type": kind, "status": status}
        self.append({**head, "created_at": iso(next(_clock)), **fields})
        self.index += 2 * (status != "RUNNING")

    def prompt(self, words):
        content = f"<USER_REQUEST>\n{words}\n</USER_REQUEST>\n<ADDITIONAL_METADATA>Hidden</ADDITIONAL_METADATA>"
        self.step("USER_INPUT", "USER_EXPLICIT", content=content)

    def think(self, words):
        self.step("PLANNER_RESPONSE", thinking=words)

    def reply(self, words):
        tokens = {"input_tokens": 100, "output_tokens": 20, "cache_read_tokens": 300}
        self.step("PLANNER_RESPONSE", content=words, model=MODEL, **tokens)

    def tool(self, name, arguments, output):
        self.step("PLANNER_RESPONSE", tool_calls=[{"name": name, "args": arguments}])
        self.step("EPHEMERAL_MESSAGE", "SYSTEM", content="Hidden")
        self.step("GENERIC", status="RUNNING")
        self.step("GENERIC", content=f"Created At: then\nCompleted At: now\n{output}")

    def shell(self, command, output, code=0):
        outcome = f"failed with exit code: {code}" if code else "completed successfully."
        self.tool("run_command", {"CommandLine": command}, f"\nThe command {outcome}\nOutput:\n{output}")

    def edit(self, name, old, new):
        arguments = {"TargetFile": f"{self.cwd}/{name}", "TargetContent": old, "ReplacementContent": new}
        self.tool("replace_file_content", arguments, f"Changed.\n[diff_block_start]\n{patch(old, new)}[diff_block_end]")

    def rename(self, title):
        db = sqlite3.connect(self.home / self.root / "conversation_summaries.db", isolation_level=None)
        columns = "conversation_id PRIMARY KEY, title, workspace_uris, parent_conversation_id"
        db.execute(f"CREATE TABLE IF NOT EXISTS conversation_summaries ({columns})")
        row = self.id, title, dumps([f"file://{quote(self.cwd)}"]), self.parent
        db.execute("REPLACE INTO conversation_summaries VALUES (?, ?, ?, ?)", row)
        db.close()

    def delegate(self, task):
        child = Antigravity(self.home, parent=self.id)
        self.tool("invoke_subagent", {"Prompt": task}, f"Started {child.id}")
        return child


SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS credential (secret TEXT);
CREATE TABLE IF NOT EXISTS {sessions} (id TEXT PRIMARY KEY, parent_id TEXT, directory TEXT, title TEXT, revert TEXT,
    time_created INTEGER, time_updated INTEGER);
CREATE TABLE IF NOT EXISTS session_message (id TEXT PRIMARY KEY, session_id TEXT, type TEXT, seq INTEGER,
    time_created INTEGER, time_updated INTEGER, data TEXT);
CREATE UNIQUE INDEX IF NOT EXISTS by_seq ON session_message (session_id, seq);
CREATE TABLE IF NOT EXISTS message (id TEXT PRIMARY KEY, session_id TEXT, time_created INTEGER, time_updated INTEGER,
    data TEXT);
CREATE INDEX IF NOT EXISTS by_time ON message (session_id, time_created, id);
CREATE TABLE IF NOT EXISTS part (id TEXT PRIMARY KEY, message_id TEXT, time_updated INTEGER, data TEXT);
CREATE INDEX IF NOT EXISTS by_message ON part (message_id, id);
"""
TOKENS = {"input": 100, "output": 15, "reasoning": 5, "cache": {"read": 300}}


class Opencode(Writer):
    """The first layout. Its connection stays open, as a running opencode's does."""

    agent, variable, root = "opencode", "XDG_DATA_HOME", ".local/share"
    sessions, messages = "session", "message"

    def start(self, parent=None):
        self.id, self.path = f"ses_{self.id}", self.home / ".local/share/opencode/opencode.db"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.db, self.written = sqlite3.connect(self.path, isolation_level=None), []
        self.db.executescript(SCHEMA.format(sessions=self.sessions))
        title = "New session - 2026-09-21T00:00:00.000Z"
        self.insert(self.sessions, self.id, parent, self.cwd, title, None, self.created, self.created)

    def close(self):
        self.db.close()

    def insert(self, table, *row):
        self.db.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", row)

    def message(self, role, parts, created=None, **data):
        created, self.last = created or next(_clock), f"msg_{new_id()}"
        self.written.append((role, parts, created, data))
        self.store(role, parts, created, data)

    def store(self, role, parts, created, data):
        self.insert("message", self.last, self.id, created, created, dumps({"role": role, **data}))
        for part in parts:
            self.part(self.last, part)

    def part(self, message, part):
        self.insert("part", f"prt_{new_id()}", message, next(_clock), dumps(part))

    def prompt(self, words):
        self.message("user", text(words))
        self.turn_start = self.last

    def think(self, words):
        self.message("assistant", [{"type": "reasoning", "text": words}])

    def reply(self, words):
        self.message("assistant", text(words), modelID=MODEL, tokens=TOKENS, time={"completed": 1}, finish="stop")

    def tool(self, name, arguments, output, **metadata):
        state = {"status": "completed", "input": arguments, "output": output, "metadata": metadata}
        self.message("assistant", [{"type": "tool", "tool": name, "callID": "call_0", "state": state}])

    def shell(self, command, output, code=0):
        self.tool("bash", {"command": command}, output, exit=code)

    def edit(self, name, old, new):
        self.tool("edit", {"filePath": name, "oldString": old, "newString": new}, "Edited.", diff=patch(old, new))

    def set(self, column, value):
        self.db.execute(f"UPDATE {self.sessions} SET {column} = ? WHERE id = ?", (value, self.id))

    def rename(self, title):
        self.set("title", title)

    def undo(self):
        self.set("revert", dumps({"messageID": self.turn_start}))

    def fork(self):
        fork = type(self)(self.home)
        for role, parts, created, data in self.written:
            fork.message(role, parts, created, **data)
        return fork

    def delegate(self, task):
        child = type(self)(self.home, parent=self.id)
        self.tool("task", {"description": task, "prompt": task}, "Done.", sessionId=child.id)
        return child


class Opencode2(Opencode):
    sessions, messages = "session_v2", "session_message"

    def store(self, role, parts, created, data):
        data = {**data, "text": parts[0]["text"]} if role == "user" else {**data, "content": parts}
        self.insert("session_message", self.last, self.id, role, len(self.written), created, created, dumps(data))

    def tool(self, name, arguments, output, **metadata):
        state = {"status": "completed", "input": arguments, "content": text(output), "metadata": metadata}
        self.message("assistant", [{"type": "tool", "name": name, "id": "call_0", "state": state}])


WRITERS = [Codex, Opencode, Opencode2, Pi, Kimi, Grok, Antigravity]


def tell(log):
    """One turn with a little of everything."""
    log.prompt("Why is the total wrong?")
    log.think("Perhaps the quantity.")
    log.shell("cat cart.py", "total = price\n")
    log.edit("cart.py", "total = price\n", "total = price * quantité\n")
    log.shell("./lint.sh", "no such linter\n", 127)
    log.reply("Fixed the total.")
    return log
