"""`sessionview search`: its order, its turns, and `--best`."""

from sessionview.demo.log import START
from sessionview.demo.script import Script
from tests.conftest import indexed
from tests.core.support import DAY


def test_history_lists_edits_before_reads_and_commands_before_mentions(root, cli):
    script = Script().prompt("go").write("a.py", "x").bash("docker ps", "").read("a.py", "x").bash("cat b", "docker")
    script.save(root)
    assert [hit["name"] for hit in cli("search", "file:a.py", "--json").rows] == ["Write", "Read"]
    (first,) = cli("search", "tool:Bash", "docker", "--json", "--limit", 1).rows
    assert first["snippet"] == "docker ps"


def test_a_hit_names_the_turn_that_show_prints(root, story, cli):
    story.save(root)
    turns = {"mangled": 1, "pytest": 1, "rm -r": None, "Read the change": 3, "Released": 4, "Accented slugs": None}
    for text, turn in turns.items():
        found = cli("search", f'"{text}"', "--in", "all", "--json").rows
        assert {hit["turn"] for hit in found} == {turn}, text
    (in_subagent,) = [hit for hit in cli("search", "tool:Read", "--json").rows if hit["subagent"]]
    assert in_subagent["turn"] == 3
    (hit,) = cli("search", "Release it", "--json").rows
    assert "Release it" in cli("show", story.id, "--turn", hit["turn"]).out


def test_the_prompts_scope_takes_in_a_commands_arguments_once(root, cli):
    Script().prompt("go").command("/review " + "the payment code " * 40, "ok").save(root)
    for scope in ("prompts", "all"):
        assert [hit["kind"] for hit in cli("search", "payment", "--in", scope, "--json").rows] == ["command"]


def test_a_number_in_a_calls_arguments_is_found(root, cli):
    Script().prompt("go").tool("mcp__lab__set", {"ratio": 0.375, "port": 48213}, "ok").save(root)
    assert [len(cli("search", number, "--in", "all", "--json").rows) for number in ("0.375", "48213")] == [1, 1]


def test_best_gives_one_hit_for_each_session_and_what_it_lacks(root, cli):
    apt = Script().prompt("Hello").prompt("Retry failed webhooks").reply("Webhooks are retried").title("Apt")
    partial = Script(start=START + DAY).prompt("Document the webhook").bash("make", "zeppelin").title("Partial")
    apt.save(root)
    partial.save(root)
    rows = cli("search", "--best", "--json", "retrying", "webhook").rows
    assert [(row["id"], row["turn"], row["lacks"]) for row in rows] == [(apt.id, 2, []), (partial.id, 1, ["retrying"])]
    first, second = cli("search", "--best", "retrying webhook").out.splitlines()
    assert "Apt" in first and "Retry failed webhooks" in first and "lacks retrying" in second
    assert cli("search", "--best", "zeppelin").code == 1
    assert [row["id"] for row in cli("search", "--best", "--in", "all", "--json", "zeppelin").rows] == [partial.id]
    assert [row["id"] for row in cli("search", "--best", "--json", "tool:Bash").rows] == [partial.id]


def test_tables_show_names_and_hiding(root, cli):
    Script().prompt("A needle").save(root)
    history = indexed()
    (session,) = history.sessions.values()
    history.rename(session, "My name")
    history.hide(session)
    assert cli("search", "needle").code == 1
    assert "hidden My name" in cli("list", "is:hidden").out
    assert "hidden My name" in cli("search", "--best", "needle", "is:hidden").out
