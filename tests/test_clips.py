"""What can be copied of a block."""

import pytest

from sessionview.demo.script import Script
from sessionview.export.clips import clips_of, last_reply
from sessionview.model import Problem
from tests.core.support import blocks_in


@pytest.fixture
def clips(root):
    return lambda script: [tuple(clip) for clip in clips_of(blocks_in(script.save(root))[-1])]


def asked():
    return Script().prompt("Go")


def test_a_reply_offers_itself_and_each_code_block(clips):
    text = "Run:\n\n```sh\nmake\n\tmake test\n```\n\n1. Then\n   ````\n   ```\n   ````\n\n> ~~~py\n> x = 1"
    assert clips(asked().reply(text)) == [
        ("Whole reply", text),
        ("Code 1 sh", "make\n\tmake test"),
        ("Code 2", "```"),
        ("Code 3 py", "x = 1"),
    ]
    assert clips(asked().reply("Only `words`.")) == [("Whole reply", "Only `words`.")]


def test_a_command_offers_itself_and_its_whole_output(clips):
    output = "line\n" * 9000 + "end"
    assert clips(asked().persisted("cat <<E\n\tx\nE", output)) == [("Command", "cat <<E\n\tx\nE"), ("Output", output)]
    assert clips(asked().command("!ls", "a.py")) == [("Command", "ls"), ("Output", "a.py")]


def test_calls_on_files_offer_diff_content_and_path(clips):
    path = ("Path", "/home/ada/code/blog/a.py")
    diff, written, last = clips(asked().write("a.py", "x = 1\n"))
    assert (diff[0], diff[1].endswith("+x = 1\n"), written, last) == (
        "Diff",
        True,
        ("Written content", "x = 1\n"),
        path,
    )
    assert [label for label, _ in clips(asked().edit("a.py", "x = 1\n", "x = 2\n"))] == ["Diff", "New text", "Path"]
    assert clips(asked().read("a.py", "if x:\n\n\tpass")) == [("Content", "if x:\n\n\tpass"), path]


def test_the_last_reply_is_neither_a_command_nor_rewound(root):
    script = asked().reply("First").reply("Kept")
    kept = script.tip
    script.prompt("Undo").reply("Undone").tip = kept
    assert last_reply(blocks_in(script.prompt("Bye").command("/exit", "Goodbye").save(root))) == "Kept"
    with pytest.raises(Problem, match="no reply"):
        last_reply(blocks_in(asked().save(root)))
