"""Lists that can be scanned: periods, dates, names, hiding, and the way to a project."""

import json
import re
import time
from datetime import date, datetime
from itertools import islice

import pytest

from sessionview.render import words
from sessionview.ui.panes.periods import periods
from tests.terminal import ENTER, ESC
from tests.ui.support import CTRL_U, DOWN, session, showing, without


def talk(title, project="blog", days_ago=1):
    return session(title, project, days_ago).prompt(f"About {title}").reply(f"End of {title}.")


@pytest.mark.parametrize(
    ("today", "labels"),
    [
        (date(2026, 10, 15), ["Today", "Yesterday", "This week", "Last week", "October", "September"]),
        (date(2027, 1, 4), ["Today", "Yesterday", "Last week", "Dec 2026", "Nov 2026", "Oct 2026"]),
    ],
)
def test_periods_follow_each_other_without_overlap(today, labels):
    first = list(islice(periods(today), 6))
    assert [period.label for period in first] == labels
    assert [period.start for period in first] == sorted({period.start for period in first}, reverse=True)


def test_past_a_few_weeks_an_age_is_a_date():
    now = time.time()
    assert words.age(now - 20 * 86400) == "20d"
    assert re.fullmatch(r"\d\d? \w{3}", words.age(now - 40 * 86400))
    assert words.age(datetime(2025, 6, 12).timestamp()) == "12 Jun 2025"


def test_the_list_is_grouped_and_the_cursor_passes_over_headings(view):
    screen = view(talk("Recent", days_ago=-0.04), talk("Ancient", days_ago=400), sign="End of Recent.")
    year = datetime.fromtimestamp(time.time() - 400 * 86400 - 3600).year
    assert re.match(rf"Today ─+\n  Recent .*\n.*\n\w+ {year} ─+\n  Ancient +\d+ \w+ {year}", screen.pane("Sessions"))
    screen.press("j", "End of Ancient.")
    screen.press("k", "End of Recent.")


def test_eight_sessions_show_at_80x24_whatever_their_dates(view):
    screen = view(*(talk(f"Talk {month}", days_ago=month * 31) for month in range(1, 13)), size=(80, 24), sign="1/12")
    assert len(re.findall("Talk", screen.pane("Sessions"))) >= 8


def test_a_name_replaces_the_title_until_it_is_emptied(view):
    first, second = view(talk("Slug"), sign="End of Slug."), view(sign="End of Slug.")
    first.press(f"mThe [b]accent[/b] bug{ENTER}", "─ The [b]accent[/b] bug ─")
    second.wait("─ The [b]accent[/b] bug ─")
    first.press(f"m{CTRL_U}{ENTER}", "─ Slug ─")


def test_hiding_says_how_to_undo_it_and_can_be_undone(view):
    screen = view(talk("Noise"), talk("Signal", days_ago=2), sign="End of Noise.")
    screen.press("X", showing("is:hidden", "End of Signal."))
    assert screen.titles() == ["Signal"]
    screen.press("k", "1 hidden · 1/1")
    screen.press(f"/is:hidden{ENTER}X", "back in the lists")
    screen.press("2", showing("Noise", "Signal", "/2 "))


def test_sessions_of_only_a_command_are_left_out_and_counted(view):
    cleared = session("").user("<command-name>/clear</command-name>\n<command-args></command-args>")
    screen = view(talk("Real"), cleared, sign="1 empty · 1/1")
    assert screen.titles() == ["Real"]


def test_deleted_sessions_are_behind_one_row_at_the_end(view, root):
    script = talk("Alive")
    lost = {"display": "Plant the quince", "timestamp": 1.7e12, "project": script.cwd}
    (root / "history.jsonl").write_text(json.dumps({**lost, "sessionId": "0" * 8 + script.id[8:]}) + "\n")
    screen = view(script, sign=showing("1 deleted session", "1/1"))
    assert "quince" not in screen.text and re.search(r"All sessions +1\n", screen.pane("Projects"))
    screen.press("G" + ENTER, showing("Sessions · deleted", "prompts only", "❯ Plant the quince"))
    screen.press("r", "cannot be resumed")
    screen.press(ESC, "Alive")


@pytest.fixture
def many():
    scripts = [talk(f"Talk {number}", f"site{number:02}", days_ago=30 - number) for number in range(12)]
    return [*scripts, talk("Ours", "work/api", days_ago=40), talk("Theirs", "oss/api", days_ago=41)]


def test_recent_projects_stand_above_the_tree(view, many):
    screen = view(*many, sign="End of Talk 11.")
    assert re.match(r" All sessions +14\nRecent ─+\n site11 +1\n site10 ", screen.pane("Projects"))
    screen.press("1jj", showing("Sessions · site10", "End of Talk 10."))


def test_typing_narrows_the_tree_and_equal_names_are_told_apart(view, many):
    screen = view(*many, sign="End of Talk 11.")
    screen.press("1fapi", showing("│ api ", "Sessions · work/api", "End of Ours."))
    assert re.fullmatch(r"api\n work/api +1\n oss/api +1", screen.pane("Projects"))
    screen.press(DOWN + ENTER, showing("Sessions · oss/api", "Recent", "r resume"))
    screen.press("1fzzz", "No match")
    screen.press(ESC, without("No match"))
