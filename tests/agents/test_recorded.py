"""Sessions that the real CLIs wrote, against the answers of the script that drove them."""

import json
import shutil

import pytest

from sessionview.transcript import Thread, Transcript
from tests.agents.checks import assert_as_if_cold, assert_search_is_naive, blocks_of, catch_up, hits, texts
from tests.conftest import indexed

ACTIONS = {"shell": "bash", "edit": "edit", "write": "edit", "subagent": "agent"}
IN_SCRIPT = {"shell": "exec_command", "edit": "apply_patch", "write": "apply_patch"}
"""What one of Codex's scripts is shown as."""


@pytest.fixture(params=["codex", "opencode", "opencode-upgraded", "opencode-v2", "pi", "kimi", "grok"])
def recorded(request, samples, home):
    shutil.copytree(samples / "other-agents" / request.param, home, dirs_exist_ok=True, copy_function=shutil.copyfile)
    for folder in [home, *filter(lambda path: path.is_dir(), home.rglob("*"))]:
        folder.chmod(0o755)
    expected = json.loads((samples / "other-agents/expected.json").read_text())["sessions"]
    wants = [want for want in expected if want["home"] == request.param]
    for want in wants:
        want.setdefault("subagents", [other for other in wants if other.get("subagent_of") == want["id"]])
    history = indexed()
    return history, [(history.find(want["id"]), want) for want in wants if "subagent_of" not in want]


def test_sessions_with_their_facts_and_resume_commands(recorded):
    history, pairs = recorded
    assert len(history.sessions) == len(pairs) and not history.orphans
    for session, want in pairs:
        source = history.source_of(session)
        assert (session.agent, session.cwd, session.branch) == (want["agent"], want["cwd"], want["git_branch"] or "")
        assert session.title == (want["stored_title"] or want["prompts"][0])
        assert (session.parent, session.prompts) == (want.get("forked_from", ""), len(want["prompts"]))
        assert [source.command, *source.resume_arguments(session, False)] == want["resume_argv"]
        assert not session.busy


def test_conversations(recorded):
    history, pairs = recorded
    for session, want in pairs:
        blocks = blocks_of(history.main_thread(session))
        for kind, name in ("prompt", "prompts"), ("reply", "replies"), ("thinking", "reasoning"):
            assert texts(blocks, kind) == want[name]
        assert texts(blocks, "prompt", abandoned=True) == want.get("undone_prompts", [])
        assert texts(blocks, "command") == ["!" + line for line in want.get("user_shell_commands", [])]
        assert all("M cart.py" in block.call.output for block in blocks if block.kind == "command")
        assert ["## Summary" in text for text in texts(blocks, "compaction")] == [True] * want.get("compactions", 0)
        assert len(texts([block for block in blocks if block.inherited], "prompt")) == want.get("inherited_prompts", 0)


def test_tool_calls_and_subagents(recorded):
    history, pairs = recorded
    for session, want in pairs:
        thread = history.main_thread(session)
        calls = [block for block in blocks_of(thread) if block.kind == "tool" and not block.abandoned]
        for block, wanted in zip(calls, want["tool_calls"], strict=True):
            call = block.call
            name = IN_SCRIPT[wanted["kind"]] if wanted["name"] == "exec" else wanted["name"]
            assert (call.name, call.action, block.failed) == (name, ACTIONS[wanted["kind"]], wanted["failed"])
            if call.action == "bash":
                assert (block.text, call.status) == (wanted["command"], "exit 127" if wanted["exit_code"] else "")
                assert call.output.startswith("def total") or call.output.rstrip().endswith("file or directory")
            elif call.action == "edit":
                assert [(diff.path, diff.counts) for diff in call.diffs] == [
                    (block.text, (wanted["added"], wanted["removed"]))
                ]
                assert block.text == f"{want['cwd']}/{wanted['file']}"
            else:
                inner = blocks_of(history.subagent_of(session, thread, block))
                assert texts(inner, "reply") == want["subagents"][0]["replies"]


def test_tokens(recorded):
    for session, want in recorded[1]:
        spent = [each["tokens"] for each in (want, *want["subagents"])]
        names = "input_uncached", "output", "cache_read", "cache_write"
        assert session.tokens == tuple(sum(tokens[name] for tokens in spent) for name in names)


def test_search(recorded):
    history, pairs = recorded
    words = ["cart", "日本語", "qty", 'i["price"]', '"no such file"', "changelog lint", "python", "git", "summary"]
    assert_search_is_naive(history, words)
    assert not hits(history, "environment_context") and not hits(history, "system-reminder")
    originals = [want for _, want in pairs if "forked_from" not in want]
    edits = [call for want in originals for call in want["tool_calls"] if call.get("file") == "cart.py"]
    assert len(hits(history, "file:shop/cart.py tool:edit")) == len(edits)
    assert {hit.snippet for hit in hits(history, "tool:bash is:failed")} == {"./lint.sh"}


def test_small_steps_agree_with_a_cold_read(recorded):
    history, pairs = recorded
    for session, _ in pairs:
        for part in history.parts(session).values():
            transcript = catch_up(Transcript(Thread(part.source, part.path)), budget=1)
            assert_as_if_cold(transcript)
            for block in transcript.blocks.values():
                assert all(map(json.loads, part.source.records(part.path, block.spans)))
