"""A history behind a scratch home, and the ways to run programs on it."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sessionview.demo.script import Script
from tests.bench.generate import MB
from tests.terminal import SESSIONVIEW, Terminal, descendants, status_of, until

POSITION = re.compile(r"Sessions[^╮]*? ([\d,]+)/[\d,]+ ")


class Rig:
    """The history is only ever read. Whatever grows is in a second root, `extra`."""

    def __init__(self, root, home):
        self.root, self.home, self.extra = root, home, home / "extra"
        self.manifest = json.loads((root / "manifest.json").read_text())
        self.phrase = self.manifest["newest"]["phrase"]
        self.cache = home / ".cache/sessionview"
        self.env = {"HOME": str(home), "PATH": f"{home}/bin:/usr/bin:/bin", "LANG": "C.UTF-8", "TZ": "UTC"}
        # A long retention keeps the offer to archive off the screen.
        self.write(".claude/settings.json", '{"cleanupPeriodDays": 36500}')
        self.write("bin/claude", "#!/bin/sh\necho stand-in started\n").chmod(0o755)
        (home / ".claude/projects").symlink_to(root / "projects")

    def write(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def run(self, *argv):
        done = subprocess.run(argv, env=self.env, cwd=self.home, capture_output=True, text=True)
        assert not done.returncode or (done.returncode, done.stderr) == (1, ""), done
        return done.stdout

    def timed(self, *argv, expect):
        began = time.monotonic()
        output = self.run(*argv)
        took = time.monotonic() - began
        assert expect(output) if callable(expect) else expect in output, f"{argv} answered {output[:500]!r}"
        return took

    def cool(self):
        shutil.rmtree(self.cache, ignore_errors=True)

    def warm(self):
        """Needed before every warm measurement, since any edit to the source starts a new index."""
        self.run(SESSIONVIEW, "list", "--limit", "1")

    def index(self):
        self.cool()
        return self.timed(SESSIONVIEW, "list", "--limit", "1", expect=self.manifest["newest"]["id"][:8])

    def cache_bytes(self):
        return sum(path.stat().st_size for path in self.cache.rglob("*"))

    def terminal(self, *argv):
        return Terminal(argv, self.env, cwd=self.home)

    @contextmanager
    def viewer(self, *arguments):
        """On a warm index, once it has drawn a transcript and all its processes have come to rest."""
        self.warm()
        with self.terminal(SESSIONVIEW, *arguments) as terminal:
            terminal.wait("─ turn ")
            rest(terminal)
            yield terminal

    @contextmanager
    def running_sessions(self, count):
        """Scripts of sessions that are newer than all others, to be saved to `extra` as they grow."""
        scripts = [Script(f"/home/ada/live/app-{number}", start=time.time() - 600) for number in range(count)]
        for script in scripts:
            script.prompt("Keep going.").reply(self.phrase).save(self.extra)
        settings = self.write(".config/sessionview/config.toml", f"roots = [{json.dumps(str(self.extra))}]")
        try:
            yield scripts
        finally:
            settings.unlink()
            shutil.rmtree(self.extra)


@contextmanager
def rig_for(data, shape, scale=1.0):
    root = data.resolve() / (shape if scale == 1 else f"{shape}-{scale:.3g}")
    if not (root / "manifest.json").exists():
        note(f"Generating {root}")
        command = [sys.executable, "-m", "tests.bench.generate", root, "--shape", shape, "--scale", str(scale)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    for path in root.rglob("*.jsonl"):
        path.read_bytes()  # into the page cache
    with TemporaryDirectory(prefix="sessionview-bench-") as home:
        yield Rig(root, Path(home))


def note(text):
    print(text, file=sys.stderr, flush=True)


def position(text):
    """Of the cursor in the session list."""
    return int(found[1].replace(",", "")) if (found := POSITION.search(text)) else 0


def transcript(text):
    """The rows of the rightmost pane, below its heading."""
    return [row.rpartition("││")[2] for row in text.split("\n")[2:-2]]


def cpu_seconds(pid):
    """Of a process and all that it started."""
    ticks = sum(int(field) for member in [pid, *descendants(pid)] for field in status_of(member)[11:15])
    return ticks / os.sysconf("SC_CLK_TCK")


def peak_mb(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / MB


def rest(terminal):
    def is_resting():
        before = cpu_seconds(terminal.process.pid)
        time.sleep(0.2)
        terminal.settle(0)
        return cpu_seconds(terminal.process.pid) - before < 0.025

    until(is_resting, timeout=120)


def p95(values):
    return sorted(values)[round(0.95 * (len(values) - 1))]


def shown(value, unit="s"):
    if unit == "s":
        return f"{value:.2f} s" if value >= 1 else f"{value * 1000:.0f} ms"
    return f"{value:.1f}%" if unit == "%" else f"{value:,.0f} {unit}"


def heading(*columns):
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)
