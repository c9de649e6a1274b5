"""Copying, exporting, the dashboard and the archive."""

import os
import re
import shlex

import pytest

from sessionview.history import archive_folder
from tests.terminal import ENTER, ESC, until
from tests.ui.support import CTRL_P, CTRL_U, DOWN, RIGHT, session, showing, without

COMMAND = 'for f in *.md; do\n\techo "$f" | tr a-z A-Z\ndone'
REPLY = "Use **this** key: `sk-ant-api03-" + "a1B2" * 20 + "`"


@pytest.fixture
def script():
    script = session("Shouting", "my blog").prompt("Earlier turn").reply("Earlier reply.").prompt("Shout")
    return script.bash(COMMAND, "A.MD").edit("a.md", "quiet\n", "LOUD\n").reply(REPLY)


def test_y_copies_source_text(view, script):
    screen = view(script, sign="Use this key")
    assert screen.copies("3y") == REPLY
    assert screen.copies("ky").endswith("@@ -1,1 +1,1 @@\n-quiet\n+LOUD\n")
    assert screen.copies("ky") == COMMAND
    assert shlex.split(screen.copies("Y")) == ["cd", script.cwd, "&&", "claude", "--resume", script.id]


def test_a_mouse_selection_leaves_out_gutters(view, script):
    screen = view(script, sign="Use this key")
    (left, top), (right, bottom) = screen.place_of("quiet"), screen.place_of("LOUD")
    drag = f"{ESC}[<0;{left};{top}M{ESC}[<32;{right + 3};{bottom}M{ESC}[<0;{right + 3};{bottom}m"
    assert screen.copies(drag) == "quiet\nLOUD"
    assert screen.copies("\x03") == "quiet\nLOUD"


def test_an_export_is_private_masked_and_asks_before_replacing(view, script, home):
    screen = view(script, sign="Use this key")
    screen.press("e" + ENTER * 2, showing("Saved ~/shouting-", "1 credential masked"))
    (path,) = home.glob("*.md")
    assert path.stat().st_mode & 0o777 == 0o600
    assert "Earlier reply." in path.read_text() and "a1B2a1B2" not in path.read_text()
    screen.press(f"e{DOWN}{RIGHT}{ENTER}{CTRL_U}{path}{ENTER}", "─ Replace?")
    screen.press("y", "Saved")
    assert "Earlier reply." not in path.read_text()


def test_a_bad_path_can_be_corrected_and_its_suffix_counts(view, script, home):
    screen = view(script, sign="Use this key")
    screen.press(f"e{ENTER}{CTRL_U}~/nowhere/a.md{ENTER}", showing("There is no folder", "Save as"))
    screen.press(f"{CTRL_U}~/a.html{ENTER}", "Saved")
    assert (home / "a.html").read_text().lower().startswith("<!doctype html>")


def test_options_and_tabs_can_be_clicked(view, script):
    screen = view(script, sign="Use this key")
    screen.press("e", "○ json")
    screen.press(screen.clicking("json"), "● json")
    screen.press(ESC, without("json"))
    screen.press("/LOUD", "Showing hits in all")
    screen.press(screen.clicking("all ─"), "tab search prompts")


def test_the_header_keeps_the_cost_in_a_narrow_pane(view):
    script = session("Long", "a/deep/" + "folder" * 9, branch="feature/" + "x" * 60).prompt("Hi").reply("Hello.")
    assert re.search(r"opus-5-6 · \d+ s · \$0\.\d\d\n", view(script, size=(80, 24), sign="Hello.").pane("Long"))


def test_one_turn_without_tools_goes_to_the_clipboard(view, script):
    text = view(script, sign="Use this key").copies(f"e{DOWN} {DOWN} y")
    assert "Use **this** key" in text and "Earlier reply" not in text and "LOUD" not in text


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
def test_the_dashboard_changes_period_and_scope_and_leads_to_sessions(view, script, home, size):
    old = session("Ancient", "shop", days_ago=60).prompt("Commit").bash("git commit -m x", "ok").reply("Done. " * 9999)
    screen = view(script, old, size=size, cwd=script.cwd)
    screen.press("u", showing("Usage · my blog", "estimate at API prices", "Cost by day"))
    screen.press("a\t", re.compile(r"(?s)Usage · all projects.*\$\S+ +2 +3 +2 +\d +1\b"))
    screen.press("G", "Bash")
    screen.press("g" + "j" * (1 if size[1] > 24 else 4), "Projects")
    screen.press(ENTER, showing("Sessions · shop", "1/1", "Ancient"))
    screen.press(ESC, "─ Usage")


def test_the_archive_is_offered_once_and_brings_a_session_back(view, root, home):
    (root / "settings.json").unlink()
    script = session("Fading", days_ago=26).prompt("Keep me").reply("Kept.")
    screen = view(script, sign=showing("deletes sessions after 30 days", "deleted in 4d"))
    path = script.save(root)
    assert not archive_folder().exists()
    screen.press("A", "The archive is on")
    until(lambda: list(archive_folder().glob("projects/*/*.jsonl")))
    screen.send("q")
    screen.finish()
    data = path.read_bytes()
    path.unlink()
    screen = view(sign=showing("archived", "Kept."))
    screen.press("r", "Only the archive holds this session")
    assert not path.exists() and "deletes sessions" not in screen.text
    screen.press("y", "stand-in started")
    assert path.read_bytes() == data and os.path.getmtime(path) > script.clock + 86400


def test_a_session_is_removed_from_the_archive_after_a_question(view, script):
    screen = view(script, sign="Use this key")
    screen.press("A", "The archive is on")
    (copy,) = until(lambda: list(archive_folder().glob("projects/*/*.jsonl")))
    screen.press(f"{CTRL_P}remove{ENTER}", "The original stays.")
    screen.press("y", "Removed from the archive")
    assert not copy.exists()
    screen.press("A", "turn it off")
    screen.press("y", without("turn it off"))
