import os
import time
from pathlib import Path

import pytest

from sessionview.history import History

CLAUDE_STAND_IN = """#!/bin/sh
printf '%s\\n' "$PWD" "${CLAUDE_CONFIG_DIR:-unset}" "$$" "$@" > "$HOME/claude-was-run"
echo stand-in started
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A scratch home and a bare environment, with a stand-in `claude` that records how it was run."""
    home = tmp_path / "home"
    (home / "bin").mkdir(parents=True)
    (home / "bin/claude").write_text(CLAUDE_STAND_IN)
    (home / "bin/claude").chmod(0o755)
    for name in os.environ.keys() - {"SESSIONVIEW_SAMPLES", "PYTEST_CURRENT_TEST", "LD_LIBRARY_PATH"}:
        monkeypatch.delenv(name)
    for name, value in {"HOME": home, "PATH": f"{home}/bin:/usr/bin:/bin", "TZ": "UTC", "LANG": "C.UTF-8"}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(home)
    time.tzset()
    return home


@pytest.fixture
def root(home):
    """Claude Code's default config folder."""
    return home / ".claude"


@pytest.fixture
def samples():
    folder = os.environ.get("SESSIONVIEW_SAMPLES")
    if not folder:
        pytest.skip("SESSIONVIEW_SAMPLES is not set")
    return Path(folder)


def indexed(*roots):
    """The history at these roots, or the default one, with its index up to date."""
    history = History.open([str(root) for root in roots])
    return history.with_fresh_index(lambda: history)
