"""Text that is not Markdown: program output with its colours, numbered code, and data. Any size is cut into pieces."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from itertools import count

from sessionview.render import syntax
from sessionview.render.rows import Line, Piece, Row, Run, flow, styled, width_of
from sessionview.text import ESCAPE, as_json, clean, one_line, strip_ansi

CHUNK = 4000
CHUNK_LINES = 150
LONGEST_ESCAPE = 24

_DEFINITION = re.compile(r"(?s).*\n(?=(?: *\d+[\t→])?\s{0,4}(?:async def|def|class|function|export|func|fn|pub) )")
NUMBERED_LINE = re.compile(r" *(\d{1,9})(?:→|\t|[:|] ?|$)")
_FOUND = re.compile(r"([^\s:]+)?(?:^|:)(\d+)(:)")
_SWITCHES = {1: "bold", 2: "dim", 3: "italic", 4: "underline", 7: "reverse", 9: "strike"}
_RESETS = {22: ("bold", "dim"), 23: ("italic",), 24: ("underline",), 27: ("reverse",), 29: ("strike",)}


def chunks(text: str, code: bool = False) -> Iterator[tuple[str, bool]]:
    """Cut at line ends where there are any. The flag says that a chunk goes on with the line before it."""
    start = 0
    continues = False
    while True:
        limit = start + CHUNK
        while text.count("\n", start, limit) > CHUNK_LINES:
            limit = (start + limit) // 2
        if limit >= len(text):
            yield text[start:], continues
            return
        # Code is coloured chunk by chunk, and a definition is a place where no string is open.
        definition = _DEFINITION.match(text, start + 1, limit) if code else None
        stop = definition.end() - 1 if definition else text.rfind("\n", start, limit)
        if stop < 0:
            escape = text.rfind("\x1b", limit - LONGEST_ESCAPE, limit)
            stop = limit if escape < 0 else escape
        yield text[start:stop], continues
        continues = text[stop] != "\n"
        start = stop if continues else stop + 1


def safe_lines(text: str) -> list[str]:
    return clean(text.removesuffix("\r")).expandtabs(4).split("\n")


def _continued(rows: list[Row], continues: bool) -> list[Row]:
    return [rows[0]._replace(joint=""), *rows[1:]] if continues else rows


def output(text: str, roles: str = "", words: bool = False) -> list[Piece]:
    def rows(chunk: str, continues: bool, width: int) -> list[Row]:
        lines = (styled(line, roles, True) for line in ansi_lines(chunk))
        return _continued([row for line in lines for row in flow(line, width, words=words)], continues)

    return [Piece(strip_ansi(chunk), partial(rows, chunk, continues)) for chunk, continues in chunks(text)]


def ansi_lines(text: str) -> list[Line]:
    """Lines in the colours that their SGR codes ask for. Every other code is dropped."""
    lines: list[list[Run]] = [[]]
    pen: dict[str, str] = {}
    at = 0
    for escape in (*ESCAPE.finditer(text), None):
        for index, part in enumerate(safe_lines(text[at : escape.start() if escape else None])):
            if index:
                lines.append([])
            if part:
                lines[-1].append((part, " ".join(pen.values())))
        if escape:
            at = escape.end()
            if escape[2] == "m":
                _apply(pen, escape[1])
    return list(lines)


def _apply(pen: dict[str, str], parameters: str) -> None:
    codes = iter([int(code[:4]) if code.isdigit() else 0 for code in re.split("[;:]+", parameters)])
    for code in codes:
        layer = "ink" if code // 10 in (3, 9) else "paper"
        prefix = "" if layer == "ink" else "on:"
        if code == 0:
            pen.clear()
        elif code in _SWITCHES:
            pen[_SWITCHES[code]] = _SWITCHES[code]
        elif code in _RESETS or code in (39, 49):
            for name in _RESETS.get(code, (layer,)):
                pen.pop(name, None)
        elif code in (38, 48):
            indexed = next(codes, 0) == 5
            levels = bytes(next(codes, 0) % 256 for _ in range(1 if indexed else 3))
            pen[layer] = prefix + (f"ansi:{levels[0]}" if indexed else "#" + levels.hex())
        elif code // 10 in (3, 4, 9, 10) and code % 10 < 8:
            pen[layer] = f"{prefix}ansi:{code % 10 + (8 if code >= 90 else 0)}"


def code(text: str, language: str, lead: Line = ()) -> list[Piece]:
    """Coloured code, with `lead` in the gutter of its first line."""
    blank = [(" " * width_of(text), "") for text, _ in lead]

    def rows(chunk: str, continues: bool, first: Line, width: int) -> list[Row]:
        lines = enumerate(syntax.colour(safe_lines(chunk), language))
        laid = [row for index, line in lines for row in flow(line, width, blank if index else first, words=False)]
        return _continued(laid, continues)

    parts = enumerate(chunks(text, bool(language)))
    return [Piece(chunk, partial(rows, chunk, more, blank if index else lead)) for index, (chunk, more) in parts]


def listing(text: str, language: str) -> list[Piece]:
    """A file as a tool returned it. The numbers that the tool put before its lines move to the gutter."""
    first = NUMBERED_LINE.match(text[:20].partition("\n")[0])
    last = (int(first[1]) if first else 1) + text.count("\n")

    def rows(chunk: str, continues: bool, start: int, width: int) -> list[Row]:
        numbers = []
        lines = []
        for number, line in zip(count(start), chunk.split("\n")):
            found = NUMBERED_LINE.match(line) if first else None
            if found:
                numbers.append(found[1])
            else:
                numbers.append("" if first else str(number))
            lines.append(" ".join(safe_lines(line[found.end() :] if found else line)))
        if continues:
            numbers[0] = ""
        gutters = ([(f"{number:>{len(str(last))}}  ", "faint")] for number in numbers)
        pairs = zip(syntax.colour(lines, language), gutters, strict=True)
        return _continued([row for line, gutter in pairs for row in flow(line, width, gutter, words=False)], continues)

    pieces = []
    line = 0
    for chunk, continues in chunks(text, bool(language)):
        if not continues:
            line += 1
        pieces.append(Piece(chunk, partial(rows, chunk, continues, line)))
        line += chunk.count("\n")
    return pieces


def findings(text: str, cwd: str) -> list[Piece]:
    """File names, or `path:line:text`, one to a line."""

    def rows(chunk: str, width: int) -> list[Row]:
        laid = []
        for line in safe_lines(chunk):
            line = line.removeprefix(cwd + "/") if cwd else line
            runs = [(line, "")]
            if found := _FOUND.match(line):
                path = found[1] or ""
                runs = [(path, "function"), (line[len(path) : found.end()], "faint"), (line[found.end() :], "")]
            laid += flow(runs, width, [("· ", "faint")], words=False)
        return laid

    return [Piece(chunk, partial(rows, chunk)) for chunk, _ in chunks(text)]


def arguments(given: object) -> list[Piece]:
    """A tool's arguments: short values beside their names, long ones below."""
    if given is None:
        return []
    if isinstance(given, str):
        return output(given)
    if not isinstance(given, dict):
        return code(as_json(given), "json")
    names = [one_line(name, 40) for name in given]
    column = min(max(map(width_of, names), default=0), 16)
    pieces = []
    for name, value in zip(names, given.values(), strict=True):
        text = value if isinstance(value, str) else as_json(value, indent=False)
        if len(text) > 60 and not isinstance(value, str):
            text = as_json(value)
        label = [(name + " " * max(column - width_of(name), 0) + "  ", "muted")]
        pieces += code(text, "" if isinstance(value, str) else "json", label)
    return pieces
