"""The same stories, told in each agent's format."""

import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

from sessionview.history import History
from sessionview.model import Problem
from sessionview.sources import AGENTS
from sessionview.transcript import Transcript
from tests.agents.checks import assert_as_if_cold, assert_search_is_naive, blocks_of, catch_up, hits, opened, texts
from tests.agents.writers import CWD, MODEL, WRITERS, Antigravity, Grok, Opencode, tell
from tests.conftest import indexed

REQUEST = (100, 20, 300, 0)


def agents(able_to="prompt"):
    return pytest.mark.parametrize("writer", [writer for writer in WRITERS if hasattr(writer, able_to)])


@agents()
def test_a_turn(writer, home):
    history, session, blocks = opened(tell(writer(home)))
    assert [(block.kind, block.text) for block in blocks] == [
        ("prompt", "Why is the total wrong?"),
        ("thinking", "Perhaps the quantity."),
        ("tool", "cat cart.py"),
        ("tool", f"{CWD}/cart.py"),
        ("tool", "./lint.sh"),
        ("reply", "Fixed the total."),
    ]
    assert (blocks[2].call.output, blocks[2].failed) == ("total = price\n", False)
    assert (blocks[4].call.output.strip(), blocks[4].call.status, blocks[4].failed) == (
        "no such linter",
        "exit 127",
        True,
    )
    assert (session.agent, session.cwd, session.title, session.titled) == (writer.agent, CWD, blocks[0].text, False)
    assert (session.tokens, session.models, session.added, session.removed) == (REQUEST, (MODEL,), 1, 1)
    assert session.cost > 0 and not session.busy
    assert_search_is_naive(history, ["total", "QUANTITÉ", '"such linter"', "cart.py"])
    assert [len(hits(history, query)) for query in ("file:cart.py", "tool:bash", "hidden", "agent:claude a")] == [
        1,
        2,
        0,
        0,
    ]


@agents()
def test_unrelated_sessions_with_equal_words_and_call_ids_both_count(writer, home):
    tell(tell(writer(home))), tell(writer(home))
    history = indexed()
    assert sorted((session.tokens.input, session.added) for session in history.sessions.values()) == [
        (100, 1),
        (200, 2),
    ]
    assert len(hits(history, "linter")) == len(hits(history, "wrong")) == 3


@agents("fork")
def test_a_fork_shows_what_it_inherited_and_does_not_count_it(writer, home):
    parent = tell(writer(home))
    fork = parent.fork()
    for log in fork, parent:
        log.prompt("Go on.")
        log.reply("Went on.")
    history, session, blocks = opened(fork)
    assert [block.inherited for block in blocks] == [True] * 6 + [False] * 2
    assert (session.parent, session.tokens, session.added, session.prompts) == (parent.id, REQUEST, 0, 2)
    assert history.find(parent.id).tokens.input == 200
    assert [hit.session for hit in hits(history, "linter")] == [history.find(parent.id).key]
    assert len(hits(history, "went")) == 2
    assert_search_is_naive(history, ["total", "linter"])


@agents("undo")
def test_undone_turns_are_marked_and_still_paid_for(writer, home):
    log = tell(writer(home))
    for attempt in "First try", "Second try":
        log.prompt(attempt)
        log.reply("No good.")
        log.undo()
        indexed()
        if isinstance(log, Opencode):
            break
    else:
        log.prompt("Third try")
    history, session, blocks = opened(log)
    undone = texts(blocks, "prompt", abandoned=True)
    assert undone == (["First try"] if isinstance(log, Opencode) else ["First try", "Second try"])
    assert texts(blocks, "reply") == ["Fixed the total."] and len(history.sessions) == 1
    assert (session.prompts, session.tokens.input) == (len(texts(blocks, "prompt")), 100 + 100 * len(undone))


@agents("delegate")
def test_a_subagent_belongs_to_its_session(writer, home):
    log = writer(home)
    log.prompt("Ask someone.")
    tell(log.delegate("Look around"))
    log.reply("They looked.")
    history, session, blocks = opened(log)
    assert (len(history.sessions), session.prompts, session.tokens.input) == (1, 1, 200)
    assert texts(blocks_of(history.subagent_of(session, history.main_thread(session), blocks[1])), "reply")
    assert hits(history, "fixed") and not hits(history, "fixed", "conversation")


@agents()
def test_following_and_renaming(writer, home):
    log = writer(home)
    log.prompt("Begin.")
    history, session, _ = opened(log)
    transcript = catch_up(Transcript(history.main_thread(session)))
    assert transcript.facts.busy and transcript.advance(1) is None
    for step in lambda: log.think("Hm."), lambda: log.shell("ls", "a\n"), lambda: tell(log):
        step()
        assert_as_if_cold(catch_up(transcript, budget=300))
    assert len(transcript.blocks) == 9 and opened(log)[1].prompts == 2
    log.rename("A better name")
    assert opened(log)[1].title == "A better name"


@agents()
def test_resuming_and_forking(writer, home):
    history, session, _ = opened(tell(writer(home)))
    source = history.source_of(session)
    assert session.id in source.resume_arguments(session, False)
    if writer is Antigravity:
        with pytest.raises(Problem, match="cannot fork"):
            source.resume_arguments(session, True)
    else:
        assert "fork" in " ".join(source.resume_arguments(session, True))
    with pytest.raises(Problem, match="id"):
        source.resume_arguments(session._replace(id="--yolo"), False)


@pytest.mark.parametrize("writer", [writer for writer in WRITERS if writer.variable])
def test_the_agents_own_variable_moves_its_store(writer, tmp_path, monkeypatch):
    log = tell(writer(tmp_path / "else where?#"))
    assert not indexed().sessions
    monkeypatch.setenv(writer.variable, str(log.home / writer.root))
    history, session, _ = opened(log)
    assert history.source_of(session).origin == "configured"


@agents()
def test_a_broken_or_deleted_store_hides_no_other(writer, home):
    logs = {other.id: other for other in (tell(kind(home)) for kind in WRITERS if kind.agent != writer.agent)}
    log = tell(writer(home))
    log.close()
    indexed()
    log.path.write_bytes(random.Random(1).randbytes(9000))
    for _ in range(2):
        history = History.open()
        history.with_fresh_index(list)
        assert {session.id for session in history.sessions.values()} >= set(logs)
        assert len(hits(history, "linter")) == len(logs)
        log.path.unlink(missing_ok=True)
    assert len(history.sessions) == len(logs)


def test_someone_with_only_claude_code_imports_no_other_source():
    code = "import sys, sessionview.sources as s; s.discover(); print(*sys.modules)"
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[2])}
    modules = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).split()
    assert [agent for agent in AGENTS if f"sessionview.sources.{agent}" in modules] == ["claude"]


def test_grok_places_an_edit_in_its_file(home):
    (diff,) = opened(tell(Grok(home)))[2][3].call.diffs
    assert diff.hunks == [(8, 8, [" pass", "-total = price", "+total = price * quantité"])]
