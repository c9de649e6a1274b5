"""The net change and blame rest on the model alone, so they work for every agent."""

import os

import pytest

from sessionview.changes.gathering import SessionChanges
from sessionview.changes.patch import git_patch
from sessionview.changes.versions import FileVersions, NotWhole
from tests.agents.writers import CWD, Codex, Grok, Kimi, Pi
from tests.changes.support import changed_rows, patched
from tests.conftest import indexed


def changes_in(log):
    log.close()
    history = indexed()
    (session,) = history.sessions.values()
    return SessionChanges.whole(history, session)


@pytest.mark.parametrize("writer", [Codex, Pi, Kimi, Grok])
def test_two_edits_of_a_line_are_one_change_and_the_second_has_it(writer, home, cli):
    log = writer(home)
    log.prompt("Count them")
    log.edit("cart.py", "total = price\n", "total = price * 2\n")
    log.edit("cart.py", "total = price * 2\n", "total = price * count\n")
    changes = changes_in(log)
    (file,) = changes.summary().files
    assert (file.name, changed_rows(file)) == ("cart.py", ["-total = price", "+total = price * count"])
    (home / "cart.py").write_text("pass\ntotal = price * count\n")
    os.utime(home / "cart.py", (changes.session.updated + 9,) * 2)
    assert [row["prompt"] for row in cli("blame", "cart.py", "--json").rows] == [None, "Count them"]


def test_a_hunk_that_shows_only_a_fragment_of_its_line_is_no_outside_change(home):
    log = Grok(home)
    log.prompt("Count them")
    log.tool("write", {"file_path": "cart.py", "content": "pass\n" * 8 + "total = price + tax\n"})
    log.edit("cart.py", "price", "cost")
    changes = changes_in(log)
    assert changes.summary().files[0].notes == []
    assert FileVersions(changes, f"{CWD}/cart.py").as_left().data.endswith(b"pass\ntotal = cost + tax\n")


def test_files_are_created_moved_and_deleted(home, tmp_path):
    log = Codex(home)
    log.prompt("Tidy up")
    moved = {"type": "update", "unified_diff": "@@ -1 +1 @@\n-a\n+b\n", "move_path": "there"}
    rounds = [
        {"brief": {"type": "add", "content": "x\n"}, "draft": {"type": "add", "content": "a\n"}, "here": moved},
        {"brief": {"type": "delete", "content": "x\n"}, "old": {"type": "delete", "content": "o\n"}},
        {"draft": moved | {"move_path": "final"}},
    ]
    for changed in rounds:
        log.script("await tools.apply_patch(patch)")
        log.item("FileChange", id=f"exec-{len(changed)}", changes=changed)
        log.printed("done")
    changes = changes_in(log)
    summary = changes.summary()
    assert {file.name: file.state for file in summary.files} == {"final": "added", "old": "deleted", "there": "renamed"}
    after = patched({"here": "a\n", "old": "o\n"}, git_patch(summary), tmp_path / "tree")
    assert after == {"final": "b\n", "there": "b\n"}
    deleted = FileVersions(changes, f"{CWD}/old")
    with pytest.raises(NotWhole, match="had been deleted; it is whole before the edit"):
        deleted.as_left()
    assert deleted.as_found().data == b"o\n"
