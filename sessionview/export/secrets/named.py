"""Secrets that are known by the name beside them: in settings, code, markup and sentences."""

from __future__ import annotations

import re
from collections.abc import Iterator

from sessionview.export.secrets import bare, sentences
from sessionview.export.secrets.names import Meaning, is_secret, meaning_of
from sessionview.export.secrets.values import CUE, REACH, Extent, line_before, quoted_at

LONGEST_NAME = 80

_NAME_START = re.compile(r"(?:(?![nrt]\\)[\w.-])*+", re.ASCII)
"""Matched backwards. The letter of an escape such as `\\n` is no part of a name."""
_NAME_END = re.compile(r"(?:\w|[.-](?=\w))*+", re.ASCII)

# The following are matched where a name ends.
_QUOTE = r"""\\?["']"""
_CLOSE = rf"(?:{_QUOTE}|`|\*\*)?\]?"
_GAP = r"[ \t]{0,60}+"
_IS = rf"{_GAP}[:=]{_GAP}"
_ASSIGNMENT = re.compile(rf"{_CLOSE}{_GAP}(?::=|=>|\?=|=(?!=)|:(?!:)|：)(?:\*\*(?= ))?{_GAP}")
_LEADS_TO_STRING = {
    "password: str = '…'": rf"(?:\??: ?&?(?:'static )?[A-Za-z][\w.\[\]<>| ]{{0,30}}?| string|\[\d*\]){_GAP}={_GAP}",
    "a string alone on the next line": rf"""{_CLOSE}{_IS}\r?\n\s{{0,60}}+(?=["'][^\n:]*+(?:\n|\Z))""",
    "password <- '…', and password As String = '…'": rf"{_GAP}(?:<-|As String =){_GAP}",
    "user, password = '…', '…'": rf"""(?<=, password){_IS}["'][^"'\n]{{0,100}}+["'],{_GAP}""",
    "password = SecretStr('…')": rf"{_CLOSE}{_IS}(?:SecretStr|String::from|\[\]byte|Some|new String|Buffer\.from)\(",
    "env.PASSWORD || '…'": rf"{_CLOSE}\)?{_GAP}(?:\|\||\?\?|\?:){_GAP}",
    "getenv('PASSWORD') or '…'": rf"{_QUOTE}\) or ",
    "env('PASSWORD', default='…')": rf"{_QUOTE},{_GAP}default{_IS}",
    "name='password' value='…'": rf"{_QUOTE}?,?\s{{1,60}}+{_QUOTE}?(?:android:)?(?:[vV]alue|content){_QUOTE}?{_IS}",
    'variable "password" { default = "…" }': rf'" \{{[^{{}}]{{0,200}}?default{_IS}',
}
_BEFORE_QUOTED = re.compile("|".join(_LEADS_TO_STRING.values()))
_ARGUMENT = re.compile(rf"{_QUOTE},{_GAP}|\(")
_COMPARISON = re.compile(rf"{_CLOSE}{_GAP}(?:[=!]==?|\.equals\(){_GAP}")
_SIBLING_VALUE = re.compile(r"""["']?[ \t]*+\r?\n(?:\S{1,100}[:-](?= ))?[\d\t→+ -]{0,70}+(value): """)
"""YAML's `name: PASSWORD`, with `value: …` on the next line."""
_DEFAULT = re.compile(r":?[-=]([^{}\n]{1,200}+)\}")
"""The shell's `${PASSWORD:-…}`."""
_ELEMENT = re.compile(
    r"""(?:</(?:name|key)>[\s\d→]{0,60}+<(?:value|string)|["']?(?: [\w:]{1,30}="[^"<>\n]{0,80}")*+)>"""
    r"\s{0,60}+(?:<!\[CDATA\[(.{1,400}?)\]\]>|([^<\s][^<\n]*+)\s{0,60}+</)"
)
"""XML's `<password>…</password>` and `<name>password</name><value>…</value>`."""

_SETTER = re.compile(rf"(?i)(?:define|env|env\w*\.get|set\w*|put|add\w*|fill|type|header|property)\({_QUOTE}#?$")
_BLOCK_SCALAR = re.compile(r"[|>][+-]?[ \t]*+\r?\n")
_PASS_AS_NOUN = re.compile(
    r"""(?i)(?:pass|pwd)(?:=(?!/)|["']? ?[:=] ?["']|(?-i:(?<=pass)): \S{1,80}+$)""", re.MULTILINE
)
"""Alone, these words are mostly a verb, a verdict or a directory."""
_ALONE_ON_NEXT_LINE = re.compile(r"(?m)(?<!=)\r?\n\s{0,60}+(?:```\w{0,10}\n)?([^\s:=(\"'`]{6,400}+)$")
_SCHEME = re.compile(r"(?:Bearer|Basic|Token) ")
"""What follows it is found by its place."""
_LISTED = re.compile(r"""\[\s{0,60}+|\\?["'],\s{0,60}+""")
_INDENTED_LINE = re.compile(r"(?: {0,8}\d{1,7}[\t→])?( *+)(?:- )?([^\r\n]*+)\r?\n?")


def find(text: str, lower: str) -> Iterator[Extent]:
    done = 0
    for cue in CUE.finditer(lower):
        if cue.start() < done:
            continue
        name = _name_around(text, cue.start())
        done = name.stop
        meaning = meaning_of(text[name.start : name.stop].rpartition("--")[2])
        if meaning is None or (meaning is Meaning.POSSIBLE and "cache" in line_before(lower, name.start)):
            continue
        for secret in _values_of(text, name, meaning):
            done = secret.stop
            yield secret


def _name_around(text: str, place: int) -> Extent:
    earlier = text[max(place - LONGEST_NAME, 0) : place][::-1]
    start = _NAME_START.match(earlier)
    end = _NAME_END.match(text, place, place + LONGEST_NAME)
    assert start and end, "both match nothing at the least"
    return Extent(place - start.end(), end.end())


def _values_of(text: str, name: Extent, meaning: Meaning) -> list[Extent]:
    if text.endswith("${", 0, name.start) and (default := _DEFAULT.match(text, name.stop)):
        return _judged(text, Extent(*default.span(1)), meaning)
    if (element := _ELEMENT.match(text, name.stop)) and _is_in_tag(text, name):
        return _judged(text, Extent(*element.span(element.lastindex or 0)), meaning)
    if secrets := _quoted_value(text, name, meaning):
        return secrets
    if sibling := _SIBLING_VALUE.match(text, name.stop):
        return _assigned(text, Extent(*sibling.span(1)), sibling.end(), meaning)
    if assignment := _ASSIGNMENT.match(text, name.stop):
        return _assigned(text, name, assignment.end(), meaning)
    told = sentences.value_of(text, name, meaning)
    return [told] if told else []


def _is_in_tag(text: str, name: Extent) -> bool:
    before = line_before(text, name.start)
    return before.endswith(("<name>", "<key>")) or before.rfind("<") > max(before.rfind(">"), before.rfind("</"))


def _judged(text: str, value: Extent | None, meaning: Meaning, assigned: bool = True) -> list[Extent]:
    if value is None or _SCHEME.match(text, value.start):
        return []
    return [value] if is_secret(meaning, text[value.start : value.stop], assigned) else []


def _quoted_value(text: str, name: Extent, meaning: Meaning) -> list[Extent]:
    """The forms of code in which only a string is a value."""
    if lead := _BEFORE_QUOTED.match(text, name.stop):
        return _judged(text, quoted_at(text, lead.end()), meaning)
    if lead := _COMPARISON.match(text, name.stop):
        return _judged(text, quoted_at(text, lead.end()), meaning, assigned=meaning is Meaning.PASSWORD)
    if lead := _ARGUMENT.match(text, name.stop):
        sets = _is_setter(text, name)
        return _judged(text, quoted_at(text, lead.end()), meaning if sets else Meaning.POSSIBLE, sets)
    return []


def _is_setter(text: str, name: Extent) -> bool:
    """Whether the next argument is this name's value, as in `setPassword("…")` and `define("PASSWORD", "…")`."""
    spelled = text[name.start : name.stop]
    if text.startswith("(", name.stop):
        return spelled.rpartition(".")[2].lower().startswith(("set", "with", "password"))
    return spelled.startswith("--") or bool(_SETTER.search(text, max(name.start - 40, 0), name.start))


def _assigned(text: str, name: Extent, start: int, meaning: Meaning) -> list[Extent]:
    if _ends_a_string(text, start) or text.endswith(('? "', "? '", "--- "), 0, name.start):
        return []
    if _PASS_AS_NOUN.match(text, name.start):
        meaning = Meaning.PASSWORD
    if meaning is Meaning.LIKELY and _is_in_env_file(text, name, start):
        meaning = Meaning.TOKEN
    if next_line := _ALONE_ON_NEXT_LINE.match(text, start):
        return _judged(text, Extent(*next_line.span(1)), meaning, assigned=False)
    if value := quoted_at(text, start):
        return _judged(text, value, meaning)
    if header := _BLOCK_SCALAR.match(text, start):
        return _block_scalar(text, name, header.end(), meaning)
    if _LISTED.match(text, start) and (items := _list_items(text, start, meaning)):
        return items
    if text.startswith(('"', "'"), start):
        # The string goes on over several lines, or was cut short.
        stop = text.find(text[start], start + 1, start + REACH)
        if stop > 0 and text[name.stop : start] == "=":
            return _judged(text, Extent(start + 1, stop), meaning, assigned=False)
        start += 1
    value = bare.value_at(text, name, start, meaning)
    return [value] if value else []


def _is_in_env_file(text: str, name: Extent, start: int) -> bool:
    """There `MAIL_KEY=` is given a secret, whereas a constant in code mostly names an entry."""
    spelled = text[name.start : name.stop]
    is_variable = spelled.isupper() and "_" in spelled and text[name.stop : start] == "="
    return is_variable and bare.starts_line(text, name)


def _ends_a_string(text: str, place: int) -> bool:
    """As the quotation mark does in `input("Password: ")` and in `"token=" + token`."""
    quote = text[place : place + 1]
    if quote not in ('"', "'", "`") or text[place + 1 : place + 2] not in " \n\\,;)]}+.:":
        return False
    return line_before(text, place).count(quote) % 2 == 1


def _list_items(text: str, place: int, meaning: Meaning) -> list[Extent]:
    items = []
    while (lead := _LISTED.match(text, place)) and (item := quoted_at(text, lead.end())):
        if not _judged(text, item, meaning, assigned=False):
            break
        items.append(item)
        place = item.stop
    return items


def _block_scalar(text: str, name: Extent, place: int, meaning: Meaning) -> list[Extent]:
    """The lines of YAML that are indented further than their name."""
    own = _INDENTED_LINE.match(line_before(text, name.start))
    depth = len(own[1]) if own else 0
    lines: list[Extent] = []
    while (line := _INDENTED_LINE.match(text, place)) and len(line[1]) > depth and line[2]:
        if not lines and (line[2].startswith("-----") or not is_secret(meaning, line[2])):
            break
        lines.append(Extent(*line.span(2), credential=lines[0].credential if lines else line[2]))
        place = line.end()
    return lines
