"""The session list: blocked sessions first, and then the rest by period, size or cost."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Hashable
from datetime import date
from operator import attrgetter
from typing import NamedTuple

from textual.app import ComposeResult
from textual.geometry import Size
from textual.message import Message

from sessionview.model import Session
from sessionview.render import diff, words
from sessionview.render.rows import Line, Row, Run, cells, dotted, fit, spread
from sessionview.text import one_line
from sessionview.ui import captions, keys
from sessionview.ui.panes.periods import periods
from sessionview.ui.widgets.frame import Frame
from sessionview.ui.widgets.listing import Heading, Listing

ORDERS = {"recency": "updated", "size": "size", "cost": "cost"}
ONE_ROW_FROM = 70
"""In a list this wide a session takes one row, and headings stand beside the rows instead of between them."""
HEADING_WIDTH = 10
SHORTEST_PROJECT = 10


class Deleted(NamedTuple):
    """The row that leads to the sessions of which only prompts remain."""

    keys: frozenset[str]


class Group(NamedTuple):
    heading: Heading | None
    sessions: list[Session]


class SessionList(Listing[Session | Deleted]):
    BINDINGS = [
        *keys.bindings(enter="open", search="search", resume="resume", overview="overview", changes="changes"),
        *keys.bindings(projects="projects", usage="usage", star="star"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.item_height = 2
        self.order = "recency"
        self._groups: list[Group] = []
        self._deleted: Deleted | None = None
        self._names_projects = False
        self._side_headings: dict[int, Heading] = {}
        """With one row a session, each heading by the index of its first."""

    def show(self, sessions: list[Session], deleted: Deleted | None, from_top: bool) -> None:
        self._groups = [group for group in self._grouped(sessions) if group.sessions]
        self._deleted = deleted
        self._names_projects = any(session.project != sessions[0].project for session in sessions)
        self._arrange(from_top)

    def _grouped(self, sessions: list[Session]) -> list[Group]:
        by_key = self.viewer.history.sessions
        blocked = [by_key[key] for key in self.viewer.monitor.blocked if key in by_key and by_key[key] in sessions]
        rest = [session for session in sessions if session not in blocked] if blocked else sessions
        rest = sorted(rest, key=attrgetter(ORDERS[self.order], "id"), reverse=True)
        groups = [Group(Heading("Needs you", "bold warn"), blocked)]
        if self.order != "recency":
            return [*groups, Group(Heading(f"By {self.order}") if blocked else None, rest)]
        first = 0
        for period in periods(date.today()):
            beyond = bisect_right(rest, -period.start, first, key=lambda session: -session.updated)
            groups.append(Group(Heading(period.label), rest[first:beyond]))
            first = beyond
            if first == len(rest):
                break
        return groups

    def _arrange(self, from_top: bool = False) -> None:
        entries: list[Session | Deleted | Heading] = []
        self._side_headings = {}
        for heading, sessions in self._groups:
            if heading and self.item_height == 1:
                self._side_headings[len(entries)] = heading
            elif heading:
                entries.append(heading)
            entries += sessions
        if self._deleted:
            entries.append(self._deleted)
        self.fill(entries, from_top=from_top)

    def rows(self, size: Size) -> list[Row]:
        rows = super().rows(size)
        if self._side_headings:
            top = self.scroll_offset.y
            return [self._beside_heading(row, top + y, is_first=not y) for y, row in enumerate(rows)]
        return rows

    def on_resize(self) -> None:
        self.fit(self.size.width)

    def fit(self, width: int) -> None:
        item_height = 1 if width >= ONE_ROW_FROM else 2
        if item_height != self.item_height:
            self.item_height = item_height
            self._arrange()

    def _beside_heading(self, row: Row, index: int, is_first: bool) -> Row:
        """The first row in view repeats the heading that it stands under."""
        heading = self._side_headings.get(index, Heading(""))
        if is_first:
            starts = list(self._side_headings)
            heading = self._side_headings[starts[bisect_left(starts, index + 1) - 1]]
        bar, *gutter = row.gutter
        return row._replace(gutter=[bar, (heading.text.ljust(HEADING_WIDTH), heading.roles), *gutter])

    def identity(self, item: Session | Deleted) -> Hashable:
        return (item.agent, item.id) if isinstance(item, Session) else None

    def item_rows(self, item: Session | Deleted, width: int) -> list[Row]:
        if self._side_headings:
            width -= HEADING_WIDTH
        if isinstance(item, Deleted):
            count = words.counted(len(item.keys), "deleted session")
            lines = [count, "only prompts remain"] if self.item_height == 2 else [f"{count}; only prompts remain"]
            return [spread([(line, "muted")], (), width, [("  ", "")]) for line in lines]
        return [self._one_row(item, width)] if self.item_height == 1 else self._two_rows(item, width)

    def _title(self, session: Session) -> Line:
        return [(session.title, "bold" if session is self.selected else "")]

    def _measure(self, session: Session) -> Run:
        if self.order == "size":
            return words.size(session.size), "muted"
        if self.order == "cost":
            return words.money(session.cost, bool(session.unpriced)), "muted"
        return words.age(session.updated), "muted"

    def _project(self, session: Session) -> str:
        return self.viewer.monitor.project_name(session.project) if self._names_projects else ""

    def _one_row(self, session: Session, width: int) -> Row:
        monitor = self.viewer.monitor
        place = self._project(session) or one_line(session.branch)
        running_state = captions.state(monitor, session, subject=True)
        remarks = [running_state] if running_state else captions.remarks(monitor, session)
        facts = dotted([*remarks, fit([(place, "muted")], width // 5)])
        measure, roles = self._measure(session)
        beside_title = width - cells(self._title(session)) - len("! ★    9 Dec")
        right = [*fit(facts, max(beside_title, width * 2 // 5)), (f"  {measure:>3}", roles)]
        return spread(self._title(session), [(" ", ""), *right], width, captions.mark(monitor, session))

    def _two_rows(self, session: Session, width: int) -> list[Row]:
        monitor = self.viewer.monitor
        first = spread(self._title(session), [self._measure(session)], width, captions.mark(monitor, session))
        running = monitor.statuses.get(session.key)
        if running and running.on:
            return [first, spread(captions.state(monitor, session, subject=True), (), width, [("  ", "")])]
        changes = diff.counts(session.added, session.removed)
        room = width - len("    ") - cells(changes)
        running_state = captions.state(monitor, session)
        remarks = captions.remarks(monitor, session)
        project_room = max(room - cells(dotted([running_state, *remarks])) - len(" · "), SHORTEST_PROJECT)
        facts = dotted([running_state, fit([(self._project(session), "muted")], project_room), *remarks])
        branch = one_line(session.branch)
        branch_room = room - cells(facts) - len(" · ")
        if branch_room >= min(len(branch), captions.SHORTEST_BRANCH):
            facts = dotted([facts, fit([(branch, "muted")], branch_room)])
        with_prompts = dotted([facts, [(words.counted(session.prompts, "prompt"), "muted")]])
        if cells(with_prompts) <= room:
            facts = with_prompts
        return [first, spread(facts, changes, width, [("  ", "")])]


class SessionsPane(Frame):
    class Highlighted(Message):
        """The user has moved the cursor."""

    class Chosen(Message):
        """The user goes into the selected row."""

    def __init__(self) -> None:
        super().__init__(classes="list")
        self.sessions = SessionList()
        self._left_out: list[Line] = []

    def compose(self) -> ComposeResult:
        yield self.sessions

    def show(self, label: str, sessions: list[Session], everything: bool, from_top: bool) -> None:
        """Unless asked for `everything`, it leaves out what nobody looks for in a list, and says how many."""
        by_reason: dict[str, list[Session]] = {}
        for session in sessions:
            by_reason.setdefault("" if everything else self.viewer.monitor.why_unlisted(session), []).append(session)
        listed = by_reason.pop("", [])
        deleted = frozenset(session.key for session in by_reason.pop("deleted", []))
        self._left_out = [[(f"{len(found):,} {reason}", "muted")] for reason, found in sorted(by_reason.items())]
        is_indexing = self.viewer.monitor.progress is not None
        self.sessions.empty = [[("Looking for sessions…" if is_indexing else "No sessions here", "muted")]]
        self.sessions.show(listed, Deleted(deleted) if deleted else None, from_top)
        self.set_title(f"Sessions · {label}" if label else "Sessions")
        self.update_note()

    def on_listing_highlighted(self) -> None:
        self.update_note()
        self.post_message(self.Highlighted())

    def on_listing_chosen(self) -> None:
        self.post_message(self.Chosen())

    def update_note(self) -> None:
        order = self.sessions.order
        parts = [[(f"by {order}", "muted")]] if order != "recency" else []
        place, count = self.sessions.position
        if self.sessions.entries and isinstance(self.sessions.entries[-1], Deleted):
            count -= 1
        position = [(f"{min(place, count):,}/{count:,}", "muted")] if count else []
        self.set_note(dotted([*parts, *self._left_out, position]))
