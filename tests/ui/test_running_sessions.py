"""Which session needs the user, and getting to it."""

import os
import re
import shutil
import subprocess
import time

import pytest

from sessionview import config
from tests.conftest import indexed
from tests.core.test_status import register
from tests.core.test_tmux import TMUX, tmux  # noqa: F401
from tests.terminal import ENTER, ESC, SESSIONVIEW, until
from tests.ui.support import session, showing, without

needs_tmux = pytest.mark.skipif(not TMUX, reason="tmux is not installed")


@pytest.fixture
def other_pid():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        yield process.pid


def asking(title, command, **options):
    script = session(title, **options).prompt("Go on")
    script.call("Bash", {"command": command})
    return script


def block(root, script, pid=None, minutes_ago=0, **fields):
    since = (time.time() - minutes_ago * 60) * 1000
    register(root, script, "waiting", pid, waitingFor="permission prompt", statusUpdatedAt=since, **fields)


def bells(screen):
    """A bell also ends the sequences that set a title or the clipboard."""
    return re.sub(rb"\x1b\][^\a\x1b]*\a", b"", bytes(screen.raw)).count(b"\a")


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
def test_each_state_has_its_word_and_mark_until_the_process_is_gone(view, root, size):
    script = asking("Deploy", "terraform apply")
    register(root, script, "busy")
    screen = view(script, size=size, sign=showing("● Deploy", "working: terraform apply"))
    block(root, script, minutes_ago=5)
    screen.wait(showing("! Deploy", "blocked 5m: terraform apply", "1 blocked"))
    register(root, script, "idle")
    screen.wait(showing("○ Deploy", "idle"))
    shutil.rmtree(root / "sessions")
    screen.wait("ends mid-turn")


def test_blocked_sessions_rise_under_a_still_selection_and_are_reached_from_any_project(view, root, home, other_pid):
    reading = session("Reading").prompt("Hello").reply("On screen.")
    near = asking("Near", "make near", days_ago=9)
    far = asking("Far", "make far", project="shop", days_ago=8)
    screen = view(reading, near, far, cwd=reading.cwd, sign="On screen.")
    block(root, near, minutes_ago=9)
    block(root, far, other_pid, minutes_ago=2)
    screen.wait(showing("2 blocked", "Needs you"))
    listed = screen.pane("Sessions")
    assert listed.index("Near") < listed.index("Reading") and "Far" not in listed and "On screen." in screen.text
    for title in ("Near", "Far", "Near"):
        screen.press("!", f"╭─ {title}")


def test_a_search_result_says_that_it_is_blocked(view, root):
    script = asking("Deploy", "terraform apply")
    block(root, script)
    screen = view(script, session("Other", days_ago=3).prompt("Go on"), sign="1 blocked")
    screen.press("/is:blocked", lambda text: "Other" not in text and "! Deploy" in text)


@pytest.mark.parametrize(("settings", "rings"), [("", 1), ("bell = false", 0)])
def test_the_bell_rings_once_when_a_session_becomes_blocked(view, root, other_pid, settings, rings):
    config.make_private(config.settings_file().parent)
    config.settings_file().write_text(settings)
    early, late = asking("Early", "make early"), asking("Late", "make late")
    block(root, early, other_pid)
    screen = view(early, late, warm=False, sign="1 blocked")
    block(root, late, minutes_ago=3)
    screen.wait(showing("2 blocked", "blocked 3m"))
    # The client rewrites its entry, time and all, on a rename.
    block(root, late, minutes_ago=1)
    screen.wait("blocked 1m")
    screen.send("q")
    screen.finish()
    assert bells(screen) == rings


def test_a_background_session_is_attached_to_without_a_question(view, root, home):
    later = session("In the background", days_ago=2).prompt("More")
    first = (
        session("Sent off").prompt("Go").reply("Going.").raw({"type": "continued-in", "continuedInSessionId": later.id})
    )
    register(root, later, "busy", kind="bg")
    screen = view(first, later, arguments=[first.id], sign="Going.")
    screen.press("r", "stand-in started")
    assert (home / "claude-was-run").read_text().split()[-1] == later.id


@needs_tmux
def test_in_tmux_the_window_is_marked_and_r_goes_to_the_sessions_pane(root, tmux):  # noqa: F811
    script = asking("Deploy", "terraform apply")
    script.save(root)
    indexed()
    pane, pid = tmux.agent_in("new-window")
    register(root, script, "busy", pid, tmux=f"work:@1.{pane}")
    with tmux.attach() as screen:
        screen.press(f"{SESSIONVIEW}{ENTER}", "working")
        screen.press("r", showing("tmux pane work:1.0", "go to that pane"))
        screen.press(ENTER, "agent here")
        assert tmux.shown() == pane
        block(root, script, pid, tmux=f"work:@1.{pane}")
        until(lambda: tmux("display", "-p", "-t", tmux.first_pane, "#{window_bell_flag}") == "1")
        tmux("select-window", "-t", tmux.first_pane)
        screen.wait("1 blocked")
        assert not os.path.exists(root.parent / "claude-was-run")


@needs_tmux
def test_outside_tmux_r_attaches_to_the_sessions_pane(view, root, tmux):  # noqa: F811
    script = asking("Deploy", "terraform apply")
    pane, pid = tmux.agent_in("new-window")
    block(root, script, pid, tmux=f"work:@1.{pane}")
    screen = view(script, size=(80, 24), sign="1 blocked")
    screen.press("r", showing("t go to that pane", "y resume here", "R fork instead", "n cancel"))
    screen.press(ESC, without("that pane"))
    screen.press("rt", "agent here")
    assert tmux.shown() == pane
