"""The subcommands as a script or a shell sees them."""

import os
import shutil
import subprocess
import sys

import pytest

from sessionview import __version__, config
from sessionview.demo.log import START
from sessionview.demo.script import Script
from tests.agents.writers import Pi, tell
from tests.core.support import DAY, execute, json_lines
from tests.terminal import SESSIONVIEW

ID = "0123abcd-0000-4000-a000-000000000001"


@pytest.fixture
def small(root):
    script = Script(id=ID).prompt("Fix the slug").think("Hm").edit("a.py", "old\n", "new\n").prompt("Thanks")
    for record in script.records:
        record["message"].pop("usage", None)
    usage = {"input_tokens": 1000, "output_tokens": 2000, "cache_read_input_tokens": 3000}
    return script.reply("Slug fixed", **usage, cache_creation_input_tokens=4000).save(root)


TOKENS = {"input": 1000, "output": 2000, "cache_read": 3000, "cache_write": 4000}


def titles(outcome):
    return [row["title"] for row in outcome.rows]


def test_list_gives_the_documented_fields(small):
    (row,) = json_lines(execute("list", "--json").stdout)
    expected = {"id": ID, "agent": "claude", "title": "Fix the slug", "cwd": "/home/ada/code/blog", "path": str(small)}
    expected |= {"started": "2026-03-02T09:00:00.000Z", "prompts": 2, "tokens": TOKENS, "cost_usd": 0.0646}
    assert {key: row[key] for key in expected} == expected
    assert row["updated"] == json_lines(small.read_text())[-1]["timestamp"]


def test_search_gives_the_documented_fields_and_starts_with_prompts(small, cli):
    (row,) = cli("search", "slug", "--json").rows
    assert [row[key] for key in ("id", "kind", "time", "snippet")] == [
        *(ID, "prompt", "2026-03-02T09:00:00.000Z", "Fix the slug")
    ]
    assert [row["kind"] for row in cli("search", "--in", "all", "slug", "--json").rows] == ["reply", "prompt"]
    assert [row["kind"] for row in cli("search", "--in=all", "--limit", 1, "slug", "--json").rows] == ["reply"]
    assert cli("search", "absent") == cli("search", "absent", "--json") == (1, "", "")


def test_show_gives_the_documented_fields(root, story, cli):
    path = story.save(root)
    (shown,) = cli("show", story.id[:4].upper(), "--format", "json").rows
    assert [shown["session"]] == cli("list", "--json").rows
    assert cli("show", path, "--format", "json").rows == [shown]
    kinds = {"prompt", "reply", "thinking", "tool", "command", "compaction", "image"}
    assert {block["kind"] for block in shown["blocks"]} == kinds
    assert all({"kind", "text", "time", "abandoned"} <= block.keys() for block in shown["blocks"])
    (block,) = (block for block in shown["blocks"] if block["text"] == "rm -r tests")
    assert [block[key] for key in ("name", "input", "output", "failed", "diff", "abandoned")] == [
        *("Bash", {"command": "rm -r tests"}, "Exit code 1\nPermission denied", True, None, True)
    ]


def test_stats_gives_the_documented_fields(small, cli):
    (row,) = cli("stats", "--json").rows
    assert [row[key] for key in ("sessions", "tokens", "cost_usd", "unpriced_models", "tools")] == [
        *(1, TOKENS, 0.0646, [], {"Edit": 1})
    ]
    assert "estimate" in cli("stats").out.lower()


def test_list_is_newest_first_and_takes_a_query_and_a_limit(root, cli):
    for day, name in enumerate(["red apple", "red rose", "blue sky"]):
        Script(start=START + day * DAY, automated=day == 1).prompt(name).save(root)
    assert titles(cli("list", "--json")) == ["blue sky", "red rose", "red apple"]
    assert titles(cli("list", "red", "--json", "--limit", 1)) == ["red rose"]
    assert cli("list", "absent") == (0, "", "")


@pytest.mark.parametrize("word", ["list", "--force", "-x"])
def test_any_word_can_be_searched_for(root, cli, word):
    Script().prompt(f"try {word}").save(root)
    assert len(cli("search", "--json", "--", word).rows) == 1


def test_a_phrase_that_starts_with_a_dash_can_be_searched_for(root, cli):
    Script().prompt("git push --force now").save(root)
    assert len(cli("search", "push", "--json", "--", "--force").rows) == 1


@pytest.mark.parametrize("command", ["list", "stats", "stats --json", "archive"])
def test_no_history_is_no_error(cli, root, command):
    assert (cli(*command.split()).code, root.exists()) == (0, False)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("show ffff", "no session or file named 'ffff'"),
        ("show 0123", "starts 2 session ids"),
        ("show", "required"),
        ("show .", "is a folder"),
        ("show /dev/null", "not a regular file"),
        ("show 0123abcd --format pdf", "invalid choice"),
        ("show 0123abcd --turn 9", "no turn 9"),
        ("show 0123abcd -o missing/x.md", "missing"),
        ("search", "needs a word"),
        ("search x --limit 0", "--limit"),
        ("search x --in everywhere", "invalid choice"),
        ("list since:never", "'never'"),
        ("stats is:odd", "'odd'"),
        ("list --root nowhere", "--root nowhere: no such folder"),
        ("list --nonsense", "--nonsense"),
        ("lsit", "'lsit'"),
        ("resume ffff", "'ffff'"),
        ("archive --remove", "needs the ids"),
        ("archive --on --off", "--off goes alone"),
        ("archive 0123abcd --remove", "does not hold"),
        ("", "needs a full-screen terminal"),
    ],
)
def test_an_error_is_one_line_and_exit_2(small, root, cli, line, said):
    Script(id="0123" + Script().id[4:]).prompt("another").save(root)
    assert said in cli(*line.split()).complaint


def test_running_out_of_memory_is_one_line(small, cli, monkeypatch):
    monkeypatch.setattr("sessionview.cli.commands.show.document", lambda *_: bytearray(1 << 62))
    assert "out of memory" in cli("show", ID).complaint


def test_the_version_and_the_help_exit_0():
    assert (done := execute("--version")).stdout == f"sessionview {__version__}\n" and done.returncode == 0
    assert "--limit" in (done := execute("search", "--help")).stdout and done.returncode == 0


@pytest.mark.parametrize("command", ["list", "search x", "search x --in all --json", "stats", f"show {ID}"])
def test_output_to_a_pipe_is_plain_whatever_the_transcript_holds(root, cli, command):
    nasty = "x\x1b[2J\x1b]0;t\x07\x9b\u202e\r"
    Script(f"/a/{nasty}", id=ID, branch=nasty, model=nasty).prompt(nasty).tool(nasty, {"a": nasty}, nasty).save(root)
    code, out, _ = cli(*command.split())
    assert (code, "x" in out, set(out) & set("\x1b\x07\x9b\u202e\r")) == (0, True, set())


@pytest.mark.parametrize("command", ["list", "search slug --json", f"show {ID}", "--help"])
def test_a_closed_pipe_is_quiet(small, command):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        done = execute(*command.split(), capture_output=False, stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("line", "code", "errors"),
    [("list >&-", 0, 0), ("list <&- 2>&-", 0, 0), ("show ffff 2>&-", 2, 0), ("list >/dev/full", 2, 1)],
)
def test_closed_and_full_streams_give_no_traceback(small, line, code, errors):
    done = subprocess.run(["sh", "-c", f'"$0" {line}', SESSIONVIEW], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr.count("\n"), "sessionview" in done.stdout) == (code, errors, False)


def test_json_is_utf8_in_any_locale(root):
    Script().prompt("连接 é").save(root)
    done = execute("list", "--json", env=os.environ | {"PYTHONIOENCODING": "latin-1"})
    assert json_lines(done.stdout)[0]["title"] == "连接 é"


def test_roots_replace_the_defaults_and_may_be_a_config_folder_or_its_projects(small, home, cli, monkeypatch):
    for day, name in enumerate(["one", "two", "three"], 1):
        Script(start=START + day * DAY).prompt(name).save(home / name)
    shutil.move(home / "two/projects", home / "backup")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "three"))
    assert titles(cli("list", "--json")) == ["three"]
    assert titles(cli("--root", "one", "list", "--json")) == ["one"]
    assert titles(cli("list", "--json", "--root", "one/projects", "--root=backup", "--root", "one")) == ["two", "one"]
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "")
    assert titles(cli("list", "--json")) == ["Fix the slug"]


def test_roots_in_the_settings_add_to_the_default(small, home, cli, settings):
    Script(start=START + DAY).prompt("work").save(home / "work")
    settings('\ufeffroots = ["~/work", "~/not-yet", "~/.claude"]\r\n')
    assert titles(cli("list", "--json")) == ["work", "Fix the slug"]


def test_a_config_folder_of_an_unknown_user_is_an_empty_history(cli, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "~no-such-user/claude")
    assert cli("list") == (0, "", "")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("theme = ", "Invalid value"),
        ("colour = 1", "unknown setting 'colour'"),
        ("theme = 1", "theme must be"),
        ('roots = "~/a"', "roots must be"),
        ('roots = ["relative"]', "roots must be"),
        ('roots = ["~no-such-user/a"]', "roots must be"),
        ('roots = ["/a\\u0000"]', "roots must be"),
        ('archive = "yes"', "archive must be"),
        ('resume = "claude"', "[resume] takes"),
        ('[resume]\nclaude = ""', "[resume] takes"),
        ('[resume]\nclaude = ["a\\u0000"]', "[resume] takes"),
        ('[resume]\nclaude = "a \'b"', "quotation"),
        ("[prices.m]\ninput = 1", "needs numbers"),
        ("[prices.m]\ninput = 1\noutput = -1", "needs numbers"),
        ("[prices.m]\ninput = 1\noutput = inf", "needs numbers"),
    ],
)
def test_a_mistake_in_the_settings_names_the_file_and_the_mistake(cli, settings, text, said):
    settings(text)
    complaint = cli("list").complaint
    assert str(config.settings_file()) in complaint and said in complaint


def test_the_demo_needs_no_history_and_leaves_nothing_behind(home, cli):
    before = sorted(home.rglob("*"))
    assert len(cli("list", "--demo", "--json").rows) > 5
    assert sorted(home.rglob("*")) == before


def test_archiving_says_why_another_agents_session_cannot_be_kept(small, home, cli):
    tell(Pi(home))
    (other,) = cli("list", "agent:pi", "--json").rows
    complaint = cli("archive", ID, other["id"]).complaint
    assert other["id"] in complaint and "from pi" in complaint and "only Claude Code" in complaint
    assert not list(config.data_folder().rglob("*.jsonl"))


def test_no_subcommand_imports_textual_or_changes_the_history(small, root):
    lines = ["list", "search slug --in all", "stats", f"resume {ID} --print", "archive"]
    lines += [f"show {ID} --format {format}" for format in ("text", "markdown", "html", "json")]
    code = f"import sys, sessionview.cli as c; print([c.run(x.split()) for x in {lines}], 'textual' in sys.modules)"
    before = {path: path.stat().st_mtime_ns for path in root.rglob("*")}
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)
    assert done.stdout.endswith(f"{[0] * len(lines)} False\n")
    assert {path: path.stat().st_mtime_ns for path in root.rglob("*")} == before
