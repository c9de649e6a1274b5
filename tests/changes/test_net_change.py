"""What a session left changed, and the patch for it."""

from sessionview.changes import net
from sessionview.changes.gathering import SessionChanges
from sessionview.changes.patch import git_patch
from sessionview.sources.claude.checkpoints import ReplayParser
from tests.changes.support import Work, changed_rows, changes_of, numbered, patched
from tests.conftest import indexed

TEXT = numbered(40, "\t")


def working(**disk):
    return Work(disk={"a.go": TEXT, **disk}).prompt("go")


def only_file(work, root):
    (file,) = changes_of(work, root).summary().files
    return file


def test_many_edits_of_one_line_are_one_change(root):
    work = working().replace("a.go", "number_7(", "try_0(", "patch")
    for number in range(18):
        work.replace("a.go", f"try_{number}(", f"try_{number + 1}(", "patch")
    file = only_file(work, root)
    assert (file.added, file.removed, len(file.edits), file.notes) == (1, 1, 19, [])
    assert indexed(root).find(work.id).added == 1


def test_edits_that_cancel_out_vanish(root):
    work = working()
    for record in ("all", "patch", "call"):
        name = f"{record}.go"
        work.disk[name] = TEXT
        work.replace(name, "number_7(", "other(", record).replace(name, "other(", "number_7(", record)
    assert changes_of(work, root).summary().files == []


def test_failed_refused_and_unanswered_edits_change_nothing(root):
    work = working()
    arguments = {"file_path": f"{work.cwd}/a.go", "old_string": "a", "new_string": "b"}
    work.tool("Edit", arguments, "String not found", failed=True).refuse(work.call("Edit", arguments))
    work.prompt("again").call("Edit", arguments)
    assert changes_of(work, root).summary().files == []


def test_files_outside_the_project_come_last_and_are_not_counted(root, tmp_path):
    work = working().write("/home/ada/.claude/plans/plan.md", "1\n2\n3\n").put("z.txt", "z\n")
    summary = changes_of(work, root).summary()
    assert [(file.name, file.inside) for file in summary.files] == [
        ("z.txt", True),
        ("/home/ada/.claude/plans/plan.md", False),
    ]
    assert (summary.added, indexed(root).find(work.id).added) == (1, 1)
    assert patched({}, git_patch(summary), tmp_path / "tree") == {"z.txt": "z\n"}


def test_a_change_by_something_else_is_told_and_not_credited(root, tmp_path):
    work = working().replace("a.go", "number_5(", "first(")
    work.disk["a.go"] = "// by hand\n" + work.disk["a.go"]
    summary = changes_of(work.replace("a.go", "number_30(", "second("), root).summary()
    (file,) = summary.files
    assert (file.notes, file.added, file.removed, len(file.stages)) == ([net.CHANGED_BETWEEN], 2, 2, 1)
    expected = TEXT.replace("number_5(", "first(").replace("number_30(", "second(")
    assert patched({"a.go": TEXT}, git_patch(summary), tmp_path / "tree") == {"a.go": expected}


def test_edits_on_top_of_such_a_change_are_shown_in_order(root):
    work = working().replace("a.go", "number_5(", "first(")
    work.disk["a.go"] = work.disk["a.go"].replace("first(", "by_hand(")
    file = only_file(work.replace("a.go", "by_hand(", "second("), root)
    assert file.notes == [net.CHANGED_BETWEEN, net.IN_ORDER]
    assert [row[0] + row[12:-2] for row in changed_rows(file)] == ["-number_5", "+first", "-by_hand", "+second"]


def test_shifted_lines_betray_such_a_change_in_a_partly_known_file(root):
    work = working().replace("a.go", "number_5(", "first(", "patch")
    work.disk["a.go"] = "// by hand\n" + work.disk["a.go"]
    file = only_file(work.replace("a.go", "number_6(", "second(", "patch"), root)
    assert file.notes == [net.CHANGED_BETWEEN, net.IN_ORDER]


def test_a_partly_known_file_gets_its_tabs_back(root, tmp_path):
    work = working().replace("a.go", "number_9()\n\tstatement_number_10()", "x()\n\t\ty()", "patch")
    summary = changes_of(work, root).summary()
    assert not summary.files[0].whole
    assert patched({"a.go": TEXT}, git_patch(summary), tmp_path / "tree") == work.disk


def test_subagents_edits_count_in_time_order(root):
    work = working().replace("a.go", "number_5(", "one(", "patch")
    child = work.helper().replace("a.go", "one(", "two(", "call")
    file = only_file(work.report(child, "done").prompt("more").replace("a.go", "two(", "three(", "patch"), root)
    assert (changed_rows(file)[-1].split()[-1], file.added, file.notes) == ("statement_three()", 1, [])
    assert [edit.prompt.text for edit in file.edits] == ["go", "go", "more"]


def test_a_fork_is_credited_only_with_its_own_edits(root):
    work = working().replace("a.go", "number_5(", "parents(").reply("done")
    work.save(root)
    fork = work.fork()
    fork.disk = work.disk
    file = only_file(fork.prompt("on").replace("a.go", "number_30(", "forks(", "patch"), root)
    assert (changed_rows(file), file.whole) == (["-\tstatement_number_30()", "+\tstatement_forks()"], True)


def test_rewound_edits_vanish_if_the_code_was_restored_too(root):
    work = working().reply("ready")
    kept = work.tip
    work.prompt("try").replace("a.go", "number_5(", "tried(").reply("done")
    work.tip = kept
    work.disk["a.go"] = TEXT
    file = only_file(work.prompt("rather").replace("a.go", "number_30(", "kept(").reply("done"), root)
    assert changed_rows(file) == ["-\tstatement_number_30()", "+\tstatement_kept()"]


def test_a_file_that_a_command_removed_says_so_until_it_is_written_again(root, tmp_path):
    work = working().put("scratch.go", "first\n").bash("go test && rm -f ./scratch.go 2>/dev/null", "")
    assert only_file(work, root).notes == [net.REMOVED]
    del work.disk["scratch.go"]
    summary = changes_of(work.put("scratch.go", "second\n"), root).summary()
    assert patched({}, git_patch(summary), tmp_path / "tree") == {"scratch.go": "second\n"}


def test_the_patch_names_any_file_and_keeps_its_last_line_as_it_is(root, tmp_path):
    start = {"with space.txt": "a\nb", 'é"\t.txt': "a\n", "crlf.txt": "a\r\nb\r\n"}
    work = Work(disk=dict(start)).prompt("go").put("sub/empty", "").put("with space.txt", "a\nb\n")
    work.put('é"\t.txt', "a").replace("crlf.txt", "b", "c")
    assert patched(start, git_patch(changes_of(work, root).summary()), tmp_path / "tree") == work.disk


def test_commits_and_pull_requests_are_listed_once(root):
    url = "https://github.com/ada/blog/pull/7"
    work = working().bash('git commit -m "Draft"', "[main 1111111] Draft")
    work.bash('git commit --amend -m "First"', "[main 2222222] First")
    work.bash("rtk git commit -q -F - <<'EOF'\nSecond\n\nWhy.\nEOF\ngit log --oneline -1", "3333333 Second")
    work.bash("cat > notes.md <<EOF\ngit commit -m no\nEOF", "").bash("gh pr create --fill", url)
    summary = changes_of(work.raw({"type": "pr-link", "prNumber": 7, "prUrl": url}), root).summary()
    assert [(commit.hash, commit.subject) for commit in summary.commits] == [
        ("2222222", "First"),
        ("3333333", "Second"),
    ]
    assert summary.pull_requests == [url]


def test_a_period_has_its_own_net_change(root):
    work = working().replace("a.go", "number_5(", "one(")
    boundary = work.wait(60).clock
    changes = changes_of(work.prompt("next").replace("a.go", "one(", "two(", "patch"), root)
    assert changed_rows(changes.summary(since=boundary).files[0]) == ["-\tstatement_one()", "+\tstatement_two()"]
    assert changed_rows(changes.summary(until=boundary).files[0])[1] == "+\tstatement_one()"


def test_a_growing_session_is_read_only_from_where_it_was_left(root, monkeypatch):
    work = working().replace("a.go", "number_5(", "one(")
    changes = changes_of(work, root)
    known = len(work.records)
    work.replace("a.go", "one(", "two(", "patch").save(root)
    fed = []
    feed = ReplayParser.feed
    monkeypatch.setattr(ReplayParser, "feed", lambda *arguments: fed.append(feed(*arguments)))
    list(changes.catch_up())
    assert len(fed) == len(work.records) - known
    assert changed_rows(changes.summary().files[0]) == ["-\tstatement_number_5()", "+\tstatement_two()"]


def test_gathering_may_be_abandoned_at_any_step(root):
    work = working().replace("a.go", "number_5(", "one(").put("b", "b\n").replace("a.go", "one(", "two(")
    whole = changes_of(work, root)
    changes = SessionChanges(whole.history, whole.session)
    while not changes.revision:
        next(changes.catch_up(), None)
    assert git_patch(changes.summary()) == git_patch(whole.summary())


def test_a_session_too_large_for_memory_gives_the_same_patch(root, tmp_path, monkeypatch):
    monkeypatch.setattr("sessionview.changes.gathering.LARGEST_IN_MEMORY", 0)
    start = {"a.go": numbered(40, "\t")}
    work = Work(disk=dict(start)).prompt("go").look("a.go").replace("a.go", "number_5(", "five(", "patch")
    work.put("new.go", "package new\n").replace("a.go", "number_30(", "thirty(")
    assert patched(start, git_patch(changes_of(work, root).summary()), tmp_path / "tree") == work.disk
