"""Faults that other viewers have had, and that no other test here would show."""

import resource
import sqlite3
import subprocess
import sys

from sessionview.demo.log import START
from sessionview.demo.script import Script
from sessionview.index import refresh
from sessionview.render import syntax
from sessionview.sources.lines import LINE_LIMIT
from tests.conftest import indexed
from tests.core.support import execute, lines_of, saved_as

COLOUR_TRAPS = r"""
from sessionview.render import syntax

for language in syntax._NAMES:
    for lines in (["<script>", "a" * 30_000], ['"' + "\\" * 60], ["'" + "\\" * 60], ["<script>", *["a" * 390] * 10]):
        assert ["".join(text for text, _ in line) for line in syntax.colour(lines, language)] == lines
"""


def fill(root, count):
    return [Script(start=START + number).prompt(f"needle {number}").save(root) for number in range(count)]


def test_only_listed_lexers_are_used_and_long_text_stays_plain():
    assert [syntax.language_of(name) for name in ("a/b.py", "sh", "notes.adl", "")] == ["python", "bash", "", ""]
    long = "x = 1; " * syntax.LONGEST_LINE
    short, plain = syntax.colour(["x = 1", long], "python")
    assert (len(short) > 1, plain) == (True, [(long, "")])
    assert set(map(len, syntax.colour(["x = 1"] * syntax.LONGEST_TEXT, "python"))) == {1}


def test_no_lexer_hangs_on_the_known_traps():
    subprocess.run([sys.executable, "-c", COLOUR_TRAPS], check=True, timeout=60)


def test_a_line_over_the_limit_is_passed_under_a_cap_on_memory(root):
    script = Script().prompt("before").reply("after")
    first, last = lines_of(script)
    path = saved_as(
        script, root, first + b'{"type":"user","message":{"content":"' + b"x" * LINE_LIMIT + b'"}}\n' + last
    )
    done = execute("show", script.id, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (300 << 20,) * 2))
    path.unlink()
    assert (done.returncode, done.stderr) == (0, "")
    assert all(text in done.stdout for text in ("before", "is not shown", "after"))


def test_the_output_of_a_typed_command_and_of_a_subagent_stays_out_of_the_cache(root):
    script = Script().command("!env", "TOKEN=hunter2").prompt("go").persisted("cat log", "hunter3\n" * 900)
    script.report(script.agent("Review", "Look").bash("env", "hunter4"), "Fine.").save(root)
    assert b"hunter" not in indexed().index.path.read_bytes()


def test_deleted_text_leaves_the_cache_whatever_sqlite_was_built_with(root, monkeypatch):
    """Debian's build wipes what is deleted. SQLite's own default does not."""

    def connect(*arguments, real=sqlite3.connect, **options):
        db = real(*arguments, **options)
        db.execute("PRAGMA secure_delete = OFF")
        return db

    monkeypatch.setattr(sqlite3, "connect", connect)
    fill(root, 12)
    path = Script().prompt("go").reply("a secret " * 5).save(root)
    indexed()
    path.unlink()
    assert b"a secret" not in indexed().index.path.read_bytes()


def test_a_cache_deleted_in_mid_refresh_gives_the_whole_list(root, cli, monkeypatch):
    fill(root, 5)
    index, real = indexed().index, refresh.batches_of

    def deleting(*arguments, **options):
        monkeypatch.setattr(refresh, "batches_of", real)
        index.discard()
        return real(*arguments, **options)

    monkeypatch.setattr(refresh, "batches_of", deleting)
    assert len(cli("list", "--json").rows) == 5
