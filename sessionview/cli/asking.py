"""Questions to the person at the terminal. They go to standard error, and `--yes` answers them."""

from __future__ import annotations

import sys

from sessionview.model import Problem
from sessionview.text import clean


def confirm(question: str, default: bool = False) -> bool:
    choices = "[Y/n]" if default else "[y/N]"
    print(f"{clean(question)} {choices} ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if answer == "\n":
        return default
    return answer.strip().lower() in ("y", "yes")


def agree_to(warning: str, question: str) -> bool:
    """With nobody to ask, the warning is an error."""
    if not sys.stdin.isatty():
        raise Problem(f"{clean(warning)} Pass --yes to go ahead.")
    return confirm(f"{warning}\n{question}")
