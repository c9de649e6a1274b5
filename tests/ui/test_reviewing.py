"""The changes, the edits behind them, blame, and saving a file as it stood."""

import os
import re
from pathlib import Path

import pytest

from tests.changes.support import Work, numbered
from tests.terminal import ENTER, ESC
from tests.ui.support import CTRL_U, session, showing, without

TEXT = numbered(200)
PULL_REQUEST = "https://github.com/ada/blog/pull/7"


@pytest.fixture
def work():
    empty = session("Rework")
    work = Work(empty.cwd, start=empty.clock, disk={"api.py": TEXT}).title("Rework")
    work.prompt("Plan it").write("/home/ada/.claude/plans/plan.md", "Step one\n")
    work.prompt("Rename the call").replace("api.py", "number_5(", "first_try(")
    work.report(work.helper().put("notes.md", "Written by the subagent alone\n"), "Noted.")
    work.prompt("Try another name").replace("api.py", "first_try(", "final_name(", "patch")
    work.replace("api.py", "number_100()\n", "number_100()\n" + numbered(60, "extra_"), "patch")
    work.bash('git commit -am "Rename it"', "[main abc1234] Rename it").bash("gh pr create", PULL_REQUEST)
    return work.reply("All done.")


def on_disk(work, name):
    path = Path(work.cwd, name)
    path.write_text(work.disk[name])
    return path


def test_the_changes_open_wide_on_a_summary(view, work):
    screen = view(work, sign="All done.")
    screen.press("d", showing("Changes · 2 files", "2 files · +62 −1 · 1 commit · 1 pull request", "enter diff"))
    order = r"(?s)api.py +\+61 −1.*notes.md +\+1 · new.*Outside the project.*plan.md.*abc1234  Rename it.*pull/7"
    assert re.search(order, screen.text)
    assert "Projects" not in screen.text and "first_try" not in screen.text
    screen.press("jjj" + ENTER, showing("git commit", "turn 3/3"))
    screen.press(ESC, "Changes · 2 files")
    screen.press("d", "Projects")


def test_the_name_stays_in_view_and_the_edits_lead_to_the_transcript(view, work):
    screen = view(work, sign="All done.", size=(80, 24))
    screen.press(
        "d" + ENTER + "\x04" * 4, lambda text: "Changes" in text and "extra_" in text and "▾ api.py" not in text
    )
    assert "api.py" in screen.text.split("\n")[1]
    screen.press(ENTER, showing("› Edits", "❯ Rename the call", "+ statement_first_try()", "❯ Try another name"))
    screen.press("j" + ENTER, showing("▾ Edit  api.py", "turn 3/3"))
    screen.press(ESC, "› Edits")
    screen.press(ESC, without("› Edits"))
    screen.press("]x", showing("notes.md", "subagent", "❯ Rename the call"))
    screen.press(ENTER, showing("▾ Write", "Help"))


def test_diffs_go_side_by_side_where_there_is_room(view, work):
    screen = view(work, sign="All done.")
    opposite = re.compile(r"- statement_number_5\(\) +│ +5 \+ statement_final_name")
    screen.press("d" + ENTER + "|", opposite)
    screen.resize(80, 24)
    screen.wait(lambda text: "final_name" in text and not opposite.search(text) and "api.py" in text)
    screen.press("|", "more columns")


def test_the_changes_follow_a_live_session(view, work, root):
    screen = view(work, sign="All done.")
    screen.press("d", "Changes · 2 files")
    work.put("later.py", "pass\n").replace("api.py", "final_name(", "number_5(", "patch").save(root)
    screen.wait(showing("Changes · 3 files", "later.py", "+62 ·"))


@pytest.mark.parametrize(("keys", "sign"), [("dfstatement_final_name" + ENTER, "1 of 1"), ("do", "Overview")])
def test_a_find_or_the_overview_can_follow_before_the_changes_have_loaded(view, work, keys, sign):
    for number in range(600):
        work.disk[f"more/{number}.py"] = TEXT[:900]
        work.replace(f"more/{number}.py", "number_3(", "other(")
    screen = view(work.reply("Really done."), sign="Really done.")
    screen.press(keys, lambda text: sign in text and "oading" not in text)


def test_opening_the_changes_again_takes_no_more_memory(view, work):
    for number in range(1200):
        work.disk.setdefault(f"more/{number % 60}.py", TEXT)
        work.replace(f"more/{number % 60}.py", f"number_{number // 60 + 1}(", "other(" + "x" * 500)
    screen = view(work.reply("Really done."), sign="Really done.")

    def megabytes_after_a_visit():
        screen.press("d", "Changes · 62 files")
        screen.press(ESC, "Really done.")
        pages = Path(f"/proc/{screen.process.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE") / 1e6

    sizes = [megabytes_after_a_visit() for _ in range(4)]
    assert sizes[-1] - sizes[1] < 8


def test_a_lost_file_is_saved_in_its_place_and_never_over_another_unasked(view, work):
    path = Path(work.cwd, "api.py")
    screen = view(work, sign="All done.")
    screen.press("dw", showing("as it stood", "code/blog/api.py"))
    screen.press(ENTER, "Saved")
    assert path.read_text() == work.disk["api.py"]
    screen.press("xw" + CTRL_U + str(path) + ENTER, "already exists")
    assert path.read_text() == work.disk["api.py"]
    screen.press("y", "Saved")
    assert path.read_text() == TEXT.replace("number_5(", "first_try(")


def test_a_read_can_be_saved_and_a_partly_known_file_cannot(view, home):
    work = Work(disk={"whole.txt": "a\n\tb", "part.txt": TEXT}).prompt("Look").look("whole.txt").look("part.txt", 9, 2)
    screen = view(work, sign="part.txt")
    screen.press("3Gw", showing("partly", "1-8"))
    screen.press("kw" + ENTER, "Saved")
    assert (home / "whole.txt").read_text() == "a\n\tb"
    screen.press("kw", "Put the cursor on an edit")


def test_blame_leads_to_the_edit_and_on_to_resuming(view, work, home):
    other = Work(work.cwd, start=work.clock + 60, disk=work.disk).title("Later").prompt("Tidy the top")
    other.replace("api.py", "\nstatement_number_2(", "\ntidied_up_for_good(").reply("Tidied.")
    on_disk(work, "api.py")
    screen = view(work, other, sign="Tidied.")
    screen.press("db", showing("Blame", f"{other.id[:8]}  ", "Tidy the top", "Try another name", "62 of 260 lines"))
    screen.press("]" + ENTER, showing("Rework", "▾ Edit  api.py", "turn 3/3"))
    screen.send("r")
    assert screen.finish() == 0
    assert (home / "claude-was-run").read_text().split()[-2:] == ["--resume", work.id]


def test_a_file_that_the_history_knows_opens_on_blame_and_is_followed(view, work):
    path = on_disk(work, "api.py")
    screen = view(work, arguments=[path], sign=showing("Blame", "Try another name", "of 260 lines"), size=(80, 24))
    path.write_text("# by hand\n" + work.disk["api.py"])
    screen.wait("of 261 lines")
    screen.press("g" + ENTER, "No recorded edit")


def test_blame_needs_the_file_on_disk(view, work):
    view(work, sign="All done.").press("db", "not on disk")


def test_a_files_history_is_one_key_away_and_escape_comes_back(view, work):
    screen = view(work.look("api.py").reply("Checked."), sign="Checked.")
    screen.press("d", "Changes · 2 files")
    screen.press("H", showing("file:~/code/blog/api.py", "Rename the call", "Try another name", "1 read"))
    screen.press(ESC, showing("Changes · 2 files", "enter diff"))


def test_escape_retraces_every_step(view, work):
    on_disk(work, "api.py")
    screen = view(work, sign="All done.")
    steps = [
        ("3g]", "turn 2/3"),
        ("d", showing("Changes · 2 files", "enter diff")),
        ("x", showing("› Edits", "edit 1/3")),
        ("b", "lines traced"),
        ("H", showing("file:api.py", "1 of 3")),
    ]
    seen = []
    for keys, sign in steps:
        screen.press(keys, sign)
        seen.append(sign)
    for sign in reversed(seen[:-1]):
        screen.press(ESC, sign)
