import shutil
from pathlib import Path

import pytest

from sessionview.history import History
from sessionview.sources.codex.files import zstd
from sessionview.transcript import Transcript
from tests.agents.checks import assert_as_if_cold, assert_search_is_naive, blocks_of, catch_up, opened, texts
from tests.agents.writers import CWD, Codex, new_id, tell


def compress(log):
    packed = Path(f"{log.path}.zst")
    packed.write_bytes(zstd.compress(log.path.read_bytes()))
    log.path.unlink()
    return packed


def old_turn(log, words, total):
    log.record("event_msg", type="task_started", turn_id=new_id())
    log.record("event_msg", type="user_message", message=words)
    log.record("event_msg", type="agent_message", message="Yes.")
    info = {"total_token_usage": {"input_tokens": total}, "last_token_usage": {"input_tokens": 10}}
    for repeated in None, info, info:
        log.record("event_msg", type="token_count", info=repeated)


def test_a_fork_follows_its_base_into_the_archive_and_outlives_it(home):
    parent = tell(Codex(home))
    fork = parent.fork()
    fork.prompt("Go on.")
    opened(fork)
    (home / ".codex/archived_sessions").mkdir()
    packed = shutil.move(compress(parent), home / ".codex/archived_sessions")
    history, session, blocks = opened(fork)
    assert (len(history.sessions), session.prompts, len(blocks)) == (2, 2, 7)
    assert_search_is_naive(history, ["linter", "quantité"])
    assert_as_if_cold(catch_up(Transcript(history.main_thread(session)), budget=500))
    Path(packed).unlink()
    assert opened(fork)[1].prompts == 1


def test_a_damaged_compressed_file_is_reported(home):
    tell(Codex(home))
    packed = compress(tell(Codex(home)))
    packed.write_bytes(packed.read_bytes()[:-40])
    history, troubles = History.open(), []
    history.with_fresh_index(list, troubles.append)
    assert len(history.sessions) == len(troubles) == 1


def test_a_rewritten_or_newly_begun_file_is_read_again_with_its_base(home):
    fork = tell(Codex(home)).fork()
    history, session, _ = opened(fork)
    header = fork.path.read_text()
    fork.prompt("Go on.")
    transcript = catch_up(Transcript(history.main_thread(session)))
    for content, blocks in ("", 0), (header, 6):
        fork.path.write_text(content)
        assert len(catch_up(transcript).blocks) == blocks


def test_the_old_layout_rolls_back_and_forks_by_copy(home):
    parent = Codex(home)
    old_turn(parent, "One", 10)
    old_turn(parent, "Two", 20)
    parent.record("event_msg", type="thread_rolled_back", num_turns=1)
    old_turn(parent, "Three", 15)
    fork = Codex(home, forked_from_id=parent.id)
    fork.copy(parent)
    old_turn(fork, "Four", 25)
    history, session, blocks = opened(fork)
    assert texts(blocks, "prompt") == ["One", "Three", "Four"]
    assert texts([block for block in blocks if not block.inherited], "prompt") == ["Four"]
    assert (session.tokens.input, history.find(parent.id).tokens.input) == (10, 30)


def test_a_script_shows_as_what_it_did(home):
    log = Codex(home)
    log.prompt("Run things.")
    for script, commands, head in ("two()", ["ls", "pwd"], "completed"), ("throw()", [], "failed"):
        log.record("response_item", type="custom_tool_call", name="exec", call_id="call_0", input=script)
        for command in commands:
            log.ran(f"exec-{command}", command, f"ran {command}")
        log.output(f"Script {head}\nWall time 0 seconds\nOutput:\nprinted")
    history, _, blocks = opened(log)
    assert [(block.text, block.call.action, block.call.output, block.failed) for block in blocks[1:]] == [
        ("ls", "bash", "ran ls", False),
        ("pwd", "bash", "ran pwd", False),
        ("throw()", "other", "printed", True),
    ]
    assert_search_is_naive(history, ["two()", "pwd", "printed"])


@pytest.mark.parametrize("aggregated", ["building\nbroke", "broke"])
def test_a_long_command_ends_after_its_first_output(home, aggregated):
    log = Codex(home)
    log.call("exec_command", cmd="make")
    log.output("Wall time: 10 seconds\nProcess running with session ID 7\nOutput:\nbuilding\n")
    assert opened(log)[2][0].call.status == "in background"
    log.ran("call_0", "make", aggregated, 2)
    assert [(block.call.output, block.call.status) for block in opened(log)[2]] == [("building\nbroke", "exit 2")]


def test_plans_images_and_a_patch_that_failed(home):
    log = Codex(home)
    log.item("UserMessage", content=[{"type": "image", "image_url": "data:image/png;base64,AAAA"}])
    log.call("update_plan", plan=[{"step": "Look", "status": "completed"}])
    log.call("apply_patch", input="*** Begin Patch\n*** Add File: a\n+1\n*** Update File: b\n@@ x\n-2\n*** End Patch")
    log.output("apply_patch verification failed: no such line")
    _, image, plan, edit = opened(log)[2]
    assert (image.image.media_type, image.image.data, plan.call.items) == ("image/png", "AAAA", [("done", "Look")])
    assert [(diff.path, diff.counts) for diff in edit.call.diffs] == [(f"{CWD}/a", (1, 0)), (f"{CWD}/b", (0, 1))]
    assert edit.failed


def test_a_subagents_subagent_belongs_to_the_top_session(home):
    log = tell(Codex(home))
    inner = tell(log.delegate("Outer").delegate("Inner"))
    history, session, _ = opened(log)
    assert session.tokens.input == 200
    assert len(blocks_of(history.main_thread(session)._replace(path=history.parts(session)[inner.id].path))) == 6


def test_a_question_shows_its_answer(home):
    log = Codex(home)
    log.call("request_user_input", questions=[{"question": "Which?", "options": [{"label": "A"}, {"label": "B"}]}])
    log.output('{"answers": {"which": {"answers": ["B"]}}}')
    assert opened(log)[2][0].call.items == [("heading", "Which?"), ("open", "A"), ("chosen", "B")]
