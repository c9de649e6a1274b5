"""Claude Code's tools in the model's terms."""

from __future__ import annotations

import re

from sessionview.model import Action, Block, Call
from sessionview.model.blocks import Commit
from sessionview.sources import git
from sessionview.sources.claude import edits, questions
from sessionview.sources.claude.content import result_text
from sessionview.sources.claude.tasks import MARKS
from sessionview.sources.claude.wrappers import tagged, without_reminders
from sessionview.sources.fields import Record, joined, mapping, mappings, string
from sessionview.sources.titles import plan_title

_TOOLS: dict[str, tuple[Action, str]] = {
    "Bash": ("bash", "command"),
    "PowerShell": ("bash", "command"),
    "Read": ("read", "file_path"),
    "Edit": ("edit", "file_path"),
    "MultiEdit": ("edit", "file_path"),
    "Write": ("edit", "file_path"),
    "NotebookEdit": ("edit", "notebook_path"),
    "Grep": ("search", "pattern"),
    "Glob": ("search", "pattern"),
    "TodoWrite": ("todo", ""),
    "TaskCreate": ("todo", "subject"),
    "TaskUpdate": ("todo", "subject"),
    "ExitPlanMode": ("plan", ""),
    "AskUserQuestion": ("question", ""),
    "Task": ("agent", "description"),
    "Agent": ("agent", "description"),
    "Workflow": ("agent", "name"),
    "Skill": ("skill", "skill"),
    "WebFetch": ("other", "url"),
    "WebSearch": ("other", "query"),
    "ToolSearch": ("other", "query"),
    "ScheduleWakeup": ("other", "reason"),
    "SendMessage": ("other", "summary"),
}
"""Each tool's action, and the argument that is its target."""
_UNKNOWN_TOOL: tuple[Action, str] = ("other", "")

_EXIT_CODE = re.compile(r"Exit code (\d+)")
_SAVED_TO = re.compile(r"saved to: (.+)")
_REFUSALS = ("The user doesn't want to", "Permission for this tool use was denied", "The agent proposed a plan that")
_BEFORE_FEEDBACK = re.compile(
    r"(?:To tell you how to proceed, t|T)he user (?:said|provided the following reason for the rejection):\s*"
)
_AFTER_FEEDBACK = "\n\nNote: The user's next message"
_CLIENTS_FEEDBACK = "The user wants to clarify these questions"

IN_BACKGROUND = "in background"
REFUSED = "refused"


def begin(name: str, given: object) -> tuple[str, Call]:
    """The target and the call for a `tool_use` block."""
    action, target_argument = _TOOLS.get(name, _UNKNOWN_TOOL)
    arguments = mapping(given)
    target = string(arguments.get(target_argument))
    call = Call(name, action, given)
    if action == "bash":
        call.note = string(arguments.get("description"))
    elif action == "edit":
        call.diffs = edits.asked_for(name, target, arguments)
    elif action == "agent":
        call.note = string(arguments.get("subagent_type"))
        call.body = string(arguments.get("prompt"))
    elif action == "todo":
        todos = mappings(arguments.get("todos"))
        call.items = [(MARKS.get(string(todo.get("status")), "open"), string(todo.get("content"))) for todo in todos]
    elif action == "plan":
        call.body = string(arguments.get("plan"))
        target = plan_title(call.body)
    elif action == "question":
        call.items = questions.items(arguments, {})
    return target, call


def finish(block: Block, call: Call, result: Record, details: Record) -> None:
    """Complete a call from its result and the `toolUseResult` beside it."""
    content = result.get("content")
    output = content if type(content) is str else result_text(content)
    call.output = without_reminders(output) if "</system-reminder>" in output[-24:] else output
    if result.get("is_error") or (type(content) is dict and string(content.get("type")).endswith("_error")):
        block.failed = True
        _explain_failure(call, call.output)
    elif call.action == "bash":
        _finish_command(block, call, details)
    elif call.action == "agent":
        _finish_agent(block, call, details)
    elif call.action == "question":
        call.items = questions.items(mapping(call.input), details)
    elif call.action == "plan" and not call.body:
        call.body = string(details.get("plan"))
        block.text = plan_title(call.body)
    elif call.name == "TaskOutput":
        task = mapping(details.get("task"))
        block.text = string(task.get("description"))
        call.output = string(task.get("output")) or call.output
    edits.complete(call, block.text, details, block.failed)


def _explain_failure(call: Call, output: str) -> None:
    if output.startswith("<tool_use_error>"):
        call.output = output = tagged(output, "tool_use_error")
    if output.startswith(_REFUSALS):
        call.status = REFUSED
    elif code := _EXIT_CODE.match(output):
        call.status = f"exit {code[1]}"
    elif output.startswith("PreToolUse:"):
        call.status = "blocked by a hook"
    elif output.startswith("[Request interrupted by user"):
        call.status = "interrupted"
    elif output.startswith(("Cancelled: parallel tool call", "Sibling tool call errored")):
        call.status = "cancelled"


def _finish_command(block: Block, call: Call, details: Record) -> None:
    if "backgroundTaskId" in details:
        call.status = IN_BACKGROUND
    if "gitOperation" not in details:
        return
    operation = mapping(details["gitOperation"])
    pull_request = mapping(operation.get("pr"))
    if pull_request.get("action") == "created":
        block.pull_request = string(pull_request.get("url"))
    if name := string(mapping(operation.get("commit")).get("sha")):
        *earlier, last = git.commits(block.text, call.output or "", failed=False) or [Commit("", "")]
        call.commits = [*earlier, last._replace(hash=last.hash or name)]


def _finish_agent(block: Block, call: Call, details: Record) -> None:
    call.subagent = call.subagent or string(details.get("agentId"))
    # The result itself wraps the report in notes for the model.
    call.output = joined(details.get("content")) or call.output
    if details.get("status") == "async_launched":
        call.status = IN_BACKGROUND
    if call.status == IN_BACKGROUND and call.subagent:
        call.output = (call.output or "").partition("\n")[0]
    if call.name == "Workflow":
        call.workflow = string(details.get("runId")) or _base_name(string(details.get("transcriptDir")))
        block.text = string(details.get("summary")) or block.text


def take_feedback(call: Call) -> str:
    """Cut what the user typed when refusing a call out of its output."""
    output = call.output or ""
    found = _BEFORE_FEEDBACK.search(output)
    if not found or output.startswith(_CLIENTS_FEEDBACK, found.end()):
        return ""
    call.output = output[: found.start()].rstrip()
    return output[found.end() :].partition(_AFTER_FEEDBACK)[0].strip()


def task_name(details: Record) -> str:
    """What a report will call the work that a result says goes on in the background."""
    return string(details.get("agentId") or details.get("backgroundTaskId") or details.get("taskId"))


def persisted_name(output: str, details: Record) -> str:
    """The base name of the file that holds a whole output. The recorded folder is not to be trusted."""
    saved = _SAVED_TO.search(output[:2000])
    return _base_name(string(details.get("persistedOutputPath")) or (saved[1].strip() if saved else ""))


def _base_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]
