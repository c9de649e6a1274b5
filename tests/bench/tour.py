"""Everything else that a user can do, on histories of awkward shapes: time to the result, and the longest hold."""

import itertools
import json
import re
import shutil
import sys
import threading
import time
from collections import defaultdict
from contextlib import contextmanager, nullcontext
from pathlib import Path
from statistics import median

from tests.bench import generate, screens
from tests.bench.histories import generated
from tests.bench.results import heading, row, shown
from tests.bench.rig import rig_on
from tests.terminal import ENTER, ESC, until

SHAPES = [*generate.SHAPES, "growing"]
LONGEST_HOLD = 0.1
REPEATS, REPEAT_SECONDS = 45, 1 / 30
STAR_MESSAGE = re.compile(r"Starred|Star removed")
LEFT = ESC + "[D"


class Tour:
    def __init__(self, rig):
        self.rig = rig
        self.log = rig.write("holds", "")
        self.manifest = json.loads((rig.folder / ".claude/manifest.json").read_text())
        self.figures = defaultdict(list)

    def launch(self, *arguments):
        return self.rig.terminal(sys.executable, "-P", Path(__file__).with_name("watched.py"), self.log, *arguments)

    def record(self, name, began, took):
        """Work that goes on just after the result is counted too."""
        time.sleep(0.15)
        beats = [map(float, line.split()) for line in self.log.read_text().splitlines()]
        self.figures[name].append((took, max((held for when, held in beats if when > began), default=0)))

    def step(self, terminal, name, keys, sign):
        terminal.settle(0)
        took = terminal.press(keys, sign, timeout=120)
        self.record(name, terminal.asked, took)

    def walk(self, *arguments):
        self.rig.warm()
        with self.launch(*arguments) as terminal:
            took = terminal.wait(screens.turn, timeout=120)
            self.record("Start, until all of the session is read", terminal.asked, took)
            for part in self.read, self.resize, self.look_up, self.take_out, self.hold_keys:
                part(terminal)

    def read(self, terminal):
        self.step(terminal, "`g`", "3g", " turn 1/")
        before = screens.reader(terminal.text)
        self.step(terminal, "Open all folds", "xt", lambda text: screens.reader(text) != before)
        self.step(terminal, "`G`", "G", re.compile(r" turn ([\d,]+)/\1 "))
        terminal.press("g", " turn 1/")

    def resize(self, terminal):
        for columns, lines in (100, 30), (160, 45):
            terminal.settle(0)
            terminal.resize(columns, lines)
            took = terminal.wait(re.compile(rf"^╰.{{{columns - 2}}}╯\n.*quit.*\Z", re.MULTILINE))
            self.record(f"Resize to {columns}x{lines}", terminal.asked, took)

    def hold_keys(self, terminal):
        """The result is how long a key pressed straight afterwards takes, which shows whether they queued up."""
        for pane, keys in ("transcript", "3g"), ("list", "1g2g"), ("tree", "1g"):
            terminal.press(keys, lambda text: not STAR_MESSAGE.search(text))
            began = terminal.asked
            for _ in range(REPEATS):
                time.sleep(REPEAT_SECONDS)
                terminal.send("j")
            self.record(f"Hold `j` in the {pane}", began, terminal.press("s", STAR_MESSAGE))

    def look_up(self, terminal):
        self.step(terminal, "`f`, all matches counted", "fthe", re.compile(r"find the +([\d,]+ of [\d,]+|no match)"))
        terminal.press(ESC, "y copy")
        self.step(terminal, "`o`", "o", screens.has_overview)
        terminal.wait(screens.has_whole_overview, timeout=120)
        terminal.press(ESC, "y copy")
        self.step(terminal, "`d`", "d", screens.has_changes)
        if "Changes · 0 files" not in terminal.text:
            self.step(terminal, "File history", "H", screens.has_results)
            terminal.press(ESC, lambda text: "─ Search" not in text)
        terminal.press("d", "y copy")
        self.step(terminal, "`/`, ranked sessions", "/the file", screens.has_results)
        terminal.press(ESC, "y copy")
        self.step(terminal, "Dashboard", "u", screens.has_dashboard)
        # The last key waits for the report, and its effect shows even where all periods hold the same.
        self.step(terminal, "Dashboard, round the four periods", LEFT * 4 + "t", "Tokens by")
        terminal.press(ESC, "quit")

    def take_out(self, terminal):
        self.step(terminal, "Export as Markdown", "e" + ENTER * 2, "Saved ~/")
        data = self.rig.home / ".local/share/sessionview"
        files = self.manifest["totals"]["files"]
        terminal.press("A", "The archive is on")
        until(lambda: len(list(data.glob("archive/**/*.jsonl"))) >= files, timeout=120, pause=0.25)
        self.record("Archive everything", terminal.asked, time.monotonic() - terminal.asked)

    def leave_while_indexing(self):
        self.rig.cool()
        with self.launch() as terminal:
            terminal.wait("indexing")
            terminal.send("q")
            until(lambda: terminal.process.poll() == 0, pause=0.001)
            self.record("Quit while indexing", terminal.asked, time.monotonic() - terminal.asked)
        self.rig.cool()
        with self.launch() as terminal:
            terminal.wait(screens.showing_session(""))
            # The session's directory does not exist, so the viewer asks first.
            self.step(terminal, "Resume as soon as a session shows", "ry", "stand-in started")


@contextmanager
def growing(rig):
    """Ten sessions that each gain a turn five times a second. Gives the id of one."""
    stop = threading.Event()

    def grow():
        for script in itertools.cycle(scripts):
            if stop.wait(0.02):
                return
            script.prompt("Run the tests.").bash("pytest", "ok\n" * 200).edit("app.py", "old\n", "new\n")
            script.reply("They pass.").save(rig.extra)

    with rig.running_sessions(10) as scripts:
        thread = threading.Thread(target=grow)
        thread.start()
        try:
            time.sleep(2)
            yield scripts[0].id
        finally:
            stop.set()
            thread.join()


def _hold(seconds):
    if seconds > LONGEST_HOLD:
        return f"**{shown(seconds)}**"
    return shown(seconds) if seconds else "< 10 ms"


def run(data, shapes, runs):
    for shape in shapes or SHAPES:
        with rig_on(generated(data, "reference" if shape == "growing" else shape)) as rig:
            tour = Tour(rig)
            session = tour.manifest.get("huge", tour.manifest["newest"])["id"]
            for _ in range(runs):
                shutil.rmtree(rig.home / ".local", ignore_errors=True)
                with growing(rig) if shape == "growing" else nullcontext(session) as followed:
                    tour.leave_while_indexing()
                    tour.walk(followed)
        print(f"### {shape}\n")
        heading("Action", "Result", "Longest hold")
        for name, figures in tour.figures.items():
            took, held = map(median, zip(*figures, strict=True))
            row(name, shown(took), _hold(held))
        print()
