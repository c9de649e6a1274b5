"""Blocks as text, Markdown, HTML or JSON. A format is imported only when it is asked for."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, NamedTuple

from sessionview.export.files import proposed_path, save
from sessionview.export.selection import selected, source_text, turn_of

if TYPE_CHECKING:
    from sessionview.history import History
    from sessionview.model import Block, Session
    from sessionview.transcript import Thread

__all__ = [
    "FORMATS",
    "SUFFIXES",
    "Document",
    "Format",
    "Options",
    "document",
    "proposed_path",
    "save",
    "source_text",
    "turn_of",
]

Format = Literal["text", "markdown", "html", "json"]

SUFFIXES: dict[Format, str] = {"text": ".txt", "markdown": ".md", "html": ".html", "json": ".json"}
FORMATS: dict[str, Format] = {suffix: name for name, suffix in SUFFIXES.items()}
FORMATS |= {".htm": "html", ".markdown": "markdown"}


class Options(NamedTuple):
    format: Format
    tools: bool = True
    thinking: bool = True
    mask: bool = True
    """Applies to Markdown and HTML, which are made for sharing. Text and JSON are never masked."""


class Document(NamedTuple):
    text: str
    masked: int = 0
    """How many different credentials were masked."""


def document(history: History, session: Session, thread: Thread, blocks: Iterable[Block], options: Options) -> Document:
    """These blocks of a session's thread, which are left as they are."""
    chosen = selected(blocks, options.tools, options.thinking)
    if options.format == "json":
        from sessionview.export.data import transcript_json

        return Document(transcript_json(session, chosen))
    if options.format == "text":
        from sessionview.export.text import plain_text

        return Document(plain_text(session, thread, chosen))

    from sessionview.export.masking import Masker

    masker = Masker(options.mask)
    if options.format == "markdown":
        from sessionview.export.markdown import page

        text = page(session, thread, chosen, masker)
    else:
        from sessionview.export.html import Page

        text = Page(history, session, masker, options.thinking).render(thread, chosen)
    return Document(text, masker.count)
