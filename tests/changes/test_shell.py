"""Reading shell commands for what they commit and write."""

import pytest

from sessionview.changes.commands import rewritten_files
from sessionview.sources.git import commits
from sessionview.sources.shell import simple_commands


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("A=1 sudo git -C 'a b' status | head # note", [["git", "-C", "a b", "status"], ["head"]]),
        ('echo "a; \\"b\\"" >>log && ls', [["echo", 'a; "b"', ">>", "log"], ["ls"]]),
        ("cat <<'E' | wc\nrm -rf x\nE\npwd", [["cat"], ["wc"], ["pwd"]]),
        ('git commit -m "$(cat <<\'E\'\nSay "hi"\nE\n)" && ls', [["git", "commit", "-m", 'Say "hi"\n'], ["ls"]]),
    ],
)
def test_a_line_is_split_into_commands(line, expected):
    assert [command.words for command in simple_commands(line)] == expected


@pytest.mark.parametrize("unit", ["A=b\n", '"', "<<E ", "git --x ", '"$(cat <<E\n', "\\", "'a.b", "> ", "\x0c"])
def test_a_huge_odd_command_is_read_in_linear_time(unit):
    """Anything slower would not finish."""
    line = "python commit " + unit * 60_000
    assert commits(line, "[" * 60_000, failed=False) == []
    assert rewritten_files(line) <= {">"}
