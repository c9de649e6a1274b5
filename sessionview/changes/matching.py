"""Which lines of a text an edit wrote, judged by content alone. A false claim is worse than none.

Lines are compared without their whitespace, and blank ones are passed over, so a formatter hides nothing. An edit's new
side is looked for in runs, context included, and only a run that says enough and fits one place best is believed.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from sessionview.model import Hunk
from sessionview.model.alignment import differences

TELLING = 8
"""A line with fewer characters, such as a lone brace, proves nothing."""
ENOUGH = 24
"""The characters that a run of several lines needs."""
ENOUGH_ALONE = 200
"""A run with so many is believed even if little else of its hunk is found."""
LEAST_SHARE = 0.3
MOST_PLACES = 12
MOST_ALTERED = 2

_WORD = re.compile(r"\w")


def squeezed(line: str) -> str:
    return "".join(line.split())


@dataclass(slots=True)
class NewLine:
    """A line of an edit's new side that is not blank."""

    key: str
    own: bool
    blanks_before: bool = False
    """The edit added all the blank lines before it."""


class _Run(NamedTuple):
    weight: int
    start: int
    """In the new side."""
    place: int
    """In the text's keys."""
    length: int


class SessionWriting:
    """What one session's edits of a file wrote. A line that was only indented, wrapped or moved is not theirs."""

    def __init__(self) -> None:
        self._runs: list[list[NewLine]] = []
        self._runs_by_start: dict[str, list[list[NewLine]]] = {}
        self._written: Counter[str] = Counter()
        self._displaced: Counter[str] = Counter()
        """The lines that it removed without having written them."""

    def add(self, hunk: Hunk) -> list[NewLine]:
        """The hunk's new side, which `settle` may still alter."""
        side = _new_side(hunk)
        old = [key for row in hunk.lines if not row.startswith(("+", "\\")) and (key := squeezed(row[1:]))]
        removed = _disown_kept(old, side) if len(old) > sum(not line.own for line in side) else []
        moved = Counter(removed)
        self._displaced += moved - self._written
        self._written -= moved
        for key in moved:
            for run in self._runs_by_start.get(key, ()):
                if all(line.key in moved for line in run):
                    _disown_among(run, moved)
        for is_own, group in groupby(side, attrgetter("own")):
            if is_own:
                run = list(group)
                self._written.update(line.key for line in run)
                self._runs.append(run)
                self._runs_by_start.setdefault(run[0].key, []).append(run)
                _disown_among(run, moved)
        return side

    def settle(self) -> None:
        """A passage may be moved by two edits, in either order."""
        for run in self._runs:
            _disown_among(run, self._displaced)
            if not any(line.own and _WORD.search(line.key) for line in run):
                for line in run:
                    line.own = False


def _new_side(hunk: Hunk) -> list[NewLine]:
    side = []
    blanks = set()
    for row in hunk.lines:
        sign, key = row[:1], squeezed(row[1:])
        if not key:
            blanks.add(sign)
        elif sign not in ("-", "\\"):
            side.append(NewLine(key, sign == "+", blanks == {"+"}))
            blanks = set()
    return side


def _disown_kept(old: list[str], side: list[NewLine]) -> list[str]:
    """Returns the old lines that really went."""
    keys = [line.key for line in side]
    changed: set[int] = set()
    gone = []
    for found in differences(old, keys):
        before = old[found.old_start : found.old_stop]
        if "".join(before) != "".join(keys[found.new_start : found.new_stop]):
            gone += before
            changed.update(range(found.new_start, found.new_stop))
    for at, line in enumerate(side):
        line.own = line.own and at in changed
    return gone


def _disown_among(run: list[NewLine], removed: Counter[str]) -> None:
    for was_there, group in groupby(run, lambda line: removed[line.key] > 0):
        lines = list(group)
        if was_there and (len(lines) == len(run) or any(len(line.key) >= TELLING for line in lines)):
            for line in lines:
                line.own = False


class BlamedText:
    """The text to blame."""

    def __init__(self, lines: Sequence[str]) -> None:
        keys = [squeezed(line) for line in lines]
        self.indexes = [index for index, key in enumerate(keys) if key]
        self.keys = [key for key in keys if key]
        self.places: dict[str, list[int]] = {}
        for place, key in enumerate(self.keys):
            self.places.setdefault(key, []).append(place)
        self.stream = "".join(self.keys)
        self.offsets = list(accumulate(map(len, self.keys), initial=0))

    def written_by(self, side: Sequence[NewLine], is_fragment: bool) -> list[int]:
        """The indexes of the lines that this side's own lines have become. A fragment may start and end mid-line."""
        if not any(line.own for line in side):
            return []
        if is_fragment:
            self._complete_ends(side)
        matched = self._matched(side)
        matched |= self._past_altered_lines(side, matched)
        indexes = list(self._rewrapped(side, matched))
        for at, place in matched.items():
            if side[at].own:
                indexes.append(self.indexes[place])
        return indexes + list(self._blanks(side, matched))

    def _blanks(self, side: Sequence[NewLine], matched: dict[int, int]) -> Iterator[int]:
        """Only those amid the edit's own lines: at their edge, a new blank line cannot be told from an old one."""
        for at, (above, below) in enumerate(pairwise(side), 1):
            if below.blanks_before and above.own and below.own and (at in matched or at - 1 in matched):
                place = matched[at] if at in matched else matched[at - 1] + 1
                if 0 < place < len(self.keys):
                    yield from range(self.indexes[place - 1] + 1, self.indexes[place])

    def _complete_ends(self, side: Sequence[NewLine]) -> None:
        tests = (str.__contains__,) if len(side) == 1 else (str.endswith, str.startswith)
        for line, holds in zip((side[0], side[-1]), tests, strict=False):
            if line.key not in self.places and len(line.key) >= TELLING:
                holders = [key for key in self.places if holds(key, line.key)]
                if len(holders) == 1:
                    line.key = holders[0]

    def _past_altered_lines(self, side: Sequence[NewLine], matched: dict[int, int]) -> dict[int, int]:
        """A run of the edit's own lines goes on beyond a few that have since been altered in place."""
        further: dict[int, int] = {}
        taken = set(matched.values())
        for start in matched:
            if not side[start].own:
                continue
            altered = 0
            for at in range(start + 1, len(side)):
                place = matched[start] + at - start
                if at in matched or place in taken or place >= len(self.keys) or altered > MOST_ALTERED:
                    break
                if side[at].key == self.keys[place]:
                    further[at] = place
                else:
                    altered += 1
        return further

    def _matched(self, side: Sequence[NewLine]) -> dict[int, int]:
        """Places by line of the side. Heavier runs choose first, and of two that tie for the same lines, neither."""
        runs = sorted(self._runs(side), reverse=True)
        rivals = Counter((run.start, run.length) for run in runs)
        total = sum(len(line.key) for line in side)
        is_found = sum(weight for weight, _ in {(run.weight, run.start) for run in runs}) >= LEAST_SHARE * total
        matched: dict[int, int] = {}
        spoken_for: set[int] = set()
        taken: set[int] = set()
        for run in runs:
            pairs = [(run.start + step, run.place + step) for step in range(run.length)]
            free = [(at, place) for at, place in pairs if at not in spoken_for and place not in taken]
            spoken_for.update(at for at, _ in pairs)
            if rivals[run.start, run.length] > 1 or 2 * len(free) <= len(pairs):
                continue
            if run.weight >= ENOUGH_ALONE or (is_found and self._is_telling(run, len(side))):
                matched.update(free)
                taken.update(place for _, place in free)
        return matched

    def _is_telling(self, run: _Run, side_length: int) -> bool:
        if run.length == side_length:
            return run.weight >= TELLING
        return run.weight >= ENOUGH

    def _runs(self, side: Sequence[NewLine]) -> Iterator[_Run]:
        keys = self.keys
        reached: dict[int, int] = {}
        for at, line in enumerate(side):
            places = self.places.get(line.key, ())
            for place in places if len(places) <= MOST_PLACES else ():
                shift = place - at
                if reached.get(shift, 0) > at:
                    continue
                start = stop = at
                while start and start + shift and side[start - 1].key == keys[start - 1 + shift]:
                    start -= 1
                while stop < len(side) and stop + shift < len(keys) and side[stop].key == keys[stop + shift]:
                    stop += 1
                reached[shift] = stop
                yield _Run(self.offsets[stop + shift] - self.offsets[start + shift], start, start + shift, stop - start)

    def _rewrapped(self, side: Sequence[NewLine], matched: dict[int, int]) -> Iterator[int]:
        """Lines that a formatter has split or joined: they fill the gap between two runs, or stand beside one."""
        for is_lost, group in groupby(range(len(side)), lambda at: side[at].own and at not in matched):
            lost = list(group)
            if not is_lost or (len(lost) < len(side) and lost[0] - 1 not in matched and lost[-1] + 1 not in matched):
                continue
            text = "".join(side[at].key for at in lost)
            if lost[0] - 1 in matched:
                start = self.offsets[matched[lost[0] - 1] + 1]
            elif lost[-1] + 1 in matched:
                start = self.offsets[matched[lost[-1] + 1]] - len(text)
            else:
                start = self.stream.find(text) if len(text) >= ENOUGH and self.stream.count(text) == 1 else -1
            if start < 0 or not self.stream.startswith(text, start):
                continue
            first, last = (bisect_left(self.offsets, offset) for offset in (start, start + len(text)))
            if (self.offsets[first], self.offsets[last]) == (start, start + len(text)):
                yield from self.indexes[first:last]
