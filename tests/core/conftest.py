import time
from typing import NamedTuple

import pytest

from sessionview import config
from sessionview.cli import run
from sessionview.demo.script import Script
from tests.core.support import json_lines

PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(90))


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def rows(self):
        assert (self.code, self.err) == (0, "")
        return json_lines(self.out)

    @property
    def complaint(self):
        assert (self.code, self.out) == (2, "")
        assert self.err.startswith("sessionview: ") and self.err.count("\n") == 1
        return self.err


@pytest.fixture
def cli(capsys):
    return lambda *arguments: Outcome(run(list(map(str, arguments))), *capsys.readouterr())


@pytest.fixture
def settings():
    def write(text):
        config.settings_file().parent.mkdir(parents=True, exist_ok=True)
        config.settings_file().write_text(text)

    return write


@pytest.fixture
def zone(monkeypatch):
    def move_to(rule):
        monkeypatch.setenv("TZ", rule)
        time.tzset()

    return move_to


@pytest.fixture
def story():
    """A session with one of everything, which has just ended."""
    script = Script(id="5e551011-0000-4000-a000-000000000001", start=time.time() // 1 - 3600)
    script.command("/model opus", "Set model to \x1b[1mOpus\x1b[22m")
    script.prompt('Why is "Café" mangled in C:\\posts? 连接 🍵', PNG).think("The slug drops accents.")
    first, second = script.call("Grep", {"pattern": "slugify"}), script.call("Bash", {"command": "pytest -q"})
    script.queued("Check the feed too").result(second, "\x1b[32m12 pas\x1b[0msed").result(first, "src/slug.py")
    script.edit("src/slug.py", "a\nlower()\nz\n", "a\nnormalize()\nz\n").reply("Fixed.").title("Accented slugs")
    kept = script.tip
    script.prompt("Delete the tests").bash("rm -r tests", "Permission denied", failed=True).reply("Refused.")
    script.tip = kept
    script.prompt("Review it instead")
    script.report(script.agent("Review", "Read the change").read("src/slug.py", "normalize()"), "Seems fine.")
    script.persisted("cat build.log", "noise\n" * 400 + "linker exploded").compact("Slugs were mended.")
    return script.prompt("Release it").bash("git commit -m Slugs", "1 file changed").reply("Released.")
