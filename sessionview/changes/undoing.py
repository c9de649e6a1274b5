"""What a whole file tells of its earlier versions.

A hunk that lost its tabs leaves the lines that it removed inexact. Once the file is seen whole, putting each edit's old
text back in place of its new text gives them exactly.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sessionview.changes.lines import FileLine, SeenLines, exact_lines, text_of
from sessionview.model import Diff

MOST_PLACES = 20
"""A new text that occurs more often is not looked for."""


def learn_by_undoing(diff: Diff, before: Sequence[FileLine], after: Sequence[FileLine]) -> None:
    """`after` is exact. `before` becomes so if, of the texts that the edit turns into `after`, one looks like it."""
    if diff.whole or len(diff.replaced) != 1:
        return
    candidates = map(exact_lines, set(_undone(diff, text_of(after))))
    fitting = [lines for lines in candidates if len(lines) == len(before) and SeenLines(0, lines).fits(before)]
    if len(fitting) == 1:
        for line, undone in zip(before, fitting[0], strict=True):
            line.text = undone.text
            line.exact = True


def _undone(diff: Diff, text: str) -> Iterator[str]:
    old, new = diff.replaced[0]
    if not old or not new or text.count(new) > MOST_PLACES:
        return
    if diff.everywhere:
        earlier = text.replace(new, old)
        if earlier.replace(old, new) == text:
            yield earlier
        return
    at = text.find(new)
    while at >= 0:
        yield text[:at] + old + text[at + len(new) :]
        at = text.find(new, at + 1)
