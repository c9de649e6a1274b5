"""The user's words: the one tinted band, with their time at its top right."""

from __future__ import annotations

from functools import partial

from sessionview.model import Block
from sessionview.render import markdown, plaintext, words
from sessionview.render.rows import Line, Piece, Row, cells, wrap

FILL = "prompt"
NARROWEST_WITH_TIME = 40
_MARK: Line = [("❯ ", "bold accent")]
_MARGIN: Line = [("  ", "")]


def pieces(block: Block) -> list[Piece]:
    """Text is shown as it was typed. A plan is the model's Markdown, below a line that the client wrote."""
    typed = block.text
    plan = ""
    if block.sort == "plan":
        lead, _, plan = block.text.partition("\n")
        typed = lead + "\n"
    first, *others = (chunk for chunk, _ in plaintext.chunks(typed))
    time = [(f" {words.clock(block.time)} ", "muted")]
    result = [Piece(first, partial(_rows, first, time))]
    result += (Piece(chunk, partial(_rows, chunk, None)) for chunk in others)
    if plan:
        result += (Piece(piece.text, partial(_tinted, piece)) for piece in markdown.pieces(plan))
    return result


def _rows(chunk: str, time: Line | None, width: int) -> list[Row]:
    """The chunk that has a `time` is the first."""
    room = max(width - 3, 1)
    rows: list[Row] = []
    for text in plaintext.safe_lines(chunk):
        is_top = time is not None and not rows
        tail = time if time and is_top and width >= NARROWEST_WITH_TIME else ()
        for body, joint in wrap([(text, "")], room, first_width=room - cells(tail) + 1 if tail else 0):
            if is_top and not rows:
                rows.append(Row(body, _MARK, FILL, joint, tail))
            else:
                rows.append(Row(body, _MARGIN, FILL, joint))
    return rows


def _tinted(piece: Piece, width: int) -> list[Row]:
    return [row._replace(gutter=[*_MARGIN, *row.gutter], fill=FILL) for row in piece.rows(max(width - 3, 1))]
