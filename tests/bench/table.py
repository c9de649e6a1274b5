"""The speed targets on the reference history, with the peers taking turns in the same run."""

import json
import random
import re
import shutil
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median

from tests.bench.rig import cpu_seconds, heading, p95, peak_mb, position, rest, rig_for, row, shown, transcript
from tests.terminal import SESSIONVIEW

FAST_RESUME = shutil.which("fr", path=SESSIONVIEW.parent) or shutil.which("fr")
FAST_RESUME_SCREEN = FAST_RESUME, "--no-images", "--theme", "dark"
RIPGREP = shutil.which("rg")
EMPTY_APP = sys.executable, "-P", Path(__file__).with_name("empty_app.py")
KEYS, IDLE_SECONDS = 30, 10
ABSENT = "kubernetes", "ERR_SSL_PROTO", "src/api.ts", "useEffect", "flasks"
NOTHING, DELETE_WORD = "agent:codex", "\x17"


class Times(float):
    """A target that is a multiple of the peer's figure."""


def report(work, ours, must=None, goal=None, peer="", theirs=None, unit="s"):
    def verdict(target):
        if isinstance(target, Times):
            return f"{target:g}× " + ("no peer" if not theirs else "met" if ours <= target * theirs else "**missed**")
        return "" if target is None else f"{shown(target, unit)} " + ("met" if ours <= target else "**missed**")

    compared = (f"{peer} {shown(theirs, unit)}", f"{ours / theirs:.2f}×") if theirs else ("", "")
    row(work, shown(ours, unit), *compared, verdict(must), verdict(goal))


def medians(runs, *measures):
    """They take turns, so that a busy spell falls on all alike. One that is None is a missing peer."""
    rounds = [[measure() if measure else 0 for measure in measures] for _ in range(runs)]
    return [median(values) for values in zip(*rounds, strict=True)]


def started(rig, argv, sign):
    with rig.terminal(*argv) as terminal:
        return terminal.wait(sign)


def fast_resume_list(rig):
    return rig.timed(FAST_RESUME, "--list", "--limit", "1", expect=rig.manifest["newest"]["id"])


def index(rig, runs):
    def peer():
        shutil.rmtree(rig.home / ".cache/fast-resume", ignore_errors=True)
        return fast_resume_list(rig)

    ours, theirs = medians(runs, rig.index, FAST_RESUME and peer)
    report("Index from nothing", ours, Times(1.25), Times(0.5), "fast-resume", theirs)


def first(rig, runs):
    def cold():
        rig.cool()
        return started(rig, [SESSIONVIEW], position)

    report("First usable list, no index yet", *medians(runs, cold), 1, 0.6)


def start(rig, runs):
    def warm():
        rig.warm()
        return started(rig, [SESSIONVIEW], lambda text: position(text) and rig.phrase in text)

    def peer():
        fast_resume_list(rig)
        return started(rig, FAST_RESUME_SCREEN, lambda text: rig.manifest["newest"]["title"] in text and "quit" in text)

    ours, empty, theirs = medians(runs, warm, lambda: started(rig, EMPTY_APP, "Nothing to read"), FAST_RESUME and peer)
    report("Start to list and transcript, index warm", ours, Times(1.5), Times(1.2), "empty app", empty)
    if theirs:
        report("The same", ours, peer="fast-resume", theirs=theirs)


def hits(rig, runs):
    """The key deletes a filter that lets nothing through, so no hit on the screen can be left from before."""

    def keystroke(terminal, word, nothing, something):
        terminal.press(f"\x15{word} {NOTHING}", lambda text: f"{word} {NOTHING}" in text and nothing in text)
        rest(terminal)
        return terminal.press(DELETE_WORD, re.compile(something))

    rare = rig.manifest["words"]["prompt"]["word"]
    for kind, word in ("a rare word", rare), ("two letters", "os"), ("a word that is everywhere", "the"):
        with rig.viewer() as terminal:
            terminal.send("/")
            ours, theirs = median(keystroke(terminal, word, "No match", r"─ 1 of \d") for _ in range(runs)), None
        if FAST_RESUME:
            fast_resume_list(rig)
            with rig.terminal(*FAST_RESUME_SCREEN) as terminal:
                terminal.wait("refreshed")
                theirs = median(keystroke(terminal, word, " 0 shown", r"[1-9]\d* shown") for _ in range(runs))
        report(f"Keystroke to prompt hits: {kind}", ours, 0.06, 0.03, "fast-resume", theirs)


def search(rig, runs):
    """Beside a common word, ripgrep looks for the planted one, since `-l` would read only the start of each file."""
    rare = rig.manifest["words"]["output"]

    def ripgrep(word, expect):
        return RIPGREP and (lambda: rig.timed(RIPGREP, "-ilF", word, rig.root / "projects", expect=expect))

    def ours(*query, expect=lambda output: output.count("\n") == 50):
        rig.warm()
        return rig.timed(SESSIONVIEW, "search", "--in", "all", *query, expect=expect)

    *figures, theirs = medians(
        runs,
        lambda: ours(rare["word"], expect=rare["id"][:8]),
        lambda: ours("os", "--limit", "50"),
        lambda: ours("the", "--limit", "50"),
        ripgrep(rare["word"], rare["id"]),
    )
    kinds = "a rare word", "two letters, `--limit 50`", "a word that is everywhere, `--limit 50`"
    for kind, figure in zip(kinds, figures, strict=True):
        report(f"`search --in all`: {kind}", figure, Times(2.5), Times(1), "`rg -il`, rare word", theirs)
    for word in ABSENT:
        figure, theirs = medians(runs, partial(ours, word, expect="".__eq__), ripgrep(word, ""))
        report(f"`search --in all`: `{word}`, which is nowhere", figure, Times(2.5), Times(1), "`rg -il`", theirs)


def opened(rig, role):
    """One `j` from the session above: seconds to its end and to its first turn, and the viewer's peak memory."""
    wanted = rig.manifest[role]
    sessions = [json.loads(line) for line in rig.run(SESSIONVIEW, "list", "--json").splitlines()]
    at = next(at for at, session in enumerate(sessions) if session["id"] == wanted["id"])
    above = next(session for session in reversed(sessions[:at]) if session["cwd"] == sessions[at]["cwd"])
    with rig.viewer(above["id"]) as terminal:
        terminal.press("2", "enter open")
        rest(terminal)
        end = terminal.press("j", wanted["phrase"])
        began = terminal.asked
        whole = terminal.press("3g", "─ turn 1/") + terminal.asked - began
        return end, whole, peak_mb(terminal.process.pid)


def opening(rig, runs):
    for role in "large", "huge":
        end, whole, memory = map(median, zip(*(opened(rig, role) for _ in range(runs)), strict=True))
        size = shown(rig.manifest[role]["bytes"] / 1e6, "MB")
        report(f"Open a session of {size}", end, 0.15, 0.05)
        report(f"Reach all of the {size}", whole, 2)
    report(f"Viewer's peak memory with the {size} open", memory, 200, 120, unit="MB")


def stepped(terminal, key, view, going=lambda: True):
    """Seconds and bytes for each key, until `view` of the screen has changed."""
    steps = []
    while len(steps) < KEYS and going():
        before, sent = view(terminal.text), len(terminal.raw)
        took = terminal.press(key, lambda text, before=before: view(text) != before)
        time.sleep(0.05)
        terminal.settle(0)
        steps.append((took, len(terminal.raw) - sent))
    return steps


def keys(rig, runs):
    empty, in_list, in_transcript, indexing = [], [], [], []
    for _ in range(runs):
        with rig.terminal(*EMPTY_APP) as terminal:
            terminal.wait("Nothing to read")
            rest(terminal)
            empty += stepped(terminal, "j", position)
        rig.cool()
        with rig.terminal(SESSIONVIEW) as terminal:
            terminal.wait(position)
            indexing += stepped(terminal, "j", position, lambda: "indexing" in terminal.text.rpartition("\n")[2])
        with rig.viewer() as terminal:
            in_list += stepped(terminal, "j", position)
            terminal.press("g3g", lambda text: position(text) == 1 and "─ turn 1/" in text)
            rest(terminal)
            in_transcript += stepped(terminal, "j", transcript)
    places = {"the list": in_list, "the transcript": in_transcript, "the list while indexing": indexing}
    for place, steps in places.items():
        ours, theirs = (p95([took for took, _ in each]) for each in (steps, empty))
        report(f"Key to paint, p95: `j` in {place}", ours, 0.05, 0.03, "empty app", theirs)
    for place, steps in list(places.items())[:2]:
        ours, theirs = (median(sent for _, sent in each) for each in (steps, empty))
        report(f"Sent per keystroke: `j` in {place}", ours, peer="empty app", theirs=theirs, unit="bytes")


def append(rig, runs):
    times = []
    with rig.running_sessions(1) as (script,), rig.viewer() as terminal:
        for number in range(runs * 4):
            # An uneven pause keeps the appends out of step with the viewer's timers.
            time.sleep(random.uniform(0.3, 0.6))
            terminal.settle(0)
            script.prompt("And now?").reply(f"Appended {number}.").save(rig.extra)
            times.append(terminal.press("", f"Appended {number}."))
    report("Append to screen", median(times), 0.25, 0.1)


def stats(rig, runs):
    def ours():
        rig.warm()
        return rig.timed(SESSIONVIEW, "stats", expect="$")

    report("`stats`, rates cached", *medians(runs, ours), 0.35, 0.15)


def cache(rig, runs):
    rig.index()
    report("Cache on disk, of the history", 100 * rig.cache_bytes() / rig.manifest["totals"]["bytes"], 10, 7, unit="%")


def idle(rig, runs):
    with rig.viewer() as terminal:
        terminal.settle(1)
        sent, spent = len(terminal.raw), cpu_seconds(terminal.process.pid)
        time.sleep(IDLE_SECONDS)
        share = 100 * (cpu_seconds(terminal.process.pid) - spent) / IDLE_SECONDS
        report(f"Idle for {IDLE_SECONDS} s: sent", len(terminal.raw) - sent, 0, unit="bytes")
        report(f"Idle for {IDLE_SECONDS} s: of a core, helpers included", share, 1, unit="%")


ROWS = {
    measure.__name__: measure
    for measure in (index, first, start, hits, search, opening, keys, append, stats, cache, idle)
}


def run(data, names, runs):
    for name, path in ("fast-resume", FAST_RESUME), ("ripgrep", RIPGREP):
        if not path:
            print(f"{name} is not installed, and is left out.\n")
    with rig_for(data, "reference") as rig:
        heading("Work", "sessionview", "Peer", "Ratio", "Must", "Goal")
        for name in names or ROWS:
            ROWS[name](rig, runs)
