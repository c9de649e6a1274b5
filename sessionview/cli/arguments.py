"""Which command the arguments name, and the flags that all commands share."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from typing import NoReturn

from sessionview import __version__
from sessionview.cli.commands import PURPOSES, module_of
from sessionview.model import Problem

VIEWER = "view"
"""The command that has no name."""
_TAKING_EXTRA = ("list", "search", "stats", "log", "resume")
"""What follows `--` is a part of their query, or goes to the agent."""
_COLOURED = ("list", "search", "show", "stats", "blame")


class CommandParser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Problem(f"{message} (see {self.prog} --help)")


def parse(arguments: Sequence[str]) -> Namespace:
    rest = list(arguments)
    command = _take_command(rest)
    extra: list[str] = []
    if command in _TAKING_EXTRA and "--" in rest:
        dashes = rest.index("--")
        extra = rest[dashes + 1 :]
        del rest[dashes:]
    parser = parser_of(command)
    args = parser.parse_args(rest) if "--" in rest else parser.parse_intermixed_args(rest)
    args.command = command
    args.extra = extra
    return args


def _take_command(words: list[str]) -> str:
    """Remove the first word that is no flag or a flag's value, if it names a command."""
    for place, word in enumerate(words):
        follows_root = place > 0 and words[place - 1] == "--root"
        if not word.startswith("-") and not follows_root:
            return words.pop(place) if word in PURPOSES else VIEWER
    return VIEWER


def parser_of(command: str) -> CommandParser:
    if command == VIEWER:
        parser = _viewer_parser()
    else:
        parser = CommandParser(prog=f"sessionview {command}", description=PURPOSES[command])
    add_arguments(parser, command)
    return parser


def add_arguments(parser: ArgumentParser, command: str) -> None:
    """A command's own, and those that it shares with others."""
    if command == VIEWER:
        parser.add_argument("--version", action="version", version=f"sessionview {__version__}")
    else:
        module_of(command).add_arguments(parser)
    parser.set_defaults(target=None, json=False, color="auto")
    if command == "completion":
        return
    add = parser.add_argument
    if command in _COLOURED:
        add("--color", choices=("auto", "always", "never"), help="always keeps colours down a pipe, as for fzf")
    add(
        "--root", action="append", default=[], metavar="DIR", help="a Claude config folder or its projects/; repeatable"
    )
    add("--demo", action="store_true", help="use a small made-up history")


def _viewer_parser() -> CommandParser:
    listed = "\n".join(f"  {name:<11} {purpose}" for name, purpose in PURPOSES.items())
    parser = CommandParser(
        prog="sessionview",
        description="Read, search and resume your Claude Code history. In the viewer, ? lists the keys.",
        epilog=f"commands, each with its own --help:\n{listed}",
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "target", nargs="?", metavar="ID|FILE|DIR", help="a session (any unique id prefix), a file or a project"
    )
    return parser
