"""Codex's prompts, replies, subagents and prices, in the forms that real histories have."""

import pytest

from tests.agents.checks import assert_search_is_naive, hits, opened, texts
from tests.agents.writers import CWD, Codex, dumps, new_id, tell, text
from tests.conftest import indexed

REVIEW = {
    "findings": [
        {
            "title": "[P1] Round once",
            "body": "It rounds twice.",
            "code_location": {"absolute_file_path": "/a.py", "line_range": {"start": 4}},
        }
    ],
    "overall_correctness": "patch is incorrect",
    "overall_explanation": "One fault.",
}
REVIEW_TEXT = "**Patch is incorrect.** One fault.\n\n**[P1] Round once** `/a.py:4`\n\nIt rounds twice."


@pytest.fixture
def log(home):
    return Codex(home)


def to_model(log, words):
    log.record("response_item", type="message", role="user", content=text(words))


@pytest.mark.parametrize(
    ("preamble", "headline"),
    [
        ("# Context from my IDE setup:\n\n## Active file: logo.png\n", "Context from the editor"),
        ("\n# Files mentioned by the user:\n\n## logo.png: /srv/logo.png\n", "Files mentioned: logo.png"),
    ],
)
def test_an_editors_preamble_is_neither_prompt_nor_title(log, preamble, headline):
    log.prompt(f"{preamble}\n## My request for Codex:\nPut it in the header\n")
    history, session, (prompt, context) = opened(log)
    assert session.title == prompt.text == "Put it in the header"
    assert context.text.partition("\n")[0] == headline
    assert hits(history, "logo") and not hits(history, "logo", "prompts")


def test_directives_leave_a_reply_unless_they_are_quoted_or_say_something(log):
    url = "https://example.com/shop/pull/7"
    quoted = '```\n::git-push{cwd="/"}\n```'
    comment = r'::code-comment{title="Off by one" body="See \"n\"." file="/a.py" start=3}'
    log.reply(f'{quoted}\n{comment}\nDone.\n\n::git-commit{{cwd="/"}} ::git-create-pr{{url="{url}" isDraft=false}}')
    reply, link = opened(log)[2]
    assert reply.text == f'{quoted}\n\n**Off by one** `/a.py:3`\n\nSee "n".\n\nDone.'
    assert link.pull_request == url


def test_a_review_is_prose_and_is_shown_once(log):
    log.event("entered_review_mode", user_facing_hint="current changes")
    log.event("exited_review_mode", review_output=REVIEW)
    log.reply("One fault.\n\nReview comment: …")
    log.prompt("Again")
    log.reply(dumps(REVIEW))
    assert [block.text for block in opened(log)[2]] == ["/review current changes", REVIEW_TEXT, "Again", REVIEW_TEXT]


def test_a_failed_turn_says_why_once(log):
    log.prompt("Try.")
    log.event("error", message="unexpected status 404")
    log.event("task_complete", error={"message": "unexpected status 404"})
    log.prompt("Again.")
    log.event("task_complete", error={"message": dumps({"error": {"message": "Out of credit"}})})
    _, session, blocks = opened(log)
    assert [block.text for block in blocks if block.failed] == ["unexpected status 404", "Out of credit"]
    assert not session.busy


def test_a_thread_is_named_by_its_own_events_unless_the_index_of_names_has_it(log):
    tell(log).event("thread_name_updated", thread_name="Mend the total")
    assert (opened(log)[1].title, opened(log)[1].renamed) == ("Mend the total", "")
    log.rename("Mend the total")
    log.rename("Mine")
    assert (opened(log)[1].title, opened(log)[1].renamed) == ("Mine", "Mine")


def test_a_file_without_its_header(log):
    log.path.write_text("")
    log.record("turn_context", cwd=CWD, model="gpt-5")
    log.event("user_message", message="Go on")
    log.event("agent_message", message="Yes.")
    info = {"total_token_usage": {"input_tokens": 900}, "last_token_usage": {"input_tokens": 10}}
    log.event("token_count", info=info)
    session = opened(log)[1]
    assert (session.cwd, session.title, session.tokens.input) == (CWD, "Go on", 10)


def test_the_earliest_files_have_no_envelopes(log):
    log.path.write_text("")
    log.append({"id": log.id, "timestamp": "2025-08-01T10:00:00Z", "git": {"branch": "old"}})
    for role, words in ("user", f"<environment_context><cwd>{CWD}</cwd>"), ("user", "Hello"), ("assistant", "Hi."):
        log.append({"record_type": "state"})
        log.append({"type": "message", "role": role, "content": text(words)})
    _, session, blocks = opened(log)
    assert (session.cwd, session.branch, [block.text for block in blocks]) == (CWD, "old", ["Hello", "Hi."])


@pytest.mark.parametrize(
    ("tier", "model", "factor"), [("priority", "gpt-5.4", 2), ("priority", "gpt-5.5", 2.5), ("flex", "gpt-5", 0.5)]
)
def test_a_tier_changes_the_price_until_it_is_left(home, tier, model, factor):
    def cost(*tiers):
        log = Codex(home)
        log.prompt("Go.")
        for each in tiers:
            log.event("thread_settings_applied", thread_settings={"service_tier": each})
            log.record("token_usage_record", response_id=new_id(), model=model, usage={"input_tokens": 1000})
        return opened(log)[1].cost

    assert cost(tier, None) == pytest.approx((factor + 1) * cost("default"))


def test_a_subagent_is_a_session_of_its_own_while_its_parent_is_absent(home):
    parent = tell(Codex(home))
    child = parent.delegate("Review")
    child.prompt("Review the damsons")
    tell(child.delegate("Inner"))
    assert len(indexed().sessions) == 1
    saved = parent.path.read_text()
    parent.path.unlink()
    history, session, _ = opened(child)
    assert (len(history.sessions), session.title, session.tokens.input) == (1, "Review the damsons", 100)
    assert len(hits(history, "damsons", "prompts")) == 1
    parent.path.write_text(saved)
    assert [session.id for session in indexed().sessions.values()] == [parent.id]


def test_a_refused_spawn_fails_and_a_report_is_shown_once(log):
    log.call("spawn_agent", message="Count")
    log.output("collab spawn failed: agent thread limit reached (max 6)")
    log.call("spawn_agent", message="Count", agent_type="explorer")
    log.output(dumps({"agent_id": "a1", "nickname": "Ohm"}))
    assert opened(log)[2][1].call.status == "in background"
    status = {"completed": "Seven plums."}
    log.call("wait_agent", targets=["a1"])
    log.output(dumps({"status": {"a1": status}}))
    to_model(log, f"<subagent_notification>\n{dumps({'agent_path': 'a1', 'status': status})}\n</subagent_notification>")
    log.call("close_agent", target="a1")
    log.output(dumps({"previous_status": status}))
    history, _, (refused, spawn, wait, report, close) = opened(log)
    assert (refused.failed, refused.call.status, spawn.call.status) == (True, "refused", "completed")
    assert (wait.text, close.text, report.call.subagent) == ("Ohm", "Ohm", "a1")
    assert report.text == "Agent Ohm finished\nSeven plums."
    assert len(hits(history, "plums")) == 1


def test_a_polled_command_has_all_its_output_and_no_header(log):
    log.call("exec_command", cmd="make")
    log.output("Command: sh -c 'make\nall'\nChunk ID: 1\nProcess running with session ID 7\nOutput:\nbuilding\n")
    log.call("write_stdin", session_id=7, chars="\x03")
    log.output("Command: sh -c make\nChunk ID: 2\nProcess exited with code 130\nOutput:\nstopped\n")
    history, _, (command, poll) = opened(log)
    assert (command.call.output, command.call.status, command.failed) == ("building\nstopped\n", "exit 130", True)
    assert (poll.text, poll.call.output, poll.failed) == ("ctrl+c → make", "", False)
    assert_search_is_naive(history, ["building", "stopped"])


def test_a_shell_command_is_shown_once_in_whichever_forms_it_has(log):
    message = "<user_shell_command>\n<command>\nls\n</command>\n<result>\nExit code: 2\nOutput:\nnone\n</result>"
    to_model(log, message)
    log.prompt("And?")
    log.item("CommandExecution", source="user_shell", command=["sh", "-c", "ls"], aggregated_output="none", exit_code=2)
    to_model(log, message)
    commands = [block for block in opened(log)[2] if block.kind == "command"]
    assert [(block.text, block.call.output, block.call.status) for block in commands] == [("!ls", "none", "exit 2")] * 2


def test_an_attached_image_has_its_pixels_and_unknown_content_a_row(log):
    image = {"type": "input_image", "image_url": "data:image/png;base64,AAAA"}
    log.record("response_item", type="message", role="user", content=[image, *text("See")])
    log.event("user_message", message="See", local_images=["/gone.png"])
    log.item("Hologram", caption="A damson")
    history, _, blocks = opened(log)
    assert blocks[1].image.data == "AAAA"
    assert texts(blocks, "notice")[0].startswith("Content of type Hologram") and hits(history, "damson")


def test_created_deleted_and_moved_files(log):
    changes = {
        "new": {"type": "add", "content": "n\n"},
        "old": {"type": "delete", "content": "o\n"},
        "here": {"type": "update", "unified_diff": "@@ -1 +1 @@\n-a\n+b\n\n\nMoved to: there", "move_path": "there"},
    }
    log.call("apply_patch", input="")
    log.item("FileChange", id="call_0", changes=changes)
    new, old, moved = opened(log)[2][0].call.diffs
    assert (new.created, old.deleted, old.original) == (True, True, "o\n")
    assert (moved.moved_from, moved.path, moved.hunks[0].lines) == (f"{CWD}/here", f"{CWD}/there", ["-a", "+b"])


def test_what_the_clients_double_is_shown_once(log):
    log.prompt("Why? [https://example.com/1](https://example.com/1) [docs](https://example.com/2)")
    for thought in "Look", "Look", "Mend":
        log.event("agent_reasoning", text=thought)
    log.call("exec_command", cmd="rg a")
    log.output("Process exited with code 0\nOutput:\nTotal output lines: 900\n\na…9 tokens truncated…z")
    prompt, *thoughts, command = opened(log)[2]
    assert prompt.text == "Why? https://example.com/1 [docs](https://example.com/2)"
    assert [block.text for block in thoughts] == ["Look", "Mend"]
    assert command.call.output == "a…9 tokens truncated…z"
