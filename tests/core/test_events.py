"""Nothing that the client showed is dropped: hooks, errors, links, and content of every type."""

import pytest

from sessionview.demo.script import Script
from sessionview.render.blocks import first_fold
from sessionview.transcript import Transcript
from tests.core.support import blocks_in, hits, texts_in, thread_of
from tests.test_render import shown

LIMIT = {"status": 429, "error": {"error": {"type": "rate_limit_error", "message": "Too many requests"}}}


def assistant(script, *items, model="claude-opus-5-6", **fields):
    return script.raw({"type": "assistant", "message": {"model": model, "content": items}, **fields})


def facts_of(script, root):
    return Transcript.whole(thread_of(script.save(root))).facts


def test_hooks_speak_on_the_call_that_they_concern(root):
    script = Script().prompt("Go")
    first = script.call("Bash", {"command": "one"})
    second = script.call("Bash", {"command": "two"})
    script.attach("hook_system_message", hookName="PreToolUse:Bash", toolUseID=first, content="Careful")
    script.result(first, "").result(second, "").attach("hook_success", toolUseID=first, stdout="quiet")
    script.attach("hook_non_blocking_error", hookName="PostToolUse:Bash", toolUseID=first, stderr="Crashed")
    script.attach("hook_system_message", hookName="SessionStart", toolUseID="other", content="Welcome")
    _, one, two, notice = blocks_in(script.save(root))
    assert shown(one, "closed")[1:] == [
        "  · PreToolUse:Bash hook says  Careful",
        "  · PostToolUse:Bash hook failed  Crashed",
    ]
    assert not one.failed
    assert not two.call.remarks
    assert notice.text == "SessionStart hook says\nWelcome"
    assert [hit.entry.id for hit in hits("crashed")] == [first]


def test_a_stop_hooks_summary_adds_only_what_is_new(root):
    script = Script().prompt("Go").reply("Done.")
    script.attach("hook_blocking_error", hookName="Stop", blockingError={"blockingError": "[check]: fails\n"})
    script.user("Stop hook feedback:\n[check]: fails\n", isMeta=True)
    script.system("stop_hook_summary", hookErrors=["[check]: fails\n"])
    assert facts_of(script, root).busy
    script.reply("Mended.").system("stop_hook_summary", hookErrors=["no such file"])
    notices = ["Stop hook feedback\n[check]: fails", "Stop hook failed\nno such file"]
    assert texts_in(script.save(root), "notice") == notices
    assert not facts_of(script, root).busy


def test_a_run_of_retries_is_one_row_with_its_causes(root):
    script = Script().prompt("Go").system("api_error", error=LIMIT).system("api_error", error=LIMIT)
    script.system("api_error", error={"cause": {"code": "ECONNRESET"}}).reply("Hi").system("api_error", error={})
    assert texts_in(script.save(root), "notice") == [
        "API error, retried 3 times\n429 Too many requests\nECONNRESET",
        "API error, retried once",
    ]


def test_the_client_writes_errors_and_interrupted_replies(root):
    error = 'API Error: 401 {"error":{"message":"Bad key"}}'
    script = assistant(Script().prompt("Go"), {"type": "text", "text": "Once upon"}, model="<synthetic>")
    assistant(script, {"type": "text", "text": error}, model="<synthetic>", isApiErrorMessage=True)
    _, reply, notice = blocks_in(script.save(root))
    assert (reply.kind, reply.text) == ("reply", "Once upon")
    assert (notice.text, notice.failed) == (f"API Error: 401 Bad key\n{error}", True)


@pytest.mark.parametrize(
    ("content", "output", "failed"),
    [
        ({"type": "advisor_result", "text": "marmalade"}, "marmalade", False),
        ([{"type": "web_search_result", "title": "marmalade", "encrypted_content": "x"}], "marmalade", False),
        ({"type": "advisor_tool_result_error", "error_code": "marmalade"}, "marmalade", True),
    ],
)
def test_a_call_run_by_the_server_has_its_result(root, content, output, failed):
    script = assistant(Script().prompt("Go"), {"type": "server_tool_use", "id": "srvtoolu_1", "name": "advisor"})
    assistant(script, {"type": "advisor_tool_result", "tool_use_id": "srvtoolu_1", "content": content})
    _, block = blocks_in(script.save(root))
    assert (block.call.name, block.call.output, block.failed) == ("advisor", output, failed)
    assert [hit.entry.id for hit in hits("marmalade")] == [block.id]


def test_documents_and_unknown_content_are_labelled(root):
    document = {"type": "document", "title": "Terms", "source": {"type": "text", "data": "No refunds"}}
    pdf = {"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": "JVBERi0"}}
    script = Script().user([{"type": "text", "text": "Read it"}, document, {"type": "voice_note", "words": "soon"}])
    *texts, call = blocks_in(script.tool("Read", {}, [pdf]).save(root))
    assert [block.text for block in texts] == ["Read it", "Document: Terms\nNo refunds", "Voice note\nsoon"]
    assert call.call.output == "Document: application/pdf"


def test_a_pull_request_is_linked_once(root):
    script = Script().prompt("Go").pull_request("ada/blog", 7).reply("Opened.").pull_request("ada/blog", 7)
    (link,) = [block for block in blocks_in(script.save(root)) if block.sort == "pull_request"]
    assert link.pull_request == "https://github.com/ada/blog/pull/7"
    assert len(hits("pull/7")) == 1


def test_a_quiet_commit_takes_its_hash_from_the_record(root):
    details = {"gitOperation": {"commit": {"sha": "039dfc5"}}}
    (block,) = blocks_in(Script().tool("Bash", {"command": "git commit -qm 'Wrap gifts'"}, "", details).save(root))
    assert [(commit.hash, commit.subject) for commit in block.call.commits] == [("039dfc5", "Wrap gifts")]


def test_a_folded_recap_shows_its_first_line(root):
    _, recap = blocks_in(Script().prompt("Go").recap("The `slug` is mended.\nNext: tests.").save(root))
    assert shown(recap, "closed") == ["▸ Recap  The slug is mended."]
    assert shown(recap) == ["▾ Recap", "  The slug is mended.", "  Next: tests."]


def test_a_long_answer_starts_in_view_without_the_other_options(root):
    answer = "Keep the old address and add a redirect to it"
    asked = {"questions": [{"question": "Which slug?", "options": [{"label": "Short"}, {"label": answer}]}]}
    (block,) = blocks_in(Script().tool("AskUserQuestion", asked, "ok", {"answers": {"Which slug?": answer}}).save(root))
    assert shown(block, first_fold(block)) == ["▾ AskUserQuestion", "  Which slug?", f"  → {answer}"]


def test_a_plan_that_is_handed_in_renders_as_markdown(root):
    script = Script().prompt("Implement the following plan:\n\n# Wrap\n\n- **one**").prompt("# Wrap")
    plan, typed = blocks_in(script.save(root))
    assert shown(plan) == ["❯ Implement the following plan:", "", "  Wrap", "", "  • one"]
    assert shown(typed) == ["❯ # Wrap"]


def test_a_long_progress_record_keeps_the_chain_whole(root):
    script = Script().prompt("Go").reply("One.")
    kept = script.tip
    script.prompt("Undone").reply("Two.")
    envelope = {"parentUuid": kept, "isSidechain": False, "type": "progress", "data": {"uuid": "x" * 20_000}}
    script.raw(envelope | {"parentToolUseID": "t", "uuid": "p"}).tip = "p"
    script.records[2]["parentUuid"] = "p"
    blocks = blocks_in(script.prompt("Instead").reply("Three.").save(root))
    assert [block.text for block in blocks if block.abandoned] == ["Undone", "Two."]


def test_where_the_work_went(root):
    script = Script().raw({"type": "worktree-state", "worktreeSession": {"worktreePath": "/w"}}).prompt("Go")
    script.raw({"type": "worktree-state", "worktreeSession": None}).command("/exit").title("Mine", custom=True)
    script.raw({"type": "continued-in", "continuedInSessionId": "next"})
    facts = facts_of(script, root)
    assert (facts.worktree, facts.continued_in, facts.renamed, facts.exempt) == ("/w", "next", "Mine", False)
    facts = facts_of(script.prompt("Go on here"), root)
    assert (facts.worktree, facts.continued_in) == ("", "")


@pytest.mark.parametrize("entrypoint", ["claude-desktop", "claude-desktop-3p", "local-agent"])
def test_the_clean_up_spares_desktop_sessions(root, entrypoint):
    script = Script().prompt("Go")
    script.records[0]["entrypoint"] = entrypoint
    assert facts_of(script, root).exempt
