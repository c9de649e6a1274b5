"""For any series of writes and edits, however little is recorded, replay gives the real file or nothing."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import LCSseq

from sessionview.changes.patch import git_patch
from sessionview.changes.versions import FileVersions, NotWhole
from sessionview.model.alignment import _longest_common, differences
from tests.changes.support import Work, changes_of, patched

LINES = st.sampled_from(["", "}", "\t}", "a", "\tb", "\t\tc = 1", "  d", "    e", " \tf", "é\x0cx", "-- g", "h\tx"])
# Each example indexes a history, so shrinking a failure would take many minutes.
PLENTY = settings(
    max_examples=120, deadline=None, database=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
)


@st.composite
def texts(draw, most=30):
    lines = [line + draw(st.sampled_from(["", "", *"1234567"])) for line in draw(st.lists(LINES, max_size=most))]
    return "\n".join(lines) + draw(st.sampled_from(["\n", "\n", ""]))


def act(draw, work, path):
    """One call, which is also done to the real file."""
    text = work.disk.get("f")
    record = draw(st.sampled_from(["all", "patch", "patch", "call"]))
    kind = draw(st.sampled_from(["edit"] * 5 + ["write", "read", "refused"])) if text else "write"
    if kind == "write":
        work.put("f", draw(texts()), record)
    elif kind == "read":
        work.look("f", draw(st.integers(1, text.count("\n") + 1)), draw(st.integers(1, 40)))
    elif kind == "refused":
        work.refuse(work.call("Write", {"file_path": f"{work.cwd}/f", "content": "never"}))
    else:
        start = draw(st.integers(0, len(text) - 1))
        old = text[start : start + draw(st.integers(1, 25))]
        work.replace("f", old, draw(texts(3)), record, everywhere=text.count(old) > 1)
    path.write_bytes(work.disk["f"].encode())


@PLENTY
@given(st.data(), st.none() | texts().filter(bool), st.booleans())
def test_replay_equals_the_real_file_and_the_patch_applies(data, first, is_read):
    with TemporaryDirectory() as folder:
        start = {} if first is None else {"f": first}
        work = Work(disk=dict(start)).prompt("go")
        if start and is_read:
            work.look("f")
        states = {}
        for _ in range(data.draw(st.integers(1, 7))):
            act(data.draw, work, Path(folder, "f"))
            result = work.records[-1]["message"]["content"][0]
            states[result.get("tool_use_id")] = Path(folder, "f").read_bytes()
        states.pop(None, None)
        work.look("f", 1, data.draw(st.sampled_from([1, 2000])))
        changes = changes_of(work, Path(folder, "config"))
        versions = FileVersions(changes, f"{work.cwd}/f")
        is_known = is_read or not start
        for block_id, content in states.items():
            with suppress(() if is_known else NotWhole):
                assert versions.at(block_id).data == content
        with suppress(() if is_read and start else NotWhole):
            assert versions.as_found().data == first.encode()
        summary = changes.summary()
        if is_known or (summary.files and summary.files[0].whole):
            assert not any(file.notes for file in summary.files)
            assert patched(start, git_patch(summary), Path(folder, "tree")) == work.disk


@given(st.lists(st.integers(0, 6), max_size=90), st.lists(st.integers(0, 6), max_size=90))
def test_differences_turn_one_text_into_the_other(old, new):
    result = list(old)
    for found in reversed(differences(old, new)):
        result[found.old_start : found.old_stop] = new[found.new_start : found.new_stop]
    assert result == new


@given(st.lists(st.integers(0, 3), max_size=40), st.lists(st.integers(0, 3), max_size=40))
def test_where_every_line_repeats_as_many_as_possible_are_kept(old, new):
    assert len(_longest_common(old, new)) == LCSseq.similarity(old, new)
