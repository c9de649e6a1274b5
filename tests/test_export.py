import base64
import hashlib
import json
import os
import re
import subprocess
import sys
from contextlib import closing
from html.parser import HTMLParser
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sessionview.demo.screenshot import screenshot
from sessionview.demo.script import Script
from sessionview.export import prose
from sessionview.export.data import dumps, session_json
from sessionview.export.documents import document
from sessionview.export.files import proposed_path, save
from sessionview.export.options import Options
from sessionview.export.styles import Styles
from sessionview.history import History
from sessionview.model import Problem
from sessionview.transcript import Transcript
from tests.conftest import indexed
from tests.secret_forms import RANDOM

READABLE = ["text", "markdown", "html", "json"]
HOSTILE = (
    "<script>alert(1)</script> <img src=x onerror=alert(1)> [click](javascript:alert(1)) "
    "![pixel](https://example.invalid/p.png) &#27;[2J \x1b]0;title\x07\u202e\n\n</details></pre><!--\n\n````\nopen"
)
READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
READER.validateLink = lambda _: True


class Parsed(HTMLParser):
    """A page's text, and its elements as (tag, attributes)."""

    def __init__(self, page):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def having(self, name):
        return [attributes[name] for _, attributes in self.elements if name in attributes]


@pytest.fixture
def opened(root):
    def open_script(script):
        script.save(root)
        history = indexed()
        return history, history.find(script.id)

    return open_script


@pytest.fixture
def exported(opened):
    return lambda script, format, **options: document(*opened(script), Options(format, **{"rewound": True} | options))


def story():
    script = Script().title("Accented slugs").prompt("Why is it mangled?").think("Probably the regex.")
    script.bash("pytest -q", "\x1b[31m1 failed\x1b[0m", failed=True).edit("slug.py", "a = 1\nb = 2\n", "a = 1\nb = 3\n")
    mark = script.reply("Fixed in **one** line.").tip
    script.prompt("Rewrite it in Rust").reply("If you insist.").tip = mark
    script.prompt("Who calls it?")
    script.report(script.agent("Find callers", "Look for slugify.").grep("slugify", "feed.py:3:slugify"), "The feed.")
    return script.persisted("make", "line\n" * 9000 + "the very end").reply("Only the feed.")


def assert_inert(page):
    assert not {tag for tag, _ in page.elements} & {"script", "iframe", "link", "object", "form", "svg", "x"}
    assert {name for _, attributes in page.elements for name in attributes if name.startswith("on")} == set()
    assert all(source.startswith("data:image/") for source in page.having("src"))
    assert all(address.startswith(("#", "http://", "https://", "mailto:")) for address in page.having("href"))


def test_json_has_the_session_and_its_blocks(exported):
    data = json.loads(exported(story(), "json").text)
    session, blocks = data["session"], data["blocks"]
    assert (session["title"], session["prompts"], session["started"]) == (
        "Accented slugs",
        2,
        "2026-03-02T09:00:00.000Z",
    )
    assert list(session["tokens"]) == ["input", "output", "cache_read", "cache_write"]
    assert [block["text"] for block in blocks if block["abandoned"]] == ["Rewrite it in Rust", "If you insist."]
    bash, edit, _, make = (block for block in blocks if block["kind"] == "tool")
    assert (bash["name"], bash["input"], bash["failed"], bash["diff"]) == ("Bash", {"command": "pytest -q"}, True, None)
    assert edit["diff"].endswith("@@ -1,2 +1,2 @@\n a = 1\n-b = 2\n+b = 3\n")
    assert make["output"] == "line\n" * 9000 + "the very end"


def test_a_cost_that_is_unknown_is_null(opened):
    data = session_json(opened(Script(model="homemade").prompt("Hi").reply("Hello"))[1])
    assert (data["cost_usd"], data["unpriced_models"]) == (None, ["homemade"])


def test_dumps_is_one_harmless_line_and_never_fails():
    text = "é\x1b\x7f\x9b\u202e\u2028\n"
    assert dumps({"text": text}) == '{"text":"é\\u001b\\u007f\\u009b\\u202e\\u2028\\n"}'
    assert json.loads(dumps({os.fsdecode(b"\xff"): (os.fsdecode(b"/a\xb2"), 2**70)})) == {"�": ["/a�", str(2**70)]}
    assert "[nested too deep]" in dumps(json.loads("[" * 400 + "]" * 400))


def test_text_shows_everything_and_breaks_no_line(exported):
    command, output, path = "echo " + "word " * 60 + "end", "x" * 9000, "deep/" * 30 + "file.py"
    text = exported(story().bash(command, output).read(path, "pass"), "text").text
    lines = text.split("\n")
    assert {f"  $ {command}", f"  {output}", f"▾ Read  {path}  1 line", "  the very end", "  1 failed"} <= set(lines)
    assert {"┊ ❯ Rewrite it in Rust", "❯ Who calls it?", "Fixed in one line."} <= set(lines)


@pytest.mark.parametrize("format", READABLE)
def test_tools_and_thinking_can_be_left_out(exported, format):
    script = story()
    wanted = "Probably the regex", "pytest -q", "Only the feed"
    for options, present in [({}, [1, 1, 1]), ({"tools": False}, [1, 0, 1]), ({"thinking": False}, [0, 1, 1])]:
        assert [words in exported(script, format, **options).text for words in wanted] == present


def test_html_folds_subagents_and_marks_rewinds_and_changes(exported):
    text = exported(story(), "html").text
    page = Parsed(text)
    assert {"fold aside rewound", "row added", "row removed", "number added-word", "ansi-1"} <= set(
        page.having("class")
    )
    assert re.search(r'<details class="fold call"><summary[^>]*><b>Agent</b>.*?class="thread".*?feed\.py', text, re.S)
    assert "the very end" in page.text
    sheet = re.search(r"<style>(.*)</style>", text, re.S)[1]
    digest = base64.b64encode(hashlib.sha256(sheet.encode()).digest()).decode()
    assert page.having("content")[0].startswith("default-src 'none'")
    assert f"'sha256-{digest}'" in page.having("content")[0]
    assert (".ansi-1{" in sheet, "url(" in sheet, page.having("style")) == (True, False, [])


def test_html_opens_with_the_changes_each_linked_to_its_edit(exported):
    script = story().bash("git commit -m '<b>Slugs'", "[main 1a2b3c4] <b>Slugs\n 1 file changed")
    text = exported(script, "html").text
    summary = Parsed(re.search(r'<details class="fold call changes".*?</details>', text, re.S)[0])
    assert summary.text.split() == [
        "Changes",
        "1",
        "file,",
        "1",
        "commit",
        "+1",
        "−1slug.py",
        "+1",
        "−1",
        "1a2b3c4",
        "<b>Slugs",
    ]
    assert summary.having("href") == ["#edit-1"]
    assert "edit-1" in Parsed(text).having("id")
    assert "fold call changes" not in exported(script, "html", tools=False).text


def test_only_real_images_are_embedded(exported):
    png = screenshot() + bytes(30_000)
    script = Script().prompt("Good", png).prompt("Cut", png[:200]).prompt("Vector", b"<svg onload=alert(1)/>")
    script.user([{"type": "image", "source": {"type": "url", "url": "https://example.invalid/a.png"}}])
    page = Parsed(exported(script, "html").text)
    assert page.having("src") == ["data:image/png;base64," + base64.b64encode(png).decode()]
    assert "https://example.invalid/a.png (not fetched)" in page.text


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_transcript_text_stays_text(exported, format):
    script = Script(branch=HOSTILE).title(HOSTILE).prompt(HOSTILE).think(HOSTILE).reply(HOSTILE).bash(HOSTILE, HOSTILE)
    script.tool(HOSTILE, {HOSTILE: HOSTILE}, HOSTILE).write(HOSTILE, HOSTILE).command("!" + HOSTILE, HOSTILE)
    script.tool("TodoWrite", {"todos": [{"content": HOSTILE}]}, "").tool("ExitPlanMode", {"plan": HOSTILE}, "")
    script.report(script.agent(HOSTILE, HOSTILE), HOSTILE).compact(HOSTILE).prompt("Last").reply("**Still here**")
    text = exported(script, format).text
    assert not re.search("[\x00-\x08\x0b-\x1f\u202e]", text)
    text = READER.render(text) if format == "markdown" else text
    assert_inert(Parsed(text))
    assert "<script>alert(1)</script>" in Parsed(text).text
    assert "<strong>Still here</strong>" in text


FRAGMENTS = [
    *"`*_~[]()!<>\\|#-+=&:\t ",
    *[
        "\n",
        "\n\n",
        "```",
        "~~~",
        "``",
        "    ",
        "> ",
        "- ",
        "1. ",
        "a",
        "<x>",
        "`<x>`",
        "<!--",
        "&lt;",
        "&#10;",
        "&#32;",
    ],
    *["](javascript:x)", "](http://a.invalid)", "[a]: x:y", "[a]", "<x:y>", "|a|\n|-|\n|", "**", "&#96;", "![", "  \n"],
]


@settings(max_examples=400, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join))
def test_no_markdown_can_act_or_swallow_what_follows(text):
    rendered = READER.render(prose.to_markdown(text) + "\n\n# End [a]")
    assert rendered.endswith("<h1>End [a]</h1>\n")
    assert_inert(Parsed(rendered))
    assert_inert(Parsed(prose.to_html(text, Styles())))


def test_markdown_that_is_nested_too_deep_is_still_shown():
    text = "> " * 60 + "the core"
    assert prose.to_markdown(text) == f"```\n{text}\n```"
    assert Parsed(prose.to_html(text, Styles())).text == text


def test_ordinary_markdown_is_kept_as_it_was_written():
    text = (
        "Use `foo_bar()` in **snake_case**, *not* [this](https://example.invalid/a?b=c). See ~/code, v1.2.\n\n"
        "1. one\n   - nested\n2. two\n\n> quoted\n\n"
        "| a | b |\n| --- | --: |\n| `x\\|y` | 2 |\n\n```python\nx = '<b>'\n```"
    )
    assert prose.to_markdown(text) == text


def test_the_proposed_path_is_new_and_outside_any_repository(opened, home):
    session = opened(Script().title(f"Fix ../the key {RANDOM}").prompt("Hi"))[1]
    first = proposed_path(session, ".html")
    assert first == home / f"fix-the-key-masked-{session.id[:8]}.html"
    first.touch()
    assert proposed_path(session, ".html") == first.with_stem(first.stem + "-2")
    (home / ".git").mkdir()
    assert not proposed_path(session, ".html").is_relative_to(home)


def test_saving_is_private_whole_and_never_silent(home, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    path = home / "out/a.md"
    with pytest.raises(Problem, match="No such file"):
        save(path, b"first")
    path.parent.mkdir()
    save(path, b"first")
    with pytest.raises(Problem, match="already exists"):
        save(path, b"second")
    path.chmod(0o644)
    save(path, b"third", overwrite=True)
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(Problem, match="No space left"):
        save(path, b"fourth", overwrite=True)
    assert (path.read_bytes(), path.stat().st_mode & 0o777, os.listdir(path.parent)) == (b"third", 0o600, ["a.md"])


def test_json_needs_no_renderer():
    code = "import sys, sessionview.export.data; print({'rich', 'markdown_it', 'PIL', 'textual'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[1]) == b"set()\n"


@pytest.mark.parametrize("folder", ["public", "claude-code/1.0.128", "claude-code/2.0.77", "claude-code/2.1.358"])
def test_real_sessions_export_in_every_format(samples, folder):
    history = indexed(samples / folder)
    for session in history.sessions.values():
        blocks = Transcript.whole(history.main_thread(session)).blocks
        text, markdown, html, data = (document(history, session, Options(format, rewound=True)) for format in READABLE)
        assert text.text.startswith(session.title[:20])
        assert len(json.loads(data.text)["blocks"]) == len(blocks)
        assert (markdown.masked, html.masked) == (0, 0)
        assert_inert(Parsed(READER.render(markdown.text)))
        assert_inert(Parsed(html.text))


@pytest.mark.parametrize("format", READABLE)
def test_every_sort_of_block_and_every_remark_in_the_demo_is_shown(format):
    with closing(History.demo()) as history:
        history.with_fresh_index(lambda: None)
        sorts = set()
        for session in history.sessions.values():
            blocks = Transcript.whole(history.main_thread(session)).blocks.values()
            texts = [block.text for block in blocks if block.sort]
            texts += [remark.text for block in blocks if block.call for remark in block.call.remarks]
            sorts.update(block.sort for block in blocks)
            page = document(history, session, Options(format, rewound=True)).text if texts else ""
            last_words = [re.findall(r"[A-Za-z]{3,}", text)[-1] for text in texts]
            assert [word for word in last_words if word not in page] == []
    assert {"feedback", "recap", "report"} <= sorts
