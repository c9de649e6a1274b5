"""The files that a shell command says it writes to. What it writes there is not recorded."""

from __future__ import annotations

import re
from itertools import pairwise

from sessionview.sources.shell import simple_commands

_WRITERS = frozenset(("tee", "truncate", "patch", "dos2unix", "unix2dos", "sd", "black", "isort", "rustfmt"))
_COPIERS = frozenset(("cp", "mv", "install"))
_WRITING_WORDS = frozenset(("--write", "--fix", "--in-place", "fmt", "format"))
_READING_WORDS = frozenset(("--check", "--diff", "--dry-run", "--staged"))
_READERS = frozenset(("grep", "rg", "echo", "cat", "ls", "find", "head", "tail", "wc", "diff"))
_SHORT_FLAGS = {"sed": "i", "perl": "i", "clang-format": "i", "gofmt": "w", "goimports": "w", "prettier": "w"}
_REDIRECTIONS = frozenset((">", ">>", "1>", "1>>", "&>", "&>>"))
_GIT_WRITERS = frozenset(("checkout", "restore"))
_SIGNS = re.compile(
    "|".join(
        (r">(?!&| ?/dev/)", *_WRITERS, *_COPIERS, *_WRITING_WORDS, *_SHORT_FLAGS, *_GIT_WRITERS, r"open\(", "write_")
    )
)
_SCRIPT_WRITES = re.compile(r"""write_text\(|writeFileSync\(|, ?['"][wa]b?['"]\)""")
_QUOTED_PATH = re.compile(r"""['"]([\w./-]{1,300}\.\w{1,10})['"]""")


def rewritten_files(line: str) -> set[str]:
    """As the command spells them. Other arguments of a program that writes may be among them."""
    if not _SIGNS.search(line):
        return set()
    files: set[str] = set()
    for command in simple_commands(line):
        words = command.words
        files.update(word for sign, word in pairwise(words) if sign in _REDIRECTIONS)
        files.update(_written_arguments(words[0].rpartition("/")[2], words[1:]))
        if words[0].startswith(("python", "node")):
            script = " ".join((*words, command.document))
            files.update(_QUOTED_PATH.findall(script) if _SCRIPT_WRITES.search(script) else ())
    return {file for file in files if file and not file.startswith(("-", "/dev/"))}


def _written_arguments(program: str, arguments: list[str]) -> list[str]:
    if program in _READERS or not _READING_WORDS.isdisjoint(arguments):
        return []
    if program in _COPIERS:
        return arguments[-1:]
    if program == "git":
        return arguments if _GIT_WRITERS.intersection(arguments[:1]) else []
    if letter := _SHORT_FLAGS.get(program):
        flags = (word for word in arguments if word.startswith("-") and not word.startswith("--"))
        if any(letter in flag[:4] for flag in flags):
            return arguments
    return arguments if program in _WRITERS or _WRITING_WORDS.intersection(arguments) else []
