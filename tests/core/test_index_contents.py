"""What the index holds and forgets, and that it is right at every moment."""

import os
import shutil
import sqlite3

import pytest

from sessionview import config, processes
from sessionview.demo.log import START
from sessionview.demo.script import Script
from sessionview.history import History
from sessionview.index import batches, digest, refresh, writer
from sessionview.index.database import unpack
from sessionview.index.lookups import calls_on, prompts_in
from sessionview.sources.claude.parser import ClaudeParser
from tests.agents.writers import Codex
from tests.conftest import indexed
from tests.core.support import hits, listed, only_session, stats


@pytest.fixture(autouse=True)
def cursors_for_every_file(monkeypatch):
    monkeypatch.setattr(digest, "CURSOR_SIZE", 0)
    monkeypatch.setattr(digest, "CURSOR_DAYS", 100_000)


def everything_cached():
    """The bytes of every index, with each compressed value unpacked."""
    found = b""
    for path in config.cache_folder().iterdir():
        found += path.read_bytes()
        db = sqlite3.connect(path)
        for row in db.execute("SELECT ledger, deeds, cursor FROM ledgers UNION SELECT columns, 0, 0 FROM segments"):
            found += b"".join(repr(unpack(blob)).encode() for blob in row if blob)
        db.close()
    return found


def test_a_cursor_holds_no_tool_output(root, home):
    Script().prompt("a last result").bash("env", "hunter2").save(root)
    Script().prompt("a typed command").command("!env", "hunter3").save(root)
    early = Script().prompt("a result that waits for its call").bash("env", "hunter4")
    del early.records[-2]
    early.save(root)
    log = Codex(home)
    log.prompt("go")
    log.shell("env", "hunter5")
    indexed()
    assert b"LineReader" in everything_cached()
    assert b"hunter" not in everything_cached()


def test_a_secret_overwritten_in_place_before_an_append_is_forgotten(root):
    script = Script().prompt("go").reply("filler " * 200).prompt("the key is hunter2").reply("filler " * 300)
    path = script.save(root)
    assert hits("hunter2")
    assert indexed(root).index != indexed().index
    with path.open("r+b") as file:
        file.seek(path.read_bytes().index(b"hunter2"))
        file.write(b"XXXXXXX")
    script.prompt("and then").save(root)
    assert (hits("hunter2"), len(hits("XXXXXXX")), len(hits("and then"))) == ([], 1, 1)
    assert b"hunter2" not in everything_cached()
    assert [session.prompts for session in indexed(root).sessions.values()] == [3]


def test_an_append_is_parsed_from_the_cursor(root, monkeypatch):
    script = Script().prompt("go").reply("Gone.")
    script.save(root)
    indexed()
    fed = []
    feed = ClaudeParser.feed
    monkeypatch.setattr(ClaudeParser, "feed", lambda self, record, span: (fed.append(span), feed(self, record, span)))
    script.prompt("again").save(root)
    assert only_session().prompts == 2
    assert fed and all(offset for offset, _ in fed)


@pytest.mark.parametrize("other", ["root", "prices", "version"])
def test_a_deleted_session_leaves_every_index(root, home, settings, other):
    place = home / "elsewhere" if other == "root" else root
    Script().prompt("it stays").save(place)
    path = Script().prompt("my secret plan").save(place)
    if other == "prices":
        settings("[prices.mine]\ninput = 1\noutput = 2")
    first = indexed(place) if other == "root" else indexed()
    if other == "version":
        first.index.path.rename(first.index.path.with_name("0123abcd-4567abcd"))
    settings("")
    indexed()
    path.unlink()
    indexed()
    assert b"my secret plan" not in everything_cached()
    assert listed("", indexed(place)) == ["it stays"]


def test_another_host_name_uses_the_same_index(root, monkeypatch):
    before = History.open().index
    monkeypatch.setattr(os, "uname", lambda real=os.uname: os.uname_result(("Linux", "on-the-train", *real()[2:])))
    assert History.open().index == before


def test_a_growing_fork_is_never_counted_twice(root, monkeypatch):
    original = Script().prompt("go").reply("Done.", output_tokens=1000)
    fork = original.fork()
    original.save(root)
    history = indexed()
    totals = []

    def finish(*arguments, real=writer.IndexWriter.finish):
        history.reload()
        totals.append(stats("", history)["tokens"]["output"])
        real(*arguments)

    monkeypatch.setattr(writer.IndexWriter, "finish", finish)
    for _ in range(3):
        fork.prompt("more").reply("More.", output_tokens=10).save(root)
        indexed()
    assert totals == [1010, 1020, 1030]


def test_an_exception_from_a_parser_costs_only_its_file_and_names_it(root, cli, monkeypatch):
    Script().prompt("sound").save(root)
    broken = Script().prompt("broken")
    path = broken.save(root)

    def feed(self, record, span, real=ClaudeParser.feed):
        if record.get("sessionId") == broken.id:
            raise KeyError("unforeseen")
        real(self, record, span)

    monkeypatch.setattr(ClaudeParser, "feed", feed)
    code, out, err = cli("list")
    assert (code, "sound" in out, err) == (0, True, f"sessionview: cannot read {path}: KeyError: 'unforeseen'\n")


def test_turns_follow_a_rewind_whether_read_at_once_or_as_it_grows(root):
    def turns():
        history = indexed()
        (part,) = history.parts(only_session()).values()
        return [(entry.text, entry.turn) for entry in prompts_in(history.index, part.id)]

    script = Script().prompt("one").reply("1")
    kept = script.tip
    script.prompt("undone").reply("2").save(root)
    assert turns() == [("one", 1), ("undone", 2)]
    script.tip = kept
    script.prompt("two").reply("2").save(root)
    grown = turns()
    shutil.rmtree(config.cache_folder())
    assert grown == turns() == [("one", 1), ("undone", None), ("two", 2)]


def test_the_calls_on_a_file_are_found_by_the_end_of_its_path(root):
    Script().prompt("go").read("src/a.py", "x").edit("src/a.py", "x\n", "y\n").write("src/a.pyi", "z\n").save(root)
    history = indexed()
    assert [call.entry.action for call in calls_on(history.index, history.sources, "/a.py")] == ["read", "edit"]


@pytest.mark.parametrize(("model", "factor"), [("claude-opus-4-6", 6), ("claude-opus-4-7", 6), ("claude-opus-4-8", 2)])
def test_fast_mode_costs_by_model(root, model, factor):
    for speed in ("standard", "fast"):
        usage = {"input_tokens": "1000", "cache_read_input_tokens": 0, "cache_creation_input_tokens": 0}
        Script(model=model).prompt(speed).reply("Done.", speed=speed, cache_creation={}, **usage).save(root)
    costs = {session.title: session.cost for session in indexed().sessions.values()}
    assert costs["fast"] == pytest.approx(costs["standard"] * factor) and costs["standard"] > 0.005


def test_replies_without_recorded_tokens_have_no_cost_rather_than_a_cost_of_nothing(home, cli):
    log = Codex(home)
    log.prompt("go")
    log.item("AgentMessage", content=[{"type": "text", "text": "Done."}])
    (row,) = cli("list", "--json").rows
    assert (row["cost_usd"], stats()["partial"]) == (None, True)
    assert "$0.00" not in cli("list").out + cli("stats").out


def test_a_sessions_lines_are_its_net_change_inside_the_project(root):
    script = Script().prompt("go").edit("a.py", "x = 0\n", "x = 1\n").write("b.py", "one\ntwo\n")
    script.tool("Write", {"file_path": "/elsewhere/plan.md", "content": "step\n" * 9}, "Written").save(root)
    assert (only_session().added, only_session().removed) == (3, 1)
    script.edit("a.py", "x = 1\n", "x = 2\n").edit("a.py", "x = 2\n", "x = 3\n").save(root)
    assert (only_session().added, only_session().removed) == (3, 1)


def test_the_first_list_waits_neither_for_a_huge_newest_session_nor_for_its_subagents_or_prices(root, monkeypatch):
    monkeypatch.setattr(refresh, "WORTH_WORKERS", 0)
    monkeypatch.setattr(processes, "MOST_WORKERS", 1)
    monkeypatch.setattr(batches, "SLOW_PART", batches.GLIMPSE)
    os.utime(Script().prompt("an older one").save(root), (1, 1))
    huge = Script(start=START + 9000).prompt("the huge one")
    for _ in range(40):
        huge.report(huge.agent("Look", "Look around").reply("Seen."), "Fine.").bash("cat log", "noise\n" * 2000)
    huge.save(root)
    history = History.open()
    with monkeypatch.context() as patch:
        patch.delattr("sessionview.index.prices.look_up")
        next(history.refresher().run())
    history.reload()
    assert listed("", history) == ["(still being read)", "an older one"]
    assert listed() == ["the huge one", "an older one"]


def test_slash_commands_that_state_a_task_count_among_a_sessions_prompts(root):
    Script().command("/simplify").reply("1").command("/model opus").prompt("go").command("/fix 12").reply("2").save(
        root
    )
    history = indexed()
    (part,) = history.parts(only_session()).values()
    assert [entry.text for entry in prompts_in(history.index, part.id)] == ["/simplify", "go", "/fix 12"]
