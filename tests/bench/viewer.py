"""The targets for the viewer. Each is timed from a key to the arrival of the frame that shows its result."""

import json
import os
import random
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tests.bench import screens
from tests.bench.commands import SENTENCE
from tests.bench.processes import cpu_seconds, peak_mb, rest
from tests.bench.results import Peer, medians, note, p95, report, shown, times
from tests.bench.rig import FAST_RESUME
from tests.terminal import ESC, SESSIONVIEW

FAST_RESUME_SCREEN = FAST_RESUME, "--no-images", "--theme", "dark"
EMPTY_APP = sys.executable, "-P", Path(__file__).with_name("empty_app.py")
KEYS = 30
IDLE_SECONDS = 8
NOTHING = "agent:antigravity"
CTRL_K, CTRL_U, CTRL_W, LEFT, TAB = "\x0b", "\x15", "\x17", ESC + "[D", "\t"


class SearchBox(NamedTuple):
    """The keys that empty it, that go to the last word and that delete that, and the signs of its results."""

    clear: str
    approach: str
    delete: str
    has_none: Callable
    has_some: Callable


OUR_BOX = SearchBox(CTRL_U, LEFT * len(NOTHING), CTRL_K, screens.has_no_results, screens.has_results)
FAST_RESUME_BOX = SearchBox(CTRL_U, "", CTRL_W, re.compile(" 0 shown").search, re.compile(r"[1-9]\d* shown").search)


def _started(rig, argv, sign):
    with rig.terminal(*argv) as terminal:
        return terminal.wait(sign)


def _warm_fast_resume(rig):
    rig.run(FAST_RESUME, "--list", "--limit", "1")


def first(rig, runs):
    def cold():
        rig.cool()
        return _started(rig, [SESSIONVIEW], screens.position)

    (took,) = medians(runs, cold)
    report("First usable list, no index yet", took, must=1, goal=0.5)


def start(rig, runs):
    def has_list_and_transcript(text):
        return screens.position(text) and screens.showing_session("")(text)

    def theirs():
        return _started(rig, FAST_RESUME_SCREEN, FAST_RESUME_BOX.has_some)

    rig.warm()
    if FAST_RESUME:
        _warm_fast_resume(rig)
    ours = partial(_started, rig, [SESSIONVIEW], has_list_and_transcript)
    empty = partial(_started, rig, EMPTY_APP, "Nothing to read")
    took, empty_took, peer_took = medians(2 * runs - 1, ours, empty, FAST_RESUME and theirs)
    peer = Peer("empty app", empty_took)
    report("Start to list and transcript, index warm", took, peer=peer, must=times(1.5, peer), goal=times(1.2, peer))
    if FAST_RESUME:
        report("The same", took, peer=Peer("fast-resume", peer_took))


def _keystroke(terminal, words, box):
    """The key deletes a filter that lets nothing through, so no result on the screen can be left from before."""
    query = f"{words} {NOTHING}"
    terminal.press(box.clear + query + box.approach, lambda text: query in text and box.has_none(text))
    rest(terminal)
    return terminal.press(box.delete, box.has_some)


def keystroke(rig, runs):
    def timed(terminal, queries, box):
        return {words: median(_keystroke(terminal, words, box) for _ in range(runs)) for words in queries}

    topics = rig.old_word, SENTENCE
    literals = rig.old_word, "the"
    with rig.viewer() as terminal:
        terminal.press("/", "─ Search")
        ranked = timed(terminal, topics, OUR_BOX)
        terminal.send(TAB)
        literal = timed(terminal, literals, OUR_BOX)
    theirs = {}
    if FAST_RESUME:
        _warm_fast_resume(rig)
        with rig.terminal(*FAST_RESUME_SCREEN) as terminal:
            terminal.wait("refreshed")
            theirs = timed(terminal, {*topics, *literals}, FAST_RESUME_BOX)
    for kind, figures in ("ranked sessions", ranked), ("prompt hits", literal):
        for words, took in figures.items():
            peer = Peer("fast-resume", theirs.get(words, 0))
            report(f"Keystroke to {kind}: `{words}`", took, peer=peer, must=0.06, goal=times(0.5, peer))


def _reopened(terminal, session):
    """Leave a session for its neighbour and come back. Seconds to its end, and to its first turn."""
    terminal.press("2", "enter open")
    place = screens.position(terminal.text)
    away, back = "kj" if place > 1 else "jk"
    terminal.press(away, lambda text: screens.position(text) != place)
    rest(terminal)
    is_shown = screens.showing_session(session["title"])
    to_end = terminal.press(back, lambda text: screens.position(text) == place and is_shown(text))
    began = terminal.asked
    to_start = terminal.press("3g", lambda text: screens.turn(text) == 1)
    return to_end, to_start + terminal.asked - began


def opening(rig, runs):
    for session, size in rig.large_sessions:
        megabytes = shown(size / 1e6, "MB")
        with rig.viewer(session["id"]) as terminal:
            memory = peak_mb(terminal.process.pid)
            if " 1/1 ─╯╰" in terminal.text:
                note(f"The session of {megabytes} is alone in its list, so opening it is left out.")
            else:
                to_end, to_start = map(median, zip(*(_reopened(terminal, session) for _ in range(runs)), strict=True))
                report(f"Open a session of {megabytes}", to_end, must=0.15, goal=0.01)
                report(f"Reach all of the {megabytes}", to_start, must=2)
    report(f"Viewer's peak memory with the {megabytes} open", memory, must=200, goal=100, unit="MB")


def pages(rig, runs):
    """Each is the first of its kind in a new viewer, so its imports count. The targets are for the smaller session."""

    def opened(session):
        with rig.viewer(session["id"]) as terminal:
            figures = {"Overview: the turns": terminal.press("o", screens.has_overview)}
            figures["Overview: with the net change"] = terminal.wait(screens.has_whole_overview, 120)
        with rig.viewer(session["id"]) as terminal:
            figures["Net change"] = terminal.press("d", screens.has_changes, 120)
        return figures

    for place, (session, size) in enumerate(rig.large_sessions):
        rounds = [opened(session) for _ in range(1 if place else runs)]
        targets = {} if place else {"must": 0.3, "goal": 0.1}
        for name in rounds[0]:
            report(f"{name}, {shown(size / 1e6, 'MB')}", median(each[name] for each in rounds), **targets)
    with rig.viewer() as terminal:
        report("Dashboard", terminal.press("u", screens.has_dashboard))
        terminal.press(ESC, "quit")
        report("Details", terminal.press("i", "─ Details"))


def _stepped(terminal, key, view, going=lambda: True):
    """Seconds and bytes for each key, until `view` of the screen has changed."""
    steps = []
    while len(steps) < KEYS and going():
        before, sent = view(terminal.text), len(terminal.raw)
        took = terminal.press(key, lambda text, before=before: view(text) != before)
        time.sleep(0.03)
        terminal.settle(0)
        steps.append((took, len(terminal.raw) - sent))
    return steps


def _down_the_list(terminal, rig, going=lambda: True):
    last = min(len(rig.sessions) // 2, KEYS + 1)
    return _stepped(terminal, "j", screens.position, lambda: going() and screens.position(terminal.text) < last)


def keys(rig, runs):
    empty, in_list, in_transcript, indexing = [], [], [], []
    session, _ = rig.large_sessions[0]
    for _ in range(min(runs, 2)):
        with rig.terminal(*EMPTY_APP) as terminal:
            terminal.wait("Nothing to read")
            rest(terminal)
            empty += _stepped(terminal, "j", screens.position)
        rig.cool()
        with rig.terminal(SESSIONVIEW) as terminal:
            terminal.wait(screens.position)
            # The progress shows a moment after the list, unless a small history is indexed by then.
            with suppress(TimeoutError):
                terminal.wait(screens.is_indexing, timeout=1)
            indexing += _down_the_list(terminal, rig, lambda: screens.is_indexing(terminal.text))
        with rig.viewer() as terminal:
            in_list += _down_the_list(terminal, rig)
        with rig.viewer(session["id"]) as terminal:
            terminal.press("g", lambda text: screens.turn(text) == 1)
            in_transcript += _stepped(terminal, "j", screens.reader)
    places = {"the list": in_list, "the transcript": in_transcript, "the list while indexing": indexing}
    for place, steps in places.items():
        if steps:
            ours, theirs = (p95([took for took, _ in each]) for each in (steps, empty))
            report(f"Key to paint, p95: `j` in {place}", ours, peer=Peer("empty app", theirs), must=0.05, goal=0.016)
    if in_list:
        ours, theirs = (median(sent for _, sent in each) for each in (in_list, empty))
        report("Sent for a `j` in the list", ours, peer=Peer("empty app", theirs), unit="bytes")


def live(rig, runs):
    def pause(terminal):
        """An uneven one keeps the changes out of step with the viewer's timers."""
        time.sleep(random.uniform(0.3, 0.5))
        terminal.settle(0)

    def register(script, status):
        entry = {"pid": os.getpid(), "sessionId": script.id, "status": status, "waitingFor": "permission prompt"}
        rig.write(rig.extra / f"sessions/{os.getpid()}.json", json.dumps(entry))

    appends, statuses = [], []
    with rig.running_sessions(1) as (script,):
        register(script, "busy")
        with rig.viewer(script.id) as terminal:
            for number in range(runs * 2):
                pause(terminal)
                script.prompt("And now?").reply(f"Appended {number}.").save(rig.extra)
                appends.append(terminal.press("", f"Appended {number}."))
                pause(terminal)
                register(script, "busy" if number % 2 else "waiting")
                statuses.append(terminal.press("", " working" if number % 2 else " blocked"))
    report("Append to screen", median(appends), must=0.25, goal=0.05)
    report("A change of status to screen", median(statuses), must=0.25, goal=0.05)


def idle(rig, runs):
    with rig.viewer() as terminal:
        terminal.settle(1)
        sent, spent = len(terminal.raw), cpu_seconds(terminal.process.pid)
        time.sleep(IDLE_SECONDS)
        share = 100 * (cpu_seconds(terminal.process.pid) - spent) / IDLE_SECONDS
        report(f"Idle for {IDLE_SECONDS} s: sent", len(terminal.raw) - sent, must=0, unit="bytes")
        report(f"Idle for {IDLE_SECONDS} s: of a core, helpers included", share, must=1, unit="%")
