"""The search box and its hits."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

from textual.app import ComposeResult
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input

from sessionview.index.search import Hit
from sessionview.query import Query
from sessionview.render.rows import Row, spread
from sessionview.ui import keys
from sessionview.ui.input_queue import BEFORE_NEXT_KEY
from sessionview.ui.pages.page import Landing
from sessionview.ui.widgets.frame import Frame
from sessionview.ui.widgets.listing import Listing
from sessionview.ui.widgets.text_box import TextBox


class HitList(Listing[Hit], can_focus=False):
    def identity(self, item: Hit) -> Hashable:
        return item.identity

    def item_rows(self, item: Hit, width: int) -> list[Row]:
        return [spread([(item.snippet, "")], (), width)]


class SearchPane(Frame):
    BINDINGS = [*keys.bindings(enter="open", back="close"), *keys.forwarded("on_list", *keys.MOVING_FROM_A_BOX)]

    @dataclass
    class Previews(Message):
        pane: SearchPane
        landing: Landing | None

    class Chosen(Message):
        """The user goes into the place that is previewed."""

    def __init__(self, text: str = "") -> None:
        super().__init__(classes="list")
        self.box = TextBox(text)
        self.hits = HitList()
        self.asked = Query()

    @property
    def focus_target(self) -> Widget:
        return self.box

    def compose(self) -> ComposeResult:
        self.set_title("Search")
        yield self.box
        yield self.hits

    def on_input_changed(self, message: Input.Changed) -> None:
        async def run() -> None:
            self.asked = Query.parse(message.value)
            batches = self.viewer.history.search(self.asked, "all", fork=False) if self.asked else ()
            self.hits.fill([hit for hits in batches for hit in hits], from_top=True)
            self.on_listing_highlighted()

        self.start(run, BEFORE_NEXT_KEY)

    def on_listing_highlighted(self) -> None:
        hit = self.hits.selected
        session = self.viewer.history.sessions.get(hit.session) if hit else None
        landing = None
        if hit and session:
            thread = self.viewer.history.thread_of(session, hit.path, hit.entry.thread)
            offset = hit.entry.spans[0][0] if hit.entry.spans else None
            landing = Landing(session, thread, hit.entry.id, offset, self.asked)
        self.post_message(self.Previews(self, landing))

    def start_again(self) -> None:
        """`/` was pressed while this search is open."""
        self.box.clear()

    def step(self, direction: int) -> None:
        """For `n` and `N`, once the page has no further match."""
        self.hits.go(self.hits.cursor + direction)

    def action_enter(self) -> None:
        self.post_message(self.Chosen())

    async def action_on_list(self, action: str) -> None:
        await self.hits.run_action(action)
