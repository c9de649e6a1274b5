"""Which file and line a block means, and how the editor is told."""

from pathlib import Path

import pytest

from sessionview import editor
from sessionview.demo.script import Script
from sessionview.model import Problem
from tests.conftest import indexed
from tests.core.support import blocks_in

BEFORE = "".join(f"line {number}\n" for number in range(1, 31))
AFTER = BEFORE.replace("line 20\n", "changed\n")


@pytest.fixture
def script(home):
    (home / "project").mkdir()
    return Script(str(home / "project")).prompt("Go")


@pytest.fixture
def opening(root):
    histories = []

    def of_last_block(script):
        block = blocks_in(script.save(root))[-1]
        histories.append(indexed())
        return editor.opening_for(histories[-1], histories[-1].find(script.id), block)

    yield of_last_block
    for history in histories:
        history.close()


@pytest.fixture
def install(home):
    def program(name, body='printf "%s\\n" "$@" > "$HOME/edited"'):
        (home / "bin" / name).write_text(f"#!/bin/sh\n{body}\n")
        (home / "bin" / name).chmod(0o755)

    return program


def test_an_edit_opens_its_file_at_the_changed_line_even_if_that_has_moved(script, opening, home):
    path = home / "project/a.py"
    script.edit("a.py", BEFORE, AFTER)
    path.write_text(AFTER)
    assert opening(script) == (path, 20, "")
    path.write_text("new\nnew\n" + AFTER)
    assert opening(script).line == 22
    path.write_text(BEFORE)
    assert opening(script).line == 20


def test_a_read_opens_where_it_started(script, opening, home):
    path = home / "project/a.py"
    path.write_text(BEFORE)
    script.tool("Read", {"file_path": str(path), "offset": 12}, "12\tline 12\n13\tline 13")
    assert opening(script) == (path, 12, "")


def test_a_file_that_is_gone_opens_as_a_private_copy_of_that_version(script, opening):
    found = opening(script.write("a.py", BEFORE).edit("a.py", BEFORE, AFTER))
    assert (found.path.name, found.path.read_text(), found.line) == ("a.py", AFTER, 20)
    assert (found.path.stat().st_mode & 0o777, found.path.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert "a.py is gone" in found.note


def test_a_file_that_was_not_recorded_whole_is_not_made_up(script, opening):
    found = opening(script.tool("Edit", {"file_path": "/gone/a.py", "old_string": "a", "new_string": "b"}, "ok"))
    assert (found.path.name, "not recorded whole" in found.note) == ("change.diff", True)


def test_a_long_output_opens_whole_and_without_control_codes(script, opening):
    found = opening(script.persisted("make", "\x1b[31mline\x1b[0m\n" * 9000 + "end"))
    assert found.path.read_text() == "line\n" * 9000 + "end"


@pytest.mark.parametrize("name", ["-c evil", "+!touch x", "$(touch x) {line};.py"])
def test_a_path_is_one_argument_and_never_an_option(script, opening, install, home, monkeypatch, name):
    install("edit")
    monkeypatch.setenv("EDITOR", "edit --quiet")
    (home / "project" / name).write_text("a\n")
    editor.run(editor.command_for(opening(script.tool("Read", {"file_path": name}, "1\ta"))))
    assert (home / "edited").read_text().splitlines() == ["--quiet", "+1", f"{home}/project/{name}"]


@pytest.mark.parametrize(
    ("setting", "arguments"),
    [("nvim", ["+7", "/a.py"]), ("code -w", ["-w", "--goto", "/a.py:7"]), ("hx", ["/a.py:7"])],
)
def test_each_editor_is_told_the_line_in_its_own_way(install, monkeypatch, setting, arguments):
    install(setting.split()[0])
    monkeypatch.setenv("VISUAL", setting)
    monkeypatch.setenv("EDITOR", "unused")
    assert editor.command_for(editor.Opening(Path("/a.py"), 7))[1:] == arguments


@pytest.mark.parametrize(("setting", "said"), [("absent", "no editor"), ("a 'b", "understand"), ("fail", "status 3")])
def test_trouble_with_the_editor_is_one_line(install, monkeypatch, setting, said):
    install("fail", "exit 3")
    monkeypatch.setenv("EDITOR", setting)
    with pytest.raises(Problem, match=said):
        editor.run(editor.command_for(editor.Opening(Path("/a.py"))))
