"""Transcript text without the codes that a terminal would act on, and the text of a block that search covers."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

import orjson

from sessionview.model import Block, Call

OUTPUT_LIMIT = 64 << 20

ESCAPE = re.compile(r"\x1b(?:\[([0-?]*)[ -/]*([@-~])|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])")
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_BREAKS = "\r\x0b\x0c\x85\u2028\u2029"


def strip_ansi(text: str) -> str:
    return ESCAPE.sub("", text) if "\x1b" in text else text


def clean(text: str) -> str:
    """The one sanitiser. Only line feeds and tabs are left of the characters that steer a terminal."""
    if text.isprintable():
        return text
    text = strip_ansi(text).replace("\r\n", "\n")
    return _UNSAFE.sub(lambda found: "\n" if found[0] in _BREAKS else "\ufffd", text)


def one_line(text: str, limit: int = 400) -> str:
    return " ".join(clean(text[: limit * 4]).split())[:limit]


def values(data: object) -> Iterator[str]:
    """The strings and numbers in JSON data, however deep."""
    stack = [data]
    while stack:
        item = stack.pop()
        if isinstance(item, dict | list):
            stack.extend(reversed(item.values() if isinstance(item, dict) else item))
        elif type(item) in (str, int, float):
            yield str(item)


def shallow(data: object, depth: int = 100) -> object:
    """JSON data that can be written again: what is nested too deep is left out, and huge numbers become text."""
    if isinstance(data, dict):
        return {key: shallow(value, depth - 1) for key, value in data.items()} if depth else "[nested too deep]"
    if isinstance(data, list):
        return [shallow(value, depth - 1) for value in data] if depth else "[nested too deep]"
    return str(data) if type(data) is int and not -(2**63) <= data < 2**64 else data


def as_json(data: object, indent: bool = True) -> str:
    return orjson.dumps(shallow(data), option=orjson.OPT_INDENT_2 if indent else 0).decode()


def full_output(call: Call) -> str:
    """The output, from the file beside the session if it was too large for the record."""
    whole = persisted(call.overflow) if call.overflow else None
    if whole is not None:
        return whole
    return call.output or ""


def persisted(path: str) -> str | None:
    folder, name = os.path.split(path)
    # A link must not lead out of the session's own folder.
    inside = os.path.join(os.path.realpath(os.path.dirname(folder)), os.path.basename(folder), name)
    if os.path.isfile(inside) and os.path.realpath(path) == inside:
        try:
            with open(inside, encoding="utf-8", errors="replace", newline="") as file:
                text = file.read(OUTPUT_LIMIT)
                return text + (f"\n[Only the first {OUTPUT_LIMIT >> 20} MB are shown]" if file.read(1) else "")
        except OSError:
            pass
    return None


def searchable(block: Block) -> str:
    """What a query is matched against: for a tool call its arguments, its output and its diff."""
    call = block.call
    if not call or block.kind == "notice":
        return strip_ansi(block.text)
    texts = [block.text] if block.kind == "command" else list(values(call.input))
    texts.append(full_output(call))
    if call.body and call.body not in texts:
        texts.append(call.body)
    texts += (remark.text for remark in call.remarks)
    texts += (line[1:] for diff in call.diffs or () for hunk in diff.hunks for line in hunk.lines)
    return strip_ansi("\n".join(texts))
