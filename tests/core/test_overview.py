"""A session's overview: where it stands, its turns, and why it cost what it did."""

import json
import tarfile

import pytest

from sessionview.changes.gathering import SessionChanges
from sessionview.demo.script import Script
from sessionview.overview.context import Context, context_of
from sessionview.overview.excerpts import closing_words
from sessionview.overview.session import BLOCKS_PER_STEP, Overview
from sessionview.render.overview import whole_page
from sessionview.render.rows import cells, plain
from sessionview.transcript import Transcript
from tests.agents.writers import WRITERS, Grok, tell
from tests.conftest import indexed
from tests.core.support import DAY

NO_CACHE = {"cache_read_input_tokens": 0, "cache_creation_input_tokens": 0}


def overview_of(script, root):
    script.save(root)
    history = indexed()
    return Overview.whole(history, history.find(script.id))


def page(overview, width=100):
    return "\n".join(plain(row.runs(width)) for row in whole_page(overview, width))


def parts_of_the_cost(overview):
    return sum(each.cost.dollars for each in [*overview.turns, *overview.subagents])


def sent(tokens):
    """Usage that costs $4 for each million tokens sent."""
    return {"input_tokens": tokens, "output_tokens": 0, **NO_CACHE}


def test_each_turn_says_what_came_of_it(story, root):
    overview = overview_of(story, root)
    assert [(turn.number, turn.request[:12]) for turn in overview.turns] == [
        (1, 'Why is "Café'),
        (2, "Check the fe"),
        (None, "Delete the t"),
        (3, "Review it in"),
        (4, "Release it"),
    ]
    _, fix, rewound, review, release = overview.turns
    assert (fix.added, fix.removed, fix.closing_words) == (1, 1, "Fixed.")
    assert (rewound.failures, review.compactions, review.subagents, release.commits) == (1, 1, 1, 1)
    assert rewound.cost.dollars > 0
    assert parts_of_the_cost(overview) == pytest.approx(overview.session.cost)


def test_a_turn_has_its_own_cost_and_a_subagent_has_its_own(root):
    script = Script().prompt("First").reply("One.", **sent(50_000)).prompt("Second")
    child = script.agent("Look around", "Read everything")
    grandchild = child.agent("Look closer", "Read one file").reply("Reading.", **sent(1_000_000))
    child.report(grandchild, "Read.")
    script.report(child, "Nothing there.").reply("Two.", **sent(70_000))
    overview = overview_of(script, root)
    assert overview.turns[0].cost.dollars == pytest.approx(0.2)
    assert [turn.context for turn in overview.turns] == [50_000, 70_000]
    assert [(each.task, each.turn.number) for each in overview.subagents] == [("Read one file", 2), ("Look around", 2)]
    assert overview.subagents[0].cost.dollars > 4 > overview.turns[1].cost.dollars
    assert parts_of_the_cost(overview) == pytest.approx(overview.session.cost)


def test_a_fork_is_not_charged_for_the_turns_that_it_copied(root):
    parent = Script().prompt("First").reply("One.", **sent(50_000))
    parent.save(root)
    overview = overview_of(parent.fork().prompt("Second").reply("Two.", **sent(100_000)), root)
    assert [turn.cost.dollars for turn in overview.turns] == [0, pytest.approx(0.4)]
    assert "copied" in page(overview)


def test_an_unpriced_turn_is_never_free(root):
    text = page(overview_of(Script(model="in-house-1").prompt("Hello there").reply("Hello."), root))
    assert "unpriced" in text and "$0.00" not in text


@pytest.mark.parametrize("writer", WRITERS)
def test_every_agent_has_an_overview(writer, home):
    log = tell(writer(home))
    history = indexed()
    overview = Overview.whole(history, history.find(log.id))
    (turn,) = overview.turns
    assert (turn.request, turn.closing_words) == ("Why is the total wrong?", "Fixed the total.")
    assert (turn.failures, turn.added, turn.removed) == (1, 1, 1)
    assert turn.cost.dollars == pytest.approx(overview.session.cost)
    assert turn.context == (0 if writer is Grok else 400)


def test_working_time_leaves_out_the_night_and_the_wait_for_permission(root):
    script = Script().prompt("Start").wait(120).reply("Done.").wait(DAY).prompt("Deploy")
    call = script.call("Bash", {"command": "deploy"})
    script.wait(3 * 3600).result(call, "ok").reply("Deployed.").wait(300).prompt("Test").wait(60).reply("Fine.")
    assert overview_of(script, root).working_time == pytest.approx(180, abs=10)


def test_the_top_has_the_recap_the_open_tasks_and_the_commits(root):
    todos = [{"content": name, "status": name} for name in ("completed", "pending", "in_progress")]
    script = Script().prompt("Go on").tool("TodoWrite", {"todos": todos}, "ok")
    script.edit("a.py", "a\n", "b\nc\n").edit("a.py", "b\nc\n", "b\n")
    script.bash("git commit -am Rename", "[main abc1234] Rename").reply("An **early** reply.")
    script.wait(200).system("away_summary", content="We renamed it.")
    top = page(overview_of(script, root)).partition("Turns")[0]
    assert all(text in top for text in ("We renamed it.", "in_progress", "pending", "+1 −1", "abc1234 Rename"))
    assert "completed" not in top and "early" not in top
    top = page(overview_of(script.prompt("More").reply("A **later** reply."), root)).partition("Turns")[0]
    assert "At turn 1: We renamed it." in top and "A later reply." in top


def test_lines_and_commits_go_to_the_turn_in_which_they_were_made(root):
    script = Script().prompt("First")
    running = script.call("Bash", {"command": "pytest"})
    script.queued("Second").write("a.py", "1\n").write("/tmp/notes", "x\n").result(running, "ok")
    script.report(script.agent("Write", "Write b").write("b.py", "1\n2\n"), "Written.")
    script.bash("git commit -m Draft", "[main aaa1111] Draft").bash("git commit --amend", "[main bbb2222] Final")
    overview = overview_of(script, root)
    assert [(turn.added, turn.commits) for turn in overview.turns] == [(1, 0), (2, 1)]
    assert [commit.hash for commit in overview.commits] == ["bbb2222"]


def test_a_turn_that_was_cut_short_says_how(root):
    script = Script().prompt("Delete it")
    script.refuse(script.call("Bash", {"command": "rm -r src"}))
    script.prompt("Test it").call("Bash", {"command": "pytest"})
    text = page(overview_of(script, root))
    assert "Interrupted" in text and "Last call: Bash pytest" in text


def test_a_command_that_set_the_model_to_work_has_its_own_row(root):
    script = Script().command("/model opus").prompt("Fix it").reply("Fixed.").command("/review 12").reply("Fine.")
    turns = overview_of(script, root).turns
    assert [(turn.number, turn.request) for turn in turns] == [(1, "Fix it"), (1, "/review 12")]


def test_nothing_is_said_of_the_replies_of_a_deleted_session(root):
    root.mkdir()
    name = "5e551011-0000-4000-a000-000000000009"
    entry = {"display": "Why is it slow?", "timestamp": 1772442000000, "project": "/srv/shop", "sessionId": name}
    (root / "history.jsonl").write_text(json.dumps(entry) + "\n")
    history = indexed()
    text = page(Overview.whole(history, history.find(name)))
    assert "1. Why is it slow?" in text and "only its prompts remain" in text and "No reply" not in text


def test_the_largest_results_are_named_with_their_blocks(root):
    script = Script().prompt("Look").read("small.py", "x").bash("cat huge.log", "noise " * 9000)
    overview = overview_of(script.prompt("More").read("big.py", "code " * 2000).reply("Seen."), root)
    found = [(result.block.text.rpartition("/")[2], result.turn.number) for result in overview.heavy_results]
    assert found == [("cat huge.log", 1), ("big.py", 2)]


@pytest.mark.parametrize(
    ("model", "tokens", "window"),
    [
        ("claude-haiku-4-5", 50_000, 200_000),
        ("claude-opus-4-6", 50_000, 0),
        ("claude-opus-4-6", 300_000, 1_000_000),
        ("claude-sonnet-4-5", 300_000, 0),
        ("in-house-1", 50_000, 0),
    ],
)
def test_the_window_is_given_only_where_it_is_known(root, model, tokens, window):
    overview = overview_of(Script(model=model).prompt("Hello").reply("Hello.", **sent(tokens)), root)
    assert overview.context == Context(tokens, window)


def test_the_context_is_unknown_just_after_a_compaction(root):
    overview = overview_of(Script().prompt("Hello").reply("Hello.").compact("We said hello."), root)
    assert context_of(overview.history, overview.transcript) is None


def test_gathering_comes_in_steps_and_follows_a_growing_session(root):
    script = Script()
    for _ in range(BLOCKS_PER_STEP):
        script.prompt("Again").reply("Done.")
    script.save(root)
    history = indexed()
    session = history.find(script.id)
    transcript, changes = Transcript.whole(history.main_thread(session)), SessionChanges(history, session)
    assert len(list(Overview(history, session, transcript).gather())) > 3
    script.prompt("Last").write("new.py", "a\nb\n").save(root)
    transcript.advance(1 << 20)
    overview = Overview(history, history.with_fresh_index(lambda: history.find(script.id)), transcript)
    list(overview.gather())
    list(overview.gather_changes(changes))
    list(overview.count_lines(changes))
    assert (overview.turns[-1].request, overview.turns[-1].added) == ("Last", 2)
    assert parts_of_the_cost(overview) == pytest.approx(overview.session.cost)


@pytest.mark.parametrize("width", [1, 12, 40, 76, 200])
def test_the_page_fits_any_width_and_holds_no_escapes(story, root, width):
    overview = overview_of(story.prompt("\x1b]0;title\x07 odd \x9b").reply("\x1b[2J gone"), root)
    assert {cells(row.runs(width)) for row in whole_page(overview, width)} == {width}
    assert not {"\x1b", "\x9b", "\x07"} & set(page(overview, width))


@pytest.mark.parametrize(
    ("reply", "ending"),
    [
        ("Done.\n\nShall I **push**?", "Shall I push?"),
        ("Run this:\n\n```sh\nmake\n```", "Run this: make"),
        ("Results:\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n---", "Results:"),
    ],
)
def test_a_reply_ends_with_its_closing_words(reply, ending):
    assert closing_words(reply) == ending


def test_turns_and_subagents_add_up_in_real_use(samples, home):
    with tarfile.open(samples / "real/home.tar.xz") as archive:
        archive.extractall(home, filter="data")
    assert_costs_add_up(indexed(), at_least=300)


@pytest.mark.parametrize("folder", ["claude-code/1.0.128", "claude-code/2.0.77", "claude-code/2.1.358", "public"])
def test_turns_and_subagents_add_up_in_each_version(samples, folder):
    assert_costs_add_up(indexed(samples / folder), at_least=5)


def assert_costs_add_up(history, at_least):
    assert len(history.sessions) >= at_least
    for session in history.sessions.values():
        overview = Overview(history, session, Transcript.whole(history.main_thread(session)))
        list(overview.gather())
        assert parts_of_the_cost(overview) == pytest.approx(session.cost, abs=1e-9), session.id
        prompts = [turn for turn in overview.turns if turn.number and turn.first.kind == "prompt"]
        assert len(prompts) == session.prompts, session.id
