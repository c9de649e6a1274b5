"""The transcript: folds, places, subagents, forks and images."""

import re

import pytest

from sessionview.render.palette import DARK
from tests.terminal import ENTER, ESC, until
from tests.ui.support import long_session, png, session, showing, without


@pytest.fixture
def fix():
    script = session("Slug fix").prompt("Why are accents mangled?").think("The slug drops them.\n\nSo normalise.")
    script.read("slug.py", "def slugify(title):\n    return title.lower()")
    script.edit(
        "slug.py", "def slugify(title):\n    return title.lower()\n", "def slugify(title):\n    return fold(title)\n"
    )
    return script.bash("pytest -q", "....\n12 passed").reply("Fixed:\n\n- accents **fold**\n- case too")


def body(screen, title):
    """Without the heading, and without the prompts' times."""
    return re.sub(r" +\d+ \w{3} [\d: ]+$", "", screen.pane(title).split("\n", 2)[2], flags=re.MULTILINE)


def test_a_turn_as_it_first_shows(view, fix):
    assert body(view(fix, sign="• case too"), "Slug fix").split("\n") == [
        "❯ Why are accents mangled?",
        "",
        "▸ Thinking  The slug drops them. So normalise.",
        "▸ Read  slug.py  2 lines",
        "▾ Edit  slug.py  +1 −1",
        "   1  1   def slugify(title):",
        "   2    -     return title.lower()",
        "      2 +     return fold(title)",
        "▸ Bash  pytest -q  ✓ 12 passed",
        "",
        "Fixed:",
        "",
        "• accents fold",
        "• case too",
    ]


def test_code_on_the_first_screen_gets_its_colours(view, fix):
    screen = view(fix, sign="Fixed:")
    keyword = "38;2;{};{};{}".format(*bytes.fromhex(DARK.magenta[1:])).encode()
    until(lambda: keyword in screen.raw)


def test_folds_open_one_by_one_and_all_at_once(view, fix):
    screen = view(fix, sign="Fixed:")
    screen.press("3k ", showing("$ pytest -q", "...."))
    screen.press(ENTER, without("...."))
    screen.press("t", showing("▾ Thinking", "  So normalise."))
    screen.press("x", showing("▾ Read", "2      return title.lower()", "...."))
    screen.press("x", "▸ Edit")
    screen.press("v", "conversation only")
    assert body(screen, "Slug fix") == "❯ Why are accents mangled?\n\nFixed:\n\n• accents fold\n• case too"


def test_prompts_are_stepped_through(view):
    screen = view(long_session(), sign=showing("Answer 40.", "turn 40/40"))
    screen.press("3g", showing("Question 1?", "turn 1/40"))
    screen.press("]]", "turn 3/40")
    screen.press("[", "turn 2/40")
    assert body(screen, "Long talk").startswith("❯ Question 2?")


def test_a_resize_keeps_the_place(view):
    screen = view(long_session())
    screen.press("3g]]]]]]", "turn 7/40")
    screen.resize(80, 24)
    screen.wait(re.compile(r"\A╭─ Long talk ─+╮\n(?s:.*)turn 7/40 ─╯\n.*quit"))
    assert body(screen, "Long talk").startswith("❯ Question 7?")


def test_rewound_turns_are_folded_and_compaction_hides_nothing(view):
    script = session("Detours").prompt("Start").reply("Started.")
    kept = script.tip
    script.prompt("Wrong way").reply("Went astray.")
    script.tip = kept
    script.prompt("Right way").reply("Arrived.").compact("We arrived.").prompt("Next").reply("Onwards.")
    screen = view(script, sign=showing("Started.", "Rewound · 1 turn: Wrong way", "ompacted", "Onwards."))
    assert "Went astray." not in screen.text and "turn 3/3" in screen.text
    screen.press("3gjj ", "┊ Went astray.")


def test_a_refused_edit_does_not_look_applied(view):
    script = session("Refusal").prompt("Change it")
    script.refuse(script.call("Edit", {"file_path": "/x/a.py", "old_string": "one", "new_string": "two"}))
    screen = view(script, sign="✗ refused")
    assert "+1" not in screen.text
    screen.press("x", "Proposed, not applied")


def test_a_damaged_line_is_mentioned(view, fix, root):
    path = fix.save(root)
    path.write_bytes(path.read_bytes().replace(b"\n", b'\n{"type": "us\n', 1))
    assert "Fixed:" in view(sign="damaged").text


def test_subagents_nest_and_escape_returns_to_the_same_place(view):
    script = session("Audit").prompt("Audit it")
    outer = script.agent("Review the code", "Look at everything", "Explore")
    outer.report(outer.agent("Check the port", "Find the port").bash("cat port", "8080"), "It is 8080.")
    screen = view(script.report(outer, "All is well.").reply("Done."), sign="Explore · Review the code  ✓ done")
    screen.press("3k", "enter subagent")
    before = screen.as_now()
    screen.press(ENTER, showing("Audit › Review the code", "All is well."))
    screen.press("k" + ENTER, showing("Review the code › Check the port", "cat port"))
    screen.press(ESC, "All is well.")
    screen.press(ESC, before)


def test_a_background_report_shows_where_it_arrived(view):
    script = session("Audit").prompt("Audit it")
    child = script.agent("Scan", "Scan it all", background=True)
    script.reply("Meanwhile, tea.").report(child, "Two findings.").reply("Noted.")
    assert re.search(r"(?s)Meanwhile, tea.*Scan.*Two findings.*Noted", view(script, sign="Noted.").text)


def test_a_fork_folds_what_it_inherited_and_leads_to_its_parent(view):
    parent = session("Original").prompt("First idea").reply("Inherited answer.")
    fork = parent.fork().wait(60).title("Offshoot").prompt("Second idea").reply("Own answer.")
    screen = view(parent, fork, sign="Inherited · 1 turn from “Original”")
    assert "Inherited answer." not in screen.text
    screen.press("p", showing("─ Original ─", "Inherited answer."))
    screen.press(ESC, showing("─ Offshoot ─", "1/2", "Own answer."))


def test_persisted_output_opens_in_full(view):
    output = "".join(f"line {number}\n" for number in range(20_000)) + "x" * 2_000_000 + " the very end"
    view(session("Build").prompt("Build").persisted("make", output), sign="large output").press("3xG", "very end")


def test_an_image_has_a_preview_a_full_view_and_can_be_saved(view, home):
    screen = view(session("Logo").prompt("Like this", png()).reply("Teal."), sign=showing("64×32", "▀"))
    screen.press("3k" + ENTER, "e save")
    screen.press("e" + ENTER, "Saved ~/")
    (saved,) = home.glob("*.png")
    assert saved.read_bytes() == png()


def test_a_broken_image_is_a_labelled_row(view):
    screen = view(session("Logo").prompt("Like this", b"no picture").reply("Eh?"), sign="Image  ")
    assert "▀" not in screen.text and "Eh?" in screen.text


def test_a_transcripts_diffs_go_side_by_side_where_there_is_room(view, fix):
    screen = view(fix, sign="Fixed:")
    screen.press("|", "more columns")
    screen.press("3z|", re.compile(r"return title\.lower\(\) .* return fold\(title\)"))


def test_a_hit_in_the_last_of_many_subagents_leads_back_to_its_call(view):
    script = session("Swarm").prompt("Spread out")
    for number in range(1, 201):
        script.report(script.agent(f"Errand {number}", f"Do part {number}").reply(f"Found quince{number}."), "Done.")
    screen = view(script.reply("All back."), sign="All back.")
    screen.press(f'/\t\t\t"found quince200"{ENTER}', showing("Swarm › Errand 200", "p parent"))
    screen.press("p", re.compile("▎▸ Agent .*Errand 200"))
