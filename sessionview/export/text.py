"""The viewer's rows with everything open: wrapped for a terminal, or in whole lines for a pipe or a file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from sessionview.export import wording
from sessionview.export.excerpt import Excerpt
from sessionview.model import Block, Session
from sessionview.render import syntax, words
from sessionview.render.ansi import PIPE_WIDTH
from sessionview.render.blocks import Surroundings, has_gap, is_prose, layout, undone
from sessionview.render.picture import Picture
from sessionview.render.rows import Piece, Row, Run, line_piece, plain
from sessionview.transcript import load_image

UNCUT = 10_000
"""A width at which no heading is shortened."""


def pieces(session: Session, excerpt: Excerpt, colour: bool, whole: bool) -> Iterator[Piece]:
    """With `whole` they are meant for `unwrapped`, so headings keep their length."""

    def picture(block: Block) -> Picture:
        found = Picture(load_image(excerpt.thread, block))
        if colour:
            found.decode()
        return found

    context = Surroundings(session.cwd, picture, colour)
    yield line_piece([(wording.title(session), "heading")])
    yield line_piece([(" · ".join(wording.facts(session, excerpt.scope)), "muted")])
    yield line_piece([(wording.identity(session), "faint")])
    previous_note = ""
    for note, stretch in wording.stretches(excerpt.blocks):
        yield line_piece(())
        if note:
            yield line_piece([(note, "warn")])
        elif previous_note == wording.INHERITED:
            yield line_piece([("The fork starts here", "warn")])
        previous_note = note
        above = None
        for block in stretch:
            laid = _block(block, context, whole)
            if block.id == excerpt.focus:
                laid.insert(0, line_piece([(f"── {wording.FOCUS}", "accent")]))
            if has_gap(above, block):
                laid.insert(0, line_piece(()))
            yield from undone(laid) if block.abandoned else laid
            above = block


def _block(block: Block, context: Surroundings, whole: bool) -> list[Piece]:
    laid = layout(block, "open", context)
    if whole and block.kind == "prompt" and block.time:
        laid.insert(0, line_piece([(f"── {words.stamp(block.time)}", "")]))
    elif whole and not is_prose(block):
        laid[0] = _uncut(laid[0])
    return laid


def _uncut(heading: Piece) -> Piece:
    return Piece(heading.text, lambda _: heading.rows(UNCUT))


def unwrapped(pieces: Iterable[Piece]) -> Iterator[Row]:
    """A row for each line, however long. Only tables and rules are fitted to a width."""
    first: Row | None = None
    body: list[Run] = []
    for piece in pieces:
        for row in piece.rows(PIPE_WIDTH):
            if first is not None and row.joint != "\n":
                if row.joint:
                    body.append((row.joint, ""))
                body += row.body
                continue
            if first is not None:
                yield first._replace(body=body)
            first = row
            body = list(row.body)
    if first is not None:
        yield first._replace(body=body)


def plain_text(session: Session, excerpt: Excerpt, masked: int) -> str:
    rows = unwrapped(pieces(session, excerpt, colour=False, whole=True))
    with syntax.without_colour():
        lines = [(plain(row.gutter) + plain(row.body)).rstrip() for row in rows]
    if masked:
        lines += ["", wording.masked_note(masked)]
    return "\n".join(lines) + "\n"
