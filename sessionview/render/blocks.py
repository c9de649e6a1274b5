"""A block as pieces, folded or not."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

from sessionview.model import Block, Call
from sessionview.render import markdown, plaintext, prompts, tools, words
from sessionview.render.picture import Picture
from sessionview.render.rows import Line, Piece, Row, Run, cells, fit, indented, line_piece, plain
from sessionview.sources import titles
from sessionview.text import one_line

Fold = Literal["closed", "brief", "open"]

BRIEF_EDIT_LINES = 24
BRIEF_PROMPT_LINES = 14
BRIEF_LINES = 6
BRIEF_LINE_LENGTH = 160
PREVIEW_WIDTH = 48
PREVIEW_HEIGHT = 10
INDENT: Line = [("  ", "")]
_VERBATIM_SORTS = ("hook", "nudge", "api_error", "attachment", "unknown", "pull_request")


class Surroundings(NamedTuple):
    cwd: str
    picture: Callable[[Block], Picture]
    colour: bool = True
    side_by_side: bool = False


def is_band(block: Block) -> bool:
    """Whether it is drawn as the user's words. A command that only steers the client is a row instead."""
    if block.kind == "command" and block.text.partition(" ")[0] in titles.HOUSEKEEPING_COMMANDS:
        return False
    return block.is_users_words


def is_verbatim(notice: Block) -> bool:
    """Whether the text below its headline is to be shown as it is, and not as Markdown."""
    return notice.sort in _VERBATIM_SORTS or (notice.sort == "report" and not notice.call)


def is_prose(block: Block) -> bool:
    """It has no heading of one row."""
    return block.kind in ("reply", "compaction") or is_band(block)


def has_gap(above: Block | None, block: Block) -> bool:
    """A blank row sets prose apart. Folded rows stay together."""
    return above is not None and block.kind != "image" and (is_prose(above) or is_prose(block))


def can_fold(block: Block) -> bool:
    if is_band(block):
        return not _is_short(f"{block.text}\n{_printed(block)}", BRIEF_PROMPT_LINES)
    if block.kind == "command" and block.call and block.call.output:
        return True
    if block.kind in ("command", "notice"):
        return not tools.fits_heading(block.text.strip())
    return block.kind != "reply"


def first_fold(block: Block) -> Fold:
    """How a block starts: edits on their diff, and failures and whatever caused a reply on their first lines."""
    if is_band(block):
        return "brief" if can_fold(block) else "open"
    if block.kind in ("reply", "image"):
        return "open"
    if block.kind == "notice":
        if "\n" not in block.text or not (block.is_conversation or block.call):
            return "closed"
        return "open" if _is_short(block.text, BRIEF_LINES + 1) else "brief"
    call = block.call
    if not call or call.output is None or call.status == "refused":
        return "closed"
    if block.failed or (block.kind == "command" and call.action == "bash" and call.output):
        return "brief"
    if block.is_users_words and not tools.fits_heading(block.text):
        return "brief"
    if call.action == "question" and len(tools.answers(call)) > tools.SHORT_TARGET_LENGTH:
        return "brief"
    if call.action == "edit" and call.diffs:
        text = "\n".join(line for change in call.diffs for hunk in change.hunks for line in hunk.lines[:100])
        return "open" if _is_short(text, BRIEF_EDIT_LINES + 2) else "brief"
    return "closed"


def toggled(block: Block, fold: Fold) -> Fold:
    if fold != "open":
        return "open"
    return "brief" if is_band(block) else "closed"


def layout(block: Block, fold: Fold, context: Surroundings) -> list[Piece]:
    """Never empty. A block that can fold has its heading first."""
    if is_band(block):
        band = prompts.pieces(block)
        if _printed(block):
            band += indented(plaintext.output(_printed(block), "muted", words=True), INDENT)
        return band if fold == "open" else _shortened(band, BRIEF_PROMPT_LINES - 4, prompts.FILL)
    if block.kind == "reply":
        return markdown.pieces(block.text)
    arrow = _arrow(block, fold)
    if block.kind == "image":
        return _image(block, arrow, fold, context)
    if block.kind == "thinking":
        return _thinking(block, arrow, fold)
    if block.kind == "compaction":
        return _compaction(block, arrow, fold)
    if block.kind == "notice" or not block.call:
        return _notice(block, arrow, fold)
    return _call(block, block.call, arrow, fold, context)


def undone(pieces: list[Piece]) -> list[Piece]:
    """Mark pieces as part of a turn that was rewound."""
    return indented(pieces, [("┊ ", "warn")])


def _is_short(text: str, lines: int) -> bool:
    return len(text) <= lines * BRIEF_LINE_LENGTH and text.strip().count("\n") < lines


def _printed(block: Block) -> str:
    """What the client answered to a command, less its echo of the arguments."""
    printed = (block.call.output or "").strip() if block.call else ""
    return printed.removesuffix(": " + block.text.partition(" ")[2])


def _arrow(block: Block, fold: Fold) -> Run:
    if not can_fold(block):
        return "· ", "faint"
    return "▸ " if fold == "closed" else "▾ ", "muted"


def _image(block: Block, arrow: Run, fold: Fold, context: Surroundings) -> list[Piece]:
    picture = context.picture(block)
    heading = _heading([arrow, ("Image  ", "bold")], [(picture.label, "muted")])
    if fold == "closed" or not picture.size or not context.colour:
        return [heading]
    preview = Piece("", lambda width: picture.rows(min(width, PREVIEW_WIDTH), PREVIEW_HEIGHT))
    return [heading, *indented([preview], INDENT)]


def _thinking(block: Block, arrow: Run, fold: Fold) -> list[Piece]:
    lead = [arrow, ("Thinking  ", "muted")]
    if fold == "closed":
        return [_heading(lead, [(one_line(block.text).replace("**", ""), "comment italic")])]
    return [_heading(lead, ()), *indented(markdown.pieces(block.text, "muted italic"), INDENT)]


def _compaction(block: Block, arrow: Run, fold: Fold) -> list[Piece]:
    headline, _, summary = block.text.strip().partition("\n")
    title = one_line(headline)
    divider = Piece(title, partial(_divider, arrow, title))
    if fold == "closed" or not summary:
        return [divider]
    return [divider, *indented(markdown.pieces(summary), INDENT)]


def _divider(arrow: Run, title: str, width: int) -> list[Row]:
    body = [*fit([(title, "muted")], width - 4), (" ", "")]
    return [Row(body, [arrow], tail=[("─" * (width - cells(body) - 2), "faint")])]


def _notice(block: Block, arrow: Run, fold: Fold) -> list[Piece]:
    headline, _, rest = block.text.strip().partition("\n")
    title = one_line(headline, plaintext.CHUNK), "bad" if block.failed else "muted"
    if fold == "closed":
        gist = _first_line(rest) if is_verbatim(block) else titles.plain(_first_line(rest))
        return [_heading([arrow], [title, ("  " + gist, "comment italic")] if gist else [title])]
    if len(headline) > plaintext.CHUNK:
        rest = block.text
    body = []
    if rest:
        body = plaintext.output(rest, words=True) if is_verbatim(block) else markdown.pieces(rest)
    if fold == "brief":
        body = _shortened(body, BRIEF_LINES)
    return [line_piece([title], [arrow]), *indented(body, INDENT)]


def _first_line(text: str) -> str:
    return one_line(text.lstrip()[: plaintext.CHUNK].partition("\n")[0])


def _call(block: Block, call: Call, arrow: Run, fold: Fold, context: Surroundings) -> list[Piece]:
    if block.kind == "command":
        heading = _command_heading(block, call, arrow, fold)
    elif fold != "closed" and call.action == "question" and tools.answers(call):
        heading = _heading([arrow, (tools.name_of(call), "bold")], ())
    else:
        is_repeated = fold == "open" and call.action == "bash"
        target = one_line(call.note) if is_repeated else tools.target_of(block, call, context.cwd)
        lead = [arrow, (tools.name_of(call) + "  ", "bold")]
        outcome = tools.outcome_of(block, call)
        heading = _heading(lead, [(target, "")], outcome, keep_end=call.action in ("read", "edit"))
    body = []
    if fold != "closed":
        body = tools.body_of(block, call, context.cwd, brief=fold == "brief", side_by_side=context.side_by_side)
    if fold == "brief":
        body = _shortened(body, BRIEF_LINES if block.failed or block.kind == "command" else BRIEF_EDIT_LINES)
    return [heading, *indented([*body, *_remarks(call, fold)], INDENT)]


def _command_heading(block: Block, call: Call, arrow: Run, fold: Fold) -> Piece:
    outcome: Line = ()
    if call.action == "bash":
        name = "!"
        target = one_line(block.text[1:])
    else:
        name, _, target = one_line(block.text).partition(" ")
        if fold == "closed":
            outcome = [(_first_line(call.output or ""), "muted")]
    if fold != "closed" and not tools.fits_heading(block.text):
        target = ""
    return _heading([arrow, (name + " ", "bold accent")], [(target, "")], outcome)


def _remarks(call: Call, fold: Fold) -> list[Piece]:
    """What hooks said. Unless the call is open, that is one row for each."""
    pieces = []
    for remark in call.remarks:
        headline = one_line(remark.headline), "warn" if remark.failed else "muted"
        if fold == "open":
            pieces.append(line_piece([headline], [("· ", "faint")]))
            pieces += indented(plaintext.output(remark.text, words=True), INDENT) if remark.text else []
        else:
            pieces.append(_heading([("· ", "faint")], [headline, ("  " + one_line(remark.text), "comment italic")]))
    return pieces


def _heading(lead: Line, target: Line, outcome: Line = (), keep_end: bool = False) -> Piece:
    """One row, with the first run of `lead` in its gutter. The target gives way first, down to half of the room."""

    def rows(width: int) -> list[Row]:
        room = width - cells(lead)
        after: list[Run] = []
        if plain(outcome):
            after = fit(outcome, max(room - 2 - cells(target), room // 2 - 2))
        if after:
            room -= cells(after) + 2
        shown = fit(target, room, keep_end)
        if after and plain(shown):
            shown.append(("  ", ""))
        return [Row([*lead[1:], *shown, *after], lead[:1])]

    return Piece(plain(target), rows)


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
                margin = "  " if fill else ""
                return [*laid[:most], Row(gutter=[(margin + note, "muted")], fill=fill)]
        return laid

    return [Piece(pieces[0].text, rows)] if pieces else []
