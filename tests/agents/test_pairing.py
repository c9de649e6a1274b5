"""A result completes its call in whatever order their records were written."""

import itertools
import pickle

import pytest

from sessionview.transcript import Transcript
from tests.agents.checks import assert_as_if_cold, assert_search_is_naive, catch_up, hits, opened
from tests.agents.writers import Antigravity, Codex, Grok, Kimi, Pi

RECORDS_OF_A_CALL = {Codex: 3, Pi: 2, Kimi: 2, Grok: 3, Antigravity: 4}


def orders():
    for writer, records in RECORDS_OF_A_CALL.items():
        for order in itertools.permutations(range(records)):
            # A step that is written again as it ends cannot end before it runs.
            if writer is not Antigravity or (order.index(2) < order.index(3) and order[-1] == 1):
                yield pytest.param(writer, order, id=f"{writer.agent}-{''.join(map(str, order))}")


@pytest.mark.parametrize(("writer", "order"), list(orders()))
def test_any_order(writer, order, home):
    log = writer(home)
    log.prompt("Mend it.")
    log.edit("cart.py", "total = price\n", "total = price * quantity\n")
    log.reorder(*order)
    log.reply("Now the linter.")
    log.prompt("Go on.")
    log.shell("./lint.sh", "no such linter\n", 127)
    log.reorder(*order)
    history, session, blocks = opened(log)
    edit, shell = (block for block in blocks if block.call)
    assert (edit.call.output is not None, edit.failed, session.added, session.removed) == (True, False, 1, 1)
    assert (shell.call.output.strip(), shell.call.status) == ("no such linter", "exit 127")
    assert len(hits(history, "is:failed")) == len(hits(history, "such")) == 1
    assert_search_is_naive(history, ["such", "quantity"])
    assert_as_if_cold(catch_up(Transcript(history.main_thread(session)), budget=1))


@pytest.mark.parametrize("writer", RECORDS_OF_A_CALL)
def test_a_waiting_result_is_never_stored_and_survives_until_the_next_read(writer, home):
    log = writer(home)
    log.prompt("Look.")
    before = log.path.read_text()
    log.shell("cat .env", "hunter2\n")
    call, *results = log.path.read_text().removeprefix(before).splitlines(True)
    log.path.write_text(before + "".join(results))
    history, session, _ = opened(log)
    transcript = catch_up(Transcript(history.main_thread(session)))
    with pytest.raises(pickle.PicklingError):
        pickle.dumps(transcript.reader)
    with log.path.open("a") as file:
        file.write(call)
    log.reply("Seen.")
    assert [block.call.output for block in catch_up(transcript).blocks.values() if block.call] == ["hunter2\n"]
    assert b"hunter2" not in pickle.dumps(transcript.reader)
    assert len(hits(opened(log)[0], "hunter2")) == 1


@pytest.mark.parametrize("goes_on", [False, True])
@pytest.mark.parametrize("writer", [Codex, Pi, Kimi, Grok])
def test_a_result_without_a_call_has_a_row(writer, goes_on, home):
    log = writer(home)
    log.prompt("Look.")
    before = log.path.read_text()
    log.shell("ls", "quince\n")
    _, *results = log.path.read_text().removeprefix(before).splitlines(True)
    log.path.write_text(before + "".join(results))
    log.reply("Seen.")
    if goes_on:
        log.prompt("Go on.")
    history, _, blocks = opened(log)
    (stray,) = (block for block in blocks if block.call)
    assert (stray.call.name, stray.call.output.strip()) == ("Unknown tool", "quince")
    assert [hit.entry.id for hit in hits(history, "quince")] == [stray.id]
