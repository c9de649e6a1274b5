"""How far a value reaches, and how much it looks like a secret."""

from __future__ import annotations

import re
from enum import IntEnum
from typing import NamedTuple

REACH = 400
"""How much of a value is read before it is judged."""


class Extent(NamedTuple):
    """A stretch of a text: a name, a value or a secret."""

    start: int
    stop: int
    credential: str = ""
    """What a secret counts as, if not as itself: the key that it is one line of, or the value that it spells."""


class Look(IntEnum):
    """Each is stronger evidence than the one before."""

    HARMLESS = 0
    """A placeholder, a reference, a path or a message."""
    WORDS = 1
    MIXED = 2
    """Letters with digits or symbols, as in the passwords that people make up."""
    RANDOM = 3


CUE = re.compile(r"pass|pw|secret|token|key|auth|cred|psk|salt|pin\b|pat\b|sess|bearer|jwt")
"""A part of every name that says secret, in lower case."""

QUOTED = re.compile(
    r"""[bfru@]{0,2}(?:
        \"\"\"\s*+((?s:.){1,4000}?)\s*+\"\"\" | '''\s*+((?s:.){1,4000}?)\s*+'''
        | "((?:[^"\\\n]|\\.)*+)" | '((?:[^'\\\n]|\\.|'')*+)' | '([^'\n]*+)' | `([^`\n]*+)`
        | \\"((?:[^"\\\n]|\\\\\\"|\\[^"\n])*+)\\" | \\'([^'\\\n]*+)\\'
        | “([^“”\n]*+)” | ‘([^‘’\n]*+)’ | \*\*([^\s*]++)\*\*
    )""",
    re.VERBOSE,
)

_REFERENCE = re.compile(
    r"""\$[{(] | \$[A-Z_][A-Z0-9_]*+(?![a-z!#%^&*]) | \$[a-z_][A-Za-z_]*+(?![\w!#%^&*@$]) | \$\d\b | \$env:  # shells
    | \{\{ | \{% | <% | [#%]?\{[\w.\[\]'"()!: ]*+\}(?![^\W_]) | @\w+@$ | __\w+__$                           # templates
    | %\(\w+\)s | %[+#]?[a-z]\b | %\w+%$ | \+\ [\w.]++\ \+ | \\[nrt]                                        # strings
    | <[^<>]*+>(?![^\W_]) | \[[A-Za-z _-]*+\]$ | \([A-Za-z ]*+\)$                                           # remarks
    | (?:op|vault|arn|sha\d+|env|file): | ENC[\[(] | !(?:Ref|Sub|vault|secret)\b                            # stores
    """,
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(
    r"(?i)\.\.\.|…|\*\*\*|•••|xxxx|(?:^|[_-])xxx$|redacted|masked|placeholder|^your[a-z_ -]*$|[_ -]here$"
    r"|\$\{|\{\{|<[a-z_ -]+>(?![^\W_])|^[a-z]{2,4}[_-]$"
)
_LOCATION = re.compile(
    r"(?:~|\.\.?)/|/[a-z][a-z._-]*+(?:/|$)|/Users/|[A-Z]:\\|[a-z]+://"
    r"|[\w./-]+\.(?:pem|key|crt|pub|json|txt|ya?ml|toml|md|env|py|go|rs|[jt]sx?|sh)(?::[\d:-]*)?$"
)
_VARIABLE = re.compile(r"[A-Z]+(?:_[A-Z0-9]+)+")
_NOTHING = re.compile(
    r"(?i)true|false|yes|no|on|off|none|null|nil|undefined|empty|unset|not set|missing|required|optional|hidden|n/a"
    r"|string|str|bool|boolean|number|int|bytes|text|any|write|read|inherit|include|omit|same-origin|bearer|basic"
    r"|all|set|valid|invalid|present|absent|found|unknown|expired|revoked|refreshed|rotated|(?:un)?changed|created"
    r"|updated|deleted|removed|configured|enabled|disabled|accepted|rejected|saved|stored|instead|string!"
)
_SENTENCE_WORD = re.compile(
    r"(?i)\b(?:the|an?|is|are|was|be|been|not|no|to|of|for|from|in|on|with|or|and|if|must|your|this|that|it|at|by|as)\b"
)
_MESSAGE = re.compile(
    r"(?=[A-Z])(?i:.*\b(?:passwords?|tokens?|keys?|required|invalid|enter|missing|expired|not|must))\b"
)
"""A label or a message, as against a pass phrase."""
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_PRONOUNCEABLE = re.compile(r"(?:[b-df-hj-np-tv-xz]{0,3}+[aeiouy]{1,3}+)++[b-df-hj-np-tv-xz]{0,3}")
_ESCAPE_AT_END = re.compile(r"(?:\\[nrt]|%[0-9A-F]{2})\Z")
_SYMBOL = re.compile(r"[!@#$%^&*+?~=]")


def look_of(value: str) -> Look:
    value = value[:REACH].strip()
    if _is_harmless(value):
        return Look.HARMLESS
    if " " in value:
        return Look.HARMLESS if _is_message(value) else Look.WORDS
    if _is_random(value):
        return Look.RANDOM
    has_letter = any(map(str.isalpha, value))
    has_other = any(map(str.isdigit, value)) or _SYMBOL.search(value)
    return Look.MIXED if len(value) >= 6 and has_letter and has_other else Look.WORDS


def _is_harmless(value: str) -> bool:
    if len(value) < 3 or (len(value) < 8 and not any(map(str.isalnum, value))):
        return True
    if _VARIABLE.fullmatch(value) and CUE.search(value.lower()):
        return True
    return any((_REFERENCE.match(value), _PLACEHOLDER.search(value), _LOCATION.match(value), _NOTHING.fullmatch(value)))


def _is_message(phrase: str) -> bool:
    ends_like_password = phrase[-1].isdigit() or bool(_SYMBOL.search(phrase[:-1]))
    return bool(_MESSAGE.match(phrase)) and (has_small_words(phrase) or not ends_like_password)


def has_small_words(value: str) -> bool:
    return bool(_SENTENCE_WORD.search(value))


def _is_random(value: str) -> bool:
    """Most of a name can be pronounced, and most of a random text cannot."""
    runs = re.findall(r"[A-Za-z0-9]{8,}", value)
    length = sum(map(len, runs))
    if length < 12:
        return False
    pieces = [piece.lower() for run in runs for piece in _WORD.findall(run)]
    has_digit = any(map(str.isdigit, pieces))
    is_choppy = len(pieces) >= 4 and (has_digit or length / len(pieces) < 3)
    if not is_choppy and max(map(len, pieces)) < 20:
        return False
    spoken = sum(len(piece) for piece in pieces if len(piece) >= 4 and _PRONOUNCEABLE.fullmatch(piece))
    return spoken < length / 2 or all(re.fullmatch("[0-9a-f]+", run) for run in runs)


def words_of(name: str) -> list[str]:
    """Of snake case, camel case or any other, in lower case and without numbers."""
    return [word.lower() for word in _WORD.findall(name) if not word.isdigit()]


def quoted_at(text: str, start: int) -> Extent | None:
    """What stands between the quotation marks that open here."""
    found = QUOTED.match(text, start)
    return Extent(*found.span(found.lastindex or 0)) if found else None


def starts_word(text: str, place: int) -> bool:
    """A word may also follow an escape such as `\\n` or `%20`."""
    return not text[place - 1 : place].isalnum() or bool(_ESCAPE_AT_END.search(text, max(place - 3, 0), place))


def line_before(text: str, place: int) -> str:
    return text[max(place - REACH, 0) : place].rpartition("\n")[2]


def without_punctuation(word: str) -> str:
    """Less the marks of the sentence or the code around it. A bracket that it opened itself stays."""
    unopened = [closing for opening, closing in ("()", "[]", "{}") if opening not in word]
    return word.rstrip(".,;:`'\"\\" + "".join(unopened))
