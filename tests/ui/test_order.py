"""Keys and clicks act in the order in which they were made, also when they arrive in one packet."""

import pytest

from tests.terminal import ENTER, ESC
from tests.ui.support import CTRL_P, long_session, resumed, session, showing, without


@pytest.fixture
def pair():
    return (
        session("Newer").prompt("A walrus").reply("Reply one."),
        session("Older", days_ago=2).prompt("A heron").reply("Reply two."),
    )


def test_a_click_and_r_resume_the_session_that_was_clicked(view, pair):
    screen = view(*pair, sign="Reply one.")
    screen.send(screen.clicking("Older") + "r")
    assert resumed(screen) == pair[1].id


def test_a_search_enter_and_r_resume_what_was_found(view, pair):
    screen = view(*pair, sign="Reply one.")
    screen.send(f"/heron{ENTER}r")
    assert resumed(screen) == pair[1].id


@pytest.mark.parametrize(("key", "sign"), [("o", "Overview"), ("/", "─ Search"), ("?", "─ Keys")])
def test_esc_and_the_next_key_in_one_packet_are_two_keys(view, pair, key, sign):
    screen = view(*pair, sign="Reply one.")
    screen.press("fone", "find one")
    screen.press(ESC + key, sign)


def test_letters_after_a_search_and_enter_are_keys_again(view, pair):
    screen = view(*pair, sign="Reply one.")
    screen.press(f"/heron{ENTER}sv", showing("conversation only", "Reply two."))
    screen.press("2", "★ Older")


def test_a_click_and_a_key_that_hides_what_was_clicked_do_no_harm(view, pair):
    screen = view(*pair, sign="Reply one.")
    screen.press(screen.clicking("A walrus") + "?" + screen.clicking("Older") + "q2j", "Reply two.")
    screen.press(screen.clicking("Reply two.") + "/walrus", showing("Search", "Reply one."))


def test_what_is_typed_for_a_dialog_or_a_box_fires_no_shortcut(view, pair):
    screen = view(*pair, sign="Reply one.")
    screen.press(f"jmrare q{ENTER}fqr{ENTER}2s", "★ rare q")
    screen.send(f"{CTRL_P}resume as{ENTER}")
    assert resumed(screen) == "--fork-session"


def test_a_held_key_ends_where_its_repeats_lead(view):
    scripts = [
        session(f"Talk {number}", days_ago=number).prompt("Hi").reply(f"End {number}.") for number in range(1, 40)
    ]
    screen = view(*scripts, sign="End 1.")
    before = len(screen.raw)
    screen.press("j" * 30 + "k" * 5, showing("26/39", "End 26."))
    assert b"End 15." not in screen.raw[before:]


def test_the_footer_and_a_dialogs_choices_can_be_clicked(view, pair):
    screen = view(*pair, sign=showing("Reply one.", "? help"))
    screen.press(screen.clicking("? help"), showing("─ Keys", "esc close"))
    screen.press(screen.clicking("esc close"), showing("Reply one.", "s star"))
    screen.press(screen.clicking("s star") + "j", showing("★ Newer", "Reply two."))


def test_the_scrollbar_can_be_clicked(view):
    screen = view(long_session(), size=(140, 32), sign=showing("turn 40/40", "quit"))
    screen.press(f"{ESC}[<0;139;6M{ESC}[<0;139;6m", without("Answer 40."))


def test_a_box_has_word_motion_and_keeps_its_caret_in_view(view, pair):
    screen = view(*pair, sign="Reply one.")
    screen.press(f"fone three{ESC}[1;5Dtwo ", "find one two three")
    screen.press(screen.clicking("two three") + "and ", "find one and two three")
    screen.press(f"\x05{ESC}[200~{'long paste ' * 2000}{ESC}[201~the end", "the end")


def test_a_paste_is_text_on_one_line(view, pair):
    screen = view(*pair, sign="Reply one.")
    screen.press(f"f{ESC}[200~A\nwalrus\x07\x9b{ESC}[201~", "find A walrus")
    assert "\x9b".encode() not in screen.raw
