"""Codex's prompts and replies without what its clients put into them for one another."""

from __future__ import annotations

import re
from typing import NamedTuple

from sessionview.sources.fields import Record, count, mapping, mappings, string
from sessionview.sources.lines import decoded

_REQUEST = re.compile(r"(?m)^## My request(?: for Codex)?:")
_SELF_LINK = re.compile(r"\[(https?://[^\s\[\]]++)\]\(\1\)")
"""What the desktop app makes of a pasted address."""
_MENTIONED = re.compile(r"(?m)^## ([^\n:]++): ")
_DIRECTIVE = re.compile(r'[ \t]*+:{2,3}([a-z][\w-]*+)\{((?:"(?:[^"\\]|\\.)*+"|[^"}])*+)\}[ \t]*+')
_ATTRIBUTE = re.compile(r'(?<![\w-])([\w-]++)=(?:"((?:[^"\\]|\\.)*+)"|(\S++))')
_CITATION = re.compile("\ue200[^\ue200\ue201]*+\ue201")
_MEMORY_CITATION = "<oai-mem-citation>"


class UserMessage(NamedTuple):
    words: str
    """What the user typed."""
    context: str = ""
    """What their editor put before it, under a headline."""


def request_in(message: str) -> UserMessage:
    message = _SELF_LINK.sub(r"\1", message)
    markers = list(_REQUEST.finditer(message)) if message.lstrip().startswith("#") else []
    if not markers:
        return UserMessage(message)
    # A selection may quote the marker, so the last one counts, as it does for Codex.
    preamble = message[: markers[-1].start()].strip()
    words = message[markers[-1].end() :]
    if not preamble:
        return UserMessage(words)
    heading, _, rest = preamble.partition("\n")
    if heading.startswith("# Files mentioned"):
        names = ", ".join(_MENTIONED.findall(rest))
        return UserMessage(words, f"Files mentioned: {names}\n{rest.strip()}")
    return UserMessage(words, f"Context from the editor\n{preamble}")


class Reply(NamedTuple):
    text: str
    pull_requests: list[str]


def reply_in(message: str) -> Reply:
    """A directive is a line such as `::git-commit{cwd="…"}`, for which the desktop app shows a button or a card."""
    if message.startswith('{"findings"') or '"overall_correctness"' in message:
        message = review_text(decoded(message)) or message
    message = _CITATION.sub("", message.partition(f"\n{_MEMORY_CITATION}")[0])
    if "::" not in message:
        return Reply(message, [])
    lines = []
    pull_requests = []
    in_code = False
    for line in message.split("\n"):
        if line.lstrip().startswith(("```", "~~~")):
            in_code = not in_code
        directives = [] if in_code else _directives(line)
        if not directives:
            lines.append(line)
        for name, attributes in directives:
            if name == "git-create-pr" and attributes.get("url"):
                pull_requests.append(attributes["url"])
            elif card := _card(attributes):
                lines += ["", card, ""]
    return Reply("\n".join(lines).strip("\n"), pull_requests)


def _directives(line: str) -> list[tuple[str, dict[str, str]]]:
    """Empty unless the line holds nothing else."""
    directives = []
    at = 0
    while found := _DIRECTIVE.match(line, at):
        pairs = _ATTRIBUTE.findall(found[2])
        directives.append((found[1], {name: quoted.replace('\\"', '"') or bare for name, quoted, bare in pairs}))
        at = found.end()
    return directives if at == len(line) else []


def _card(attributes: dict[str, str]) -> str:
    """A comment on code, or any other directive that has something to say. The rest only repeat a command."""
    body = attributes.get("body") or attributes.get("summary") or attributes.get("prompt") or ""
    title = attributes.get("title") or attributes.get("name") or ""
    return _finding(title, attributes.get("file", ""), attributes.get("start"), body)


def _finding(title: str, path: str, line: object, body: str) -> str:
    parts = [f"**{title}**"] if title else []
    if path:
        parts.append(f"`{path}:{line}`" if line else f"`{path}`")
    return "\n\n".join(filter(None, (" ".join(parts), body)))


def review_text(review: Record) -> str:
    """A review's verdict and findings as Markdown. Empty if this is no review."""
    if "findings" not in review:
        return ""
    verdict = string(review.get("overall_correctness")).capitalize()
    explanation = string(review.get("overall_explanation"))
    paragraphs = [f"**{verdict}.** {explanation}" if verdict else explanation]
    for finding in mappings(review["findings"]):
        place = mapping(finding.get("code_location"))
        line = count(mapping(place.get("line_range")).get("start"))
        path = string(place.get("absolute_file_path"))
        paragraphs.append(_finding(string(finding.get("title")), path, line, string(finding.get("body"))))
    return "\n\n".join(filter(None, paragraphs))
