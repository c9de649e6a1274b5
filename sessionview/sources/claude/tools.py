"""Claude Code's tools in the model's terms."""

from __future__ import annotations

import re

from sessionview.model import Action, Block, Call, Mark
from sessionview.sources.claude import edits
from sessionview.sources.claude.wrappers import tagged, without_reminders
from sessionview.sources.fields import Record, joined, mapping, mappings, string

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
    "Skill": ("skill", "skill"),
    "WebFetch": ("other", "url"),
    "WebSearch": ("other", "query"),
}
"""Each tool's action, and the argument that is its target."""

_MARKS: dict[str, Mark] = {"in_progress": "active", "completed": "done"}
_EXIT_CODE = re.compile(r"Exit code (\d+)")

IN_BACKGROUND = "in background"
Tasks = dict[str, tuple[Mark, str]]


def begin(name: str, given: object) -> tuple[str, Call]:
    """The target and the call for a `tool_use` block."""
    action, target_argument = _TOOLS.get(name, ("other", ""))
    arguments = given if type(given) is dict else {}
    target, call = string(arguments.get(target_argument)), Call(name, action, given)
    if action == "bash":
        call.note = string(arguments.get("description"))
    elif action == "edit":
        call.diffs = edits.asked_for(name, target, arguments)
    elif action == "agent":
        call.note, call.body = string(arguments.get("subagent_type")), string(arguments.get("prompt"))
    elif action == "todo":
        todos = mappings(arguments.get("todos"))
        call.items = [(_MARKS.get(string(todo.get("status")), "open"), string(todo.get("content"))) for todo in todos]
    elif action == "plan":
        call.body = string(arguments.get("plan"))
    elif action == "question":
        call.items = _questions(arguments, {})
    return target, call


def finish(block: Block, call: Call, result: Record, details: Record, tasks: Tasks) -> str:
    """Complete a call from its `tool_result` block and the `toolUseResult` beside it. Returns its output."""
    content = result.get("content")
    if type(content) is not str:
        texts = (string(item.get("text")) or string(item.get("tool_name")) for item in mappings(content))
        content = "\n".join(filter(None, texts))
    call.output = content = without_reminders(content) if "</system-reminder>" in content[-24:] else content
    action = call.action
    if result.get("is_error"):
        block.failed = True
        if content.startswith("<tool_use_error>"):
            call.output = tagged(content, "tool_use_error")
        elif content.startswith("The user doesn't want to"):
            call.status = "refused"
        elif code := _EXIT_CODE.match(content):
            call.status = f"exit {code[1]}"
    elif action == "agent":
        call.subagent = call.subagent or string(details.get("agentId"))
        # The result itself wraps the report in notes for the model.
        call.output = joined(details.get("content")) or content
        if details.get("status") == "async_launched":
            call.status = IN_BACKGROUND
    elif action == "question":
        call.items = _questions(mapping(call.input), mapping(details.get("answers")))
    elif action == "plan":
        call.body = call.body or string(details.get("plan"))
    elif action == "todo" and call.name != "TodoWrite":
        block.text = _track(tasks, mapping(call.input), details)
        call.items = list(tasks.values())
    edits.complete(call, block.text, details, block.failed)
    return content


def persisted_name(output: str, details: Record) -> str:
    """The base name of the file that holds a whole output. The recorded folder is not to be trusted."""
    saved = re.search(r"saved to: (.+)", output[:2000])
    return re.split(r"[/\\]", string(details.get("persistedOutputPath")) or (saved[1].strip() if saved else ""))[-1]


def _questions(arguments: Record, answers: Record) -> list[tuple[Mark, str]]:
    items: list[tuple[Mark, str]] = []
    for question in mappings(arguments.get("questions")):
        items.append(("heading", asked := string(question.get("question"))))
        answer = string(answers.get(asked))
        matched = False
        for option in mappings(question.get("options")):
            label = string(option.get("label"))
            chosen = bool(label) and f", {label}, " in f", {answer}, "
            matched = matched or chosen
            text = " — ".join(filter(None, (label, string(option.get("description")))))
            items.append(("chosen" if chosen else "open", text))
        if answer and not matched:
            items.append(("chosen", answer))
    return items


def _track(tasks: Tasks, arguments: Record, details: Record) -> str:
    """Apply a TaskCreate or TaskUpdate to the task list, and return the task's subject."""
    name = string(arguments.get("taskId")) or string(mapping(details.get("task")).get("id")) or str(len(tasks) + 1)
    mark, subject = tasks.get(name, ("open", f"Task {name}"))
    subject, status = string(arguments.get("subject")) or subject, string(arguments.get("status"))
    tasks[name] = _MARKS.get(status, "open") if status else mark, subject
    if status == "deleted":
        del tasks[name]
    return subject
