"""`sessionview log`."""

import time
from datetime import date, timedelta

from markdown_it import MarkdownIt

from sessionview.demo.log import START
from sessionview.demo.script import Script
from tests.conftest import indexed
from tests.core.support import DAY

MARCH = "since:2026-03-01"
PULL = "https://github.com/ada/blog/pull/7"


def two_days():
    script = Script(id="5e551011-0000-4000-a000-000000000001", branch="slugs").title("Accented slugs")
    script.prompt("Why is the slug wrong?").edit("src/slug.py", "a\n", "b\nc\n").write("/tmp/notes.md", "x\n")
    script.reply("Fixed.").wait(DAY).prompt("Ship it").bash("git commit -am Slugs", "[slugs abc1234] Mend slugs")
    return script.bash("gh pr create --fill", PULL).reply("Shipped.")


def test_markdown_is_by_day_and_project_with_each_days_own_work(root, cli):
    two_days().save(root)
    Script("/srv/shop", start=START + DAY + 3600).prompt("Raise the prices").reply("Done.").save(root)
    assert cli("log", MARCH).out.partition("### shop")[0] == (
        "## Monday 2 March 2026\n\n### blog\n\n"
        "- **Accented slugs** (`5e551011` on `slugs`)\n"
        "  - Why is the slug wrong?\n"
        "  - Files: `src/slug.py`\n\n"
        "## Tuesday 3 March 2026\n\n### blog\n\n"
        "- **Accented slugs** (`5e551011` on `slugs`)\n"
        "  - Ship it\n"
        "  - Commit `abc1234`: Mend slugs\n"
        f"  - Pull request: {PULL}\n\n"
    )
    assert "slug" not in cli("log", MARCH, "project:shop").out
    assert "wrong" not in cli("log", "since:2026-03-03").out
    assert "Ship" not in cli("log", "until:2026-03-02").out


def test_json_has_an_object_for_each_session_and_day(root, cli):
    two_days().save(root)
    first, second = cli("log", "5e551011", "--json").rows
    assert [prompt["text"] for prompt in first["prompts"]] == ["Why is the slug wrong?"]
    assert first["files"][0] == {
        "path": "/home/ada/code/blog/src/slug.py",
        "name": "src/slug.py",
        "added": 2,
        "removed": 1,
    }
    assert (second["day"], second["pull_requests"]) == ("2026-03-03", [PULL])
    assert second["commits"] == [{"hash": "abc1234", "subject": "Mend slugs"}]


def test_it_covers_the_last_seven_days_unless_told_otherwise(root, cli):
    for age in 1, 6, 9:
        Script(start=time.time() - age * DAY).prompt(f"Work of {age} days ago").reply("Done.").save(root)
    assert [row["title"] for row in cli("log", "--json").rows] == ["Work of 6 days ago", "Work of 1 days ago"]
    weekday = f"{date.today() - timedelta(2):%A}"
    assert len(cli("log", "--json", f"since:{weekday}").rows) == 1
    assert cli("log", "project:nowhere").out.startswith("No session that matches was active since")


def test_days_are_local(root, cli, zone):
    Script(start=START + 14 * 3600).prompt("Late at night").reply("Done.").save(root)
    zone("JST-9")
    assert [row["day"] for row in cli("log", MARCH, "--json").rows] == ["2026-03-03"]


def test_copied_rewound_and_hidden_work_is_left_out(root, cli):
    script = two_days()
    kept = script.tip
    script.prompt("Oops").reply("Undone.")
    script.tip = kept
    script.prompt("Thanks for that").reply("Welcome.").save(root)
    script.fork().prompt("Another way").reply("Done.").save(root)
    Script(id="0000dead-0000-4000-a000-000000000001").prompt("A private matter").reply("Done.").save(root)
    history = indexed()
    history.hide(history.find("0000dead"))
    text = cli("log", MARCH).out
    assert [text.count(words) for words in ("Ship it", "abc1234", "Another way", "Oops", "private")] == [1, 1, 1, 0, 0]


def test_a_command_that_asks_for_work_counts_as_a_prompt(root, cli):
    Script().command("/model opus").command("/review 12").reply("Fine.").save(root)
    (row,) = cli("log", MARCH, "--json").rows
    assert [prompt["text"] for prompt in row["prompts"]] == ["/review 12"]


def test_transcript_text_stays_text(root, cli):
    odd = "<script>x</script> [a](javascript:b) *c\n# d \x1b[2J"
    script = Script("/srv/<b>", branch="`x`<i>").title(odd).prompt("<img src=x> | `open").write("a`<u>.py", "x\n")
    script.bash("git commit -am x", "[main abc1234] ![e](http://f/g.png) <hr>").save(root)
    text = cli("log", MARCH).out
    tokens = [child for token in MarkdownIt().parse(text) for child in [token, *(token.children or ())]]
    assert not {"html_inline", "html_block", "link_open", "image", "em_open"} & {token.type for token in tokens}
    assert "\x1b" not in text and "img src=x" in text


def test_credentials_are_masked_unless_asked_for(root, cli):
    token = "ghp_" + "a1B2" * 9
    script = Script().prompt(f"Deploy with {token}").prompt("Use DB_PASSWORD=tr0ub4dor&3")
    script.prompt("Is tr0ub4dor&3 still right?").save(root)
    masked = cli("log", MARCH)
    assert token not in masked.out and "tr0ub4dor" not in masked.out
    assert "--keep-secrets" in masked.err
    assert token in cli("log", MARCH, "--keep-secrets").out
