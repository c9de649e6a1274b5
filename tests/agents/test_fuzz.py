"""Values of the wrong type, anywhere in any agent's records."""

import json
import random
import sqlite3
from dataclasses import fields

import pytest

from sessionview.history import History
from sessionview.model import Block, Call, Facts
from sessionview.text import searchable
from sessionview.transcript import Thread, Transcript
from tests.agents.writers import WRITERS, dumps, tell
from tests.conftest import indexed

ODD = [None, True, -1, 0, 1.5, 10**30, 1e300, "", "x", "\0", "/", [], [None], ["x"], [{}], {}, {"text": 1}, [[]]]


def mangled(value, rng):
    if rng.random() < 0.06:
        return rng.choice(ODD)
    if isinstance(value, dict):
        return {key: mangled(item, rng) for key, item in value.items() if rng.random() > 0.02}
    return [mangled(item, rng) for item in value] if isinstance(value, list) else value


def assert_well_typed(value):
    kinds = {
        "str": str,
        "Kind": str,
        "Action": str,
        "bool": bool,
        "float": (int, float),
        "str | None": (str, type(None)),
    }
    for field in fields(value):
        assert isinstance(getattr(value, field.name), kinds.get(field.type, object)), field.name
    if isinstance(value, Block):
        searchable(value)
        for inner in filter(None, (value.call, value.image)):
            assert_well_typed(inner)
    elif isinstance(value, Call):
        assert all(diff.unified() and isinstance(diff.path, str) for diff in value.diffs or ())


def fuzz(home, rounds):
    """Mangle every JSON value in the stores under `home`, and read every part."""
    rng, sources = random.Random(0), History.open().sources
    files = {path: path.read_text() for path in home.rglob("*.json*") if path.suffix != ".zst"}
    files = {
        path: [json.loads(line) for line in (text.splitlines() if path.suffix == ".jsonl" else [text])]
        for path, text in files.items()
    }
    rows = [
        (db, table, db.execute(f"SELECT rowid, data FROM {table}").fetchall())
        for db in (sqlite3.connect(path, isolation_level=None) for path in home.rglob("opencode.db"))
        for table in ("message", "part", "session_message")
        if db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (table,)).fetchone()
    ]
    for _ in range(rounds):
        for path, records in files.items():
            path.write_text("".join(dumps(mangled(record, rng)) + "\n" for record in records))
        for db, table, found in rows:
            changes = [(dumps(mangled(json.loads(data), rng)), rowid) for rowid, data in found]
            db.executemany(f"UPDATE {table} SET data = ? WHERE rowid = ?", changes)
        for source in sources:
            for part in source.scan():
                transcript = Transcript.whole(Thread(source, part.path))
                assert isinstance(transcript.facts, Facts)
                for value in transcript.facts, *transcript.blocks.values():
                    assert_well_typed(value)
    indexed()


@pytest.mark.parametrize("writer", WRITERS)
def test_no_field_of_any_type_breaks_a_parser(writer, home):
    log = tell(writer(home))
    if hasattr(log, "delegate"):
        tell(log.delegate("Look around"))
    if hasattr(log, "fork"):
        tell(log.fork()).undo()
    fuzz(home, 40)
