"""The events that say what really ran. Versions differ in which of them they save.

An event has the id of its call, unless a script made that call. It is then matched by what it did.
"""

from __future__ import annotations

import re

from sessionview.model import Block, Call, Diff
from sessionview.sources import calls
from sessionview.sources.codex.outputs import mcp_outcome
from sessionview.sources.codex.tools import SCRIPT, Activity
from sessionview.sources.fields import Record, mapping, string, strings
from sessionview.sources.patches import absolute, unified
from sessionview.sources.turns import REFUSED, Completion


class Witness:
    """Completes a thread's calls from its events."""

    def __init__(self, activity: Activity) -> None:
        self.activity = activity
        self.parser = activity.parser

    def executed(self, event: Record) -> None:
        if event.get("source") == "unified_exec_interaction":
            return
        command = event.get("command")
        line = calls.command_line(command)
        # Search trusts that a call's input is in its records, so words are not joined into a line there.
        given = {"cmd": line if line in strings(command) else command}
        self._apply(self._executed, event, "exec_command", given)

    def patched(self, event: Record) -> None:
        files = [absolute(path, self.parser.cwd) for path in mapping(event.get("changes"))]
        self._apply(self._patched, event, "apply_patch", {"files": files})

    def mcp_called(self, event: Record) -> None:
        invocation = mapping(event.get("invocation")) or event
        tool = re.sub(r"\W", "_", string(invocation.get("tool")))
        name = f"mcp__{string(invocation.get('server'))}__{tool}"
        self._apply(self._mcp_called, event, name, mapping(invocation.get("arguments")))

    def spawned(self, event: Record) -> None:
        self._apply(self._spawned, event, "spawn_agent", {"task_name": event.get("agent_path")})

    def _apply(self, complete: Completion, event: Record, tool: str, given: Record) -> None:
        name = string(event.get("call_id") or event.get("id"))
        if name in self.activity.unconfirmed:
            complete(self.activity.unconfirmed.pop(name), event)
        elif name.startswith(SCRIPT) and name not in self.parser.calls:
            complete(self._in_script(tool, given), event)
        else:
            self.parser.deliver(name, complete, event, final=False)

    def _in_script(self, tool: str, given: Record) -> Block:
        """The row that was read from a script's source or, where that could not be read, a new one."""
        activity = self.activity
        target, call = self.parser.translate(tool, given)
        targets = strings(given.get("files")) if call.action == "edit" else [target]
        blocks = [block for script in activity.scripts.values() for block in script]
        blocks = [block for block in blocks if block.id not in activity.confirmed]
        alike = [block for block in blocks if _is_alike(block, call)]
        for block in alike:
            if block.text in targets:
                return block
        for name, block in reversed(activity.unconfirmed.items()):
            if name == block.id and block.text in targets and _is_alike(block, call):
                return activity.unconfirmed.pop(name)
        for block in blocks:
            if block.call and block.call.name == SCRIPT:
                given["script"] = block.call.input
            elif block not in alike:
                continue
            block.text = target
            block.call = call
            return block
        block = self.parser.block("tool", target, call)
        if not activity.scripts:
            activity.unannounced.append(block)
        return block

    def _executed(self, block: Block, event: Record) -> None:
        if block.id in self.activity.confirmed:
            return
        output = string(event.get("aggregated_output"))
        for running in self.activity.commands_running():
            if running.id == block.id and running.call:
                output = _with_start(running.call.output or "", output)
                break
        self.finish(block, output, event)

    def _patched(self, block: Block, event: Record) -> None:
        changes = mapping(event.get("changes"))
        diffs = [self._diff(path, mapping(change)) for path, change in changes.items()]
        if diffs and block.call:
            # The event's order is arbitrary, so the patch's own first file stays in front.
            block.call.diffs = sorted(diffs, key=lambda diff: block.text not in (diff.path, diff.moved_from))
            if block.call.action == "edit":
                block.text = block.call.diffs[0].path
        output = "\n".join(filter(None, (string(event.get("stdout")), string(event.get("stderr")))))
        self.finish(block, output, event)

    def _diff(self, path: str, change: Record) -> Diff:
        path = absolute(path, self.parser.cwd)
        content = string(change.get("content"))
        if change.get("type") == "add":
            return Diff(path, replaced=[("", content)], whole=True, created=True)
        if change.get("type") == "delete":
            return Diff(path, replaced=[(content, "")], whole=True, deleted=True, original=content)
        hunks = unified(string(change.get("unified_diff")).partition("\n\nMoved to: ")[0])
        if destination := string(change.get("move_path")):
            return Diff(absolute(destination, self.parser.cwd), hunks, moved_from=path)
        return Diff(path, hunks)

    def _mcp_called(self, block: Block, event: Record) -> None:
        outcome = mcp_outcome(event)
        self.parser.finish(block, outcome.output, failed=outcome.failed)
        self.activity.confirmed.add(block.id)

    def _spawned(self, block: Block, event: Record) -> None:
        if block.call:
            block.call.subagent = string(event.get("agent_thread_id"))
            self.parser.amend(block)

    def finish(self, block: Block, output: str, event: Record) -> None:
        status = event.get("status")
        failed = status in ("failed", "declined") or event.get("success") is False
        self.parser.finish(block, output, event.get("exit_code"), failed=failed)
        self.activity.confirmed.add(block.id)
        if call := block.call:
            call.exit_unknown = False
            if status == "declined":
                call.status = REFUSED


def _with_start(earlier: str, aggregated: str) -> str:
    """An event may be cut, and may lack what a command printed in its first moments, which the model was told."""
    if aggregated.startswith(earlier):
        return aggregated
    first_line = aggregated.lstrip().partition("\n")[0]
    before_overlap = earlier.partition(first_line)[0] if first_line else earlier
    return max(earlier, before_overlap + aggregated, key=len)


def _is_alike(block: Block, call: Call) -> bool:
    if not block.call:
        return False
    if call.action == "other":
        return block.call.name.replace("-", "_") == call.name.replace("-", "_")
    return block.call.action == call.action
