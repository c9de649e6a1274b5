"""Styled text and its layout in cells. Text that comes here has been through `text.clean`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len, chop_cells

Run = tuple[str, str]
"""Text and its roles, such as `"bold keyword"`. A palette gives roles their look."""
Line = Sequence[Run]

NARROWEST_BODY = 8


class Row(NamedTuple):
    """One row on screen. Only the body is text: selection and highlighting leave the gutter and the tail alone."""

    body: Line = ()
    gutter: Line = ()
    fill: str = ""
    """Roles for the whole width."""
    joint: str = "\n"
    """What stood between the row above and this one: a line break, or what wrapping took out."""
    tail: Line = ()
    """Set against the right edge."""

    def runs(self, width: int) -> list[Run]:
        """The row at exactly this width."""
        runs = [*self.gutter, *self.body]
        room = width - cells(runs) - cells(self.tail)
        if room < 0:
            runs = fit(runs, width)
            runs.append((" " * (width - cells(runs)), ""))
        else:
            runs += ((" " * room, ""), *self.tail)
        return styled(runs, self.fill, first=True)


class Piece(NamedTuple):
    """A part of a block that is small enough to lay out at once, and is not laid out until it is seen."""

    text: str
    rows: Callable[[int], list[Row]]


def plain(line: Line) -> str:
    return "".join([text for text, _ in line])


def width_of(text: str) -> int:
    return len(text) if text.isascii() else cell_len(text)


def cells(line: Line) -> int:
    return sum([width_of(text) for text, _ in line])


def text_at(line: Line, x: int) -> str:
    """The run that covers a cell."""
    for text, _ in line:
        if 0 <= x < width_of(text):
            return text
        x -= width_of(text)
    return ""


def styled(line: Line, roles: str, first: bool = False) -> list[Run]:
    """Add roles to a line, over its own or, with `first`, under them."""
    return [(text, f"{roles} {own}" if first else f"{own} {roles}") for text, own in line] if roles else list(line)


def cut(line: Line, start: int, stop: int) -> list[Run]:
    """The characters from `start` to `stop`."""
    runs, at = [], 0
    for text, roles in line:
        if at >= stop:
            break
        if at + len(text) > start:
            runs.append((text[max(start - at, 0) : stop - at], roles))
        at += len(text)
    return runs


def paint(line: Line, spans: Iterable[tuple[int, int]], roles: str) -> list[Run]:
    """Add roles to ranges of characters, which are in order and do not overlap."""
    runs, at = [], 0
    for start, stop in spans:
        runs += cut(line, at, start) + styled(cut(line, start, stop), roles)
        at = stop
    return runs + cut(line, at, 1 << 62)


def _head(text: str, width: int) -> str:
    """The longest start of a text that fits."""
    if (start := text[:width]).isascii() and text[width : width + 1].isascii():
        return start
    head = next(iter(chop_cells(text[: 4 * width + 8], max(width, 1))), "")
    return head if cell_len(head) <= width else ""


def fit(line: Line, width: int, keep_end: bool = False) -> list[Run]:
    """Shorten a line with an ellipsis if it is too wide."""
    if cells(line) <= width:
        return list(line)
    if width < 1:
        return []
    text = plain(line)
    if keep_end:
        start = max(len(text) - width + 1, 0)
        while width_of(text[start:]) >= width:
            start += 1
        return [("…", line[0][1]), *cut(line, start, len(text))]
    runs = cut(line, 0, len(_head(text, width - 1)))
    return [*runs, ("…", runs[-1][1] if runs else "")]


def padded(line: Line, width: int) -> list[Run]:
    """A line cut or filled to exactly this width."""
    line = fit(line, width)
    return [*line, (" " * (width - cells(line)), "")]


def wrap(line: Line, width: int, words: bool = True, first_width: int = 0) -> Iterator[tuple[Line, str]]:
    """A line's rows, each with its joint. It breaks at a space if one is near the edge."""
    text, start, joint, room = plain(line), 0, "\n", first_width or width
    while start + (length := len(_head(text[start : start + 4 * room + 8], room)) or 1) < len(text):
        stop = start + length
        space = text.rfind(" ", start + (1 if words else length * 2 // 3), stop + words)
        skipped = words and space > 0
        stop = stop if space < 0 else space if words else space + 1
        yield cut(line, start, stop), joint
        start, joint, room = stop + skipped, " " * skipped, width
    yield cut(line, start, len(text)) if start else line, joint


def flow(
    line: Line, width: int, gutter: Line = (), hang: Line | None = None, fill: str = "", words: bool = True
) -> list[Row]:
    """A line wrapped beside a gutter. Wrapped rows get `hang`, by default a blank gutter."""
    indent = cells(gutter)
    if indent and width - indent < NARROWEST_BODY:
        return flow(line, width, (), (), fill, words)
    if hang is None:
        hang = [(" " * width_of(text), roles) for text, roles in gutter]
    rows = wrap(line, max(width - indent, 1), words)
    return [Row(body, hang if joint != "\n" else gutter, fill, joint) for body, joint in rows]


def indented(pieces: Iterable[Piece], gutter: Line) -> list[Piece]:
    def shift(piece: Piece) -> Piece:
        def rows(width: int) -> list[Row]:
            inner = piece.rows(max(width - cells(gutter), 1))
            return [row._replace(gutter=[*gutter, *row.gutter]) for row in inner]

        return Piece(piece.text, rows)

    return [shift(piece) for piece in pieces]


def spread(left: Line, right: Line, width: int, gutter: Line = ()) -> Row:
    """A row whose left side gives way to its right."""
    right = [(" ", ""), *right, (" ", "")] if right else [(" ", "")]
    return Row(fit(left, width - cells(gutter) - cells(right)), gutter, tail=right)


def dotted(parts: Iterable[Line]) -> list[Run]:
    """The parts that have any text, with dots between them."""
    line: list[Run] = []
    for part in filter(plain, parts):
        if line:
            line.append((" · ", "faint"))
        line += part
    return line


def line_piece(line: Line, gutter: Line = ()) -> Piece:
    return Piece(plain(line), lambda width: flow(line, width, gutter))


def joined(rows: Sequence[Row]) -> tuple[str, list[int]]:
    """The text of some rows as it was before wrapping, and where each row starts in it."""
    texts, starts, at = list[str](), list[int](), 0
    for row in rows:
        joint, body = row.joint if starts else "", plain(row.body)
        starts.append(at + len(joint))
        texts += joint, body
        at += len(joint) + len(body)
    return "".join(texts), starts


def highlight(rows: Sequence[Row], spans: Sequence[tuple[int, int]], roles: str) -> list[Row]:
    """Paint ranges of the rows' joined text."""
    painted = []
    for row, start in zip(rows, joined(rows)[1], strict=True):
        stop = start + len(plain(row.body))
        own = [(max(begin - start, 0), end - start) for begin, end in spans if begin < stop and end > start]
        painted.append(row._replace(body=paint(row.body, own, roles)) if own else row)
    return painted
