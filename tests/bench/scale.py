"""Whether time and memory grow faster than the history: 400 MB against 4 GB."""

import subprocess
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

from tests.bench import screens
from tests.bench.generate import MB, WORDS
from tests.bench.histories import generated
from tests.bench.processes import peak_mb, rest
from tests.bench.results import heading, row, shown
from tests.bench.rig import rig_on
from tests.terminal import SESSIONVIEW, descendants

REFERENCE_MB = 1300


def command(rig, *arguments):
    """Seconds, and the peak memory of its largest process. `ru_maxrss` would count this one's, from before the exec."""
    began, peak = time.monotonic(), 0
    process = subprocess.Popen(
        [SESSIONVIEW, *arguments], env=rig.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while process.poll() is None:
        with suppress(OSError, TypeError):
            workers = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            peak = max(peak, *map(peak_mb, [process.pid, *workers]))
        time.sleep(0.005)
    assert not process.returncode, arguments
    return time.monotonic() - began, peak


def figures(rig):
    """By name and unit."""
    found = {}
    rig.cool()
    with rig.terminal(SESSIONVIEW) as terminal:
        found["First usable list, no index yet", "s"] = terminal.wait(screens.position)
    rig.cool()
    for name, arguments in {
        "Index from nothing": ["list", "--limit", "1"],
        "`list`, index warm": ["list"],
        "`search --in all`, a rare word": ["search", "--in", "all", WORDS["output"]],
        "`search --best`": ["search", "--best", "file", "changed"],
        "`stats`": ["stats"],
        "`log`, all days": ["log", "since:2000-01-01"],
    }.items():
        found[name, "s"], found[f"{name}: peak memory", "MB"] = command(rig, *arguments)
        rig.warm()
    found["Cache on disk", "MB"] = rig.cache_bytes() / MB
    with rig.terminal(SESSIONVIEW) as terminal:
        found["Start to list and transcript", "s"] = terminal.wait(screens.showing_session(""))
        rest(terminal)
        found["Viewer: peak memory", "MB"] = peak_mb(terminal.process.pid)
        found["Its helpers: peak memory", "MB"] = sum(map(peak_mb, descendants(terminal.process.pid)))
        terminal.press("/", "─ Search")
        found["The first search, for a rare word", "s"] = terminal.press(WORDS["prompt"], screens.has_results)
    return found


def run(data, usual_mb, runs):
    columns, sizes = [], []
    for size in usual_mb, 10 * usual_mb:
        with rig_on(generated(data, "reference", size / REFERENCE_MB)) as rig:
            rounds = [figures(rig) for _ in range(runs)]
            columns.append({key: median(each[key] for each in rounds) for key in rounds[0]})
            sizes.append(rig.bytes / MB)
    heading("Work", *(shown(size, "MB") for size in sizes), f"Growth, for {sizes[1] / sizes[0]:.1f}× the bytes")
    for name, unit in columns[0]:
        usual, tenfold = (column[name, unit] for column in columns)
        row(name, shown(usual, unit), shown(tenfold, unit), f"{tenfold / usual:.1f}×")
