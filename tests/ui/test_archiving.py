"""The archive, through the viewer."""

import os
import signal

import pytest

from sessionview import archive
from sessionview.history import History
from tests.archive.support import contents, held, run
from tests.terminal import ENTER, ESC, until
from tests.ui.support import CTRL_P, session, showing, without

REMOVE = f"{CTRL_P}remove{ENTER}"


@pytest.fixture
def script():
    return session("Fading", days_ago=26).prompt("Keep me").reply("Kept.")


def test_the_archive_is_offered_once_and_brings_a_session_back(view, root, script):
    (root / "settings.json").unlink()
    screen = view(script, sign=showing("deletes sessions after 30 days", "deleted in 4d"))
    path = script.save(root)
    assert held() == {}
    screen.press("A", "The archive is on")
    screen.wait(without("deleted in 4d"))
    screen.send("q")
    screen.finish()
    data = path.read_bytes()
    path.unlink()
    screen = view(sign=showing("archived", "Kept."))
    screen.press("r", "Only the archive holds")
    assert not path.exists() and "deletes sessions" not in screen.text
    screen.press("y", "stand-in started")
    assert path.read_bytes() == data and os.path.getmtime(path) > script.clock + 86400


@pytest.mark.parametrize("way", ["q", "r", signal.SIGTERM, "hang up"])
def test_what_was_on_screen_is_archived_before_the_viewer_is_gone(view, root, script, way):
    archive.turn_on(History.open())
    screen = view(script, sign="Kept.")
    until(lambda: held() == contents(root / "projects"))
    script.prompt("One more thing").reply("The latest work.").save(root)
    screen.wait("The latest work.")
    assert held() != contents(root / "projects")
    if way == "hang up":
        screen.hang_up()
    elif isinstance(way, str):
        screen.send(way)
    else:
        screen.process.send_signal(way)
    screen.process.wait(30)
    assert held() == contents(root / "projects")


def test_a_session_that_is_swept_and_goes_on_stays_whole_on_screen(view, root, script):
    path = script.save(root)
    run()
    screen = view(sign="Kept.")
    path.unlink()
    screen.wait("archived")
    for turn in ("Second", "Third"):
        script.prompt(f"{turn} question").reply(f"{turn} answer.").save(root)
        screen.wait(showing("Kept.", f"{turn} answer."))
    screen.press(REMOVE, "only copy of some of this session's messages")
    screen.press(ESC, without("only copy"))
    screen.press("ry", "stand-in started")
    assert b"Kept." in path.read_bytes() and b"Third answer." in path.read_bytes()


def test_a_copy_is_removed_after_a_question_and_the_archive_turned_off(view, script):
    screen = view(script, sign="Kept.")
    screen.press("A", "The archive is on")
    until(lambda: any(name.endswith(".jsonl") for name in held()))
    screen.press(REMOVE, "The original stays.")
    screen.press("y", "Removed from the archive")
    assert held() == {}
    screen.press("A", "turn it off")
    screen.press("y", without("turn it off"))
    until(lambda: not archive.is_on(History.open()))


def test_neither_enter_nor_esc_removes_the_only_copy(view, root, script):
    path = script.save(root)
    run()
    path.unlink()
    before = held()
    screen = view(sign="Kept.")
    for keys in (ENTER, ESC, f"\t{ENTER}", f"{ESC}[D{ENTER}"):
        screen.press(REMOVE, "only copy of this session")
        screen.press(keys, without("only copy"))
    screen.press(f"{REMOVE}{ENTER}?", "─ Keys")
    assert held() == before
    screen.press(ESC, without("─ Keys"))
    screen.press(REMOVE, "only copy of this session")
    screen.press(screen.clicking("y remove"), "Removed from the archive")
    assert held() == {}
