"""Each request is counted once, priced by its own terms, and put on its local day."""

import copy
import json
import time
from datetime import UTC, datetime

import pytest
from genai_prices import Usage, calc_price

from sessionview.demo.log import START
from sessionview.demo.script import Script
from sessionview.index import digest
from tests.conftest import indexed
from tests.core.support import DAY, append, lines_of, only_session, saved_as, stats

LOS_ANGELES = "PST8PDT,M3.2.0,M11.1.0"


def spend(script, fresh=0, output=0, read=0, written=0, hour=0, **more):
    lifetimes = {"ephemeral_5m_input_tokens": written, "ephemeral_1h_input_tokens": hour}
    tokens = {"input_tokens": fresh, "output_tokens": output, "cache_read_input_tokens": read}
    return script.reply("ok", **tokens, cache_creation_input_tokens=written + hour, cache_creation=lifetimes, **more)


def dollars(cost):
    return pytest.approx(cost, abs=1e-6)


def output_by_title():
    return {session.title: session.tokens.output for session in indexed().sessions.values()}


@pytest.mark.parametrize("request_ids", [True, False])
@pytest.mark.parametrize("outputs", [(3, 3, 150), (3, 150, 3)])
def test_a_reply_of_several_lines_counts_once_at_its_largest(root, monkeypatch, request_ids, outputs):
    monkeypatch.setattr(digest, "CURSOR_SIZE", 0)
    script = Script(start=time.time()).prompt("go").think("hm").reply("so", input_tokens=10)
    script.call("Bash", {})
    for record, output in zip(script.records[1:], outputs, strict=True):
        record["message"]["usage"] = record["message"]["usage"] | {"output_tokens": output}
        if not request_ids:
            del record["requestId"]
    path = saved_as(script, root, b"")
    for line in lines_of(script):
        append(path, line)
        appended = only_session().tokens
    path.rename(path.with_stem(Script().id))
    assert appended[:2] == only_session().tokens[:2] == (10, 150)


@pytest.mark.parametrize("arrival", ["together", "original first", "original last"])
def test_forks_replays_and_reused_ids_are_each_counted_rightly(root, arrival):
    original = spend(Script().prompt("original"), output=1)
    replay = copy.deepcopy(original.records[-1]) | {"uuid": "replay", "requestId": "req_new", "isSidechain": True}
    original.bash("git commit -m x", "").write("a", "one\ntwo\n")
    for record in original.records[2:]:
        record["message"].pop("usage", None)
    fork = spend(original.fork().prompt("fork").title("fork"), output=20)
    original.report(spend(original.agent("Aside", "btw").raw(replay).user("and?"), output=300), "done")
    for record in (original.records[-2], original._children[0].records[-1]):
        record["message"].pop("usage")
    gateways = [spend(Script().prompt(f"gateway {output}"), output=output) for output in (4000, 50_000)]
    for script in gateways:
        script.records[-1]["message"]["id"] = "chatcmpl-1"
        del script.records[-1]["requestId"]
    for script in [original, fork, *gateways][:: -1 if arrival == "original last" else 1]:
        script.save(root)
        if arrival != "together":
            indexed()
    assert output_by_title() == {"original": 301, "fork": 20, "gateway 4000": 4000, "gateway 50000": 50_000}
    total = stats()
    assert (total["tokens"]["output"], total["prompts"], total["commits"]) == (54_321, 4, 1)
    assert (total["tools"], total["lines"]["added"]) == ({"Agent": 1, "Bash": 1, "Write": 1}, 2)


def test_when_the_original_is_gone_one_fork_takes_over_its_spend(root):
    original = spend(Script().prompt("original"), output=1)
    path = original.save(root)
    for output in (20, 300):
        spend(original.fork().wait(output).prompt("more").title(f"fork {output}"), output=output).save(root)
    assert output_by_title() == {"original": 1, "fork 20": 20, "fork 300": 300}
    path.unlink()
    assert output_by_title() == {"fork 20": 21, "fork 300": 300}


MODELS = ["opus-5-6", "fable-5-2", "haiku-5-5", "sonnet-4-5-20250929", "sonnet-4-6", "opus-4-1-20250805", "3-5-haiku"]


@pytest.mark.parametrize("read", [50_000, 88_000, 88_001, 188_000, 188_001, 300_000])
def test_prices_equal_the_price_librarys_own(root, read):
    for model in MODELS:
        spend(Script(model=f"claude-{model}").prompt("go"), 1000, 2000, read, 4000, 7000).save(root)
    usage = Usage(
        input_tokens=read + 12_000,
        output_tokens=2000,
        cache_read_tokens=read,
        cache_write_tokens=11_000,
        cache_write_1h_tokens=7000,
    )
    when = datetime.fromtimestamp(START, UTC)
    for session in indexed().sessions.values():
        expected = calc_price(usage, session.models[0], genai_request_timestamp=when).total_price
        assert session.cost == dollars(float(expected)), session.models


@pytest.mark.parametrize(
    ("usage", "cost"),
    [
        ({"fresh": 10**6, "output": 10**6, "read": 10**6}, 24.2),
        ({"written": 10**6}, 5),
        ({"hour": 10**6}, 8),
        ({"output": 10**6, "speed": "fast"}, 40),
        ({"output": 10**6, "inference_geo": "us"}, 22),
        ({"output": 10**6, "speed": "fast", "server_tool_use": {"web_search_requests": 3}}, 40.03),
    ],
)
def test_cache_lifetime_speed_region_and_searches_have_their_price(root, usage, cost):
    spend(Script().prompt("go"), **usage).save(root)
    assert only_session().cost == dollars(cost)


def test_a_cache_write_without_a_lifetime_is_the_short_one(root):
    script = spend(Script().prompt("go"), written=10**6)
    del script.records[-1]["message"]["usage"]["cache_creation"]
    script.save(root)
    assert only_session().cost == dollars(5)


def test_a_tier_applies_to_a_request_and_not_to_a_sum(root):
    script = Script(model="claude-haiku-5-5")
    for fresh in (90_000, 90_000, 110_000):
        spend(script.prompt("go"), fresh)
    script.save(root)
    assert only_session().cost == dollars(0.18 * 0.1 + 0.11 * 0.5)


def test_advisors_and_subagents_are_priced_by_their_own_models(root):
    steps = [
        {"type": "message", "output_tokens": 10**6},
        {"type": "advisor_message", "model": "claude-fable-5-2", "output_tokens": 10**5},
    ]
    script = spend(Script().prompt("go"), output=10**6, iterations=steps)
    child = script.agent("Look", "around")
    child.model = "claude-haiku-4-5"
    spend(child, output=10**6)
    script.save(root)
    costs = {model: row["cost_usd"] for model, row in stats()["models"].items()}
    assert costs == {"claude-opus-5-6": 20, "claude-haiku-4-5": 5, "claude-fable-5-2": 4}
    assert only_session().cost == dollars(29)


@pytest.mark.parametrize("model", ["claude-opus-5-6[1m]", "anthropic/claude-opus-5-6"])
def test_another_name_for_a_model_has_its_price(root, model):
    spend(Script(model=model).prompt("go"), output=10**6).save(root)
    assert only_session().cost == dollars(20)


def test_an_unknown_model_is_unpriced_until_the_settings_price_it(root, cli, settings):
    spend(Script().prompt("known"), output=10**6).save(root)
    spend(Script(model="in-house-1", start=START + DAY).prompt("new"), 10**6, 10**6, 10**6, 10**6).save(root)
    assert [row["cost_usd"] for row in cli("list", "--json").rows] == [None, 20]
    assert [stats()[key] for key in ("cost_usd", "partial", "unpriced_models")] == [20, True, ["in-house-1"]]
    assert "unpriced" in cli("stats").out and "$0.00" not in cli("list").out
    settings("[prices]\nin-house-1 = {input=4, output=100, cache_read=0.5}\nclaude-opus-5-6 = {input=0, output=1}")
    assert [row["cost_usd"] for row in cli("list", "--json").rows] == [109.5, 1]
    assert (stats()["partial"], stats()["unpriced_models"]) == (False, [])


def test_the_clients_own_messages_are_neither_a_model_nor_a_cost(root):
    script = spend(Script().prompt("go"), output=10**6).prompt("again")
    script.model = "<synthetic>"
    script.reply("API Error: 500").save(root)
    assert (only_session().models, only_session().unpriced, only_session().cost) == (("claude-opus-5-6",), (), 20)


@pytest.mark.parametrize(
    ("rule", "moment", "day", "hour"),
    [
        (LOS_ANGELES, "2026-03-02T04:00", "2026-03-01", 20),
        (LOS_ANGELES, "2026-03-08T09:59", "2026-03-08", 1),
        (LOS_ANGELES, "2026-03-08T10:00", "2026-03-08", 3),
        (LOS_ANGELES, "2026-03-09T07:00", "2026-03-09", 0),
        (LOS_ANGELES, "2026-11-01T09:30", "2026-11-01", 1),
        (LOS_ANGELES, "2026-11-02T07:59", "2026-11-01", 23),
        ("NPT-5:45", "2026-03-01T18:14", "2026-03-01", 23),
        ("NPT-5:45", "2026-03-01T18:15", "2026-03-02", 0),
    ],
)
def test_days_and_hours_are_those_of_the_zone_at_the_time_of_asking(root, zone, rule, moment, day, hour):
    spend(Script(start=datetime.fromisoformat(moment + "Z").timestamp()).prompt("go"), output=7).save(root)
    indexed()
    zone(rule)
    report = stats(f"since:{day} until:{day}")
    assert {name: row["tokens"] for name, row in report["days"].items()} == {day: 7}
    assert report["hours"][datetime.fromisoformat(day).weekday()][hour] == 1


@pytest.mark.parametrize(
    ("command", "failed", "commits"),
    [
        ("git commit -m x", False, 1),
        ("git add . && GIT_EDITOR=true git -C sub commit --amend", False, 1),
        ("cd sub\ngit commit -F - <<EOF\nx\nEOF", False, 1),
        ("git commit -m x", True, 0),
        ("git commit --dry-run", False, 0),
        ("echo git commit", False, 0),
        ("git commit-tree x; git log --grep commit", False, 0),
    ],
)
def test_a_commit_is_a_git_commit_that_succeeded(root, command, failed, commits):
    Script().prompt("go").bash(command, "", failed).save(root)
    assert stats()["commits"] == commits


@pytest.mark.parametrize(("ages", "streak"), [((0, 1, 2, 4), 3), ((1, 2), 2), ((2, 3), 0), ((), 0)])
def test_a_streak_runs_up_to_today_or_yesterday(root, zone, ages, streak):
    zone(f"NOON{time.gmtime().tm_hour - 12}")
    for age in ages:
        Script(start=time.time() - age * DAY).prompt("go").save(root)
    assert (stats()["streak"], stats()["active_days"]) == (streak, len(ages))


def test_the_tables_add_up_and_name_the_period(root):
    script = spend(Script("/a").prompt("go"), 100, 10**6, 600, 300)
    script.tool("Skill", {"skill": "review"}, "ok").tool("mcp__github__get", {}, "").tool("mcp__github__put", {}, "")
    script.save(root)
    spend(Script("/b", start=START + 2 * DAY).prompt("go"), 100, 10, 600, 300).save(root)
    report = stats()
    assert (report["from"], report["to"], report["sessions"]) == ("2026-03-02", "2026-03-04", 2)
    assert (report["skills"], report["mcp_servers"]) == ({"review": 1}, {"github": 2})
    assert (list(report["projects"]), report["costliest"][0]["id"]) == (["/a", "/b"], script.id)
    for table in ("days", "projects", "models"):
        assert sum(row["cost_usd"] for row in report[table].values()) == dollars(report["cost_usd"])
    assert stats("project:b")["cache_hit_rate"] == 0.6


def test_cost_equals_the_clients_own_but_for_requests_that_leave_no_record(samples):
    """Those are for titles and compaction. The client's total for `--fork-session` also holds the parent's."""
    sessions = {session.id: session for session in indexed(samples / "claude-code/2.1.358").sessions.values()}
    states = {}
    for id, session in sessions.items():
        with open(session.path, "rb") as file:
            states[id] = [record for record in map(json.loads, file) if record["type"] == "cost-state"][-1]
    assert len(states) == 12
    for id, session in sessions.items():
        (theirs,) = states[id]["modelUsage"].values()
        if session.parent and theirs["cacheReadInputTokens"] > session.tokens.cache_read:
            (before,) = states[session.parent]["modelUsage"].values()
            theirs = {key: value - before[key] for key, value in theirs.items()}
        assert (theirs["cacheReadInputTokens"], theirs["cacheCreationInputTokens"]) == session.tokens[2:]
        fresh, output = theirs["inputTokens"] - session.tokens.input, theirs["outputTokens"] - session.tokens.output
        assert 0 <= fresh < 20 and 0 <= output < 130
        unrecorded = calc_price(Usage(input_tokens=fresh, output_tokens=output), session.models[0]).total_price
        assert session.cost + float(unrecorded) == dollars(theirs["costUSD"])
