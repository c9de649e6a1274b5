"""The user's own names for sessions, hiding, and sessions of which only prompts remain."""

import json
import shutil

import pytest

from sessionview import config
from sessionview.demo.log import START
from sessionview.demo.script import Script
from sessionview.query import Query
from tests.agents.writers import Codex
from tests.conftest import indexed
from tests.core.support import hits, listed, only_session, stats


@pytest.fixture
def script(root):
    script = Script().prompt("mend the slugs").reply("Mended.").title("Slugs")
    script.save(root)
    return script


def rename(name):
    indexed().rename(only_session(), name)


def test_a_name_is_the_title_in_lists_search_and_exports(script, cli):
    rename("  Accents\x1b[31m in\nURLs ")
    shutil.rmtree(config.cache_folder())
    assert [row["title"] for row in cli("list", "accents", "--json").rows] == ["Accents in URLs"]
    assert [hit.kind for hit in hits("accents")] == ["title"]
    assert "Accents in URLs" in cli("show", script.id, "--format", "markdown").out


def test_any_agents_session_can_be_named_and_an_empty_name_restores_its_own(home):
    Codex(home).prompt("add a total")
    rename("Totals")
    assert listed() == ["Totals"]
    rename(" ")
    assert listed() == ["add a total"]


def test_the_later_of_a_name_and_a_rename_in_the_agent_wins(script, root):
    script.title("First there", custom=True).save(root)
    rename("Then here")
    script.prompt("more").title("A generated title").title("First there", custom=True).save(root)
    assert listed() == ["Then here"]
    script.title("Last there", custom=True).save(root)
    assert listed() == ["Last there"]


def test_a_hidden_session_leaves_lists_and_search_but_still_costs(script):
    before = stats()["cost_usd"]
    indexed().hide(only_session())
    assert (listed(), hits("slugs"), listed("is:hidden")) == ([], [], ["Slugs"])
    assert hits("is:hidden mend the")
    assert stats()["cost_usd"] == before > 0
    indexed().hide(indexed().find(script.id), hidden=False)
    assert (listed(), listed("is:hidden")) == (["Slugs"], [])


def test_a_second_viewer_sees_names_and_hiding(script):
    first = indexed()
    second = indexed()
    for name in ("One", "Two"):
        first.rename(first.find(script.id), name)
        assert (second.reload_marks(), listed("", second), second.reload_marks()) == (True, [name], False)
    first.hide(first.find(script.id))
    assert (second.reload_marks(), listed("", second)) == (True, [])


def test_a_damaged_name_is_no_name(script):
    rename("Mine")
    (file,) = (config.data_folder() / "names").iterdir()
    file.write_bytes(b'{"text": [\xff')
    assert listed() == ["Slugs"]


def test_a_session_whose_transcript_goes_leaves_lists_and_usage_and_keeps_its_name(script, root):
    line = {"display": "mend the slugs", "timestamp": START * 1000, "project": script.cwd, "sessionId": script.id}
    (root / "history.jsonl").write_text(json.dumps(line) + "\n")
    rename("Mine")
    assert (listed("is:deleted"), len(hits("mend the")), stats()["prompts"]) == ([], 1, 1)
    script.save(root).unlink()
    assert (listed(), listed("is:deleted"), len(hits("mend the"))) == ([], ["Mine"], 1)
    assert (stats()["sessions"], stats()["prompts"]) == (0, 0)
    assert (indexed().select(Query(), "usage"), indexed().copies()) == ([], [])
