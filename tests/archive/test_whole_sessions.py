"""Whatever becomes of an original, every archived turn is listed, found, counted once and restored."""

import json
import os
import shutil

import pytest

from sessionview import archive, resume
from sessionview.demo.script import Script
from sessionview.model import Problem
from tests.archive.support import contents, held, kept, run, story, superseded
from tests.conftest import indexed
from tests.core.support import append, execute, hits, only_session, stats, texts_in


def swept(root, script):
    """Archive a session and delete it, as the clean-up does. Saving it again then writes only what is new."""
    path = script.save(root)
    run()
    shutil.rmtree(path.parent)
    return path


def restore():
    history = indexed()
    (session,) = history.sessions.values()
    archive.restore(history, session)


def at_stake():
    history = indexed()
    (session,) = history.sessions.values()
    return archive.only_here(history, session)


@pytest.mark.parametrize("archived_again", [False, True])
def test_a_turn_written_after_the_clean_up_goes_on_from_the_archived_ones(root, home, archived_again):
    script = story()
    path = swept(root, script)
    for question in ("And the tests?", "And the docs?"):
        script.prompt(question).reply("Also slow.").save(root)
        if archived_again:
            run()
        assert len(hits(question, "prompts")) == len(hits("build slow", "prompts")) == 1
    whole = script.save(home / "untouched")
    assert (only_session().prompts, only_session().archived) == (3, True)
    assert stats() == stats(history=indexed(home / "untouched"))
    assert superseded(script) == []
    assert "some of this session's messages" in at_stake()

    restore()
    assert path.read_bytes() == whole.read_bytes()
    assert contents(root / "projects") == contents(home / "untouched/projects")
    assert (only_session().archived, at_stake()) == (False, "")


def test_a_large_output_of_a_turn_after_the_clean_up_is_found(root):
    script = Script().prompt("Build")
    swept(root, script)
    script.persisted("make", "noise\n" * 5000 + "linker exploded").save(root)
    assert len(hits("linker exploded")) == 1


def test_a_stub_that_outgrows_the_copy_hides_nothing(root):
    script = Script().prompt("Short")
    swept(root, script)
    script.prompt("Long " * 5000).reply("Yes.").save(root)
    assert only_session().prompts == 2


def test_a_session_started_afresh_under_its_id_does_not_rewind_the_archived_turns(root):
    script = Script().prompt("First life").reply("One.")
    path = swept(root, script)
    script.tip = None
    for prompts, text in enumerate(["Second life", "Goes on"], 2):
        script.prompt(text).reply("More.").save(root)
        assert only_session().prompts == prompts
    restore()
    records = [json.loads(line) for line in path.read_text().splitlines()]
    assert [record["parentUuid"] for record in records] == [None, *(record["uuid"] for record in records[:-1])]


def test_a_stub_in_another_folder_is_joined_and_restored_there(root):
    script = Script().prompt("Before the move").reply("One.")
    path = swept(root, script)
    script.prompt("After the move").save(root)
    moved = path.parent.rename(path.parent.with_name("-elsewhere")) / path.name
    assert only_session().prompts == 2
    run()
    assert list(held()) == [f"-elsewhere/{path.name}"]
    restore()
    assert (texts_in(moved, "prompt"), path.exists()) == (["Before the move", "After the move"], False)


@pytest.mark.parametrize("stub", [b"", b'{"type":"custom-title","customTitle":"Late"}\n', b'{"type":"last-pro'])
def test_a_file_without_messages_does_not_block_a_restore(root, stub):
    path = swept(root, story())
    whole = held()[str(path.relative_to(root / "projects"))]
    path.parent.mkdir()
    path.write_bytes(stub)
    assert only_session().archived
    restore()
    assert path.read_bytes() == whole + stub


def test_a_truncated_original_hides_nothing(root):
    path = story().prompt("The last word").save(root)
    whole = path.read_bytes()
    run()
    path.write_bytes(whole.splitlines(keepends=True)[0])
    assert (only_session().prompts, len(hits("last word"))) == (2, 1)
    restore()
    assert path.read_bytes() == whole


def test_a_line_that_is_half_written_is_joined_once_it_is_whole(root):
    script = Script().prompt("One").reply("Yes.")
    path = swept(root, script)
    stub = script.prompt("Two").prompt("Three").save(root).read_bytes()
    path.write_bytes(stub[:-40])
    assert only_session().prompts == 2
    append(path, stub[-40:])
    assert (only_session().prompts, superseded(script)) == (3, [])


def test_a_secret_that_is_overwritten_in_a_stub_is_not_found(root):
    script = Script().prompt("One").reply("Yes.")
    path = swept(root, script)
    script.prompt("The key is hunter2hunter2").save(root)
    assert hits("hunter2")
    path.write_bytes(path.read_bytes().replace(b"hunter2hunter2", b"x"))
    assert (hits("hunter2"), only_session().prompts) == ([], 2)


def test_a_copy_is_listed_with_its_config_folder_and_goes_back_to_it(root, home, monkeypatch):
    script = Script(str(home)).prompt("For work").reply("Done.")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(work := home / "work"))
    path = swept(work, script)
    assert only_session().archived
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    assert (indexed().sessions, indexed().orphans) == ({}, {})
    history = indexed(work)
    doubts = resume.plan(history, history.find(script.id)).doubts
    assert [str(work) in doubt for doubt in doubts] == [True, True]
    execute("resume", script.id, "--root", work, "--yes", check=True)
    assert (path.exists(), root.exists()) == (True, False)
    assert (home / "claude-was-run").read_text().splitlines()[1] == str(work)


def test_the_default_folders_copies_stay_out_of_another(root, home, monkeypatch):
    swept(root, story())
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    assert indexed().sessions == {}


def test_copies_are_found_under_another_spelling_of_the_folder_and_in_a_home_that_moved(root, home, monkeypatch):
    swept(root, story())
    (home / "link").symlink_to(root)
    with monkeypatch.context() as patch:
        patch.setenv("CLAUDE_CONFIG_DIR", str(home / "link"))
        assert only_session().archived
    monkeypatch.setenv("HOME", str(home.rename(home.with_name("new-home"))))
    assert only_session().archived


def test_checkpoints_tasks_and_the_plan_come_back_and_go_with_a_removal(root):
    script = story().attach("plan_mode", planFilePath="/home/ada/.claude/plans/calm-otter.md")
    script.save(root)
    own = [f"file-history/{script.id}/1e4e7d81@v1", f"tasks/{script.id}/1.json", "plans/calm-otter.md"]
    for name in (*own, "plans/other.md", "file-history/other/1e4e7d81@v1"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{name}, as first written")
    run()
    (root / own[1]).write_text("done")
    (root / own[2]).write_text("plans/")
    run()
    assert at_stake() == ""
    before = {name: data for name, data in contents(root).items() if "other" not in name.partition("/")[2][:5]}
    (root / own[0]).unlink()
    assert "checkpoints" in at_stake()
    shutil.rmtree(root)
    restore()
    assert contents(root) == before
    archive.remove(indexed(), only_session())
    assert list(contents(kept())) == ["origin"]


def test_removing_the_only_copy_needs_a_yes(root):
    script = story()
    swept(root, script)
    before = held()
    refused = execute("archive", script.id, "--remove")
    assert (refused.returncode, "only copy of this session" in refused.stderr, held()) == (2, True, before)
    for answer, code in ((b"\n", 1), (b"y\n", 0)):
        assert held() == before
        keyboard, terminal = os.openpty()
        os.write(keyboard, answer)
        assert execute("archive", script.id, "--remove", stdin=terminal).returncode == code
        os.close(keyboard)
        os.close(terminal)
    assert held() == {}


def test_yes_removes_without_asking(root):
    script = story()
    swept(root, script)
    execute("archive", script.id, "--remove", "--yes", check=True)
    assert indexed().sessions == {}
    with pytest.raises(Problem, match="no session"):
        indexed().find(script.id)


def test_leaving_archives_the_latest_work_only_when_the_archive_is_on(root, monkeypatch):
    monkeypatch.setattr("sessionview.archive.copying.LEAVING_SECONDS", 60)
    scripts = [story(), story()]
    for script in scripts:
        script.save(root)
    history = indexed()
    archive.before_leaving(history, history.find(scripts[0].id))
    assert held() == {}
    archive.turn_on(history)
    for script in scripts:
        script.prompt("After the index was read").save(root)
    archive.before_leaving(history, None)
    assert held() == contents(root / "projects")


def test_with_no_time_to_spare_the_session_on_screen_is_still_archived(root, monkeypatch):
    monkeypatch.setattr("sessionview.archive.copying.LEAVING_SECONDS", -1)
    shown = story(days_ago=3)
    shown.save(root)
    only_shown = contents(root / "projects")
    story().save(root)
    history = indexed()
    archive.turn_on(history)
    archive.before_leaving(history, history.find(shown.id))
    assert held() == only_shown
