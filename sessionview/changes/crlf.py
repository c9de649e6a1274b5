"""Files whose lines end in CR LF. Claude Code records them with LF alone, and only a checkpoint shows the truth."""

from __future__ import annotations

from dataclasses import replace

from sessionview.model import Diff


def is_used_in(text: str) -> bool:
    return 0 < text.count("\n") == text.count("\r\n")


def text_for(text: str) -> str:
    return text.replace("\n", "\r\n")


def diff_for(diff: Diff) -> Diff:
    """An edit as it reached a file with such line endings, if it was recorded without them."""
    rows = [row for hunk in diff.recorded or () for row in hunk.lines]
    old_texts = [diff.original or "", *rows, *(old for old, _ in diff.replaced)]
    if any("\r" in text for text in old_texts):
        return diff
    original = diff.original and text_for(diff.original)
    if diff.whole:
        return replace(diff, original=original, recorded=None, replaced=[("", new) for _, new in diff.replaced])
    hunks = [hunk._replace(lines=_rows_for(hunk.lines)) for hunk in diff.recorded or ()]
    pairs = [(text_for(old), text_for(new)) for old, new in diff.replaced]
    return replace(diff, original=original, recorded=hunks or None, replaced=pairs)


def _rows_for(rows: list[str]) -> list[str]:
    following = [*rows[1:], ""]
    return [row if after.startswith("\\") else row + "\r" for row, after in zip(rows, following, strict=False)]
