"""Tool calls: the one row that sums a call up, and what it looks like opened."""

from __future__ import annotations

import re
from contextlib import suppress

import orjson

from sessionview.model import Block, Call, Mark
from sessionview.render import diff, markdown, plaintext, syntax, words
from sessionview.render.rows import Line, Piece, Run, line_piece
from sessionview.text import as_json, full_output, one_line, values

_MARKS: dict[Mark, tuple[Run, str]] = {
    "heading": (("", ""), "bold"),
    "open": (("○ ", "muted"), ""),
    "active": (("◐ ", "accent"), "bold"),
    "done": (("✓ ", "good"), "muted"),
    "chosen": (("● ", "good"), "bold"),
}
_JSON_LIMIT = 200_000


def name_of(call: Call) -> str:
    """An MCP tool is named by its server and its own name."""
    return one_line(" · ".join(call.name.split("__")[1:]) if call.name.startswith("mcp__") else call.name, 60)


def target_of(block: Block, call: Call, cwd: str) -> str:
    """What the call was about, in one line."""
    if call.action in ("read", "edit"):
        others = len(call.diffs or ()) - 1
        return words.short_path(block.text, cwd) + (f" and {others} more" if others > 0 else "")
    if call.action == "agent" and call.note:
        return one_line(f"{call.note} · {block.text}")
    marked = [text for mark, text in call.items or () if mark in ("active", "heading")]
    candidates = block.text, *marked[:1], call.body[:400].lstrip("# \n").partition("\n")[0]
    text = next(filter(None, candidates), "") or ("" if call.items else next(values(call.input), ""))
    if call.action == "bash" and cwd:
        text = text.removeprefix(f"cd {cwd} && ")
    return one_line(text).removeprefix(cwd + "/" if cwd else "")


def outcome_of(block: Block, call: Call) -> Line:
    status = one_line(call.status, 40)
    if block.failed:
        return [("✗ " + (status or ("not applied" if call.action == "edit" else "failed")), "bad")]
    if call.output is None:
        return [("… " + (status or "no result yet"), "warn")]
    if call.diffs:
        added, removed = map(sum, zip(*(change.counts for change in call.diffs), strict=True))
        return diff.counts(added, removed) or [("no change", "muted")]
    if call.action == "agent":
        return [("✓ done", "good")] if status in ("", "completed") else [(status, "warn")]
    return [("✓ ", "good")] * (call.action == "bash") + [(status or _gist(call, call.output.strip()), "muted")]


def _gist(call: Call, output: str) -> str:
    items, lines = call.items or [], output.count("\n") + bool(output)
    if call.action == "todo" and items:
        return f"{sum(mark == 'done' for mark, _ in items)} of {len(items)} done"
    if call.action == "question":
        return "→ " + one_line(
            ", ".join(text.partition(" — ")[0] for mark, text in items if mark == "chosen") or output
        )
    if call.action in ("plan", "skill"):
        return "approved" if call.action == "plan" else ""
    if call.overflow:
        return "large output"
    if call.action == "search":
        found = lines - output.startswith("Found ")
        return (
            "nothing" if not found or re.match("No (files|matches) found", output) else words.counted(found, "result")
        )
    last = one_line(output[-300:].rpartition("\n")[2]).strip("=-─ ")
    if call.action == "bash" and re.search(
        r"(?i)\b(passed|passing|ok|success\w*|done|built|errors?|warnings?)\b", last
    ):
        return last
    if call.action != "read" and lines == 1 and len(last) <= 40:
        return "" if "no output" in last else last
    return words.counted(lines, "line") if lines else ""


def body_of(block: Block, call: Call, cwd: str, brief: bool = False) -> list[Piece]:
    """Everything that there is to see. A brief body leaves out what the row above it already says."""
    output = full_output(call).strip("\n")
    if block.failed and call.status.startswith("exit"):
        output = re.sub(r"\AExit code \d+\n?", "", output)
    result = _result(block, call, cwd, output) if output else []
    if brief and (block.failed or block.kind == "command"):
        return result
    if call.action == "edit" and call.diffs:
        if block.failed or call.output is None:
            return [*result, line_piece([("Proposed, not applied:", "warn")]), *_diffs(call, cwd, False)]
        return _diffs(call, cwd, True) or result
    if call.items:
        return [piece for item in call.items for piece in _item(*item)] + (result if block.failed else [])
    command = block.text.removeprefix("!") if block.kind == "command" else block.text
    lead = plaintext.code(command, "bash", [("$ ", "accent")]) if call.action == "bash" else []
    if block.kind == "command":
        is_long = len(command) > 60 or "\n" in command
        return (lead or plaintext.output(command, words=True)) * is_long + result
    in_heading = call.action in ("bash", "agent") or len(block.text.removeprefix(cwd)) <= 40
    shown = (call.note, call.body, block.text if in_heading else "")
    given = call.input
    if isinstance(given, dict):
        given = {name: value for name, value in given.items() if value not in shown}
    asked = [*lead, *plaintext.arguments(None if given in shown else given)]
    if call.body:
        asked += markdown.pieces(call.body, "muted" if call.action == "agent" else "")
    gap = [line_piece(())] if asked and result and call.action != "bash" else []
    return [*asked, *gap, *result, *_diffs(call, cwd, True)]


def _result(block: Block, call: Call, cwd: str, output: str) -> list[Piece]:
    if block.failed:
        return plaintext.output(output)
    if call.action == "read":
        return plaintext.listing(output, syntax.language_of(block.text))
    if call.action == "search":
        return plaintext.findings(output, cwd)
    if call.action == "agent":
        return markdown.pieces(output)
    if call.action == "other" and output[0] in "[{" and len(output) < _JSON_LIMIT:
        with suppress(orjson.JSONDecodeError):
            return plaintext.code(as_json(orjson.loads(output)), "json")
    return plaintext.output(output, "muted" if call.action == "plan" else "", words=call.action != "bash")


def _diffs(call: Call, cwd: str, applied: bool) -> list[Piece]:
    pieces = []
    for change in call.diffs or ():
        if call.action != "edit" or len(call.diffs or ()) > 1:
            pieces.append(
                line_piece([(words.short_path(change.path, cwd) + "  ", "bold"), *diff.counts(*change.counts)])
            )
        pieces += diff.pieces(change, applied)
    return pieces


def _item(mark: Mark, text: str) -> list[Piece]:
    sign, roles = _MARKS[mark]
    return [line_piece([(one_line(text, plaintext.CHUNK), roles)], [sign])]
