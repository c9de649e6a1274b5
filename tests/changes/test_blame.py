"""`sessionview blame`: a false claim is worse than none."""

import os

import pytest

from tests.changes.support import Work, numbered

OLD = "func old() {\n" + numbered(12, "\t") + "}\n"
ADDED = "func added(count int) {\n\tprepare(count)\n\n\tfinish(count, true)\n}\n"


@pytest.fixture
def file(home):
    (home / "moved/.git").mkdir(parents=True)
    (home / "moved/src").mkdir()
    return home / "moved/src/a.go"


@pytest.fixture
def blamed(cli, root, file):
    """The prompt behind each line that has one, by its text."""

    def run(*works, text=None):
        for work in works:
            work.save(root)
        file.write_text(works[-1].disk["src/a.go"] if text is None else text)
        modified = max(work.clock for work in works) + 1
        os.utime(file, (modified, modified))
        return {row["text"].strip(): row["prompt"] for row in cli("blame", file, "--json").rows if row["id"]}

    return run


def adding(prompt="Add it", **options):
    work = Work(disk={"src/a.go": OLD}, **options).prompt(prompt)
    return work.replace("src/a.go", "number_12()\n}\n", "number_12()\n}\n" + ADDED, "patch")


def test_every_line_is_an_object_with_its_origin_or_nulls(blamed, cli, file):
    work = adding()
    blamed(work)
    old, new = cli("blame", file, "-L", "14,15", "--json").rows
    assert old == {"line": 14, "text": "}", "id": None, "block": None, "time": None, "prompt": None}
    block = work.records[-1]["message"]["content"][0]["tool_use_id"]
    assert (new["line"], new["id"], new["block"], new["prompt"]) == (15, work.id, block, "Add it")
    assert f"{work.id[:8]}  " in cli("blame", file).out
    assert "has only 19 lines" in cli("blame", file, "-L", "20,21").complaint
    assert "holds no line" in cli("blame", file, "-L", "3,2").complaint


def test_context_is_not_claimed_and_the_last_edit_of_a_line_wins(blamed):
    work = adding().prompt("Retry").replace("src/a.go", "count, true", "count, false")
    assert blamed(work) == {
        "func added(count int) {": "Add it",
        "prepare(count)": "Add it",
        "": "Add it",
        "finish(count, false)": "Retry",
        "}": "Add it",
    }


def test_a_formatter_hides_nothing(blamed):
    work = adding()
    text = work.disk["src/a.go"].replace("\t", "    ").replace("finish(count, true)", "finish(count,\n  true)")
    assert {"prepare(count)", "finish(count,", "true)"} <= blamed(work, text=text).keys()


@pytest.mark.parametrize("record", ["all", "patch", "call"])
def test_a_rewrite_does_not_own_the_lines_that_it_kept(blamed, record):
    work = Work(disk={"src/a.go": OLD}).prompt("Rewrite").look("src/a.go")
    work.put("src/a.go", OLD.replace("statement_number_6()", "rewritten_line()"), record)
    assert blamed(work) == {"rewritten_line()": "Rewrite"}


def test_a_rewrite_of_unknown_text_owns_nothing(blamed):
    assert blamed(Work(disk={"src/a.go": OLD}).prompt("Rewrite").put("src/a.go", OLD + ADDED, "call")) == {}


def test_lines_that_were_only_indented_or_moved_are_not_claimed(blamed):
    body = "\tstatement_number_3()\n\tstatement_number_4()\n"
    work = Work(disk={"src/a.go": OLD}).prompt("Guard")
    work.replace("src/a.go", body, "\tif isAllowed(user) {\n" + body.replace("\t", "\t\t") + "\t}\n")
    work.replace("src/a.go", "func old() {\n", "func old() {\n\tstatement_number_11()\n")
    work.replace("src/a.go", "number_10()\n\tstatement_number_11()\n", "number_10()\n")
    assert blamed(work) == {"if isAllowed(user) {": "Guard"}


def test_an_edit_that_is_gone_claims_no_brace_and_no_lookalike(blamed):
    assert blamed(adding(), text=OLD + "func other() {\n\tprepare(count)\n\tstop()\n}\n") == {}


def test_an_edit_after_the_files_last_change_or_of_another_path_is_no_candidate(blamed, cli, file):
    work = adding()
    assert blamed(work)
    os.utime(file, (work.clock - 60, work.clock - 60))
    assert not any(row["id"] for row in cli("blame", file, "--json").rows)
    other = file.parent.parent / "lib/a.go"
    other.parent.mkdir()
    other.write_text(work.disk["src/a.go"])
    os.utime(other, (work.clock + 60, work.clock + 60))
    assert not any(row["id"] for row in cli("blame", other, "--json").rows)


def test_a_subagents_lines_have_the_users_prompt_and_a_fork_takes_none(blamed, cli, file):
    work = Work(disk={"src/a.go": OLD}).prompt("Delegate")
    work.report(work.helper().replace("src/a.go", "number_6()", "by_a_subagent()", "call"), "done")
    work.replace("src/a.go", "number_9()", "by_the_parent()").reply("done")
    fork = work.fork().prompt("on").reply("ok")
    assert set(blamed(fork, work).values()) == {"Delegate"}
    assert [row["id"] for row in cli("blame", file, "--json").rows if row["id"]] == [work.id, work.id]


def test_what_cannot_be_blamed_is_said(cli, file):
    assert "no such file" in cli("blame", file).complaint
    file.write_bytes(b"\0\1")
    assert "not a text file" in cli("blame", file).complaint
