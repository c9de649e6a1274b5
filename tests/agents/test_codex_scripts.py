"""Scripts are shown as the calls that they make, with or without events for them."""

import pytest

from sessionview.sources.codex.javascript import MOST_CALLS, Computed, invocations
from tests.agents.checks import assert_search_is_naive, hits, opened
from tests.agents.writers import CWD, Codex, dumps, patch

PATCH = "*** Begin Patch\n*** Update File: cart.py\n@@\n-old\n+new\n*** End Patch"


def command(line):
    return f"tools.exec_command({{cmd: {dumps(line)}, yield_time_ms: 1000}})"


def rows(log):
    calls = [block for block in opened(log)[2] if block.call]
    return [(block.call.name, block.text, block.call.output, block.call.status) for block in calls]


@pytest.fixture
def log(home):
    log = Codex(home)
    log.prompt("Run things.")
    return log


@pytest.mark.parametrize(
    ("source", "commands"),
    [
        (r"""await tools.exec_command({"cmd": 'it\'s "x"\n\u00e9\ud83d\ude00'})""", ['it\'s "x"\né😀']),
        ('const cmd = "a" + " b"\nconst r = await tools.exec_command({cmd, tty: true})', ["a b"]),
        ('const cmd = ["a", "b"].join("; "); tools.exec_command({cmd})', ["a; b"]),
        (r"tools.exec_command({cmd: String.raw`grep '\d'`})", [r"grep '\d'"]),
        ("const ns = [1, 2]; ns.map(n => tools.exec_command({cmd: `${n} ${f(n)}`}))", ["1 ${f(n)}", "2 ${f(n)}"]),
        ('for (const [name, cmd] of [["x", "a"], ["y", "b"]]) { text(await tools.exec_command({cmd})) }', ["a", "b"]),
        ('[{c: "a"}].map(async (job) => tools.exec_command({cmd: job.c})); tools.exec_command({cmd: "b"})', ["a", "b"]),
        ('// tools.exec_command({cmd: "a"})\ntext("tools.exec_command({cmd: 1})")', []),
        ('let cmd = "a"; cmd += other; tools.exec_command({cmd})', [None]),
        ('tools.exec_command({cmd: "a".repeat(2)}); tools.exec_command({cmd: x ? "a" : "b"})', [None, None]),
    ],
)  # fmt: skip
def test_what_is_read_from_a_script(source, commands):
    assert [call.argument.get("cmd") for call in invocations(source)] == commands


@pytest.mark.parametrize(
    "unit", ["tools.a([", "tools.a({a:", '"\\', "/*", "`${", "for (const a of ", "const a=`${a}${a}x`;"]
)
def test_a_hostile_script_is_read_with_bounded_work(unit):
    found = invocations('const a = "x";' + unit * 30_000 + "tools.a(a)")
    assert len(found) <= MOST_CALLS + 1
    assert all(call.argument is Computed or len(call.argument) < 10**8 for call in found)


def test_calls_without_events_count_as_what_they_are(log):
    line = 'git commit -m "Round once"'
    log.script(f"const r = await {command(line)}; text(r.output);")
    log.printed("[main 1a2b3c4] Round once")
    log.script(f"const patch = {dumps(PATCH)};\ntext(await tools.apply_patch(patch));")
    log.printed("{}")
    log.script("text(await tools.mcp__wiki__look_up({page: 7}))")
    log.printed("Page seven")
    assert rows(log) == [
        ("exec_command", line, "[main 1a2b3c4] Round once", ""),
        ("apply_patch", f"{CWD}/cart.py", "", ""),
        ("mcp__wiki__look_up", "", "Page seven", ""),
    ]
    history, session, blocks = opened(log)
    assert (session.added, session.removed, len(blocks[1].call.commits)) == (1, 1, 1)
    assert blocks[1].call.exit_unknown
    queries = "tool:Bash commit", "tool:edit file:cart.py", "tool:mcp__wiki__look_up seven"
    assert [len(hits(history, query)) for query in queries] == [1, 1, 1]


@pytest.mark.parametrize(
    ("prints", "results"),
    [
        (["a\n", "b\n"], [("a\n", ""), ("b\n", "")]),
        (["-- 1 --", "a\n", "-- 2 --", "b\n"], [("a\n", ""), ("b\n", "")]),
        ([dumps({"exit_code": 2, "output": "a\n"}), "b\n", "exit:0"], [("a\n", "exit 2"), ("b\n", "")]),
        (["A a\nB b\n"], [("", "output below"), ("A a\nB b\n", "")]),
    ],
)
def test_each_command_gets_its_share_of_what_was_printed(log, prints, results):
    log.script(f"await Promise.all([{command('one')}, {command('two')}])")
    log.printed(*prints)
    assert [(output, status) for _, _, output, status in rows(log)] == results
    assert_search_is_naive(opened(log)[0], ["one", "two", "b"])


@pytest.mark.parametrize("order", [(0, 1, 2, 3, 4), (0, 3, 2, 1, 4), (0, 4, 1, 2, 3), (1, 2, 3, 0, 4)])
def test_events_complete_the_calls_that_were_read(log, order):
    log.script(f"await {command('one')}; await tools.apply_patch({dumps(PATCH)}); await {command('two')};")
    log.ran("exec-1", "one", "first", 1)
    log.item("FileChange", id="exec-2", changes={f"{CWD}/cart.py": {"unified_diff": patch("old\n", "new\n")}})
    log.ran("exec-3", "two", "second")
    log.printed()
    log.reorder(*order)
    assert [row[1:] for row in rows(log)] == [
        ("one", "first", "exit 1"),
        (f"{CWD}/cart.py", "", ""),
        ("two", "second", ""),
    ]
    history, _, blocks = opened(log)
    assert blocks[2].call.diffs[0].hunks[0].old_start == 1
    assert_search_is_naive(history, ["first", "second", "new"])


def test_an_mcp_event_gives_the_result(log):
    log.script("await tools.mcp__apps__github_fetch({pr: 1})")
    result = {"Ok": {"content": [{"text": "Action completed."}], "structuredContent": {"state": "open"}}}
    log.event(
        "mcp_tool_call_end", call_id="exec-1", invocation={"server": "apps", "tool": "github.fetch"}, result=result
    )
    log.printed("Action completed.")
    log.script("await tools[name]()")
    log.item("McpToolCall", id="exec-2", server="wiki", tool="ask", status="failed", error={"message": "No"})
    log.printed()
    assert rows(log) == [("mcp__apps__github_fetch", "", '{"state":"open"}', ""), ("mcp__wiki__ask", "", "No", "")]
    assert [block.failed for block in opened(log)[2][1:]] == [False, True]


def test_a_failed_script_applies_no_edit(log):
    log.script(f"await tools.apply_patch({dumps(PATCH)})")
    log.printed("Script error:\nno such line", head="failed")
    _, session, blocks = opened(log)
    assert (blocks[1].failed, blocks[1].call.output, session.added) == (True, "no such line", 0)


def test_output_that_is_waited_for_joins_its_command(log):
    log.script(f"const r = await {command('make')}; text(r.output); text(`SESSION_ID=${{r.session_id}}`)")
    log.output("Script running with cell ID 3\nWall time 10.0 seconds\nOutput:\n")
    log.call("wait", cell_id="3")
    log.printed("building\n", "SESSION_ID=77")
    log.script('text(JSON.stringify(await tools.write_stdin({session_id: 77, chars: ""})))')
    log.printed(dumps({"exit_code": 2, "output": "broke\n"}))
    assert rows(log) == [
        ("exec_command", "make", "building\nbroke\n", "exit 2"),
        ("wait", "make", "", "output above"),
        ("write_stdin", "make", "", "ended with exit 2"),
    ]
    assert_search_is_naive(opened(log)[0], ["building", "broke", "make"])


def test_prints_that_were_cut_still_tell_the_exit_code(log):
    log.script(command("make"))
    log.printed("Warning: truncated output\nTotal output lines: 90\n\na…9 tokens truncated…z\n\nEXIT_CODE=2")
    assert rows(log) == [("exec_command", "make", "a…9 tokens truncated…z\n", "exit 2")]
