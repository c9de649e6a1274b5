"""A session as one HTML file that runs nothing and loads nothing."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterable
from html import escape

from sessionview.changes.gathering import Summary
from sessionview.changes.net import FileChange
from sessionview.export import prose, wording
from sessionview.export.excerpt import Excerpt
from sessionview.export.masking import Masker
from sessionview.export.styles import Styles
from sessionview.export.text import unwrapped
from sessionview.model import Block, Call, Session
from sessionview.render import diff, plaintext, tools, words
from sessionview.render.blocks import can_fold, first_fold, is_verbatim
from sessionview.render.picture import Picture
from sessionview.render.rows import Line
from sessionview.text import clean, full_output, one_line
from sessionview.transcript import load_image

HEADLINE_LENGTH = 200
OPEN_SUMMARY = 12
"""A summary of changes with more items than this starts folded."""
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
{summary}
{blocks}
</main>
<footer>{footer}</footer>
</body>
</html>
"""


class HtmlPage:
    def __init__(self, session: Session, masker: Masker) -> None:
        """The session, and the blocks to come, are masked already."""
        self.session = session
        self.masker = masker
        self.styles = Styles()
        self._outline: list[str] = []
        self._edit_anchors: dict[str, str] = {}
        """By block."""

    def render(self, excerpt: Excerpt, changes: Summary | None) -> str:
        body = self._thread(excerpt)
        summary = self._changes(changes) if changes else ""
        sheet = self.styles.sheet()
        digest = base64.b64encode(hashlib.sha256(sheet.encode()).digest()).decode()
        return _PAGE.format(
            policy=f"{_POLICY}; style-src 'sha256-{digest}'",
            title=escape(wording.title(self.session)),
            kind="title" if len(self.session.title) <= LARGE_TITLE_LENGTH else "opening",
            sheet=sheet,
            facts=_listed(wording.facts(self.session, excerpt.scope)),
            outline=f"<nav>{''.join(self._outline)}</nav>" if len(self._outline) >= OUTLINE_FROM else "",
            summary=summary,
            blocks=body,
            footer=_listed([*wording.footer(self.session, self.masker.count), "exported by sessionview"]),
        )

    def _thread(self, excerpt: Excerpt) -> str:
        sections = []
        for note, stretch in wording.stretches(excerpt.blocks):
            inner = "\n".join([self._block(excerpt, block) for block in stretch])
            kind = "rewound" if note == wording.REWOUND else "inherited"
            sections.append(_fold(f"aside {kind}", note, inner, is_open=True) if note else inner)
        return "\n".join(sections)

    def _block(self, excerpt: Excerpt, block: Block) -> str:
        is_open = first_fold(block) != "closed" or block.id == excerpt.focus
        if block.kind == "prompt":
            return self._prompt(excerpt, block)
        if block.sort in wording.TYPED:
            label = wording.TYPED[block.sort]
            return f'<section class="prompt feedback"><time>{label}</time>{_as_typed(block.text)}</section>'
        if block.kind == "reply":
            return self._prose(block.text, "reply")
        if block.kind == "thinking":
            gist = one_line(block.text, HEADLINE_LENGTH).replace("**", "")
            return _fold("thinking", self._heading("Thinking", gist), self._prose(block.text), is_open)
        if block.kind == "image":
            return _figure(Picture(load_image(excerpt.thread, block)))
        if block.call and block.kind == "command":
            return self._command(block, block.call, is_open)
        subagents = self._subagents(excerpt.subagents.get(block.id, []))
        if block.call and block.kind == "tool":
            return self._call(block, block.call, subagents, is_open)
        headline, _, rest = block.text.strip().partition("\n")
        if len(headline) > HEADLINE_LENGTH:
            rest = block.text
        title = self.styles.line([(one_line(headline, HEADLINE_LENGTH), "bad" if block.failed else "")])
        body = self._verbatim(rest) if is_verbatim(block) else self._prose(rest)
        return _fold(block.kind, title, body + subagents, is_open)

    def _verbatim(self, text: str) -> str:
        return self.styles.rows(unwrapped(plaintext.output(text))) if text.strip() else ""

    def _prose(self, text: str, names: str = "") -> str:
        names = f"prose {names}".strip()
        return f'<div class="{names}">{prose.to_html(text, self.styles)}</div>' if text.strip() else ""

    def _prompt(self, excerpt: Excerpt, block: Block) -> str:
        anchor = ""
        turn = excerpt.turns[block.id]
        if turn and not excerpt.name:
            gist = escape(one_line(block.text, 120)) or "Image"
            self._outline.append(f'<a href="#prompt-{turn}"><i>{turn}</i>{gist}</a>')
            anchor = f' id="prompt-{turn}"'
        when = words.stamp(block.time) if block.time else ""
        text = self._prose(block.text) if block.sort == "plan" else _as_typed(block.text)
        return f'<section class="prompt"{anchor}><time>{when}</time>{text}</section>'

    def _heading(self, name: str, target: str, outcome: Line = ()) -> str:
        return (
            f'<b>{escape(name)}</b> <span class="target">{escape(target)}</span>'
            f' <span class="outcome">{self.styles.line(outcome)}</span>'
        )

    def _rows(self, block: Block, call: Call) -> str:
        return self.styles.rows(unwrapped(tools.body_of(block, call, self.session.cwd)))

    def _command(self, block: Block, call: Call, is_open: bool) -> str:
        if call.action == "bash":
            heading = self._heading("!", one_line(block.text.removeprefix("!")))
        else:
            name, _, arguments = one_line(block.text).partition(" ")
            heading = self._heading(name, arguments)
        body = self._rows(block, call) if can_fold(block) else ""
        return _fold("call command", heading, body, is_open)

    def _call(self, block: Block, call: Call, subagents: str, is_open: bool) -> str:
        target = tools.target_of(block, call, self.session.cwd)
        heading = self._heading(tools.name_of(call), target, tools.outcome_of(block, call))
        if call.workflow:
            body = self._rows(block, call) + subagents
        elif call.action == "agent":
            # A subagent's transcript starts with its task and, unless it failed, ends with its report.
            report = "" if subagents and not block.failed else self._prose(full_output(call))
            body = f'<div class="thread">{subagents or self._prose(call.body, "muted")}{report}</div>'
        elif call.action == "plan" and call.body:
            body = self._prose(call.body, "plan") + self._prose(full_output(call) if block.failed else "")
        else:
            body = self._rows(block, call)
        for remark in call.remarks:
            title = self.styles.line([(one_line(remark.headline), "bad" if remark.failed else "")])
            body += _fold("notice", title, self._verbatim(remark.text), is_open=True)
        anchor = ""
        if call.diffs:
            anchor = f"edit-{len(self._edit_anchors) + 1}"
            self._edit_anchors[block.id] = anchor
        return _fold("call", heading, body, is_open, anchor)

    def _subagents(self, subagents: list[Excerpt]) -> str:
        """One is shown as it is. Of a workflow's many, each is folded under its task."""
        if len(subagents) == 1:
            return self._thread(subagents[0])
        folds = []
        for subagent in subagents:
            task = next((block.text for block in subagent.blocks if block.kind == "prompt"), "")
            heading = self._heading("Agent", one_line(task, HEADLINE_LENGTH))
            folds.append(_fold("call", heading, f'<div class="thread">{self._thread(subagent)}</div>'))
        return "".join(folds)

    def _changes(self, changes: Summary) -> str:
        """The files that were changed, each linked to its first edit, then commits and pull requests."""
        items = [self._changed_file(file) for file in changes.files]
        for commit in changes.commits:
            items.append(f"<code>{self._masked(commit.hash or 'commit')}</code> {self._masked(commit.subject)}")
        for address in map(self._masked, changes.pull_requests):
            is_link = address.startswith("https://")
            items.append(f'<a href="{address}" rel="noreferrer">{address}</a>' if is_link else address)
        if not items:
            return ""
        counts = {
            "file": len(changes.project_files),
            "commit": len(changes.commits),
            "pull request": len(changes.pull_requests),
        }
        gist = ", ".join(words.counted(count, noun) for noun, count in counts.items() if count)
        heading = self._heading("Changes", gist, diff.counts(changes.added, changes.removed))
        listed = "".join(f"<li>{item}</li>" for item in items)
        return _fold("call changes", heading, f"<ul>{listed}</ul>", is_open=len(items) <= OPEN_SUMMARY)

    def _changed_file(self, file: FileChange) -> str:
        name = self._masked(words.short_path(file.name))
        anchors = [self._edit_anchors[edit.block.id] for edit in file.edits if edit.block.id in self._edit_anchors]
        if anchors:
            name = f'<a href="#{anchors[0]}">{name}</a>'
        remarks: list[str] = [] if file.state == "modified" else [file.state]
        if not file.inside:
            remarks.append("outside the project")
        said = self._masked(" · ".join([*remarks, *file.notes]))
        return f'{name} {self.styles.line(diff.counts(file.added, file.removed))} <span class="muted">{said}</span>'

    def _masked(self, text: str) -> str:
        return escape(one_line(self.masker.text(text), 1000))


def _as_typed(text: str) -> str:
    typed = escape(clean(text).strip("\n"), quote=False)
    return f'<div class="typed">{typed}</div>'


def _listed(texts: Iterable[str]) -> str:
    return " ".join(f"<span>{escape(text)}</span>" for text in texts)


def _fold(names: str, heading: str, body: str, is_open: bool = False, anchor: str = "") -> str:
    attributes = f'class="fold {names}"'
    if anchor:
        attributes += f' id="{anchor}"'
    if not body:
        return f'<div {attributes}><div class="summary">{heading}</div></div>'
    if is_open:
        attributes += " open"
    return f'<details {attributes}><summary class="summary">{heading}</summary>{body}</details>'


def _figure(picture: Picture) -> str:
    """Only what decodes as an image is embedded, under the type that it turned out to have."""
    picture.decode()
    label = escape(picture.label)
    if not picture.size:
        return f"<figure><figcaption>Image: {label}</figcaption></figure>"
    kind = "jpeg" if picture.format == "MPO" else picture.format.lower()
    source = f"data:image/{kind};base64,{base64.b64encode(picture.data).decode()}"
    return f'<figure><img alt="Image" src="{source}"><figcaption>{label}</figcaption></figure>'
