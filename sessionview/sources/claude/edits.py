"""What Claude Code's tools record of the files that they change."""

from __future__ import annotations

from sessionview.model import Call, Diff, Hunk
from sessionview.sources.fields import Record, count, mapping, mappings, string, strings

_NEW_TEXT = {"Write": "content", "NotebookEdit": "new_source"}


def asked_for(name: str, path: str, arguments: Record) -> list[Diff]:
    """The change that an editing tool's arguments describe."""
    new_text, pairs = _NEW_TEXT.get(name, "new_string"), []
    for edit in mappings(arguments["edits"]) if "edits" in arguments else [arguments]:
        pairs.append((string(edit.get("old_string")), string(edit.get(new_text))))
    return [Diff(path, None, pairs, name == "Write")]


def complete(call: Call, path: str, details: Record, failed: bool) -> None:
    """Add what a call's `toolUseResult` says of files."""
    if call.action == "edit" and not failed:
        if hunks := _hunks(details.get("structuredPatch")):
            call.diffs = [Diff(path, hunks)]
        elif call.diffs and call.diffs[0].whole and (original := string(details.get("originalFile"))):
            call.diffs = [Diff(path, None, [(original, call.diffs[0].replaced[0][1])], True)]
    if "bashEditDiff" in details:
        files = mappings(mapping(details["bashEditDiff"]).get("files"))
        call.diffs = [Diff(string(file.get("filePath")), _hunks(file.get("hunks"))) for file in files]


def _hunks(patch: object) -> list[Hunk]:
    return [
        Hunk(count(hunk.get("oldStart")), count(hunk.get("newStart")), strings(hunk.get("lines")))
        for hunk in mappings(patch)
    ]
