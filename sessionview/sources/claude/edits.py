"""What Claude Code's tools record of the files that they change: enough to show it, and for replay, all of it."""

from __future__ import annotations

from sessionview.model import Call, Diff, Hunk
from sessionview.sources.fields import Record, count, mapping, mappings, string, strings

_NEW_TEXT = {"Write": "content", "NotebookEdit": "new_source"}


def asked_for(name: str, path: str, arguments: Record) -> list[Diff]:
    """The change that an editing tool's arguments describe."""
    new_text = _NEW_TEXT.get(name, "new_string")
    diff = Diff(path, whole=name == "Write")
    for edit in mappings(arguments["edits"]) if "edits" in arguments else [arguments]:
        diff.replaced.append((string(edit.get("old_string")), string(edit.get(new_text))))
        if edit.get("replace_all"):
            diff.everywhere = True
    return [diff]


def complete(call: Call, path: str, details: Record, failed: bool) -> None:
    """Add what a call's `toolUseResult` says of its changes."""
    if call.action == "edit" and call.diffs and not failed:
        diff = call.diffs[0]
        if hunks := _hunks(details.get("structuredPatch")):
            diff.recorded = hunks
            diff.respaced = True
        elif diff.whole and diff.replaced and (original := string(details.get("originalFile"))):
            call.diffs = [Diff(path, None, [(original, diff.replaced[0][1])], whole=True)]
        if diff.whole:
            output = call.output or ""
            diff.created = details.get("type") == "create" or output.startswith("File created")
            diff.existed = details.get("type") == "update" or output.startswith("The file ")
    if "bashEditDiff" in details:
        files = mappings(mapping(details["bashEditDiff"]).get("files"))
        call.diffs = [Diff(string(file.get("filePath")), _hunks(file.get("hunks")), respaced=True) for file in files]


def complete_for_replay(call: Call, details: Record) -> None:
    """Add what is too large to keep for every edit. The result's texts outrank the call's: the user may amend them."""
    if not call.diffs or not call.diffs[0].replaced:
        return
    diff = call.diffs[0]
    if call.name == "NotebookEdit":
        _complete_notebook(diff, details)
        return
    original = details.get("originalFile", details.get("originalFileContents"))
    diff.takes_newline = True
    if diff.whole:
        diff.replaced = [("", string(details.get("content")) or diff.replaced[0][1])]
    elif type(details.get("oldString")) is str and type(details.get("newString")) is str:
        diff.replaced = [(details["oldString"], details["newString"])]
    if not diff.whole and len(diff.replaced) == 1 and not diff.replaced[0][0] and not original:
        diff.whole = diff.created = True
    # Some clients record an empty original in place of one that they leave out.
    if type(original) is str and (original or (diff.whole and _adds_to_nothing(diff))):
        diff.original = original


def _adds_to_nothing(diff: Diff) -> bool:
    return bool(diff.recorded) and not any(hunk.old_length for hunk in diff.hunks)


def _complete_notebook(diff: Diff, details: Record) -> None:
    """The call holds only a cell's source, which is no text of the file."""
    if (original := string(details.get("original_file"))) and (updated := string(details.get("updated_file"))):
        diff.replaced = [(original, updated)]
        diff.whole = True


def _hunks(patch: object) -> list[Hunk]:
    return [
        Hunk(count(hunk.get("oldStart")), count(hunk.get("newStart")), strings(hunk.get("lines")))
        for hunk in mappings(patch)
    ]
