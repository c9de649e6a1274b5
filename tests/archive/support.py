import os
import time

from sessionview import archive
from sessionview.demo.script import Script
from sessionview.history import History
from tests.conftest import indexed

DAY = 86400


def story(days_ago=0.0, **options):
    """A session with a subagent and a persisted output."""
    script = Script(start=time.time() - days_ago * DAY - 600, **options).prompt("Why is the build slow?")
    script.report(script.agent("Profile it", "Find the slow step.").bash("make -n", "cc all.c"), "It is the linker.")
    return script.persisted("make", "compiling\n" * 5000 + "the very end").reply("The linker.")


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def kept(*roots):
    """The part of the archive that belongs to a config folder, or to the default one."""
    return History.open([str(root) for root in roots]).archives[0].root


def held(*roots):
    return contents(kept(*roots) / "projects")


def superseded(script):
    return sorted(kept().glob(f"superseded/*/*/{script.id}.jsonl"))


def run(*roots):
    return list(archive.copy_all(indexed(*roots)))


def rewrite(path, data):
    modified = path.stat().st_mtime + 60
    path.write_bytes(data)
    os.utime(path, (modified, modified))
