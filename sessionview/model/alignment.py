"""Which lines of two texts are the same line, by patience diffing: lines that occur once on each side come first."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

SMALL_AREA = 4_000_000
LARGEST_AREA = 400_000_000
"""Bounds on the product of the lengths of two passages that have no line to anchor them."""
DEEPEST = 12


class Difference(NamedTuple):
    """`old[old_start:old_stop]` became `new[new_start:new_stop]`."""

    old_start: int
    old_stop: int
    new_start: int
    new_stop: int


def differences(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Difference]:
    """In order, with at least one shared line between any two."""
    return list(_differences(old, new, Difference(0, len(old), 0, len(new)), DEEPEST))


def _differences(
    old: Sequence[Hashable], new: Sequence[Hashable], part: Difference, depth: int
) -> Iterator[Difference]:
    old_start, old_stop, new_start, new_stop = part
    while old_start < old_stop and new_start < new_stop and old[old_start] == new[new_start]:
        old_start += 1
        new_start += 1
    while old_start < old_stop and new_start < new_stop and old[old_stop - 1] == new[new_stop - 1]:
        old_stop -= 1
        new_stop -= 1
    if old_start == old_stop and new_start == new_stop:
        return
    left = old[old_start:old_stop]
    right = new[new_start:new_stop]
    pairs = []
    if depth and not set(left).isdisjoint(right):
        pairs = _anchors(left, right) or _common(left, right)
    if not pairs:
        yield Difference(old_start, old_stop, new_start, new_stop)
        return
    old_from = new_from = 0
    for old_at, new_at in [*pairs, (len(left), len(right))]:
        if old_from < old_at or new_from < new_at:
            between = Difference(old_start + old_from, old_start + old_at, new_start + new_from, new_start + new_at)
            yield from _differences(old, new, between, depth - 1)
        old_from = old_at + 1
        new_from = new_at + 1


def _anchors(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The places of the longest series of lines that occur once on each side, in the same order."""
    old_counts = Counter(old)
    new_counts = Counter(new)
    places = {line: at for at, line in enumerate(new) if new_counts[line] == 1 and old_counts.get(line) == 1}
    pairs = [(at, places[line]) for at, line in enumerate(old) if line in places]
    pile_tops: list[int] = []
    piles = []
    for _, new_at in pairs:
        pile = bisect_left(pile_tops, new_at)
        pile_tops[pile : pile + 1] = [new_at]
        piles.append(pile)
    series: list[tuple[int, int]] = []
    for pair, pile in zip(reversed(pairs), reversed(piles), strict=True):
        if pile == len(pile_tops) - 1 - len(series):
            series.append(pair)
    return series[::-1]


def _common(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The places of shared lines where all of them repeat. rapidfuzz is the quicker, but slow to import."""
    area = len(old) * len(new)
    if area > LARGEST_AREA:
        return []
    if area <= SMALL_AREA:
        return _longest_common(old, new)
    from rapidfuzz.distance import Indel

    numbers = {line: number for number, line in enumerate({*old, *new})}
    operations = Indel.editops([numbers[line] for line in old], [numbers[line] for line in new])
    return [(run.a + offset, run.b + offset) for run in operations.as_matching_blocks() for offset in range(run.size)]


def _longest_common(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Hyyrö's bit-parallel method. Bit i of row j is clear if `old[i]` lengthens what is shared with `new[:j]`."""
    places: dict[Hashable, int] = {}
    for at, line in enumerate(old):
        places[line] = places.get(line, 0) | 1 << at
    rows = [(1 << len(old)) - 1]
    for line in new:
        matches = rows[-1] & places.get(line, 0)
        rows.append((rows[-1] + matches) | (rows[-1] - matches))
    pairs = []
    old_at = len(old) - 1
    new_at = len(new) - 1
    while old_at >= 0 and new_at >= 0:
        if rows[new_at + 1] >> old_at & 1:
            old_at -= 1
        elif old[old_at] == new[new_at]:
            pairs.append((old_at, new_at))
            old_at -= 1
            new_at -= 1
        else:
            new_at -= 1
    return pairs[::-1]
