"""Sessions and hits for people: a line each, cut to the width of a terminal and whole down a pipe."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from sessionview.history import History
from sessionview.index.projects import short_names
from sessionview.model import Session
from sessionview.render import words
from sessionview.render.ansi import Printer
from sessionview.render.rows import Line, Row, Run, fit, padded, paint
from sessionview.status import ended_mid_turn, statuses
from sessionview.text import one_line

if TYPE_CHECKING:
    from sessionview.index.hits import Found

SHORTEST_ID = 8
PROJECT_WIDTH = 14
TITLE_WIDTH = 80
_STATE_ROLES = {"blocked": "bold warn", "working": "accent", "idle": "muted"}


class Table:
    def __init__(self, history: History, color: str = "auto") -> None:
        self.history = history
        self.printer = Printer(sys.stdout, history.store.recall("theme") or history.settings.theme, color)
        self.on_terminal = sys.stdout.isatty()
        self.running = statuses(history)
        self.project_names = short_names(session.project for session in history.sessions.values())
        self.id_length = _unique_length(session.id for session in history.sessions.values())

    def sessions(self, sessions: Sequence[Session]) -> None:
        several_agents = len({session.agent for session in sessions}) > 1
        for session in sessions:
            has_usage = any(session.counts) or session.unpriced
            cost = words.money(session.cost, bool(session.unpriced)) if has_usage else ""
            line: list[Run] = [(f"{cost:>8}  ", "muted")]
            if several_agents:
                line.append((f"{session.agent} ", "type"))
            if session.archived:
                line.append(("archived ", "type"))
            if ended_mid_turn(session, self.running):
                line.append(("unfinished ", "muted"))
            line += [*self._marks(session), (session.title, ""), *self._activity(session)]
            self._print(session, session.updated, line)

    def hits(self, results: Iterable[Found]) -> None:
        for found in results:
            hit = found.hit
            session = self.history.sessions[hit.session]
            line: list[Run] = [(f"{one_line(hit.label):<8} ", "type"), *self._marks(session)]
            if hit.entry.failed:
                line.append(("failed ", "bad"))
            self._print(session, hit.entry.time, [*line, *self._snippet(found)])

    def best(self, results: Iterable[Found]) -> None:
        """A terminal gets the passage on a row of its own, as it would be cut off after the title."""
        for found in results:
            session = self.history.sessions[found.hit.session]
            title = [*self._marks(session), (session.title, "bold")]
            passage = [(f"[lacks {one_line(', '.join(found.lacks))}] ", "warn")] if found.lacks else []
            passage += self._snippet(found)
            if self.on_terminal:
                self._print(session, session.updated, title)
                self.printer.print([Row(fit([("  ", ""), *passage], self.printer.width))])
            else:
                self._print(session, session.updated, [*fit(title, TITLE_WIDTH), ("  |  ", "faint"), *passage])

    def _marks(self, session: Session) -> Line:
        marks: list[Run] = []
        if status := self.running.get(session.key):
            marks.append((f"{status.state} ", _STATE_ROLES[status.state]))
        if session.hidden:
            marks.append(("hidden ", "type"))
        if session.deleted:
            marks.append(("deleted ", "type"))
        return marks

    def _activity(self, session: Session) -> Line:
        """What a running session works on or is blocked on."""
        status = self.running.get(session.key)
        if not status:
            return ()
        details = [status.on] if status.on else []
        if status.state == "blocked" and status.since:
            details.append(f"for {words.duration(time.time() - status.since)}")
        return [(f"  ({', '.join(details)})", "muted")] if details else ()

    def _snippet(self, found: Found) -> Line:
        snippet = found.hit.snippet
        return paint([(snippet, "")], found.query.spans(snippet) if self.printer.palette else (), "match")

    def _print(self, session: Session, when: float, rest: Line) -> None:
        project = fit([(one_line(self.project_names[session.project]), "")], PROJECT_WIDTH, keep_end=True)
        line: list[Run] = [
            (f"{one_line(session.id)[: self.id_length]:<{self.id_length}}  ", "accent"),
            (words.stamp(when) + "  ", "muted"),
            *padded(project, PROJECT_WIDTH + 1),
            *rest,
        ]
        self.printer.print([Row(fit(line, self.printer.width) if self.on_terminal else line)])


def _unique_length(ids: Iterable[str]) -> int:
    """How short ids can be cut while each stays unique."""
    shared = (len(os.path.commonprefix(pair)) for pair in pairwise(sorted(ids)))  # noqa: RUF071
    return max(max(shared, default=0) + 1, SHORTEST_ID)
