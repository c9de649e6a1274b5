"""Ranges of turns, as people type and read them."""

from __future__ import annotations

import re
from collections.abc import Iterable

from sessionview.model import Problem
from sessionview.render import words

_RANGE = re.compile(r"(?P<first>-?[0-9]{1,9})(?:(?P<dash>[-–]|\.\.)(?P<last>-?[0-9]{1,9})?)?")


def parse(text: str, count: int) -> set[int]:
    """The turns that a text such as `4`, `4-6`, `4-` or `1,-1` names, in a session of `count` turns."""
    turns: set[int] = set()
    for part in text.split(","):
        found = _RANGE.fullmatch(re.sub(r"(?<![0-9]) | (?![0-9])", "", part))
        if not found:
            raise Problem(f"'{part}' is not a turn or a range, such as 4, 4-6, 4- or -1")
        first = _resolved(found["first"], count)
        last = _resolved(found["last"] or "-1", count) if found["dash"] else first
        if last < first:
            raise Problem(f"the range {part} ends before it starts")
        turns.update(range(first, last + 1))
    return turns


def _resolved(digits: str, count: int) -> int:
    number = int(digits)
    if not 0 < abs(number) <= count:
        raise Problem(f"there is no turn {number}: the session has {words.counted(count, 'turn')}")
    return number if number > 0 else count + 1 + number


def runs(turns: Iterable[int]) -> list[range]:
    """Consecutive turns together."""
    found: list[range] = []
    for turn in sorted(turns):
        if found and found[-1].stop == turn:
            found[-1] = range(found[-1].start, turn + 1)
        else:
            found.append(range(turn, turn + 1))
    return found


def described(turns: set[int], count: int) -> str:
    listed = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs(turns))
    return f"{'Turns' if len(turns) > 1 else 'Turn'} {listed} of {count}"
