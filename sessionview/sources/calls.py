"""Any agent's tool call in the model's terms, by way of the Claude Code tool that it resembles."""

from __future__ import annotations

import shlex
from collections.abc import Mapping

from sessionview.model import Call, Mark
from sessionview.sources.claude import tools
from sessionview.sources.fields import Record, mapping, mappings, string, strings
from sessionview.sources.patches import absolute, enveloped

_SAME = "Bash PowerShell Read Edit MultiEdit Write Grep Glob TodoWrite Task Agent Skill WebFetch WebSearch"
TOOLS = {name.lower(): name for name in _SAME.split()} | {"shell": "Bash", "apply_patch": "Edit", "subagent": "Agent"}
"""Claude Code's names for the tools that many agents have."""
ARGUMENTS = {"path": "file_path"}
_SHELLS = ("sh", "powershell")


def begin(name: str, given: object, cwd: str, known: Mapping[str, str], aliases: Mapping[str, str]) -> tuple[str, Call]:
    """A call's target and the call. `known` and `aliases` give Claude Code's names for tools and for arguments."""
    arguments = _renamed(mapping(given), aliases)
    path = arguments["file_path"] = absolute(string(arguments.get("file_path")), cwd)
    for key in ("edits", "todos"):
        if key in arguments:
            arguments[key] = [_renamed(item, aliases) for item in mappings(arguments[key])]
    for todo in arguments.get("todos", ()):
        todo["status"] = "completed" if todo.get("status") == "done" else todo.get("status")
    if "command" in arguments:
        arguments["command"] = command_line(arguments["command"])
    target, call = tools.begin(known.get(name, name), arguments)
    call.name, call.input = name or "Tool", given
    if call.action == "edit" and not path:
        call.diffs = enveloped(string(given) or string(arguments.get("patch")), cwd)
        path = call.diffs[0].path if call.diffs else ""
    return target or path or call.body.partition("\n")[0], call


def answered(items: list[tuple[Mark, str]], output: str) -> list[tuple[Mark, str]]:
    """Questions with the options marked that the output quotes, or else with the output as their answer."""
    chosen = {text for mark, text in items if mark == "open" and f'"{text.partition(" — ")[0]}"' in output}
    marked: list[tuple[Mark, str]] = [("chosen" if text in chosen else mark, text) for mark, text in items]
    return marked if chosen else [*items, ("chosen", output)]


def command_line(command: object) -> str:
    """What a user would type for a command, which may be given as a shell's arguments."""
    words = strings(command)
    if len(words) > 2 and words[-2] in ("-c", "-lc", "-Command") and words[0].removesuffix(".exe").endswith(_SHELLS):
        return words[-1]
    return string(command) or shlex.join(words)


def _renamed(arguments: Record, aliases: Mapping[str, str]) -> Record:
    return {aliases.get(key, key): value for key, value in arguments.items()}
