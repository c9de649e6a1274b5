"""A block as pieces, folded or not."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

from sessionview.model import Block, Call
from sessionview.render import markdown, plaintext, tools, words
from sessionview.render.picture import Picture
from sessionview.render.rows import Line, Piece, Row, cells, fit, indented, plain, wrap
from sessionview.text import one_line

Fold = Literal["closed", "brief", "open"]

BRIEF_LINES = {"edit": 24, "failure": 6, "prompt": 14}
BRIEF_LINE_LENGTH = 160
PREVIEW_SIZE = 48, 10
INDENT: Line = [("  ", "")]
_PROSE = ("prompt", "reply", "compaction")


class Context(NamedTuple):
    cwd: str
    picture: Callable[[Block], Picture]
    colour: bool = True


def has_gap(above: Block | None, block: Block) -> bool:
    """A blank row sets prose apart. Folded rows stay together."""
    return above is not None and block.kind != "image" and (above.kind in _PROSE or block.kind in _PROSE)


def can_fold(block: Block) -> bool:
    if block.kind == "prompt":
        return not _is_short(block.text, BRIEF_LINES["prompt"])
    if block.kind == "command":
        return bool(block.call and block.call.output) or not _is_short(block.text, 1, 60)
    if block.kind == "notice":
        return not _is_short(block.text, 1, 60)
    return block.kind != "reply"


def first_fold(block: Block) -> Fold:
    """How a block starts: edits on their diff and failures on their first lines, both cut short."""
    call = block.call
    if block.kind == "prompt":
        return "brief" if can_fold(block) else "open"
    if block.kind in ("reply", "image") or (block.kind == "notice" and call):
        return "open"
    if not call or call.output is None or call.status == "refused":
        return "closed"
    if block.failed or (block.kind == "command" and call.action == "bash" and call.output):
        return "brief"
    if call.action == "edit" and call.diffs:
        text = "\n".join(line for change in call.diffs for hunk in change.hunks for line in hunk.lines[:100])
        return "open" if _is_short(text, BRIEF_LINES["edit"] + 2) else "brief"
    return "closed"


def toggled(block: Block, fold: Fold) -> Fold:
    return "open" if fold != "open" else "brief" if block.kind == "prompt" else "closed"


def layout(block: Block, fold: Fold, context: Context) -> list[Piece]:
    """Never empty. A block that can fold has its heading first."""
    if block.kind == "prompt":
        return _prompt(block, fold)
    if block.kind == "reply":
        return markdown.pieces(block.text)
    arrow = ("▸ " if fold == "closed" else "▾ ", "muted") if can_fold(block) else ("· ", "faint")
    headline, _, rest = block.text.strip().partition("\n")
    if block.kind == "image":
        picture = context.picture(block)
        preview = Piece("", lambda width: picture.rows(min(width, PREVIEW_SIZE[0]), PREVIEW_SIZE[1]))
        body = [preview] if fold != "closed" and picture.size and context.colour else []
        return [_heading([arrow, ("Image  ", "bold")], [(picture.label, "muted")]), *indented(body, INDENT)]
    if block.kind == "thinking":
        gist = one_line(block.text).replace("**", "") if fold == "closed" else ""
        body = markdown.pieces(block.text, "muted italic") if fold != "closed" else []
        return [_heading([arrow, ("Thinking  ", "muted")], [(gist, "comment italic")]), *indented(body, INDENT)]
    if block.call and block.kind != "notice":
        return _call(block, block.call, arrow, fold, context.cwd)
    roles = "bad" if block.failed else "muted"
    more = block.text if len(headline) > 60 and block.kind == "notice" else rest
    body = markdown.pieces(more) if fold != "closed" and more else []
    title = [(one_line(headline), roles)]
    if block.kind == "compaction":
        return [Piece(plain(title), partial(_divider, [arrow, *title])), *indented(body, INDENT)]
    return [_heading([arrow], title), *indented(body, INDENT)]


def _is_short(text: str, lines: int, line_length: int = BRIEF_LINE_LENGTH) -> bool:
    return len(text) <= lines * line_length and text.strip().count("\n") < lines


def _call(block: Block, call: Call, arrow: tuple[str, str], fold: Fold, cwd: str) -> list[Piece]:
    if block.kind == "command":
        name, _, target = one_line(block.text).partition(" ")
        name, target = ("!", one_line(block.text[1:])) if call.action == "bash" else (name, target)
        lead = [arrow, (name + " ", "bold accent")]
        gist = one_line((call.output or "").lstrip().partition("\n")[0])
        outcome: Line = [(gist, "muted")] if fold == "closed" and name != "!" else ()
    else:
        lead = [arrow, (tools.name_of(call) + "  ", "bold")]
        target, outcome = tools.target_of(block, call, cwd), tools.outcome_of(block, call)
        if fold == "open" and call.action == "bash":
            target = one_line(call.note)
    heading = _heading(lead, [(target, "")], outcome, keep_end=call.action in ("read", "edit"))
    if fold == "closed":
        return [heading]
    body = tools.body_of(block, call, cwd, fold == "brief")
    if fold == "brief":
        body = _shortened(body, BRIEF_LINES["edit" if call.action == "edit" and not block.failed else "failure"])
    return [heading, *indented(body, INDENT)]


def _heading(lead: Line, target: Line, outcome: Line = (), keep_end: bool = False) -> Piece:
    """One row. The target gives way first, down to half of the room."""

    def rows(width: int) -> list[Row]:
        room = width - cells(lead)
        after = fit(outcome, max(room - 2 - cells(target), room // 2 - 2)) if plain(outcome) else []
        shown = fit(target, room - (cells(after) + 2 if after else 0), keep_end)
        gap = [("  ", "")] if after and plain(shown) else []
        return [Row([*lead[1:], *shown, *gap, *after], lead[:1])]

    return Piece(plain(target), rows)


def _divider(title: Line, width: int) -> list[Row]:
    body = [*fit(title[1:], width - 4), (" ", "")]
    return [Row(body, title[:1], tail=[("─" * (width - cells(body) - 2), "faint")])]


def _shortened(pieces: list[Piece], most: int, fill: str = "") -> list[Piece]:
    """The first rows, and a count of what is hidden."""

    def rows(width: int) -> list[Row]:
        laid: list[Row] = []
        for piece in pieces:
            laid += piece.rows(width)
            if len(laid) > most + 1:
                total = sum(piece.text.count("\n") + 1 for piece in pieces)
                hidden = total - sum(row.joint == "\n" for row in laid[:most])
                note = f"… {words.counted(hidden, 'more line')}" if hidden > 0 else "… more"
                return [*laid[:most], Row(gutter=[("  " * bool(fill) + note, "muted")], fill=fill)]
        return laid

    return [Piece(pieces[0].text, rows)] if pieces else []


def _prompt(block: Block, fold: Fold) -> list[Piece]:
    tail = [(f" {words.clock(block.time)} ", "muted")]

    def rows(chunk: str, first: bool, width: int) -> list[Row]:
        laid: list[Row] = []
        for text in plaintext.safe_lines(chunk):
            timed = first and not laid and width >= 40
            room = max(width - 3, 1)
            for body, joint in wrap([(text, "")], room, first_width=room - cells(tail) + 1 if timed else 0):
                mark = "❯ " if first and not laid else "  "
                laid.append(Row(body, [(mark, "bold accent")], "prompt", joint, tail if timed and not laid else ()))
        return laid

    chunks = enumerate(plaintext.chunks(block.text))
    pieces = [Piece(chunk, partial(rows, chunk, not index)) for index, (chunk, _) in chunks]
    return pieces if fold == "open" else _shortened(pieces, BRIEF_LINES["prompt"] - 4, "prompt")


def undone(pieces: list[Piece]) -> list[Piece]:
    """Mark pieces as part of a turn that was rewound."""
    return indented(pieces, [("┊ ", "warn")])
