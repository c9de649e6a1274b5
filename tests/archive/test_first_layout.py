"""An archive as 0.1 stored it: one `projects/` for every config folder, and stubs that displaced their sessions."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tarfile
from itertools import count

import pytest

from sessionview import archive
from sessionview.demo.script import Script
from sessionview.history import archive_folder
from tests.archive.support import contents, held, run, story
from tests.conftest import indexed
from tests.core.support import hits, only_session

KILLED_AT_STEP = """
import os, signal, sys
from sessionview import archive
from sessionview.history import History

steps_left = int(sys.argv[1])

def die_in_time(event, arguments):
    global steps_left
    if event in ("os.rename", "os.link", "os.remove", "os.utime") and "/archive/" in str(arguments[0]):
        steps_left -= 1
        if steps_left < 0:
            os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(die_in_time)
history = History.open()
history.with_fresh_index(lambda: list(archive.copy_all(history)))
"""


def displace(script):
    """Leave the session's copy in `superseded/`, and in its place only the turn that follows."""
    copy = script.save(archive_folder())
    shelved = archive_folder() / "superseded/20260901T101500.000000Z" / copy.parent.name / copy.name
    shelved.parent.mkdir(parents=True)
    copy.rename(shelved)
    return script.prompt("After the clean-up").reply("Still here.").save(archive_folder())


def summary():
    history = indexed()
    return {each.id: (each.prompts, each.tokens, set(history.parts(each))) for each in history.sessions.values()}


def test_copies_that_name_no_config_folder_are_listed_with_any_and_restored_to_it(home, monkeypatch):
    story().save(archive_folder())
    before = contents(archive_folder())
    assert only_session().archived
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    assert (only_session().archived, contents(archive_folder())) == (True, before)
    archive.restore(indexed(), only_session())
    assert contents(home / "work") == before


def test_a_copy_joins_the_config_folder_that_has_its_original(home, monkeypatch):
    script = story()
    script.save(archive_folder())
    script.save(home / "work")
    with monkeypatch.context() as patch:
        patch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
        run()
        assert held() == contents(home / "work/projects")
    assert indexed().sessions == {}


def test_turns_that_a_stub_displaced_are_back():
    displace(story())
    assert (only_session().prompts, len(hits("build slow", "prompts"))) == (2, 1)


def test_a_migration_that_is_killed_at_any_step_loses_nothing(root, home):
    live, stubbed, gone = Script().prompt("Live"), story(), Script().prompt("Gone")
    for script in (live, gone):
        script.save(archive_folder())
    live.reply("Grown since.").save(root)
    stub = displace(stubbed)
    shutil.copy2(stub, root / stub.relative_to(archive_folder()))
    stored = shutil.copytree(archive_folder(), home / "stored")
    expected = summary()
    assert [expected[script.id][0] for script in (live, stubbed, gone)] == [1, 2, 1]
    for step in count():
        shutil.rmtree(archive_folder())
        shutil.copytree(stored, archive_folder())
        code = subprocess.run([sys.executable, "-c", KILLED_AT_STEP, str(step)]).returncode
        assert summary() == expected
        run()
        assert summary() == expected
        assert list(contents(archive_folder() / "projects")) == [f"{stub.parent.name}/{gone.id}.jsonl"]
        assert len(held()) == 5
        if code != -signal.SIGKILL:
            break
    assert (code, step > 10) == (0, True)


@pytest.mark.parametrize("killed_at", [None, 7, 30])
def test_the_stored_sample_opens_whole_and_survives_moving(root, home, samples, killed_at):
    def seen():
        history = indexed()
        sessions = {each.id: each.tokens._asdict() for each in history.sessions.values()}
        return sessions, {key.partition(":")[2] for key in history.store.stars()}

    with tarfile.open(samples / "stored/8d1b95d.tar.xz") as stored:
        stored.extractall(home, filter="data")
    facts = json.loads((samples / "stored/8d1b95d.json").read_text())
    expected = {name: session["tokens"] for name, session in facts["sessions"].items()}, set(facts["starred"])
    before = contents(archive_folder() / "projects")
    assert seen() == expected
    history = indexed()
    for session in history.sessions.values():
        archive.restore(history, session)
    if killed_at:
        assert subprocess.run([sys.executable, "-c", KILLED_AT_STEP, str(killed_at)]).returncode == -signal.SIGKILL
    run()
    shutil.rmtree(root)
    assert (seen(), held()) == (expected, before)
    assert os.listdir(archive_folder() / "removed")
