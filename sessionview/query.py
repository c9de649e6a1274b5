"""The one query parser and the one matcher, for the viewer, the subcommands and the highlighting."""

from __future__ import annotations

import os
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from itertools import accumulate
from math import inf
from typing import Literal

from sessionview.model import Problem, Session
from sessionview.sources import AGENTS
from sessionview.text import one_line

Scope = Literal["prompts", "conversation", "all"]
SCOPES: tuple[Scope, ...] = ("prompts", "conversation", "all")
STATES = ("live", "starred", "failed", "automated", "archived")
DATES = "2026-10-05, 7d, today or yesterday"
FILTERS = {
    "project": "a project's name or path",
    "branch": "a git branch",
    "agent": "an agent's name, such as claude",
    "model": "part of a model's name",
    "tool": "a tool's name, such as Bash",
    "file": "the end of a path, such as src/api.ts",
    "since": DATES,
    "until": DATES,
    "is": ", ".join(STATES[:-1]) + " or " + STATES[-1],
}

_TOKEN = re.compile(rf'((?ai:{"|".join(FILTERS)})):(?:"([^"]*)"?|(\S*))|"([^"]+)(?:"(?!\S)|\Z)|(\S+)')
SNIPPET_LEAD, SNIPPET_LENGTH = 30, 200


@dataclass(frozen=True)
class Query:
    """Words are case-folded. A filter given twice takes either value, except `is:`, which needs both."""

    words: tuple[str, ...] = ()
    filters: dict[str, list[str]] = field(default_factory=dict)
    since: float = 0
    until: float = inf

    @classmethod
    def parse(cls, text: str) -> Query:
        words: list[str] = []
        filters: dict[str, list[str]] = {}
        for name, quoted, bare, phrase, word in _TOKEN.findall(text.encode(errors="replace").decode()):
            if name:
                filters.setdefault(name.lower(), []).append(_checked(name.lower(), quoted or bare))
            else:
                words.append((phrase or word).casefold())
        since = max((day_start(_day("since", value)) for value in filters.get("since", ())), default=0)
        until = min((day_start(_day("until", value), 1) for value in filters.get("until", ())), default=inf)
        return cls(tuple(dict.fromkeys(words)), filters, since, until)

    def __bool__(self) -> bool:
        return bool(self.words or self.filters)

    def values(self, name: str) -> Sequence[str]:
        return self.filters.get(name, ())

    @property
    def wants_calls(self) -> bool:
        """It asks for tool calls, whatever the scope."""
        return "tool" in self.filters or "file" in self.filters or "failed" in self.values("is")

    def matches(self, text: str) -> bool:
        folded = text.casefold()
        return all(word in folded for word in self.words)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where the words stand in a text, in order. Neighbours are joined into one span."""
        folded = text.casefold()
        found = sorted(match.span() for word in self.words for match in re.finditer(re.escape(word), folded))
        if found and len(folded) != len(text):
            ends = list(accumulate(len(character.casefold()) for character in text))
            found = [(bisect_right(ends, start), bisect_left(ends, end) + 1) for start, end in found]
        joined: list[tuple[int, int]] = []
        for start, end in found:
            if joined and (start < joined[-1][1] or (len(self.words) > 1 and text[joined[-1][1] : start] in " ")):
                joined[-1] = joined[-1][0], max(end, joined[-1][1])
            else:
                joined.append((start, end))
        return joined

    def rarest(self, folded: str) -> str:
        """The word that occurs least in a case-folded text, or the longest of those."""
        if len(self.words) < 2:
            return "".join(self.words)
        return min(self.words, key=lambda word: (folded.count(word), -len(word)))

    def snippet(self, text: str) -> str:
        """One line around the first occurrence of the rarest word."""
        folded = text.casefold()
        place = folded.find(self.rarest(folded))
        if len(folded) != len(text):
            lowest = max(0, place - (len(folded) - len(text)))
            place = bisect_left(range(len(text)), place, lowest, key=lambda end: len(text[:end].casefold()))
        if place <= SNIPPET_LEAD or len(text) <= 2 * SNIPPET_LEAD:
            return one_line(text, SNIPPET_LENGTH)
        start = max(text.rfind("\n", place - SNIPPET_LEAD, place), text.find(" ", place - SNIPPET_LEAD, place)) + 1
        start = start or place - SNIPPET_LEAD
        return "…" + one_line(text[start : start + 4 * SNIPPET_LENGTH], SNIPPET_LENGTH)

    def admits_call(self, name: str, action: str, files: Iterable[str], failed: bool) -> bool:
        """`tool:` takes a tool's own name, an MCP server's, or what tools of that kind do: bash, read, edit."""
        if not self.wants_calls:
            return True
        name = name.casefold()
        names = (name, action, *name.split("__")[1:], name.rpartition("__")[0])
        tools, endings = self.values("tool"), tuple("/" + ending for ending in self.values("file"))
        return (
            (failed or "failed" not in self.values("is"))
            and (not tools or any(tool in names for tool in tools))
            and (not endings or any(("/" + _portable(file)).endswith(endings) for file in files))
        )

    def admits_model(self, model: str) -> bool:
        return "model" not in self.filters or any(value in model.casefold() for value in self.filters["model"])

    def select(self, sessions: Iterable[Session], starred: Container[str], live: Container[str]) -> list[Session]:
        """The sessions that pass the filters on sessions. A search goes by each block's own time instead."""
        searching = bool(self.words) or self.wants_calls
        states, agents = self.values("is"), self.values("agent")
        chosen = _named(list(sessions), self.values("project"), lambda session: _portable(session.project))
        return [
            session
            for session in _named(chosen, self.values("branch"), lambda session: session.branch.casefold())
            if (searching or (session.updated >= self.since and session.started < self.until))
            and (not agents or session.agent in agents)
            and ("model" not in self.filters or any(map(self.admits_model, session.models)))
            and ("starred" not in states or session.key in starred)
            and ("live" not in states or session.key in live)
            and ("automated" not in states or session.automated)
            and ("archived" not in states or session.archived)
        ]


def day_start(day: date, days_later: int = 0) -> float:
    return datetime.combine(day + timedelta(days_later), time()).timestamp()


def _named(sessions: list[Session], values: Sequence[str], name_of: Callable[[Session], str]) -> list[Session]:
    """Those whose name holds a value as whole components or, if there is none, as any part."""
    if not values:
        return sessions
    names, wanted = {name_of(session) for session in sessions}, set()
    for value in values:
        whole = {name for name in names if f"/{value}/" in f"/{name}/"}
        wanted |= whole or {name for name in names if value in name}
    return [session for session in sessions if name_of(session) in wanted]


def _portable(path: str) -> str:
    return path.replace("\\", "/").casefold()


def _checked(name: str, given: str) -> str:
    value = given.casefold()
    choices = {"is": STATES, "agent": AGENTS}.get(name)
    if not value or (choices and value not in choices) or (name == "file" and not value.strip("/\\")):
        takes = ", ".join(AGENTS) if name == "agent" and value else FILTERS[name]
        raise Problem(f"{name}: takes {takes}" + (f", not '{given}'" if given else ""))
    if name in ("since", "until"):
        _day(name, given)
    if name == "project" and given.partition("/")[0] in (".", ".."):
        with suppress(OSError):
            given = os.path.abspath(given)
    if name in ("project", "file"):
        return _portable(os.path.expanduser(given)).removeprefix("./").strip("/")
    return value


def _day(name: str, given: str) -> date:
    value = given.casefold()
    ago = re.fullmatch(r"(\d+)d", {"today": "0d", "yesterday": "1d"}.get(value, value))
    try:
        day = date.today() - timedelta(int(ago[1])) if ago else date.fromisoformat(value)
        day_start(day), day_start(day, 1)
    except (ValueError, OverflowError, OSError):
        raise Problem(f"{name}: takes {DATES}, not '{given}'") from None
    return day
