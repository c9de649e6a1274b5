"""Changes to files, as agents record them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import itemgetter
from typing import NamedTuple

_SIGN = itemgetter(slice(1))


class Hunk(NamedTuple):
    """Lines that start with a space, `-`, `+` or a backslash. Starts are None where the place is unknown."""

    old_start: int | None
    new_start: int | None
    lines: list[str]


def split_lines(text: str) -> list[str]:
    """Split at line feeds only: `str.splitlines` also cuts at separators that are ordinary text here."""
    return text.removesuffix("\n").split("\n") if text else []


@dataclass(slots=True)
class Diff:
    """A change to one file: the hunks that the agent recorded, or else pairs of old and new text."""

    path: str
    recorded: list[Hunk] | None = None
    replaced: list[tuple[str, str]] = field(default_factory=list)
    whole: bool = False
    """The replaced texts are whole files, so their line numbers are known."""

    @property
    def hunks(self) -> list[Hunk]:
        if self.recorded is None:
            self.recorded = [hunk for old, new in self.replaced for hunk in self._compare(old, new)]
        return self.recorded

    @property
    def counts(self) -> tuple[int, int]:
        """Lines added and removed."""
        if self.recorded is None and len(self.replaced) == 1 and not self.replaced[0][0]:
            created = self.replaced[0][1]
            return created.count("\n") + (created[-1:] not in "\n"), 0
        signs = "".join(["".join(map(_SIGN, hunk.lines)) for hunk in self.hunks])
        return signs.count("+"), signs.count("-")

    def unified(self) -> str:
        rows = [f"--- {self.path}", f"+++ {self.path}"]
        for old_start, new_start, lines in self.hunks:
            old, new = (sum(not line.startswith((sign, "\\")) for line in lines) for sign in "+-")
            rows += [f"@@ -{old_start or min(old, 1)},{old} +{new_start or min(new, 1)},{new} @@", *lines]
        return "\n".join(rows) + "\n"

    def _compare(self, before: str, after: str) -> Iterator[Hunk]:
        old, new = split_lines(before), split_lines(after)
        if not old:
            yield self._hunk(0, 1, ["+" + line for line in new])
            return
        from difflib import SequenceMatcher

        for group in SequenceMatcher(None, old, new).get_grouped_opcodes():
            lines = []
            for tag, old_from, old_to, new_from, new_to in group:
                lines += [(" " if tag == "equal" else "-") + line for line in old[old_from:old_to]]
                if tag != "equal":
                    lines += ["+" + line for line in new[new_from:new_to]]
            yield self._hunk(group[0][1] + 1, group[0][3] + 1, lines)

    def _hunk(self, old_start: int, new_start: int, lines: list[str]) -> Hunk:
        return Hunk(old_start, new_start, lines) if self.whole else Hunk(None, None, lines)


class FileView(NamedTuple):
    """What a read showed of a file, exactly as the file has it."""

    text: str
    first_line: int = 1
    whole: bool = False
