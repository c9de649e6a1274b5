"""Going to the pane of a running session, in a real tmux on a socket of the test's own."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from sessionview import resume
from sessionview.demo.script import Script
from tests.conftest import indexed
from tests.core.test_status import register
from tests.terminal import SESSIONVIEW, Terminal, until

TMUX = shutil.which("tmux")
pytestmark = pytest.mark.skipif(not TMUX, reason="tmux is not installed")


class TmuxServer:
    """It has one session, `work`. A bare `tmux` command in the test's environment reaches it and no other."""

    def __init__(self, home, monkeypatch):
        self.home = home
        # The path of a socket must be short.
        self.folder = tempfile.mkdtemp(prefix="tmux-", dir="/tmp")
        self.socket = Path(self.folder, f"tmux-{os.getuid()}/default")
        self.socket.parent.mkdir(0o700)
        monkeypatch.setenv("TMUX_TMPDIR", self.folder)
        (home / "bin/tmux").symlink_to(TMUX)
        self.first_pane = self("-f", "/dev/null", "new-session", "-dP", "-F", "#{pane_id}", "-s", "work", "sh")

    def __call__(self, *arguments):
        return subprocess.check_output([TMUX, "-S", self.socket, *arguments], text=True).strip()

    def agent_in(self, *place):
        """A new pane and a process in it, which is not the pane's first."""
        note = self.home / "agent-pid"
        note.write_text("")
        command = f"echo agent here; sleep 600 & echo $! >{note}; wait"
        pane = self(*place, "-dP", "-F", "#{pane_id}", "sh", "-c", command)
        return pane, int(until(note.read_text))

    def attach(self):
        client = Terminal([TMUX, "-S", self.socket, "attach", "-t", "work"], os.environ, (120, 40))
        until(self.shown)
        return client

    def shown(self):
        """The pane that the client is looking at."""
        return self("list-clients", "-F", "#{pane_id}")

    def close(self):
        self("kill-server")
        shutil.rmtree(self.folder)


@pytest.fixture
def tmux(home, monkeypatch):
    server = TmuxServer(home, monkeypatch)
    yield server
    server.close()


@pytest.fixture
def script(root, home):
    script = Script(str(home)).prompt("Deploy")
    script.save(root)
    return script


def enter(tmux, monkeypatch, pane):
    monkeypatch.setenv("TMUX", f"{tmux.socket},0,0")
    monkeypatch.setenv("TMUX_PANE", pane)


def pane_for(script):
    history = indexed()
    return resume.plan(history, history.find(script.id)).pane


@pytest.mark.parametrize("place", [["split-window"], ["new-window"], ["new-session", "-s", "far away"]])
def test_from_inside_tmux_the_client_goes_to_the_pane(tmux, root, script, monkeypatch, place):
    pane, pid = tmux.agent_in(*place)
    register(root, script, "waiting", pid, tmux=f"work:@0.{pane}")
    enter(tmux, monkeypatch, tmux.first_pane)
    with tmux.attach():
        assert tmux.shown() == tmux.first_pane
        assert resume.go_to(pane_for(script)) is None
        assert tmux.shown() == pane


def test_from_outside_tmux_the_command_attaches_to_the_pane(tmux, root, script):
    pane, pid = tmux.agent_in("new-window")
    register(root, script, "waiting", pid, tmux=f"work:@1.{pane}")
    with Terminal([SESSIONVIEW, "resume", script.id], os.environ) as screen:
        screen.wait("tmux pane work:1.0")
        screen.press("\r", "agent here")
        assert tmux.shown() == pane


def test_a_pane_of_the_same_name_that_does_not_hold_the_process_is_not_offered(tmux, root, script, monkeypatch):
    pane, _ = tmux.agent_in("new-window")
    register(root, script, "waiting", tmux=f"work:@1.{pane}")
    enter(tmux, monkeypatch, tmux.first_pane)
    assert pane_for(script) is None


def test_our_own_pane_is_not_offered(tmux, root, script, monkeypatch):
    pane, pid = tmux.agent_in("new-window")
    register(root, script, "idle", pid, tmux=f"work:@1.{pane}")
    enter(tmux, monkeypatch, pane)
    assert pane_for(script) is None


def test_with_no_server_in_reach_only_the_warning_is_left(root, home, script, monkeypatch):
    monkeypatch.setenv("TMUX", f"{home}/no-socket,0,0")
    register(root, script, "idle", tmux="work:@0.%0")
    history = indexed()
    plan = resume.plan(history, history.find(script.id))
    assert (plan.pane, plan.running) == (None, True)
