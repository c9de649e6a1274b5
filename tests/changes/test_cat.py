"""`sessionview cat`: byte for byte, or refused with what is missing."""

import re
import sys

import pytest

from tests.changes.support import Work, numbered

TEXT = numbered(40, "\t")
PATH = "/home/ada/code/blog/a.go"


def working(text=TEXT, **options):
    return Work(disk={"a.go": text}, **options).prompt("go")


@pytest.fixture
def cat(binary_cli, root):
    def run(work, *arguments, path=PATH):
        work.save(root)
        return binary_cli("cat", path, *arguments)

    return run


def refusal(outcome):
    assert (outcome.code, outcome.out) == (2, b"")
    return outcome.err


def test_a_read_makes_later_edits_whole_and_nothing_is_masked(cat):
    first = TEXT + 'key = "sk-ant-api03-' + "a1B2" * 20 + '"\x1b[0m'
    work = working(first).look("a.go").replace("a.go", "number_5()", "x()\n\t\ty()", "patch")
    assert cat(work).out == work.disk["a.go"].encode()
    assert cat(work, "--before").out == first.encode()


def test_lines_that_a_patch_shows_alike_keep_their_own_indentation(cat):
    work = working("a\n  b\nc\n").look("a.go").replace("a.go", "b", "}\n\t}", "patch")
    assert cat(work).out == b"a\n  }\n\t}\nc\n"


def test_partial_reads_add_up(cat):
    work = working().look("a.go", 1, 25).look("a.go", 20).replace("a.go", "number_5(", "x(", "call")
    assert cat(work).out == work.disk["a.go"].encode()


def test_a_partly_known_file_is_refused_with_the_missing_lines(cat):
    work = working().replace("a.go", "number_20(", "x(", "patch")
    assert "missing lines: 1-16, any after 23; no version in this session is whole" in refusal(cat(work))


def test_a_refusal_names_a_whole_version_that_can_be_had(cat):
    work = working().replace("a.go", "number_5(", "x(")
    whole = work.disk["a.go"]
    work.disk["a.go"] = "// by hand\n" + whole
    complaint = refusal(cat(work.replace("a.go", "number_30(", "y(", "patch")))
    assert cat(work, *re.search(r"\(cat (.*)\)", complaint)[1].split()).out == whole.encode()


@pytest.mark.parametrize("command", ["sed -i 's/a/b/' a.go", "cd x && echo hi >> ./a.go", "go fmt ./...", "gofmt -w ."])
def test_a_command_that_rewrites_the_file_leaves_it_unknown_until_it_is_seen_again(cat, command):
    work = working().replace("a.go", "number_5(", "x(").bash("ls", "").bash(command, "")
    assert f"by the command `{command}`; it is whole after the edit" in refusal(cat(work))
    work.disk["a.go"] += "more\n"
    assert cat(work.checkpoint("a.go")).out == work.disk["a.go"].encode()


@pytest.mark.parametrize("command", ["rm a.go", "sed -n 1p a.go > out", "gofmt -l .", "ruff format .", "cp a.go b.go"])
def test_other_commands_do_not(cat, command):
    work = working().replace("a.go", "number_5(", "x(").bash(command, "")
    assert cat(work).out == work.disk["a.go"].encode()


def test_a_checkpoint_gives_the_file_before_an_edit_that_omits_it(cat):
    data = b"\xe9 is not UTF-8\n" + TEXT.encode()
    work = working("? is not UTF-8\n" + TEXT).checkpoint("a.go", data).replace("a.go", "number_20(", "x(", "patch")
    assert cat(work, "--before").out == data
    assert cat(work).out == data.replace(b"number_20(", b"x(")


def test_the_first_checkpoint_is_made_between_a_call_and_its_result(cat):
    work = working().replace("a.go", "number_20(", "x(", "patch")
    work.checkpoints["0@v1"] = TEXT.encode()
    backup = {"backupFileName": "../../0@v1", "version": 1, "backupTime": work._timestamp()}
    work.records.insert(-1, {"type": "file-history-delta", "trackingPath": "a.go", "backup": backup})
    assert (cat(work, "--before").out, cat(work).out) == (TEXT.encode(), work.disk["a.go"].encode())


def test_a_checkpoint_reveals_line_endings_that_the_records_hide(cat):
    work = working().look("a.go").checkpoint("a.go", TEXT.replace("\n", "\r\n").encode())
    work.replace("a.go", "number_5()", "x()\n\ty()")
    assert cat(work).out == work.disk["a.go"].replace("\n", "\r\n").encode()


def test_an_edit_is_undone_from_a_later_read_unless_a_command_ran_between(cat):
    work = working().replace("a.go", "\tstatement_number_20()\n", "\tx()\n", "patch")
    assert cat(work.look("a.go"), "--before").out == TEXT.encode()
    other = working(start=work.clock + 99).replace("a.go", "\tstatement_number_20()\n", "\tx()\n", "patch")
    assert "recorded whole only later" in refusal(cat(other.bash("./tool", "").look("a.go"), "--before"))


def test_the_latest_session_that_knew_the_file_answers_unless_one_is_named(cat, root):
    first = working().put("a.go", "one\n")
    second = working("one\n", start=first.clock + 99).put("a.go", "two\n" + TEXT)
    glance = working("two\n" + TEXT, start=second.clock + 99).look("a.go", 3, 2)
    first.save(root)
    second.save(root)
    assert cat(glance).out.startswith(b"two\n")
    assert cat(glance, "--session", first.id[:8]).out == b"one\n"
    assert cat(glance, "--before").out == b"one\n"


def test_a_new_file_had_no_earlier_state(cat):
    assert "did not exist then" in refusal(cat(Work().prompt("go").put("a.go", "new\n"), "--before"))


def test_a_relative_path_is_found_unless_it_is_ambiguous(cat, root):
    work = working().put("a.go", "blog\n")
    assert cat(work, path="a.go").out == b"blog\n"
    other = Work("/home/ada/code/shop").prompt("go").put("a.go", "shop\n")
    assert "name one of these in full" in refusal(cat(other, path="a.go"))
    assert "no session has read or edited" in refusal(cat(other, path="b.go"))


def test_a_macs_spelling_of_a_path_is_understood(cat, monkeypatch):
    work = Work().prompt("go").put("café.md", "hi\n")
    assert cat(work, path=f"{work.cwd}/cafe\u0301.md").out == b"hi\n"
    assert cat(work, path="/home/ada/Code/blog/café.md").code == 2
    monkeypatch.setattr(sys, "platform", "darwin")
    assert cat(work, path="/home/ada/Code/blog/Café.md").out == b"hi\n"


def test_no_file_is_replaced_unasked(cat, home):
    work = working().put("a.go", "new\n")
    (home / "out").write_text("mine")
    assert "--force" in refusal(cat(work, "-o", "out"))
    assert (home / "out").read_text() == "mine"
    assert (cat(work, "-o", "out", "--force").code, (home / "out").read_text()) == (0, "new\n")


@pytest.mark.parametrize("everywhere", [False, True])
def test_a_later_whole_record_gives_back_the_tabs_of_replaced_lines(cat, everywhere):
    work = working().replace("a.go", "number_5(", "five(", "patch", everywhere)
    work.replace("a.go", "five()\n\tstatement_number_6", "six", "patch").prompt("next").checkpoint("a.go")
    assert cat(work, "--before").out == TEXT.encode()


def test_commands_that_only_look_leave_an_earlier_version_certain(cat):
    work = working().replace("a.go", "number_5(", "five(", "patch").bash("git status 2>&1 | head", "").look("a.go")
    assert cat(work, "--before").out == TEXT.encode()


@pytest.mark.parametrize("command", ["./generate", "ls && ./generate", 'echo "$(./generate)"', "git stash pop"])
def test_a_command_that_may_write_is_noticed_behind_those_that_look(cat, command):
    work = working().replace("a.go", "number_5(", "five(", "patch").bash("ls", "").bash(command, "").look("a.go")
    assert "a command may have changed it" in refusal(cat(work, "--before"))


@pytest.mark.parametrize("changed", [TEXT + "more\n", numbered(39, "\t"), TEXT[:-1]], ids=["longer", "shorter", "cut"])
def test_a_partial_read_that_counts_other_lines_shows_that_the_file_changed(cat, changed):
    work = working().look("a.go")
    work.disk["a.go"] = changed
    assert "only partly recorded" in refusal(cat(work.look("a.go", 3, 2)))


@pytest.mark.parametrize("command", ["cp /tmp/a.go .", "mv -f old/a.go ../blog/ 2>/dev/null", "cp b.go a.go 2>&1"])
def test_a_copy_over_the_file_leaves_it_in_doubt(cat, command):
    assert "by the command" in refusal(cat(working().look("a.go").bash(command, "")))


def test_a_checkpoint_that_is_listed_before_the_first_prompt_counts(cat):
    work = Work(disk={"a.go": TEXT}).checkpoint("a.go").prompt("go").replace("a.go", "number_5(", "five(", "patch")
    assert cat(work).out == work.disk["a.go"].encode()


@pytest.mark.parametrize(
    ("command", "output", "is_whole"),
    [
        ("cd web && make format 2>&1 | tail -3", "Checked 9 files in 3ms. No fixes applied.\nFound 2 warnings.", True),
        ("make format", "3 files left unchanged\n", True),
        ("make format", "1 file reformatted, 2 files left unchanged\n", False),
        ("make format", "3 files left unchanged\ngofmt -w .\n", False),
        ("gofmt -w . && ruff format", "3 files left unchanged\n", False),
        ("ruff format > a.go", "3 files left unchanged\n", False),
    ],
)
def test_a_formatter_that_reports_no_change_leaves_no_doubt(cat, command, output, is_whole):
    work = working().look("a.go").replace("a.go", "number_5(", "five(", "patch").bash(command, output)
    assert cat(work).out == (work.disk["a.go"].encode() if is_whole else b"")
