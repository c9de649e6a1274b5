"""Copying, exporting and the editor."""

import re
import stat

import pytest

from tests.secret_forms import RANDOM
from tests.terminal import ENTER, ESC, SESSIONVIEW, descendants, status_of, until
from tests.ui.support import (
    CTRL_C,
    CTRL_U,
    CTRL_Z,
    DOWN,
    LEFT,
    RIGHT,
    is_restored,
    long_session,
    session,
    showing,
    without,
)

COMMAND = 'for f in *.md; do\n\techo "$f" | tr a-z A-Z\ndone'
REPLY = f"Use **this** key: `sk-{'ant'}-api03-{RANDOM}`"


@pytest.fixture
def script():
    script = session("Shouting", "my blog").prompt("Earlier turn").reply("Earlier reply.").prompt("Shout")
    return script.bash(COMMAND, "\x1b[1mA.MD\x1b[0m\x1b[201~").edit("a.md", "top\nquiet\n", "top\nLOUD\n").reply(REPLY)


@pytest.fixture
def screen(view, script):
    return view(script, size=(80, 24), sign="Use this key")


def test_y_copies_a_block_of_one_part_at_once_and_offers_the_parts_of_others(screen, script):
    assert screen.copies("3y") == REPLY
    screen.press("ky", showing("─ Copy", "Diff", "New text", "Path"))
    assert screen.copies(ENTER).endswith(" top\n-quiet\n+LOUD\n")
    assert screen.copies(f"ypath{ENTER}") == f"{script.cwd}/a.md"
    assert screen.copies(f"ky{ENTER}") == COMMAND
    assert screen.copies(f"y{DOWN}{ENTER}") == "A.MD"


def test_a_code_block_is_chosen_by_its_number_or_a_click(view):
    text = "First:\n\n```sh\nsleep 2\n```\n\nThen:\n\n```py\nprint([1])\n```"
    screen = view(session("Code").prompt("How?").reply(text), sign="Then:")
    assert screen.copies(f"3y2{ENTER}") == "print([1])"
    screen.press("y", "Code 1 sh")
    assert screen.copies(screen.clicking("Code 1 sh")) == "sleep 2"


def test_from_the_list_y_copies_the_last_reply(view, script):
    assert view(script.command("/exit", "Goodbye"), sign="/exit").copies("y") == REPLY


def test_a_mouse_selection_is_copied_first_and_leaves_out_gutters(view, script):
    screen = view(script, sign="Use this key")
    (left, top), (right, bottom) = screen.place_of("quiet"), screen.place_of("LOUD")
    drag = f"{ESC}[<0;{left};{top}M{ESC}[<32;{right + 3};{bottom}M{ESC}[<0;{right + 3};{bottom}m"
    assert screen.copies(drag) == "quiet\nLOUD"
    assert screen.copies("y") == "quiet\nLOUD"


def test_an_export_is_private_and_masked_and_only_y_replaces_a_file(screen, home):
    screen.press("e" + ENTER * 2, showing("Saved ~/shouting-", "1 credential masked"))
    (path,) = home.glob("*.md")
    first = path.read_text()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert ("Earlier reply." in first, RANDOM in first) == (True, False)
    screen.press(f"e{DOWN}{RIGHT}{ENTER}{CTRL_U}{path}{ENTER}", "─ Replace?")
    for key in ENTER, ESC:
        screen.press(key, without("─ Replace?"))
        screen.press(ENTER, "─ Replace?")
    assert path.read_text() == first
    screen.press("y", "Saved")
    assert "Earlier reply." not in path.read_text()


def test_a_bad_path_can_be_corrected_and_its_suffix_counts_unless_it_would_unmask(screen, home):
    screen.press(f"e{ENTER}{CTRL_U}~/nowhere/a.md{ENTER}", showing("There is no folder", "Save as"))
    screen.press(f"{CTRL_U}~/a.json{ENTER}", showing("not masked", "Save as"))
    screen.press(f"{CTRL_U}~/a.html{ENTER}", "Saved")
    assert (home / "a.html").read_text().startswith("<!doctype html>")
    assert not (home / "a.json").exists()


def test_the_form_can_be_clicked_and_says_what_is_not_masked(screen):
    screen.press("e", showing("○ json", "● markdown", "● masked"))
    screen.press(screen.clicking("json"), showing("● json", "○ markdown", "credentials are not masked"))
    assert "● masked" not in screen.text
    assert RANDOM in screen.copies(screen.clicking("Copy to the clipboard"))


def test_one_turn_without_tools_goes_to_the_clipboard(screen):
    text = screen.copies(f"e{DOWN} {DOWN} y")
    assert ("Use **this** key" in text, "Earlier reply" in text, "LOUD" in text) == (True, False, False)


def test_a_range_of_turns_is_typed_and_a_wrong_one_can_be_corrected(view):
    screen = view(long_session(turns=9), sign="Answer 9.")
    screen.press("e4-60y", showing("There is no turn 60", "● range"))
    assert re.findall(r"Question (\d)", screen.copies("\x7fy")) == ["4", "5", "6"]


def test_text_is_masked_and_a_patch_is_on_offer(screen):
    assert "key: [masked]" in screen.copies(f"e{RIGHT}{RIGHT}y")
    assert screen.copies(f"e{LEFT}y").startswith("diff --git a/a.md b/a.md")


def test_a_subagent_can_be_exported_by_itself(view):
    script = session("Helped").prompt("Outer question")
    script.report(script.agent("Look", "Inner task").reply("Inner reply."), "Found.")
    screen = view(script, sign="Look")
    screen.press(f"3{ENTER}", "Inner reply.")
    text = screen.copies(f"e{DOWN}{RIGHT}y")
    assert ("Inner reply." in text, "Outer question" in text) == (True, False)


def test_leaving_just_after_an_export_does_not_lose_it(screen, home):
    screen.send(f"e{ENTER}{CTRL_U}{home}/out.md{ENTER}q")
    assert screen.finish() == 0
    assert "Earlier reply." in (home / "out.md").read_text()


@pytest.fixture
def editor(home, monkeypatch):
    """It shows its line and its file, and waits for Enter."""
    path = home / "bin/edit"
    path.write_text('#!/bin/sh\necho "$2" > ~/edited\necho "editing at $1: $(tr "\\n" " " < "$2")"\nread line\n')
    path.chmod(0o755)
    monkeypatch.setenv("EDITOR", "edit")


def test_the_editor_gets_the_file_at_its_line_and_the_viewer_comes_back_as_it_was(editor, screen, script, home):
    (home / "code/my blog/a.md").write_text("added\ntop\nLOUD\n")
    screen.press("3k", "turn 2/2")
    screen.settle()
    before = screen.as_now()
    screen.press("E", "editing at +3: added top LOUD")
    screen.press(ENTER, before)
    screen.press("kE", "editing at +1: A.MD")
    screen.press(CTRL_C, "Edit ended with status")
    screen.send("q")
    assert (screen.finish(), is_restored(screen)) == (0, True)


def test_a_file_that_is_gone_opens_as_a_copy_that_goes_with_the_viewer(editor, screen, home):
    screen.press("3kE", "editing at +2: top LOUD")
    screen.press(ENTER, "a.md is gone")
    copy = home / (home / "edited").read_text().strip()
    assert copy.exists()
    screen.send("q")
    assert (screen.finish(), copy.exists()) == (0, False)


def test_suspending_the_editor_gives_the_shell_back(editor, view, script):
    screen = view(script, program=["bash", "--norc", "-i"], env={"PS1": "> ", "HISTFILE": "/dev/null"}, sign=">")
    screen.press(f"{SESSIONVIEW}\r", "Use this key")
    screen.press("3kE", "editing at")
    screen.press(CTRL_Z, "Stopped")
    # The viewer and the editor. Until the editor has stopped too, it may take what is typed.
    until(lambda: [status_of(pid)[:1] for pid in descendants(screen.process.pid)].count(["T"]) >= 2)
    screen.press("fg\n\n", "a.md is gone")
    assert screen.copies("jy") == REPLY
