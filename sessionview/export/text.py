"""The viewer's rows with everything open: wrapped for a terminal, or in whole lines for a pipe or a file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from sessionview.export import wording
from sessionview.model import Block, Session
from sessionview.render import syntax, words
from sessionview.render.ansi import PIPE_WIDTH
from sessionview.render.blocks import Context, has_gap, layout, undone
from sessionview.render.picture import Picture
from sessionview.render.rows import Piece, Row, Run, line_piece, plain
from sessionview.transcript import Thread, load_image

UNCUT = 10_000
"""A width at which no heading is shortened."""


def pieces(session: Session, thread: Thread, blocks: Iterable[Block], colour: bool, whole: bool) -> Iterator[Piece]:
    """With `whole` they are meant for `unwrapped`, so headings keep their length."""

    def picture(block: Block) -> Picture:
        found = Picture(load_image(thread, block))
        if colour:
            found.decode()
        return found

    context, above = Context(session.cwd, picture, colour), None
    yield line_piece([(wording.title(session), "heading")])
    yield line_piece([(" · ".join(wording.facts(session)), "muted")])
    yield line_piece([(wording.identity(session), "faint")])
    for note, stretch in wording.stretches(blocks):
        if note or above is None or above.inherited or above.abandoned:
            yield line_piece(())
        if note:
            yield line_piece([(note, "warn")])
        elif above and above.inherited:
            yield line_piece([("The fork starts here", "warn")])
        above = None
        for block in stretch:
            laid = layout(block, "open", context)
            if whole and block.kind == "prompt" and block.time:
                laid.insert(0, line_piece([(f"── {words.stamp(block.time)}", "")]))
            elif whole and block.kind not in ("prompt", "reply", "compaction"):
                laid[0] = _uncut(laid[0])
            laid = [line_piece(())] * has_gap(above, block) + laid
            yield from undone(laid) if block.abandoned else laid
            above = block


def _uncut(heading: Piece) -> Piece:
    return Piece(heading.text, lambda _: heading.rows(UNCUT))


def unwrapped(pieces: Iterable[Piece]) -> Iterator[Row]:
    """A row for each line, however long. Only tables and rules are fitted to a width."""
    first, body = None, list[Run]()
    for piece in pieces:
        for row in piece.rows(PIPE_WIDTH):
            if first is not None and row.joint != "\n":
                body += [(row.joint, "")] * bool(row.joint) + list(row.body)
                continue
            if first is not None:
                yield first._replace(body=body)
            first, body = row, list(row.body)
    if first is not None:
        yield first._replace(body=body)


def plain_text(session: Session, thread: Thread, blocks: Iterable[Block]) -> str:
    rows = unwrapped(pieces(session, thread, blocks, colour=False, whole=True))
    with syntax.without_colour():
        return "".join([(plain(row.gutter) + plain(row.body)).rstrip() + "\n" for row in rows])
