"""Finding in the page."""

import pytest

from tests.terminal import ENTER, ESC
from tests.ui.support import UP, long_session, session, showing, without


@pytest.fixture
def build():
    script = session("Build").prompt("Set model: opus, please").reply("The model is opus.")
    script.bash("docker build .", "".join(f"step {number}\n" for number in range(400)))
    return script.bash("docker push", "denied", failed=True).bash("docker login", "no", failed=True).reply("Stuck.")


def test_it_counts_folded_text_and_goes_round(view, build):
    screen = view(build, sign="Stuck.")
    screen.press("3gfstep 39", showing("1 of 11", "step 39"))
    screen.press(UP, showing("11 of 11", "step 399"))
    screen.press(ENTER + "nn", "2 of 11")
    screen.press(ESC, without("of 11"))
    screen.press("fzebra", "no match")


def test_its_text_is_one_literal_phrase(view, build):
    view(build, sign="Stuck.").press("fmodel: opus", "1 of 1 ")


def test_a_query_of_only_filters_steps_through_those_blocks(view, build):
    screen = view(build, sign="Stuck.")
    screen.press("3gfis:failed" + ENTER, "1 of 2 ")
    screen.press("n", showing("2 of 2 ", "▎▾ Bash"))


def test_it_finishes_on_a_session_that_is_still_loading(view):
    screen = view(long_session(turns=3000), session("Newest", days_ago=0).prompt("Hi"), sign="❯ Hi")
    screen.press(f"jfQuestion 12?{ENTER}G", showing("1 of 1 ", "Answer 3000.", "turn 3,000/3,000"))
    screen.press("n", "❯ Question 12?")


def test_the_start_of_a_session_that_is_still_loading_is_reached(view):
    screen = view(long_session(turns=3000), session("Newest", days_ago=0).prompt("Hi"), sign="❯ Hi")
    screen.press("j3g", showing("❯ Question 1?", "turn 1/3,000"))
