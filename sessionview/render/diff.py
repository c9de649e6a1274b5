"""Diffs: numbered, tinted and coloured, with the changed words stronger."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from sessionview.model import Diff, Hunk
from sessionview.render import plaintext, syntax
from sessionview.render.rows import Line, Piece, Row, Run, flow, paint, styled

PIECE_LINES = 60
LOOK_AHEAD = 6
LEAST_LIKENESS = 0.45
NUMBERS_FROM_WIDTH = 44

_WORDS = re.compile(r"\w+|\s+|.")
_TINTS = {"+": "added", "-": "removed"}

Spans = list[tuple[int, int]]


class DiffLine(NamedTuple):
    old: int | None
    new: int | None
    sign: str
    text: Line


def counts(added: int, removed: int, number: Callable[[int], str] = "{:,}".format) -> list[Run]:
    both = [("+" + number(added), "good")] * bool(added) + [("−" + number(removed), "bad")] * bool(removed)
    return [both[0], (" ", ""), both[1]] if len(both) == 2 else both


def pieces(diff: Diff, applied: bool = True) -> list[Piece]:
    """A change that was not applied has its signs but no tints and no colours."""
    last = max((max(old or 0, new) + len(lines) for old, new, lines in diff.hunks if new is not None), default=0)
    digits, language = max(len(str(last)), 2) if last else 0, syntax.language_of(diff.path)

    def rows(part: Hunk, width: int) -> list[Row]:
        laid = []
        for old, new, sign, text in lines(part, language) if applied else _unapplied(part):
            numbers = f"{old or '':>{digits}} {new or '':>{digits}} " if digits and width >= NUMBERS_FROM_WIDTH else ""
            sign_role = {"+": "good", "-": "bad"}.get(sign, "") if applied else "muted"
            gutter = [(numbers, "faint"), (sign + " ", sign_role)]
            laid += flow(text, width, gutter, fill=_TINTS.get(sign, "") if applied else "", words=False)
        return laid

    result: list[Piece] = []
    for hunk in diff.hunks:
        if result:
            result.append(Piece("", lambda _: [Row(gutter=[(f"{'⋯':>{digits}}", "faint")])]))
        for part in split(hunk):
            if len(first := part.lines[0]) > plaintext.CHUNK:
                result += plaintext.code(first[1:], "", [(f"{first[0]:>{2 * digits + 3}} ", "muted")])
            else:
                result.append(Piece("\n".join(line[1:] for line in part.lines), partial(rows, part)))
    return result


def split(hunk: Hunk) -> Iterator[Hunk]:
    """A long hunk in parts. A very long line is a part of its own."""
    old, new, part, length = hunk.old_start, hunk.new_start, list[str](), 0
    for line in (*hunk.lines, None):
        if part and (line is None or len(part) == PIECE_LINES or length + len(line) > plaintext.CHUNK):
            yield Hunk(old, new, part)
            signs = [line[:1] for line in part]
            if old is not None and new is not None:
                old += len(part) - signs.count("+") - signs.count("\\")
                new += len(part) - signs.count("-") - signs.count("\\")
            part, length = [], 0
        if line is not None:
            part.append(line)
            length += len(line)


def lines(hunk: Hunk, language: str) -> list[DiffLine]:
    signs = [line[:1] if line[:1] in ("+", "-", "\\") else " " for line in hunk.lines]
    texts = [" ".join(plaintext.safe_lines(line[1:])) for line in hunk.lines]
    # Each side is coloured as the code that it was or became.
    before, after = (
        iter(syntax.colour([text for sign, text in zip(signs, texts, strict=True) if sign in side], language))
        for side in (" -", " +")
    )
    changed = _changed_words(signs, texts)
    old, new = hunk.old_start or 0, hunk.new_start or 0
    known, result = hunk.new_start is not None, []
    for index, sign in enumerate(signs):
        in_old, in_new = sign in " -", sign in " +"
        text = next(before) if in_old else [(texts[index].strip(), "faint italic")]
        text = next(after) if in_new else text
        if index in changed:
            text = paint(text, changed[index], _TINTS[sign] + "-word")
        numbers = old if in_old and known else None, new if in_new and known else None
        result.append(DiffLine(*numbers, sign if sign != "\\" else " ", text))
        old, new = old + in_old, new + in_new
    return result


def _unapplied(hunk: Hunk) -> list[DiffLine]:
    return [line._replace(text=styled([(text, "") for text, _ in line.text], "muted")) for line in lines(hunk, "")]


def _changed_words(signs: list[str], texts: list[str]) -> dict[int, Spans]:
    """Pair each removed line with the next added one that is like it, and find what differs between them."""
    changed: dict[int, Spans] = {}
    for run in re.finditer(r"(-+)\\?(\++)", "".join(signs)):
        candidate = run.start(2)
        for removed in range(*run.span(1)):
            for added in range(candidate, min(candidate + LOOK_AHEAD, run.end(2))):
                if differences := _compare(texts[removed], texts[added]):
                    (changed[removed], changed[added]), candidate = differences, added + 1
                    break
    return changed


def _compare(old: str, new: str) -> tuple[Spans, Spans] | None:
    if max(len(old), len(new)) > syntax.LONGEST_LINE:
        return None
    from difflib import SequenceMatcher

    sides = _WORDS.findall(old), _WORDS.findall(new)
    words = [set(side) for side in sides]
    if 2 * len(words[0] & words[1]) < LEAST_LIKENESS * (len(words[0]) + len(words[1])):
        return None
    spans: tuple[Spans, Spans] = [], []
    same = 0
    for tag, *bounds in SequenceMatcher(None, *sides, autojunk=False).get_opcodes():
        if tag == "equal":
            same += len("".join(sides[0][bounds[0] : bounds[1]]).replace(" ", ""))
            continue
        for side, text, found, (first, last) in zip(sides, (old, new), spans, (bounds[:2], bounds[2:]), strict=True):
            start, stop = len("".join(side[:first])), len("".join(side[:last]))
            if found and start < stop and not text[found[-1][1] : start].strip():
                start = found.pop()[0]
            if start < stop:
                found.append((start, stop))
    return spans if 2 * same >= LEAST_LIKENESS * len((old + new).replace(" ", "")) else None
