"""The subcommands, a module each, imported only when used.

A module has `add_arguments(parser)`, and `run(history, args)`, which gets an index that has just been brought up to
date and returns the exit status.
"""

from __future__ import annotations

from importlib import import_module
from types import ModuleType

PURPOSES = {
    "list": "sessions, newest first",
    "search": "one hit per block; with --best, sessions, best first",
    "show": "one session as text, Markdown, HTML, JSON or a patch",
    "stats": "usage and cost",
    "log": "what was done, by day and project, as Markdown",
    "cat": "a file as a session left it or found it",
    "blame": "the session and prompt behind each line of a file",
    "resume": "go back into a session",
    "archive": "keep copies that outlive the agent's clean-up",
    "completion": "a completion script for bash, zsh or fish",
}


def module_of(command: str) -> ModuleType:
    return import_module(f"{__name__}.{command}")
