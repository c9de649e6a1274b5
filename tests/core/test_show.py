"""Parts of a session, and what each way out of `show` holds."""

import json
import os
import re
import subprocess
import sys

import pytest

from sessionview.demo.script import Script
from tests.secret_forms import MIXED


@pytest.fixture
def show(root, cli):
    def run(script, *arguments):
        script.save(root)
        return cli("show", script.id, *arguments)

    return run


def six_turns():
    script = Script().title("Counting").command("/model opus", "Set model")
    for number in range(1, 7):
        script.prompt(f"question {number}").reply(f"answer {number}")
        if number == 4:
            kept = script.tip
            script.prompt("question undone").reply("answer undone").tip = kept
    return script


def questions(outcome):
    return " ".join(re.findall(r"question (\w+)", outcome.out))


def hit(cli, word):
    (found,) = cli("search", word, "--in", "all", "--json").rows
    return found["block"]


@pytest.mark.parametrize(
    ("arguments", "asked"),
    [
        ("--turn 5", "5"),
        ("--turn -1", "6"),
        ("--turn 4-6", "4 5 6"),
        ("--turn 5-", "5 6"),
        ("--turn=-2-", "5 6"),
        ("--turn 5 --turn 4 --turn 4-5", "4 5"),
        ("--turn 1,3-4", "1 3 4"),
        ("--turn 4-5 --keep-rewound", "4 undone 5"),
    ],
)
def test_turns_are_counted_on_the_live_branch(show, arguments, asked):
    assert questions(show(six_turns(), *arguments.split())) == asked


@pytest.mark.parametrize(
    ("turn", "said"),
    [("0", "has 6 turns"), ("7", "no turn 7"), ("-7", "no turn -7"), ("5-9", "no turn 9"), ("5-4", "ends before")]
    + [(text, "not a turn") for text in ("x", "1,", "1 2", "9" * 50)],
)
def test_a_wrong_turn_is_an_error(show, turn, said):
    assert said in show(six_turns(), "--turn", turn).complaint


def test_a_part_says_which_it_is_and_json_numbers_its_blocks(show):
    assert "Turns 1, 3-4 of 6" in show(six_turns(), "--turn", "1,3,4", "--format", "markdown").out
    (data,) = show(six_turns(), "--format", "json").rows
    assert [block["turn"] for block in data["blocks"]] == [1, 1, 1, 2, 2, 3, 3, 4, 4, None, None, 5, 5, 6, 6]


def test_what_is_shared_is_masked_and_leaves_out_rewound_turns(show, home):
    script = six_turns().reply(f"password: {MIXED}")
    for name in "a.txt", "a.md", "a.html", "a.log":
        assert show(script, "-o", name) == (0, "", "Masked 1 credential; --keep-secrets keeps them.\n")
        text = (home / name).read_text()
        assert (MIXED in text, "undone" in text, "answer 6" in text) == (False, False, True)
    assert "--force replaces it" in show(script, "-o", "a.md").complaint
    assert show(script, "-o", "a.html", "--force", "--keep-secrets", "--keep-rewound", "--format", "text") == (
        0,
        "",
        "",
    )
    assert (home / "a.html").read_text() == show(script).out


def test_json_and_standard_output_are_exact(show, home):
    script = six_turns().reply(f"password: {MIXED}")
    show(script, "-o", "a.json")
    for text in show(script).out, show(script, "-o", "-").out, (home / "a.json").read_text():
        assert (MIXED in text, "undone" in text) == (True, True)


@pytest.mark.parametrize("format", ["text", "markdown", "html", "json"])
def test_no_tools_leaves_out_what_commands_printed(show, format):
    script = Script().prompt("Hi").command("!cat notes", "printed-by-shell").command("/cost", "printed-by-command")
    script.bash("ls", "printed-by-tool").reply("Done")
    assert len(set(re.findall(r"printed-by-\w+", show(script, "--format", format).out))) == 3
    out = show(script, "--format", format, "--no-tools").out
    assert ("printed-by" in out, "cat notes" in out) == (False, True)


def long_story():
    script = Script().title("Long").prompt("First").reply("far-before").prompt("Build it")
    for number in range(6):
        script.bash(f"step {number}", f"output {number}\n" * 500)
    script.persisted("make needle", "start\n" + "noise\n" * 50_000 + "linker exploded").reply("next-to-it")
    script.write("big.py", "x = 1\n" * 5000).reply("far-after").prompt("Review")
    helper = script.agent("Review", "Read the change").bash("grep haystack", "straw").reply("inner-reply")
    return script.report(helper, "Fine.")


@pytest.mark.parametrize("format", ["text", "markdown", "json"])
def test_around_is_a_few_kilobytes_and_states_its_cuts(show, cli, format):
    script = long_story()
    show(script, "--turn", "1")
    out = show(script, "--around", hit(cli, "needle"), "--format", format).out
    present = ["Build it", "step 4", "step 5", "make needle", "start", "linker exploded", "next-to-it", "big.py"]
    assert [words for words in present if words not in out] == []
    assert [words for words in ("far-before", "step 3", "far-after") if words in out] == []
    assert re.search(r"49,\d\d\d lines, [\d,]+ characters cut", out)
    assert len(out) < 9000
    assert show(script, "--around", hit(cli, "needle"), "--format", format, "--uncut").out.count("noise") == 50_000


def test_around_reaches_into_subagents_and_rewound_turns(show, cli):
    script = long_story()
    assert "no block 'nope'" in show(script, "--around", "nope").complaint
    out = show(script, "--around", hit(cli, "haystack")).out
    assert re.search(r"Turn 3 of 3 · subagent \w+ · around block.*Read the change.*straw.*inner-reply", out, re.S)
    script = six_turns()
    blocks = show(script, "--format", "json").rows[0]["blocks"]
    undone = next(block["id"] for block in blocks if block["text"] == "answer undone")
    assert "answer undone" in show(script, "--around", undone, "--format", "markdown").out


def test_json_has_subagents_in_a_field_of_their_own(show):
    script = long_story()
    (data,) = show(script, "--format", "json").rows
    (subagent,) = data["subagents"]
    launcher = next(block for block in data["blocks"] if block.get("name") == "Agent")
    assert (subagent["started_by"], subagent["parent"]) == (launcher["id"], None)
    assert [(block["text"], block["turn"]) for block in subagent["blocks"][:2]] == [
        ("Read the change", 3),
        ("grep haystack", 3),
    ]
    assert "haystack" not in json.dumps(data["blocks"])
    assert show(script, "--format", "json", "--turn", "1-2").rows[0]["subagents"] == []


def test_a_patch_applies_and_covers_the_chosen_turns(show, home):
    project = home / "project"
    project.mkdir()
    (project / "a.py").write_text("one\n")
    script = Script(str(project)).prompt("First").edit("a.py", "one\n", "two\n")
    script.prompt("Second").write("b.env", f"PASSWORD={MIXED}\n").prompt("Third").reply("Done")
    assert "b.env" not in show(script, "--format", "patch", "--turn", "1").out
    assert "a.py" not in show(script, "--format", "patch", "--turn", "2-").out
    assert "consecutive" in show(script, "--format", "patch", "--turn", "1,3").complaint
    assert "seems to hold 1 credential" in show(script, "-o", "all.patch").err
    subprocess.run(["git", "apply", home / "all.patch"], cwd=project, check=True)
    assert [(project / name).read_text() for name in ("a.py", "b.env")] == ["two\n", f"PASSWORD={MIXED}\n"]


def test_colour_is_for_a_terminal_unless_it_is_asked_for(show, monkeypatch):
    script = Script().prompt("word " * 40).bash("pytest", "\x1b[31m1 failed\x1b[0m")

    def widest(out):
        return max(map(len, re.sub(r"\x1b\[[\d;]*m", "", out).split("\n")))

    monkeypatch.setenv("FZF_PREVIEW_COLUMNS", "50")
    assert "\x1b" not in show(script).out
    preview = show(script, "--color", "always").out
    assert ("m1 failed" in preview, widest(preview)) == (True, 50)
    monkeypatch.setattr(os, "get_terminal_size", lambda _: os.terminal_size((60, 20)))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setattr(sys.stdout, "fileno", lambda: 1)
    assert ("m1 failed" in show(script).out, widest(show(script).out)) == (True, 60)
    assert "\x1b" not in show(script, "--color", "never").out
