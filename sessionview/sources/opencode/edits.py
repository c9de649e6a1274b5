"""What opencode's results add to the changes that its tools were asked for."""

from __future__ import annotations

from dataclasses import replace

from sessionview.model import Diff
from sessionview.sources.fields import Record, mapping, mappings, string
from sessionview.sources.patches import absolute, unified


def completed(asked: list[Diff], details: Record, output: str, cwd: str) -> list[Diff]:
    if files := mappings(details.get("files")):
        by_path = {diff.path: diff for diff in asked}
        diffs = []
        for file in files:
            path = absolute(string(file.get("movePath") or file.get("filePath") or file.get("file")), cwd)
            diffs.append(_with_record(by_path.get(path) or Diff(path), file))
        return diffs
    if len(asked) != 1:
        return asked
    diff = _with_record(asked[0], {"diff": details.get("diff"), **mapping(details.get("filediff"))})
    if diff.whole:
        diff.created = details.get("exists") is False or output.startswith("Created file")
        diff.existed = details.get("exists") is True
    return [diff]


def _with_record(diff: Diff, file: Record) -> Diff:
    """opencode strips the common indentation from a patch, so the exact texts that were asked for are kept too."""
    hunks = unified(string(file.get("patch") or file.get("diff")))
    before = file.get("before")
    original = before if type(before) is str and before else diff.original
    return replace(diff, recorded=hunks or diff.recorded, original=original)
