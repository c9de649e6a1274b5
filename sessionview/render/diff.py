"""Diffs, unified or side by side: numbered, tinted and coloured, with the changed words stronger."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from sessionview.model import Diff, Hunk
from sessionview.render import plaintext, syntax
from sessionview.render.changed_words import Pair, paired_lines
from sessionview.render.rows import Line, Piece, Row, Run, flow, paint, plain

PIECE_LINES = 60
"""A hunk is cut at the first line of context after so many, and anywhere after twice as many."""
NUMBERS_FROM_WIDTH = 44
SIDE_BY_SIDE_FROM_WIDTH = 96

_TINTS = {"+": "added", "-": "removed"}
_SIGN_ROLES = {"+": "good", "-": "bad"}
_DIVIDER = ("│", "faint")


class DiffLine(NamedTuple):
    old: int | None
    new: int | None
    sign: str
    text: Line
    partner: int | None = None
    """For a removed line, the index of the added line that it became."""


class DiffStyle(NamedTuple):
    """How one file's hunks are drawn."""

    language: str
    digits: int
    """Of its line numbers. None are shown if this is 0."""
    applied: bool = True
    """A change that was not applied has its signs but no tints and no colours."""
    side_by_side: bool = False

    @classmethod
    def of(cls, diff: Diff, applied: bool = True, side_by_side: bool = False) -> DiffStyle:
        """A new file has only one side."""
        placed = [hunk for hunk in diff.hunks if hunk.new_start is not None]
        ends = [max(hunk.old_start or 0, hunk.new_start or 0) + len(hunk.lines) for hunk in placed]
        digits = max(len(str(max(ends))), 2) if ends else 0
        has_two_sides = side_by_side and any(hunk.old_length for hunk in diff.hunks)
        return cls(syntax.language_of(diff.path), digits, applied, has_two_sides)


def counts(added: int, removed: int, number: Callable[[int], str] = "{:,}".format) -> list[Run]:
    runs: list[Run] = []
    if added:
        runs.append(("+" + number(added), "good"))
    if added and removed:
        runs.append((" ", ""))
    if removed:
        runs.append(("−" + number(removed), "bad"))
    return runs


def pieces(diff: Diff, applied: bool = True, side_by_side: bool = False) -> list[Piece]:
    style = DiffStyle.of(diff, applied, side_by_side)
    result: list[Piece] = []
    for hunk in diff.hunks:
        if result:
            result.append(gap(style))
        result += hunk_pieces(hunk, style)
    return result


def gap(style: DiffStyle) -> Piece:
    """The mark between two hunks."""
    return Piece("", lambda _: [Row(gutter=[(f"{'⋯':>{style.digits}}", "faint")])])


def hunk_pieces(hunk: Hunk, style: DiffStyle) -> list[Piece]:
    result: list[Piece] = []
    for part in _split(hunk):
        first = part.lines[0]
        if len(first) > plaintext.CHUNK:
            gutter = f"{_sign_of(first):>{2 * style.digits + 3}} "
            result += plaintext.code(first[1:], "", [(gutter, "muted")])
        else:
            result.append(Piece("\n".join(line[1:] for line in part.lines), partial(_rows, part, style)))
    return result


def _sign_of(line: str) -> str:
    """Whatever else a malformed line starts with never reaches the terminal."""
    return line[0] if line.startswith(("+", "-", "\\")) else " "


def _split(hunk: Hunk) -> Iterator[Hunk]:
    """A long hunk in parts. A very long line is a part of its own."""
    part = hunk._replace(lines=[])
    length = 0
    for line in hunk.lines:
        allowance = 1 if line.startswith(" ") else 2
        is_full = len(part.lines) >= allowance * PIECE_LINES or length + len(line) > allowance * plaintext.CHUNK
        if part.lines and (is_full or max(len(line), len(part.lines[0])) > plaintext.CHUNK):
            yield part
            part = _following(part)
            length = 0
        part.lines.append(line)
        length += len(line)
    if part.lines:
        yield part


def _following(part: Hunk) -> Hunk:
    if part.old_start is None or part.new_start is None:
        return Hunk(None, None, [])
    return Hunk(part.old_start + part.old_length, part.new_start + part.new_length, [])


def lines(hunk: Hunk, language: str) -> list[DiffLine]:
    signs = [_sign_of(line) for line in hunk.lines]
    texts = [" ".join(plaintext.safe_lines(line[1:])) for line in hunk.lines]
    coloured = _coloured(signs, texts, language)
    pairs = paired_lines(signs, texts)
    _emphasise(coloured, pairs)
    partners = {pair.removed: pair.added for pair in pairs}
    is_placed = hunk.new_start is not None
    old = hunk.old_start or 0
    new = hunk.new_start or 0
    result = []
    for index, sign in enumerate(signs):
        line = DiffLine(None, None, " " if sign == "\\" else sign, coloured[index], partners.get(index))
        if is_placed and sign in " -":
            line = line._replace(old=old)
            old += 1
        if is_placed and sign in " +":
            line = line._replace(new=new)
            new += 1
        result.append(line)
    return result


def _coloured(signs: Sequence[str], texts: Sequence[str], language: str) -> list[Line]:
    """Each side is coloured as the code that it was or became."""
    coloured: list[Line] = [[(text.strip(), "faint italic")] for text in texts]
    for side in (" -", " +"):
        indexes = [index for index, sign in enumerate(signs) if sign in side]
        for index, line in zip(indexes, syntax.colour([texts[index] for index in indexes], language), strict=True):
            coloured[index] = line
    return coloured


def _emphasise(coloured: list[Line], pairs: Sequence[Pair]) -> None:
    for pair in pairs:
        coloured[pair.removed] = paint(coloured[pair.removed], pair.removed_spans, "removed-word")
        coloured[pair.added] = paint(coloured[pair.added], pair.added_spans, "added-word")


def _rows(part: Hunk, style: DiffStyle, width: int) -> list[Row]:
    diff_lines = lines(part, style.language if style.applied else "")
    if style.side_by_side and width >= SIDE_BY_SIDE_FROM_WIDTH:
        return [row for left, right in _opposite(diff_lines) for row in _both_sides(left, right, style, width)]
    return [row for line in diff_lines for row in _line_rows(line, (line.old, line.new), style, width)]


def _line_rows(line: DiffLine, numbers: Sequence[int | None], style: DiffStyle, width: int) -> list[Row]:
    shown = ""
    if style.digits and width >= NUMBERS_FROM_WIDTH:
        shown = "".join(f"{number or '':>{style.digits}} " for number in numbers)
    if not style.applied:
        return flow([(plain(line.text), "muted")], width, [(shown, "faint"), (line.sign + " ", "muted")], words=False)
    gutter = [(shown, "faint"), (line.sign + " ", _SIGN_ROLES.get(line.sign, ""))]
    return flow(line.text, width, gutter, fill=_TINTS.get(line.sign, ""), words=False)


def _opposite(diff_lines: Sequence[DiffLine]) -> Iterator[tuple[DiffLine | None, DiffLine | None]]:
    """A removed line stands opposite the one that it became. Those between such pairs fill up from the top."""
    removed: list[tuple[int, DiffLine]] = []
    added: list[tuple[int, DiffLine]] = []
    for index, line in enumerate(diff_lines):
        if line.sign == "-":
            removed.append((index, line))
        elif line.sign == "+":
            added.append((index, line))
        else:
            yield from _aligned([line for _, line in removed], added)
            removed = []
            added = []
            yield line, line
    yield from _aligned([line for _, line in removed], added)


def _aligned(
    removed: Sequence[DiffLine], added: Sequence[tuple[int, DiffLine]]
) -> Iterator[tuple[DiffLine | None, DiffLine | None]]:
    """The added lines come with their indexes."""
    places = {index: place for place, (index, _) in enumerate(added)}
    right = [line for _, line in added]
    left_from = right_from = 0
    for left_at, line in enumerate(removed):
        if line.partner in places:
            right_at = places[line.partner]
            yield from zip_longest(removed[left_from:left_at], right[right_from:right_at])
            yield line, right[right_at]
            left_from = left_at + 1
            right_from = right_at + 1
    yield from zip_longest(removed[left_from:], right[right_from:])


def _both_sides(left: DiffLine | None, right: DiffLine | None, style: DiffStyle, width: int) -> Iterator[Row]:
    left_width = (width - 1) // 2
    right_width = width - 1 - left_width
    left_rows = _line_rows(left, [left.old], style, left_width) if left else []
    right_rows = _line_rows(right, [right.new], style, right_width) if right else []
    for left_row, right_row in zip_longest(left_rows, right_rows, fillvalue=Row()):
        yield Row([*left_row.runs(left_width), _DIVIDER, *right_row.runs(right_width)])
