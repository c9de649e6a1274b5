"""The index is disposable: nothing that happens to it stops a command or changes an answer."""

import os
import random
import resource
import shutil
import signal
import sqlite3
import stat
import subprocess
import sys
import time
from contextlib import closing

import pytest

from sessionview import config
from sessionview.demo.log import START
from sessionview.demo.script import Script
from sessionview.index import database, refresh, search
from tests.conftest import indexed
from tests.core.support import answers, execute, json_lines, listed, obey_permissions
from tests.terminal import SESSIONVIEW

DIE_AT_COMMIT = """
import os, signal, sqlite3, sys
from sessionview.cli import run

def connect(*arguments, real=sqlite3.connect, **options):
    db = real(*arguments, **options)
    db.execute("PRAGMA cache_size = 1")
    db.set_authorizer(lambda _, name, *rest: sqlite3.SQLITE_IGNORE if name == "cache_spill" else sqlite3.SQLITE_OK)
    db.set_trace_callback(lambda sql: sql.strip().startswith("COMMIT") and db.total_changes and die())
    return db

def die():
    os.kill(os.getpid(), signal.SIGKILL)

sqlite3.connect = connect
run(["list"])
"""


@pytest.fixture(autouse=True)
def quick_prices(settings):
    settings('[prices."claude-opus-5-6"]\ninput = 4\noutput = 20')


def fill(root, count, size=100):
    for number in range(count):
        script = Script(start=START + number).prompt(f"needle {number} " + "hay " * size)
        script.reply("the reply").bash("echo", "seen").save(root)


@pytest.fixture
def index(root):
    fill(root, 12)
    return indexed().index.path


def ask():
    history = indexed()
    try:
        return history.with_fresh_index(lambda: answers(history))
    finally:
        history.close()


def test_the_cache_is_private_and_holds_no_tool_output(root):
    Script().prompt("go").bash("env", "TOKEN=hunter2").save(root)
    mask = os.umask(0)
    try:
        path = indexed().index.path
    finally:
        os.umask(mask)
    assert stat.S_IMODE(path.parent.stat().st_mode) == 0o700
    assert {stat.S_IMODE(file.stat().st_mode) for file in path.parent.iterdir()} == {0o600}
    assert (path.parent, b"hunter2" in path.read_bytes()) == (config.cache_folder(), False)


def test_the_text_of_a_deleted_session_leaves_the_cache(root, index):
    path = Script().prompt("go").reply("a secret " * 5).save(root)
    indexed()
    path.unlink()
    indexed()
    assert b"a secret" not in index.read_bytes()


def test_a_cache_that_is_up_to_date_is_not_written(index):
    before = index.read_bytes()
    ask()
    assert index.read_bytes() == before


HARMS = {
    "deleted": lambda path: path.unlink(),
    "folder deleted": lambda path: shutil.rmtree(path.parent),
    "emptied": lambda path: path.write_bytes(b""),
    "rubbish": lambda path: path.write_bytes(b"rubbish" * 5000),
    "truncated": lambda path: os.truncate(path, path.stat().st_size // 2),
    "stray journal": lambda path: path.with_name(path.name + "-journal").write_bytes(b"rubbish" * 500),
    "a folder in its place": lambda path: (path.unlink(), path.mkdir()),
    "a file for its folder": lambda path: (shutil.rmtree(path.parent), path.parent.touch()),
    "a letter changed": lambda path: path.write_bytes(path.read_bytes().replace(b"the reply", b"the rep1y")),
}


@pytest.mark.parametrize("harm", HARMS)
def test_a_harmed_cache_gives_the_same_answers(index, harm):
    before = ask()
    HARMS[harm](index)
    assert ask() == before


def test_a_cache_with_any_page_overwritten_gives_the_same_answers(index):
    before, sound, rng = ask(), index.read_bytes(), random.Random(0)
    size = int.from_bytes(sound[16:18]) if sound[16] else 1 << 16
    for start in range(0, len(sound), size):
        for page in (bytes(size), rng.randbytes(size)):
            index.write_bytes(sound[:start] + page + sound[start + size :])
            assert ask() == before, start


def test_a_cache_deleted_under_an_open_history_is_built_again(root, index):
    history = indexed()
    before = answers(history)
    index.unlink()
    assert history.with_fresh_index(lambda: answers(history)) == before


def test_damage_met_in_mid_search_repeats_no_hit(index, cli, monkeypatch):
    before, sound = cli("search", "needle", "--json").rows, search.search

    def failing(*arguments, **options):
        monkeypatch.setattr(search, "search", sound)
        yield [hit for batch in sound(*arguments, **options) for hit in batch][:5]
        raise sqlite3.DatabaseError("database disk image is malformed")

    monkeypatch.setattr(search, "search", failing)
    assert cli("search", "needle", "--json").rows == before


@pytest.mark.parametrize("lock", ["IMMEDIATE", "EXCLUSIVE"])
def test_a_locked_cache_is_left_to_its_holder(root, index, monkeypatch, lock):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.01)
    Script().prompt("a newcomer").save(root)
    inode = index.stat().st_ino
    with closing(sqlite3.connect(index, isolation_level=None)) as holder:
        holder.execute(f"BEGIN {lock}")
        meanwhile = ask()
    assert (len(meanwhile[0]), meanwhile, index.stat().st_ino) == (13, ask(), inode)


@pytest.mark.parametrize("shut", ["file", "folder"])
def test_a_read_only_cache_is_not_taken_for_current(root, home, index, shut):
    Script().prompt("a newcomer").save(root)
    before = index.read_bytes()
    index.chmod(0o400) if shut == "file" else index.parent.chmod(0o500)
    (scratch := home / "tmp").mkdir()
    done = execute("list", "--json", preexec_fn=obey_permissions, env=os.environ | {"TMPDIR": str(scratch)})
    index.parent.chmod(0o700)
    assert (done.returncode, done.stderr, len(json_lines(done.stdout))) == (0, "", 13)
    assert (index.read_bytes() == before, os.listdir(scratch)) == (True, [])


def test_a_full_cache_disk_gives_the_same_answers(root, index, monkeypatch):
    def connect(path, real=sqlite3.connect, **options):
        db = real(path, **options)
        if path == index:
            db.execute("PRAGMA max_page_count = 1")
        return db

    fill(root, 3, size=50_000)
    size = index.stat().st_size
    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", connect)
        meanwhile = ask()
    assert index.stat().st_size == size
    assert (len(meanwhile[0]), meanwhile) == (15, ask())


def test_with_no_room_anywhere_the_error_is_one_line(root):
    fill(root, 2)
    done = execute("list", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "cannot keep an index" in done.stderr
    assert len(listed()) == 2


def test_processes_that_build_one_cache_at_once_agree(root):
    fill(root, 150, size=2000)
    commands = [subprocess.Popen([SESSIONVIEW, "search", "needle", "--json"], stdout=subprocess.PIPE) for _ in range(3)]
    (output,) = {command.communicate(timeout=60)[0] for command in commands}
    assert (output.count(b"\n"), [command.returncode for command in commands]) == (150, [0, 0, 0])
    shared = ask()
    shutil.rmtree(config.cache_folder())
    assert shared == ask()


def test_workers_build_the_index_that_one_process_builds(root, monkeypatch):
    fill(root, 60)
    alone = ask()
    shutil.rmtree(config.cache_folder())
    monkeypatch.setattr(refresh, "WORTH_WORKERS", 0)
    assert ask() == alone


def test_an_index_of_other_prices_is_removed_once_it_is_out_of_use(index, settings):
    settings('[prices."mine"]\ninput = 1\noutput = 2')
    ask()
    assert index.exists()
    os.utime(index, (time.time() - 3600,) * 2)
    ask()
    assert not index.exists()


def test_a_kill_in_mid_write_loses_nothing(root, index):
    fill(root, 5, size=20_000)
    before = index.read_bytes()
    assert subprocess.run([sys.executable, "-c", DIE_AT_COMMIT], timeout=60).returncode == -signal.SIGKILL
    assert index.read_bytes() != before
    after = ask()
    shutil.rmtree(config.cache_folder())
    assert (len(after[0]), after) == (17, ask())
