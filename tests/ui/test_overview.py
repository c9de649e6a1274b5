"""The overview page and a session's details."""

import json

import pytest

from tests.terminal import ENTER, ESC
from tests.ui.support import DOWN, UP, long_session, session, showing, without

TAB, END, BACKSPACE = "\t", f"{ESC}[F", "\x7f"


@pytest.fixture
def busy_day():
    script = session("Slugs").prompt("Why is the slug wrong?").bash("cat build.log", "noise " * 3000)
    script.edit("src/slug.py", "a\n", "b\nc\n").bash("pytest", "1 failed", failed=True).reply("Mended. Shall I commit?")
    script.wait(86400 / 2).prompt("Yes").bash("git commit -am Slugs", "[main abc1234] Mend slugs")
    script.report(script.agent("Review the change", "Read the diff").read("src/slug.py", "b\nc\n"), "Seems fine.")
    script.tool("TodoWrite", {"todos": [{"content": "Tell the team", "status": "pending"}]}, "ok")
    return script.compact("Slugs were mended.").reply("Committed and reviewed.")


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
def test_the_first_screen_catches_you_up(view, busy_day, size):
    screen = view(busy_day, size=size, sign="reviewed")
    top = "Committed and reviewed.", "Tell the team", "+2 −1 · 1 file", "abc1234 Mend slugs", "1 min of work", "by turn"
    turns = "1. Why is the slug wrong?", "Shall I commit?", "1 failed", "2. Yes", "1 commit", "compacted"
    screen.press("o", showing("Overview", *top, *turns))


def test_enter_goes_to_the_turn_and_esc_retraces_the_way(view):
    screen = view(long_session(), sign="turn 40/40")
    screen.press("o", "2. Question 2?")
    screen.press(DOWN * 3 + UP + ENTER, showing("❯ Question 3?", "turn 3/40"))
    screen.press(ESC, "3. Question 3?")
    screen.press(END + ENTER, showing("❯ Question 40?", "turn 40/40"))
    screen.press(ESC, "Overview")
    screen.press(ESC, without("Overview"))


def test_typing_narrows_the_turns(view):
    screen = view(long_session(), sign="turn 40/40")
    screen.press("oanswer 17", lambda text: "17. Question 17?" in text and "Question 1?" not in text)
    screen.press("x", "No match")
    screen.press(f"{ENTER}{BACKSPACE}{ENTER}", "turn 17/40")


def test_keys_typed_ahead_of_a_long_session_fire_nothing_and_then_act(view, home):
    screen = view(long_session(turns=3000), session("Newest", days_ago=0).prompt("Hi"), sign="❯ Hi")
    screen.press(f"jorequest{BACKSPACE * 7}question 1234?{ENTER}", showing("❯ Question 1234?", "turn 1,234/3,000"))
    assert not (home / "claude-was-run").exists()


def test_the_largest_result_and_a_subagent_each_lead_there(view, busy_day):
    screen = view(busy_day, sign="reviewed")
    screen.press("o", showing("Added most to the context", "Bash cat build.log", "Review the change"))
    screen.press(TAB + ENTER, "noise noise")
    screen.press(ESC, "Overview")
    screen.press(TAB + ENTER, showing("Slugs › Review the change", "Seems fine."))


def test_a_double_click_goes_to_a_turn(view):
    screen = view(long_session(), sign="turn 40/40")
    screen.press("o", "4. Question 4?")
    screen.press(screen.clicking("Question 4?") * 2, "turn 4/40")


def test_it_follows_a_running_session(view, root):
    script = session("Growing", days_ago=0).prompt("First").reply("One.")
    screen = view(script, sign="One.")
    screen.press("o", "1. First")
    script.prompt("Second").write("new.py", "a\nb\n").reply("Two.", output_tokens=50_000).save(root)
    screen.wait(showing("2. Second", "+2 · 1 file", "$1.0"))


def test_details_keep_the_raw_record_behind_a_key(view, busy_day):
    screen = view(busy_day, sign="reviewed")
    screen.press("i", showing(busy_day.id, busy_day.cwd[-20:], "2.1.358", "cache read", "Working time  1 min"))
    screen.wait("enter raw record")
    assert "parentUuid" not in screen.text
    screen.press(ENTER, showing("Raw record 1", '"parentUuid":'))
    assert json.loads(screen.copies("y")) == busy_day.records[-1]
    screen.press(ENTER, showing("Working time"))
    screen.press(ESC, without("Details"))


def test_a_session_whose_file_is_gone_still_has_its_overview(view, root):
    script = long_session(turns=3)
    screen = view(script, arguments=[script.id], sign="turn 3/3")
    script.save(root).unlink()
    screen.wait("The file is gone")
    screen.press("o", "2. Question 2?")
    screen.press(DOWN + ENTER, "turn 2/3")


def test_the_list_moves_on_from_under_an_overview(view):
    screen = view(long_session(), long_session("Short talk", turns=2, days_ago=2), sign="turn 40/40")
    screen.press("o", "40 turns")
    screen.press(screen.clicking("Short talk"), showing("Answer 2.", "turn 2/2"))
    screen.press("o", showing("Short talk › Overview", "2 turns"))
