"""Codex's tool calls. A call and its output are the model's view; between them, an event says what really ran."""

from __future__ import annotations

import re

from sessionview.model import Block, Diff, Facts
from sessionview.sources import calls
from sessionview.sources.fields import Record, joined, mapping, string, strings
from sessionview.sources.lines import decoded
from sessionview.sources.patches import absolute, unified
from sessionview.sources.turns import TurnParser, pictures

SCRIPT = "exec"
"""The tool that runs JavaScript, which calls the other tools."""

_HEADER = re.compile(
    r"(?:(?:Chunk ID|Wall time|Process |Exit code|Original token count|Total output lines|Script )[^\n]*\n)+Output:\n?"
)
_EXIT = re.compile(r"(?:exited with code|Exit code:) (-?\d{1,9})")
_REFUSED = ("exec command rejected by user", "patch rejected by user")
_FAILED = ("apply_patch verification failed", "failed to parse function arguments", "exec_command failed", *_REFUSED)


class ToolParser(TurnParser):
    tools = calls.TOOLS | {
        **dict.fromkeys(("exec_command", "shell_command", "local_shell"), "Bash"),
        "view_image": "Read",
        "update_plan": "TodoWrite",
        "request_user_input": "AskUserQuestion",
        "spawn_agent": "Agent",
        "web_search": "WebSearch",
    }
    arguments = calls.ARGUMENTS | {
        "cmd": "command",
        "input": "patch",
        "plan": "todos",
        "step": "content",
        "task_name": "description",
        "agent_type": "subagent_type",
        "message": "prompt",
    }

    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self.script: Block | None = None
        """The script that is running, until a command or an edit of its own takes its place."""

    def called(self, item: Record) -> None:
        name = string(item.get("name")) or string(item.get("type")).removesuffix("_call")
        given = item.get("arguments") or item.get("input") or item.get("action")
        block = self.tool(name, decoded(item.get("arguments")) or given)
        if name == "web_search":
            self.finish(block, "")
            return
        self.calls[string(item.get("call_id"))] = block
        if name == SCRIPT:
            block.text, self.script = string(given), block

    def returned(self, item: Record) -> None:
        name, output = string(item.get("call_id")), joined(item.get("output"), "")
        if not (block := self.calls.pop(name, None)) or not (call := block.call):
            return
        self.script, head, code = None if self.script is block else self.script, "", None
        if found := _HEADER.match(output):
            head, output = found[0], output[found.end() :]
            code = int(exited[1]) if (exited := _EXIT.search(head)) else None
        elif output.startswith('{"output"') and "metadata" in (wrapped := decoded(output)):
            output, code = string(wrapped.get("output")), mapping(wrapped["metadata"]).get("exit_code")
        failed = head.startswith("Script failed") or (not head and output.startswith(_FAILED))
        if call.output is None:
            self.finish(block, output, code, failed=failed)
            if "Process running" in head:
                call.status, self.calls[name] = "in background", block
            elif failed and output.startswith(_REFUSED):
                call.status = "refused"
        elif failed and not block.failed:
            self.block("notice", f"The script failed\n{output}", failed=True)
        if call.action == "agent":
            call.subagent = call.subagent or string(decoded(output).get("agent_id"))
        self.show(pictures(item.get("output")))

    def executed(self, name: str, event: Record) -> None:
        source, command, output = event.get("source"), event.get("command"), string(event.get("aggregated_output"))
        if (line := calls.command_line(command)) in strings(command):
            command = line
        if source == "user_shell":
            self._finish(self.command(line), output, event)
        elif source != "unified_exec_interaction" and (block := self._owner(name, "shell", {"command": command})):
            self._finish(block, output, event)

    def patched(self, name: str, event: Record) -> None:
        changes = mapping(event.get("changes"))
        if not (block := self._owner(name, "apply_patch", {"files": list(changes)})) or not block.call:
            return
        if diffs := [_diff(absolute(path, self.facts.cwd), mapping(change)) for path, change in changes.items()]:
            # The event's order is arbitrary, so the patch's own first file stays in front.
            block.call.diffs = sorted(diffs, key=lambda diff: diff.path != block.text)
            block.text = block.call.diffs[0].path
        self._finish(block, "\n".join(filter(None, (string(event.get("stdout")), string(event.get("stderr"))))), event)

    def spawned(self, name: str, event: Record) -> None:
        if (block := self._owner(name, "spawn_agent", {"task_name": event.get("agent_path")})) and block.call:
            block.call.subagent = string(event.get("agent_thread_id"))
            self.amend(block)

    def _owner(self, name: str, tool: str, given: Record) -> Block | None:
        """The block that an event completes. What a script did is shown as if it had been called directly."""
        if name in self.calls or not name.startswith(SCRIPT):
            return self.calls.get(name)
        target, call = self.translate(tool, given)
        call.name = SCRIPT
        if not (block := self.script) or not block.call:
            return self.block("tool", target, call)
        given["script"] = block.call.input
        block.text, block.call, self.script = target, call, None
        return block

    def _finish(self, block: Block, output: str, event: Record) -> None:
        status = event.get("status")
        failed = status in ("failed", "declined") or event.get("success") is False
        self.finish(block, output, event.get("exit_code"), failed=failed)
        if status == "declined" and block.call:
            block.call.status = "refused"


def _diff(path: str, change: Record) -> Diff:
    kind, content = change.get("type"), string(change.get("content"))
    if kind in ("add", "delete"):
        return Diff(path, None, [("", content) if kind == "add" else (content, "")], True)
    return Diff(string(change.get("move_path")) or path, unified(string(change.get("unified_diff"))))
