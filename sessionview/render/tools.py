"""Tool calls: the one row that sums a call up, and what it looks like opened."""

from __future__ import annotations

import re
from contextlib import suppress

import orjson

from sessionview.model import Block, Call, Mark, mcp_tool
from sessionview.render import diff, markdown, plaintext, syntax, words
from sessionview.render.rows import Line, Piece, Run, line_piece
from sessionview.text import as_json, full_output, one_line, values

HEADING_LENGTH = 60
SHORT_TARGET_LENGTH = 40
_JSON_LIMIT = 200_000
_MARKS: dict[Mark, tuple[Run, str]] = {
    "heading": (("", ""), "bold"),
    "open": (("○ ", "muted"), ""),
    "active": (("◐ ", "accent"), "bold"),
    "done": (("✓ ", "good"), "muted"),
    "chosen": (("● ", "good"), "bold"),
}
_UNSETTLED = ("in background", "failed", "killed", "stopped")
"""What became of a command that was started well, and then ran in the background."""
_VERDICT = re.compile(r"(?i)\b(passed|passing|ok|success\w*|done|built|errors?|warnings?)\b")
_COMPLAINT = re.compile(r"(?i)(error|fatal)\b")
_EXIT_CODE = re.compile(r"\AExit code \d+\n?")


def fits_heading(text: str) -> bool:
    return len(text) <= HEADING_LENGTH and "\n" not in text


def name_of(call: Call) -> str:
    """An MCP tool is named by its server and its own name."""
    mcp = mcp_tool(call.name)
    return one_line(" · ".join(filter(None, mcp)) if mcp else call.name, HEADING_LENGTH)


def target_of(block: Block, call: Call, cwd: str) -> str:
    """What the call was about, in one line."""
    if call.action in ("read", "edit"):
        path = words.short_path(block.text, cwd)
        others = len(call.diffs or ()) - 1
        return f"{path} and {others} more" if others > 0 else path
    if call.action == "agent" and call.note:
        return one_line(f"{call.note} · {block.text}")
    text = block.text or _implied_target(call)
    if not cwd:
        return one_line(text)
    if call.action == "bash":
        text = text.removeprefix(f"cd {cwd} && ").replace(f"git -C {cwd} ", "git ").replace(f" {cwd}/", " ")
    return one_line(text).removeprefix(cwd + "/")


def _implied_target(call: Call) -> str:
    if call.items:
        return next((text for mark, text in call.items if mark in ("active", "heading")), "")
    return call.body[:400].lstrip("# \n").partition("\n")[0] or next(values(call.input), "")


def outcome_of(block: Block, call: Call) -> Line:
    status = one_line(call.status, 40)
    if block.failed:
        default = "not applied" if call.action == "edit" else "failed"
        return [("✗ " + (status or default), "bad")]
    if call.output is None:
        return [("… " + (status or "no result yet"), "warn")]
    if call.diffs:
        added, removed = map(sum, zip(*(change.counts for change in call.diffs), strict=True))
        return diff.counts(added, removed) or [("no change", "muted")]
    if call.action == "agent":
        return [("✓ done", "good")] if status in ("", "completed") else [(status, "warn")]
    if status in _UNSETTLED:
        return [("failed in background" if status == "failed" else status, "warn")]
    if block.pull_request:
        status = "pull request #" + one_line(block.pull_request.rpartition("/")[2], 12)
    summary = status or _gist(call, call.output.strip())
    is_repeated = call.action == "other" and summary in block.text
    gist = "" if is_repeated else summary, "muted"
    # A pipe hides a command's exit code, and a tick beside its error would puzzle.
    went_well = call.action == "bash" and not call.exit_unknown and not _COMPLAINT.match(summary)
    return [("✓ ", "good"), gist] if went_well else [gist]


def _gist(call: Call, output: str) -> str:
    items = call.items or []
    lines = output.count("\n") + 1 if output else 0
    if call.action == "todo" and items:
        return f"{sum(mark == 'done' for mark, _ in items)} of {len(items)} done"
    if call.action == "question":
        return "→ " + one_line(answers(call) or output)
    if call.action == "plan":
        return "approved"
    if call.action == "skill":
        return ""
    if call.commits and call.commits[-1].hash:
        return f"commit {one_line(call.commits[-1].hash, 8)}"
    if call.overflow:
        return "large output"
    if call.action == "other" and output.startswith(('{"', '[{"')):
        return "JSON"
    if call.action == "search":
        return _findings(output, lines)
    last = one_line(output[-300:].rpartition("\n")[2]).strip("=-─ ")
    if call.action == "bash" and last.startswith("$ "):
        # A script runner's echo of the command says nothing of how it went.
        return words.counted(lines, "line")
    if call.action == "bash" and _VERDICT.search(last):
        return last
    if call.action != "read" and lines == 1 and len(last) <= SHORT_TARGET_LENGTH:
        return "" if "no output" in last else last
    return words.counted(lines, "line") if lines else ""


def answers(call: Call) -> str:
    """What the user chose or typed, when asked."""
    return ", ".join(text.partition(" — ")[0] for mark, text in call.items or () if mark == "chosen")


def _findings(output: str, lines: int) -> str:
    found = lines - 1 if output.startswith("Found ") else lines
    if not found or output.startswith(("No files found", "No matches found")):
        return "nothing"
    if output.rpartition("\n")[2].startswith("(Results are truncated"):
        return f"over {words.counted(found - 1, 'result')}"
    return words.counted(found, "result")


def body_of(block: Block, call: Call, cwd: str, brief: bool = False, side_by_side: bool = False) -> list[Piece]:
    """Everything that there is to see. A brief body leaves out what the row above it already says."""
    result = _result(block, call, cwd)
    if block.kind == "command":
        return [*_typed(block, call), *result]
    if brief and block.failed:
        return result
    is_proposed = call.action == "edit" and (block.failed or call.output is None)
    diffs = _diffs(call, cwd, applied=not is_proposed, side_by_side=side_by_side)
    if is_proposed and call.diffs:
        return [*result, line_piece([("Proposed, not applied:", "warn")]), *diffs]
    if call.action == "edit" and call.diffs:
        return diffs or result
    if brief and call.items and call.action == "question":
        return [_answer(mark, text) for mark, text in call.items if mark != "open"]
    if call.items:
        items = [_item(mark, text) for mark, text in call.items]
        return [*items, *result] if block.failed else items
    asked = _asked(block, call, cwd)
    if asked and result and call.action != "bash":
        asked.append(line_piece(()))
    return [*asked, *result, *diffs]


def _typed(block: Block, call: Call) -> list[Piece]:
    """What the user typed for a command, if its heading has no room for it."""
    if fits_heading(block.text):
        return []
    if call.action == "bash":
        return _shell(block.text.removeprefix("!"))
    return plaintext.output(block.text.partition(" ")[2], words=True)


def _shell(command: str) -> list[Piece]:
    return plaintext.code(command, "bash", [("$ ", "accent")])


def _asked(block: Block, call: Call, cwd: str) -> list[Piece]:
    """The call's arguments, each once."""
    shown = ["", call.note, call.body]
    longest = HEADING_LENGTH if call.action == "read" else SHORT_TARGET_LENGTH
    if call.action in ("bash", "agent") or len(block.text.removeprefix(cwd)) <= longest:
        shown.append(block.text)
    pieces = _shell(block.text) if call.action == "bash" else []
    if isinstance(call.input, dict):
        given = {name: value for name, value in call.input.items() if name not in call.routine and value not in shown}
        pieces += plaintext.arguments(given)
    elif call.input not in shown:
        pieces += plaintext.arguments(call.input)
    if call.body:
        pieces += markdown.pieces(call.body, "muted" if call.action == "agent" else "")
    return pieces


def _result(block: Block, call: Call, cwd: str) -> list[Piece]:
    output = full_output(call).strip("\n")
    if block.failed and call.status.startswith("exit"):
        output = _once(_EXIT_CODE.sub("", output))
    if call.overflow and output.startswith("<persisted-output>"):
        # The file that held the whole is gone, and this is the client's preview.
        output = output.removeprefix("<persisted-output>").removesuffix("</persisted-output>").strip("\n")
    if not output:
        return []
    if block.failed:
        return plaintext.output(output, words=call.action != "bash")
    if call.action == "read":
        return plaintext.listing(output, syntax.language_of(block.text))
    if call.action == "search":
        return plaintext.findings(output, cwd)
    if call.action == "agent":
        return markdown.pieces(output)
    if call.action == "plan" and call.body.strip():
        # An approval quotes the plan once more.
        output = output.replace(call.body.strip(), "…")
    if call.action == "other" and output[0] in "[{" and len(output) < _JSON_LIMIT:
        with suppress(orjson.JSONDecodeError):
            return plaintext.code(as_json(orjson.loads(output)), "json")
    return plaintext.output(output, "muted" if call.action == "plan" else "", words=call.action != "bash")


def _once(output: str) -> str:
    """Some clients record a failed command's output twice."""
    half = output[: len(output) // 2 - 1]
    return half if output == f"{half}\n\n{half}" else output


def _diffs(call: Call, cwd: str, *, applied: bool, side_by_side: bool) -> list[Piece]:
    changes = call.diffs or []
    pieces = []
    for change in changes:
        if call.action != "edit" or len(changes) > 1:
            path = words.short_path(change.path, cwd)
            pieces.append(line_piece([(path + "  ", "bold"), *diff.counts(*change.counts)]))
        pieces += diff.pieces(change, applied, side_by_side)
    return pieces


def _answer(mark: Mark, text: str) -> Piece:
    """A question, or the label of what was chosen."""
    if mark == "heading":
        return line_piece([(one_line(text, plaintext.CHUNK), "muted")])
    return line_piece([(one_line(text.partition(" — ")[0], plaintext.CHUNK), "")], [("→ ", "good")])


def _item(mark: Mark, text: str) -> Piece:
    sign, roles = _MARKS[mark]
    return line_piece([(one_line(text, plaintext.CHUNK), roles)], [sign])
