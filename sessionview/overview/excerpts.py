"""A prompt or a reply as one line of plain text."""

from __future__ import annotations

import re

from sessionview.sources import titles

CLOSING_LENGTH = 4000
_MARK = re.compile(r"[`*_~\[<\n]")
_FENCES = ("```", "~~~")
_NOT_PROSE = ("|", "<", *_FENCES)
_PAUSES = tuple(".,:;!?。")


def gist(prompt: str) -> str:
    """The start of a prompt or, if it hands in a plan, that plan's title."""
    if titles.is_plan(prompt):
        return "Plan: " + titles.topic([prompt], "")
    start = prompt[: titles.SOURCE_LENGTH]
    # Most prompts hold no Markdown, and a log has thousands of them.
    has_markdown = not start[:1].isalpha() or _MARK.search(start)
    return (titles.plain(start) if has_markdown else "") or " ".join(start.split())


def opening_words(reply: str) -> str:
    """A text's first lines run together, without its tables."""
    words = ""
    for line in reply[: titles.SOURCE_LENGTH].split("\n"):
        if _has_prose(line.strip()) and (text := titles.plain(line)):
            needs_break = words and not words.endswith(_PAUSES)
            words += f" · {text}" if needs_break else f" {text}"
    return words.lstrip() or titles.plain(reply)


def closing_words(reply: str) -> str:
    """A text's last line that is neither code nor a table. If it introduces code, that code's first line follows."""
    in_code = False
    code = ""
    for line in map(str.strip, reversed(reply[-CLOSING_LENGTH:].split("\n"))):
        if line.startswith(_FENCES):
            in_code = not in_code
        elif in_code:
            code = line or code
        elif _has_prose(line):
            text = titles.plain(line[-titles.SOURCE_LENGTH :])
            return f"{text} {code}" if code and text.endswith(":") else text
    return titles.plain(reply)


def _has_prose(line: str) -> bool:
    return not line.startswith(_NOT_PROSE) and any(map(str.isalnum, line))
