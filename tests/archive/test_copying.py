import errno
import os
import shutil
import signal
import subprocess
import sys
import time
from argparse import Namespace
from pathlib import Path

import pytest

from sessionview import archive, config
from sessionview.archive.holdings import changing
from sessionview.cli.commands import archive as command
from sessionview.history import History, archive_folder
from sessionview.model import Problem
from sessionview.query import Query
from sessionview.sources.archived import disk
from sessionview.text import full_output
from sessionview.transcript import Transcript
from tests.archive.support import contents, held, kept, rewrite, run, story, superseded
from tests.conftest import indexed

CHILD = """
import os, signal, sys
from sessionview import archive
from sessionview.sources.archived import disk
from tests.conftest import indexed

def half_then_die(original, copy):
    data = original.read()
    is_fatal = getattr(original, "name", "").endswith(sys.argv[1])
    copy.write(data[: len(data) // 2] if is_fatal else data)
    copy.flush()
    if is_fatal:
        os.kill(os.getpid(), signal.SIGKILL)

if sys.argv[1:]:
    disk._pour = half_then_die
print("started", flush=True)
steps = archive.copy_all(indexed())
sys.stdin.read()
list(steps)
"""


def child(*arguments):
    """A process that archives once its input is closed."""
    pipe, project = subprocess.PIPE, Path(__file__).parents[2]
    process = subprocess.Popen([sys.executable, "-c", CHILD, *arguments], stdin=pipe, stdout=pipe, cwd=project)
    assert process.stdout.readline() == b"started\n"
    return process


def finish(process):
    process.communicate()
    return process.returncode


def test_sessions_are_copied_whole_and_private(root):
    story().save(root)
    story(cwd="/home/ada/code/shop").save(root)
    steps, originals = run(), contents(root / "projects")
    assert held() == originals
    assert len(originals) == 8
    size = sum(map(len, originals.values()))
    assert (steps[0], steps[-1]) == ((0, size, 0), (size, size, 2))
    modes = {(path.is_dir(), path.stat().st_mode & 0o777) for path in [archive_folder(), *archive_folder().rglob("*")]}
    assert modes == {(True, 0o700), (False, 0o600)}


def test_only_what_changed_is_copied(root):
    script = story()
    script.save(root)
    story().save(root)
    run()
    assert run() == []
    path = script.prompt("And now?").save(root)
    assert run()[-1] == (path.stat().st_size, path.stat().st_size, 1)
    assert held() == contents(root / "projects")
    assert superseded(script) == []


def test_a_session_is_counted_once_with_or_without_its_original(root):
    script = story()
    script.save(root)
    before = indexed().find(script.id)
    run()
    assert list(indexed().sessions.values()) == [before]
    shutil.rmtree(root / "projects")
    history = indexed()
    (after,) = history.sessions.values()
    assert (after.archived, after.tokens, after.cost, history.orphans) == (True, before.tokens, before.cost, {})
    assert history.matching(Query.parse("very end"), "all") == [after]
    assert run() == []


def test_a_rewritten_original_displaces_its_copy_which_still_opens(root):
    script = story()
    path = script.save(root)
    first = path.read_bytes()
    run()
    rewrite(path, first.replace(b"build slow", b"tests slow"))
    run()
    assert held() == contents(root / "projects")
    (older,) = superseded(script)
    assert older.read_bytes() == first
    loose = History.of_file(older)
    session = loose.with_fresh_index(lambda: loose.find(script.id))
    assert (session.title, len(loose.parts(session))) == ("Why is the build slow?", 2)
    assert [session.title for session in indexed().sessions.values()] == ["Why is the tests slow?"]


def test_a_truncated_original_takes_nothing_away(root):
    script = story()
    path = script.save(root)
    whole, start = contents(root / "projects"), path.read_bytes().splitlines(keepends=True)[0]
    first = path.read_bytes()
    run()
    rewrite(path, start)
    assert run() == []
    assert (held(), superseded(script)) == (whole, [])
    rewrite(path, start + b'{"type":"ai-title","aiTitle":"Another way"}\n')
    run()
    assert (kept() / path.relative_to(root)).read_bytes() == first + path.read_bytes().removeprefix(start)


def test_a_session_that_moved_is_moved_in_the_archive(root):
    script = story()
    path = script.save(root)
    run()
    path.parent.rename(path.parent.with_name("-home-ada-code-shop"))
    run()
    assert held() == contents(root / "projects")
    assert os.listdir(kept() / "projects") == ["-home-ada-code-shop"]
    assert superseded(script) == []


def test_two_roots_with_one_id_both_keep_their_version(home):
    script = story()
    shorter = script.save(home / "one")
    script.prompt("Only in the second").save(home / "two")
    shorter.write_bytes(shorter.read_bytes().replace(b"build slow", b"tests slow"))
    run(home / "one", home / "two")
    for config_folder in (home / "one", home / "two"):
        assert held(config_folder) == contents(config_folder / "projects")
    assert run(home / "one", home / "two") == []


@pytest.mark.parametrize("change", ["new", "appended", "rewritten"])
def test_a_kill_in_mid_copy_loses_nothing(root, change):
    script = story()
    path = script.save(root)
    first, copy = path.read_bytes(), kept() / path.relative_to(root)
    if change != "new":
        run()
        script.prompt("And now?").reply("Faster.").save(root)
    if change == "rewritten":
        rewrite(path, path.read_bytes().replace(b"build", b"tests"))
    assert finish(child(path.name)) == -signal.SIGKILL
    assert not copy.exists() if change == "new" else copy.read_bytes().startswith(first)
    run()
    assert held() == contents(root / "projects")
    assert [older.read_bytes() for older in superseded(script)] == [first] * (change == "rewritten")
    assert not list(archive_folder().rglob(disk.DRAFTS))


def test_a_full_disk_is_reported_and_loses_nothing(root, monkeypatch):
    def fill(original, copy):
        copy.write(original.read(100))
        raise OSError(errno.ENOSPC, "No space left on device")

    path = story().save(root)
    run()
    before = contents(archive_folder())
    rewrite(path, path.read_bytes().replace(b"build", b"tests"))
    with monkeypatch.context() as patch, pytest.raises(Problem, match=r"cannot write to the archive.*No space left"):
        patch.setattr(disk, "_pour", fill)
        run()
    assert contents(archive_folder()) == before
    run()
    assert held() == contents(root / "projects")


def test_two_runs_at_once_agree(root):
    scripts = [story() for _ in range(12)]
    paths = [script.save(root) for script in scripts]
    run()
    for script, path in zip(scripts[:6], paths, strict=False):
        rewrite(path, script.prompt("More").save(root).read_bytes().replace(b"build", b"tests"))
    for script in (*scripts[6:], story(), story()):
        script.prompt("More").save(root)
    runs = [child(), child()]
    with changing():
        for process in runs:
            process.stdin.close()
            process.stdin = None
    assert list(map(finish, runs)) == [0, 0]
    assert held() == contents(root / "projects")
    assert [len(superseded(script)) for script in scripts] == [1] * 6 + [0] * 6


def test_without_hard_links_both_versions_are_still_kept(root, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", refuse)
    script = story()
    path = script.save(root)
    first = path.read_bytes()
    run()
    rewrite(path, first.replace(b"build", b"tests"))
    run()
    assert held() == contents(root / "projects")
    assert [older.read_bytes() for older in superseded(script)] == [first]


def test_a_link_out_of_the_sessions_folder_is_not_copied(root, home):
    path = story().save(root)
    (home / "diary").write_text("private")
    (path.with_suffix("") / "tool-results/link.txt").symlink_to(home / "diary")
    run()
    assert len(held()) == 4
    assert b"private" not in held().values()


def test_the_demo_a_loose_file_and_the_archive_itself_are_left_out(root, home):
    loose = story().save(home / "elsewhere")
    for history in History.demo(), History.of_file(loose):
        history.with_fresh_index(lambda: None)
        assert history.sessions
        assert list(archive.copy_all(history)) == []
        history.close()
    assert not archive_folder().exists()
    story().save(root)
    run()
    assert run(archive_folder()) == []


def test_a_file_named_with_dots_cannot_reach_other_sessions(root):
    path = story().save(root)
    shutil.copy(path, path.with_name("...jsonl"))
    run()
    history = indexed()
    with pytest.raises(Problem, match="cannot hold"):
        archive.remove(history, history.find(".."))
    assert len(held()) == 4


def test_a_removed_session_stays_out_until_it_is_named(root):
    other, script = story(), story()
    other.save(root)
    rest, path = contents(root / "projects"), script.save(root)
    run()
    rewrite(path, path.read_bytes().replace(b"build", b"tests"))
    run()
    history = indexed()
    session = history.find(script.id)
    archive.remove(history, session)
    assert (run(), held(), contents(kept() / "superseded")) == ([], rest, {})
    assert (archive.holds(history, session), archive.holds(history, history.find(other.id))) == (False, True)
    list(archive.copy_all(history, session))
    assert held() == contents(root / "projects")


def test_restore_puts_everything_back_dated_now(root):
    script = story(days_ago=40)
    script.save(root)
    originals, started = contents(root / "projects"), time.time()
    run()
    shutil.rmtree(root / "projects")
    history = indexed()
    archive.restore(history, history.find(script.id))
    assert contents(root / "projects") == originals
    assert all(path.stat().st_mtime > started - 2 for path in root.rglob("*"))
    history = indexed()
    session = history.find(script.id)
    blocks = list(Transcript.whole(history.main_thread(session)).blocks.values())
    assert (session.archived, len(history.sessions), run()) == (False, 1, [])
    assert full_output(blocks[-2].call).endswith("the very end")


def test_restore_overwrites_nothing(root):
    script = story()
    path = script.save(root)
    run()
    (output,) = root.rglob("*.txt")
    output.write_text("changed since")
    path.write_text("")
    history = indexed()
    archive.restore(history, history.find(script.id))
    assert output.read_text() == "changed since"
    assert path.read_bytes() in held().values()


def test_it_is_off_until_asked_for_and_the_settings_have_the_last_word():
    assert not archive.is_on(History.open())
    archive.turn_on(History.open())
    assert archive.is_on(History.open())
    config.make_private(config.settings_file().parent)
    config.settings_file().write_text("archive = false")
    assert not archive.is_on(History.open())
    with pytest.raises(Problem, match="says archive = false"):
        archive.turn_on(History.open())


def test_the_command_says_what_it_did_in_one_line(root, capsys):
    def said(*ids, **flags):
        defaults = {"ids": ids, "remove": False, "yes": False, "on": False, "off": False}
        assert command.run(indexed(), Namespace(**defaults | flags)) == 0
        out, err = capsys.readouterr()
        assert (out.count("\n"), err) == (1, "")
        return out

    script = story()
    for each in script, story(), story():
        each.save(root)
    assert said(script.id[:8]).startswith("Archived 1 session (")
    assert said(on=True).startswith("Archived 2 sessions (")
    assert said().endswith("archive. The viewer keeps it up to date.\n")
    assert said(script.id, remove=True).startswith("Removed 1 session from ~/")
    assert said(off=True).startswith("The viewer no longer archives")
    with pytest.raises(Problem, match="does not hold"):
        said(script.id, remove=True)
    with pytest.raises(Problem, match="needs the ids"):
        said(remove=True)


@pytest.mark.parametrize("version", ["1.0.128", "2.0.77", "2.1.358"])
def test_recorded_sessions_survive_the_clean_up_and_come_back(root, samples, version):
    def facts():
        history = indexed()
        return {s.id: (s.title, s.cwd, s.tokens, set(history.parts(s))) for s in history.sessions.values()}

    shutil.copytree(samples / "claude-code" / version / "projects", root / "projects")
    subprocess.run(["chmod", "-R", "u+w", root], check=True)
    before = facts()
    run()
    shutil.rmtree(root / "projects")
    assert facts() == before
    history = indexed()
    for session in history.sessions.values():
        archive.restore(history, session)
        archive.remove(history, session)
    assert (facts(), held()) == (before, {})
