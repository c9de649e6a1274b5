import json

import pytest

from sessionview import archive
from sessionview.sources.claude import retention
from tests.archive.support import DAY, run, story
from tests.conftest import indexed


@pytest.fixture(autouse=True)
def managed(home, monkeypatch):
    monkeypatch.setattr(retention, "MANAGED", home / "managed")


def left(script):
    history = indexed()
    return archive.days_left(history, history.find(script.id))


@pytest.mark.parametrize(
    ("settings", "age", "days"),
    [("{}", 25, 5), ("{}", 45, 0), ('{"cleanupPeriodDays": 90}', 25, 65), ("not json", 0, 30)],
)
def test_days_left_follow_the_agents_setting(root, settings, age, days):
    script = story(days_ago=age)
    script.save(root)
    (root / "settings.json").write_text(settings)
    assert left(script) == days


@pytest.mark.parametrize(
    ("periods", "days"),
    [
        ({".claude/settings.json": 365, "shop/.claude/settings.json": 7}, 5),
        ({"shop/.claude/settings.json": 365}, 28),
        ({"shop/.claude/settings.json": 7, "shop/.claude/settings.local.json": 12}, 10),
        ({".claude/settings.json": 365, "managed/managed-settings.json": 14}, 12),
        ({"shop/.claude/settings.json": 7, "managed/managed-settings.json": 60}, 58),
        ({"managed/managed-settings.json": 60, "managed/managed-settings.d/10-legal.json": 3}, 1),
    ],
)
def test_the_shortest_period_that_any_client_would_apply_counts_for_every_project(root, home, periods, days):
    script = story(days_ago=2)
    script.save(root)
    story(cwd=str(home / "shop")).save(root)
    for name, period in periods.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(json.dumps({"cleanupPeriodDays": period}))
    assert left(script) == days


def test_a_desktop_session_is_spared(root):
    script = story(days_ago=28)
    for record in script.records:
        record["entrypoint"] = "claude-desktop"
    script.save(root)
    assert left(script) is None


def test_no_days_are_counted_while_the_copy_is_current(root):
    script = story(days_ago=28)
    script.save(root)
    run()
    assert left(script) is None
    script.wait(DAY).prompt("One more thing").save(root)
    assert left(script) == 3
