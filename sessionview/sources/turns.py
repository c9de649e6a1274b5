"""A parser for a log that is read from its start: turns that can be undone, and calls that await their results."""

from __future__ import annotations

import re
from collections.abc import Mapping, Set
from typing import ClassVar

from sessionview.model import Block, Call, Facts, Image, Kind, Span, Usage
from sessionview.sources import calls
from sessionview.sources.fields import count, mapping, mappings, string
from sessionview.sources.parser import Parser

INTERRUPTED = "Interrupted by the user"
LONG_TITLE = 100

_DATA_URL = re.compile(r"data:([^;,]*);base64,")


class TurnParser(Parser):
    tools: ClassVar[Mapping[str, str]] = calls.TOOLS
    arguments: ClassVar[Mapping[str, str]] = calls.ARGUMENTS

    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self.calls: dict[str, Block] = {}
        """Those that await a result, by the agent's own id."""
        self.turns: list[str] = []
        self.undone: set[str] = set()
        self.scope = self.shared = ""
        self.serial = 0
        # Of the record in hand:
        self.span: Span = (0, 0)
        self.time = 0.0
        self.node = ""
        self.inherited = False

    def enter(self, scope: str, shared: str = "") -> None:
        """Number the next blocks within `scope`. It, or else `shared`, is equal in copies and unique otherwise."""
        self.scope, self.shared, self.serial = scope, shared, 0

    def abandoned(self) -> Set[str]:
        return frozenset(self.undone)

    def begin_turn(self) -> None:
        self.node = f"{self.scope}:{self.serial}"
        self.turns.append(self.node)

    def undo(self, turns: int) -> None:
        """Abandon the latest turns."""
        if turns:
            self.undone.update(self.turns[-turns:])
            del self.turns[-turns:]
            self.node, self.facts.busy = "".join(self.turns[-1:]), False

    def block(self, kind: Kind, text: str, call: Call | None = None, *, failed: bool = False) -> Block:
        self.serial += 1
        name, key = f"{self.scope}:{self.serial}", self.shared and f"{self.shared}:{self.serial}"
        return self.add(
            Block(name, kind, self.time, text, [self.span], self.node, call, None, key, "", failed, self.inherited)
        )

    def say(self, kind: Kind, text: object) -> None:
        if type(text) is str and text.strip():
            self.block(kind, text)

    def prompt(self, text: str, content: object = None) -> None:
        """`content` may hold images."""
        images = pictures(content)
        if text.strip() or images:
            self.block("prompt", text.strip())
            self.show(images)

    def show(self, images: list[Image]) -> None:
        for image in images:
            self.block("image", "").image = image

    def interrupted(self) -> None:
        self.block("notice", INTERRUPTED).sort = "interrupt"
        self.facts.busy = False

    def compacted(self, summary: object, tokens: object = 0) -> Block:
        size = f" at {count(tokens):,} tokens" if count(tokens) else ""
        return self.block("compaction", f"Conversation compacted{size}\n{string(summary)}".strip())

    def command(self, line: str) -> Block:
        return self.block("command", "!" + line, Call("", "bash"))

    def translate(self, name: str, given: object) -> tuple[str, Call]:
        return calls.begin(name, given, self.facts.cwd, self.tools, self.arguments)

    def tool(self, name: object, given: object) -> Block:
        return self.block("tool", *self.translate(string(name), given))

    def finish(self, block: Block, output: str, code: object = 0, *, failed: bool = False) -> None:
        """Complete a call with the record in hand. `code` is a command's exit code."""
        exited = type(code) is int and code != 0
        block.failed = failed or exited
        if block.call:
            block.call.output, block.call.status = output, f"exit {code}" if exited else ""
            if block.call.action == "question" and not failed:
                block.call.items = calls.answered(list(block.call.items or ()), output)
        self.amend(block)
        self.active(self.time)

    def amend(self, block: Block) -> None:
        """Report a block that the record in hand added to."""
        if block.spans[-1] != self.span:
            block.spans.append(self.span)
        self.changed(block)

    def request(self, model: object, fresh: int, output: int, read: int, written: int, name: object = "") -> None:
        """Count a request. `name` tells it from others in the same scope."""
        if fresh or output or read or written:
            key, called = f"{self.shared or self.scope}:{name}", string(model) or "unknown"
            self.spend(Usage(key, self.time, called, max(fresh, 0), output, read, written, inherited=self.inherited))


def exit_code(pattern: re.Pattern[str], output: str) -> tuple[str, int]:
    """Split off the last line of an output if it tells the exit code, as the pattern's first group."""
    before, _, last = output.rpartition("\n")
    found = pattern.fullmatch(last)
    return (before.rstrip("\n"), int(found[1])) if found else (output, 0)


def own_title(title: object, opening: str) -> str:
    """The title, unless it is only the first prompt or its start."""
    text, prompt = " ".join(string(title).split()), " ".join(opening.split())
    is_cut = text.endswith("…") or len(text) >= LONG_TITLE
    return "" if text == prompt or (is_cut and prompt.startswith(text[:LONG_TITLE].rstrip("… "))) else text


def pictures(content: object) -> list[Image]:
    """The images among a message's items, given as base64, as data URLs or by reference."""
    images = []
    for item in mappings(content):
        media = string(item.get("mimeType") or item.get("mime"))
        if media.startswith("image/") or "image" in string(item.get("type")):
            place = next(filter(None, map(item.get, ("image_url", "imageUrl", "url", "uri", "path"))), "")
            url = string(place) or string(mapping(place).get("url"))
            inline = _DATA_URL.match(url)
            images.append(
                Image(inline[1], url[inline.end() :]) if inline else Image(media, string(item.get("data")), url)
            )
    return images
