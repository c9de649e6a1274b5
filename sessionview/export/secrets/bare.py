"""Values without quotation marks: where one ends, and whether it is a value at all, or code."""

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
    without_punctuation,
    words_of,
)

_MARGIN = re.compile(
    r"""(?:\s*+\d++[\t→:|-]|[\w./-]++:(?:\d++:)?)?[+>-]?(?P<indent>\s*+)(?:(?:[-*#;]|//|export|set|ENV|ARG)\s*+)?"""
)
"""What may stand before a setting on its line: a listing's number, grep's file name, a bullet or a keyword."""
_WORD = re.compile(r"(?:\\ |\S)++")
_WORD_IN_STRING = {quote: re.compile(rf"(?:(?!\\[nr{quote}])[^\s{quote}])++") for quote in "\"'`"}
_PHRASE_IN_STRING = {quote: re.compile(rf"(?:(?!\\[nr{quote}])[^\n{quote}])++") for quote in "\"'`"}
_PARAMETER = re.compile(r"""(?:(?![&#](?:amp;)?[\w.\[\]-]{1,40}+=|&["'`$])[^\s"'`<>\\])++""")
_PROPERTY = re.compile(r"""(?:\{[^{}\n]*+\}|[^;\n"`\\])++""")
_NEXT_SETTING = re.compile(r"[&;,][A-Za-z_][\w ]{0,30}=")
_COMMENT = re.compile(r"\s(?:#|//|\(|— )|\s\s")
_COMMAND_LINE = re.compile(
    r"\s(?:[-\\&|;>]|\S*[=/]|(?:npm|npx|bun|node|yarn|pnpm|python3?|pytest|uv|go|cargo|make|docker|psql|mysql|sh|bash"
    r"|curl|git|gh|aws|timeout|java|ruby|rails|bundle|php|terraform|env|sudo|pg_dump)\b)"
)

_NAME = r"[A-Za-z_$][\w$]*+"
_CHAIN = re.compile(rf"[&*!(@]{{0,2}}({_NAME}(?:(?:\??\.|::|->){_NAME})*+)")
_KEYWORDS = re.compile(
    r"(?:await|new|func|function|async|lambda|not|typeof|if|match|try|yield|require|self|this|unknown|object|mut)\b"
)
_TYPE = re.compile(
    r"(?:[A-Z][a-z]*+)*?(?:Str|String|Type|Token|Key|Field|Option|Optional|Bytes|Config|Data|Kind|Credentials?)"
    r"|(?:[uif]|u?int|float)\d\d?|Uint8Array|Buffer"
)
_ENDS_IN_BRACKETS = re.compile(r"[A-Z][A-Za-z]*+\d++[a-z]\w*+[(\[{][\w!@#$%^&*]++[)\]}]|\w++\((?:19|20)\d\d\)")
"""With a digit for a letter, or a year."""
_OWN_NAMES = (
    "password",
    "passwd",
    "pass",
    "pwd",
    "pw",
    "passphrase",
    "secret",
    "token",
    "key",
    "apikey",
    "auth",
    "creds",
)
_PLAIN = re.compile(r"\w++(?:[.,;]\w++)*+")
_OWNER = re.compile(r"(?:var|local|data|module|env|process|os|config|settings|args|opts|options|props|req|[a-z])\.")
"""What code reads its values from."""
_PARAMETER_BEFORE = re.compile(r"(?:[?&]|--|(?: -[eo]| --[a-z-]{3,20}+) (?:\w{1,30}+=\w{1,60}+,){0,4})$")
"""What shows that a name is one of a URL or a command."""
_SECTION = re.compile(r"""(?m)(?:^|[\t→])\[[A-Za-z][\w .:"-]{0,60}+\]\r?$""")


def value_at(text: str, name: Extent, start: int, meaning: Meaning) -> Extent | None:
    """The secret that starts here, if it is one. `name` is where its name stands."""
    before = line_before(text, name.start)
    rest = text[start : start + REACH].partition("\n")[0].rstrip()
    separator = text[name.stop : start]
    margin = _MARGIN.fullmatch(before)
    is_variable = separator == "=" and text[name.start : name.stop].isupper()
    is_chosen = meaning is Meaning.PASSWORD or text[name.start : name.stop].lower().endswith("secret")
    value = _rest_of_line(rest, separator, meaning, is_chosen) if margin else _inline(rest, before)
    if not value:
        return None
    indented = not margin or bool(margin["indent"])
    if margin:
        is_setting = _is_plain(value) and _is_in_settings(text, name, separator, indented)
    else:
        is_setting = separator == "=" and _is_plain(value) and bool(_PARAMETER_BEFORE.search(before))
    if not is_setting and _is_code(value, rest, separator, is_variable, indented):
        return None
    # In a sentence, a colon is followed by more words.
    assigned = bool(margin) or "=" in separator or (meaning is Meaning.PASSWORD and len(rest) <= len(value) + 1)
    if not is_secret(meaning, value, assigned):
        return None
    stop = start + len(value)
    if len(value) == REACH and (more := _WORD_IN_STRING['"'].match(text, stop)):
        stop = more.end()
    return Extent(start, stop)


def starts_line(text: str, name: Extent) -> bool:
    return bool(_MARGIN.fullmatch(line_before(text, name.start)))


def _is_in_settings(text: str, name: Extent, separator: str, indented: bool) -> bool:
    """Whether a line is one of YAML, INI or properties, as far as the lines above it show."""
    above = text[max(name.start - REACH, 0) : name.start].rpartition("\n")[0].rstrip()
    if separator.strip() == ":":
        return not above.endswith((*",;{([", '"""')) and "Args:" not in above
    if indented or separator.strip() != "=":
        return False
    return separator == "=" or bool(_SECTION.search(above))


def _is_plain(value: str) -> bool:
    """Whether a word that could be code is, in a settings file, more likely to be meant as it stands."""
    if not _PLAIN.fullmatch(value) or _KEYWORDS.match(value) or _TYPE.fullmatch(value):
        return False
    if "." in value:
        return not _OWNER.match(value) and meaning_of(value.rpartition(".")[2]) is None
    return value.lower() not in ("password", "token", "key", "apikey", "api_key") and not value.isupper()


def _rest_of_line(rest: str, separator: str, meaning: Meaning, is_chosen: bool) -> str:
    """A setting on a line of its own may hold spaces if a person chose it, unless a command or a sentence follows."""
    word = _matched(_WORD, rest)
    phrase = _COMMENT.split(rest, maxsplit=1)[0]
    if word in ("#", "//"):
        return ""
    if phrase == word or _COMMAND_LINE.search(phrase):
        return word
    if look_of(word) is Look.RANDOM or meaning is Meaning.POSSIBLE:
        return word
    is_setting = separator == "=" or (is_chosen and not has_small_words(phrase))
    if not is_setting:
        return without_punctuation(word) if look_of(word) >= Look.MIXED else ""
    return phrase


def _inline(rest: str, before: str) -> str:
    if before.endswith("://"):
        return ""
    if before.endswith(("?", "&", "&amp;")):
        return without_punctuation(_matched(_PARAMETER, rest))
    if before.rstrip().endswith(";") and "=" in before and not rest.startswith(" "):
        value = _matched(_PROPERTY if ";" in rest else _WORD_IN_STRING['"'], rest)
        return value.removesuffix("'")
    if before[-1:] in _PHRASE_IN_STRING and before:
        phrase = _matched(_PHRASE_IN_STRING[before[-1]], rest)
        is_closed = rest[len(phrase) :].startswith(before[-1])
        if is_closed and not _COMMAND_LINE.search(phrase) and not has_small_words(phrase) and before[-1] != "`":
            return _NEXT_SETTING.split(phrase, maxsplit=1)[0]
    open_quote = next((quote for quote in _WORD_IN_STRING if before.count(quote) % 2), None)
    if before.endswith("\\n"):
        open_quote = '"'
    word = _matched(_WORD_IN_STRING[open_quote] if open_quote else _WORD, rest)
    return without_punctuation(_NEXT_SETTING.split(word, maxsplit=1)[0])


def _matched(form: re.Pattern[str], text: str) -> str:
    found = form.match(text)
    return found[0] if found else ""


def _is_code(value: str, rest: str, separator: str, is_variable: bool, indented: bool) -> bool:
    """Whether this is an expression or a type. `rest` is the line from the value on."""
    chain = _CHAIN.match(value)
    if not chain:
        return value[0] in "([{<|&*/" and look_of(value) is not Look.RANDOM and not _is_made_up(value)
    name = chain[1]
    after = rest[chain.end() :]
    if look_of(name) is Look.RANDOM:
        return False
    has_digit = any(map(str.isdigit, name))
    is_dotted = not name.isidentifier() and "$" not in name
    if after.startswith(("(", "[", "{", "<", "!(")):
        return is_dotted or value[0] in "&*" or not _is_made_up(value) or "_" in name
    if is_variable:
        return name.startswith(("process.env.", "os.environ", "settings.", "self.", "config."))
    if after[:1] not in ("", *" ,;)]}`\"'\\|?:.") and after[:2] not in ("!,", "!;", "!)"):
        return False
    if is_dotted:
        return not name[-1].isdigit() or "_" in name
    if _KEYWORDS.fullmatch(name) or _TYPE.fullmatch(name) or ":=" in separator:
        return True
    return not has_digit and _is_variable(name, after, separator, indented)


def _is_made_up(value: str) -> bool:
    """A password with a bracket in it, as against a call or a list."""
    if look_of(value) < Look.MIXED:
        return False
    return bool(_ENDS_IN_BRACKETS.fullmatch(value)) or not re.search(r"""[(\[{<]$|[)\]}>][,;:]?$|["'`.,]|\s""", value)


def _is_variable(name: str, after: str, separator: str, indented: bool) -> bool:
    """Whether a plain word is a variable's name. In a YAML or INI file it would be the value itself."""
    if re.match(r"[,;)\]}]| *(?:[|?=+}]|&&|or |if |as )", after) and not re.match(r";\w++ ?\w*+=", after):
        return True
    words = words_of(name)
    says_secret = name.lower() in _OWN_NAMES or (len(words) > 1 and any(map(meaning_of, words)))
    is_camel_case = len(words) > 1 and "_" not in name and name[0].islower()
    if separator.strip() == ":":
        return says_secret and (is_camel_case or len(words) == 1)
    if separator == "=":
        return says_secret and indented and (len(words) == 1 or is_camel_case or "_" in name)
    return indented or is_camel_case or "_" in name or (says_secret and len(words) == 1)
