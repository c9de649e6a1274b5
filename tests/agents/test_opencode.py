import json
import os
import sqlite3
import subprocess
import sys

import pytest

from sessionview.transcript import Transcript
from tests.agents.checks import assert_as_if_cold, catch_up, hits, opened, texts
from tests.agents.writers import Opencode, Opencode2, dumps, tell, text
from tests.conftest import indexed

WRITER = """
import sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.execute("UPDATE session SET title = 'Committed'")
db.execute("BEGIN IMMEDIATE")
db.execute("UPDATE session SET title = 'Not yet'")
print(flush=True)
sys.stdin.read()
"""


def contents(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}


def following(log):
    history, session, _ = opened(log)
    return catch_up(Transcript(history.main_thread(session)))


def test_reading_leaves_no_trace_with_a_writer_without_one_and_after_its_crash(home):
    log = tell(Opencode(home))
    log.close()

    def title():
        before = contents(log.path.parent)
        history, session, blocks = opened(log)
        assert blocks and hits(history, "linter") and contents(log.path.parent) == before
        return session.title

    assert title() == "Why is the total wrong?" and list(contents(log.path.parent)) == ["opencode.db"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", WRITER, log.path], **pipes) as writer:
        writer.stdout.readline()
        assert title() == "Committed"
        writer.kill()
    assert title() == "Committed"


def test_the_writer_may_leave_just_as_the_database_is_opened(home, monkeypatch):
    log, connect = tell(Opencode(home)), sqlite3.connect
    thread = following(log).thread
    monkeypatch.setattr(sqlite3, "connect", lambda *given, **options: log.close() or connect(*given, **options))
    assert len(Transcript.whole(thread).blocks) == 6


def test_an_idle_database_is_not_opened_again(home, monkeypatch):
    log = tell(Opencode(home))
    for path in log.path.parent.iterdir():
        os.utime(path, (1e9, 1e9))
    transcript = following(log)
    with monkeypatch.context() as patched:
        patched.setattr(sqlite3, "connect", None)
        assert len(transcript.thread.source.scan()) == 1 and transcript.advance(1) is None
    log.prompt("More")
    assert transcript.advance(1 << 18)


def test_only_the_tables_of_conversations_are_read(home, monkeypatch):
    log, read, connect = tell(Opencode(home)), set(), sqlite3.connect
    tell(tell(Opencode2(home)).fork())

    def watched(address, *arguments, **options):
        db = connect(address, *arguments, **options)
        if "opencode.db" in str(address):
            db.set_authorizer(lambda action, table, *_: (action == sqlite3.SQLITE_READ and read.add(table)) or 0)
        return db

    monkeypatch.setattr(sqlite3, "connect", watched)
    assert hits(opened(log)[0], "linter")
    assert read == {"sqlite_master", "session", "message", "part", "session_v2", "session_message"}


def test_a_reply_grows_in_place_and_behind_a_queued_prompt(home):
    log = tell(Opencode(home))
    log.message("assistant", text("So"))
    transcript, running = following(log), log.last
    update = "UPDATE part SET data = ?, time_updated = time_updated + 1 WHERE message_id = ?"
    log.db.execute(update, (dumps(text("So far")[0]), running))
    update = transcript.reader.read(1 << 18)
    assert not update.reset and update.blocks[-1].text == "So far" and update.facts.busy
    log.prompt("Queued")
    catch_up(transcript)
    log.part(running, text("And more")[0])
    assert_as_if_cold(catch_up(transcript))
    assert [block.text for block in transcript.blocks.values()][-2:] == ["And more", "Queued"]


@pytest.mark.parametrize("writer", [Opencode, Opencode2])
def test_undo_redo_and_deletion(writer, home):
    log = tell(writer(home))
    log.prompt("A mistake")
    transcript = following(log)
    for change, undone in (log.undo, ["A mistake"]), (lambda: log.set("revert", None), []):
        change()
        assert texts(catch_up(transcript).blocks.values(), "prompt", abandoned=True) == undone
    log.db.execute(f"DELETE FROM {log.messages} WHERE id = ?", (log.last,))
    log.prompt("Better")
    assert texts(catch_up(transcript).blocks.values(), "prompt")[1:] == ["Better"]
    log.db.execute(f"DELETE FROM {log.sessions}")
    assert not indexed().sessions
    with pytest.raises(FileNotFoundError):
        transcript.advance(1)


def test_another_sessions_writes_are_no_news(home):
    transcript = following(tell(Opencode(home)))
    tell(Opencode(home))
    assert transcript.advance(1) is None


def test_parts_in_their_own_table_replace_a_messages_content(home):
    log = tell(Opencode2(home))
    log.db.execute("CREATE TABLE session_part (message_id, session_id, ordinal, time_updated, data)")
    log.insert("session_part", log.last, log.id, 0, 1, dumps(text("From the table")[0]))
    assert texts(opened(log)[2], "reply") == ["From the table"]


def test_damaged_rows_are_noted(home):
    log = tell(Opencode(home))
    log.insert("part", "prt_z", log.last, None, b"\xff{")
    log.insert("part", "prt_zz", log.last, None, json.dumps(text("half \ud83d")[0]))
    log.insert("message", "msg_z", log.id, "never", None, None)
    blocks = opened(log)[2]
    assert len(texts(blocks, "notice")) == 2 and texts(blocks, "reply") == ["Fixed the total.", "half \ufffd"]


def test_a_named_database(home, monkeypatch):
    log = tell(Opencode(home))
    log.close()
    monkeypatch.setenv("OPENCODE_DB", str(log.path.rename(home / "mine.db")))
    assert opened(log)[1].path == f"{home}/mine.db#{log.id}"


def test_a_session_that_is_deleted_after_a_completed_migration_is_gone(home):
    old = tell(Opencode(home))
    new = tell(Opencode2(home))
    new.db.execute("CREATE TABLE kv (key, value, time_created, time_updated)")
    new.insert("kv", "migration.v1-v2", dumps({"phase": "sessions"}), new.created, new.created)
    assert {session.id for session in indexed().sessions.values()} == {old.id, new.id}
    new.db.execute("UPDATE kv SET value = ?", (dumps({"phase": "completed"}),))
    written_later_by_the_old_version = tell(Opencode(home))
    history = indexed()
    assert {session.id for session in history.sessions.values()} == {new.id, written_later_by_the_old_version.id}
