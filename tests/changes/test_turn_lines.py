"""A turn's lines in the overview are its own net change."""

from sessionview.overview.session import Overview
from tests.changes.support import Work, numbered
from tests.conftest import indexed


def test_each_turn_counts_its_first_state_against_its_last(root):
    work = Work(disk={"a.py": numbered(40)}).prompt("Rename it").look("a.py")
    for old, new in ("number_5(", "one("), ("one(", "two("), ("two(", "three("):
        work.replace("a.py", old, new, "patch")
    work.prompt("Try something").replace("a.py", "three(", "four(").replace("a.py", "four(", "three(")
    work.prompt("Write it afresh").put("a.py", work.disk["a.py"] + "last()\n", "call")
    helper = work.prompt("Have it undone").helper()
    work.report(helper.put("a.py", numbered(40)), "Done").save(root)
    history = indexed(root)
    overview = Overview.whole(history, history.find(work.id))
    assert [(turn.added, turn.removed) for turn in overview.turns] == [(1, 1), (0, 0), (1, 0), (1, 2)]
    assert overview.net_change.files == []
