"""The one query parser and the one matcher, for the viewer, the subcommands and the highlighting."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import ClassVar, Literal

from sessionview.model import Block, Problem, Session, mcp_tool
from sessionview.query.dates import day_start, period
from sessionview.query.filters import FILTERS, comparable_path, filter_value, named
from sessionview.query.folding import Range, fold, keeps_places, original_index, original_ranges
from sessionview.text import one_line

__all__ = ["FILTERS", "SCOPES", "Query", "Scope", "day_start", "excerpt", "fold"]

Scope = Literal["prompts", "conversation", "all"]
SCOPES: tuple[Scope, ...] = ("prompts", "conversation", "all")

SNIPPET_LEAD = 30
SNIPPET_LENGTH = 200

_TOKEN = re.compile(
    rf"""(?P<filter>(?ai:{"|".join(FILTERS)})):(?!//)(?:"(?P<quoted>[^"]*)"?|(?P<bare>\S*))
    | "(?P<phrase>[^"]+)(?:"(?!\S)|\Z)
    | (?P<word>\S+)""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Query:
    """Words are folded. A filter given twice takes either value, except `is:`, which needs both."""

    words: tuple[str, ...] = ()
    filters: dict[str, list[str]] = field(default_factory=dict)
    since: float = 0
    until: float = inf
    phrases: tuple[str, ...] = ()
    """Those of the words that stood in quotes."""
    typed: str = ""
    """The others, as they were typed. It ends in a space unless the last of them may be unfinished."""
    wording: str = ""
    """All but the filters, quotes included, as a prompt may have it."""

    is_topic: ClassVar[bool] = False
    """It matches any of its terms, and is about a whole session and not one block."""

    @classmethod
    def parse(cls, text: str) -> Query:
        words: list[str] = []
        phrases: list[str] = []
        filters: dict[str, list[str]] = {}
        typed = ""
        tokens = list(_TOKEN.finditer(_encodable(text)))
        for token in tokens:
            if token["filter"]:
                name = token["filter"].lower()
                filters.setdefault(name, []).append(filter_value(name, token["quoted"] or token["bare"] or ""))
            elif token["phrase"]:
                words.append(fold(token["phrase"]))
                phrases.append(words[-1])
            else:
                words.append(fold(token["word"]))
                typed += token["word"] if token.end() == len(text) else token["word"] + " "
        since, until = period(filters.get("since", ()), filters.get("until", ()))
        wording = " ".join(token[0] for token in tokens if not token["filter"])
        return cls(tuple(dict.fromkeys(words)), filters, since, until, tuple(phrases), typed, wording)

    @classmethod
    def literal(cls, text: str) -> Query:
        """All of the text as one phrase, unless it is nothing but filters on tool calls, such as `is:failed`."""
        try:
            parsed = cls.parse(text)
        except Problem:
            parsed = cls()
        if parsed.wants_calls and not parsed.words:
            return parsed
        words = (fold(_encodable(text)),) if text.strip() else ()
        return cls(words, phrases=words)

    def __bool__(self) -> bool:
        return bool(self.words or self.filters)

    def values(self, name: str) -> Sequence[str]:
        return self.filters.get(name, ())

    @property
    def wants_calls(self) -> bool:
        """It asks for tool calls, whatever the scope."""
        return "tool" in self.filters or "file" in self.filters or "failed" in self.values("is")

    def matches(self, text: str) -> bool:
        folded = fold(text)
        return all(word in folded for word in self.words)

    def spans(self, text: str) -> list[Range]:
        """Where the words stand in a text, in order. Neighbours are joined into one span."""
        joined: list[Range] = []
        for start, stop in sorted(self.occurrences(text)):
            if joined:
                last_start, last_stop = joined[-1]
                are_neighbours = len(self.words) > 1 and text[last_stop:start] in ("", " ")
                if start < last_stop or are_neighbours:
                    joined[-1] = last_start, max(stop, last_stop)
                    continue
            joined.append((start, stop))
        return joined

    def occurrences(self, text: str) -> list[Range]:
        folded = fold(text)
        found = [match.span() for word in self.words for match in re.finditer(re.escape(word), folded)]
        return original_ranges(text, found) if found and not keeps_places(text, folded) else found

    def rarest(self, folded: str) -> str:
        """The word that occurs least in a folded text, or the longest of those."""
        if len(self.words) < 2:
            return "".join(self.words)
        return min(self.words, key=lambda word: (folded.count(word), -len(word)))

    def snippet(self, text: str) -> str:
        """One line of a text, around its best match."""
        return excerpt(text, self.best_index(text))

    def best_index(self, text: str) -> int:
        """Where in a text the match is most likely meant: at the rarest word."""
        folded = fold(text)
        index = max(folded.find(self.rarest(folded)), 0)
        return index if keeps_places(text, folded) else original_index(text, index)

    def admits_block(self, block: Block) -> bool:
        """Whether a block passes the filters on tool calls."""
        call = block.call
        if not call:
            return not self.wants_calls
        files = [block.text, *(diff.path for diff in call.diffs or ())]
        return self.admits_call(call.name, call.action, files, block.failed)

    def admits_call(self, name: str, action: str, files: Iterable[str], failed: bool) -> bool:
        if "failed" in self.values("is") and not failed:
            return False
        if "tool" in self.filters and _tool_names(name, action).isdisjoint(self.filters["tool"]):
            return False
        endings = tuple("/" + ending for ending in self.values("file"))
        return not endings or any(("/" + comparable_path(file)).endswith(endings) for file in files)

    def admits_model(self, model: str) -> bool:
        return "model" not in self.filters or any(value in model.casefold() for value in self.filters["model"])

    def select(
        self, sessions: Iterable[Session], starred: Container[str], live: Container[str], blocked: Container[str] = ()
    ) -> list[Session]:
        """The sessions that pass the filters on sessions. The containers hold keys."""
        candidates = list(sessions)
        chosen = named(candidates, self.values("project"), lambda session: comparable_path(session.project))
        if not chosen:
            # A worktree's sessions are filed under its repository.
            chosen = named(candidates, self.values("project"), lambda session: comparable_path(session.cwd))
        chosen = named(chosen, self.values("branch"), lambda session: fold(session.branch))
        keys_by_state = {"starred": starred, "live": live, "blocked": blocked}
        for state in self.values("is"):
            if state in keys_by_state:
                chosen = [session for session in chosen if session.key in keys_by_state[state]]
            elif state != "failed":
                chosen = [session for session in chosen if getattr(session, state)]
        return list(filter(self._admits_session, chosen))

    def searches(self, session: Session) -> bool:
        """Whether a search covers this session. It leaves out a hidden one, unless that is asked for."""
        return not session.hidden or self._asks_for("hidden")

    def lists(self, session: Session) -> bool:
        """The same for a list, which also leaves out those of which only prompts remain."""
        return self.searches(session) and (not session.deleted or self._asks_for("deleted"))

    def _asks_for(self, state: str) -> bool:
        return state in self.values("is") or "session" in self.filters

    def _admits_session(self, session: Session) -> bool:
        if "agent" in self.filters and session.agent not in self.filters["agent"]:
            return False
        if "session" in self.filters and not session.id.casefold().startswith(tuple(self.filters["session"])):
            return False
        if "model" in self.filters and not any(map(self.admits_model, session.models)):
            return False
        # A search goes by each block's own time instead.
        is_search = bool(self.words) or self.wants_calls
        return is_search or (session.updated >= self.since and session.started < self.until)


def excerpt(text: str, index: int) -> str:
    """One line of a text, from a little before an index."""
    if index <= SNIPPET_LEAD or len(text) <= 2 * SNIPPET_LEAD:
        return one_line(text, SNIPPET_LENGTH)
    earliest = index - SNIPPET_LEAD
    gap = max(text.rfind("\n", earliest, index), text.find(" ", earliest, index))
    start = gap + 1 if gap >= 0 else earliest
    return "…" + one_line(text[start : start + 4 * SNIPPET_LENGTH], SNIPPET_LENGTH)


def _encodable(text: str) -> str:
    """Undecodable arguments come with lone surrogates."""
    return text.encode(errors="replace").decode()


def _tool_names(name: str, action: str) -> set[str]:
    """What `tool:` takes for a call: its own name, its MCP server's, or what tools of that kind do, such as `edit`."""
    name = fold(name)
    names = {name, action}
    if mcp := mcp_tool(name):
        names |= {mcp.server, mcp.tool, name.removesuffix(mcp.tool).rstrip("_")}
    return names
