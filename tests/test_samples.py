"""Recorded sessions against the answers of the script that drove them."""

import json
import re
from collections import Counter

import pytest

from sessionview.index.usage import Report
from sessionview.query import Query
from tests.agents.checks import blocks_of
from tests.conftest import indexed


@pytest.fixture(params=["1.0.128", "2.0.77", "2.1.358"])
def recorded(request, samples):
    expected = json.loads((samples / "claude-code/expected.json").read_text())[request.param]
    history = indexed(samples / "claude-code" / request.param)
    return history, [(history.find(want["session_id"]), want) for want in expected.values()]


def test_exactly_the_recorded_sessions_are_listed(recorded):
    history, pairs = recorded
    listed = {session.id for session in history.sessions.values() if not session.deleted}
    assert listed == {want["session_id"] for _, want in pairs}


def test_titles_directories_models_and_forks(recorded):
    for session, want in recorded[1]:
        assert session.title in (want["title"], want["custom_title"] or want["generated_title"])
        assert session.cwd == want["resume_cwd"]
        assert session.parent == (want["fork_of"] or "")
        assert set(session.models) >= set(want["models"])


def test_prompts_and_commands(recorded):
    history, pairs = recorded
    for session, want in pairs:
        blocks = blocks_of(history.main_thread(session))
        prompts = [(re.sub(r"\[Image #\d+\] ?", "", block.text), block) for block in blocks if block.kind == "prompt"]
        own = [text for text in want["prompts"] if text not in want.get("prompts_absent_from_transcript", [])]
        assert [text for text, block in prompts if not block.abandoned] == want["inherited_prompts"] + own
        assert [text for text, block in prompts if block.abandoned] == want["abandoned_prompts"]
        assert [text for text, block in prompts if block.inherited] == want["inherited_prompts"]
        assert session.prompts == len(want["inherited_prompts"] + own)
        commands = [block.text for block in blocks if block.kind == "command"]
        assert [text for text in commands if text in want["commands"]] == want["commands"]


def test_tool_calls_in_the_main_thread_and_in_subagents(recorded):
    history, pairs = recorded
    for session, want in pairs:
        thread = history.main_thread(session)
        calls = [block for block in blocks_of(thread) if block.kind == "tool"]
        children = [history.subagent_of(session, thread, block) for block in calls if block.call.action == "agent"]
        inner = [block for child in children for block in blocks_of(child) if block.kind == "tool"]
        assert Counter(block.call.name for block in calls) == want["tool_calls"]["main"]
        assert Counter(block.call.name for block in inner) == want["tool_calls"]["subagents"]
        assert all(block.call.output is not None for block in calls + inner)


def test_tokens_by_session_and_in_total(recorded):
    history, pairs = recorded
    for session, want in pairs:
        spent = Counter(want["tokens"]["main"]) + Counter(want["tokens"]["subagents"])
        written = spent["cache_write_5m"] + spent["cache_write_1h"]
        assert session.tokens == (spent["input"], spent["output"], spent["cache_read"], written)
    report = Report()
    list(report.gather(history.index, history.select(Query(), purpose="usage"), Query()))
    assert report.tokens == tuple(map(sum, zip(*(session.tokens for session, _ in pairs), strict=True)))
    calls = sum((Counter(names) for _, want in pairs for names in want["tool_calls"].values()), Counter())
    assert {name: amount.count for name, amount in report.tools.items()} == calls


def test_a_rewind_in_real_use_is_told_from_a_stray_command(samples):
    history = indexed(samples / "public")
    rewound = {
        session.id[:8]
        for session in history.sessions.values()
        if any(block.abandoned for block in blocks_of(history.main_thread(session)))
    }
    assert "03eb5929" in rewound
    assert "71c9afe9" not in rewound
