"""`sessionview stats` on one session, and the sheet that it shares with the dashboard."""

import pytest

from sessionview.demo.script import Script
from sessionview.index.usage import Report
from sessionview.query import Query
from sessionview.render.rows import cells, plain
from sessionview.render.usage import Sheet
from tests.conftest import indexed


@pytest.fixture
def two(story, root):
    story.save(root)
    Script(id="cafe0000-0000-4000-a000-000000000002").prompt("Open a cafe like 5e551011").reply("Done.").save(root)
    Script(id="0000cafe-0000-4000-a000-000000000003").prompt("Close the cafe").reply("Done.").save(root)
    return story


def gathered():
    history, report = indexed(), Report()
    list(report.gather(history.index, history.select(Query(), purpose="usage"), Query()))
    return report, history.sessions


@pytest.mark.parametrize("name", ["session:5e55", "5e551011", "5E551011-0000"])
def test_an_id_reports_that_session(two, cli, name):
    (row,) = cli("stats", name, "--json").rows
    assert (row["sessions"], row["costliest"][0]["id"]) == (1, two.id)
    assert cli("stats", name).out.startswith("Accented slugs\n")


def test_a_short_word_that_sessions_hold_is_still_a_word(two, cli):
    assert cli("stats", "cafe", "--json").rows[0]["sessions"] == 2
    assert cli("stats", "cafe00", "--json").rows[0]["sessions"] == 1


def test_turns_and_subagents_add_up(two, cli):
    (row,) = cli("stats", two.id, "--turns", "--json").rows
    assert [turn["turn"] for turn in row["turns"]] == [1, 2, None, 3, 4]
    parts = [each["cost_usd"] for each in row["turns"] + row["subagents"]]
    assert sum(parts) == pytest.approx(row["cost_usd"], abs=1e-5)
    assert "Subagents" in cli("stats", two.id, "--turns").out
    assert "one session" in cli("stats", "--turns").complaint


def test_it_says_why_a_project_cost_more_than_its_listed_sessions(two, root, cli):
    assert "no list shows" not in cli("stats").out
    history = indexed()
    history.hide(history.find("cafe"))
    next(root.glob(f"projects/*/{two.id}.jsonl")).unlink()
    (row,) = cli("stats", "--json").rows
    (project,) = row["projects"].values()
    listed = sum(session["cost_usd"] for session in cli("list", "--json").rows)
    assert row["unlisted"].keys() == {"hidden", "orphaned"}
    assert project["cost_usd"] - project["unlisted_cost_usd"] == pytest.approx(listed, abs=1e-5)
    text = " ".join(cli("stats").out.split())
    assert "* blog" in text and "1 session that you hid" in text and "transcript is gone" in text


def test_a_small_screen_leads_with_projects_models_and_sessions(root):
    for number in range(12):
        Script(f"/srv/app-{number}").prompt(f"Task number {number}").reply("Done.").save(root)
    report, sessions = gathered()
    sheet = Sheet(76)
    sheet.add_report(report, sessions, None, ["tokens"])
    lines = [plain(line) for line in sheet.lines]
    assert all(title in "\n".join(lines[:18]) for title in ("Projects", "Models", "Costliest sessions"))
    assert [line.split()[0] for line in lines if " by day" in line] == ["Tokens"]
    assert all(link.label[:10] in lines[link.y][link.x :] for link in sheet.links if not link.table)
    more = next(link for link in sheet.links if link.table)
    assert "4 more" in lines[more.y]
    whole = Sheet(76)
    whole.add_table(report, sessions, more.table)
    assert len(whole.links) == 12


@pytest.mark.parametrize("width", [30, 76, 120, 200])
def test_the_sheet_fits(two, width):
    sheet = Sheet(width)
    sheet.add_report(*gathered(), None, ["cost"])
    assert max(cells([(plain(line).rstrip(), "")]) for line in sheet.lines) <= width
