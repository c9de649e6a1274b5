"""Grok's edits as diffs. It records each replaced fragment with its line and a little context."""

from __future__ import annotations

from collections.abc import Iterator

from sessionview.model import Diff, Hunk
from sessionview.sources.fields import Record, count, mapping, mappings, string
from sessionview.sources.patches import absolute


def diff_of(item: Record, cwd: str, asked: Diff | None, output: str) -> Diff:
    """`asked` is the change as the call's arguments have it, and `output` what the model was told."""
    details = mappings(mapping(item.get("_meta")).get("details"))
    hunks = [hunk for detail in details for hunk in _hunks(detail)]
    old = string(item.get("oldText"))
    diff = Diff(absolute(string(item.get("path")), cwd), hunks or None, [(old, string(item.get("newText")))])
    diff.created = output.endswith("has been created.")
    if asked:
        diff.everywhere = asked.everywhere
        diff.whole = asked.whole or diff.created
        if "newText" not in item:
            diff.replaced = asked.replaced
    return diff


def _hunks(detail: Record) -> Iterator[Hunk]:
    """One replacement amid its context, at its place in the file."""
    before = string(detail.get("context_before"))
    after = string(detail.get("context_after"))
    prefix = string(detail.get("line_prefix"))
    # Search trusts that each word of a block is in its raw records, so only indentation is joined to the fragment.
    indent = prefix if prefix.isspace() else ""

    def in_context(fragment: str) -> str:
        lines = indent + fragment.removesuffix("\n") + "\n" if fragment else ""
        return before + lines + after

    def lines_above(line: object) -> int:
        return max(count(line) - 1 - before.count("\n"), 0)

    old = in_context(string(detail.get("old_string")))
    new = in_context(string(detail.get("new_string")))
    for hunk in Diff("", replaced=[(old, new)], whole=True).hunks:
        old_start = (hunk.old_start or 0) + lines_above(detail.get("old_line"))
        new_start = (hunk.new_start or 0) + lines_above(detail.get("new_line"))
        yield Hunk(old_start, new_start, hunk.lines)
