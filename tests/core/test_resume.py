"""Handing over to the agent: where, with what, and after which questions."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from sessionview import resume
from sessionview.demo.script import Script
from tests.conftest import indexed
from tests.core.support import execute, only_session
from tests.terminal import SESSIONVIEW


@pytest.fixture
def script(home):
    (project := home / "it's $(here)").mkdir()
    return Script(str(project)).prompt("go").reply("done")


def handed_over(home):
    """The stand-in's directory, config folder and arguments."""
    cwd, folder, _, *arguments = (home / "claude-was-run").read_text().splitlines()
    return cwd, folder, arguments


def plan(*roots, fork=False):
    history = indexed(*roots)
    (session,) = history.sessions.values()
    return resume.plan(history, session, fork)


def register(root, script, pid, **fields):
    (root / "sessions").mkdir(exist_ok=True)
    (root / f"sessions/{pid}.json").write_text(json.dumps({"pid": pid, "sessionId": script.id, **fields}))


def test_the_agent_replaces_the_process_in_the_sessions_directory(root, home, script):
    script.save(root)
    process = subprocess.Popen([SESSIONVIEW, "resume", script.id[:8], "--fork", "--", "--model", "a b; c"])
    assert process.wait(60) == 0
    assert handed_over(home) == (script.cwd, "unset", ["--resume", script.id, "--fork-session", "--model", "a b; c"])
    assert (home / "claude-was-run").read_text().splitlines()[2] == str(process.pid)


def test_the_agent_starts_with_the_signals_that_a_shell_would_give_it(root, script, settings):
    script.save(root)
    settings("""[resume]\nclaude = ["sh", "-c", "yes | head -1"]""")
    done = execute("resume", script.id)
    assert (done.stdout, done.stderr) == ("y\n", "")


@pytest.mark.parametrize("printed", [False, True])
@pytest.mark.parametrize("command", ['"~/bin/claude --verbose"', '["claude", "--verbose"]'])
def test_the_printed_command_does_what_resuming_does(home, cli, script, settings, monkeypatch, command, printed):
    script.save(home / "my config")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "my config")
    settings(f"[resume]\nclaude = {command}")
    if printed:
        subprocess.run(["sh", "-c", cli("resume", script.id, "--print").out], check=True)
    else:
        execute("resume", script.id, check=True)
    assert handed_over(home) == (script.cwd, str(home / "my config"), ["--verbose", "--resume", script.id])


@pytest.mark.parametrize("cwd", ["/a\x1b]0;owned\x07", "/a\x15touch owned\r", "-", "relative"])
def test_a_directory_that_a_terminal_or_cd_would_misread_is_not_printed(root, cli, cwd):
    (script := Script(cwd).prompt("go")).save(root)
    assert "directory" in cli("resume", script.id, "--print").complaint


@pytest.mark.parametrize(
    ("launch", "cwds", "expected"),
    [
        ("/r", ["/r", "/r/sub"], "/r"),
        ("/r", ["/elsewhere", "/r", "/r/sub"], "/r"),
        ("/renamed", ["/first", "/second"], "/first"),
        ("/🍵", ["/x", "/🍵"], "/🍵"),
        ("/long" * 50, ["/x", "/long" * 50], "/long" * 50),
    ],
)
def test_a_session_resumes_in_the_directory_that_its_folder_is_named_for(root, launch, cwds, expected):
    script = Script(launch)
    for script.cwd in cwds:
        script.prompt("go")
    script.save(root)
    assert plan().handover.cwd == expected


def test_a_relocated_session_resumes_where_it_was_last_moved_to(root):
    script = Script("/r").prompt("go")
    for cwd in ("/first", "/second"):
        script.raw({"type": "relocated", "relocatedCwd": cwd}).prompt("more")
    script.save(root)
    assert only_session().cwd == "/second"


@pytest.mark.parametrize(("answer", "code"), [(b"y\n", 0), (b"\n", 1)])
def test_a_directory_that_is_gone_is_asked_about(root, home, script, answer, code):
    script.save(root)
    os.rmdir(script.cwd)
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    done = execute("resume", script.id, stdin=terminal)
    os.close(keyboard), os.close(terminal)
    assert (done.returncode, f"{script.cwd} is gone" in done.stderr) == (code, True)
    assert not (home / "claude-was-run").exists() if code else handed_over(home)[0] == str(home)


def test_from_inside_the_directory_that_is_gone_the_session_resumes_at_home(root, home, script, monkeypatch):
    script.save(root)
    monkeypatch.chdir(script.cwd)
    os.rmdir(script.cwd)
    execute("resume", script.id, "--yes", check=True)
    assert handed_over(home)[0] == str(home)


def test_a_running_session_is_not_resumed_unasked_and_a_fork_is_offered(root, home, script):
    script.save(root)
    register(root, script, os.getpid(), status="busy")
    done = execute("resume", script.id)
    assert (done.returncode, "still running" in done.stderr, "--fork" in done.stderr) == (2, True, True)
    assert not (home / "claude-was-run").exists()
    assert (plan(fork=True).doubts, list(indexed().live())) == ([], [f"claude:{script.id}"])
    assert execute("resume", script.id, "--yes").stdout == "stand-in started\n"


def test_an_entry_left_by_a_dead_process_is_not_a_running_session(root, script):
    script.save(root)
    (process := subprocess.Popen(["true"])).wait()
    register(root, script, process.pid)
    register(root, script, "rubbish")
    if Path("/proc/self").is_dir():
        register(root, script, os.getpid(), procStart="1")
    assert plan().doubts == []


def test_without_a_register_a_recent_message_means_running(root):
    Script(start=time.time() - 5).prompt("go").save(root)
    assert plan().running


@pytest.mark.parametrize(
    ("place", "named_by", "adopted", "asked"),
    [
        (".claude", "nothing", False, False),
        (".claude", "flag", False, False),
        ("other", "environment", True, False),
        ("other", "environment and flag", True, False),
        ("other", "settings", True, False),
        ("other", "flag", True, True),
    ],
)
def test_only_a_config_folder_from_a_flag_is_asked_about(
    home, script, settings, monkeypatch, place, named_by, adopted, asked
):
    script.save(folder := home / place)
    if "environment" in named_by:
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(folder))
    if "settings" in named_by:
        settings(f'roots = ["{folder}"]')
    found = plan(*[folder] * ("flag" in named_by))
    assert found.handover.environment == ({"CLAUDE_CONFIG_DIR": str(folder)} if adopted else {})
    assert [str(folder) in doubt for doubt in found.doubts] == [True] * asked


def test_a_bare_copy_of_projects_is_never_a_config_folder(home, script):
    script.save(home / "backup")
    found = plan(home / "backup/projects")
    assert (found.handover.environment, found.doubts) == ({}, [])


@pytest.mark.parametrize("printed", [False, True])
def test_a_session_of_the_default_root_is_not_looked_for_in_another(root, home, cli, script, monkeypatch, printed):
    script.save(root)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "other"))
    if printed:
        subprocess.run(["sh", "-c", cli("resume", script.id, "--root", root, "--print").out], check=True)
    else:
        execute("resume", script.id, "--root", root, check=True)
    assert handed_over(home)[1] == "unset"


def test_an_archived_session_is_put_back_only_once_agreed(root, home, cli, script):
    path = script.save(root)
    cli("archive")
    path.unlink()
    assert "archive" in cli("resume", script.id, "--print").complaint
    assert (execute("resume", script.id).returncode, path.exists()) == (2, False)
    assert (execute("resume", script.id, "--yes").returncode, path.exists()) == (0, True)
    assert handed_over(home) == (script.cwd, "unset", ["--resume", script.id])


def test_a_missing_agent_is_told_and_the_project_cannot_supply_one(root, home, script):
    script.save(root)
    shutil.move(home / "bin/claude", script.cwd)
    done = execute("resume", script.id, env=os.environ | {"PATH": "."})
    assert (done.returncode, "'claude' is not on your PATH" in done.stderr) == (2, True)


def test_what_cannot_be_resumed_says_why(root, home, cli, script):
    loose = shutil.copy(script.save(root), home)
    Script(id="x; rm -rf").prompt("go").save(root)
    (bare := Script().raw({"type": "user", "message": {"content": "go"}})).save(root)
    assert "loose file" in cli("resume", loose, "--print").complaint
    assert "not a session id" in cli("resume", "x;", "--print").complaint
    assert "does not record its directory" in cli("resume", bare.id, "--print").complaint
    demo = cli("list", "--demo", "--json").rows[0]["id"]
    assert "made up" in cli("resume", "--demo", demo, "--print").complaint


def in_worktree(home, name="feat1"):
    """A session that worked in a worktree and left it for the main checkout."""
    (worktree := home / "blog/.claude/worktrees" / name).mkdir(parents=True)
    state = {"originalCwd": str(home / "blog"), "worktreePath": str(worktree), "worktreeName": name}
    script = Script(str(worktree)).raw({"type": "worktree-state", "worktreeSession": state}).prompt("go")
    script.raw({"type": "relocated", "relocatedCwd": str(home / "blog")})
    return script.raw({"type": "worktree-state", "worktreeSession": None}), worktree


def test_a_worktree_that_was_kept_is_entered_again_and_one_that_was_removed_is_not(root, home):
    script, worktree = in_worktree(home)
    script.save(root)
    execute("resume", script.id, check=True)
    assert handed_over(home) == (str(home / "blog"), "unset", ["--worktree", "feat1", "--resume", script.id])
    worktree.rmdir()
    execute("resume", script.id, check=True)
    assert handed_over(home) == (str(home / "blog"), "unset", ["--resume", script.id])


def test_a_worktrees_name_never_becomes_an_option(root, home):
    script, worktree = in_worktree(home, "--dangerously-skip-permissions")
    script.save(root)
    assert plan().handover[:2] == (["claude", "--resume", script.id], str(worktree))


def test_a_session_whose_worktree_is_gone_is_offered_its_repository(root, home):
    (home / "blog").mkdir()
    Script(str(home / "blog/.claude/worktrees/feat1")).prompt("go").save(root)
    found = resume.in_existing_directory(plan())
    assert (found.handover.cwd, len(found.doubts)) == (str(home / "blog"), 1)


def test_a_session_is_followed_to_where_it_went_on_and_attached_to_in_the_background(root, home, script):
    second, third = (Script(str(home)).prompt("more") for _ in range(2))
    script.raw({"type": "continued-in", "continuedInSessionId": second.id}).save(root)
    second.raw({"type": "continued-in", "continuedInSessionId": third.id}).save(root)
    last = third.save(root)
    register(root, third, os.getpid(), status="busy", kind="bg")
    execute("resume", script.id, check=True)
    assert handed_over(home) == (str(home), "unset", ["--resume", third.id])
    last.unlink()
    assert f"went on in session {third.id[:8]}, which is gone" in execute("resume", script.id).stderr


def test_a_session_of_which_only_prompts_remain_says_so(root, home, cli):
    line = {"display": "go", "timestamp": 1_700_000_000_000, "project": str(home), "sessionId": Script().id}
    root.mkdir()
    (root / "history.jsonl").write_text(json.dumps(line) + "\n")
    assert "only its prompts remain" in cli("resume", line["sessionId"]).complaint
    assert "transcript was deleted" in cli("archive", line["sessionId"]).complaint
    assert cli("archive").out.startswith("Nothing new")
