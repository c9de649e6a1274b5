"""Working, blocked or idle: on what, and since when."""

import json
import os
import subprocess

import pytest

from sessionview import status
from sessionview.demo.script import Script
from sessionview.model.status import Status
from sessionview.sources import pids
from tests.conftest import indexed
from tests.core.support import only_session

QUESTION = {"questions": [{"question": "Which region?", "options": [{"label": "eu"}, {"label": "us"}]}]}


def register(root, script, state, pid=None, **fields):
    """Enter a session in Claude Code's register, by default under this process."""
    entry = {"pid": pid or os.getpid(), "sessionId": script.id, "status": state, **fields}
    (root / "sessions").mkdir(parents=True, exist_ok=True)
    (root / f"sessions/{entry['pid']}.json").write_text(json.dumps(entry))


def status_of(script, root):
    script.save(root)
    return status.statuses(indexed()).get(f"claude:{script.id}")


@pytest.mark.parametrize(
    ("tool", "arguments", "on"),
    [
        ("Bash", {"command": "terraform \x1b[31mapply\n  -auto"}, "terraform apply -auto"),
        ("AskUserQuestion", QUESTION, "Which region?"),
        ("Write", {"file_path": "/srv/app/main.tf", "content": "x" * 700_000}, "Write main.tf"),
        ("ExitPlanMode", {"plan": "# Move the bucket\n\n1. Copy"}, "Plan: Move the bucket"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isalpha() else "",
)
def test_a_blocked_session_says_on_what_and_since_when(root, tool, arguments, on):
    script = Script().prompt("Deploy").bash("terraform plan", "1 to add")
    script.call(tool, arguments)
    register(root, script, "waiting", waitingFor="permission prompt", statusUpdatedAt=1_800_000_000_500)
    assert status_of(script, root) == Status("blocked", on, 1_800_000_000.5)


def test_the_status_follows_a_turn(root):
    script = Script().prompt("Deploy")
    register(root, script, "busy")
    assert status_of(script, root) == Status("working", "Deploy")
    first, second = script.call("Bash", {"command": "make"}), script.call("Bash", {"command": "make install"})
    assert status_of(script, root).on == "make"
    assert status_of(script.queued("Quickly").result(first, "ok"), root).on == "make install"
    script.result(second, "ok").reply("Done.")
    register(root, script, "waiting", waitingFor="dialog open")
    assert status_of(script, root) == Status("blocked", "dialog open")
    for word in ("idle", "shell"):
        register(root, script, word)
        assert status_of(script, root) == Status("idle")


def test_a_call_that_a_killed_client_left_open_is_not_what_blocks(root):
    script = Script().prompt("Deploy")
    script.call("Bash", {"command": "sleep 999"})
    script.wait(3600).prompt("Try again").call("Bash", {"command": "terraform apply"})
    register(root, script, "waiting")
    assert status_of(script, root).on == "terraform apply"


def test_a_subagents_call_can_be_what_blocks(root):
    script = Script().prompt("Deploy")
    script.agent("Roll out", "Apply the plan.").call("Bash", {"command": "kubectl apply"})
    register(root, script, "waiting", waitingFor="permission prompt")
    assert status_of(script, root).on == "kubectl apply"


def test_an_entry_that_is_caught_half_written_stands(root):
    script = Script().prompt("Deploy")
    register(root, script, "busy")
    assert status_of(script, root).state == "working"
    (root / f"sessions/{os.getpid()}.json").write_text('{"pid": ')
    assert status_of(script, root).state == "working"


def test_a_session_ends_mid_turn_only_when_nothing_is_at_work_on_it(root):
    script = Script().prompt("Deploy")
    call = script.call("Bash", {"command": "make"})
    script.save(root)
    assert status.ended_mid_turn(only_session(), {})
    assert not status.ended_mid_turn(only_session(), {only_session().key})
    script.result(call, "ok").reply("Done.").save(root)
    assert not status.ended_mid_turn(only_session(), {})


def test_without_proc_a_reused_pid_is_told_by_the_start_that_ps_prints(monkeypatch):
    monkeypatch.setattr(pids, "HAS_PROC", False)
    monkeypatch.setenv("TZ", "JST-9")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as child:
        start = subprocess.getoutput(f"LC_ALL=C TZ=UTC ps -o lstart= -p {child.pid}").strip()
        assert pids.is_alive(child.pid, start)
        assert not pids.is_alive(child.pid, "Mon Jan  1 00:00:00 2001")
        assert list(pids.lineage(child.pid))[:2] == [child.pid, os.getpid()]
    assert not pids.is_alive(child.pid, start)
    assert not pids.is_alive(0)
