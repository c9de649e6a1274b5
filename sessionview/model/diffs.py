"""Changes to files, and sights of them, as agents record them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import NamedTuple
from zlib import crc32

from sessionview.model.alignment import Difference, differences

CONTEXT = 3
NO_NEWLINE = "\\ No newline at end of file"

_SIGN = itemgetter(slice(1))
_AGENT_FOLDERS = (".claude/plans/", ".claude/projects/")


class Hunk(NamedTuple):
    """Lines that start with a space, `-`, `+` or a backslash. Starts are None where the place is unknown."""

    old_start: int | None
    new_start: int | None
    lines: list[str]

    @property
    def old_length(self) -> int:
        return sum(not line.startswith(("+", "\\")) for line in self.lines)

    @property
    def new_length(self) -> int:
        return sum(not line.startswith(("-", "\\")) for line in self.lines)

    @property
    def header(self) -> str:
        old_start = self.old_start or min(self.old_length, 1)
        new_start = self.new_start or min(self.new_length, 1)
        return f"@@ -{old_start},{self.old_length} +{new_start},{self.new_length} @@"


def split_lines(text: str) -> list[str]:
    """Split at line feeds only: `str.splitlines` also cuts at separators that are ordinary text here."""
    return text.removesuffix("\n").split("\n") if text else []


@dataclass(slots=True)
class Diff:
    """A change to one file: the hunks that the agent recorded, pairs of old and new text, or both."""

    path: str
    recorded: list[Hunk] | None = None
    replaced: list[tuple[str, str]] = field(default_factory=list)
    """Exact text, applied one pair after the other."""
    whole: bool = False
    """The one pair is of whole files. Its old text is empty if that is unknown."""
    created: bool = False
    """The file is known not to have existed."""
    existed: bool = False
    """The file is known to have existed. That matters for a whole file that is written over unknown text."""
    deleted: bool = False
    moved_from: str = ""
    original: str | None = None
    """The whole file just before."""
    everywhere: bool = False
    """An old text may occur many times, and each is replaced."""
    respaced: bool = False
    """In the recorded hunks, two spaces stand for each leading tab."""
    takes_newline: bool = False
    """Replacing a text with nothing also removes a line break that follows it."""
    _compared: list[Hunk] | None = field(default=None, repr=False, compare=False)

    @property
    def hunks(self) -> list[Hunk]:
        if self.recorded is not None:
            return self.recorded
        if self._compared is None:
            self._compared = [hunk for old, new in self.replaced for hunk in self._compare(old, new)]
        return self._compared

    @property
    def counts(self) -> tuple[int, int]:
        """Lines added and removed."""
        if self.recorded is None and len(self.replaced) == 1:
            old, new = self.replaced[0]
            if new and not old:
                return new.count("\n", 0, -1) + 1, 0
        signs = "".join(["".join(map(_SIGN, hunk.lines)) for hunk in self.hunks])
        return signs.count("+"), signs.count("-")

    def unified(self) -> str:
        rows = [f"--- {self.path}", f"+++ {self.path}"]
        for hunk in self.hunks:
            rows += [hunk.header, *hunk.lines]
        return "\n".join(rows) + "\n"

    def _compare(self, before: str, after: str) -> Iterator[Hunk]:
        old = split_lines(before)
        new = split_lines(after)
        for hunk in hunks_of(old, new, differences(old, new)):
            yield hunk if self.whole else Hunk(None, None, hunk.lines)


def hunks_of(old: Sequence[str | None], new: Sequence[str | None], changed: Sequence[Difference]) -> Iterator[Hunk]:
    """Differences with their context, which stops at a line that is unknown. Changed lines must be known."""
    for group in _groups(old, changed):
        first = group[0]
        leading = _known(old[max(first.old_start - CONTEXT, 0) : first.old_start][::-1])[::-1]
        lines = [f" {line}" for line in leading]
        at = first.old_start
        for difference in group:
            lines += [f" {line}" for line in old[at : difference.old_start]]
            lines += [f"-{line}" for line in old[difference.old_start : difference.old_stop]]
            lines += [f"+{line}" for line in new[difference.new_start : difference.new_stop]]
            at = difference.old_stop
        lines += [f" {line}" for line in _known(old[at : at + CONTEXT])]
        old_start = first.old_start - len(leading)
        new_start = first.new_start - len(leading)
        # A side that has no lines is numbered after the line that precedes it.
        hunk = Hunk(None, None, lines)
        yield Hunk(old_start + min(hunk.old_length, 1), new_start + min(hunk.new_length, 1), lines)


def _groups(old: Sequence[str | None], changed: Sequence[Difference]) -> list[list[Difference]]:
    groups: list[list[Difference]] = []
    for difference in changed:
        stop = groups[-1][-1].old_stop if groups else 0
        if groups and difference.old_start - stop <= 2 * CONTEXT and None not in old[stop : difference.old_start]:
            groups[-1].append(difference)
        else:
            groups.append([difference])
    return groups


def _known(lines: Sequence[str | None]) -> Sequence[str | None]:
    return lines[: lines.index(None)] if None in lines else lines


class NetCount:
    """Lines added and removed by a series of edits, less those that a later edit took back.

    It comes close to the net change at a fraction of the cost of replay, since it asks only what a line says.
    """

    def __init__(self) -> None:
        self.added = 0
        self.removed = 0
        self._balances: dict[str, dict[int, int]] = {}
        """By file and by a line's checksum, how many more such lines there are than at the start."""

    def add(self, diff: Diff) -> None:
        balances = self._balances.setdefault(diff.path, {})
        rows = [row for hunk in diff.hunks for row in hunk.lines if row.startswith(("+", "-"))]
        keys = [crc32(row[1:].replace("\t", "  ").encode(errors="replace")) for row in rows]
        fresh = []
        for row, key in zip(rows, keys, strict=True):
            change = 1 if row.startswith("+") else -1
            balance = balances.get(key, 0)
            if balance * change >= 0:
                fresh.append((key, change))
                continue
            balances[key] = balance + change
            if change > 0:
                self.removed -= 1
            else:
                self.added -= 1
        for key, change in fresh:
            balances[key] = balances.get(key, 0) + change
            if change > 0:
                self.added += 1
            else:
                self.removed += 1


class FileView(NamedTuple):
    """What a read showed of a file, exactly as the file has it: whole lines, each with its line break."""

    text: str
    first_line: int = 1
    whole: bool = False
    to_end: bool = False
    """No line follows these."""
    raw: bool = False
    """It is a copy of the file's bytes, so not even its line endings were translated."""
    line_breaks: int | None = None
    """How many the whole file has, if the record says."""


def project_path(path: str, *roots: str) -> str | None:
    """A path from the first of a session's directories that holds it. None for a file outside the project.

    Letter case is ignored, as it is on the file systems where one folder turns up in two spellings.
    """
    path = path.replace("\\", "/") if path[1:3] == ":\\" else path
    if not path.startswith(("/", "~", "../")) and path[1:3] != ":/":
        return path
    for root in filter(None, roots):
        start = root.replace("\\", "/").rstrip("/") + "/"
        if path[: len(start)].lower() == start.lower():
            rest = path[len(start) :]
            return None if rest.startswith(_AGENT_FOLDERS) else rest
    return None
