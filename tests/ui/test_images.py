"""Images in the transcript and on the whole screen."""

import re
import struct
import zlib

import pytest

from sessionview.ui import answers
from tests import terminal
from tests.terminal import ENTER, ESC, until
from tests.ui.support import CTRL_C, png, session, showing, without

KITTY = "\x1b_Gi=1;OK\x1b\\\x1b[6;20;10t\x1b[?62c"
SIXEL = "\x1b[6;20;10t\x1b[?62;4c"
QUESTION = b"\x1b[c"
OPEN = "3k" + ENTER


@pytest.fixture
def logo(view, monkeypatch):
    """The viewer on a session with an image, in a terminal that gives this answer."""

    def start(answer, **options):
        monkeypatch.setitem(terminal._ANSWERS, QUESTION, answer)
        return view(session("Logo").prompt("Like this", png()).reply("Teal."), sign=showing("64×32", "▀"), **options)

    return start


def test_without_graphics_it_is_half_blocks_and_can_be_saved(logo, home):
    screen = logo("\x1b[?62c")
    screen.press(OPEN, showing("e save", "▀" * 100))
    screen.press("e" + ENTER, "Saved ~/")
    (saved,) = home.glob("*.png")
    assert saved.read_bytes() == png()


def test_a_terminal_that_never_answers_gets_half_blocks(logo):
    screen = logo("")
    screen.press(OPEN, showing("e save", "▀" * 100))
    screen.press(ESC, showing("Teal."))


@pytest.mark.parametrize(
    ("answer", "picture"), [(KITTY, b"\x1b_Ga=T"), (SIXEL, b"\x1bP0;1;0q")], ids=["kitty", "sixel"]
)
def test_the_terminal_is_asked_once_and_not_before_an_image_is_opened(logo, answer, picture):
    screen = logo(answer)
    assert QUESTION not in screen.raw
    screen.press(OPEN, "e save")
    until(lambda: picture in screen.raw)
    screen.press(ESC, "Teal.")
    before = len(screen.raw)
    screen.send(ENTER)
    until(lambda: picture in screen.raw[before:])
    assert screen.raw.count(QUESTION) == 1


@pytest.mark.parametrize("key", [ESC, "e", CTRL_C], ids=["closed", "covered", "quit"])
def test_kittys_picture_is_taken_away(logo, key):
    screen = logo(KITTY)
    screen.send(OPEN)
    until(lambda: b"\x1b_Ga=T" in screen.raw)
    screen.send(key)
    until(lambda: screen.raw.rfind(b"\x1b_Ga=d") > screen.raw.rfind(b"\x1b_Ga=T"))


def test_an_answer_that_comes_late_is_not_taken_for_keys(logo):
    screen = logo("")
    screen.press(OPEN, "▀" * 100)
    screen.press(ESC, "Teal.")
    screen.press("/" + KITTY + "teal", re.compile(r"│ +teal +│"))
    assert b"\x1b_Ga=T" not in screen.raw


def test_answers_are_sifted_out_wherever_they_are_cut(monkeypatch):
    heard = []
    monkeypatch.setattr(answers, "_listener", heard.append)
    assert (
        answers.sift("j\x1b_Gi=1;O") + answers.sift("K\x1b\\\x1b[6;5~\x1b[?6") + answers.sift("2ck\x1b")
        == "j\x1b[6;5~k\x1b"
    )
    assert heard == ["\x1b_Gi=1;OK\x1b\\", "\x1b[?62c"]


def test_a_broken_image_is_a_labelled_row(view):
    screen = view(session("Logo").prompt("Like this", b"no picture").reply("Eh?"), sign=showing("broken", "Eh?"))
    assert without("▀")(screen.text)


def test_an_image_over_the_limit_is_a_labelled_row(view):
    header = b"IHDR" + struct.pack(">II", 9000, 9000) + png()[24:29]
    huge = png()[:12] + header + zlib.crc32(header).to_bytes(4) + png()[33:]
    screen = view(session("Poster").prompt("See", huge).reply("The rest."), sign="The rest.")
    screen.wait("over 50 megapixels, not shown")
