"""A shell command line as simple commands, well enough to tell what it ran. Nothing is expanded."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_TOKEN = re.compile(
    r"""(?P<quoted_document>"\$\(cat[ ]<<-?[ ]?['"]?(?P<quoted_end>\w++)['"]?\n)
    |(?P<document><<-?[ ]?['"\\]?(?P<end>\w++)['"]?)
    |(?P<redirection>\d?>[>&]?|&>>?|<<<|<)
    |(?P<separator>[\n;&|()`])
    |(?P<space>[ \t\r]++|\\\n|(?<!\S)\#[^\n]*+)
    |'(?P<single>[^']*+)'?
    |"(?P<double>(?:[^"\\]++|\\.)*+)"?
    |\\(?P<escaped>.)
    |(?P<bare>[^\s;&|()`<>'"\\]++|.)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"""\\([\\"$`])""")
_ASSIGNMENT = re.compile(r"\w+=")
_PREFIXES = frozenset(("if", "then", "else", "do", "!", "{", "time", "env", "sudo", "command", "rtk", "npx", "bunx"))
_LOOKERS = ("cat", "cd", "diff", "echo", "grep", "head", "ls", "pwd", "rg", "tail", "wc")
_GIT_LOOKERS = ("add", "blame", "diff", "grep", "log", "show", "status")
_DISCARDED_OUTPUT = re.compile(r"\d?>(?:&\d| ?/dev/null)")


@dataclass(slots=True)
class SimpleCommand:
    words: list[str] = field(default_factory=list)
    """From the program's name on. An operator such as `>` is a word."""
    document: str = ""
    """The here-document that it reads."""

    @property
    def only_looks(self) -> bool:
        """Its program changes no file, though its output may be sent to one."""
        program, subcommand, *_ = *self.words, ""
        return subcommand in _GIT_LOOKERS if program == "git" else program in _LOOKERS


def simple_commands(line: str) -> list[SimpleCommand]:
    commands = [SimpleCommand()]
    word: list[str] = []
    for kind, text in _tokens(line):
        command = commands[-1]
        if kind == "text":
            word.append(text)
            continue
        if word:
            finished = "".join(word)
            word = []
            if command.words or not (finished in _PREFIXES or _ASSIGNMENT.match(finished)):
                command.words.append(finished)
        if kind == "redirection":
            command.words.append(text)
        elif kind == "document":
            command.document = text
        elif kind == "separator":
            commands.append(SimpleCommand())
    return [command for command in commands if command.words]


def changes_no_file(line: str) -> bool:
    """Whether it certainly leaves the working tree alone."""
    if not line.startswith((*_LOOKERS, "git")):
        return False
    line = _DISCARDED_OUTPUT.sub("", line)
    if any(sign in line for sign in (">", "$(", "`", "--output")):
        return False
    return all(command.only_looks for command in simple_commands(line))


def _tokens(line: str) -> Iterator[tuple[str, str]]:
    """Kinds and texts. A here-document's text comes where it is announced."""
    line += "\n"
    at = 0
    line_end = resume = -1
    while token := _TOKEN.match(line, at):
        kind = token.lastgroup or ""
        at = token.end()
        if kind == "quoted_document":
            text, at = _document(line, at, token["quoted_end"])
            closing = line.find('"', at)
            at = closing + 1 if closing >= 0 else len(line)
            yield "text", text
        elif kind == "document":
            if at > line_end:
                line_end = line.find("\n", at)
                resume = line_end + 1
            text, resume = _document(line, resume, token["end"])
            yield kind, text
        elif kind == "double":
            yield "text", _ESCAPE.sub(r"\1", token[kind])
        elif kind in ("single", "escaped", "bare"):
            yield "text", token[kind]
        else:
            yield kind, token[0]
            if at == line_end + 1:
                at = resume
    yield "separator", ""


def _document(line: str, start: int, marker: str) -> tuple[str, int]:
    """The lines from `start` up to the marker, and where the command goes on."""
    at = start
    while (stop := line.find("\n", at)) >= 0:
        if line[at:stop].strip() == marker:
            return line[start:at], stop + 1
        at = stop + 1
    return line[start:], len(line)
