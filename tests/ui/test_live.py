"""What the viewer does while the history changes under it."""

import shutil

import orjson

from tests.terminal import ENTER
from tests.ui.support import long_session, session, showing


def test_the_end_is_followed_and_a_reader_above_it_is_left_alone(view, root):
    screen = view(script := long_session(), sign="Answer 40.")
    script.prompt("More?").reply("Here is more.").save(root)
    screen.wait("Here is more.")
    screen.press("3g", "turn 1/41")
    before = screen.pane("Long talk").partition("\n")[2]
    script.prompt("Again?").reply("And again.").save(root)
    screen.wait("↓ 2 new")
    assert screen.pane("Long talk").partition("\n")[2] == before
    screen.press("G", lambda text: "And again." in text and "2 new" not in text)


def test_matches_keep_up(view, root):
    screen = view(script := session("Zoo").prompt("A zebra").edit("a.py", "1\n", "2\n"), sign="A zebra")
    screen.press("fzebra", "1 of 1")
    script.reply("Another zebra.").save(root)
    screen.wait("1 of 2")


def test_half_a_line_waits_for_its_rest(view, root):
    screen = view(script := session("Halves").prompt("Go"), sign="❯ Go")
    path = script.save(root)
    script.reply("First.").prompt("Second.")
    first, second = (orjson.dumps(record) + b"\n" for record in script.records[-2:])
    with path.open("ab", 0) as file:
        file.write(first + second[:50])
        screen.wait("First.")
        file.write(second[50:])
    screen.wait("Second.")
    assert "damaged" not in screen.text


def test_a_new_project_appears_without_moving_the_selection(view, root):
    screen = view(
        session("One").prompt("A").reply("Reply one."), session("Two", days_ago=2).prompt("B").reply("Reply two.")
    )
    screen.press("j", "Reply two.")
    session("Three", "shop", days_ago=0).prompt("C").save(root)
    screen.wait(showing("Three", "3/3", "Reply two."))
    assert "shop" in screen.pane("Projects")


def test_a_history_that_appears_later_is_shown(view, root):
    shutil.rmtree(root)
    screen = view(sign="No history yet")
    session("First ever").prompt("Hello").reply("Welcome.").save(root)
    screen.wait(showing("First ever", "Welcome."))


def test_a_rewritten_and_then_moved_file_is_followed(view, root):
    screen = view(script := long_session(), sign="Answer 40.")
    path = session("Rewritten", id=script.id).prompt("Afresh").reply("New text.").save(root)
    screen.wait(showing("─ Rewritten", "New text."))
    assert "Answer" not in screen.text
    (folder := path.parent.with_name("-elsewhere")).mkdir()
    moved = path.rename(folder / path.name)
    with moved.open("ab") as file:
        file.write(orjson.dumps({"type": "user", "uuid": "late", "message": {"content": "After the move"}}) + b"\n")
    screen.wait("❯ After the move")


def test_a_deleted_session_is_not_swapped_for_another_under_its_reader(view, root, home):
    doomed = session("Doomed").prompt("A").reply("Still reading this.")
    screen = view(doomed, session("Other", days_ago=2).prompt("B").reply("Unrelated."), sign="Still reading")
    screen.press(ENTER, "esc back")
    doomed.save(root).unlink()
    screen.wait(showing("1/1 ─╯╰", "The file is gone", "Still reading this."))
    screen.press("r", "is gone, so")
    assert not (home / "claude-was-run").exists()
    screen.press("2", "Unrelated.")


def test_a_subagent_is_followed_while_it_runs(view, root):
    script = session("Audit").prompt("Audit it")
    child = script.agent("Review", "Look at everything")
    screen = view(script, sign="no result yet")
    screen.press("3" + ENTER, "❯ Look at everything")
    child.reply("Halfway there.").save(root)
    screen.wait("Halfway there.")
