"""Any agent's tool call in the model's terms, by way of the Claude Code tool that it resembles."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping, Sequence

from sessionview.model import Call, FileView, Mark
from sessionview.sources.claude import tools
from sessionview.sources.fields import Record, mapping, mappings, string, strings
from sessionview.sources.patches import absolute, enveloped

_SAME = "Bash PowerShell Read Edit MultiEdit Write Grep Glob TodoWrite Task Agent Skill WebFetch WebSearch"
TOOLS = {name.lower(): name for name in _SAME.split()} | {"shell": "Bash", "apply_patch": "Edit", "subagent": "Agent"}
"""Claude Code's names for the tools that many agents have."""
ARGUMENTS = {"path": "file_path"}
LONGEST_READ_LINE = 2000
"""Tools that read files cut lines at about this length."""

_SHELLS = ("sh", "powershell")
_NUMBERED = re.compile(r" {0,9}(\d{1,9})(?:: |:$|\t)")


def begin(name: str, given: object, cwd: str, known: Mapping[str, str], aliases: Mapping[str, str]) -> tuple[str, Call]:
    """A call's target and the call. `known` and `aliases` give Claude Code's names for tools and for arguments."""
    arguments = _translated(mapping(given), cwd, aliases)
    path = arguments["file_path"]
    target, call = tools.begin(known.get(name, name), arguments)
    call.name = name or "Tool"
    call.input = given
    if call.action == "edit" and not path:
        call.diffs = enveloped(string(given) or string(arguments.get("patch")), cwd)
        path = call.diffs[0].path if call.diffs else ""
    return target or path or call.body.partition("\n")[0], call


def _translated(given: Record, cwd: str, aliases: Mapping[str, str]) -> Record:
    arguments = _renamed(given, aliases)
    arguments["file_path"] = absolute(string(arguments.get("file_path")), cwd)
    for key in ("edits", "todos"):
        if key in arguments:
            items = mappings(arguments[key]) or mappings([arguments[key]])
            arguments[key] = [_renamed(item, aliases) for item in items]
    for todo in arguments.get("todos", ()):
        if todo.get("status") in ("done", "Done"):
            todo["status"] = "completed"
    if "command" in arguments:
        arguments["command"] = command_line(arguments["command"])
    return arguments


def _renamed(arguments: Record, aliases: Mapping[str, str]) -> Record:
    return {aliases.get(key, key): value for key, value in arguments.items()}


def answered(items: Sequence[tuple[Mark, str]], output: str) -> list[tuple[Mark, str]]:
    """Questions with the options marked that the output quotes, or else with the output as their answer."""
    chosen = {text for mark, text in items if mark == "open" and f'"{text.partition(" — ")[0]}"' in output}
    if not chosen:
        return [*items, ("chosen", output)]
    return [("chosen" if text in chosen else mark, text) for mark, text in items]


def command_line(command: object) -> str:
    """What a user would type for a command, which may be given as a shell's arguments."""
    words = strings(command)
    if len(words) > 2 and words[-2] in ("-c", "-lc", "-Command") and words[0].removesuffix(".exe").endswith(_SHELLS):
        return words[-1]
    return string(command) or shlex.join(words)


def numbered_view(listing: str, *, to_end: bool = False) -> FileView | None:
    """The lines of a listing without their numbers. None unless they are all numbered, in sequence and uncut."""
    lines: list[str] = []
    first_line = 0
    for line in listing.split("\n"):
        found = _NUMBERED.match(line)
        if not found or len(line) >= LONGEST_READ_LINE:
            return None
        first_line = first_line or int(found[1])
        if int(found[1]) != first_line + len(lines):
            return None
        lines.append(line[found.end() :] + "\n")
    return FileView("".join(lines), first_line, to_end=to_end)
