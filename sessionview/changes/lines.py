"""A file of which only some lines may be known."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from sessionview.model import FileView

UNKNOWN = "\0\uffff\n"
"""The text of a line that no record shows."""
MOST_LINES = 500_000
"""A record that speaks of a later line is not believed, since each line before it takes memory."""

_TEXT = attrgetter("text")
_EXACT = attrgetter("exact")


@dataclass(slots=True, eq=False)
class FileLine:
    """The versions of a file share the lines that they have in common, so what is learnt of one holds for all."""

    text: str = UNKNOWN
    """With its line break."""
    exact: bool = False
    """If not, it is unknown, or its leading tabs may have become spaces."""

    def resembles(self, other: FileLine) -> bool:
        if self.text == other.text or UNKNOWN in (self.text, other.text):
            return True
        return not (self.exact and other.exact) and _loosely(self.text) == _loosely(other.text)


class Splice(NamedTuple):
    start: int
    stop: int
    lines: list[FileLine]


class SeenLines(NamedTuple):
    """Lines that a record shows, and the index of the first."""

    start: int
    lines: list[FileLine]
    to_end: bool = False
    line_breaks: int | None = None
    """In the whole file."""

    @classmethod
    def of(cls, view: FileView) -> SeenLines:
        return cls(max(view.first_line - 1, 0), exact_lines(view.text), view.whole or view.to_end, view.line_breaks)

    @property
    def stop(self) -> int:
        return self.start + len(self.lines)

    def fits(self, lines: Sequence[FileLine]) -> bool:
        return all(map(FileLine.resembles, lines[self.start : self.stop], self.lines))


def untabbed(text: str) -> str:
    return text.replace("\t", "  ")


def _loosely(text: str) -> str:
    return untabbed(text).removesuffix("\n")


def keeping_breaks(text: str) -> list[str]:
    *ended, rest = text.split("\n")
    lines = [line + "\n" for line in ended]
    return [*lines, rest] if rest else lines


def exact_lines(text: str) -> list[FileLine]:
    return [FileLine(line, True) for line in keeping_breaks(text)]


def text_of(lines: Iterable[FileLine]) -> str:
    return "".join(map(_TEXT, lines))


def all_exact(lines: Iterable[FileLine]) -> bool:
    return all(map(_EXACT, lines))


def spliced(lines: Sequence[FileLine], splices: Iterable[Splice]) -> list[FileLine]:
    result = list(lines)
    for splice in splices:
        result[splice.start : splice.stop] = splice.lines
    return result


class KnownFile:
    """A file's first and latest lines, over a time in which every change to it is on record."""

    def __init__(self) -> None:
        self.first: list[FileLine] = []
        self.lines: list[FileLine] = []
        self.ended = False
        """No line follows those listed."""

    @property
    def is_whole(self) -> bool:
        return self.ended and all_exact(self.lines)

    @property
    def _line_breaks(self) -> int:
        if self.lines and not self.lines[-1].text.endswith("\n"):
            return len(self.lines) - 1
        return len(self.lines)

    def agrees_with(self, passage: SeenLines) -> bool:
        if self.ended and passage.stop > len(self.lines):
            return False
        if self.ended and passage.line_breaks not in (None, self._line_breaks):
            return False
        if passage.to_end and passage.stop < len(self.lines):
            return False
        return passage.fits(self.lines)

    def learn(self, passage: SeenLines) -> None:
        """Take in a passage that agrees. Those of its lines that lie past the listed ones become the file's own."""
        listed = self.lines[passage.start : passage.stop]
        for line, seen in zip(listed, passage.lines, strict=False):
            if not line.exact:
                line.text = seen.text
                line.exact = seen.exact
        beyond = [FileLine() for _ in range(passage.start - len(self.lines))]
        beyond += passage.lines[len(listed) :]
        self.first += beyond
        self.lines += beyond
        self.ended = self.ended or passage.to_end
