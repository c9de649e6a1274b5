"""The commands and their flags."""

from __future__ import annotations

from argparse import SUPPRESS, ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from typing import NoReturn

from sessionview import __version__
from sessionview.model import Problem

COMMANDS = {
    "list": "sessions, newest first",
    "search": "one hit per block, newest first",
    "show": "one session as text, Markdown, HTML or JSON",
    "stats": "usage and cost",
    "resume": "go back into a session",
    "archive": "keep copies that outlive the agent's clean-up",
}
_QUERYING = ("list", "search", "stats")
_QUERY = 'words and "phrases"; filters: project: branch: agent: model: tool: file: since: until: is:'


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Problem(f"{message} (see {self.prog} --help)")


def parse(arguments: Sequence[str]) -> Namespace:
    """The viewer is the command that has no name."""
    rest, extra = list(arguments), list[str]()
    words = (at for at, word in enumerate(rest) if not word.startswith("-") and rest[at - 1 : at] != ["--root"])
    at = next(words, None)
    command = rest.pop(at) if at is not None and rest[at] in COMMANDS else "view"
    if command in ("resume", *_QUERYING) and "--" in rest:
        rest, extra = rest[: rest.index("--")], rest[rest.index("--") + 1 :]
    parser = _parser(command)
    args = parser.parse_args(rest) if "--" in rest else parser.parse_intermixed_args(rest)
    args.command, args.extra = command, extra
    if command in _QUERYING:
        args.query = [*args.query, *extra]
    return args


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def _parser(command: str) -> Parser:
    if command == "view":
        listed = "\n".join(f"  {name:<9} {purpose}" for name, purpose in COMMANDS.items())
        parser = Parser(
            prog="sessionview",
            description="Read, search and resume your Claude Code history. In the viewer, ? lists the keys.",
            epilog=f"commands, each with its own --help:\n{listed}",
            formatter_class=RawDescriptionHelpFormatter,
        )
    else:
        parser = Parser(prog=f"sessionview {command}", description=COMMANDS[command])
    parser.set_defaults(target=None, json=False)
    add = parser.add_argument
    if command == "view":
        add("target", nargs="?", metavar="ID|FILE|DIR", help="a session (any unique id prefix), a file or a project")
        add("--version", action="version", version=f"sessionview {__version__}")
    elif command in _QUERYING:
        add("query", nargs="*", metavar="QUERY", help=_QUERY)
        add("--in", dest="scope", choices=("prompts", "conversation", "all"), default="prompts", help="where to look")
        add("--json", action="store_true", help="one object" + " a line" * (command != "stats"))
        add("--limit", type=positive, metavar="N", help="stop after N" if command != "stats" else SUPPRESS)
    elif command == "show":
        add("target", metavar="ID|FILE")
        add("--format", choices=("text", "markdown", "html", "json"), help="by default from -o's suffix, else text")
        add("-o", "--output", metavar="PATH", help="write to a new private file")
        add("--force", action="store_true", help="replace the file if it exists")
        add("--turn", type=int, metavar="N", help="only this turn: 1 is the first, -1 the last")
        add("--no-tools", action="store_true", help="leave out tool calls")
        add("--no-thinking", action="store_true", help="leave out thinking")
        add("--keep-secrets", action="store_true", help="do not mask credentials in Markdown and HTML")
    elif command == "resume":
        parser.epilog = "Arguments after -- go to the agent."
        add("target", metavar="ID")
        add("--fork", action="store_true", help="resume as a new session")
        add("--print", action="store_true", help="write the shell command instead of running it")
        add("-y", "--yes", action="store_true", help="agree to what would be asked")
    else:
        add("ids", nargs="*", metavar="ID", help="only these sessions")
        add("--remove", action="store_true", help="take these sessions out of the archive")
        add("--on", action="store_true", help="also let the viewer archive in the background")
        add("--off", action="store_true", help="stop the viewer doing so")
    add(
        "--root", action="append", default=[], metavar="DIR", help="a Claude config folder or its projects/; repeatable"
    )
    add("--demo", action="store_true", help="use a small made-up history")
    return parser
