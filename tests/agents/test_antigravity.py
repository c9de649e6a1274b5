from tests.agents.checks import hits, opened
from tests.agents.writers import CWD, Antigravity, dumps, tell


def test_the_short_transcript_is_decoded_and_gives_way_to_the_full_one(home):
    log = Antigravity(home)
    full, log.path = log.path, log.path.with_name("transcript.jsonl")
    log.tool("run_command", {"CommandLine": dumps('echo "hi"')}, "hi")
    assert [block.text for block in opened(log)[2]] == ['echo "hi"']
    log.path = full
    history, session, _ = opened(tell(log))
    assert session.path == str(full) and not hits(history, "echo")


def test_results_pair_with_calls_in_order(home):
    log = Antigravity(home)
    log.step("PLANNER_RESPONSE", tool_calls=[{"name": "view_file", "args": {"AbsolutePath": f"/{n}"}} for n in "ab"])
    log.step("VIEW_FILE", content="of a")
    log.step("VIEW_FILE", status="ERROR", content="of b")
    found = [(block.text, block.call.output, block.failed) for block in opened(log)[2]]
    assert found == [("/a", "of a", False), ("/b", "of b", True)]


def test_the_directory_comes_from_the_prompt_history_when_the_summaries_are_broken(home):
    log = tell(Antigravity(home))
    (home / log.root / "conversation_summaries.db").write_text("not a database" * 99)
    (home / log.root / "history.jsonl").write_text(dumps({"conversationId": log.id, "workspace": CWD}))
    assert opened(log)[1].cwd == CWD


def test_a_copy_with_no_link_counts_once(home):
    log, copy = tell(Antigravity(home)), Antigravity(home)
    copy.copy(log)
    history = opened(log)[0]
    assert sorted(session.tokens.input for session in history.sessions.values()) == [0, 100]
    assert len(hits(history, "linter")) == 1


def test_one_of_several_results_may_precede_the_calls(home):
    log = Antigravity(home)
    log.step("PLANNER_RESPONSE", tool_calls=[{"name": "view_file", "args": {"AbsolutePath": f"/{n}"}} for n in "ab"])
    log.step("VIEW_FILE", content="of a")
    log.step("VIEW_FILE", content="of b")
    log.reorder(2, 0, 1)
    assert [block.call.output for block in opened(log)[2]] == ["of a", "of b"]


def test_a_background_command_ends_with_a_system_message(home):
    log = Antigravity(home)
    call = {"name": "run_command", "args": {"CommandLine": "make"}}
    log.step("PLANNER_RESPONSE", tool_calls=[call])
    log.step(
        "RUN_COMMAND", status="RUNNING", content="Tool is running as a background task with task id: c/task-2\nMore"
    )
    log.index += 1
    log.reply("Waiting.")
    assert opened(log)[2][0].call.status == "in background"
    result = (
        'Task id "c/task-2" finished with result:\n\n\t\tThe command failed with exit code: 2\n\t\tOutput:\n\t\tbroke'
    )
    message = (
        f"A note.\n\n<SYSTEM_MESSAGE>\n[Message] sender=c/task-2 priority=HIGH content={result}\n</SYSTEM_MESSAGE>"
    )
    log.step("SYSTEM_MESSAGE", "SYSTEM", content=message)
    history, _, (command, _, cause) = opened(log)
    assert (command.call.output.strip(), command.call.status) == ("broke", "exit 2")
    assert cause.text == "Background task finished: make"
    assert len(hits(history, "broke")) == 1


def test_errors_and_checkpoints(home):
    log = Antigravity(home)
    log.prompt("Go.")
    log.step("CHECKPOINT", "SYSTEM", content="{{ CHECKPOINT 0 }}\nObjective")
    log.step("ERROR_MESSAGE", "SYSTEM", error="Out of quota")
    log.step("CHECKPOINT", "SYSTEM", content="{{ CHECKPOINT 1 }}\nSo far")
    _, error, compaction = opened(log)[2]
    assert (error.text, error.failed, compaction.kind) == ("Out of quota", True, "compaction")


def test_a_viewed_file_loses_its_header_and_gives_its_text(home):
    log = Antigravity(home)
    header = "File Path: `file:///a`\nTotal Lines: 2\nThe following code has been modified to include a line number…\n"
    footer = "\nThe above content shows the entire, complete file contents of the requested file.\n"
    log.tool("view_file", {"AbsolutePath": "/a"}, f"{header}1:  x\n2: {footer}")
    call = opened(log)[2][0].call
    assert (call.output, call.viewed.text, call.viewed.whole) == ("1:  x\n2: ", " x\n", True)
