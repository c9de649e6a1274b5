"""Sessions and hits for people: a line each, cut to the width of a terminal and whole down a pipe."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Sequence
from itertools import pairwise

from sessionview.history import History
from sessionview.index.search import Hit
from sessionview.model import Session
from sessionview.query import Query
from sessionview.render import words
from sessionview.render.ansi import Printer
from sessionview.render.rows import Line, Row, Run, cells, fit, paint
from sessionview.text import one_line

SHORTEST_ID, PROJECT_WIDTH = 8, 14


class Table:
    def __init__(self, history: History) -> None:
        self.history = history
        self.printer = Printer(sys.stdout, history.store.recall("theme") or history.settings.theme)
        self.on_terminal = sys.stdout.isatty()
        ids = pairwise(sorted(session.id for session in history.sessions.values()))
        self.id_length = max((len(os.path.commonprefix(pair)) + 1 for pair in ids), default=0)  # noqa: RUF071

    def sessions(self, sessions: Sequence[Session]) -> None:
        several_agents = len({session.agent for session in sessions}) > 1
        for session in sessions:
            cost = words.money(session.cost, bool(session.unpriced))
            marks = [f"{session.agent} " * several_agents, "archived " * session.archived]
            self._print(
                session, session.updated, [(f"{cost:>8}  ", "muted"), ("".join(marks), "type"), (session.title, "")]
            )

    def hits(self, hits: Iterable[Hit], query: Query) -> None:
        for hit in hits:
            kind = (f"{one_line(hit.entry.name or hit.kind):<8} ", "type"), ("failed " * hit.entry.failed, "bad")
            snippet = paint([(hit.snippet, "")], query.spans(hit.snippet) if self.on_terminal else (), "match")
            self._print(self.history.sessions[hit.session], hit.entry.time, [*kind, *snippet])

    def _print(self, session: Session, when: float, rest: Line) -> None:
        """The id is cut as short as leaves every one unique."""
        project = fit([(words.project_name(session.project), "")], PROJECT_WIDTH)
        length = max(self.id_length, SHORTEST_ID)
        line: list[Run] = [
            (f"{one_line(session.id)[:length]:<{length}}  ", "accent"),
            (words.stamp(when) + "  ", "muted"),
        ]
        line += [*project, (" " * (PROJECT_WIDTH + 1 - cells(project)), ""), *rest]
        self.printer.print([Row(fit(line, self.printer.width) if self.on_terminal else line)])
