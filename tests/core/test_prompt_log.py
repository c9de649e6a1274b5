"""Sessions of which only the lines in `history.jsonl` remain."""

import json

import pytest

from sessionview.demo.log import START
from sessionview.demo.script import Script
from tests.conftest import indexed
from tests.core.support import DAY, hits, listed, stats

GONE = "90e00000-0000-4000-a000-000000000001"


def log(root, text, id=GONE, time=START - 40 * DAY, project=Script().cwd, **fields):  # noqa: B008
    record = {"display": text, "pastedContents": {}, "timestamp": time * 1000, "project": project, **fields}
    root.mkdir(parents=True, exist_ok=True)
    with (root / "history.jsonl").open("a") as file:
        print(json.dumps(record | ({"sessionId": id} if id else {})), file=file)


def test_a_deleted_session_is_found_and_read_but_neither_listed_counted_nor_resumed(root, cli):
    log(root, "Tune the kafka consumer")
    log(root, "And the lag alert")
    Script().prompt("Living").reply("Yes").save(root)
    assert (listed(), listed("is:deleted")) == (["Living"], ["Tune the kafka consumer"])
    assert (stats()["sessions"], stats()["prompts"]) == (1, 1)
    for flags in ([], ["--best"]):
        (hit,) = cli("search", "lag", "--json", *flags).rows
        assert (hit["id"], hit["deleted"], hit["turn"]) == (GONE, True, 2)
    assert "deleted" in cli("search", "lag").out
    assert "And the lag alert" in cli("show", GONE).out
    assert "prompts" in cli("resume", GONE, "--print").complaint


@pytest.mark.parametrize("logged_as", ["the same id", "a deleted parent", "no id"])
def test_a_prompt_that_a_transcript_holds_is_one_hit_until_that_goes(root, cli, logged_as):
    script = Script().prompt("Tune the kafka consumer").reply("Done")
    path = script.save(root)
    log(root, "Tune the kafka consumer", {"the same id": script.id, "a deleted parent": GONE}.get(logged_as), START)
    assert [hit.session for hit in hits("kafka")] == [f"claude:{script.id}"]
    assert [row["id"] for row in cli("search", "--best", "--json", "kafka").rows] == [script.id]
    path.unlink()
    assert [row["deleted"] for row in cli("search", "--json", "kafka").rows] == [True]


def test_pastes_are_put_back_where_they_were_kept(root):
    (root / "paste-cache").mkdir(parents=True)
    (root / "paste-cache/ab12.txt").write_text("cached text")
    (root / "secret.txt").write_text("not a paste")
    pastes = {"1": {"content": "inline text"}, "2": {"contentHash": "ab12"}, "3": {"contentHash": "../secret"}}
    log(root, "See [Pasted text #1 +3 lines] [Pasted text #2] [Pasted text #3 +9 lines]", pastedContents=pastes)
    assert [hit.snippet for hit in hits("see")] == ["See inline text cached text [Pasted text #3 +9 lines]"]


def test_lines_without_an_id_form_sittings_and_bare_commands_no_session(root):
    for text, time in ("Morning work", START), ("More of it", START + 60), ("Next day", START + DAY):
        log(root, text, None, time)
    log(root, "Elsewhere", None, START + 30, "/other")
    log(root, "/exit")
    assert listed("is:deleted") == ["Next day", "Morning work", "Elsewhere"]


def test_damaged_lines_cost_only_themselves_and_later_lines_are_read(root):
    log(root, "First needle")
    with (root / "history.jsonl").open("ab") as file:
        file.write(b'\xff\x00[1]\n{"display": 5, "timestamp": "x", "pastedContents": []}\n{"display":"cut\n')
    history = indexed()
    log(root, "Second needle", time=START)
    history.with_fresh_index(lambda: None)
    assert [hit.snippet for hit in hits("needle", "all", history)] == ["Second needle", "First needle"]
