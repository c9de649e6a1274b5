"""Figures as rows of a Markdown table, each against its targets."""

import sys
from statistics import median
from typing import NamedTuple


class Peer(NamedTuple):
    name: str
    figure: float


class Target(NamedTuple):
    wording: str
    limit: float


def times(factor, peer):
    """A target that is a multiple of a peer's figure. None if that peer is not installed."""
    return Target(f"{factor:g}×", factor * peer.figure) if peer.figure else None


def shown(value, unit="s"):
    if unit == "s":
        return f"{value:.2f} s" if value >= 1 else f"{value * 1000:.0f} ms"
    if unit == "%":
        return f"{value:.1f}%"
    return f"{value:.1f} MB" if unit == "MB" and value < 10 else f"{value:,.0f} {unit}"


def report(work, ours, *, peer=None, must=None, goal=None, unit="s"):
    """A target is a `Target`, or a plain limit in the row's unit."""

    def verdict(target):
        if target is None:
            return ""
        if not isinstance(target, Target):
            target = Target(shown(target, unit), target)
        return f"{target.wording} met" if ours <= target.limit else f"{target.wording} **missed**"

    compared = "", ""
    if peer and peer.figure:
        compared = f"{peer.name} {shown(peer.figure, unit)}", f"{ours / peer.figure:.2f}×"
    row(work, shown(ours, unit), *compared, verdict(must), verdict(goal))


def medians(runs, *measures):
    """They take turns, so that a busy spell falls on all alike. One that is None is a missing peer, and gives 0."""
    rounds = [[measure() if measure else 0 for measure in measures] for _ in range(runs)]
    return [median(values) for values in zip(*rounds, strict=True)]


def p95(values):
    return sorted(values)[round(0.95 * (len(values) - 1))]


def heading(*columns):
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def note(text):
    print(text, file=sys.stderr, flush=True)
