"""Search, find, and the history of files and commands."""

import re

import pytest

from tests.terminal import ENTER, ESC
from tests.ui.support import CTRL_U, DOWN, UP, long_session, session, showing, without


@pytest.fixture
def screen(view):
    old = long_session("Old talk", days_ago=9).prompt("Quarry the marmalade").think("A pelican might help.")
    old.bash("docker build .", "".join(f"step {n}\n" for n in range(400)) + "walrus escaped\n" + "more\n" * 99)
    old.read("src/api.ts", "let a").edit("src/api.ts", "let a\n", "let before\n")
    for turn in range(30):
        old.prompt(f"Filler {turn}").reply("Yes.")
    new = session("New talk", "shop").prompt("More marmalade, please").bash("docker push", "denied", failed=True)
    child = new.agent("Tidy", "Tidy up").bash("ls", "ocelot.txt").edit("src/api.ts", "let b\n", "let later\n")
    new.report(child, "Tidied.").write("README.md", "Hello\n").reply("Spread.")
    return view(old, new, sign="Spread.")


def test_hits_preview_open_and_are_still_there_on_return(screen):
    screen.press("/MARMAL", "1 of 2 ")
    assert re.search(
        r"More marmalade, please\n shop · New talk +1d\n Quarry the marmalade\n blog", screen.pane("Search")
    )
    screen.press(DOWN, showing("2 of 2", "❯ Quarry the marmalade"))
    results = screen.text
    screen.press(ENTER, "n N matches")
    screen.press("N", "❯ More marmalade")
    screen.press("n", "❯ Quarry")
    screen.press(ESC, lambda text: text == results)
    screen.press(ESC, "─ Projects")


def test_letters_in_the_search_box_fire_nothing(screen, home):
    screen.press("/qrRsuexz?123", showing("/ qrRsuexz?123", "No match"))
    assert screen.process.poll() is None and not (home / "claude-was-run").exists()


def test_a_scope_without_hits_shows_the_wider_one_and_tab_widens(screen):
    screen.press("/pelican", showing("Nothing in prompts. Showing hits in conversation.", "▾ Thinking"))
    screen.press("\t", lambda text: "Nothing in" not in text and "1 of 1 " in text)


def test_a_hit_deep_in_an_output_is_on_screen(screen):
    screen.press("/escaped walr" + ENTER, "n N matches")
    assert "step 399\n  walrus escaped\n  more" in screen.pane("Old talk")


def test_a_hit_in_a_subagent_opens_it(screen):
    screen.press("/ocelot" + ENTER, "n N matches")
    assert "ocelot.txt" in screen.pane("New talk › Tidy")
    screen.press("p", "▎▸ Agent")


def test_a_typo_gets_the_nearest_spelling(screen):
    screen.press("/marmelade", "1 of 2 ")
    assert "No match. Nearest spelling: marmalade" in screen.text


def test_filters_are_listed_and_a_bad_value_is_named(screen):
    screen.press("/", showing("project:", "file:", "since:", "is:"))
    screen.press("since:soon", showing("since: takes", "'soon'"))
    screen.press(CTRL_U + "marmalade since:3d", "1 of 1 ")
    assert "Quarry" not in screen.text


def test_file_history_sets_reads_apart_and_previews_diffs(screen):
    screen.press("/file:src/api.ts", showing("1 of 3 ", "let later"))
    assert re.search(r"(?s)Edit · subagent · shop.*Edit · blog.*Reads ─.*Read · blog", screen.pane("Search"))
    screen.press(DOWN, "+ let before")


def test_command_history_shows_failures(screen):
    screen.press("/tool:Bash docker", "1 of 2 ")
    assert re.search(r"docker push +✗ failed\n Bash · shop .* \d\d:\d\d\n docker build \.\n", screen.pane("Search"))


def test_changes_lead_to_the_transcript_and_to_the_files_history(screen):
    screen.press("d", showing("Changes · 2 files", "README.md", "subagent", "+ let later"))
    screen.press("G" + ENTER, showing("New talk › ", "▸ Bash  ls"))
    screen.press(ESC, "Changes · 2 files")
    changes = screen.text
    screen.press("H", showing("/ file:~/code/shop/src/api.ts", "1 of 1 "))
    assert "subagent" in screen.pane("Search")
    screen.press(ESC, lambda text: text == changes)


def test_escape_retraces_every_step(screen):
    steps = [
        ("j3g]]", "turn 3/71"),
        ("/file:api.ts", showing("1 of 3 ", "let later")),
        (ENTER, "n N matches"),
        ("d", "Changes · 2 files"),
        ("H", showing("/ file:~", "1 of 1 ", "▾ Write")),
    ]
    seen = []
    for keys, sign in steps:
        screen.press(keys, sign)
        seen.append(screen.text.rpartition("\n")[0])
    for before in reversed(seen[:-1]):
        screen.press(ESC, showing(before))


def test_of_several_words_the_rarest_decides_where_a_hit_lands(screen):
    screen.press("/step 377" + ENTER, "n N matches")
    assert "step 377" in screen.pane("Search").partition("\n")[2] and "step 377" in screen.pane("Old talk")


def test_find_counts_folded_text_and_goes_round(screen):
    screen.press('j3gf"step 39"', showing("1 of 11", "step 39"))
    screen.press(UP, showing("11 of 11", "step 399"))
    screen.press(ENTER + "nn", "2 of 11")
    screen.press(ESC, without("of 11"))
    screen.press("fzebra", "no match")


def test_the_last_of_many_hits_can_be_reached(view):
    screen = view(long_session(turns=3000), sign="Answer 3000.")
    screen.press("/question", "1 of ")
    screen.press(DOWN + f"{ESC}[6~" * 400, showing("3,000 of 3,000 ", "❯ Question 1?"))
