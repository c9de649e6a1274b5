"""Runs a program in a pty and reads its screen, for the tests, the benchmark and the screenshots."""

import fcntl
import os
import re
import select
import signal
import subprocess
import sys
import termios
import threading
import time
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue

import pyte

SESSIONVIEW = Path(sys.executable).with_name("sessionview")
ESC, ENTER = "\x1b", "\r"
PATIENCE = float(os.environ.get("SESSIONVIEW_PATIENCE", 30))
"""Seconds after which a condition is taken never to hold."""

# Told that the terminal has synchronised output, a program marks where each frame begins and ends.
_FRAME_BEGINS, _FRAME_ENDS = b"\x1b[?2026h", b"\x1b[?2026l"
_ANSWERS = {b"\x1b[?2026$p": "\x1b[?2026;2$y", b"\x1b[c": "\x1b[?62c", b"\x1b[6n": "\x1b[1;1R"}
_UNKNOWN_TO_PYTE = rb"\x1b\[[<>=][\d;]*[a-z]|\x1b\[\?[\d;]*[mnu]"
_STYLES = rb"|\x1b\[[\d;]*m"


class Terminal:
    """A thread notes when output arrives. pyte, which is slow, sees it only afterwards."""

    def __init__(self, argv, env, size=(160, 45), cwd=None, screen=None, controlling=True):
        """Styles are kept only on a `screen` that is passed in. A pty that is not `controlling` sends no SIGHUP."""
        self.screen = screen or pyte.Screen(*size)
        self.raw = bytearray()
        self._stream = pyte.ByteStream(self.screen)
        self._ignored = re.compile(_UNKNOWN_TO_PYTE + (b"" if screen else _STYLES))
        self._frames, self._connected = SimpleQueue(), True
        self.fd, far_end = os.openpty()
        self.resize(*size)
        self.first_settings = termios.tcgetattr(self.fd)
        self.process = subprocess.Popen(
            argv,
            stdin=far_end,
            stdout=far_end,
            stderr=far_end,
            cwd=cwd,
            env={"TERM": "xterm-256color", "COLORTERM": "truecolor", **env},
            start_new_session=True,
            preexec_fn=(lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)) if controlling else None,
        )
        self.asked = self._drawn = time.monotonic()
        os.close(far_end)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        frame = b""
        with suppress(OSError):
            while self._connected:
                if not select.select([self.fd], [], [], 0.02)[0]:
                    continue
                if not (data := os.read(self.fd, 1 << 16)):
                    break
                arrived = time.monotonic()
                self.raw += data
                frame += data
                for question, answer in _ANSWERS.items():
                    if question in data:
                        os.write(self.fd, answer.encode())
                *whole, frame = frame.split(_FRAME_ENDS)
                if frame and _FRAME_BEGINS not in frame and not re.search(rb"\x1b(\[[ -?]*)?\Z", frame):
                    whole, frame = [*whole, frame], b""
                for part in whole:
                    self._frames.put((arrived, part))

    def _draw(self, patience):
        """Put the next frame on the screen. Returns whether there was one."""
        try:
            self._drawn, frame = self._frames.get(timeout=patience)
        except Empty:
            return False
        self._stream.feed(self._ignored.sub(b"", frame))
        return True

    @property
    def text(self):
        rows, columns = self.screen.buffer, range(self.screen.columns)
        return "\n".join("".join([rows[y][x].data for x in columns]).rstrip() for y in range(self.screen.lines))

    def wait(self, sign, timeout=PATIENCE):
        """Seconds from the last input until the screen shows a text, matches a pattern or passes a test."""
        shows = sign if callable(sign) else sign.search if isinstance(sign, re.Pattern) else lambda text: sign in text
        deadline = time.monotonic() + timeout
        while not shows(self.text):
            while True:
                reading = self._reader.is_alive()
                if time.monotonic() < deadline and self._draw(0.05):
                    break
                if not reading or time.monotonic() > deadline:
                    raise TimeoutError(f"the screen never showed {sign!r}:\n{self.text}")
        return self._drawn - self.asked

    def settle(self, quiet=0.3):
        """Draw until nothing has come for a while."""
        while self._draw(quiet):
            pass

    def send(self, keys):
        self.asked = time.monotonic()
        os.write(self.fd, keys.encode())

    def press(self, keys, sign, timeout=PATIENCE):
        self.send(keys)
        return self.wait(sign, timeout)

    def resize(self, columns, lines):
        self.screen.resize(lines, columns)
        self.asked = time.monotonic()
        termios.tcsetwinsize(self.fd, (lines, columns))

    def finish(self, timeout=PATIENCE):
        """The exit status, once everything that the program wrote is on the screen."""
        status = self.process.wait(timeout)
        self._reader.join(timeout)
        self.settle(0)
        return status

    def hang_up(self):
        if self._connected:
            self._connected = False
            self._reader.join()
            os.close(self.fd)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            for pid in [self.process.pid, *descendants(self.process.pid)]:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            self.process.wait()
        self.hang_up()


def status_of(pid):
    """The fields of /proc/PID/stat from the state onwards, or none if the process has ended."""
    with suppress(OSError):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return fields if fields[0] != "Z" else []
    return []


def descendants(pid):
    parents = {int(path.name): status_of(path.name)[1:2] for path in Path("/proc").glob("[0-9]*")}
    family = [pid]
    for member in family:
        family += [child for child, parent in parents.items() if parent == [str(member)]]
    return family[1:]


def until(holds, timeout=PATIENCE, pause=0.01):
    """The first true value of a test of something other than the screen."""
    deadline = time.monotonic() + timeout
    while not (value := holds()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{holds} never held")
        time.sleep(pause)
    return value
