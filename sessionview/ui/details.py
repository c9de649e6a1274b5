"""Overlays about what is on screen: a session's details with a block's raw records, and an image in full."""

from __future__ import annotations

import asyncio

from sessionview import archive
from sessionview.model import Block, Problem, Session
from sessionview.render import plaintext, words
from sessionview.render.picture import Picture
from sessionview.render.rows import Piece, Row, line_piece
from sessionview.sources.lines import decoded
from sessionview.text import as_json, one_line
from sessionview.transcript import Thread
from sessionview.ui.dialogs import Pager
from sessionview.ui.sharing import save_image
from sessionview.ui.view import Frame, Hints, Overlay, Stage, centred

INDENTED_RECORD = 200_000
"""A longer record is shown as it was written."""


class Details(Pager):
    def __init__(self, stage: Stage, pieces: list[Piece], records: list[bytes]) -> None:
        super().__init__(stage, "Details", pieces)
        self.records = records

    def hints(self) -> Hints:
        return [("copy", "copy the records"), *super().hints()]

    def do_copy(self) -> None:
        self.stage.copy(b"\n".join(map(bytes.strip, self.records)).decode(errors="replace"))


def details(stage: Stage, session: Session, thread: Thread, block: Block | None) -> Pager:
    tokens = " · ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in session.tokens._asdict().items())
    days = archive.days_left(stage.history, session)
    facts = {
        "Title": session.title,
        "Id": session.id,
        "Agent": f"{session.agent} {session.version}" + " · automated" * session.automated,
        "File": f"{thread.path} ({words.size(session.size)} in all)",
        "Directory": session.cwd or "not recorded",
        "Branch": session.branch,
        "Forked from": session.parent,
        "Time": f"{words.stamp(session.started)} to {words.stamp(session.updated)}",
        "Duration": words.duration(session.updated - session.started),
        "Models": ", ".join(session.models),
        "Tokens": tokens,
        "Cost": f"{words.money(session.cost, bool(session.unpriced))}, estimated at API prices",
        "Unpriced": ", ".join(session.unpriced),
        "Kept": "" if days is None else f"for {words.counted(days, 'more day')}, unless it is resumed or archived",
    }
    pieces = [
        line_piece([(one_line(text, 2000), "")], [(f"{name:<13}", "muted")]) for name, text in facts.items() if text
    ]
    records = thread.source.records(thread.path, block.spans) if block else []
    for number, raw in enumerate(records, 1):
        pieces += [line_piece(()), line_piece([(f"Raw record {number}", "bold")]), *_record(raw)]
    return Details(stage, pieces, records)


def _record(raw: bytes) -> list[Piece]:
    """Indented only if nothing is lost by that."""
    record = decoded(raw) if len(raw) < INDENTED_RECORD else {}
    text = raw.decode(errors="replace").strip()
    faithful = "".join(as_json(record, indent=False).split()) == "".join(text.split())
    return plaintext.code(as_json(record) if faithful else text, "json")


class ImageView(Overlay):
    def __init__(self, stage: Stage, session: Session, picture: Picture) -> None:
        super().__init__(stage)
        self.session, self.picture = session, picture
        stage.start(self, asyncio.to_thread(picture.decode))

    def draw(self) -> Frame:
        rows = self.picture.rows(self.width, self.height, enlarge=True) if self.stage.colour else []
        margin = [(" " * ((self.width - len(rows[0].gutter)) // 2), "")] if rows else []
        rows = [Row()] * ((self.height - len(rows)) // 2) + [Row(row.gutter, margin) for row in rows] if rows else []
        return Frame(
            rows or centred([[(self.picture.label, "muted")]], self.width, self.height),
            "Image",
            [(self.picture.label, "muted")],
        )

    def hints(self) -> Hints:
        return [("export", "save"), ("back", "close")]

    def do_enter(self) -> None:
        self.do_back()

    def do_export(self) -> None:
        if not self.picture.format:
            raise Problem("there is no image to save")
        save_image(self.stage, self.session, self.picture.data, self.picture.format.lower())
