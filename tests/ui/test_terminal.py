"""Handing the terminal over, giving it back, and losing it."""

import os
import re
import shutil
import signal
import sys
from pathlib import Path

import pytest

from sessionview import config
from tests.terminal import ENTER, ESC, SESSIONVIEW, descendants, status_of, until
from tests.ui.support import CTRL_C, CTRL_Z, Screen, is_restored, long_session, png, running, session, showing, without


@pytest.fixture
def script():
    return (
        session("Slug fix", "it's a $(blog)").prompt("Why?").edit("a.py", "x = 1\n", "x = 2\n").reply("Secret reply.")
    )


def handed_over(screen, home):
    assert screen.finish() == 0 and is_restored(screen)
    cwd, config_dir, pid, *arguments = (home / "claude-was-run").read_text().splitlines()
    assert int(pid) == screen.process.pid
    return cwd, config_dir, arguments


@pytest.mark.parametrize(("key", "more"), [("r", []), ("R", ["--fork-session"])])
def test_resume_replaces_the_process(view, script, home, key, more):
    screen = view(script, sign="Secret reply.")
    helpers = until(lambda: descendants(screen.process.pid))
    screen.send(key)
    assert handed_over(screen, home) == (script.cwd, "unset", ["--resume", script.id, *more])
    until(lambda: not any(map(status_of, helpers)))


def test_keys_typed_ahead_resume_the_session_that_they_reach(view, script, home):
    older = session("Older", days_ago=5).prompt("Hello")
    screen = view(script, older, sign="Secret reply.")
    screen.send("jr")
    assert handed_over(screen, home)[2] == ["--resume", older.id]


def test_a_running_session_is_asked_about_and_can_be_forked_instead(view, script, root, home):
    running(root, script)
    screen = view(script, sign="working")
    screen.press("r", "still running")
    screen.press(ESC, without("still running"))
    screen.send("rR")
    assert handed_over(screen, home)[2][-1] == "--fork-session"


def test_a_missing_directory_and_a_strange_config_folder_are_asked_about(view, script, home):
    script.save(other := home / "other")
    (other / "settings.json").write_text("{}")
    os.rmdir(script.cwd)
    screen = view(arguments=["--root", other], sign="Secret reply.")
    screen.press("r", showing("─ Resume?", "hooks", "gone"))
    screen.send("y")
    assert handed_over(screen, home)[:2] == (str(home), str(other))


def test_without_the_command_the_viewer_stays_open(view, script):
    config.make_private(config.settings_file().parent)
    config.settings_file().write_text('[resume]\nclaude = "no-such-agent"')
    screen = view(script, sign="Secret reply.")
    screen.press("r", "'no-such-agent' is not on your PATH")
    screen.press(ESC, without("Cannot resume"))


@pytest.mark.parametrize("way", ["q", CTRL_C, signal.SIGTERM])
def test_leaving_restores_the_terminal(view, script, way):
    screen = view(script, sign="Secret reply.")
    screen.send(way) if isinstance(way, str) else screen.process.send_signal(way)
    assert screen.finish() == 0 and is_restored(screen)


@pytest.mark.parametrize("sighup", [True, False])
def test_a_dropped_connection_ends_every_process(view, script, sighup):
    screen = view(script, sign="Secret reply.", controlling=sighup)
    family = [screen.process.pid, *until(lambda: descendants(screen.process.pid))]
    screen.hang_up()
    until(lambda: not any(map(status_of, family)))


@pytest.mark.parametrize("meanwhile", ["", "bg; wait %1; "])
def test_ctrl_z_suspends_and_fg_comes_back(view, script, meanwhile):
    shell = ["bash", "--norc", "-i"]
    screen = view(script, program=shell, env={"PS1": "ready> ", "HISTFILE": "/dev/null"}, sign="ready>")
    screen.press(f"{SESSIONVIEW}\r", "Secret reply.")
    screen.press(CTRL_Z, "Stopped")
    screen.press(f"{meanwhile}clear; echo $((6 * 7))\r", lambda text: text.startswith("42"))
    screen.press("fg\r", showing("╭─ Projects", "Secret reply.", "q quit"))
    screen.press("?", "─ Keys")


def test_a_tiny_window_still_works(view, script):
    screen = view(script, size=(40, 10), sign="Slug fix")
    screen.press(ENTER, "Secret reply.")
    for key, sign in ("?", "Keys"), ("u", "Usage"), ("e", "Export"), ("i", "Details"), ("/", "Search"):
        screen.press(key, sign)
        screen.press(ESC, without(sign))


def test_a_plain_locale_changes_nothing(view):
    view(session("Café 连接").prompt("Naïve?"), env={"LANG": "C"}, sign=showing("Café 连接", "❯ Naïve?")).press(
        "/ïv", "1 of 1"
    )


@pytest.mark.parametrize(
    ("env", "forbidden"),
    [
        ({"NO_COLOR": "1"}, rb"(3[0-8]|4[0-8]|9[0-7])"),
        ({"TERM": "xterm", "COLORTERM": ""}, rb"[34]8"),
        ({"COLORTERM": ""}, rb"[34]8;2"),
    ],
)
def test_only_colours_that_the_terminal_has_are_sent(view, script, env, forbidden):
    screen = view(script, env=env, sign="+ x = 2")
    assert not re.search(rb"\x1b\[(\d;)*" + forbidden + rb"[;\d]*m", screen.raw)


def test_keys_that_are_not_utf_8_do_no_harm(view, script):
    screen = view(script, sign="Secret reply.")
    os.write(screen.fd, b"\xe9")
    screen.press("?", "─ Keys")


def test_a_dumb_terminal_gets_one_line():
    with Screen(env={"TERM": "dumb"}) as screen:
        assert screen.finish() == 2
        assert (
            screen.text.startswith("sessionview: the viewer needs a full-screen terminal") and b"\x1b" not in screen.raw
        )


def test_a_crash_restores_the_terminal_and_quotes_no_transcript(view, script):
    broken = (
        "from sessionview.cli import main; from sessionview.ui.actions import organising;"
        "organising.star = lambda screen: int(screen.page.target.block.text); main()"
    )
    screen = view(script, program=[sys.executable, "-c", broken], sign="Secret reply.")
    screen.send("s")
    assert screen.finish() == 1 and is_restored(screen)
    report = screen.raw.rpartition(b"\x1b[?1049l")[2]
    assert b"ValueError" in report and b"Secret" not in report


def snapshot(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


def test_a_full_tour_changes_no_file_of_the_agents_and_opens_no_connection(view, root, home):
    script = long_session().prompt("See", png()).edit("a.py", "1\n", "2\n").persisted("make", "noise\n" * 9000)
    script.user([{"type": "image", "source": {"type": "url", "url": "http://localhost:9/a.png"}}])
    script.report(script.agent("Review", "Look").bash("ls", "walrus"), "Fine.").reply("[Done](http://localhost:9).")
    script.save(root)
    shutil.copy(Path(__file__).with_name("watch_sockets.py"), home / "bin/sitecustomize.py")
    before = snapshot(root)
    screen = view(warm=False, env={"PYTHONPATH": str(home / "bin")}, sign="Done")
    for keys, sign in ("3xtgGi" + ENTER, "parentUuid"), ("u", "Cost by"), ("d", "Changes ·"), ("/walrus", "1 of 1"):
        screen.press(keys, sign)
        screen.press(ESC, without(sign))
    screen.press("e " + ENTER * 2, "Saved")
    screen.press("sA", "The archive is on")
    until(lambda: list(config.data_folder().glob("archive/configs/*/projects/*/*.jsonl")))
    screen.press("r", "stand-in started")
    assert snapshot(root) == before
    log = (home / "sockets").read_text().split()
    assert set(log) == {"watching"} and len(log) > 2
