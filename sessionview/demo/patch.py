"""The two forms in which Claude Code records an edit: a replacement and a patch."""

from difflib import SequenceMatcher
from typing import Any

CONTEXT = 3


def describe_edit(before: str, after: str) -> tuple[str, str, list[dict[str, Any]]]:
    """Return the `old_string`, `new_string` and `structuredPatch` that turn one text into the other."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    skip, cut = max(head - CONTEXT, 0), max(tail - CONTEXT, 0)
    hunks = _hunks(old[skip : len(old) - cut], new[skip : len(new) - cut], skip + 1)
    # The text to replace must occur exactly once.
    while (head or tail) and before.count("".join(old[head : len(old) - tail])) != 1:
        head, tail = max(head - 1, 0), max(tail - 1, 0)
    return "".join(old[head : len(old) - tail]), "".join(new[head : len(new) - tail]), hunks


def _shared(old: list[str], new: list[str]) -> int:
    return next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))


def _hunks(old: list[str], new: list[str], first_line: int) -> list[dict[str, Any]]:
    hunks = []
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT):
        lines = []
        for tag, a, b, c, d in group:
            lines += [(" " if tag == "equal" else "-") + line.removesuffix("\n") for line in old[a:b]]
            if tag != "equal":
                lines += ["+" + line.removesuffix("\n") for line in new[c:d]]
        (_, a, _, c, _), (_, _, b, _, d) = group[0], group[-1]
        old_range = {"oldStart": first_line + a, "oldLines": b - a}
        hunks.append({**old_range, "newStart": first_line + c, "newLines": d - c, "lines": lines})
    return hunks
