"""Markdown as rows. It is parsed when it is first seen, and raw HTML in it stays text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING
from urllib.parse import unquote

from sessionview.render import plaintext, syntax
from sessionview.render.rows import Line, Piece, Row, Run, cells, flow, plain, styled, wrap
from sessionview.text import clean

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode as Node

SECTION = 3000
LONGEST_SECTION = 12_000
"""A paragraph, list or fence longer than this is shown as plain text or code, in pieces."""

_BOUNDARY = re.compile(r"(?m)^ {0,3}(`{3,}|~{3,})(.*)$|\n\n(?=\S)")
_FILE_LINK = re.compile(r"(?P<path>/(?!/)[^:#]++)(?:(?::|#L)(?P<line>\d++)\S*+)?")
_LINE_IN_LABEL = re.compile(r"[:#]")
_TAG_ROLES = {"p": "", "h1": "heading", "h2": "heading"}
_INLINE_ROLES = {"strong": "bold", "em": "italic", "s": "strike", "link": "link"}


@cache
def parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("js-default", {"maxNesting": 40})


def pieces(text: str, roles: str = "") -> list[Piece]:
    result: list[Piece] = []
    for section in _sections(text.strip("\n")):
        if result:
            result.append(Piece("", lambda _: [Row()]))
        if len(section) <= LONGEST_SECTION:
            result.append(Piece(section, partial(_section_rows, section, roles)))
        elif fence := re.match(r"(?:```|~~~)(\S*)", section):
            result += plaintext.code(section, syntax.language_of(fence[1]))
        else:
            result += plaintext.output(section, roles, words=True)
    return result


def _sections(text: str) -> Iterator[str]:
    """Cut a long text at blank lines that are outside any fence and list item."""
    if len(text) <= 2 * SECTION:
        yield text
        return
    start = 0
    fence = ""
    for found in _BOUNDARY.finditer(text):
        marks, rest = found.groups()
        if marks and not fence:
            fence = marks
        elif marks and marks.startswith(fence) and not rest.strip():
            fence = ""
        elif not fence and found.start() - start > SECTION:
            yield text[start : found.start()].rstrip("\n")
            start = found.end()
    yield text[start:]


@lru_cache(64)
def _tree(text: str) -> Node:
    from markdown_it.tree import SyntaxTreeNode

    return SyntaxTreeNode(parser().parse(clean(text)))


def _section_rows(text: str, roles: str, width: int) -> list[Row]:
    try:
        rows = _children(_tree(text), width)
    except RecursionError:
        rows = []
    rows = rows or [row for line in plaintext.safe_lines(text) for row in flow([(line, "")], width)]
    return [row._replace(body=styled(row.body, roles, True)) for row in rows] if roles else rows


def _children(parent: Node, width: int, tight: bool = False) -> list[Row]:
    rows: list[Row] = []
    for node in parent.children:
        if rows and not tight:
            rows.append(Row())
        rows += _block(node, width)
    return rows


def _block(node: Node, width: int) -> list[Row]:
    if node.type in ("paragraph", "heading"):
        roles = _TAG_ROLES.get(node.tag, "bold")
        return [row for line in _inline(node, roles) for row in flow(line, width)]
    if node.type in ("fence", "code_block"):
        language = syntax.language_of(node.info.partition(" ")[0]) if node.type == "fence" else ""
        lines = syntax.colour(plaintext.safe_lines(node.content.removesuffix("\n")), language)
        return [row for line in lines for row in flow(line, width, [("  ", "")], words=False)]
    if node.type == "blockquote":
        rows = [row._replace(body=styled(row.body, "muted", True)) for row in _children(node, max(width - 2, 1))]
        return _beside(rows, ("│ ", "faint"), ("│ ", "faint"))
    if node.type in ("bullet_list", "ordered_list"):
        return _list(node, width)
    if node.type == "table":
        return _table(node, width)
    return [Row(gutter=[("─" * width, "faint")])]


def _beside(rows: list[Row], first: Run, rest: Run) -> list[Row]:
    return [row._replace(gutter=[rest if index else first, *row.gutter]) for index, row in enumerate(rows or [Row()])]


def _list(node: Node, width: int) -> list[Row]:
    start = int(node.attrs.get("start", 1))
    rows: list[Row] = []
    digits = len(str(start + len(node.children) - 1))
    loose = any(child.type == "paragraph" and not child.hidden for item in node.children for child in item.children)
    for number, item in enumerate(node.children, start):
        marker = f"{number:>{digits}}. " if node.type == "ordered_list" else "• "
        if rows and loose:
            rows.append(Row())
        inner = _children(item, max(width - len(marker), 1), not loose)
        rows += _beside(inner, (marker, "muted"), (" " * len(marker), ""))
    return rows


def _inline(parent: Node, roles: str) -> list[list[Run]]:
    lines: list[list[Run]] = [[]]

    def add(text: str, roles: str) -> None:
        # An entity such as `&#27;` is decoded by the parser, so the text is cleaned again.
        lines[-1].append((" ".join(plaintext.safe_lines(text)), roles))

    def visit(node: Node, roles: str) -> None:
        if node.type in ("softbreak", "hardbreak"):
            lines.append([])
        elif node.type in ("text", "code_inline"):
            add(node.content, f"{roles} code" if node.type == "code_inline" else roles)
        for child in node.children:
            visit(child, f"{roles} {_INLINE_ROLES.get(node.type, '')}")
        if node.type not in ("link", "image"):
            return
        address = str(node.attrs.get("href") or node.attrs.get("src") or "")
        if address and node.markup != "autolink" and not plain(lines[-1]).endswith(address):
            add(_beside_label("".join(part.content for part in node.walk(include_self=False)), address), "muted")

    visit(parent, roles)
    return lines


def _beside_label(label: str, address: str) -> str:
    """What a link's address adds to its label. Where the label names the file, that is at most a line number."""
    file = _FILE_LINK.fullmatch(unquote(address))
    name, line_in_label = _LINE_IN_LABEL.split(label + ":", maxsplit=1)
    if not file or not file["path"].endswith("/" + name.removeprefix("./").removeprefix("/")):
        return f" ({address})"
    return f":{file['line']}" if file["line"] and not line_in_label else ""


def _table(node: Node, width: int) -> list[Row]:
    records = [record.children for section in node.children for record in section.children]
    table = [[_inline(cell, "bold" if cell.type == "th" else "")[0] for cell in record] for record in records]
    widths = [max(max(map(cells, column)), 1) for column in zip(*table, strict=False)]
    room = width - 2 * (len(widths) - 1)
    if room < sum(min(column, 8) for column in widths):
        return _cards(table, width)
    cap = min(max(widths), room)
    while sum(min(column, cap) for column in widths) > room:
        cap -= 1
    widths = [min(column, cap) for column in widths]
    right = [cell.attrs.get("style") == "text-align:right" for cell in records[0]]
    rows = []
    for number, record in enumerate(table):
        wrapped = [[line for line, _ in wrap(cell, column)] for cell, column in zip(record, widths, strict=False)]
        for index in range(max(map(len, wrapped))):
            body: list[Run] = []
            for lines, column, to_right in zip(wrapped, widths, right, strict=False):
                line: Line = lines[index] if index < len(lines) else ()
                padding = " " * (column - cells(line)), ""
                body += (padding, *line) if to_right else (*line, padding)
                body.append(("  ", ""))
            rows.append(Row(body[:-1]))
        if not number:
            rows.append(Row(gutter=[("  ".join("─" * column for column in widths), "faint")]))
    return rows


def _cards(table: list[list[list[Run]]], width: int) -> list[Row]:
    """A table with too many columns for the width, as a list of its records."""
    rows: list[Row] = []
    for record in table[1:]:
        if rows:
            rows.append(Row())
        for name, value in zip(table[0], record, strict=False):
            rows += flow([(plain(name) + ": ", "muted"), *value], width)
    return rows
