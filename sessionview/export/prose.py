"""A transcript's Markdown, parsed and written anew as Markdown or HTML.

Only what the parser understood is written as markup, and all else is escaped. So raw HTML stays text, every fence is
closed, images become links, and only links to the web or to mail are left to be followed.
"""

from __future__ import annotations

import re
from html import escape
from urllib.parse import quote

from markdown_it.tree import SyntaxTreeNode as Node

from sessionview.export.escaping import code_span, fenced, flat, literal, quoted
from sessionview.export.styles import Styles
from sessionview.render import markdown, plaintext, syntax
from sessionview.text import clean

LONGEST = 200_000
"""A longer text is not parsed, and is shown as it is."""
LARGEST_NUMBER = 999_999_999
"""Of an item in a list. A longer one would not be read as a number."""

_FOLLOWED = re.compile(r"(?i)https?://|mailto:")
_WRAPPERS = {"strong": "**", "em": "*", "s": "~~"}


def to_markdown(text: str) -> str:
    try:
        return _blocks(_parse(text)) or fenced(text)
    except RecursionError:
        return fenced(text)


def to_html(text: str, styles: Styles) -> str:
    try:
        written = "".join([_html(node, styles) for node in _parse(text).children])
    except RecursionError:
        written = ""
    return written or f"<pre>{escape(clean(text))}</pre>"


def _parse(text: str) -> Node:
    """Empty if the text is too long, or nested so deep that the parser has dropped some of it."""
    parser = markdown.parser()
    tokens = parser.parse(clean(text)) if len(text) <= LONGEST else []
    is_whole = all(token.level < parser.options["maxNesting"] - 1 for token in tokens)
    return Node(tokens if is_whole else [])


def _address(node: Node) -> str:
    return str(node.attrs.get("href") or node.attrs.get("src") or "")


def _blocks(parent: Node, gap: str = "\n\n") -> str:
    return gap.join([_block(node) for node in parent.children])


def _block(node: Node) -> str:
    if node.type == "paragraph":
        return "  \n".join(_lines(node))
    if node.type == "heading":
        # The page's title and its turns have the first two levels.
        return f"{'#' * min(int(node.tag[1]) + 2, 6)} {' '.join(_lines(node))}"
    if node.type in ("fence", "code_block"):
        return fenced(node.content, re.split(r"[^\w+#.-]", node.info.strip())[0])
    if node.type == "blockquote":
        return quoted(_blocks(node))
    if node.type == "table":
        return _table(node)
    return _list(node) if node.type.endswith("_list") else "___"


def _list(node: Node) -> str:
    tight = any(child.hidden for item in node.children for child in item.children)
    items = []
    for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
        label = str(min(number, LARGEST_NUMBER)) if node.type == "ordered_list" else ""
        marker = f"{label}{node.markup} "
        compact = tight and [child.type for child in item.children] == ["paragraph", "bullet_list"]
        text = _blocks(item, "\n" if compact else "\n\n")
        items.append(marker + re.sub(r"\n(?=.)", "\n" + " " * len(marker), text))
    gap = "\n" if tight else "\n\n"
    return gap.join(items)


def _table(node: Node) -> str:
    records = [record.children for section in node.children for record in section.children]
    rows = [[" ".join(_lines(cell, in_table=True)) for cell in record] for record in records]
    rules = {"text-align:right": "--:", "text-align:center": ":-:"}
    rows.insert(1, [rules.get(str(cell.attrs.get("style")), "---") for cell in records[0]])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _lines(parent: Node, in_table: bool = False) -> list[str]:
    lines = _inline(parent, in_table, in_link=False).split("\n")
    return [line.strip() for line in lines if line.strip()]


def _inline(node: Node, in_table: bool, in_link: bool) -> str:
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    if node.type in ("text", "text_special"):
        return literal(node.content)
    if node.type == "code_inline":
        return code_span(node.content.replace("|", "\\|") if in_table else node.content)
    is_link = node.type in ("link", "image")
    parts = [_inline(child, in_table, in_link or is_link) for child in node.children]
    # Before a link, a last `!` would make it an image.
    parts[:-1] = [part[:-1] + "\\!" if part.endswith("!") else part for part in parts[:-1]]
    inner = "".join(parts)
    if not is_link:
        wrapper = _WRAPPERS.get(node.type, "")
        return f"{wrapper}{inner}{wrapper}"
    address = _address(node)
    if _FOLLOWED.match(address) and not in_link:
        return f"[{inner or 'image'}]({quote(address, safe='%/:?#@!$&*+,;=')})"
    return f"\\[{inner}\\]({literal(address)})"


def _html(node: Node, styles: Styles) -> str:
    if node.type in ("text", "text_special"):
        return escape(flat(node.content), quote=False)
    if node.type == "code_inline":
        return f"<code>{escape(flat(node.content), quote=False)}</code>"
    if node.type in ("softbreak", "hardbreak", "hr"):
        return f"<{node.tag}>"
    if node.type in ("fence", "code_block"):
        language = syntax.language_of(node.info.strip().partition(" ")[0])
        lines = syntax.colour(plaintext.safe_lines(node.content.removesuffix("\n")), language)
        return "<pre>\n" + "\n".join(map(styles.line, lines)) + "</pre>"
    inner = "".join([_html(child, styles) for child in node.children])
    if node.type in ("link", "image"):
        if _FOLLOWED.match(address := _address(node)):
            return f'<a href="{escape(address)}" rel="noreferrer">{inner or escape(address)}</a>'
        return f'{inner} <span class="muted">({escape(flat(address))})</span>'
    if node.type == "inline" or node.hidden:
        return inner
    tag = f"h{min(int(node.tag[1]) + 1, 6)}" if node.type == "heading" else node.tag
    attributes = f' start="{int(node.attrs["start"])}"' if "start" in node.attrs else ""
    if alignment := str(node.attrs.get("style", "")).removeprefix("text-align:"):
        attributes = f' class="{alignment}"'
    return f"<{tag}{attributes}>{inner}</{tag}>"
