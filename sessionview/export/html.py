"""A session as one HTML file that runs nothing and loads nothing."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterable
from dataclasses import replace
from html import escape

from sessionview.export import prose, wording
from sessionview.export.masking import Masker
from sessionview.export.selection import selected
from sessionview.export.styles import Styles
from sessionview.export.text import unwrapped
from sessionview.history import History
from sessionview.model import Block, Call, Session
from sessionview.render import tools, words
from sessionview.render.blocks import can_fold, first_fold
from sessionview.render.picture import Picture
from sessionview.render.rows import Line
from sessionview.text import clean, full_output, one_line
from sessionview.transcript import Thread, Transcript, load_image

DEEPEST_SUBAGENT = 20
LARGE_TITLE_LENGTH = 60
OUTLINE_FROM = 3
"""With fewer prompts than this, a page has no outline."""

_POLICY = "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'"
_PAGE = """\
<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{sheet}</style>
</head>
<body>
<header><h1 class="{kind}">{title}</h1><p>{facts}</p></header>
{outline}
<main>
{blocks}
</main>
<footer>{footer}</footer>
</body>
</html>
"""


class Page:
    def __init__(self, history: History, session: Session, masker: Masker, thinking: bool) -> None:
        self.history, self.session, self.masker, self.thinking = history, masker.session(session), masker, thinking
        self.styles = Styles()
        self._outline: list[str] = []
        self._threads: list[Thread] = []
        """The thread in hand, after those that led to it."""

    def render(self, thread: Thread, blocks: Iterable[Block]) -> str:
        body = self._thread(thread, blocks)
        sheet = self.styles.sheet()
        digest = base64.b64encode(hashlib.sha256(sheet.encode()).digest()).decode()
        masked = [wording.masked_note(self.masker.count)] if self.masker.count else []
        return _PAGE.format(
            policy=f"{_POLICY}; style-src 'sha256-{digest}'",
            title=escape(wording.title(self.session)),
            kind="title" if len(self.session.title) <= LARGE_TITLE_LENGTH else "opening",
            sheet=sheet,
            facts=_listed(wording.facts(self.session)),
            outline=f"<nav>{''.join(self._outline)}</nav>" if len(self._outline) >= OUTLINE_FROM else "",
            blocks=body,
            footer=_listed([wording.identity(self.session), *masked, "exported by sessionview"]),
        )

    def _thread(self, thread: Thread, blocks: Iterable[Block]) -> str:
        self._threads.append(thread)
        parts = []
        for note, stretch in wording.stretches(blocks):
            inner = "\n".join([self._block(thread, block) for block in stretch])
            kind = "rewound" if note == wording.REWOUND else "inherited"
            parts.append(_fold(f"aside {kind}", note, inner, True) if note else inner)
        self._threads.pop()
        return "\n".join(parts)

    def _block(self, thread: Thread, original: Block) -> str:
        if original.kind == "image":
            original = replace(original, image=load_image(thread, original))
        block = self.masker.block(original)
        if block.kind == "prompt":
            return self._prompt(block)
        if block.kind == "reply":
            return self._prose(block.text, "reply")
        if block.kind == "thinking":
            gist = one_line(block.text, 200).replace("**", "")
            return _fold("thinking", self._heading("Thinking", gist), self._prose(block.text))
        if block.image:
            return _figure(Picture(block.image))
        if block.call and block.kind == "command":
            return self._command(block, block.call)
        if block.call and block.kind == "tool":
            return self._call(block, block.call, self._subagent(thread, original))
        headline, _, rest = block.text.strip().partition("\n")
        rest = block.text if len(headline) > 200 else rest
        title = self.styles.line([(one_line(headline, 200), "bad" if block.failed else "")])
        return _fold(block.kind, title, self._prose(rest), first_fold(block) == "open")

    def _prose(self, text: str, names: str = "") -> str:
        names = f"prose {names}".strip()
        return f'<div class="{names}">{prose.to_html(text, self.styles)}</div>' if text.strip() else ""

    def _prompt(self, block: Block) -> str:
        anchor, when = "", words.stamp(block.time) if block.time else ""
        if len(self._threads) == 1 and not block.abandoned:
            name = f"prompt-{len(self._outline) + 1}"
            self._outline.append(f'<a href="#{name}">{escape(one_line(block.text, 120)) or "Image"}</a>')
            anchor = f' id="{name}"'
        text = escape(clean(block.text).strip("\n"), quote=False)
        return f'<section class="prompt"{anchor}><time>{when}</time><div>{text}</div></section>'

    def _heading(self, name: str, target: str, outcome: Line = ()) -> str:
        return (
            f'<b>{escape(name)}</b> <span class="target">{escape(target)}</span>'
            f' <span class="outcome">{self.styles.line(outcome)}</span>'
        )

    def _rows(self, block: Block, call: Call) -> str:
        return self.styles.rows(unwrapped(tools.body_of(block, call, self.session.cwd)))

    def _command(self, block: Block, call: Call) -> str:
        name, _, target = one_line(block.text).partition(" ")
        name, target = ("!", one_line(block.text[1:])) if call.action == "bash" else (name, target)
        body = self._rows(block, call) if can_fold(block) else ""
        return _fold("call command", self._heading(name, target), body, first_fold(block) != "closed")

    def _call(self, block: Block, call: Call, subagent: str) -> str:
        target = tools.target_of(block, call, self.session.cwd)
        heading = self._heading(tools.name_of(call), target, tools.outcome_of(block, call))
        if call.action == "agent":
            # A subagent's transcript starts with its task and, unless it failed, ends with its report.
            report = "" if subagent and not block.failed else self._prose(full_output(call))
            body = f'<div class="thread">{subagent or self._prose(call.body, "muted")}{report}</div>'
        elif call.action == "plan" and call.body:
            body = self._prose(call.body, "plan") + self._prose(full_output(call) if block.failed else "")
        else:
            body = self._rows(block, call)
        return _fold("call", heading, body, first_fold(block) != "closed")

    def _subagent(self, thread: Thread, block: Block) -> str:
        child = self.history.subagent_of(self.session, thread, block)
        if not child or child in self._threads or len(self._threads) > DEEPEST_SUBAGENT:
            return ""
        try:
            blocks = Transcript.whole(child).blocks.values()
        except OSError:
            return ""
        return self._thread(child, selected(blocks, True, self.thinking))


def _listed(texts: Iterable[str]) -> str:
    return " ".join(f"<span>{escape(text)}</span>" for text in texts)


def _fold(names: str, heading: str, body: str, is_open: bool = False) -> str:
    if not body:
        return f'<div class="fold {names}"><div class="summary">{heading}</div></div>'
    return (
        f'<details class="fold {names}"{" open" * is_open}><summary class="summary">{heading}</summary>{body}</details>'
    )


def _figure(picture: Picture) -> str:
    """Only what decodes as an image is embedded, under the type that it turned out to have."""
    picture.decode()
    image = ""
    if picture.size:
        kind = "jpeg" if picture.format == "MPO" else picture.format.lower()
        image = f'<img alt="Image" src="data:image/{kind};base64,{base64.b64encode(picture.data).decode()}">'
    return f"<figure>{image}<figcaption>{'' if image else 'Image: '}{escape(picture.label)}</figcaption></figure>"
