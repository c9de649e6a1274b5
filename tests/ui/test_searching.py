"""The search: ranked sessions, literal hits, and the history of files and commands."""

import json
import re
import time

import pytest

from tests.terminal import ENTER, ESC
from tests.ui.support import CTRL_U, DOWN, long_session, resumed, running, session, showing, without

CTRL_R = "\x12"


@pytest.fixture
def talks():
    old = long_session("Old talk", days_ago=9).prompt("Quarry the marmalade").think("A pelican might help.")
    old.bash("docker build .", "".join(f"step {n}\n" for n in range(400)) + "walrus escaped\n" + "more\n" * 99)
    old.read("src/api.ts", "let a").edit("src/api.ts", "let a\n", "let before\n")
    for turn in range(30):
        old.prompt(f"Filler {turn}").reply("Yes.")
    old.prompt("Last call").reply("The quarries are shut.")
    new = session("New talk", "shop").prompt("More marmalade, please").bash("docker push", "denied", failed=True)
    child = new.agent("Tidy", "Tidy up").bash("ls", "ocelot.txt").edit("src/api.ts", "let b\n", "let later\n")
    new.report(child, "Tidied.").write("README.md", "Hello\n").reply("Spread.")
    return old, new


@pytest.fixture
def screen(view, talks):
    return view(*talks, sign="Spread.")


def wait_in_pane(screen, title, sign):
    screen.wait(lambda text: f"╭─ {title}" in text and sign in screen.pane(title))


def test_sessions_come_best_first_with_their_passages_and_what_they_lack(screen):
    screen.press("/when we quarried marmal", showing("1 of 2 ", "lacks quarried", "❯ Quarry the marmalade"))
    rows = (
        r"Old talk +blog · 9d\n +Quarry the marmalade\n +New talk +shop · 1d\n +More marmalade, please +lacks quarried"
    )
    assert re.search(rows, screen.pane("Search"))
    screen.press(DOWN, showing("2 of 2 ", "❯ More marmalade"))
    screen.settle()
    results = screen.as_now()
    screen.press(ENTER, "next match")
    screen.press(ESC, results)
    screen.press(ESC, "─ Projects")


def test_n_steps_through_a_ranked_sessions_matches_in_any_form_and_goes_round(screen):
    screen.press("/quarry" + ENTER, showing("next match", "❯ Quarry the marmalade"))
    screen.press("n", "The quarries are shut.")
    screen.press("n", "❯ Quarry the marmalade")


def test_tab_goes_on_to_literal_hits_and_n_steps_through_those(screen):
    screen.press("/MARMAL\t", re.compile(r"More marmalade, please.*\n.*shop · New talk +1d.*\n.*Quarry the marm"))
    screen.press(ENTER + "n", showing("2 of 2 ", "❯ Quarry"))
    screen.press("N", showing("1 of 2 ", "❯ More marmalade"))


def test_a_search_that_previews_the_open_session_gives_its_place_back(screen):
    screen.press("j3g]]", "turn 3/72")
    before = screen.as_now()
    screen.press("/\t\t\twalrus", "walrus escaped")
    screen.press(ESC, before)


def test_letters_in_the_search_box_fire_nothing(screen, home):
    screen.press("/qrRsuexz?123", lambda text: "qrRsuexz?123" in text and re.search(r" No match  ", text))
    assert screen.process.poll() is None and not (home / "claude-was-run").exists()


def test_a_list_without_results_shows_the_wider_one_and_a_tab_can_be_clicked(screen):
    screen.press("/pelican\t", showing("No match in prompts. Showing hits in conversation", "▾ Thinking"))
    screen.press(screen.clicking("all  "), lambda text: "No match" not in text and "1 of 1 " in text)
    screen.press("\t", re.compile(r"Old talk +blog · 9d"))


def test_a_hit_deep_in_an_output_is_on_screen(screen):
    screen.press("/escaped walr" + ENTER, showing("next match", "No match in sessions. Showing hits in all"))
    wait_in_pane(screen, "Old talk", "step 399\n  walrus escaped\n  more")


def test_of_several_words_the_rarest_decides_where_a_hit_lands(screen):
    screen.press("/step 377" + ENTER, "next match")
    wait_in_pane(screen, "Old talk", "step 377")
    assert "step 377" in screen.pane("Search").partition("\n")[2]


def test_the_preview_stands_on_the_best_passage_of_a_long_prompt(view):
    lines = ["The cache is fine.", *(f"Line {n}" for n in range(200)), "A stale cache entry.", *["End"] * 99]
    screen = view(session("Paste").prompt("\n".join(lines)).reply("Seen."), sign="Seen.")
    screen.press("/caches staleness" + ENTER, "next match")
    wait_in_pane(screen, "Paste", "A stale cache entry.")


def test_a_hit_in_a_subagent_opens_it(screen):
    screen.press("/ocelot" + ENTER, showing("next match", "New talk › Tidy"))
    wait_in_pane(screen, "New talk › Tidy", "ocelot.txt")
    screen.press("p", "▎▸ Agent")


def test_a_typo_gets_the_nearest_spelling_in_every_list(screen):
    screen.press("/marmelade", showing("1 of 2 ", "Reading marmelade as marmalade"))
    screen.press("\t", showing("shop · New talk", "Reading marmelade as marmalade"))


def test_filters_are_listed_and_a_bad_value_is_named(screen):
    screen.press("/", showing("project:", "file:", "since:", "is:"))
    screen.press("since:soon", showing("since: takes", "'soon'"))
    screen.press(CTRL_U + "marmalade since:3d", showing("marmalade since:3d", "1 of 1 "))
    assert "Quarry" not in screen.text


def test_file_history_gives_each_edits_prompt_and_folds_the_reads(screen):
    screen.press("/file:src/api.ts", showing("file:src/api.ts", "1 of 2 ", "let later"))
    rows = r"(?s)More marmalade, please +\+1 −1\n +Edit · subagent · shop.*Quarry the marmalade.*Edit · blog.*▸ 1 read"
    assert re.search(rows, screen.pane("Search"))
    screen.press(DOWN, "+ let before")
    screen.press(DOWN + ENTER, showing("Reads ─", "Read · blog", "3 of 3 "))


def test_command_history_shows_failures(screen):
    screen.press("/tool:Bash docker", showing("tool:Bash docker", "1 of 2 "))
    assert re.search(r"docker push +✗ failed\n +Bash · shop .* \d\d:\d\d\n +docker build \.\n", screen.pane("Search"))


def test_the_box_offers_the_last_query_and_recalls_older_ones(screen):
    def holds(query):
        return lambda text: "─ Search" in text and screen.pane("Search").split("\n")[0].strip() == query

    for query in "pelican", "marmalade":
        screen.press(f"/{query}", holds(query))
        screen.press(ESC, "─ Projects")
    screen.press("/", lambda text: holds("marmalade")(text) and "1 of 2 " in text)
    screen.press(CTRL_R, holds("pelican"))
    screen.press(CTRL_R, holds("marmalade"))


def test_typing_replaces_the_offered_query_even_in_one_packet(screen, talks):
    old, _ = talks
    screen.press("/please", "1 of 1 ")
    screen.press(ESC, "─ Projects")
    screen.send(f"/pelican{ENTER}r")
    assert resumed(screen) == old.id


def test_enter_on_a_result_whose_session_was_deleted_says_so_and_resumes_no_other(screen, talks, root, home):
    old, _ = talks
    screen.press("/marmalade please" + DOWN, showing("2 of 2 ", "❯ Quarry the marmalade"))
    next(root.rglob(f"{old.id}.jsonl")).unlink()
    screen.wait("This session has been deleted")
    screen.press(ENTER, "deleted since the search")
    screen.press("r", "pleaser")
    assert "Spread." not in screen.text and not (home / "claude-was-run").exists()


def test_results_show_status_and_sessions_of_which_only_prompts_remain(view, talks, root):
    line = {"display": "Stir the marmalade", "timestamp": (time.time() - 5e6) * 1000, "project": "/jam"}
    (root / "history.jsonl").write_text(json.dumps(line | {"sessionId": "90e00000-0000-4000-a000-000000000001"}))
    running(root, talks[1])
    screen = view(*talks, sign="Spread.")
    screen.press("/stir marmalade", showing("1 of 3 ", "❯ Stir the marmalade"))
    assert re.search(r"(?s)prompts only.*● New talk.*working", screen.pane("Search"))
    screen.press(ENTER + "r", without("next list"))
    screen.wait(re.compile(r"(?i)only (its|the) prompts"))


def test_a_search_that_began_before_the_index_was_whole_catches_up(view, talks):
    screen = view(*talks, warm=False)
    screen.press("/marmalade", "1 of 2 ")


def test_the_last_of_many_results_can_be_reached(view):
    others = (session(f"Talk {n}", days_ago=2).prompt("A question") for n in range(70))
    screen = view(long_session(turns=700), *others, sign="Answer 700.")
    for keys, count in ("/question", 71), ("\t", 770):
        screen.press(keys, re.compile(r" 1 of \d"))
        while f"{count} of {count} " not in screen.text:
            before = re.search(r" \d+ of \d+\+? ", screen.text)[0]
            screen.press(f"{ESC}[6~" * 30, without(before))


def test_ranked_sessions_fill_a_tall_pane(view):
    screen = view(*(session(f"Talk {number}").prompt("Quarry the marmalade") for number in range(60)))
    screen.press("/marmalade", "1 of 60")
    screen.resize(160, 90)
    screen.wait(lambda text: len(re.findall(r"Talk \d+ +blog", text)) >= 42)
