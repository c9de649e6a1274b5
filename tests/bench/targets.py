"""The speed targets on each history, with the peers taking turns in the same run."""

import time
import traceback
from pathlib import Path

from tests.bench import commands, histories, ranking, viewer
from tests.bench.results import heading, note, row
from tests.bench.rig import FAST_RESUME, RIPGREP, rig_on

MEASURES = [
    commands.index,
    viewer.first,
    viewer.start,
    viewer.keystroke,
    commands.best,
    commands.search,
    viewer.opening,
    viewer.pages,
    commands.files,
    viewer.keys,
    viewer.live,
    commands.usage,
    commands.cache,
    viewer.idle,
]
ROWS = {measure.__name__: measure for measure in MEASURES}
RANKING = "ranking"
NAMED_HISTORIES = "reference", "real", "swarm"
"""`swarm`, whose newest session is huge and has a thousand subagents, is there for the first list alone."""


def run(data, samples, chosen, names, runs):
    """`chosen` holds names of histories and folders. Returns whether every row could be measured."""
    for name, path in ("fast-resume", FAST_RESUME), ("ripgrep", RIPGREP):
        if not path:
            print(f"{name} is not installed, and is left out.\n")
    names = names or [*ROWS, RANKING]
    outcomes = []
    for history in chosen or NAMED_HISTORIES:
        wanted = [name for name in names if name in ROWS and (history != "swarm" or chosen or name == "first")]
        if history == "real" and not samples:
            print("SESSIONVIEW_SAMPLES is not set, so the real history is left out.\n")
            continue
        if wanted:
            outcomes += _table(history, _folder(history, data, samples), wanted, runs)
        if history == "real" and RANKING in names:
            ranking.report(histories.real(data, samples), Path(samples, "real/queries.json"))
            print()
    return all(outcomes)


def _folder(history, data, samples):
    if history == "real":
        return histories.real(data, samples)
    return histories.generated(data, history) if history in NAMED_HISTORIES else Path(history)


def _table(history, folder, names, runs):
    with rig_on(folder) as rig:
        print(f"### {history}: {len(rig.sessions):,} sessions, {rig.bytes / 1e6:,.0f} MB\n")
        heading("Work", "sessionview", "Peer", "Ratio", "Must", "Goal")
        outcomes = [_measure(name, rig, runs) for name in names]
    print()
    return outcomes


def _measure(name, rig, runs):
    """A row that fails is reported, and costs only itself."""
    began = time.monotonic()
    try:
        ROWS[name](rig, runs)
    except (AssertionError, TimeoutError):
        traceback.print_exc()
        row(name, "**not measured**", "", "", "", "")
        return False
    note(f"({name} took {time.monotonic() - began:.0f} s)")
    return True
