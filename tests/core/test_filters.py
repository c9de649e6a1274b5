"""The query language and its filters."""

import json
import os
import time
from datetime import UTC, date, datetime, timedelta

import pytest

from sessionview.demo.log import START
from sessionview.demo.script import Script
from sessionview.model import Problem
from sessionview.query import Query, day_start
from tests.conftest import indexed
from tests.core.support import DAY, hits, listed, stats


@pytest.mark.parametrize(
    ("text", "words", "filters"),
    [
        ("Two  WORDS two", ("two", "words"), {}),
        ('"a phrase" word', ("a phrase", "word"), {}),
        ('"still typing', ("still typing",), {}),
        ('say("hi") 5" ""', ('say("hi")', '5"', '""'), {}),
        ('"key": value', ('"key":', "value"), {}),
        ("http://x error: myfile:a", ("http://x", "error:", "myfile:a"), {}),
        ('"tool:Bash"', ("tool:bash",), {}),
        ('Tool:Bash tool:Read project:"my app" x', ("x",), {"tool": ["bash", "read"], "project": ["my app"]}),
        ("ſince: fıle:a", ("since:", "fıle:a"), {}),
        (" \t", (), {}),
    ],
)
def test_a_query_is_words_phrases_and_known_filters(text, words, filters):
    query = Query.parse(text)
    assert (query.words, query.filters) == (words, filters)


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ("strasse", "Maß der Straße!", ["Straße"]),
        ("s", "ß", ["ß"]),
        ("b a", "A B, c a", ["A B", "a"]),
        ("a.c", "abc a.c", ["a.c"]),
    ],
)
def test_highlights_cover_the_original_letters(query, text, marked):
    assert [text[start:end] for start, end in Query.parse(query).spans(text)] == marked


@pytest.mark.parametrize(
    "text",
    [
        *("since:soon", "until:2026-13-01", "since:9999999d", "since:d", "since:-3d", "until:9999-12-31"),
        *("is:big", "is:Big", "since:Soon", "agent:hal", "project:", "file:", "file:/"),
    ],
)
def test_a_bad_value_is_named(text):
    name, value = text.split(":")
    with pytest.raises(Problem) as raised:
        Query.parse(f"word {text}")
    assert str(raised.value).startswith(f"{name}: takes") and (not value or f"'{value}'" in str(raised.value))


@pytest.fixture
def three(root, home):
    blog = Script(f"{home}/code/blog").prompt("blog work").edit("src/api.ts", "a\n", "b\n")
    shop = Script("/srv/shop", start=START + DAY, branch="fix/cart", model="claude-haiku-4-5").prompt("shop work")
    shop.bash("make", "broken", failed=True).tool("mcp__github__create_issue", {}, "ok")
    admin = Script("/srv/shop-admin", start=START + 2 * DAY, automated=True).prompt("admin work").reply("yes")
    for script in (blog, shop, admin):
        script.save(root)
    (root / "sessions").mkdir()
    (root / "sessions/1.json").write_text(json.dumps({"pid": os.getpid(), "sessionId": shop.id}))
    history = indexed()
    history.store.star(f"claude:{blog.id}", True)
    return history


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("project:shop", "shop"),
        ("project:SHO", "admin shop"),
        ("project:/srv/", "admin shop"),
        ("project:~/code", "blog"),
        ("project:.", "blog"),
        ("project:./code/blog", "blog"),
        ("project:blog project:admin", "admin blog"),
        ("project:nowhere", ""),
        ("branch:cart", "shop"),
        ("branch:main", "admin blog"),
        ("agent:claude", "admin shop blog"),
        ("agent:codex", ""),
        ("model:haiku", "shop"),
        ("tool:edit", "blog"),
        ("tool:github", "shop"),
        ("tool:mcp__github__create_issue", "shop"),
        ("file:api.ts", "blog"),
        ("since:2026-03-03", "admin shop"),
        ("until:2026-03-03", "shop blog"),
        ("since:2026-03-03 until:2026-03-03", "shop"),
        ("is:live", "shop"),
        ("is:starred", "blog"),
        ("is:failed", "shop"),
        ("is:automated", "admin"),
        ("is:archived", ""),
        ("is:live is:starred", ""),
        ("branch:main admin", "admin"),
        ("tool:bash broken", "shop"),
    ],
)
def test_a_filter_means_the_same_in_list_search_and_stats(three, text, names):
    assert listed(text, three) == [f"{name} work" for name in names.split()]
    assert {three.sessions[hit.session].title for hit in hits(text, "prompts", three)} == set(listed(text, three))
    assert stats(text, three)["sessions"] == len(names.split())


def test_a_project_may_be_named_by_a_path_from_here(three, home, monkeypatch):
    (home / "code/blog/src").mkdir(parents=True)
    monkeypatch.chdir(home / "code/blog/src")
    assert listed("project:..", three) == listed("project:../", three) == listed("project:../../blog", three) != []


@pytest.mark.parametrize(("rule", "day"), [("UTC", "02"), ("PST8", "01"), ("LINT-14", "02"), ("NPT-5:45", "02")])
def test_dates_are_local(root, zone, rule, day):
    zone(rule)
    Script(start=datetime(2026, 3, 2, 4, tzinfo=UTC).timestamp()).prompt("needle").save(root)
    found = [tried for tried in ("01", "02", "03") if hits(f"needle since:2026-03-{tried} until:2026-03-{tried}")]
    assert found == [day]


@pytest.mark.parametrize(
    ("text", "ages"),
    [("since:today", [0]), ("since:yesterday", [0, 1]), ("until:yesterday", [1, 7, 8]), ("since:7d until:1d", [1, 7])],
)
def test_relative_dates_count_whole_days_and_cut_through_a_session(root, zone, text, ages):
    zone(f"NOON{time.gmtime().tm_hour - 12}")
    script = Script()
    for age in (8, 7, 1, 0):
        script.clock = day_start(date.today() - timedelta(age))
        script.prompt(f"age {age}")
    script.save(root)
    assert [hit.snippet for hit in hits(f"age {text}")] == [f"age {age}" for age in ages]
    assert stats(text)["prompts"] == len(ages)


def test_a_title_is_found_only_by_its_sessions_date(root):
    Script().prompt("go").title("Needle").save(root)
    assert [len(hits(f"needle {dates}")) for dates in ("since:2026-03-02", "since:2026-03-03", "until:2026-03-01")] == [
        1,
        0,
        0,
    ]


def test_a_command_on_a_later_day_is_found_by_its_own_date(root):
    Script().prompt("go").wait(DAY).command("!docker ps", "none").save(root)
    assert [hit.snippet for hit in hits("docker since:2026-03-03")] == ["!docker ps"]
