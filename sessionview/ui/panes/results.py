"""The rows of a search: ranked sessions with their best passages, or hits with their sessions."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from textual import events
from textual.geometry import Size

from sessionview.index.hits import Found, is_set_apart
from sessionview.model import Session
from sessionview.query import FILTERS
from sessionview.render import diff, words
from sessionview.render.rows import Line, Row, cells, cut, dotted, fit, flow, paint, spread
from sessionview.text import one_line
from sessionview.ui import captions
from sessionview.ui.widgets.listing import Heading, Listing

INDENT: Line = [("  ", "")]
GUIDE = 'Describe it in any words. "Quotes" keep a phrase exact.'
FILTER_WIDTH = 14
LONGEST_TOOL = 30
LEAD_SHARE = 4
"""At most one part in this many of a passage comes before its first match, if it has to be cut."""


class FoldedReads(NamedTuple):
    number: int


class ResultList(Listing[Found | FoldedReads], can_focus=False):
    """The search box has the focus, and steers it."""

    def __init__(self) -> None:
        super().__init__()
        self.item_height = 2
        self._headings: list[Heading] = []
        self._direct: list[Found] = []
        self._apart: list[Found] = []
        self._files: set[str] = set()
        """In a file's history, the paths that the query stands for."""
        self._shows_reads = False

    @property
    def found(self) -> Found | None:
        return self.selected if isinstance(self.selected, Found) else None

    @property
    def counts(self) -> tuple[int, int]:
        """The selected result's number, and how many there are. Folded reads are none."""
        place, count = self.position
        if self.entries and isinstance(self.entries[-1], FoldedReads):
            count -= 1
        return min(place, count), count

    @property
    def ahead(self) -> int:
        """How many results there are below the cursor, before any that are set apart."""
        return len(self._direct) - self.cursor

    def start_over(self, headings: Iterable[Heading] = (), found: Sequence[Found] = ()) -> None:
        self._headings = list(headings)
        self._direct = []
        self._apart = []
        self._files = set()
        self._shows_reads = False
        self.add(found, from_top=True)

    def add(self, found: Sequence[Found], from_top: bool) -> None:
        for result in found:
            (self._apart if is_set_apart(result.hit, result.query) else self._direct).append(result)
            if result.prompt:
                self._files.add(self._snippet(result))
        entries: list[Found | FoldedReads | Heading] = [*self._headings, *self._direct]
        if self._apart and "file" not in self._apart[0].query.filters:
            entries += [Heading("In the output or other arguments"), *self._apart]
        elif self._apart and self._direct and not self._shows_reads:
            entries.append(FoldedReads(len(self._apart)))
        elif self._apart:
            entries += [Heading("Reads"), *self._apart]
        self.fill(entries, from_top=from_top)

    def unfold_reads(self) -> None:
        self._shows_reads = True
        self.add((), from_top=False)
        self.go(self.cursor)

    def clicked(self, event: events.Click) -> None:
        if isinstance(self.selected, FoldedReads):
            self.unfold_reads()
        else:
            super().clicked(event)

    @property
    def is_active(self) -> bool:
        return any(sibling.has_focus for sibling in self.siblings)

    def identity(self, item: Found | FoldedReads) -> Hashable:
        if isinstance(item, FoldedReads):
            return FoldedReads
        return item.hit.session if item.query.is_topic else item.hit.identity

    def rows(self, size: Size) -> list[Row]:
        return super().rows(size) if self.entries or self.empty else _guide(size.width)

    def item_rows(self, item: Found | FoldedReads, width: int) -> list[Row]:
        if isinstance(item, FoldedReads):
            return [Row([(f"▸ {words.counted(item.number, 'read')}", "muted")]), Row()]
        session = self.viewer.history.sessions.get(item.hit.session)
        if session is None:
            return [
                spread([(item.hit.snippet, "faint")], (), width, INDENT),
                spread([("This session has been deleted", "warn")], (), width, INDENT),
            ]
        if item.query.is_topic:
            return self._session_rows(item, session, width)
        return self._hit_rows(item, session, width)

    def _remarks_on(self, session: Session) -> list[Line]:
        """Fewer than in the list, so that there is room for the match."""
        monitor = self.viewer.monitor
        remarks = [captions.state(monitor, session)]
        if session.deleted:
            remarks.append([("prompts only", "warn")])
        if session.hidden:
            remarks.append([("hidden", "warn")])
        if session.agent != monitor.history.primary.agent:
            remarks.append([(session.agent, "type")])
        return remarks

    def _session_rows(self, found: Found, session: Session, width: int) -> list[Row]:
        monitor = self.viewer.monitor
        emphasis = "bold" if found is self.selected else ""
        title = paint([(session.title, emphasis)], found.query.spans(session.title), "match")
        name = monitor.project_name(session.project)
        project = fit([(name, "muted")], width // 5, keep_end="/" in name)
        place = [(" ", ""), *dotted([project, [(words.age(session.updated), "muted")]])]
        lacks = [(f"lacks {one_line(', '.join(found.lacks))}", "warn")] if found.lacks else []
        notes = dotted([*self._remarks_on(session), lacks])
        notes = [(" ", ""), *fit(notes, width * 2 // 5)] if notes else []
        if found.hit.entry.id:
            passage = _passage(found.hit.snippet, found, "muted", width - cells(notes))
        else:
            passage = [(one_line(session.branch), "faint")]
        return [spread(title, place, width, captions.mark(monitor, session)), spread(passage, notes, width, INDENT)]

    def _snippet(self, found: Found) -> str:
        hit = found.hit
        session = self.viewer.history.sessions.get(hit.session)
        if session and hit.entry.action in ("read", "edit"):
            return words.short_path(hit.snippet, session.cwd)
        return hit.snippet

    def _hit_rows(self, found: Found, session: Session, width: int) -> list[Row]:
        monitor = self.viewer.monitor
        hit = found.hit
        entry = hit.entry
        snippet = self._snippet(found)
        outcome = [("✗ failed", "bad")] if entry.failed else diff.counts(entry.added, entry.removed)
        facts = self._remarks_on(session)
        if hit.kind != "prompt":
            facts.append([(one_line(hit.label, LONGEST_TOOL), "type")])
        if hit.is_subagents(session):
            facts.append([("subagent", "type")])
        if found.prompt and not found.query.words:
            if len(self._files) > 1:
                facts.append([(words.shortened(snippet, width // 3), "muted")])
            snippet = found.prompt
        facts += [[(monitor.project_name(session.project), "muted")], [(session.title, "faint")]]
        when = words.clock(entry.time) if found.query.wants_calls else words.age(entry.time)
        passage = _passage(snippet, found, "", width - cells(outcome))
        return [
            spread(passage, outcome, width, captions.mark(monitor, session)),
            spread(dotted(facts), [(when, "muted")], width, INDENT),
        ]


def _passage(text: str, found: Found, roles: str, width: int) -> Line:
    """With its matches marked, and moved left if the first of them would be near the edge or past it."""
    spans = found.query.spans(text)
    line = paint([(text, roles)], spans, "match")
    if not spans:
        return line
    start, stop = spans[0]
    if cells(line) < width - 4 or cells(cut(line, 0, stop)) < width * 2 // 3:
        return line
    earliest = max(start - width // LEAD_SHARE, 0)
    word_start = text.find(" ", earliest, start) + 1 or earliest
    return [("…", roles), *cut(line, word_start, len(text))] if word_start else line


def _guide(width: int) -> list[Row]:
    rows = [Row(), *flow([(GUIDE, "muted")], width - 1, [(" ", "")]), Row()]
    for takes, names in groupby(FILTERS, FILTERS.__getitem__):
        label = " ".join(f"{name}:" for name in names)
        rows += flow([(takes, "muted")], width - 1, [(f" {label:<{FILTER_WIDTH}}", "accent")])
    return rows
