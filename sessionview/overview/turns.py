"""A conversation cut into turns, each with what came of it."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import inf, nextafter

from sessionview.index.deeds import asks_for_work
from sessionview.model import Block
from sessionview.overview.excerpts import closing_words, gist
from sessionview.overview.timing import WORK


@dataclass(slots=True)
class Cost:
    """A sum of charges at API prices."""

    dollars: float = 0
    partial: bool = False
    """Some of it has no price."""

    def add(self, dollars: float | None) -> None:
        if dollars is None:
            self.partial = True
        else:
            self.dollars += dollars


@dataclass(slots=True, eq=False)
class Turn:
    """A prompt and all that followed from it. A slash command that set the model to work is told apart likewise."""

    first: Block
    number: int | None
    """None if it was rewound. A command has the number of the turn that it lies in."""
    request: str
    """What was asked, as one line of plain text."""
    began: float
    """Later than every block before it, even if its prompt was typed ahead or the clock was set back."""
    ending: Block | None = None
    """The last reply or call, or the interruption or error that cut it short."""
    failures: int = 0
    compactions: int = 0
    context: int = 0
    """The tokens that its last request sent. Zero if that is not known."""
    cost: Cost = field(default_factory=Cost)
    """Without its subagents'."""
    subagents: int = 0
    delegated: float = 0
    """What its subagents cost."""
    added: int = 0
    """The net change of its edits to the project, its subagents' included. So is `removed`."""
    removed: int = 0
    commits: int = 0

    @property
    def closing_words(self) -> str:
        """The last line of prose in the reply that ended it, as plain text."""
        if not self.ending or self.ending.kind != "reply":
            return ""
        return closing_words(self.ending.text)


class TurnSplitter:
    """Takes a thread's blocks in order."""

    def __init__(self) -> None:
        self.turns: list[Turn] = []
        self.turn_of: dict[str, Turn] = {}
        """By block id. What precedes the first turn is left out."""
        self._current: Turn | None = None
        self._last_live: Turn | None = None
        self._command: Block | None = None
        self._latest_work = 0.0

    def take(self, number: int | None, block: Block) -> None:
        if self._last_live and not block.abandoned:
            self._current = self._last_live
        if block.kind == "prompt":
            self._begin(number, block)
        elif block.kind == "command":
            self._command = block if asks_for_work(block.text) else None
        elif block.kind in WORK and (self._command or not self._current):
            self._begin(number, self._command or block)
        if self._current:
            self.turn_of[block.id] = self._current
            _note(self._current, block)
        if block.kind in WORK:
            self._latest_work = max(self._latest_work, block.time)

    def _begin(self, number: int | None, block: Block) -> None:
        request = gist(block.text) if block.kind in ("prompt", "command") else ""
        earliest = self.turns[-1].began if self.turns else 0
        began = max(block.time, earliest, nextafter(self._latest_work, inf))
        self._current = Turn(block, number, request, began)
        self._command = None
        self.turns.append(self._current)
        if number is not None:
            self._last_live = self._current


def _note(turn: Turn, block: Block) -> None:
    if block.kind == "compaction":
        turn.compactions += 1
    elif block.kind == "tool" and block.failed:
        turn.failures += 1
    is_error = block.sort == "api_error" and block.failed
    if block.kind in ("reply", "tool") or block.sort == "interrupt" or is_error:
        turn.ending = block
