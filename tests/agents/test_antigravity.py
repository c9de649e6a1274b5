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
