"""Text written into Markdown so that it stays text. It needs no parser, and so is quick to import."""

from __future__ import annotations

import re

from sessionview.text import clean

_SPECIAL = re.compile(r"[\\`*\[\]<|~_&]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)](?:\s|$))")
_MARKUP = re.compile(r"[\\`*\[\]<|]|~(?!/)|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[#>=-]|^\+(?!\d)")


def literal(line: str) -> str:
    """One line of Markdown that reads as exactly this text."""
    line = flat(line)
    if line[:1].isalpha() and not _SPECIAL.search(line):
        return line
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", line))


def code_span(text: str) -> str:
    text = flat(text)
    ticks = _ticks(text, 1)
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{text}{padding}{ticks}" if text else ""


def fenced(text: str, language: str = "") -> str:
    text = clean(text).removesuffix("\n")
    ticks = _ticks(text, 3)
    return f"{ticks}{language}\n{text}\n{ticks}"


def quoted(text: str) -> str:
    return "\n".join(f"> {line}" if line else ">" for line in text.split("\n"))


def flat(text: str) -> str:
    """The parser decodes entities such as `&#27;` and `&#10;`, so its text is cleaned again."""
    return clean(text).replace("\n", " ")


def _ticks(text: str, fewest: int) -> str:
    if "`" not in text:
        return "`" * fewest
    longest_inside = max(map(len, re.findall("`+", text)))
    return "`" * max(fewest, longest_inside + 1)
