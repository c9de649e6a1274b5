"""What a session is about, for those that were given no title: the first thing in it that states a task."""

from __future__ import annotations

import re
from collections.abc import Iterable

SOURCE_LENGTH = 1000
"""How much of a text is enough to make a title of, when links take up most of it."""

_HOUSEKEEPING = """add-dir agents background branch bug cd chrome clear color compact config context copy cost desktop
diff doctor effort exit export extra-usage fast feedback fork help hooks ide install-github-app keybindings login logout
mcp memory model new output-style permissions plugin plugins privacy-settings quit rate-limit-options release-notes
reload-plugins remote-control rename reset resume rewind sandbox settings skills stats status tasks terminal-setup theme
upgrade usage vim voice workflows"""
HOUSEKEEPING_COMMANDS = frozenset("/" + name for name in _HOUSEKEEPING.split())
"""They steer the client, so they state no task whatever their arguments."""

_FILLER = """again ahead and carry continue cool do done exit fine go going good great hello hey hi it keep left let's
nice no nope now off ok okay on please pls proceed quit resume retry sounds sure thank thanks that there this try where
yeah yep yes you"""
_FILLER_WORDS = frozenset(_FILLER.split())

_WORD = re.compile(r"[^\W\d_][\w']+")
_PLAN_LEAD = re.compile(r"(?i)(?:please )?implement (?:the following|this) plan:(?:\s*\n| +(?=#))")
_HEADING = re.compile(r"(?m)^#{1,3} +(\S.*)")
_PLAN_LABEL = re.compile(r"(?i)(?:implementation )?plan *(?:[:—–]|- |$) *")
_SECTION_NAMES = frozenset(("", "context", "summary", "overview", "goal", "problem", "background", "task", "request"))
_PLACEHOLDER = re.compile(r"\[(?:Image #\d+|Image: source: [^\[\]\n]*|Pasted text #[^\[\]\n]*)\]")
_FENCED = re.compile(r"(?ms)^```.*?(?:^```|\Z)")
_LINE_MARKS = re.compile(r"(?m)^ {0,8}(?:(?:```|~~~)[\w+-]*$|[-=*_]{3,}$|(?:(?:#{1,6}|>|[-*+]|\[[ x]\]) +){1,4})")
_INLINE_MARKS = re.compile(
    r"""`{1,3}(?P<code>[^`\n]{1,300})`{1,3}
    | (?<!\w)!?\[(?P<label>[^\[\]\n]{0,300})\]\([^()\s]{1,500}(?:\)|\Z)
    | <(?P<address>https?://[^<>\s]{1,500})>
    | (?<![\w/*])(?P<mark>\*{1,3}|~~|_)(?P<stressed>[^\s*~_/.][^*~_\n]{0,300})(?<![\s/])(?P=mark)(?![\w/*])""",
    re.VERBOSE,
)


def is_plan(prompt: str) -> bool:
    """Whether the client wrote this prompt, to hand an approved plan to a fresh context."""
    return _PLAN_LEAD.match(prompt) is not None


def plain(markdown: str) -> str:
    """The start of a text on one line, without Markdown's marks and the addresses of its links."""
    text = _PLACEHOLDER.sub("", markdown[:SOURCE_LENGTH])
    text = _LINE_MARKS.sub("", text)
    return " ".join(_INLINE_MARKS.sub(_unmarked, text).split())


def _unmarked(found: re.Match[str]) -> str:
    if found["code"]:
        return found["code"]
    inside = found["label"] or found["address"] or found["stressed"] or ""
    return _INLINE_MARKS.sub(_unmarked, inside)


def plan_title(plan: str) -> str:
    """A plan's heading, or its first words where the heading only names a section."""
    plan = _FENCED.sub("", plan[:SOURCE_LENGTH])
    for found in _HEADING.finditer(plan):
        heading = plain(found[1])
        label = _PLAN_LABEL.match(heading)
        if label:
            heading = heading[label.end() :]
        if heading.lower() not in _SECTION_NAMES:
            return heading
        if heading:
            break
    return plain(_HEADING.sub("", plan).strip().partition("\n")[0])


def topic(requests: Iterable[str], first_work: str) -> str:
    """A title from a session's prompts and slash commands, in order, or else from the first thing that it did."""
    fallback = ""
    for request in requests:
        lead = _PLAN_LEAD.match(request)
        text = plan_title(request[lead.end() :]) if lead else plain(_without_section_name(request))
        if text.partition(" ")[0] in HOUSEKEEPING_COMMANDS:
            continue
        words = _WORD.findall(text.lower())
        if (lead and words) or _states_a_task(text, words):
            return text
        if words and not fallback:
            fallback = text
    return fallback or plain(first_work)


def _without_section_name(request: str) -> str:
    heading = _HEADING.match(request)
    return request[heading.end() :] if heading and heading[1].strip(": \r").lower() in _SECTION_NAMES else request


def _states_a_task(text: str, words: list[str]) -> bool:
    if _FILLER_WORDS.issuperset(words):
        return False
    if " " in text or len(words) > 1:
        return True
    # One word is enough for a command, and in a script that is written without spaces.
    return text.startswith("/") or (len(text) > 3 and not text.isascii())
