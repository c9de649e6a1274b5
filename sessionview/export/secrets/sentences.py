"""Secrets that only words or spaces part from their name: in sentences, flags, SQL and some settings files."""

from __future__ import annotations

import re

from sessionview.export.secrets.names import Meaning, is_secret, meaning_of
from sessionview.export.secrets.values import (
    REACH,
    Extent,
    Look,
    has_small_words,
    line_before,
    look_of,
    quoted_at,
    without_punctuation,
)

_OWNER = r"(?: (?:for|of|on|to|in|from|I|we|you)(?: [^\s:=]{1,40}+){1,5}?| \([^()\n]{1,40}\))"
_CHANGED = r"(?: (?:re)?set to| changed to)"
_VERB = rf"(?: (?:is|was|are|will be|should be|has been|remains)(?: now| still| just)?{_CHANGED}?|'s)"
_LINK = re.compile(rf"[`*]{{0,2}}(?:{_OWNER}?(?:{_VERB}:?|:| =| ->| →| [-–—]|{_CHANGED}| to| as| of)) {{1,4}}+")
"""What joins a name to its value in a sentence, such as " for the database is now "."""
_SPACE = re.compile(r"[ \t]{1,60}+")
_WORD = re.compile(r"(?:(?!\\[nr\"])\S)++")
_SETTING = re.compile(
    r"(?:^\s*+(?:\d++[\t→]\s*+)?(?:#define |ENV |enable )?"
    r"|\b(?:set|setx|setenv|-g?x) |\b(?:login|user|username) \S++ )$"
)
"""What stands before a name whose value follows after a mere space."""
_NAMED_AFTERWARDS = re.compile(
    r"""["'`]?([^\s"'`]{6,100}+)["'`]? (?:as|is|for) (?:the|my|your|our|a)(?: \w{1,20}){0,2} $"""
)
_QUALIFIED = re.compile(r"(?i)\b(?:api|access|secret|private|licen[cs]e|encryption|signing|master|unseal|recovery) $")
_MENTION = re.compile(
    r"""[\d.,+]+-?[A-Za-z-]+|\w+\([^)]*\)?|\w+=.*|\(.*|v\d+\..*|[*&%]*[A-Za-z.-]+["')*?]*|(?:u?int|float)\d+"""
)
"""A measure, a call, a version, a type, or a word with markup."""
_CLAUSE = re.compile(r"(?:(?!\. |\\n)[^\n]){0,60}+(?:(?<=:)\s{1,24}+(?:```\w{0,10}\n)?)?\S{0,200}+")
"""The rest of a sentence, and the next line if it ends in a colon."""
_INTRODUCED = r"""(?:(?<=[:\n] )|(?<= is )|(?<=[(,] ['"])|(?<=\(['"])|(?<=\n)|(?<=  ))"""
_CANDIDATE = re.compile(rf"""{_INTRODUCED}([^\s"'`,;()]{{6,}}+)(?=["'`,]|\s|$)""")
_TOKEN_LIKE = re.compile(r"[\w+-]+|[A-Za-z0-9+/]+=+")
_USING = ("with password ", "with the password ", "and password ", "using password ", "using the password ")
_ABOUT_A_FLAG = ("option", "argument", "prompt", "policy", "manager", "field", "please", "switch", "parameter")
_DESCRIPTION = re.compile(
    r"(?i)\w*(?:ed|ing|ly|ble|ive|al|ous|less|ent|ect|lid|ory|ary|where)|wrong|blank|empty|secret|strong|secure|unknown"
    r"|hidden|there|right|weak|short|stale|unset|different|below|above|public|private|unique|random|enough|shown|given"
    r"|taken|chosen|written|forgotten|stolen|broken|reset|plaintext|default|stored|sha\d+|base64|argon2\w*|pbkdf2"
    r"|always|unsafe|insecure|neither|either|longer|shorter|simple|common|bcrypt|drawn|thrown"
)
"""Words that say what a password is like, as in "the password is incorrect"."""
_GRAMMAR = re.compile(
    r"\w{3,}(?:ed|ly)|being|too|very|so|now|still|just|also|never|always|only|then|than|but|when|what|while|because"
    r"|since|after|before|via|over|under|inside|again|here|please|you|we|my|one|same|more|less|set|sent|read|kept|used"
)
_PHRASE = re.compile(r"[a-z]{2,20}+(?: [a-z]{2,20}+){3,7}+(?=[.,;!]|$)", re.MULTILINE)
_CLAUSE_END = re.compile(r"$| (?:for|and|but|if|so|until|on|btw|[-–—]) | \(", re.MULTILINE)


def value_of(text: str, name: Extent, meaning: Meaning) -> Extent | None:
    is_key = text[name.start : name.stop].lower() == "key"
    if is_key and _QUALIFIED.search(text, max(name.start - 12, 0), name.start):
        meaning = Meaning.TOKEN
    return _value_near(text, name, meaning) or _value_further_on(text, name, meaning)


def _value_near(text: str, name: Extent, meaning: Meaning) -> Extent | None:
    before = line_before(text, name.start)
    spelled = text[name.start : name.stop]
    if spelled == "pin" and not text.startswith(" is ", name.stop):
        return None
    link = _LINK.match(text, name.stop, name.stop + REACH)
    if link and (value := _told(text, link.end(), meaning)):
        return value
    if space := _SPACE.match(text, name.stop):
        is_setting = bool(_SETTING.search(before[-80:]))
        if value := _after_space(text, space.end(), meaning, spelled, is_setting):
            return value
    return _told_before(text, name, meaning)


def _value_further_on(text: str, name: Extent, meaning: Meaning) -> Extent | None:
    """A little later in the sentence or statement, only a value that could hardly be anything else is taken."""
    if text[name.start : name.stop].lower() in ("pass", "pin", "pat", "auth", "keys", "tokens"):
        return None
    clause = _CLAUSE.match(text, name.stop)
    for candidate in _CANDIDATE.finditer(text, name.stop, clause.end() if clause else name.stop):
        value = candidate[1].rstrip(".")
        look = look_of(value)
        is_made_up = meaning is Meaning.PASSWORD and look is Look.MIXED and _is_told_secret(Meaning.TOKEN, value)
        is_hash = meaning is Meaning.POSSIBLE and re.fullmatch(r"[0-9a-f-]+", value)
        if is_made_up or (look is Look.RANDOM and _TOKEN_LIKE.fullmatch(value) and not is_hash):
            return Extent(candidate.start(1), candidate.start(1) + len(value))
    return None


def _word_at(text: str, start: int) -> str:
    """One that is too long to be judged whole is read to its end only if it starts like a secret."""
    word = _WORD.match(text, start, start + REACH)
    if word and len(word[0]) == REACH and _TOKEN_LIKE.match(word[0]) and look_of(word[0]) is Look.RANDOM:
        word = _WORD.match(text, start)
    return word[0] if word else ""


def _is_told_secret(meaning: Meaning, value: str) -> bool:
    """Sentences mention names and code all the time, so these must not pass for secrets."""
    if meaning is Meaning.POSSIBLE and ":" in value:
        return False
    if look_of(value) is not Look.RANDOM:
        if _MENTION.fullmatch(value) or _DESCRIPTION.fullmatch(value):
            return False
        if meaning is not Meaning.PASSWORD and re.search(r"[(=/:|_]|^[-@#~]|\w\.[A-Za-z]", value):
            return False
    return is_secret(meaning, value, assigned=False)


def _told(text: str, start: int, meaning: Meaning) -> Extent | None:
    """What follows "the password is"."""
    if quoted := quoted_at(text, start):
        value = text[quoted.start : quoted.stop]
        is_password = meaning is Meaning.PASSWORD and is_secret(meaning, value) and not re.search(r"[_(=]|\.\w", value)
        return quoted if is_password or _is_told_secret(meaning, value) else None
    word = _word_at(text, start)
    value = without_punctuation(word).removesuffix("?")
    stop = start + len(value)
    ends_clause = word != value or bool(_CLAUSE_END.match(text, stop))
    follows_verb = text.endswith((" is ", " is: ", " was ", " now ", ": "), 0, start)
    if meaning is Meaning.PASSWORD and follows_verb and (phrase := _pass_phrase(text, start)):
        return phrase
    is_plain_password = meaning is Meaning.PASSWORD and ends_clause and follows_verb and len(value) >= 6
    if is_plain_password and not _DESCRIPTION.fullmatch(value) and re.fullmatch(r"\w+|\w+(?:-\w+){2,}", value):
        return Extent(start, stop) if is_secret(meaning, value) else None
    return Extent(start, stop) if _is_told_secret(meaning, value) else None


def _is_bare_word(value: str) -> bool:
    """Whether a word after "with the password" is the password, and not the sentence going on."""
    return (
        len(value) >= 6
        and value.isalpha()
        and not _DESCRIPTION.fullmatch(value)
        and meaning_of(f"password_{value}") is not None
    )


def _pass_phrase(text: str, start: int) -> Extent | None:
    """Several words that make no sentence."""
    phrase = _PHRASE.match(text, start)
    if not phrase or has_small_words(phrase[0]):
        return None
    words = phrase[0].split()
    if sum(bool(_DESCRIPTION.fullmatch(word)) for word in words) > 1 or any(map(_GRAMMAR.fullmatch, words)):
        return None
    return Extent(*phrase.span())


def _after_space(text: str, start: int, meaning: Meaning, name: str, is_setting: bool) -> Extent | None:
    """As in `--password x`, `requirepass x`, `PASSWORD 'x'` and "with password x"."""
    is_flag = name.startswith("-")
    if quoted := quoted_at(text, start):
        value = text[quoted.start : quoted.stop]
        is_literal = text[quoted.stop] != "`" and (is_flag or is_setting or name.lower().endswith("password"))
        found = is_secret(meaning, value) if is_literal else _is_told_secret(meaning, value)
        return quoted if found and not value.startswith(" ") else None
    word = _word_at(text, start)
    value = without_punctuation(word)
    if value.startswith("-") or not value:
        return None
    stop = start + len(value)
    ends_line = text[stop : stop + 1] in ("", "\n", "\r")
    is_argument = is_flag and not value.isupper() and len(value) > 4 and not _DESCRIPTION.fullmatch(value)
    is_alone = is_setting and ends_line and len(value) > 5 and value[0] != "*" and not _DESCRIPTION.fullmatch(value)
    ends_clause = ends_line or word != value
    is_used = text.endswith(_USING, 0, start) and ends_clause and _is_bare_word(value)
    is_token_argument = meaning is Meaning.TOKEN and is_argument and ends_line
    if is_token_argument or (meaning is Meaning.PASSWORD and (is_argument or is_alone or is_used)):
        found = is_secret(meaning, value) and value not in _ABOUT_A_FLAG
    else:
        found = _is_told_secret(meaning, value)
    return Extent(start, stop) if found else None


def _told_before(text: str, name: Extent, meaning: Meaning) -> Extent | None:
    """As in "use x as the password"."""
    start = max(name.start - 160, 0)
    if not re.search(r" (?:as|is|for) (?:the|my|your|our|a) ", text[max(name.start - 50, 0) : name.start]):
        return None
    found = _NAMED_AFTERWARDS.search(text, start, name.start)
    if found and _is_told_secret(meaning if meaning is Meaning.PASSWORD else Meaning.POSSIBLE, found[1]):
        return Extent(*found.span(1))
    return None
