"""A session as a Markdown page. It holds no HTML, so it reads the same wherever it is pasted."""

from __future__ import annotations

import re
from collections.abc import Iterator

from sessionview.export import wording
from sessionview.export.escaping import code_span, fenced, literal, quoted
from sessionview.export.excerpt import Excerpt
from sessionview.export.prose import to_markdown
from sessionview.model import Block, Call, Session
from sessionview.render import tools, words
from sessionview.render.blocks import is_verbatim
from sessionview.render.picture import Picture
from sessionview.render.rows import plain
from sessionview.text import as_json, clean, full_output, one_line
from sessionview.transcript import load_image


def page(session: Session, excerpt: Excerpt, masked: int) -> str:
    sections = [f"# {literal(wording.title(session))}", literal(" · ".join(wording.facts(session, excerpt.scope)))]
    for note, stretch in wording.stretches(excerpt.blocks):
        paragraphs: list[str] = []
        for block in stretch:
            if block.id == excerpt.focus:
                paragraphs.append(f"*{wording.FOCUS}:*")
            if block.kind == "image":
                paragraphs.append(f"**Image** {literal(Picture(load_image(excerpt.thread, block)).label)}")
            else:
                paragraphs += filter(None, _block(block, session.cwd))
        text = "\n\n".join(paragraphs)
        sections.append(quoted(f"**{note}**\n\n{text}") if note else text)
    sections += ["---", literal(" · ".join(wording.footer(session, masked)))]
    return "\n\n".join(sections) + "\n"


def _block(block: Block, cwd: str) -> Iterator[str]:
    if block.kind == "prompt":
        yield f"## Prompt · {words.stamp(block.time)}" if block.time else "## Prompt"
        if block.text.strip():
            yield quoted(to_markdown(block.text) if block.sort == "plan" else _as_typed(block.text))
    elif block.sort in wording.TYPED:
        yield f"**{wording.TYPED[block.sort]}**"
        yield quoted(_as_typed(block.text))
    elif block.kind == "reply":
        yield to_markdown(block.text)
    elif block.kind == "thinking":
        yield "*Thinking*"
        yield quoted(to_markdown(block.text))
    elif block.call and block.kind == "command":
        yield "**Command**"
        yield fenced(block.text)
        output = full_output(block.call)
        if output.strip():
            yield fenced(output)
    elif block.call and block.kind == "tool":
        yield from _call(block, block.call, cwd)
        for remark in block.call.remarks:
            yield from _notice(remark.headline, remark.text, verbatim=True)
    else:
        headline, _, rest = block.text.strip().partition("\n")
        yield from _notice(headline, rest, is_verbatim(block))


def _notice(headline: str, text: str, verbatim: bool) -> Iterator[str]:
    yield f"*{literal(headline).strip()}*"
    if text.strip():
        yield fenced(text) if verbatim else quoted(to_markdown(text))


def _as_typed(text: str) -> str:
    """A prompt is not Markdown. If its indentation matters, only a fence keeps it."""
    text = clean(text).strip("\n")
    if re.search(r"(?m)^(?:[ \t]++\S|```)", text):
        return fenced(text)
    paragraphs = re.split(r"\n\s*\n", text.strip())
    return "\n\n".join("  \n".join(literal(line.strip()) for line in part.split("\n")) for part in paragraphs)


def _call(block: Block, call: Call, cwd: str) -> Iterator[str]:
    target = literal(one_line(call.note)) if call.action == "bash" else code_span(tools.target_of(block, call, cwd))
    heading = f"**{literal(tools.name_of(call)) or 'Tool'}** {target}".rstrip()
    outcome = literal(plain(tools.outcome_of(block, call)).strip())
    yield f"{heading} · {outcome}" if outcome else heading
    if call.action == "bash":
        yield fenced(block.text, "bash")
    elif call.items:
        signs = {"heading": "", "done": "[x] ", "chosen": "[x] "}
        yield "\n".join(f"- {signs.get(mark, '[ ] ')}{literal(text.strip())}" for mark, text in call.items)
    elif call.body:
        yield quoted(to_markdown(call.body))
    elif call.input and not call.diffs and not _only_names(call.input, block.text):
        yield fenced(as_json(call.input), "json")
    yield from (fenced(diff.unified(), "diff") for diff in call.diffs or () if diff.hunks)
    output = full_output(call).strip("\n")
    says_nothing_new = call.items or (call.action == "edit" and call.diffs)
    if output.strip() and (block.failed or not says_nothing_new):
        yield quoted(to_markdown(output)) if call.action == "agent" else fenced(output)


def _only_names(given: object, target: str) -> bool:
    """Whether a call's arguments say no more than its heading."""
    return isinstance(given, dict) and list(given.values()) == [target] and one_line(target) == target
