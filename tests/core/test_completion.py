"""The completion scripts, in whichever of the three shells are installed."""

import os
import shutil

import pytest

from sessionview import config
from tests.terminal import SESSIONVIEW, Terminal

SHELLS = {
    "bash": (["--norc"], 'eval "$(sessionview completion bash)"'),
    "zsh": (["-f"], 'autoload -U compinit; compinit -u; eval "$(sessionview completion zsh)"'),
    "fish": (["--no-config"], "set fish_autosuggestion_enabled 0; sessionview completion fish | source"),
}
COMPLETIONS = [
    ("sea", "search"),
    ("show x --arou", "show x --around"),
    ("show x --format mark", "show x --format markdown"),
    ("show sav", "show saved.jsonl"),
    ("list --root conf", "list --root configs"),
    ("--dem", "--demo"),
    ("--demo stat", "--demo stats"),
    ("./sav", "./saved.jsonl"),
]


@pytest.mark.parametrize("name", SHELLS)
def test_commands_flags_choices_and_paths_are_completed(home, name):
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")
    (home / "bin/sessionview").symlink_to(SESSIONVIEW)
    (home / "saved.jsonl").touch()
    (home / "configs").mkdir()
    options, setup = SHELLS[name]
    with Terminal([name, *options, "-i"], dict(os.environ)) as shell:
        shell.press(f"{setup}; echo loaded$HOME\r", "loaded/")
        for typed, completed in COMPLETIONS:
            shell.press(f"\x15sessionview {typed}\t", f"sessionview {completed}", timeout=5)


def test_a_script_needs_no_history_and_writes_nothing(cli):
    assert "--around" in cli("completion", "bash").out
    assert not config.cache_folder().exists()
    assert "invalid choice" in cli("completion", "tcsh").complaint
