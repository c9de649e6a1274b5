"""With no title given, a session is named by the first thing that states a task."""

import pytest

from sessionview.demo.script import Script
from sessionview.sources import titles
from tests.core.support import only_session

PLAN = "Implement the following plan:\n\n"


@pytest.mark.parametrize(
    ("said", "title"),
    [
        (["/clear", "/audit the totals"], "/audit the totals"),
        (["/model opus", "/release", "Now tag it"], "/release"),
        (["9", "q", "ok, keep going!", "ls", "Mend the feed"], "Mend the feed"),
        (["!ls -l", "Mend the feed"], "Mend the feed"),
        (["hello", "9"], "hello"),
        (["9"], "The first reply"),
        (["修复登录问题", "Mend the feed"], "修复登录问题"),
        ([PLAN + "# Plan: Add `gift` wrapping\n\n## Context\nAsked for."], "Add gift wrapping"),
        ([PLAN + "# Plan\n\n## Context\nGifts arrive bare.\n\n## Steps"], "Gifts arrive bare."),
        ([PLAN + "# Planets page"], "Planets page"),
    ],
)
def test_the_first_task_is_the_title(root, said, title):
    script = Script()
    for text in said:
        if text.startswith(("/clear", "/model", "!")):
            script.command(text)
        elif text.startswith("/"):
            script.skill(text).reply("The **first** reply")
        else:
            script.prompt(text).reply("The **first** reply")
    script.save(root)
    assert only_session().title == title
    assert not only_session().trivial


def test_a_rewound_prompt_is_no_title(root):
    script = Script().prompt("Break the feed").reply("Broken.")
    script.tip = None
    script.prompt("Mend the feed").save(root)
    assert only_session().title == "Mend the feed"


@pytest.mark.parametrize(("line", "trivial"), [("/clear", True), ("/new-builtin", True), ("!make", False)])
def test_a_session_of_one_built_in_command_is_trivial(root, line, trivial):
    Script().command(line).save(root)
    assert only_session().trivial == trivial


def test_a_name_that_the_user_gave_stays_as_typed(root):
    Script().prompt("Go on").title("`mine`", custom=True).save(root)
    assert only_session().title == "`mine`"


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("## Fix **the** `feed`\n\n- *now*\n> please", "Fix the feed now please"),
        ("see [the `log`](https://a.example/b) and <https://a.example>", "see the log and https://a.example"),
        ("[Image #1] why\n```sh\nls\n```", "why ls"),
        ("rm **/*.pyc in __init__.py or a_b_c, 2 * 3 * 4, f[0](x), #12", None),
    ],
)
def test_markdown_goes_and_code_stays(markdown, text):
    assert titles.plain(markdown) == (text or markdown)
