"""The viewer as a user has it, and sessions to look at."""

import base64
import io
import itertools
import json
import os
import re
import termios
import time
from pathlib import Path

from PIL import Image

from sessionview.demo.script import Script
from tests.terminal import ESC, SESSIONVIEW, Terminal, until

UP, DOWN, RIGHT, LEFT = (f"{ESC}[{letter}" for letter in "ABCD")
CTRL_C, CTRL_P, CTRL_U, CTRL_Z = "\x03", "\x10", "\x15", "\x1a"


class Screen(Terminal):
    def __init__(self, arguments=(), size=(140, 32), env=None, program=(SESSIONVIEW,), **options):
        super().__init__([*program, *map(str, arguments)], {**os.environ, **(env or {})}, size, **options)

    def pane(self, title):
        """The rows inside the frame with this title, without the cursor's bar and the scrollbar."""
        rows = self.text.split("\n")
        top, left = next((y, row.find(f"╭─ {title}")) for y, row in enumerate(rows) if f"╭─ {title}" in row)
        inside = itertools.takewhile(lambda row: row[left] != "╰", rows[top + 1 :])
        return "\n".join(row[left + 2 : rows[top].index("╮", left) - 1].rstrip() for row in inside).rstrip()

    def as_now(self):
        """A sign that the panes are again as they are now. The footer may be a frame behind them."""
        panes = self.text.rpartition("\n")[0]
        return lambda text: text.rpartition("\n")[0] == panes

    def sessions(self):
        """Each session's two rows in the list, without the headings between them."""
        rows = [row for row in self.pane("Sessions").split("\n") if not row.endswith("──")]
        return list(zip(rows[::2], rows[1::2], strict=True))

    def titles(self):
        return [first[2:].partition("  ")[0] for first, _ in self.sessions()]

    def copies(self, keys):
        """What these keys send to the terminal's clipboard."""
        before = len(self.raw)
        self.send(keys)
        found = until(lambda: re.search(rb"\x1b\]52;c;([^\a]*)\a", bytes(self.raw[before:])))
        return base64.b64decode(found[1]).decode()

    def place_of(self, text):
        return next((row.index(text) + 1, y) for y, row in enumerate(self.text.split("\n"), 1) if text in row)

    def clicking(self, text):
        x, y = self.place_of(text)
        return f"{ESC}[<0;{x};{y}M{ESC}[<0;{x};{y}m"


def is_restored(screen):
    """The line settings are as they were, and so is every mode that was switched."""
    modes = dict(re.findall(rb"\x1b\[\?(\d+)([hl])", bytes(screen.raw)))
    left_on = {mode for mode, state in modes.items() if state == b"h"}
    return termios.tcgetattr(screen.fd) == screen.first_settings and b"1049" in modes and left_on <= {b"25", b"7"}


def resumed(screen):
    """The last argument of the stand-in agent, once the viewer has become it."""
    screen.wait("stand-in started")
    return (Path.home() / "claude-was-run").read_text().split()[-1]


def without(sign):
    return lambda text: sign not in text


def showing(*signs):
    return lambda text: all(sign in text for sign in signs)


def session(title, project="blog", days_ago=1, **options):
    """Its directory exists."""
    directory = Path.home() / "code" / project
    directory.mkdir(parents=True, exist_ok=True)
    start = time.time() // 1 - days_ago * 86400 - 3600
    return Script(str(directory), start=start, **options).title(title)


def long_session(title="Long talk", turns=40, **options):
    script = session(title, **options)
    for turn in range(1, turns + 1):
        script.prompt(f"Question {turn}?").reply(f"Answer {turn}.")
    return script


def running(root, script, status="busy"):
    """Enter a session in Claude Code's register, under this process."""
    (root / "sessions").mkdir(exist_ok=True)
    entry = {"pid": os.getpid(), "sessionId": script.id, "cwd": script.cwd, "status": status}
    (root / f"sessions/{os.getpid()}.json").write_text(json.dumps(entry))


def png(size=(64, 32)):
    Image.new("RGB", size, "teal").save(data := io.BytesIO(), "png")
    return data.getvalue()
