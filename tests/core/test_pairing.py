"""Calls meet their results, hooks and reports in whatever order those were written."""

import gc
import pickle
import weakref

import pytest

from sessionview.demo.script import Script
from sessionview.sources.base import read_all
from sessionview.transcript import Transcript
from tests.agents.checks import assert_as_if_cold, catch_up
from tests.conftest import indexed
from tests.core.support import append, blocks_in, hits, lines_of, only_session, saved_as, thread_of


def swap_last_two(script):
    script.records[-2:] = reversed(script.records[-2:])


def calls_in(path):
    return [block for block in blocks_in(path) if block.kind == "tool"]


def rename_calls(script, name):
    for record in script.records:
        for item in record.get("message", {}).get("content", ()):
            for key in {"id", "tool_use_id"} & set(item):
                item[key] = name


@pytest.fixture
def backwards():
    """Every result lies before its call."""
    script = Script().prompt("Raise both limits")
    swap_last_two(script.tool("Edit", {"file_path": "a.py"}, "<tool_use_error>Not found</tool_use_error>", failed=True))
    swap_last_two(script.read("b.py", "nutmeg"))
    swap_last_two(script.edit("b.py", "c = 1\n", "c = 2\n"))
    hook = {"hookName": "PostToolUse:Edit", "toolUseID": script.records[-1]["message"]["content"][0]["id"]}
    script.attach("hook_blocking_error", **hook, blockingError={"blockingError": "saffron is misspelt"})
    swap_last_two(script.refuse(script.call("Bash", {"command": "rm b.py"}), "keep the gooseberry"))
    script.tool("Bash", {"command": "make"}, "Running: juniper", {"backgroundTaskId": "b1"})
    return script.notify({"task-id": "b1", "status": "completed", "summary": "Done"}).reply("One applied.")


def test_a_result_before_its_call_completes_it(root, backwards):
    failed, read, edit, refused, _ = calls_in(backwards.save(root))
    assert (failed.failed, failed.call.output) == (True, "Not found")
    assert "nutmeg" in read.call.output
    assert refused.call.status == "refused"
    assert (only_session().added, only_session().removed) == (1, 1)
    assert [hit.entry.id for hit in hits("nutmeg")] == [read.id]
    assert [hit.entry.id for hit in hits("saffron")] == [edit.id]
    assert {hit.entry.id for hit in hits("is:failed")} == {failed.id, refused.id}


def test_reading_line_by_line_gives_the_same_and_pickles_no_output(root, backwards):
    path = saved_as(backwards, root, b"")
    transcript = Transcript(thread_of(path))
    for line in lines_of(backwards):
        append(path, line)
        assert_as_if_cold(catch_up(transcript))
        state = pickle.dumps(transcript.reader)
        assert b"nutmeg" not in state
        assert b"juniper" not in state


def test_a_read_from_the_middle_pairs_what_it_sees(root, backwards):
    path = backwards.save(root)
    start = len(b"".join(lines_of(backwards)[:3])) - 1
    (update,) = read_all(thread_of(path).source.tail(str(path), start))
    assert [block.call for block in update.blocks if block.kind == "tool"] == [each.call for each in calls_in(path)[1:]]


def test_parallel_calls_that_share_an_id_get_their_own_results(root):
    script = Script().prompt("Go")
    first = script.call("Bash", {"command": "one"})
    second = script.call("Bash", {"command": "two"})
    script.result(first, "1").result(second, "2")
    swap_last_two(script.bash("three", "3"))
    rename_calls(script, "call_0")
    assert [block.call.output for block in calls_in(script.save(root))] == ["1", "2", "3"]


def test_a_stray_result_does_not_answer_a_later_call_with_its_id(root):
    script = Script().prompt("Go").bash("lost", "stray")
    del script.records[-2]
    rename_calls(script.bash("kept", "own"), "call_0")
    assert [block.call.output for block in calls_in(script.save(root))] == ["stray", "own"]


@pytest.fixture
def stray():
    script = Script().prompt("Go").bash("lost", "quince")
    del script.records[-2]
    return script


def test_a_result_without_a_call_has_a_row_in_its_place(root, stray):
    blocks = blocks_in(stray.reply("Seen.").prompt("Thanks").save(root))
    assert [block.kind for block in blocks] == ["prompt", "tool", "reply", "prompt"]
    assert (blocks[1].call.name, blocks[1].call.output) == ("Unknown tool", "quince")
    assert [hit.entry.id for hit in hits("quince")] == [blocks[1].id]


@pytest.mark.parametrize("name", ["toolu_1", "call_0"])
def test_a_call_that_is_appended_takes_over_the_row_of_its_result(root, name):
    script = Script().prompt("Go").bash("late", "quince")
    swap_last_two(script)
    rename_calls(script, name)
    *before, call = lines_of(script)
    path = saved_as(script, root, b"".join(before))
    transcript = catch_up(Transcript(thread_of(path)))
    assert [block.call.name for block in transcript.blocks.values() if block.call] == ["Unknown tool"]
    append(path, call)
    assert_as_if_cold(catch_up(transcript))
    assert [(block.text, block.call.output) for block in calls_in(path)] == [("late", "quince")]
    assert len(hits("quince")) == 1


def test_a_second_result_is_no_stray(root):
    script = Script().prompt("Go")
    call = script.call("Bash", {"command": "make"})
    path = script.result(call, "built").result(call, "built").reply("Done.").save(root)
    assert [block.text for block in calls_in(path)] == ["make"]


def test_a_read_from_the_middle_sees_no_strays(root):
    script = Script().prompt("Go").bash("make", "built").reply("Done.")
    path = script.save(root)
    start = len(b"".join(lines_of(script)[:2])) - 1
    (update,) = read_all(thread_of(path).source.tail(str(path), start))
    assert [block.kind for block in update.blocks] == ["reply"]


def test_a_workflow_leads_to_all_of_its_agents(root):
    script = Script().prompt("Review it")
    launch = {"status": "async_launched", "taskId": "w1", "runId": "wf_1", "summary": "Review the basket"}
    script.tool("Workflow", {"script": "export const meta = {}"}, "Launched", launch)
    path = script.notify({"task-id": "w1", "status": "completed", "summary": "Workflow done"}).save(root)
    folder = path.with_suffix("") / "subagents/workflows/wf_1"
    folder.mkdir(parents=True)
    (folder / "journal.jsonl").write_text('{"type":"started"}\n')
    for number, name in enumerate("ba"):
        agent = Script(id=script.id, start=script.clock + number)
        agent.agent_id = name
        (folder / f"agent-{name}.jsonl").write_bytes(b"".join(lines_of(agent.user(f"Look at {name}"))))
    history = indexed()
    _, call, notice = blocks_in(path)
    assert (call.text, call.call.status) == ("Review the basket", "completed")
    for block in call, notice:
        threads = history.subagents_of(only_session(), thread_of(path), block)
        assert [thread.path for thread in threads] == [str(folder / f"agent-{name}.jsonl") for name in "ba"]


def test_a_parser_is_freed_without_the_garbage_collector(root, backwards):
    path = backwards.save(root)
    reader = thread_of(path).source.open(str(path))
    list(read_all(reader))
    parser = weakref.ref(reader.parser)
    gc.disable()
    try:
        del reader
        assert parser() is None
    finally:
        gc.enable()
