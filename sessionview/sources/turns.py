"""A parser for a log that is read from its start: turns that can be undone, and calls paired with their results."""

from __future__ import annotations

import pickle
import re
from collections.abc import Callable, Mapping, Set
from typing import ClassVar, NamedTuple

from sessionview.model import Block, Call, Facts, Image, Kind, Span, Tokens, Usage
from sessionview.model.blocks import Sort
from sessionview.sources import calls
from sessionview.sources.claude import questions
from sessionview.sources.fields import Record, count, mapping, mappings, string
from sessionview.sources.parser import Parser, stand_in
from sessionview.text import as_json

INTERRUPTED = "Interrupted by the user"
IN_BACKGROUND = "in background"
REFUSED = "refused"
LONG_TITLE = 100
UNKNOWN_LENGTH = 4000

_DATA_URL = re.compile(r"data:([^;,]*);base64,")
_IMAGE_PLACES = ("image_url", "imageUrl", "url", "uri", "path")

Completion = Callable[[Block, Record], None]
"""Applies a result's record to the block of its call."""


class HeldResult(NamedTuple):
    """A result that was written before its call."""

    complete: Completion
    record: Record
    span: Span
    time: float
    node: str
    final: bool


class TurnParser(Parser):
    tools: ClassVar[Mapping[str, str]] = calls.TOOLS
    arguments: ClassVar[Mapping[str, str]] = calls.ARGUMENTS

    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self.calls: dict[str, Block] = {}
        """Those that await a result, by the agent's own id."""
        self.early: dict[str, list[HeldResult]] = {}
        """Results that await their call, by its id."""
        self.overdue: set[str] = set()
        """Those among them that were already waiting at the latest prompt."""
        self.known: set[str] = set()
        """The ids that have a row: of a call, or of a result that never had one."""
        self.turns: list[str] = []
        self.undone: set[str] = set()
        self.scope = ""
        self.shared = ""
        self.serial = 0
        self.moved_to = ""
        """The working directory, where it has changed since the session began."""
        # Of the record in hand:
        self.span: Span = (0, 0)
        self.time = 0.0
        self.node = ""
        self.inherited = False

    def __getstate__(self) -> dict[str, object]:
        """The index stores a parser to go on later, and must not store what tools printed."""
        if self.holds_output():
            raise pickle.PicklingError("the parser holds a tool's output")
        return vars(self)

    def holds_output(self) -> bool:
        return bool(self.early)

    @property
    def cwd(self) -> str:
        return self.moved_to or self.facts.cwd

    def enter(self, scope: str, shared: str = "") -> None:
        """Number the next blocks within `scope`. It, or else `shared`, is equal in copies and unique otherwise."""
        self.scope = scope
        self.shared = shared
        self.serial = 0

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
            self.node = self.turns[-1] if self.turns else ""
            self.facts.busy = False

    def block(self, kind: Kind, text: str, call: Call | None = None, *, failed: bool = False) -> Block:
        self.serial += 1
        block = Block(f"{self.scope}:{self.serial}", kind, self.time, text, [self.span], self.node, call)
        block.key = f"{self.shared}:{self.serial}" if self.shared else ""
        block.failed = failed
        block.inherited = self.inherited
        return self.add(block)

    def say(self, kind: Kind, text: object) -> None:
        if type(text) is str and text.strip():
            self.block(kind, text)

    def notice(self, sort: Sort, headline: str, body: str = "", *, failed: bool = False) -> Block:
        block = self.block("notice", f"{headline}\n{body}".strip(), failed=failed)
        block.sort = sort
        return block

    def unknown(self, kind: object, content: Record) -> None:
        """A labelled row for content of a type that is not understood."""
        shown = as_json(content)[:UNKNOWN_LENGTH]
        self.notice("unknown", f"Content of type {string(kind) or 'unknown'}", f"```json\n{shown}\n```")

    def other_content(self, item: Record) -> None:
        """An item of a reply that is neither text, reasoning nor a call."""
        if images := pictures([item]):
            self.show(images)
        else:
            self.unknown(item.get("type"), item)

    def request_failed(self, reason: object) -> None:
        self.notice("api_error", string(reason).strip() or "The request failed", failed=True)

    def prompt(self, text: str, content: object = None) -> None:
        """`content` may hold images."""
        images = pictures(content)
        if text.strip() or images:
            self.review_held_results()
            self.block("prompt", text.strip())
            self.show(images)

    def show_stray_results(self) -> None:
        if not self.facts.busy:
            self._show_strays()

    def _show_strays(self) -> None:
        """Give a row to each result whose turn has ended without its call."""
        own_span = self.span
        for name, held in list(self.early.items()):
            results = [result for result in held if result.final]
            if name in self.known or not results:
                continue
            self.known.add(name)
            first = results[0]
            block = stand_in(f"{self.facts.session}:{name}:result", first.time, first.span, first.node)
            block.inherited = self.inherited
            self.changed(block)
            for result in results:
                self.span = result.span
                result.complete(block, result.record)
        self.span = own_span

    def review_held_results(self) -> None:
        """Before a prompt. A result whose call has not come within a whole further turn is held no longer."""
        self._show_strays()
        self.early = {name: results for name, results in self.early.items() if name not in self.overdue}
        self.overdue = set(self.early)

    def show(self, images: list[Image]) -> None:
        for image in images:
            self.block("image", "").image = image

    def interrupted(self) -> None:
        self.notice("interrupt", INTERRUPTED)
        self.facts.busy = False

    def compacted(self, summary: object, tokens: object = 0) -> Block:
        size = f" at {count(tokens):,} tokens" if count(tokens) else ""
        return self.block("compaction", f"Conversation compacted{size}\n{string(summary)}".strip())

    def command(self, line: str) -> Block:
        return self.block("command", "!" + line, Call("", "bash"))

    def translate(self, name: str, given: object) -> tuple[str, Call]:
        return calls.begin(name, given, self.cwd, self.tools, self.arguments)

    def tool(self, name: object, given: object) -> Block:
        return self.block("tool", *self.translate(string(name), given))

    def expect(self, name: str, block: Block) -> None:
        """Await the result of the call with this id, or apply it at once if it came first."""
        self.calls[name] = block
        self.known.add(name)
        self.overdue.discard(name)
        results = self.early.pop(name, [])
        own_span = self.span
        for result in sorted(results, key=lambda result: result.final):
            self.span = result.span
            result.complete(block, result.record)
            if result.final:
                self.calls.pop(name, None)
        self.span = own_span

    def deliver(self, name: str, complete: Completion, record: Record, *, final: bool = True) -> None:
        """Apply a result to the call with this id, or keep it until that call comes. More follows unless `final`."""
        block = self.calls.pop(name, None) if final else self.calls.get(name)
        if block:
            complete(block, record)
        else:
            self.early.setdefault(name, []).append(HeldResult(complete, record, self.span, self.time, self.node, final))

    def finish(self, block: Block, output: str, code: object = 0, *, failed: bool = False) -> None:
        """Complete a call with the record in hand. `code` is a command's exit code."""
        exited = type(code) is int and code != 0
        block.failed = failed or exited
        if call := block.call:
            call.output = output
            call.commits = ()  # They are read again from the whole output.
            call.status = f"exit {code}" if exited else ""
            if call.action == "question" and not failed:
                call.items = calls.answered(call.items or (), output)
        self.amend(block)
        self.active(self.time)

    def take_answers(self, block: Block, answers: list[list[str]]) -> None:
        """Where a result lists, for each question, the labels that were chosen and the words that were typed."""
        if not block.call or not any(answers):
            return
        arguments = mapping(block.call.input)
        asked = (string(question.get("question")) for question in mappings(arguments.get("questions")))
        details = {"answers": dict(zip(asked, answers, strict=False))}
        block.call.items = questions.items(arguments, details)
        for words in questions.typed_answers(arguments, details):
            self.notice("answer", words)

    def amend(self, block: Block) -> None:
        """Report a block that the record in hand added to."""
        if block.spans[-1] != self.span:
            block.spans.append(self.span)
        self.changed(block)

    def request(self, model: object, tokens: Tokens, name: object = "", premium: float = 1.0) -> None:
        """Count a request. `name` tells it from others in the same scope."""
        if any(tokens):
            key = f"{self.shared or self.scope}:{name}"
            model_name = string(model) or "unknown"
            self.spend(Usage(key, self.time, model_name, *tokens, premium=premium, inherited=self.inherited))


def tokens_in(usage: object, names: tuple[str, ...]) -> Tokens:
    """`names` are an agent's for input, output, cache reads and cache writes, in that order."""
    counts = mapping(usage)
    return Tokens(*[count(counts.get(name)) for name in names])


def without_cached(tokens: Tokens) -> Tokens:
    """For an agent whose input count includes the cache."""
    fresh = tokens.input - tokens.cache_read - tokens.cache_write
    return Tokens(max(fresh, 0), tokens.output, tokens.cache_read, tokens.cache_write)


def exit_code(pattern: re.Pattern[str], output: str) -> tuple[str, int]:
    """Split off the last line of an output if it tells the exit code, as the pattern's first group."""
    before, _, last = output.rpartition("\n")
    found = pattern.fullmatch(last)
    return (before.rstrip("\n"), int(found[1])) if found else (output, 0)


def own_title(title: object, opening: str) -> str:
    """The title, unless it is only the first prompt or its start."""
    text = " ".join(string(title).split())
    prompt = " ".join(opening.split())
    is_cut = text.endswith("…") or len(text) >= LONG_TITLE
    if text == prompt or (is_cut and prompt.startswith(text[:LONG_TITLE].rstrip("… "))):
        return ""
    return text


def pictures(content: object) -> list[Image]:
    """The images among a message's items, given as base64, as data URLs or by reference."""
    images = []
    for item in mappings(content):
        media_type = string(item.get("mimeType") or item.get("mime"))
        if not media_type.startswith("image/") and "image" not in string(item.get("type")):
            continue
        place = next((item[name] for name in _IMAGE_PLACES if item.get(name)), "")
        url = string(place) or string(mapping(place).get("url"))
        if inline := _DATA_URL.match(url):
            images.append(Image(inline[1], url[inline.end() :]))
        else:
            images.append(Image(media_type, string(item.get("data")), url))
    return images
