"""A session's details and, behind a key, the raw records of the block under the cursor."""

from __future__ import annotations

from sessionview import archive
from sessionview.history import History
from sessionview.model import Session
from sessionview.overview.timing import working_time
from sessionview.render import plaintext, words
from sessionview.render.rows import Piece, line_piece
from sessionview.sources.lines import decoded
from sessionview.text import as_json, one_line
from sessionview.transcript import Transcript
from sessionview.ui import keys
from sessionview.ui.pages.page import Target
from sessionview.ui.screens.pager import Pager

INDENTED_RECORD = 200_000
"""A longer record is shown as it was written."""
NAME_WIDTH = 14
LONGEST_FACT = 2000


class Details(Pager):
    BINDINGS = [
        keys.binding("enter", "raw record", runs="show_records"),
        keys.binding("enter", "details", runs="show_facts"),
        keys.binding("copy", "copy the record"),
        keys.binding("details", runs="back"),
    ]

    def __init__(self, history: History, target: Target, transcript: Transcript | None) -> None:
        """`transcript` is the session's main thread, if all of it has been read."""
        self._target = target
        self._facts = [
            line_piece([(one_line(text, LONGEST_FACT), "")], [(name.ljust(NAME_WIDTH), "muted")])
            for name, text in _facts(history, target, transcript).items()
            if text
        ]
        self._shows_records = False
        super().__init__("Details", self._facts)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "show_facts":
            return self._shows_records
        if action == "show_records" and self._shows_records:
            return False
        return action not in ("show_records", "copy") or self._target.block is not None

    def _records(self) -> list[bytes]:
        thread, block = self._target.thread, self._target.block
        return thread.source.records(thread.path, block.spans) if block else []

    def action_show_records(self) -> None:
        pieces: list[Piece] = []
        for number, raw in enumerate(self._records(), 1):
            pieces += [line_piece([(f"Raw record {number}", "bold")]), *_record(raw), line_piece(())]
        self._switch(pieces or [line_piece([("The block has no record of its own.", "muted")])], shows_records=True)

    def action_show_facts(self) -> None:
        self._switch(self._facts, shows_records=False)

    def _switch(self, pieces: list[Piece], shows_records: bool) -> None:
        self._shows_records = shows_records
        self.show(pieces)
        self.refresh_bindings()

    def action_copy(self) -> None:
        self.viewer.copy(b"\n".join(map(bytes.strip, self._records())).decode(errors="replace"))


def _facts(history: History, target: Target, transcript: Transcript | None) -> dict[str, str]:
    """Those that do not apply are empty."""
    session = target.session
    agent = f"{session.agent} {session.version}"
    return {
        "Title": session.title,
        "Id": session.id,
        "Agent": f"{agent} · automated" if session.automated else agent,
        "File": f"{target.thread.path} ({words.size(session.size)} in all)",
        "Directory": session.cwd or "not recorded",
        "Worktree": session.worktree,
        "Branch": session.branch,
        "Forked from": session.parent,
        "Continued in": session.continued_in,
        "Time": f"{words.stamp(session.started)} to {words.stamp(session.updated)}",
        "Working time": words.duration(working_time(transcript.blocks.values())) if transcript else "",
        **_usage(session),
        "Kept": _kept(history, session),
        "Block": target.block.id if target.block else "",
    }


def _usage(session: Session) -> dict[str, str]:
    models = {"Models": ", ".join(session.models)}
    if not any(session.counts):
        return models | {"Tokens": "none recorded"}
    tokens = (f"{count:,} {name.replace('_', ' ')}" for name, count in session.tokens._asdict().items())
    return models | {
        "Tokens": " · ".join(tokens),
        "Cost": f"{words.money(session.cost, bool(session.unpriced))}, estimated at API prices",
        "Unpriced": ", ".join(session.unpriced),
    }


def _kept(history: History, session: Session) -> str:
    days = archive.days_left(history, session)
    if days is None:
        return ""
    period = f"for {words.counted(days, 'more day')}" if days else "until the next clean-up"
    return f"{period}, unless it is resumed or archived"


def _record(raw: bytes) -> list[Piece]:
    """Indented only if nothing is lost by that."""
    record = decoded(raw) if len(raw) < INDENTED_RECORD else {}
    text = raw.decode(errors="replace").strip()
    is_faithful = "".join(as_json(record, indent=False).split()) == "".join(text.split())
    return plaintext.code(as_json(record) if is_faithful else text, "json")
