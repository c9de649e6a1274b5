"""The page that catches the reader up on a session, turn by turn. Typing narrows it."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Iterator
from functools import partial

from textual.app import ComposeResult
from textual.widget import Widget
from textual.widgets import Input

from sessionview.changes.gathering import SessionChanges
from sessionview.overview.session import Overview
from sessionview.query import Query
from sessionview.query.folding import fold
from sessionview.render import overview as render
from sessionview.render import words
from sessionview.render.overview import OverviewItem, Section
from sessionview.render.rows import Line, Piece, Row, paint, plain
from sessionview.render.standing import summary
from sessionview.ui import captions, keys
from sessionview.ui.input_queue import BEFORE_NEXT_KEY
from sessionview.ui.pace import Pace
from sessionview.ui.pages.page import Landing, Page, Target
from sessionview.ui.pages.transcript import ACTIVE_SECONDS, TranscriptPage
from sessionview.ui.widgets.document import FIRST_PIECE, Document
from sessionview.ui.widgets.document_view import DocumentView
from sessionview.ui.widgets.text_box import TextBox
from sessionview.ui.widgets.viewport import Place

SUMMARY = "summary"
LOOK_SECONDS = 0.2
ROWS_PER_SUMMARY_ROW = 6
"""Each part of the summary may take a row for this many of the page's."""


class OverviewDocument(Document[OverviewItem]):
    def __init__(self) -> None:
        super().__init__()
        self.query = Query()
        self._summary: OverviewItem | None = None
        self._sections: list[Section] = []
        self._headings: dict[str, Section] = {}
        """By the id of the item that it stands above."""

    def show_overview(self, overview: Overview) -> None:
        is_first = self._summary is None
        rows = partial(self._summary_rows, overview)
        self._summary = OverviewItem(SUMMARY, rows, "", overview.transcript.thread, overview.last_reply)
        self._sections = render.sections(overview)
        self._list()
        if is_first:
            self._start_at_first_turn()

    def clear(self) -> None:
        self._summary = None
        self._sections = []
        self._list()

    def narrow(self, text: str) -> None:
        self.query = Query(tuple(fold(text).split()))
        self._list()
        self._start_at_first_turn()

    def _list(self) -> None:
        items = [self._summary] if self._summary and not self.query else []
        self._headings = {}
        for section in self._sections:
            matching = [item for item in section.items if self.query.matches(item.text)]
            if matching:
                self._headings[matching[0].id] = section
                items += matching
        self.forget()
        self.set_items(items)

    def _start_at_first_turn(self) -> None:
        self.top = Place(0)
        self.cursor = min((self.index[name] for name in self._headings), default=0)

    def _summary_rows(self, overview: Overview, width: int) -> list[Row]:
        return summary(overview, width, min(max(self.height // ROWS_PER_SUMMARY_ROW, 2), render.ROOMY_PART))

    def pieces(self, item: OverviewItem) -> list[Piece]:
        return [Piece(item.text, lambda width: [self._marked(row) for row in item.rows(width)])]

    def _marked(self, row: Row) -> Row:
        return row._replace(body=paint(row.body, self.query.spans(plain(row.body)), "match"))

    def rows(self, item: int, piece: int) -> list[Row]:
        """A section's heading is the gap above its first item, so the cursor never stands on it."""
        section = self._headings.get(self.items[item].id)
        if piece >= FIRST_PIECE or not section:
            return super().rows(item, piece)
        heading = section.heading(self.width)
        return [Row(), heading] if item else [heading]

    def starts_section(self, item: OverviewItem) -> bool:
        return item.id == SUMMARY or item.id in self._headings

    def go(self, item: int) -> None:
        super().go(item)
        self.top = min(self.top, Place(self.cursor))

    def go_round_the_sections(self, direction: int) -> None:
        starts = [place for place, item in enumerate(self.items) if self.starts_section(item)] or [0]
        if direction > 0:
            self.go(next((start for start in starts if start > self.cursor), starts[0]))
        else:
            self.go(next((start for start in reversed(starts) if start < self.cursor), starts[-1]))


class OverviewView(DocumentView, can_focus=False):
    """The box keeps the focus."""

    @property
    def shows_cursor(self) -> bool:
        return isinstance(self.parent, Widget) and self.parent.has_focus_within

    def clicked(self, on_heading: bool, twice: bool) -> None:
        if isinstance(self.parent, OverviewPage):
            self.screen.set_focus(self.parent.focus_target)
            if twice:
                self.parent.action_enter()


class OverviewPage(Page):
    crumb = "Overview"
    DEFAULT_CSS = "OverviewPage TextBox { dock: bottom; }"
    BINDINGS = [
        keys.binding("enter", "go there"),
        keys.binding("down", "move", runs="on_view('down')", shown_as="↑↓", priority=True),
        keys.binding("next_pane", "next part", runs="section(1)"),
        keys.binding("previous_pane", runs="section(-1)"),
        keys.binding("back", "back"),
        *keys.forwarded("on_view", "up", "page_down", "page_up"),
        keys.binding("start", runs="on_view('start')", priority=True),
        keys.binding("end", runs="on_view('end')", priority=True),
    ]

    def __init__(self, under: TranscriptPage) -> None:
        """`under` shows the session's main thread, and keeps reading it while this page covers it."""
        self.document = OverviewDocument()
        super().__init__(under.session, self.document)
        self.view = OverviewView(self.document)
        self.say_when_empty("Loading…")
        self._under = under
        self._box = TextBox(placeholder="type to narrow")

    def compose(self) -> ComposeResult:
        yield self.view
        yield self._box

    def on_unmount(self) -> None:
        """An overview holds its whole transcript."""
        self.document.clear()

    @property
    def focus_target(self) -> Widget:
        return self._box

    @property
    def target(self) -> Target:
        item = self.document.current
        return Target(self.session, item.thread, item.block) if item else super().target

    def heading(self, width: int) -> Line:
        return captions.heading(self.viewer.monitor, self.session, (), width)

    def note(self) -> Line:
        turns = self._under.document.turn_count
        if not self.loaded.is_set() or not turns:
            return ()
        return [(words.counted(turns, "turn"), "muted")]

    async def load(self) -> None:
        await self._under.loaded.wait()
        changes = SessionChanges(self.viewer.history, self.session)
        try:
            await self._follow(changes)
        finally:
            changes.forget()

    async def _follow(self, changes: SessionChanges) -> None:
        """Gather again whenever the transcript or the index has moved on, unless the page is out of sight."""
        shown: object = None
        while True:
            transcript = self._under.transcript
            is_indexed = self.viewer.monitor.progress is None
            state = self.session, len(transcript.blocks), len(transcript.requests), is_indexed
            if state != shown and self.display:
                shown = state
                with self.viewer.reporting():
                    await self._gather(changes)
                self.loaded.set()
                # Replayed files are large, so they are kept only for a session that is likely to grow.
                if time.time() - self.session.updated > ACTIVE_SECONDS:
                    changes.forget()
            await asyncio.sleep(LOOK_SECONDS)

    async def _gather(self, changes: SessionChanges) -> None:
        """At first the turns are shown ahead of the net change, which takes far longer, and that ahead of theirs."""
        await self.viewer.monitor.index_free()
        overview = Overview(self.viewer.history, self.session, self._under.transcript)
        await _paced(overview.gather())
        is_first = not self.loaded.is_set()
        if is_first:
            self._show(overview)
        await self.viewer.monitor.index_free()
        await _paced(overview.gather_changes(changes))
        if is_first:
            self._show(overview)
        await _paced(overview.count_lines(changes))
        self._show(overview)

    def _show(self, overview: Overview) -> None:
        self.document.show_overview(overview)
        self.say_when_empty("No match")
        self.loaded.set()
        self.redraw()

    def on_input_changed(self, message: Input.Changed) -> None:
        self.document.narrow(message.value)
        self.redraw()

    def on_descendant_focus(self) -> None:
        self.redraw()

    def on_descendant_blur(self) -> None:
        self.redraw()

    def _once_loaded(self, act: Callable[[], object]) -> None:
        """Keys that were typed ahead of a slow file act on the page that it gives."""

        async def wait_and_act() -> None:
            await self.loaded.wait()
            act()
            self.redraw()

        if self.loaded.is_set():
            act()
            self.redraw()
        else:
            self.start(wait_and_act, BEFORE_NEXT_KEY)

    def action_on_view(self, action: str) -> None:
        self._once_loaded(getattr(self.view, f"action_{action}"))

    def action_section(self, direction: int) -> None:
        self._once_loaded(partial(self.document.go_round_the_sections, direction))

    def action_enter(self) -> None:
        self._once_loaded(self._jump)

    def _jump(self) -> None:
        item = self.document.current
        if item and item.block:
            self.post_message(self.Jumps(Landing.on(self.session, item.thread, item.block)))
        elif item:
            self.post_message(self.Jumps(Landing(self.session, item.thread)))


async def _paced(steps: Iterator[None]) -> None:
    pace = Pace()
    for _ in steps:
        await pace.breathe()
