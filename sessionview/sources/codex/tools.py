"""Codex's tool calls as the model sees them: a call, and later its output.

A script (`exec`) is JavaScript that calls the other tools, and is shown as those calls. A command or a script that
outlasts its call is polled by later calls. Each poll keeps its row, and its output joins that of what it polled.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from sessionview.model import Block, Call, Image, mcp_tool
from sessionview.sources import calls
from sessionview.sources.codex import outputs, team
from sessionview.sources.codex.javascript import Computed, Invocation, invocations
from sessionview.sources.codex.outputs import ToolResult
from sessionview.sources.fields import Record, joined, mapping, mappings, string, strings
from sessionview.sources.lines import decoded
from sessionview.sources.turns import IN_BACKGROUND, TurnParser, pictures

SCRIPT = "exec"
MOST_REMEMBERED = 50
TURNS_REMEMBERED = 4

TOOLS = calls.TOOLS | {
    **dict.fromkeys(("exec_command", "shell_command", "local_shell"), "Bash"),
    "view_image": "Read",
    "update_plan": "TodoWrite",
    "request_user_input": "AskUserQuestion",
    "spawn_agent": "Agent",
    "web_search": "WebSearch",
}
ARGUMENTS = calls.ARGUMENTS | {
    "cmd": "command",
    "input": "patch",
    "plan": "todos",
    "step": "content",
    "task_name": "description",
    "justification": "description",
    "agent_type": "subagent_type",
    "message": "prompt",
}
_STILL_RUNNING = "still running"
_ROUTINE = ("yield_time_ms", "timeout_ms", "max_output_tokens", "max_tokens", "tty", "login", "chars")
_ADDRESSES = ("session_id", "cell_id", "target", "targets")
"""Of a poll or of a call to subagents, whose row names what it addresses."""
_KEY_NAMES = {"\x03": "ctrl+c", "\x04": "ctrl+d", "\n": "enter", "\r": "enter"}


class Activity:
    """The calls of one thread."""

    def __init__(self, parser: TurnParser) -> None:
        self.parser = parser
        self.team = team.Team(parser)
        self.scripts: dict[str, list[Block]] = {}
        """The calls of each script that has not ended, by the id of the first."""
        self.running: dict[str, Block] = {}
        """By handle, what this turn left running: a command, or a script's first call."""
        self.left_running: deque[list[Block]] = deque(maxlen=TURNS_REMEMBERED)
        """What each of the latest turns left running. Its event may still come."""
        self.labels: dict[str, str] = {}
        """By handle, what to call it."""
        self.confirmed: set[str] = set()
        """The ids of the blocks whose result is final: from an event, or from a command's whole output."""
        self.unconfirmed: dict[str, Block] = {}
        """The latest commands and edits, whose events may yet come. They are copies without the output."""
        self.unannounced: list[Block] = []
        """What events have told of a script that has not come yet."""

    def commands_running(self) -> Iterator[Block]:
        return chain(self.running.values(), *self.left_running)

    def holds_output(self) -> bool:
        blocks = [*self.commands_running(), *self.parser.calls.values(), *self.unannounced]
        blocks += [block for script in self.scripts.values() for block in script]
        return any(block.call and block.call.output for block in blocks)

    def end_turn(self) -> None:
        """From here on, a poll of what is still running shows the output itself."""
        self.left_running.append([block for block in self.running.values() if block.id not in self.confirmed])
        self.running.clear()
        self.unannounced.clear()
        awaited = {block.id for block in self.parser.calls.values()}
        self.scripts = {first: blocks for first, blocks in self.scripts.items() if first in awaited}
        if not awaited:
            self.confirmed.clear()

    def called(self, item: Record) -> None:
        parser = self.parser
        name = _tool_name(item)
        given = decoded(item.get("arguments")) or item.get("arguments") or item.get("input") or item.get("action")
        if name == "web_search":
            self._searched(mapping(given))
        elif name == "image_generation":
            parser.finish(parser.tool(name, {"prompt": string(item.get("revised_prompt"))}), "")
            if data := string(item.get("result")):
                parser.show([Image("image/png", data)])
        else:
            block = self._script(string(given)) if name == SCRIPT else parser.block("tool", *self._call(name, given))
            self.unconfirmed.pop(string(item.get("call_id")), None)
            parser.expect(string(item.get("call_id")), block)

    def returned(self, item: Record) -> None:
        self.parser.deliver(string(item.get("call_id")), self._returned, item)

    def _searched(self, action: Record) -> None:
        """The server searches, and only the question is recorded."""
        block = self.parser.tool("web_search", action or None)
        self.parser.finish(block, "")
        if action.get("type") in ("open_page", "find_in_page"):
            place = string(action.get("url")) or "a page"
            pattern = string(action.get("pattern"))
            block.text = f"find “{pattern}” in {place}" if pattern else f"open {place}"
        elif not action and block.call:
            block.call.status = "query not recorded"

    def _call(self, name: str, given: object) -> tuple[str, Call]:
        target, call = self.parser.translate(name, {} if given == "{}" else given)
        arguments = mapping(given)
        call.routine = _ROUTINE
        if arguments.get("workdir") == self.parser.cwd:
            call.routine = (*_ROUTINE, "workdir")
        if handle := polled_by(call):
            call.routine = _ROUTINE + _ADDRESSES
            target = self.labels.get(handle, handle)
            if typed := string(arguments.get("chars")):
                target = f"{_KEY_NAMES.get(typed, typed.strip())} → {target}"
        elif name in team.TOOLS:
            call.routine = _ROUTINE + _ADDRESSES
            target = self.team.addressees(arguments)
            call.body = string(arguments.get("message"))
        return target, call

    def _script(self, source: str) -> Block:
        """Returns the first call. The script has a row of its own only where its calls cannot all be read."""
        found = invocations(source)
        made = [self._call(*invocation) for invocation in found if _is_readable(invocation)]
        if not made or len(made) < len(found):
            made.append((source, Call(SCRIPT, input=source)))
        blocks = [self._announced(target) or self.parser.block("tool", target, call) for target, call in made]
        self.unannounced.clear()
        self.scripts[blocks[0].id] = blocks
        return blocks[0]

    def _announced(self, target: str) -> Block | None:
        for at, block in enumerate(self.unannounced):
            if block.text == target:
                return self.unannounced.pop(at)
        return None

    def _returned(self, block: Block, item: Record) -> None:
        output = item.get("output")
        outcome = outputs.outcome_of(joined(output, "") or _tool_names(item.get("tools")))
        polled = self.running.get(polled_by(block.call))
        if block.id in self.scripts:
            self._script_returned(block, outcome, output)
        elif polled and polled.id in self.scripts:
            self._script_returned(polled, outcome, output)
            self._end_poll(block, outcome)
        else:
            self._settle(block, outcome, string(item.get("call_id")))
        self.parser.show(pictures(output))

    def _script_returned(self, first: Block, whole: ToolResult, output: object) -> None:
        blocks = self.scripts[first.id]
        printed = outputs.printed_outcomes(outputs.prints_of(output))
        open_blocks = [block for block in blocks if block.id not in self.confirmed]
        if whole.handle:
            self.running[whole.handle] = first
            self.labels[whole.handle] = first.text
        else:
            del self.scripts[first.id]
        if whole.failed:
            error = outputs.together(printed).output.replace("Script error:\n", "", 1)
            self._script_failed(blocks, open_blocks, error)
            return
        shares = _shares(blocks, open_blocks, printed)
        for block in blocks:
            outcome = shares.get(block.id) or ToolResult(status="output below" if printed else whole.status)
            if not whole.handle:
                self._settle(block, outcome, block.id)
            elif block.id not in self.confirmed:
                self._add_output(block, outcome.output)

    def _script_failed(self, blocks: list[Block], open_blocks: list[Block], error: str) -> None:
        """It is not recorded how far the script came, so no call without an event is taken to have worked."""
        if not open_blocks and not any(block.failed for block in blocks):
            self.parser.notice("", "The script failed", error, failed=True)
        status = "script failed" if len(open_blocks) > 1 else ""
        for block in open_blocks:
            output = error if block is open_blocks[-1] else ""
            self._settle(block, ToolResult(output, failed=True, status=status), block.id)

    def _settle(self, block: Block, outcome: ToolResult, name: str) -> None:
        """Complete a call from what the model was told. An event that follows would know it as `name`."""
        call = block.call
        if not call:
            return
        if block.id in self.confirmed:
            if call.action == "bash" and outcome.code is not None and len(outcome.output) > len(call.output or ""):
                call.output = outcome.output  # An event may be cut, or lack the start.
                self.parser.amend(block)
        elif call.action == "agent":
            self.team.spawned(block, call, outcome)
        elif call.name in team.TOOLS:
            self.team.answered(block, call, outcome)
        elif polled_by(call) in self.running and not outcome.failed:
            self._command_polled(block, call, outcome)
        else:
            self._finish(block, call, outcome)
            self._remember(name, block, call)
            if call.action == "bash" and outcome.is_whole:
                self.confirmed.add(block.id)

    def _finish(self, block: Block, call: Call, outcome: ToolResult) -> None:
        # A script prints `{}` for a tool that has nothing to say.
        output = "" if outcome.output == "{}" and call.action in ("edit", "todo") else outcome.output
        self.parser.finish(block, (call.output or "") + output, outcome.code, failed=outcome.failed)
        call.status = call.status or outcome.status
        call.exit_unknown = call.action == "bash" and outcome.code is None
        if call.action == "question":
            self.parser.take_answers(block, _answers(call, output))
        if outcome.handle and polled_by(call):
            call.status = _STILL_RUNNING
        elif outcome.handle:
            call.status = IN_BACKGROUND
            self.running[outcome.handle] = block
            self.labels[outcome.handle] = block.text

    def _add_output(self, block: Block, output: str) -> None:
        if call := block.call:
            self.parser.finish(block, (call.output or "") + output)
            call.status = IN_BACKGROUND
            call.exit_unknown = call.action == "bash"

    def _command_polled(self, poll: Block, call: Call, outcome: ToolResult) -> None:
        command = self.running[polled_by(call)]
        if command.call and command.id not in self.confirmed:
            output = (call.output or "") + outcome.output
            if call.output:
                command.spans += poll.spans
            if outcome.code is None:
                self._add_output(command, output)
            else:
                ended = ToolResult((command.call.output or "") + output, outcome.code)
                self.parser.finish(command, ended.output, ended.code)
                command.call.exit_unknown = False
                if ended.is_whole:
                    self.confirmed.add(command.id)
        if outcome.code is not None:
            del self.running[polled_by(call)]
        self._end_poll(poll, outcome)

    def _end_poll(self, poll: Block, outcome: ToolResult) -> None:
        self.parser.finish(poll, "")
        if not poll.call:
            return
        if outcome.handle:
            poll.call.status = _STILL_RUNNING
        elif outcome.code:
            poll.call.status = f"ended with exit {outcome.code}"
        else:
            poll.call.status = "output above" if outcome.code is None else "finished"

    def _remember(self, name: str, block: Block, call: Call) -> None:
        if call.action in ("bash", "edit"):
            self.unconfirmed[name] = replace(block, call=replace(call, output=None))
            if len(self.unconfirmed) > MOST_REMEMBERED:
                del self.unconfirmed[next(iter(self.unconfirmed))]


def polled_by(call: Call | None) -> str:
    """The handle of the command or script that a call asks about. Empty for a call that is no poll."""
    if call and call.name == "write_stdin":
        return outputs.handle_of("session", mapping(call.input).get("session_id", ""))
    if call and call.name == "wait" and "cell_id" in mapping(call.input):
        return outputs.handle_of("cell", call.input["cell_id"])
    return ""


def _answers(call: Call, output: str) -> list[list[str]]:
    by_id = mapping(decoded(output).get("answers"))
    names = (string(question.get("id")) for question in mappings(mapping(call.input).get("questions")))
    given = (strings(mapping(by_id.get(name)).get("answers")) for name in names)
    return [[text.removeprefix("user_note: ") for text in texts] for texts in given]


def _tool_name(item: Record) -> str:
    name = string(item.get("name")) or string(item.get("type")).removesuffix("_call")
    namespace = string(item.get("namespace"))
    return f"{namespace.rstrip('_')}__{name.lstrip('_')}" if mcp_tool(namespace) else name


def _tool_names(tools: object) -> str:
    """What a search for tools found."""
    return "\n".join(string(tool.get("name")) for tool in mappings(tools))


def _is_readable(invocation: Invocation) -> bool:
    if invocation.tool in ("exec_command", "shell_command"):
        return not mapping(invocation.argument).keys().isdisjoint(("cmd", "command"))
    return invocation.argument is not Computed


def _shares(blocks: list[Block], open_blocks: list[Block], printed: list[ToolResult]) -> dict[str, ToolResult]:
    """Each call's part of what a script printed. What cannot be told apart all goes to the last command."""
    commands = [block for block in open_blocks if block.call and block.call.action not in ("edit", "todo")]
    shares: dict[str, ToolResult] = {}
    for candidates in (blocks, open_blocks, commands):
        if outcomes := outputs.one_each(printed, len(candidates)):
            shares = {block.id: outcome for block, outcome in zip(candidates, outcomes, strict=True)}
            break
    else:
        for block in (commands or open_blocks)[-1:]:
            shares[block.id] = outputs.together(printed)
    return shares
