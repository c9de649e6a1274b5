"""What a tool told the model, taken apart: the output proper, and what its wrapping says of how the call went."""

from __future__ import annotations

import re
from dataclasses import dataclass

import orjson

from sessionview.sources.fields import Record, joined, mapping, mappings, string
from sessionview.sources.lines import decoded
from sessionview.sources.turns import REFUSED
from sessionview.text import as_json

LONGEST_LABEL = 80

_HEADER = re.compile(
    r"(?:(?:Chunk ID|Wall time|Process |Exit code|Original token count|Total output lines|Script )[^\n]*+\n)++"
    r"Output:\n?"
)
_CUT_MARK = " truncated…"
_CUT_NOTE = re.compile(r"\A(?:Warning: truncated output[^\n]*+\n)?Total output lines: \d++\n\n")
"""The output also says so where it was cut."""
_EXIT = re.compile(r"(?:exited with code|Exit code:) (-?\d{1,9})")
_HANDLE = re.compile(r"running with (session|cell) ID (\w+)")
_PRINTED_FACT = re.compile(r"(?i)\W{0,4}(session|exit)(?:[ _]?(?:id|code))?[=: ]{1,2}(-?\d{1,9}|undefined|null)\W{0,4}")
_FAILURE = re.compile(r"apply_patch verification failed|failed to parse function|unsupported call|[\w/]++ failed\b")
_REFUSALS = ("exec command rejected by user", "patch rejected by user")
_DENIED_OUTPUT = re.compile(r'aggregated_output: StreamOutput \{ text: (\\".*?\\"), truncated_after_lines')


@dataclass(slots=True)
class ToolResult:
    output: str = ""
    code: int | None = None
    """The exit code, where one was recorded."""
    handle: str = ""
    """By which the model can ask for more, while the command or the script still runs. See `handle_of`."""
    failed: bool = False
    status: str = ""

    @property
    def is_whole(self) -> bool:
        """The command has ended, and its output was not cut for the model."""
        return self.code is not None and _CUT_MARK not in self.output


def handle_of(kind: str, number: object) -> str:
    """Commands are `session`s and scripts are `cell`s, and each kind has its own numbers."""
    return f"{kind} {number}"


def outcome_of(text: str) -> ToolResult:
    if text.startswith("Command: ") and "\nChunk ID: " in text:
        text = text[text.index("\nChunk ID: ") + 1 :]
    if header := _HEADER.match(text):
        return _headed(header[0], text[header.end() :])
    if text.startswith('{"output"') and "metadata" in (wrapped := decoded(text)):
        return ToolResult(string(wrapped.get("output")), _code_in(mapping(wrapped["metadata"])))
    if text.startswith("aborted by user"):
        return ToolResult(text, failed=True, status="interrupted")
    if text.startswith(_REFUSALS) or _FAILURE.match(text):
        return _failure(text)
    return ToolResult(text)


def _headed(header: str, output: str) -> ToolResult:
    outcome = ToolResult(_CUT_NOTE.sub("", output), failed=header.startswith("Script failed"))
    if header.startswith("Script terminated"):
        outcome.status = "stopped"
    if exited := _EXIT.search(header):
        outcome.code = int(exited[1])
    if running := _HANDLE.search(header):
        outcome.handle = handle_of(running[1], running[2])
    return outcome


def _failure(text: str) -> ToolResult:
    if "rejected by user" in text:
        return ToolResult(text, failed=True, status=REFUSED)
    if "Sandbox(Denied" in text:
        return ToolResult(_denied_output(text), failed=True, status="denied by the sandbox")
    return ToolResult(text, failed=True)


def _denied_output(text: str) -> str:
    """What the command printed lies in a Rust value that was quoted twice."""
    found = _DENIED_OUTPUT.match(text, max(text.rfind("aggregated_output: "), 0))
    try:
        return string(orjson.loads(orjson.loads(f'"{found[1]}"'))) if found else text
    except orjson.JSONDecodeError:
        return text


def _code_in(fields: Record) -> int | None:
    code = fields.get("exit_code")
    return code if type(code) is int else None


def prints_of(output: object) -> list[str]:
    """What a script printed, one text for each time that it did."""
    texts = [string(item.get("text")) for item in mappings(output) if "text" in item] or [string(output)]
    first = outcome_of(texts[0]).output
    prints = [first, *texts[1:]] if first else texts[1:]
    if len(prints) == 1 and _CUT_MARK in prints[0]:  # Prints that were cut are also joined into one.
        output, _, last_line = prints[0].rpartition("\n")
        if _PRINTED_FACT.fullmatch(last_line):
            return [output, last_line]
    return prints


def printed_outcomes(prints: list[str]) -> list[ToolResult]:
    """Scripts print a command's whole result as JSON, or its output and then a line such as `SESSION_ID=7`."""
    outcomes: list[ToolResult] = []
    for text in prints:
        fact = _PRINTED_FACT.fullmatch(text)
        if not fact or not outcomes:
            outcomes.append(_printed(text))
        elif not fact[2].lstrip("-").isdecimal():
            continue
        elif fact[1].lower() == "exit":
            outcomes[-1].code = int(fact[2])
        else:
            outcomes[-1].handle = handle_of("session", fact[2])
    return outcomes


def _printed(text: str) -> ToolResult:
    result = decoded(text) if text.startswith("{") and '"output"' in text else {}
    if type(result.get("output")) is not str or result.keys().isdisjoint(("exit_code", "session_id", "chunk_id")):
        return ToolResult(_CUT_NOTE.sub("", text))
    handle = handle_of("session", result["session_id"]) if result.get("session_id") else ""
    return ToolResult(result["output"], _code_in(result), handle)


def one_each(outcomes: list[ToolResult], calls: int) -> list[ToolResult] | None:
    """An outcome for each of a script's calls, if it printed one for each, with or without a label before it."""
    if len(outcomes) == calls:
        return outcomes
    labels = [outcome.output.strip() for outcome in outcomes[::2]]
    are_labels = all(0 < len(label) <= LONGEST_LABEL and "\n" not in label for label in labels)
    return outcomes[1::2] if calls > 1 and len(outcomes) == 2 * calls and are_labels else None


def together(outcomes: list[ToolResult]) -> ToolResult:
    if len(outcomes) == 1:
        return outcomes[0]
    return ToolResult("\n".join(outcome.output.removesuffix("\n") for outcome in outcomes))


def mcp_outcome(event: Record) -> ToolResult:
    """From an `McpToolCall` item, or from the older event, which wraps the result in `Ok` or `Err`."""
    result = mapping(event.get("result"))
    error = string(result.get("Err")) or string(mapping(event.get("error")).get("message"))
    result = mapping(result.get("Ok")) or result
    failed = bool(error or result.get("isError")) or event.get("status") == "failed"
    structured = mapping(result.get("structuredContent"))
    if structured and not failed:
        return ToolResult(as_json(structured, indent=False))
    return ToolResult(error or joined(result.get("content")), failed=failed)
