"""A session as a Markdown page. It holds no HTML, so it reads the same wherever it is pasted."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from sessionview.export import wording
from sessionview.export.escaping import code_span, fenced, literal, quoted
from sessionview.export.masking import Masker
from sessionview.export.prose import to_markdown
from sessionview.model import Block, Call, Session
from sessionview.render import tools, words
from sessionview.render.picture import Picture
from sessionview.render.rows import plain
from sessionview.text import as_json, clean, full_output, one_line
from sessionview.transcript import Thread, load_image


def page(session: Session, thread: Thread, blocks: Iterable[Block], masker: Masker) -> str:
    session = masker.session(session)
    parts = [f"# {literal(wording.title(session))}", literal(" · ".join(wording.facts(session)))]
    for note, stretch in wording.stretches(blocks):
        whole = (
            replace(block, image=load_image(thread, block)) if block.kind == "image" else block for block in stretch
        )
        text = "\n\n".join(part for block in whole for part in _block(masker.block(block), session.cwd) if part)
        parts.append(quoted(f"**{note}**\n\n{text}") if note else text)
    footer = [wording.identity(session), *([wording.masked_note(masker.count)] if masker.count else ())]
    return "\n\n".join([*parts, "---", literal(" · ".join(footer))]) + "\n"


def _block(block: Block, cwd: str) -> Iterator[str]:
    if block.kind == "prompt":
        yield "## Prompt" + (f" · {words.stamp(block.time)}" if block.time else "")
        yield quoted(_as_typed(block.text)) if block.text.strip() else ""
    elif block.kind == "reply":
        yield to_markdown(block.text)
    elif block.kind == "thinking":
        yield "*Thinking*"
        yield quoted(to_markdown(block.text))
    elif block.image:
        yield f"**Image** {literal(Picture(block.image).label)}"
    elif block.call and block.kind == "command":
        yield "**Command**"
        yield fenced(block.text)
        yield fenced(output) if (output := full_output(block.call)).strip() else ""
    elif block.call and block.kind == "tool":
        yield from _call(block, block.call, cwd)
    else:
        headline, _, rest = block.text.strip().partition("\n")
        yield f"*{literal(headline).strip()}*"
        yield quoted(to_markdown(rest)) if rest.strip() else ""


def _as_typed(text: str) -> str:
    """A prompt is not Markdown. If its indentation matters, only a fence keeps it."""
    text = clean(text).strip("\n")
    if re.search(r"(?m)^([ \t]+\S|```)", text):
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
    if output.strip() and (block.failed or not (call.items or (call.action == "edit" and call.diffs))):
        yield quoted(to_markdown(output)) if call.action == "agent" else fenced(output)


def _only_names(given: object, target: str) -> bool:
    """Whether a call's arguments say no more than its heading."""
    return isinstance(given, dict) and list(given.values()) == [target] and one_line(target) == target
