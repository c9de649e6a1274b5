"""Where in a file an edit goes, and the exact lines that it leaves there.

An edit's old and new text are exact but have no place, and the agent may have bent them to fit. Its hunks have a place
and show what really happened, but may have lost their tabs. So the text is used wherever the hunks bear it out.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sessionview.changes.lines import (
    MOST_LINES,
    UNKNOWN,
    FileLine,
    KnownFile,
    SeenLines,
    Splice,
    all_exact,
    exact_lines,
    keeping_breaks,
    spliced,
    text_of,
    untabbed,
)
from sessionview.model import Diff, Hunk


class Sides(NamedTuple):
    """A hunk as passages of the file before and after it. A line of context is one object on both sides."""

    old: SeenLines
    new: SeenLines


def sides_of(diff: Diff) -> list[Sides]:
    """Empty unless the recorded hunks have places that make sense."""
    spellings = {"-": _spellings(old for old, _ in diff.replaced), "+": _spellings(new for _, new in diff.replaced)}
    sides: list[Sides] = []
    growth = 0
    for hunk in diff.recorded or ():
        if hunk.old_start is None or hunk.new_start is None:
            return []
        old, new = _hunk_lines(hunk, spellings if diff.respaced else None)
        start = max(hunk.old_start - 1 if old else hunk.new_start - 1 - growth, 0)
        if start > MOST_LINES or (sides and start < sides[-1].old.stop):
            return []
        was_empty = hunk.old_start == 0 and not old
        to_end = was_empty or any(line.startswith("\\") for line in hunk.lines)
        sides.append(Sides(SeenLines(start, old, to_end), SeenLines(start + growth, new)))
        growth += len(new) - len(old)
    return sides


def _spellings(texts: Iterable[str]) -> dict[str, str | None]:
    """Exact lines by how a hunk shows them. None where two look alike."""
    spellings: dict[str, str | None] = {}
    for text in texts:
        for line in text.split("\n"):
            if spellings.setdefault(untabbed(line), line) != line:
                spellings[untabbed(line)] = None
    return spellings


def _hunk_lines(
    hunk: Hunk, spellings: dict[str, dict[str, str | None]] | None
) -> tuple[list[FileLine], list[FileLine]]:
    """`spellings`, by sign, are given for a hunk that lost its tabs."""
    old: list[FileLine] = []
    new: list[FileLine] = []
    line = FileLine()
    for row in hunk.lines:
        sign, text = row[:1], row[1:]
        if sign == "\\":
            line.text = line.text.removesuffix("\n")
            continue
        line = FileLine(text + "\n", exact=spellings is None or not text.startswith("  "))
        if spellings and not line.exact and (spelt := spellings.get(sign, {}).get(untabbed(text))):
            line = FileLine(spelt + "\n", exact=True)
        if sign != "+":
            old.append(line)
        if sign != "-":
            new.append(line)
    return old, new


def pairs_of(diff: Diff) -> list[tuple[str, str]]:
    """Old and new texts, from hunks that have no place if need be."""
    if diff.replaced:
        return diff.replaced
    sides = (_hunk_lines(hunk, None) for hunk in diff.recorded or ())
    return [(text_of(old), text_of(new)) for old, new in sides]


def by_hunks(lines: Sequence[FileLine], sides: Sequence[Sides]) -> list[Splice]:
    """For lines that the hunks' old sides fit. Context stays the file's own lines, which may be more exact."""
    splices = []
    for old, new in reversed(sides):
        own = dict(zip(old.lines, lines[old.start : old.stop], strict=True))
        splices.append(Splice(old.start, old.stop, [own.get(line, line) for line in new.lines]))
    return splices


def is_abridged(file: KnownFile, diff: Diff, old_sides: Sequence[SeenLines]) -> bool:
    """Whether hunks show only parts of the file's lines: Grok Build records fragments, and opencode no indentation."""
    if diff.respaced or not diff.replaced or not file.is_whole:
        return False
    return all(
        side.stop <= len(file.lines) and shown.text.strip() in line.text
        for side in old_sides
        for shown, line in zip(side.lines, file.lines[side.start : side.stop], strict=False)
    )


def unpatched(text: str, diff: Diff) -> list[FileLine] | None:
    """The lines that a file had before a diff's hunks made it this text. None if they did not."""
    lines = exact_lines(text)
    sides = sides_of(diff)
    if not sides or not all(new.stop <= len(lines) and new.fits(lines) for _, new in sides):
        return None
    return spliced(lines, by_hunks(lines, [Sides(new, old) for old, new in sides]))


def by_text(file: KnownFile, diff: Diff, sides: Sequence[Sides]) -> list[Splice] | None:
    """None if the old text is not found for certain, or the outcome is not what the hunks show."""
    if diff.everywhere and not sides and not file.is_whole:
        return None
    may_take_newline = diff.takes_newline and any(not new for _, new in diff.replaced)
    for takes_newline in (True, False) if may_take_newline else (False,):
        lines = file.lines
        splices: list[Splice] = []
        for old, new in pairs_of(diff):
            text = text_of(lines)
            if takes_newline and not new and not old.endswith("\n") and old + "\n" in text:
                old += "\n"
            places = list(_occurrences(text, old))
            if not places or (len(places) > 1 and not diff.everywhere):
                return None
            found = _replacing(lines, file.ended, text, places, old, new)
            if found is None:
                return None
            splices += found
            lines = spliced(lines, found)
        if splices and _bears_out(sides, file.lines, lines):
            return splices
    return None


def _bears_out(sides: Sequence[Sides], before: Sequence[FileLine], after: Sequence[FileLine]) -> bool:
    growth = sum(len(new.lines) - len(old.lines) for old, new in sides)
    if sides and len(after) - len(before) != growth:
        return False
    return all(_looks_like(new.lines, after[new.start : new.stop]) for _, new in sides)


def _looks_like(shown: Sequence[FileLine], lines: Sequence[FileLine]) -> bool:
    return untabbed(text_of(shown)).removesuffix("\n") == untabbed(text_of(lines)).removesuffix("\n")


def _occurrences(text: str, old: str) -> Iterator[int]:
    """Those that start in a known line."""
    at = text.find(old) if old else -1
    while at >= 0:
        if text.endswith(UNKNOWN, 0, at + 1):
            at = text.find(old, at + 1)
        else:
            yield at
            at = text.find(old, at + len(old))


def _replacing(
    lines: Sequence[FileLine], ended: bool, text: str, places: Sequence[int], old: str, new: str
) -> list[Splice] | None:
    """Last first, so that one does not move the next. None if a line would be joined to one that is unknown."""
    splices = []
    number = counted = 0
    for start, stop in _touched_lines(text, places, old, new):
        number += text.count("\n", counted, start)
        counted = start
        passage = text[start:stop]
        before = lines[number : number + len(keeping_breaks(passage))]
        after = exact_lines(passage.replace(old, new))
        if passage.endswith(UNKNOWN) or (after and not after[-1].text.endswith("\n") and not ended):
            return None
        # Indentation that the old text does not cover is only as exact as it was.
        stops_in_indentation = not old.rpartition("\n")[2].strip() and (len(places) > 1 or not passage.endswith(old))
        if stops_in_indentation and not all_exact(before[1:]):
            return None
        if after and not before[0].exact and not passage.startswith(old):
            after[0].exact = False
        splices.append(Splice(number, number + len(before), after))
    return splices[::-1]


def _touched_lines(text: str, places: Sequence[int], old: str, new: str) -> list[tuple[int, int]]:
    """Ranges of whole lines, in characters. One takes in the next line if the line break before that goes."""
    ranges: list[tuple[int, int]] = []
    stop = 0
    for place in places:
        start = ranges.pop()[0] if place < stop else text.rfind("\n", 0, place) + 1
        end = place + len(old)
        keeps_break = new.endswith("\n") or (not new and place == start)
        if old.endswith("\n") and keeps_break:
            stop = end
        elif stop <= end:
            stop = text.find("\n", end) + 1 or len(text)
        ranges.append((start, stop))
    return ranges
