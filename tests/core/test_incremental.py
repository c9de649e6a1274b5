"""Reading on gives what reading from the start gives, whatever happened to the files."""

import copy
import os
import random
import shutil
from itertools import pairwise

import orjson
import pytest

from sessionview.config import Settings
from sessionview.demo.script import Script
from sessionview.export.data import block_json
from sessionview.history import History
from sessionview.index import digest
from sessionview.sources.claude.source import ClaudeSource
from sessionview.transcript import Transcript
from tests.conftest import indexed
from tests.core.support import answers, append, blocks_in, hits, lines_of, listed, only_session, saved_as, thread_of

DAMAGE = [b"\0\0\0", b"\n", b"\r\n", b'{"type":"user","mess', b"rubbish\n", b"}", b"\xff\n"]
ODD = [None, True, -1, 2**63, 1.5, "", "x", "\0", [], [None], [[]], [{}], {}, {"type": []}, {"text": 1}, "DEEP"]


@pytest.fixture(autouse=True)
def cursors_for_every_file(monkeypatch):
    monkeypatch.setattr(digest, "CURSOR_SIZE", 0)


@pytest.fixture
def cold(root, settings):
    """What a new index says. Prices are given, since looking them up again each time is slow."""
    settings('[prices."claude-opus-5-6"]\ninput = 4\noutput = 20')

    def answer():
        history = History([ClaudeSource(root)], Settings.load(), None)
        try:
            return history.with_fresh_index(lambda: answers(history))
        finally:
            history.close()

    return answer


def roughened(script, rng):
    """The script's bytes, with damage between some records for every other seed."""
    share = rng.choice([0, 0.2])
    return b"".join(line + (rng.choice(DAMAGE) if rng.random() < share else b"") for line in lines_of(script))


def pieces(data, rng, count):
    """Cuts fall anywhere, and often just around the end of an object or a line."""
    edges = [at + step for at, byte in enumerate(data[:-1]) if byte in b"}\n\0" for step in (0, 1)]
    cuts = sorted({0, len(data), *rng.sample(range(len(data)), count // 2), *rng.sample(edges, count // 2)})
    return [data[start:stop] for start, stop in pairwise(cuts)]


def catch_up(transcript, budget=1 << 20):
    while transcript.advance(budget) is not None:
        pass
    return list(map(block_json, transcript.blocks.values())), transcript.facts


@pytest.mark.parametrize("seed", range(40))
def test_a_transcript_read_in_any_appends_equals_one_read_whole(root, story, seed):
    rng, script = random.Random(seed), story.fork().prompt("forked") if seed % 4 == 0 else story
    data = roughened(script, rng)
    path = saved_as(script, root, b"")
    transcript = Transcript(thread_of(path))
    for piece in pieces(data, rng, 60):
        append(path, piece)
        so_far = catch_up(transcript, rng.choice([1, 3000, 1 << 20]))
    assert so_far == catch_up(Transcript(thread_of(path)))


def test_recorded_files_read_in_appends_equal_those_read_whole(root, samples):
    rng, files = random.Random(0), sorted(samples.glob("claude-code/*/projects/*/*.jsonl"))
    assert len(files) >= 30
    for file in filter(lambda file: file.stat().st_size > 1000, files):
        (path := root / file.relative_to(file.parents[2])).parent.mkdir(parents=True, exist_ok=True)
        transcript = Transcript(thread_of(path))
        for piece in pieces(file.read_bytes(), rng, 16):
            append(path, piece)
            so_far = catch_up(transcript)
        assert so_far == catch_up(Transcript(thread_of(path))), file


@pytest.mark.parametrize("seed", range(10))
def test_an_index_built_from_any_appends_equals_one_built_whole(root, story, cold, seed):
    rng = random.Random(seed)
    story.fork().prompt("forked").reply("yes").save(root)
    path = saved_as(story, root, b"")
    for piece in pieces(roughened(story, rng), rng, 20):
        append(path, piece)
        history = indexed()
    assert answers(history) == cold()


def replace(path):
    (draft := path.with_name("draft")).write_bytes(path.read_bytes().replace(b"Review it", b"Rework it") + b"\n")
    draft.replace(path)


CHANGES = {
    "emptied": lambda path: path.write_bytes(b""),
    "truncated": lambda path: os.truncate(path, path.stat().st_size // 2),
    "same size": lambda path: path.write_bytes(path.read_bytes().replace(b"Review it", b"Rework it")),
    "longer": lambda path: path.write_bytes(path.read_bytes().replace(b"Review it", b"Reconsider all of it")),
    "another session": lambda path: path.write_bytes(b"".join(lines_of(Script().prompt("else").reply("e " * 50_000)))),
    "replaced": replace,
    "moved": lambda path: os.renames(path, path.parents[1] / "-elsewhere" / path.name),
    "copied": lambda path: shutil.copytree(path.parent, path.parents[1] / "-copy"),
    "deleted": lambda path: path.unlink(),
    "subagents deleted": lambda path: shutil.rmtree(path.with_suffix("")),
    "all deleted": lambda path: shutil.rmtree(path.parents[1]),
}


@pytest.mark.parametrize("change", CHANGES)
def test_the_index_follows_any_change_to_a_file(root, story, cold, change):
    path = story.save(root)
    story.fork().prompt("forked").reply("yes").save(root)
    before = answers(indexed())
    CHANGES[change](path)
    assert answers(indexed()) == cold()
    assert answers(indexed()) != before or change == "copied"


@pytest.mark.parametrize("change", list(CHANGES)[:6])
def test_an_open_transcript_follows_a_rewrite(root, story, change):
    path = story.save(root)
    transcript = Transcript(thread_of(path))
    before = catch_up(transcript)
    CHANGES[change](path)
    assert before != catch_up(transcript) == catch_up(Transcript(thread_of(path)))


def test_a_history_folder_may_appear_later(root):
    history = indexed()
    assert history.sessions == {}
    Script().prompt("at last").save(root)
    assert history.with_fresh_index(lambda: listed("", history)) == ["at last"]


def test_of_two_copies_the_one_with_the_latest_message_is_the_session(root):
    script = Script().prompt("start").reply("yes")
    stale = script.save(root)
    shutil.copytree(stale.parent, root / "projects/-z")
    script.prompt("sequel").save(root)
    assert (only_session().path, only_session().prompts, len(hits("start"))) == (str(stale), 2, 1)


def places(data):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        yield data, key
        yield from places(value)


def survives(root, cli, script, data):
    """The first and last records are sound, and whatever lies between must leave them readable."""
    first, last = lines_of(Script().prompt("alpha").prompt("omega"))
    path = saved_as(script, root, first + data + b"\n" + last)
    texts = [block.text for block in blocks_in(path)]
    assert (texts[0], texts[-1]) == ("alpha", "omega")
    assert [hit.snippet for hit in hits("omega")] == ["omega"]
    assert answers(indexed())[1]
    for format in ("json", "text"):
        assert "omega" in cli("show", script.id, "--format", format).out


@pytest.mark.parametrize("seed", range(16))
def test_no_type_of_a_field_makes_reading_fail(root, cli, story, seed):
    rng, lines = random.Random(seed), []
    story.tool("TaskCreate", {"subject": "a"}, "ok", {"task": {"id": "1"}}).write("a", "b")
    story.tool("AskUserQuestion", {"questions": [{"question": "?", "options": [{"label": "a"}]}]}, "a", {"answers": {}})
    story.report(story.agent("Look", "around", background=True), "seen")
    for turn in range(8):
        records = copy.deepcopy(story.records)
        for holder, key in rng.sample(found := list(places(records))[1:], len(found) // 12):
            holder[key] = ODD[seed] if turn % 2 else rng.choice(ODD)
        lines += (orjson.dumps(record).replace(b'uid":"', b'uid":"%d' % turn) for record in records)
    survives(root, cli, story, b"\n".join(lines).replace(b'"DEEP"', b"[" * 1010 + b"]" * 1010))


@pytest.mark.parametrize("seed", range(10))
def test_no_bytes_make_reading_fail(root, cli, story, seed):
    rng, data = random.Random(seed), bytearray(b"".join(lines_of(story)))
    for _ in range(60):
        at = rng.randrange(len(data))
        data[at : at + rng.choice([0, 1, 200])] = rng.choice([rng.randbytes(3), b"\\ud800", b'"', b"{", b"\\", *DAMAGE])
    survives(root, cli, story, bytes(data))
