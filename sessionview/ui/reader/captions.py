"""What is said around a transcript: its session's facts above, and the reader's position in the edges."""

from __future__ import annotations

from sessionview.render import words
from sessionview.render.rows import Line, cells, fit
from sessionview.text import one_line
from sessionview.ui.reader.page import Page
from sessionview.ui.sessions import dotted, marks


def heading(page: Page, width: int) -> Line:
    """The directory and then the branch give way to the rest. The figures are the session's, so no subagent has any."""
    session = page.session
    figures = (
        words.model_name(session.models[0]) if session.models else "",
        words.duration(session.updated - session.started),
        words.money(session.cost, bool(session.unpriced)) if any(session.counts) else "",
    )
    first = [*marks(page.stage, session), [("fork" * bool(session.parent), "type")]]
    last = [[(figure, "muted")] for figure in figures if page.thread == page.stage.history.main_thread(session)]
    room, branch = width - 8 - cells(dotted([*first, *last])), one_line(session.branch)
    path = words.shortened(words.short_path(session.cwd or session.project), room - min(len(branch), room // 2))
    place = fit([(path, "muted")], room)
    return dotted([*first, place, fit([(branch, "muted")], room - cells(place)), *last])


def status(page: Page) -> Line:
    turn, turns = page.document.turn
    return [(f"{page.unit} {turn:,}/{turns:,}" * bool(turns) if page.complete else "loading…", "muted")]


def note(page: Page) -> Line:
    document = page.document
    share = "" if document.shows_end or not page.complete else f"{document.visible()[-1].item / len(document):.0%}"
    return dotted(
        [
            [(page.trouble * bool(document.items), "bad")],
            [(f"{page.essence} only" * document.conversation_only, "warn")],
            [(f"↓ {document.unseen:,} new" * bool(document.unseen), "bold accent")],
            [(share, "muted")],
        ]
    )
