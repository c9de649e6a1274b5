"""The files that a shell command says it writes to or removes. What it writes there is not recorded.

A formatter that is let loose on a whole tree is taken to write to every file of its languages, named as `*.go`,
unless it reports that it changed none.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from sessionview.sources.shell import simple_commands

_WRITERS = frozenset(("tee", "truncate", "patch", "dos2unix", "unix2dos", "sd"))
_COPIERS = frozenset(("cp", "mv", "install"))
_IN_PLACE_FLAGS = {"sed": "i", "perl": "i", "clang-format": "i", "gofmt": "w", "goimports": "w", "prettier": "w"}
_FORMATTERS = frozenset(("black", "isort", "rustfmt"))
_WRITING_WORDS = frozenset(("--write", "--fix", "--in-place", "fmt", "format", "lint:fix"))
_READING_WORDS = frozenset(("--check", "--diff", "--dry-run", "--staged"))
_READERS = frozenset(("grep", "rg", "echo", "cat", "ls", "find", "head", "tail", "wc", "diff"))
_REDIRECTIONS = frozenset((">", ">>", "1>", "1>>", "&>", "&>>"))
_GIT_WRITERS = frozenset(("checkout", "restore"))
_WEB = ("*.js", "*.jsx", "*.ts", "*.tsx", "*.mjs", "*.css", "*.json", "*.vue", "*.svelte")
_FORMATTED = {
    **dict.fromkeys(("go", "gofmt", "goimports", "golangci-lint"), ("*.go",)),
    **dict.fromkeys(("cargo", "rustfmt"), ("*.rs",)),
    **dict.fromkeys(("ruff", "black", "isort", "uv", "uvx"), ("*.py",)),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun", "deno", "biome", "eslint", "prettier"), _WEB),
    **dict.fromkeys(("make", "just", "mise"), ("*.go", "*.rs", "*.py", *_WEB)),
}
_SIGN_WORDS = (*_WRITERS, *_COPIERS, *_IN_PLACE_FLAGS, *_FORMATTERS, *_WRITING_WORDS, *_GIT_WRITERS, "python", "node")
_SIGNS = re.compile("|".join((r">(?!&| ?/dev/)", *_SIGN_WORDS)))
_FILE_SUFFIX = re.compile(r"\.[A-Za-z]{1,10}$")
_SCRIPT_WRITES = re.compile(r"""write_text\(|writeFileSync\(|, ?['"][wa]b?['"]\)""")
_NO_CHANGE = re.compile(r"(?:No fixes applied|files? left unchanged)\.?(?:\nFound \d+ \w+\.)*\s*\Z")
_SOME_CHANGE = re.compile(r"Fixed \d|Fixing |\d fixed|reformatted")
REPORT_LENGTH = 200
_QUOTED_PATH = re.compile(r"""['"]([\w./-]{1,300}\.\w{1,10})['"]""")


def rewritten_files(line: str, output: str = "") -> set[str]:
    """As the command spells them. Other arguments of a program that writes may be among them."""
    if not _SIGNS.search(line):
        return set()
    files: set[str] = set()
    commands = simple_commands(line)
    is_one_program = sum(not command.only_looks for command in commands) == 1
    is_idle = is_one_program and _reports_no_change(output)
    for command in commands:
        words = command.words
        files.update(word for sign, word in pairwise(words) if sign in _REDIRECTIONS)
        if is_idle:
            continue
        files.update(_written_arguments(words[0].rpartition("/")[2], words[1:]))
        if words[0].startswith(("python", "node")):
            script = " ".join((*words, command.document))
            files.update(_QUOTED_PATH.findall(script) if _SCRIPT_WRITES.search(script) else ())
    return {file for file in files if file and not file.startswith(("-", "/dev/"))}


def _reports_no_change(output: str) -> bool:
    """As the last words of Biome, Ruff or Black. Biome may go on to count its warnings."""
    return bool(_NO_CHANGE.search(output[-REPORT_LENGTH:])) and not _SOME_CHANGE.search(output)


def removed_files(line: str) -> set[str]:
    """Those that it deletes or moves away."""
    if "rm " not in line and "mv " not in line:
        return set()
    files: set[str] = set()
    for command in simple_commands(line):
        words = command.words[1:] if command.words[0] == "git" else command.words
        if words[:1] == ["rm"] and "--cached" not in words:
            files.update(takewhile(lambda word: ">" not in word, words[1:]))
        elif words[:1] == ["mv"]:
            files.update(words[1:-1])
    return {file for file in files if file and not file.startswith("-")}


def _written_arguments(program: str, arguments: list[str]) -> Sequence[str]:
    if program in _READERS or not _READING_WORDS.isdisjoint(arguments):
        return ()
    if program in _COPIERS:
        return _copies(arguments)
    if program == "git":
        return arguments if _GIT_WRITERS.intersection(arguments[:1]) else ()
    if not _writes(program, arguments):
        return ()
    if program in _FORMATTED and not any(map(_FILE_SUFFIX.search, arguments)):
        return _FORMATTED[program]
    return arguments


def _copies(arguments: list[str]) -> list[str]:
    """The last argument may be the file, or the folder that the others go into."""
    paths = [word for word in takewhile(lambda word: ">" not in word, arguments) if not word.startswith("-")]
    return [*paths[-1:], *(posixpath.join(paths[-1], posixpath.basename(path)) for path in paths[:-1])]


def _writes(program: str, arguments: list[str]) -> bool:
    if program in _WRITERS or program in _FORMATTERS or _WRITING_WORDS.intersection(arguments):
        return True
    letter = _IN_PLACE_FLAGS.get(program)
    flags = (word for word in arguments if word.startswith("-") and not word.startswith("--"))
    return letter is not None and any(letter in flag[:4] for flag in flags)
