"""Blocks as rows."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sessionview.demo.script import Script
from sessionview.model import Block, Call, Diff, Hunk, Image
from sessionview.render import diff
from sessionview.render.blocks import Surroundings, layout
from sessionview.render.picture import Picture
from sessionview.render.rows import cells, plain
from tests.core.support import blocks_in

CONTEXT = Surroundings("/home/ada/code/blog", lambda _: Picture(Image()))
AWKWARD = [
    *"\x00\x07\x08\t\n\r\x1b\x7f\x85\x9b\u200b\u200d\u202e\u2028\u0301\ufe0f连🍵 *_`#>|-1.[]()",
    *("\x1b[31m", "\x1b[2J", "\x1b]0;x\x07", "&#27;", "```py\n", "\n\n", "|a|b|\n|-|-|\n", "word ", "x" * 90, "👩‍👩‍👧"),
]
texts = st.lists(st.sampled_from(AWKWARD), max_size=30).map("".join)
hunks = st.builds(
    Hunk, st.just(9), st.just(9), st.lists(st.builds(str.__add__, st.sampled_from(" +-\\"), texts), max_size=5)
)
calls = st.builds(
    Call,
    name=texts,
    action=st.sampled_from(["bash", "read", "edit", "search", "todo", "plan", "question", "agent", "skill", "other"]),
    input=st.dictionaries(texts, texts | st.lists(texts, max_size=2), max_size=2),
    output=st.none() | texts,
    note=texts,
    body=texts,
    status=texts,
    diffs=st.none() | st.lists(st.builds(Diff, texts, st.lists(hunks, max_size=2)), max_size=2),
    items=st.none() | st.lists(st.tuples(st.sampled_from(["heading", "done", "chosen"]), texts), max_size=3),
)


def rows_of(block, fold="open", width=60):
    return [row for piece in layout(block, fold, CONTEXT) for row in piece.rows(width)]


def shown(block, fold="open"):
    return [plain([*row.gutter, *row.body]).rstrip() for row in rows_of(block, fold)]


@pytest.fixture
def last(root):
    return lambda script: blocks_in(script.save(root))[-1]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(["prompt", "reply", "thinking", "tool", "command", "compaction", "notice"]), texts, calls, st.data()
)
def test_no_row_exceeds_its_width_or_holds_a_control_character(kind, text, call, data):
    block = Block("id", kind, 1e9, text, [], call=call if kind in ("tool", "command") else None)
    block.failed, width = data.draw(st.booleans()), data.draw(st.integers(1, 120))
    for fold in "closed", "brief", "open":
        for row in rows_of(block, fold, width):
            assert cells(runs := row.runs(width)) == width
            assert not set(plain(runs)) & set("\x00\x07\x08\t\n\r\x1b\x7f\x85\x9b\u202e\u2028")


def test_markdown(last):
    reply = "# Title\n\n1. one\n   - <b>two</b>\n\n> said\n\n| a | n |\n|---|--:|\n| x | 10 |\n\n```py\nreturn 1\n```"
    block = last(Script().prompt("Hi").reply(reply))
    assert shown(block) == [
        *("Title", "", "1. one", "   • <b>two</b>", "", "│ said", ""),
        *("a   n", "─  ──", "x  10", "", "  return 1"),
    ]
    assert ("return", "keyword") in rows_of(block)[-1].body


def test_a_command_keeps_its_colours_and_nothing_else(last):
    block = last(Script().prompt("Hi").bash("pytest", "\x1b[2J\x1b[32m3 passed\x1b[0m"))
    assert shown(block, "closed") == ["▸ Bash  pytest  ✓ 3 passed"]
    assert shown(block)[1:] == ["  $ pytest", "  3 passed"]
    assert list(rows_of(block)[-1].body) == [("3 passed", "ansi:2")]


def test_a_checklist_and_an_unknown_tool(last):
    todos = [{"content": "Plan", "status": "completed"}, {"content": "Build", "status": "pending"}]
    assert shown(last(Script().prompt("Hi").tool("TodoWrite", {"todos": todos}, "ok")))[1:] == ["  ✓ Plan", "  ○ Build"]
    block = last(Script().prompt("Hi").tool("mcp__db__query", {"table": "users", "limit": 5}, '{"rows":2}'))
    assert shown(block)[0].startswith("▾ db · query  users")
    assert shown(block)[-5:] == ["  limit  5", "", "  {", '    "rows": 2', "  }"]


def test_a_new_file_is_added_lines_and_long_ones_wrap(last):
    assert shown(last(Script().prompt("Hi").write("a.txt", "short\n" + "y" * 60 + "\n"))) == [
        "▾ Write  a.txt  +2",
        "      1 + short",
        "      2 + " + "y" * 50,
        "          " + "y" * 10,
    ]


def test_changed_words_are_emphasised_only_in_lines_that_are_alike():
    lines = diff.lines(Hunk(1, 1, ["-total = price * 2", "-something else", "+total = price * count", "+42"]), "")
    emphasised = [[text for text, roles in line.text if "-word" in roles] for line in lines]
    assert emphasised == [["2"], [], ["count"], []]
