"""Code coloured by Pygments. Lexers come from a short list and are never guessed, as some can take very long."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import chain, repeat
from typing import TYPE_CHECKING

from sessionview.render.rows import Line, Run, plain

if TYPE_CHECKING:
    from pygments.lexer import Lexer

LONGEST_LINE = 400
LONGEST_TEXT = 24_000

_wanted = True
_loaded: set[str] = set()
_passed_over: set[str] | None = None
_NAMES = {
    "bash": "sh zsh shell bashrc zshrc env",
    "c": "h",
    "clojure": "clj",
    "cpp": "cc cxx hpp hh c++ cu",
    "csharp": "cs c#",
    "css": "",
    "dart": "",
    "diff": "patch",
    "docker": "dockerfile",
    "elixir": "ex exs",
    "go": "golang",
    "graphql": "gql",
    "haskell": "hs",
    "html": "htm vue svelte",
    "ini": "cfg conf",
    "java": "",
    "javascript": "js mjs cjs",
    "json": "jsonl jsonc ipynb",
    "jsx": "",
    "kotlin": "kt kts",
    "lua": "",
    "make": "makefile mk",
    "markdown": "md mdx",
    "nix": "",
    "ocaml": "ml",
    "perl": "pl",
    "php": "",
    "powershell": "ps1",
    "protobuf": "proto",
    "python": "py pyi python3",
    "r": "",
    "ruby": "rb gemfile",
    "rust": "rs",
    "scala": "",
    "scss": "tcss",
    "sql": "",
    "swift": "",
    "terraform": "tf hcl",
    "toml": "",
    "tsx": "",
    "typescript": "ts mts",
    "xml": "svg plist",
    "yaml": "yml",
    "zig": "",
}
_LEXERS = {name: lexer for lexer, others in _NAMES.items() for name in (lexer, *others.split())}
_ROLES = {
    "Comment": "comment",
    "Comment.Preproc": "keyword",
    "Generic.Deleted": "bad",
    "Generic.Heading": "bold",
    "Generic.Inserted": "good",
    "Generic.Subheading": "bold",
    "Keyword": "keyword",
    "Keyword.Constant": "number",
    "Keyword.Type": "type",
    "Literal.Number": "number",
    "Literal.String": "string",
    "Literal.String.Escape": "type",
    "Literal.String.Interpol": "type",
    "Name.Attribute": "number",
    "Name.Builtin": "type",
    "Name.Class": "type",
    "Name.Decorator": "function",
    "Name.Exception": "type",
    "Name.Function": "function",
    "Name.Tag": "function",
    "Operator.Word": "keyword",
}


def language_of(name: str) -> str:
    """The language for a path or for the word after a code fence. Empty if it is not on the list."""
    return _LEXERS.get(name.replace("\\", "/").rpartition("/")[2].rpartition(".")[2].lower(), "")


@contextmanager
def without_colour() -> Iterator[None]:
    """For when there is no time to load a lexer, or nobody will see its work."""
    global _wanted
    _wanted = False
    try:
        yield
    finally:
        _wanted = True


@contextmanager
def with_loaded_lexers() -> Iterator[set[str]]:
    """Loading a lexer takes up to 30 ms. Code that needs a new one stays plain, and its language joins the set."""
    global _passed_over
    _passed_over = set()
    try:
        yield _passed_over
    finally:
        _passed_over = None


def colour(lines: list[str], language: str) -> list[Line]:
    """One styled line for each line given."""
    short = [line if len(line) <= LONGEST_LINE else "" for line in lines]
    if sum(map(len, short)) > LONGEST_TEXT or not _may_lex(language):
        return [[(line, "")] if line else [] for line in lines]
    coloured = _lexed("\n".join(short) + "\n", language)
    # Colour must never change the text, whatever a lexer does.
    pairs = zip(lines, chain(coloured, repeat([])), strict=False)
    return [runs if plain(runs) == line else [(line, "")] for line, runs in pairs]


def _may_lex(language: str) -> bool:
    if not language or not _wanted:
        return False
    if _passed_over is not None and language not in _loaded:
        _passed_over.add(language)
        return False
    _loaded.add(language)
    return True


def _lexed(code: str, language: str) -> list[list[Run]]:
    lines: list[list[Run]] = [[]]
    for _, token, text in _lexer(language).get_tokens_unprocessed(code):
        role = _role(token)
        first, *later = text.split("\n")
        _extend(lines[-1], first, role)
        lines += [[(part, role)] if part else [] for part in later]
    return lines


def _extend(line: list[Run], text: str, role: str) -> None:
    if not text:
        return
    last_text, last_role = line[-1] if line else ("", None)
    if last_role == role:
        line[-1] = last_text + text, role
    else:
        line.append((text, role))


@cache
def _lexer(language: str) -> Lexer:
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(language, startinline=True, handlecodeblocks=False)


@cache
def _role(token: tuple[str, ...]) -> str:
    names = (".".join(token[:length]) for length in range(len(token), 0, -1))
    return next((_ROLES[name] for name in names if name in _ROLES), "")
