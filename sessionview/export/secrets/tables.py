"""Secrets in tables, as Markdown, SQL clients and CSV files write them: under their name, or beside it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from sessionview.export.secrets.names import Meaning, is_secret, meaning_of
from sessionview.export.secrets.values import CUE, Extent

_GUTTER = re.compile(r" {0,8}\d{1,7}[\t→]")
_HEADING = re.compile(r"[A-Za-z][A-Za-z _-]{0,40}")
_PADDING = " \t\r`\"'*"
LONGEST_ROW = 2000


def find(text: str, lower: str) -> Iterator[Extent]:
    if not CUE.search(lower):
        return
    columns: dict[int, Meaning] = {}
    separator = ""
    width = 0
    for line in re.finditer(r"[^\n]+", text):
        start, stop = line.span()
        if columns and line[0].count(separator) == width:
            cells = _cells(text, start, stop, separator)
            yield from _secrets(text, [(cells[place], meaning) for place, meaning in columns.items()])
        elif columns and not line[0].strip("+-=|: \t→0123456789"):
            continue
        elif ("|" in line[0] or "," in line[0]) and len(line[0]) < LONGEST_ROW and CUE.search(lower, start, stop):
            separator = "|" if "|" in line[0] else ","
            width = line[0].count(separator)
            cells = _cells(text, start, stop, separator)
            names = [text[cell.start : cell.stop] for cell in cells]
            columns = _columns(names) if separator == "|" or ", " not in line[0] else {}
            if separator == "|":
                yield from _secrets(text, _beside_names(cells, names))
        else:
            columns = {}


def _cells(text: str, start: int, stop: int, separator: str) -> list[Extent]:
    if gutter := _GUTTER.match(text, start, stop):
        start = gutter.end()
    cells = []
    for cell in text[start:stop].split(separator):
        content = cell.strip(_PADDING)
        inside = start + cell.find(content)
        cells.append(Extent(inside, inside + len(content)))
        start += len(cell) + 1
    return cells


def _columns(names: list[str]) -> dict[int, Meaning]:
    """If this row is a header, the columns that hold secrets."""
    filled = [name for name in names if name]
    if len(filled) < 2 or not all(map(_HEADING.fullmatch, filled)):
        return {}
    meanings = {place: meaning_of(name) for place, name in enumerate(names)}
    return {place: meaning for place, meaning in meanings.items() if meaning and meaning is not Meaning.POSSIBLE}


def _beside_names(cells: list[Extent], names: list[str]) -> list[tuple[Extent, Meaning]]:
    meanings = [meaning_of(name) if _HEADING.fullmatch(name) else None for name in names]
    return [(cell, meaning) for cell, meaning in zip(cells[1:], meanings, strict=False) if meaning]


def _secrets(text: str, candidates: list[tuple[Extent, Meaning]]) -> Iterator[Extent]:
    for cell, meaning in candidates:
        if is_secret(meaning, text[cell.start : cell.stop], assigned=False):
            yield cell
