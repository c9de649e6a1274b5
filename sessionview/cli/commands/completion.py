"""`sessionview completion`: a completion script, written by shtab from the argument parser."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter

import shtab

from sessionview.cli import arguments
from sessionview.cli.commands import PURPOSES

_SETUP = """\
to set it up:
  bash  add to ~/.bashrc:  eval "$(sessionview completion bash)"
  zsh   add to ~/.zshrc:   eval "$(sessionview completion zsh)"
  fish  run once:          sessionview completion fish > ~/.config/fish/completions/sessionview.fish"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.formatter_class = RawDescriptionHelpFormatter
    parser.epilog = _SETUP
    parser.add_argument("shell", choices=("bash", "zsh", "fish"))


def run(args: Namespace) -> int:
    print(_with_paths_first(shtab.complete(_whole_parser(), args.shell), args.shell))
    return 0


def _with_paths_first(script: str, shell: str) -> str:
    """The first argument is a command or a path for the viewer, which an argument parser cannot say."""
    if shell == "zsh":
        return script.replace(":_shtab_sessionview_commands'", ":{_shtab_sessionview_commands || _files}'")
    if shell == "bash":
        return f"{script}\ncompopt -o default sessionview"
    is_path = "__fish_is_first_token; and string match -qr ^[./~] -- (commandline -ct)"
    return f"{script}\ncomplete -c sessionview -n '{is_path}' -F"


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
