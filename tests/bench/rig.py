"""A history behind a scratch home, and the ways to run programs on it."""

import json
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from sessionview.demo.script import Script
from tests.bench import screens
from tests.bench.histories import stores
from tests.bench.processes import rest
from tests.terminal import SESSIONVIEW, Terminal

FAST_RESUME = shutil.which("fr", path=SESSIONVIEW.parent) or shutil.which("fr")
RIPGREP = shutil.which("rg")
LARGE_BYTES = 9_000_000


class Rig:
    """The history is only ever read. Whatever grows is in a second root, `extra`."""

    def __init__(self, folder, home):
        self.folder = folder
        self.home = home
        self.extra = home / "extra"
        self.cache = home / ".cache/sessionview"
        self.env = {"HOME": str(home), "PATH": f"{home}/bin:/usr/bin:/bin", "LANG": "C.UTF-8", "TZ": "UTC"}
        # A long retention keeps the offer to archive off the screen.
        self.write(".claude/settings.json", '{"cleanupPeriodDays": 36500}')
        self.write("bin/claude", "#!/bin/sh\necho stand-in started\n").chmod(0o755)
        self.stores = stores(folder)
        for place, path in self.stores.items():
            (home / place).parent.mkdir(parents=True, exist_ok=True)
            (home / place).symlink_to(path)

    @cached_property
    def files(self):
        return [file for path in self.stores.values() for file in [path, *path.rglob("*")] if file.is_file()]

    @cached_property
    def bytes(self):
        return sum(file.stat().st_size for file in self.files)

    @cached_property
    def sessions(self):
        """As `list --json` gives them, newest first."""
        return self.objects("list", "--json")

    @cached_property
    def large_sessions(self):
        """The one nearest to 9 MB and the largest, if that is another, each with the size of its main file."""
        in_files = [session for session in self.sessions if Path(session["path"]).is_file()]
        sizes = [(session, Path(session["path"]).stat().st_size) for session in in_files]
        sizes = sizes or [(session, session["bytes"]) for session in self.sessions]
        large = min(sizes, key=lambda pair: abs(pair[1] - LARGE_BYTES))
        largest = max(sizes, key=lambda pair: pair[1])
        return [large] if large is largest else [large, largest]

    @cached_property
    def old_word(self):
        """A word that the history is sure to hold: the longest in its oldest titles."""
        titles = " ".join(session["title"] for session in self.sessions[-5:])
        return max(re.findall("[a-z]+", titles.lower()), key=len, default="e")

    def write(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def attempt(self, *argv):
        return subprocess.run(argv, env=self.env, cwd=self.home, capture_output=True, errors="replace")

    def run(self, *argv):
        """The output of a command that succeeds, or finds nothing."""
        done = self.attempt(*argv)
        assert not done.returncode or (done.returncode, done.stderr) == (1, ""), done
        return done.stdout

    def objects(self, *arguments):
        return [json.loads(line) for line in self.run(SESSIONVIEW, *arguments).split("\n") if line]

    def timed(self, *argv, expect=""):
        """Seconds for a whole process, whose output must hold `expect`."""
        began = time.monotonic()
        output = self.run(*argv)
        took = time.monotonic() - began
        assert expect in output, f"{argv} answered {output[:500]!r}"
        return took

    def cool(self):
        shutil.rmtree(self.cache, ignore_errors=True)

    def warm(self):
        self.run(SESSIONVIEW, "list", "--limit", "1")

    def cache_bytes(self):
        return sum(path.stat().st_size for path in self.cache.rglob("*"))

    def terminal(self, *argv):
        return Terminal(argv, self.env, cwd=self.home)

    @contextmanager
    def viewer(self, *arguments):
        """On a warm index, once it has drawn a transcript and all its processes have come to rest."""
        self.warm()
        with self.terminal(SESSIONVIEW, *arguments) as terminal:
            terminal.wait(screens.turn)
            rest(terminal)
            yield terminal

    @contextmanager
    def running_sessions(self, count):
        """Scripts of sessions that are newer than all others, to be saved to `extra` as they grow."""
        scripts = [Script(f"/home/ada/live/app-{number}", start=time.time() - 600) for number in range(count)]
        for script in scripts:
            script.prompt("Keep going.").reply("Going on.").save(self.extra)
        settings = self.write(".config/sessionview/config.toml", f"roots = [{json.dumps(str(self.extra))}]")
        try:
            yield scripts
        finally:
            settings.unlink()
            shutil.rmtree(self.extra)


@contextmanager
def rig_on(folder):
    with TemporaryDirectory(prefix="sessionview-bench-") as home:
        rig = Rig(folder, Path(home))
        for file in rig.files:
            file.read_bytes()  # into the page cache
        yield rig
