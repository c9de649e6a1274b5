"""Which sessions are listed, under what title, in what project and in what order."""

import os
import shutil
import time

import pytest

from sessionview import archive
from sessionview.demo.log import START
from sessionview.demo.script import Script
from sessionview.sources.claude.source import ClaudeSource
from tests.conftest import indexed
from tests.core.support import DAY, execute, hits, json_lines, listed, obey_permissions, only_session, stats


def test_the_files_on_disk_decide_what_is_listed(root):
    path = Script().prompt("typed").save(root)
    (path.parent / "sessions-index.json").write_text(f'{{"entries": [{{"sessionId": "{path.stem}"}}]}}')
    Script(start=START + 100).command("/init").save(root)
    Script(start=START + 200, automated=True).prompt("scripted").save(root)
    Script(start=START + 300).reply("no prompt at all").save(root)
    Script().title("only metadata").save(root)
    Script().save(root)
    assert listed() == ["no prompt at all", "scripted", "/init", "typed"]


@pytest.mark.parametrize("cwds", [("/a/b-c", "/a/b_c", "/a/b/c"), ("/a/连接", "/a/旅行")])
def test_projects_that_share_a_folder_are_told_apart(root, cwds):
    assert len({Script(cwd).prompt(cwd).save(root).parent for cwd in cwds}) == 1
    assert {session.title: session.project for session in indexed().sessions.values()} == {cwd: cwd for cwd in cwds}


def test_a_session_without_directory_or_times_takes_its_folder_and_its_files_time(root):
    path = Script("/a/b").raw({"type": "user", "message": {"content": "bare"}}).save(root)
    session = only_session()
    assert (session.cwd, session.project, session.updated) == ("", "-a-b", path.stat().st_mtime)


def test_late_metadata_makes_a_session_neither_new_nor_live(root):
    old = Script().prompt("old").reply("yes")
    Script(start=START + DAY).prompt("new").save(root)
    old.clock = time.time()
    os.utime(old.title("old, retitled").command("/exit").save(root))
    assert (listed(), indexed().live()) == (["new", "old, retitled"], {})


@pytest.mark.parametrize(
    ("kinds", "title"),
    [
        ("custom ai summary last", "custom 2"),
        ("summary ai custom", "custom 2"),
        ("ai summary last", "ai 2"),
        ("summary last", "summary 2"),
        ("last foreign error", "first prompt"),
    ],
)
def test_the_last_title_of_the_highest_kind_wins(root, kinds, title):
    script = Script().prompt("first  prompt\n").reply("yes")
    for number in (1, 2):
        records = {
            "custom": {"type": "custom-title", "customTitle": f"custom {number}"},
            "ai": {"type": "ai-title", "aiTitle": f"ai {number}"},
            "summary": {"type": "summary", "summary": f"summary {number}", "leafUuid": script.tip},
            "foreign": {"type": "summary", "summary": "another session's", "leafUuid": "elsewhere"},
            "error": {"type": "summary", "summary": "API Error: 529", "leafUuid": script.tip},
            "last": {"type": "last-prompt", "lastPrompt": "last prompt"},
        }
        for kind in kinds.split():
            script.raw(records[kind])
        script.prompt("more").reply("padding " * 20_000)
    script.save(root)
    assert only_session().title == title


def test_a_summary_names_the_session_it_points_into_while_it_exists(root):
    earlier = Script().prompt("earlier").reply("yes")
    earlier.save(root)
    assert listed() == ["earlier"]
    later = Script(start=START + DAY).raw({"type": "summary", "summary": "Summed up", "leafUuid": earlier.tip})
    path = later.prompt("later").save(root)
    assert listed() == ["later", "Summed up"]
    path.unlink()
    assert listed() == ["earlier"]


def test_a_title_is_one_safe_line(root):
    Script().prompt("go").title("\x1b]0;owned\x07two\nlines\x1b[2J " + "x" * 500).save(root)
    assert only_session().title == "two lines " + "x" * 190


def test_a_session_is_named_by_its_file(root):
    script = Script().prompt("go")
    script.records[0]["sessionId"] = Script().id
    script.save(root)
    assert only_session().id == script.id


@pytest.mark.parametrize("place", ["{id}/subagents", "{id}/subagents/workflows/run-1", "."])
def test_a_subagent_belongs_to_its_parent_wherever_it_is_stored(root, place):
    script = Script().prompt("go")
    child = script.agent("Look", "Find the port").reply("It is 8080", output_tokens=5000)
    path = script.report(child, "done").save(root)
    (stored,) = path.parent.rglob("agent-*.jsonl")
    os.renames(stored, path.parent / place.format(id=script.id) / stored.name)
    spent = only_session().tokens.output
    assert spent > 5000
    assert [hit.session for hit in hits("8080 it")] == [f"claude:{script.id}"]
    path.unlink()
    assert listed() == []
    assert 5000 < stats()["tokens"]["output"] < spent


def test_a_subagent_amid_its_parents_records_stays_out_of_the_conversation(root, cli):
    script = Script().prompt("go")
    call = script.call("Task", {"description": "Look", "prompt": "Find the port"})
    script.records += [
        record | {"isSidechain": True} for record in Script().user("Find the port").reply("8080").records
    ]
    script.result(call, "found").save(root)
    assert [block["text"] for block in cli("show", script.id, "--format", "json").rows[0]["blocks"]] == ["go", "Look"]
    assert (only_session().prompts, len(hits("8080", "conversation")), len(hits("8080", "all"))) == (1, 0, 1)


def test_warmup_agents_count_nowhere(root):
    script, warmup = Script().prompt("go"), Script()
    warmup.id, warmup.agent_id = script.id, "a1"
    warmup.user("Warmup").reply("ready").save(root)
    script.save(root)
    assert (sum(only_session().tokens), hits("ready")) == (0, [])


@pytest.mark.parametrize(("setting", "left"), [("{}", 5), ('{"cleanupPeriodDays": 99}', 74), ("broken", 5)])
def test_the_days_until_the_clean_up_follow_the_agents_setting(root, setting, left):
    Script(start=time.time() - 25 * DAY).prompt("go").save(root)
    (root / "settings.json").write_text(setting)
    assert archive.days_left(indexed(), only_session()) == left


def test_a_deleted_session_leaves_the_list_the_search_and_the_totals(root, story):
    path = story.save(root)
    assert hits("mangled") and stats()["cost_usd"]
    shutil.rmtree(path.parent)
    assert (listed(), hits("mangled"), stats()["cost_usd"]) == ([], [], 0)


def test_a_file_that_vanishes_between_listing_and_reading_is_no_error(root, cli, monkeypatch):
    Script().prompt("stays").save(root)
    path, scan = Script().prompt("goes").save(root), ClaudeSource.scan
    monkeypatch.setattr(ClaudeSource, "scan", lambda source: (list(scan(source)), path.unlink(missing_ok=True))[0])
    assert [row["title"] for row in cli("list", "--json").rows] == ["stays"]


def test_dangling_links_loops_pipes_and_folders_are_passed_over(root):
    folder = Script().prompt("real").save(root).parent
    (folder / "dangling.jsonl").symlink_to("nowhere")
    (folder / "self.jsonl").symlink_to("self.jsonl")
    (folder / "loop").symlink_to(folder.parent)
    (folder / "folder.jsonl").mkdir()
    os.mkfifo(folder / "pipe.jsonl")
    assert (listed(), len(hits("real"))) == (["real"], 1)


def test_an_unreadable_file_is_named_and_hides_no_other(root):
    Script().prompt("open").save(root)
    (path := Script().prompt("shut").save(root)).chmod(0)
    done = execute("list", "--json", preexec_fn=obey_permissions)
    assert (done.returncode, [row["title"] for row in json_lines(done.stdout)]) == (0, ["open"])
    assert done.stderr == f"sessionview: cannot read {path}: Permission denied\n"


def test_a_folder_that_cannot_be_listed_is_not_taken_for_deleted(root):
    folder = Script().prompt("known").save(root).parent
    assert listed() == ["known"]
    folder.chmod(0)
    done = execute("list", "--json", preexec_fn=obey_permissions)
    folder.chmod(0o700)
    assert [row["title"] for row in json_lines(done.stdout)] == ["known"]


def test_a_history_that_cannot_be_listed_is_not_taken_for_empty(root):
    Script().prompt("go").save(root)
    (root / "projects").chmod(0)
    done = execute("list", preexec_fn=obey_permissions)
    (root / "projects").chmod(0o700)
    assert "Permission denied" in done.stderr
