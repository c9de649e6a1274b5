"""Finds the tool calls in a script without running it.

Literals, constants, templates and loops over a literal list are followed. Any other value is `Computed`.
"""

from __future__ import annotations

import re
from typing import NamedTuple

MOST_CALLS = 100
MOST_DEPTH = 20
MOST_STEPS = 200_000
"""Bounds the work on one script, in tokens read and in hundreds of characters put into templates."""

_TOKEN = re.compile(
    r"""
    //[^\n]*+ | /\*(?:[^*]++|\*(?!/))*+(?:\*/)?
    | "(?:[^"\\\n]++|\\.)*+"? | '(?:[^'\\\n]++|\\.)*+'? | `(?:[^`\\]++|\\.)*+`?
    | [\w$]++ | => | \S
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(u\{[0-9a-fA-F]{1,5}\}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)|\$\{([\w$.]++)\}", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_WORDS = {"true": True, "false": False, "null": None}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_DECLARATIONS = ("const", "let", "var")


class Computed:
    """A value that only running the script would give."""


class Invocation(NamedTuple):
    tool: str
    argument: object
    """JSON data without its computed fields, or `Computed`."""


class Loop(NamedTuple):
    variable: int
    """The position of the loop's variable, or of the pattern that takes each item apart."""
    items: list[object]
    end: int


def invocations(source: str) -> list[Invocation]:
    """Each `tools.NAME(…)`, in the order of the source."""
    return _Script(source).invocations() if "tools." in source else []


class _Script:
    def __init__(self, source: str) -> None:
        self.tokens = [token for token in _TOKEN.findall(source) if not token.startswith(("//", "/*"))]
        self.partners = _pair_brackets(self.tokens)
        self.names: dict[str, object] = {}
        self.steps = 0

    def token(self, at: int) -> str:
        return self.tokens[at] if 0 <= at < len(self.tokens) else ""

    def invocations(self) -> list[Invocation]:
        found: list[Invocation] = []
        loop: Loop | None = None
        for at, token in enumerate(self.tokens):
            if loop and at > loop.end:
                self.bind(loop.variable, Computed)
                loop = None
            if token in _DECLARATIONS and self.token(at + 2) == "=":
                self.names[self.token(at + 1)] = self.expression(at + 3)[0]
            elif token in self.names and self.token(at - 1) not in (*_DECLARATIONS, ".") and self.is_changed(at):
                self.names[token] = Computed
            elif token == "for":
                loop = self.for_loop(at) or loop
            elif token in ("map", "forEach"):
                loop = self.mapping_loop(at) or loop
            elif token == "tools" and self.token(at + 1) == "." and self.token(at + 3) == "(":
                if len(found) >= MOST_CALLS:
                    return [*found, Invocation(self.token(at + 2), Computed)]
                found += self.calls_at(at, loop)
        return found

    def is_changed(self, at: int) -> bool:
        following = self.token(at + 1), self.token(at + 2)
        return following in (("+", "="), (".", "push")) or (following[0] == "=" and following[1] != "=")

    def calls_at(self, at: int, loop: Loop | None) -> list[Invocation]:
        tool = self.token(at + 2)
        if self.token(at + 4) == ")":
            return [Invocation(tool, {})]
        if not loop:
            return [Invocation(tool, self.expression(at + 4)[0])]
        calls = []
        for item in loop.items:
            self.bind(loop.variable, item)
            calls.append(Invocation(tool, self.expression(at + 4)[0]))
        return calls

    def for_loop(self, at: int) -> Loop | None:
        """`for (const x of items) body`"""
        keyword = self.partners.get(at + 3, at + 3) + 1
        if self.token(keyword) != "of":
            return None
        body = self.partners.get(at + 1, at) + 1
        end = body
        while self.token(end) not in ("{", ";", "") and self.spend(1):
            end = max(self.partners.get(end, end), end) + 1
        return _loop(at + 3, self.expression(keyword + 1)[0], self.partners.get(end, end))

    def mapping_loop(self, at: int) -> Loop | None:
        """`items.map(async (x) => body)`"""
        if self.token(at - 1) != "." or self.token(at + 1) != "(":
            return None
        variable = at + 2
        for skipped in ("async", "("):
            if self.token(variable) == skipped:
                variable += 1
        if self.token(at - 2) == "]":
            items = self.array(self.partners.get(at - 2, at), 0)
        else:
            items = self.names.get(self.token(at - 2))
        return _loop(variable, items, self.partners.get(at + 1, at))

    def bind(self, at: int, value: object) -> None:
        """Give a value to a name, or its parts to the names in `[a, b]` or `{a, b}`."""
        opener = self.token(at)
        if opener not in ("[", "{"):
            self.names[opener] = value
            return
        end = self.partners.get(at, at)
        if self.spend(end - at):
            for index, name in enumerate(self.tokens[at + 1 : end : 2]):
                self.names[name] = _member(value, index if opener == "[" else name)

    def spend(self, steps: int) -> bool:
        self.steps += steps
        return self.steps < MOST_STEPS

    def expression(self, at: int, depth: int = 0) -> tuple[object, int]:
        """The value that starts at a position, and the position after it."""
        value, at = self.operand(at, depth)
        while self.token(at) == "+":
            other, at = self.operand(at + 1, depth)
            if isinstance(value, str) and isinstance(other, str) and self.spend((len(value) + len(other)) // 100):
                value += other
            else:
                return Computed, at
        following = self.token(at)
        # A word that follows begins the next statement.
        is_whole = following in ("", ",", ";", ")", "]", "}") or following.isidentifier()
        return value if is_whole else Computed, at

    def operand(self, at: int, depth: int) -> tuple[object, int]:
        token = self.token(at)
        after = max(self.partners.get(at, at), at) + 1
        value: object
        if depth > MOST_DEPTH or not self.spend(1 + len(token) // 100):
            return Computed, after
        if token == "{":
            value = self.record(at, depth + 1)
        elif token == "[":
            value = self.array(at, depth + 1)
        elif token.startswith(('"', "'", "`")):
            value = self.string(token)
        elif self.tokens[at : at + 3] == ["String", ".", "raw"]:
            return self.token(at + 3)[1:-1], at + 4
        elif token.isdecimal() and len(token) < 18:
            value = int(token)
        else:
            value = _WORDS.get(token, self.names.get(token, Computed))
        return self.members(value, after, depth + 1)

    def members(self, value: object, at: int, depth: int) -> tuple[object, int]:
        """Follow `.name` and `.join("…")`."""
        while self.token(at) == "." and self.spend(1):
            if self.token(at + 1) == "join" and self.token(at + 2) == "(":
                value = self.joined(value, self.expression(at + 3, depth)[0])
                at = self.partners.get(at + 2, at + 2) + 1
            else:
                value = _member(value, self.token(at + 1))
                at += 2
        return value, at

    def joined(self, items: object, separator: object) -> object:
        if isinstance(items, list) and isinstance(separator, str) and all(isinstance(item, str) for item in items):
            size = sum(len(item) + len(separator) for item in items)
            if self.spend(len(items) + size // 100):
                return separator.join(items)
        return Computed

    def entries(self, at: int) -> list[int]:
        """Where each entry between a bracket and its partner starts."""
        end = self.partners.get(at, at)
        starts = [at + 1]
        at += 1
        while at < end and self.spend(1):
            if self.tokens[at] == ",":
                starts.append(at + 1)
            at = max(self.partners.get(at, at), at) + 1
        return [start for start in starts if start < end]

    def array(self, at: int, depth: int) -> object:
        items = [self.expression(start, depth)[0] for start in self.entries(at)]
        return Computed if Computed in items else items

    def record(self, at: int, depth: int) -> object:
        fields = {}
        for start in self.entries(at):
            name = self.token(start).strip("\"'")
            has_value = self.token(start + 1) == ":"
            value = self.expression(start + 2 if has_value else start, depth)[0]
            if value is not Computed:
                fields[name] = value
        return fields

    def string(self, literal: str) -> str:
        """A template keeps the `${…}` of whatever is computed."""

        def replacement(found: re.Match[str]) -> str:
            if found[1]:
                return _unescaped(found[1])
            name, *path = found[2].split(".")
            value = self.names.get(name) if literal[0] == "`" else None
            for member in path:
                value = _member(value, member)
            is_known = type(value) in (str, int) and self.spend(len(str(value)) // 100)
            return str(value) if is_known else found[0]

        text = _ESCAPE.sub(replacement, literal[1:-1])
        if "\\u" in literal:  # Two escapes may make one character.
            return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return text


def _loop(variable: int, items: object, end: int) -> Loop | None:
    return Loop(variable, items, end) if isinstance(items, list) and 0 < len(items) <= MOST_CALLS else None


def _member(value: object, key: int | str) -> object:
    if isinstance(value, dict):
        return value.get(key, Computed)
    if isinstance(value, list) and isinstance(key, int) and key < len(value):
        return value[key]
    return Computed


def _unescaped(escape: str) -> str:
    if len(escape) == 1:
        return _ESCAPED.get(escape, escape)
    return chr(int(escape.strip("ux{}"), 16))


def _pair_brackets(tokens: list[str]) -> dict[int, int]:
    """For the position of each bracket, that of its partner."""
    partners: dict[int, int] = {}
    opened: list[int] = []
    for at, token in enumerate(tokens):
        if token in _CLOSERS:
            opened.append(at)
        elif opened and token == _CLOSERS[tokens[opened[-1]]]:
            partner = opened.pop()
            partners[partner] = at
            partners[at] = partner
    return partners
