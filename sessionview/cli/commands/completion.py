"""`sessionview completion`: a completion script, written by shtab from the argument parser."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter

import shtab

from sessionview.cli import arguments
from sessionview.cli.commands import PURPOSES

_SETUP = """\
to set it up:
  bash  add to ~/.bashrc:                 eval "$(sessionview completion bash)"
  zsh   add to ~/.zshrc, after compinit:  eval "$(sessionview completion zsh)"
  fish  run once:  sessionview completion fish > ~/.config/fish/completions/sessionview.fish"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.formatter_class = RawDescriptionHelpFormatter
    parser.epilog = _SETUP
    parser.add_argument("shell", choices=("bash", "zsh", "fish"))


def run(args: Namespace) -> int:
    print(shtab.complete(_whole_parser(), args.shell))
    return 0


def _whole_parser() -> ArgumentParser:
    """All commands in one tree. Parsing builds only the one that is used, so as to start sooner."""
    parser = ArgumentParser(prog="sessionview")
    arguments.add_arguments(parser, arguments.VIEWER)
    _mark_paths(parser)
    commands = parser.add_subparsers()
    for name, purpose in PURPOSES.items():
        command = commands.add_parser(name, help=purpose)
        arguments.add_arguments(command, name)
        _mark_paths(command)
    return parser


def _mark_paths(parser: ArgumentParser) -> None:
    """An argument's placeholder says whether it takes a file or a folder."""
    for action in parser._actions:
        takes = str(action.metavar).split("|")
        if "FILE" in takes or "PATH" in takes:
            vars(action)["complete"] = shtab.FILE
        elif "DIR" in takes:
            vars(action)["complete"] = shtab.DIRECTORY
