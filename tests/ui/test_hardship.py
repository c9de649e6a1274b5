"""The viewer on a machine that misbehaves: the cache, the watcher and the helper processes fail under it."""

import os
import shutil
import signal
import sqlite3
import struct
import sys
import zlib
from contextlib import closing, suppress
from glob import glob
from tempfile import mkdtemp

import pytest

from sessionview import config
from tests.conftest import indexed
from tests.core.support import execute, obey_permissions
from tests.terminal import ENTER, ESC, SESSIONVIEW, descendants, status_of, until
from tests.ui.support import CTRL_C, CTRL_Z, is_restored, png, session, showing, without

GATE = """
import os, time
from pathlib import Path
from sessionview.index import batches, digest, refresh

def run(self, real=digest.Digester.run):
    gate = Path.home() / "gate"
    while gate.exists() and gate.read_text() in self.part.path:
        (Path.home() / "held").write_text(str(os.getpid()))
        time.sleep(0.02)
    return real(self)

digest.Digester.run = run
batches.FIRST_BATCH = batches.LARGEST_BATCH = 1
"""
WORKERS = "refresh.WORTH_WORKERS, refresh.batches_of = 0, lambda jobs, hurry: [[job] for job in jobs]\n"
NO_WATCHES = """
import watchfiles.main

def refuse(*arguments):
    raise OSError("OS file watch limit reached")

watchfiles.main.RustNotify = refuse
"""
NO_EVENTS = """
import itertools, time, watchfiles

watchfiles.watch = lambda *_, **__: (time.sleep(0.1) or set() for _ in itertools.count())
"""
NO_TIMER = "import sessionview.live\nsessionview.live.IDLE_SHARE = 1e-9\n"
"""As on a large history, where the timer comes round only every few minutes."""
IMPATIENT = "import sessionview.index.database\nsessionview.index.database.BUSY_SECONDS = 0.01\n"


@pytest.fixture
def patched(home):
    """An environment in which the viewer and its helpers run this code first."""

    def environment(*code):
        (home / "bin/sitecustomize.py").write_text("\n".join(code))
        return {"PYTHONPATH": str(home / "bin")}

    return environment


@pytest.fixture
def pair():
    return (
        session("Newer").prompt("A walrus").reply("Reply one."),
        session("Older", days_ago=2).prompt("A heron").reply("Reply two."),
    )


def held(home):
    """The process that waits at the gate."""
    return int(until(lambda: (home / "held").exists() and (home / "held").read_text()))


def notices_a_newcomer(screen, root, title="Newcomer"):
    session(title, days_ago=0).prompt("Hello").save(root)
    screen.wait(title)


def is_watching(screen):
    files = (file for pid in descendants(screen.process.pid) for file in glob(f"/proc/{pid}/fd/*"))
    with suppress(OSError):
        return any("inotify" in os.readlink(file) for file in files)


def at_rest(screen, root):
    """The indexer has set its watch and has been round once more."""
    until(lambda: is_watching(screen))
    session("Marker", days_ago=9).prompt("Hello").save(root)
    screen.wait("Marker")
    screen.settle()


@pytest.mark.parametrize("lock", ["IMMEDIATE", "EXCLUSIVE"])
@pytest.mark.parametrize("when", ["before", "meanwhile"])
def test_a_locked_cache_stops_nothing(view, root, pair, patched, lock, when):
    pair[0].save(root)
    screen = view(env=patched(IMPATIENT), sign="Reply one.") if when == "meanwhile" else None
    with closing(sqlite3.connect(indexed().index.path, isolation_level=None)) as holder:
        holder.execute(f"BEGIN {lock}")
        screen = screen or view(env=patched(IMPATIENT), warm=False, sign="Reply one.")
        notices_a_newcomer(screen, root)
        screen.press("/walrus", "1 of 1")


def test_a_read_only_cache_stops_nothing(view, root, pair):
    pair[0].save(root)
    indexed().index.path.chmod(0o400)
    code = f"import os; from {obey_permissions.__module__} import obey_permissions as obey; obey()"
    program = [sys.executable, "-c", f"{code}; os.execv('{SESSIONVIEW}', ['sessionview'])"]
    repository = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    screen = view(program=program, env={"PYTHONPATH": repository}, warm=False, sign="Reply one.")
    notices_a_newcomer(screen, root)
    screen.press("/walrus", "1 of 1")


def test_a_deleted_cache_comes_back_by_itself(view, root, pair, patched):
    screen = view(*pair, env=patched(NO_TIMER), sign="Reply one.")
    at_rest(screen, root)
    shutil.rmtree(config.cache_folder())
    until(lambda: list(config.cache_folder().glob("*")))
    notices_a_newcomer(screen, root)
    screen.press("/heron", "1 of 1")


def test_a_search_just_after_the_cache_was_deleted_finds_its_hit(view, root, pair, patched):
    screen = view(*pair, env=patched(NO_TIMER), sign="Reply one.")
    at_rest(screen, root)
    screen.press("/hero", "❯ A heron")
    screen.settle()
    (indexer,) = descendants(screen.process.pid)
    os.kill(indexer, signal.SIGSTOP)
    shutil.rmtree(config.cache_folder())
    screen.press("n", without("1 of 1"))
    screen.wait("1 of 1")


def test_a_search_that_meets_damage_is_made_again(view, root, pair):
    screen = view(*pair, sign="Reply one.")
    at_rest(screen, root)
    path = indexed().index.path
    path.write_bytes(path.read_bytes().replace(b"A heron", b"A her0n"))
    screen.send("/heron")
    screen.wait(showing("A heron", "1 of 1"))


def test_the_selection_outlasts_a_rebuild_of_the_cache(view, root, home, pair, patched):
    screen = view(*pair, env=patched(GATE), sign="Reply one.")
    at_rest(screen, root)
    screen.press("j", "Reply two.")
    (home / "gate").write_text(pair[1].id)
    shutil.rmtree(config.cache_folder())
    screen.wait("indexing")
    (home / "gate").unlink()
    screen.wait(showing("Older", "Marker", "q quit"))
    screen.press("r", "stand-in started")
    assert (home / "claude-was-run").read_text().split()[-1] == pair[1].id


def test_two_viewers_share_a_cache(view, root, pair):
    first, second = view(*pair, sign="Reply one."), view(sign="Reply one.")
    notices_a_newcomer(first, root)
    second.wait("Newcomer")
    assert len(os.listdir(config.cache_folder())) == 1


def test_a_command_with_other_prices_leaves_an_open_viewers_cache_alone(view, root, pair):
    at_rest(view(*pair, sign="Reply one."), root)
    with indexed().index.path.open() as cache:
        config.make_private(config.settings_file().parent)
        config.settings_file().write_text('[prices."mine"]\ninput = 1\noutput = 2')
        assert execute("stats").returncode == 0
        assert os.fstat(cache.fileno()).st_nlink == 1


def test_without_watches_it_says_so_and_uses_a_timer(view, root, pair, patched):
    screen = view(*pair, env=patched(NO_WATCHES), sign="checking on a timer")
    notices_a_newcomer(screen, root)


def test_a_mount_without_events_strands_no_message(view, root, pair, patched):
    screen = view(*pair, env=patched(NO_EVENTS, "import sessionview.live as live; live.IDLE_SHARE = 1"))
    for text in ("First addition.", "Second addition."):
        path = pair[0].reply(text).save(root)
        os.utime(path, (1e9, 1e9))
        screen.wait(text)
    notices_a_newcomer(screen, root)


def test_a_history_under_node_modules_is_watched(view, home, pair, patched):
    pair[0].save(root := home / "node_modules/.claude")
    screen = view(arguments=["--root", root], env=patched(NO_TIMER), sign="Reply one.")
    at_rest(screen, root)
    notices_a_newcomer(screen, root)


def test_a_root_that_is_deleted_and_made_again_is_watched_again(view, root, pair, patched):
    screen = view(*pair, env=patched(NO_TIMER), sign="Reply one.")
    at_rest(screen, root)
    shutil.rmtree(root / "projects")
    screen.wait("No history yet")
    notices_a_newcomer(screen, root)
    notices_a_newcomer(screen, root, "Latecomer")


def test_a_root_that_comes_back_under_its_old_inode_is_watched_again(view, root, pair, patched):
    screen = view(*pair, env=patched(NO_TIMER), sign="Reply one.")
    at_rest(screen, root)
    (indexer,), inode = descendants(screen.process.pid), (root / "projects").stat().st_ino
    os.kill(indexer, signal.SIGSTOP)
    shutil.rmtree(root / "projects")
    folders = (mkdtemp(dir=root) for _ in range(500))
    if not (heir := next((folder for folder in folders if os.stat(folder).st_ino == inode), None)):
        pytest.skip("this file system does not reuse inodes")
    os.rename(heir, root / "projects")
    os.kill(indexer, signal.SIGCONT)
    screen.wait("No history yet")
    notices_a_newcomer(screen, root)
    notices_a_newcomer(screen, root, "Latecomer")


def test_a_file_that_was_away_for_a_moment_stays_under_its_reader(view, root, home, pair):
    screen = view(*pair, sign="Reply one.")
    screen.press(ENTER, "esc back")
    path = pair[0].save(root)
    away = path.rename(home / "away")
    screen.wait(showing("The file is gone", "1/1 ─╯╰"))
    away.rename(path)
    screen.wait(lambda text: "/2 ─╯╰" in text and "The file is gone" not in text)
    assert "Reply one." in screen.text


@pytest.mark.parametrize("workers", ["", WORKERS], ids=["indexer", "worker"])
def test_indexing_goes_on_after_a_process_is_killed(view, home, pair, patched, workers):
    (home / "gate").write_text(pair[1].id)
    hasty = "import sessionview.ui.monitor as monitor; monitor.RETRY_SECONDS = 0"
    screen = view(*pair, env=patched(GATE, workers, hasty), warm=False, sign="indexing")
    os.kill(held(home), signal.SIGKILL)
    (home / "gate").unlink()
    screen.wait(lambda text: "Older" in text and "indexing" not in text)


@pytest.mark.parametrize("way", ["q", CTRL_C, "r", signal.SIGKILL, "hang up"])
def test_leaving_in_mid_index_waits_for_no_worker_and_leaves_none(view, home, pair, patched, way):
    (home / "gate").write_text(pair[1].id)
    screen = view(*pair, env=patched(GATE, "refresh.WORTH_WORKERS = 50_000"), warm=False, sign="Reply one.")
    family = [screen.process.pid, held(home), *descendants(screen.process.pid)]
    if way == "hang up":
        screen.hang_up()
    else:
        screen.send(way) if isinstance(way, str) else screen.process.send_signal(way)
    until(lambda: not any(map(status_of, family)))


def test_a_search_whose_process_is_killed_stops_searching(view, home, pair, patched):
    stuck = (
        "import os, pathlib, signal; from sessionview.ranking import widening\n"
        "widening.respelled = lambda *_: os.kill(os.getpid(), signal.SIGKILL)"
    )
    screen = view(*pair, env=patched(stuck), sign="Reply one.")
    screen.press("/zebra", "process was ended")
    screen.wait(without("Looking further"))


def test_mouse_reports_in_flight_do_not_reach_the_agent(view, home, pair):
    (home / "bin/claude").write_text('#!/bin/sh\necho stand-in started\nread -r line\necho "got <$line>"\n')
    screen = view(*pair, sign="Reply one.")
    report = f"{ESC}[<35;60;10M"
    before = len(screen.raw)
    screen.send(report + "r")
    until(lambda: b"\x1b[?1003l" in screen.raw[before:], pause=0)
    screen.send(report)
    screen.wait("stand-in started")
    screen.press("typed\n", "got <typed>")


def test_it_starts_in_a_directory_that_was_deleted(view, home, pair):
    (doomed := home / "worktree").mkdir()
    view(*pair, program=["sh", "-c", f"rmdir {doomed} && exec {SESSIONVIEW}"], cwd=doomed, sign="Reply one.")


def test_two_escapes_in_one_packet_go_back_twice(view, pair):
    screen = view(*pair, sign="Reply one.")
    screen.press(ENTER + "?", "─ Keys")
    screen.press(ESC * 2, "enter open")


def test_an_image_over_the_limit_is_a_labelled_row(view):
    header = b"IHDR" + struct.pack(">II", 9000, 9000) + png()[24:29]
    huge = png()[:12] + header + zlib.crc32(header).to_bytes(4) + png()[33:]
    screen = view(session("Poster").prompt("See", huge).reply("The rest."), sign="The rest.")
    screen.wait("over 50 megapixels, not shown")


def test_a_stop_and_a_continue_from_outside_still_end_in_a_restored_terminal(view, pair):
    screen = view(*pair, sign="Reply one.")
    screen.process.send_signal(signal.SIGSTOP)
    until(lambda: status_of(screen.process.pid)[0] == "T")
    screen.process.send_signal(signal.SIGCONT)
    until(lambda: screen.raw.count(b"\x1b[?1049h") > 1)
    screen.send("q")
    assert screen.finish() == 0 and is_restored(screen)


def test_a_suspended_viewer_can_be_killed_from_its_shell(view, pair):
    shell = ["bash", "--norc", "-i"]
    screen = view(*pair, program=shell, env={"PS1": "ready> ", "HISTFILE": "/dev/null"}, sign="ready>")
    screen.press(f"{SESSIONVIEW}\r", "Reply one.")
    screen.press(CTRL_Z, "Stopped")
    screen.send("kill %1\r")
    until(lambda: not descendants(screen.process.pid))
