"""The search: a box, a tab for each view, and the results, of which the selected one is previewed."""

from __future__ import annotations

import asyncio
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial

from textual.app import ComposeResult
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Tab, Tabs

from sessionview.index.hits import Found
from sessionview.model import Problem
from sessionview.query import Query
from sessionview.ranking.widening import VIEWS, Results, View, first_view
from sessionview.text import one_line
from sessionview.ui import keys
from sessionview.ui.input_queue import BEFORE_NEXT_KEY
from sessionview.ui.pages.page import Landing
from sessionview.ui.panes.query_box import QueryBox
from sessionview.ui.panes.results import FoldedReads, ResultList
from sessionview.ui.panes.searcher import Searcher
from sessionview.ui.widgets.frame import Frame
from sessionview.ui.widgets.listing import Heading

FEWEST_AHEAD = 8
HITS_AHEAD = 300
"""How many hits are fetched beyond the cursor. The search goes on when the cursor comes near."""
PREVIEW_PAUSE = 0.08
"""Laying out another transcript would hold up the list, and the next key of a word."""


class ViewTabs(Tabs, can_focus=False):
    DEFAULT_CSS = """
    ViewTabs {
        height: 1;

        Underline { display: none; }
        #tabs-list { min-height: 1; }
        Tab { color: $foreground-muted; }
        Tab.-active { color: $primary; text-style: bold underline; }
    }
    """

    def __init__(self) -> None:
        super().__init__(*(Tab(view, id=view) for view in VIEWS))


class SearchPane(Frame):
    BINDINGS = [
        *keys.bindings(enter="open", widen="next list", recall="earlier query", back="close"),
        *keys.forwarded("on_list", *keys.MOVING_FROM_A_BOX),
    ]

    @dataclass
    class Previews(Message):
        pane: SearchPane
        landing: Landing | None

    class Chosen(Message):
        """The user goes into the place that is previewed."""

    def __init__(self, text: str = "") -> None:
        super().__init__(classes="list")
        self.box = QueryBox(text)
        self.tabs = ViewTabs()
        self.results = ResultList()
        self._searcher = Searcher(self.viewer.history)
        self._chosen_view: View = "sessions"
        self._shown_view: View = "sessions"
        """It is wider than the chosen one where that has no results."""
        self._previewed: Found | None = None
        self._can_recall = self.box.can_recall
        self._total = 0
        self._is_searching = False
        self._is_put_off = False
        """The search has not begun, as more keys are waiting."""
        self._is_partial = False
        """The results come from an index that was not complete."""
        self._answered = asyncio.Event()
        """The first results for what is in the box are on screen, or there are none."""
        self._moved = asyncio.Event()

    @property
    def focus_target(self) -> Widget:
        return self.box

    def compose(self) -> ComposeResult:
        self.set_title("Search")
        yield self.box
        yield self.tabs
        yield self.results

    def on_mount(self) -> None:
        self.viewer.monitor.changed.subscribe(self, lambda _: self._history_changed())
        self._searcher.warm_up()
        self._search()

    def on_unmount(self) -> None:
        self._searcher.close()

    def start_again(self) -> None:
        """`/` was pressed while this search is open."""
        self.box.offer_last()

    def step(self, direction: int) -> None:
        """For `n` and `N`, once the page has no further match."""
        self.results.go(self.results.cursor + direction)

    # Searching

    def _search(self, at_once: bool = False) -> None:
        """Unless it is needed at once, it waits until the keys that came together have all been typed."""
        self.workers.cancel_group(self, "search")
        self._is_searching = False
        self._is_put_off = False
        self._is_partial = self.viewer.monitor.progress is not None
        try:
            query = Query.parse(self.box.value)
        except Problem as problem:
            self._show_nothing(str(problem), "warn")
            return
        if not query:
            self._show_view(self._chosen_view)
            self._show_nothing("")
            return
        self._is_searching = True
        self._is_put_off = not at_once
        self._answered.clear()
        self.start(partial(self._run, query), "search")

    async def _run(self, query: Query) -> None:
        if self._is_put_off:
            await self.viewer.input.emptied()
            self._is_put_off = False
        try:
            has_found = await self._gather(query)
        except Exception:
            self._is_searching = False
            self._is_partial = self.viewer.monitor.progress is not None or not self._answered.is_set()
            self._show_nothing("The search did not finish", "warn")
            raise
        self._is_searching = False
        if not has_found:
            is_indexing = self.viewer.monitor.progress is not None
            self._show_nothing("No match so far; still indexing" if is_indexing else "No match")
        self._show_position()
        if self._is_partial and self.viewer.monitor.progress is None:
            self._history_changed()

    async def _gather(self, query: Query) -> bool:
        """Show the results as they come. Returns whether there were any."""
        asked = first_view(self._chosen_view, query)
        self._show_view(asked)
        has_found = False
        async with aclosing(self._searcher.results(query, asked, self._screenful + 1)) as steps:
            async for results in steps:
                if not results.found:
                    self._show_nothing(f"No match in {asked}. Looking further…")
                    continue
                if has_found:
                    # Until the user moves the cursor, it stays on what comes first.
                    self.results.add(results.found, from_top=self.results.position[0] == 1)
                else:
                    self.results.start_over(_remarks(asked, results), results.found)
                has_found = True
                self._total = results.total
                self._show_view(results.view)
                self._results_changed()
                # The thread that fetches more would take turns with the painting of these.
                await self.wait_for_refresh()
                while self.results.ahead > (self._screenful if results.view == "sessions" else HITS_AHEAD):
                    self._moved.clear()
                    await self._moved.wait()
        return has_found

    @property
    def _screenful(self) -> int:
        """No more ranked sessions than this are fetched ahead, as each costs a look-up of its passage."""
        return max(self.results.size.height // self.results.item_height, FEWEST_AHEAD)

    def _history_changed(self) -> None:
        """Results from an incomplete index are sought again, unless the user has started to go through them."""
        self.results.redraw()
        place, _ = self.results.position
        if self._is_partial and self._answered.is_set() and self.box.has_focus and place <= 1:
            self._searcher.forget()
            self._search()

    # Showing

    def _results_changed(self) -> None:
        self._show_position()
        self.start(self._preview_soon, "preview")
        if self.results.entries or not self._is_searching:
            self._answered.set()

    def _show_nothing(self, why: str, roles: str = "muted") -> None:
        """Without a reason, the list shows how to search."""
        self.results.empty = [[(one_line(why), roles)]] if why else []
        self.results.start_over()
        self._results_changed()

    def _show_view(self, view: View) -> None:
        self._shown_view = view
        self.tabs.active = view

    def _show_position(self) -> None:
        place, count = self.results.counts
        more = "+" if self._is_searching and not self._total else ""
        self.set_note([(f"{place:,} of {self._total or count:,}{more}", "muted")] if count else ())

    async def _preview_soon(self) -> None:
        await asyncio.sleep(PREVIEW_PAUSE)
        self._preview_if_changed()

    def _preview_if_changed(self) -> None:
        if self.results.found != self._previewed and self.viewer.main.navigator.here.focus == "list":
            self._preview()

    def _preview(self) -> None:
        found = self.results.found
        self._previewed = found
        with self.viewer.reporting():
            self.post_message(self.Previews(self, self._landing(found) if found else None))

    def _landing(self, found: Found) -> Landing | None:
        history = self.viewer.history
        hit = found.hit
        session = history.sessions.get(hit.session)
        if session is None:
            return None
        thread = history.thread_of(session, session.path if session.deleted else hit.path, hit.entry.thread)
        offset = min(hit.entry.spans)[0] if hit.entry.spans else None
        return Landing(session, thread, hit.entry.id, offset, found.query)

    # Keys and clicks

    def on_input_changed(self) -> None:
        if self._can_recall != self.box.can_recall:
            self._can_recall = self.box.can_recall
            self.refresh_bindings()
        self._search()

    def on_descendant_focus(self) -> None:
        self._history_changed()

    def on_resize(self) -> None:
        self.call_after_refresh(self._moved.set)

    def on_descendant_blur(self) -> None:
        self.results.redraw()

    def on_tabs_tab_activated(self) -> None:
        clicked = next(view for view in VIEWS if view == self.tabs.active)
        if clicked != self._shown_view:
            self._choose_view(clicked)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "recall" or self.box.can_recall

    def action_recall(self) -> None:
        self.box.recall()

    def action_widen(self) -> None:
        self._choose_view(VIEWS[(VIEWS.index(self._shown_view) + 1) % len(VIEWS)])

    def _choose_view(self, view: View) -> None:
        self._chosen_view = view
        self._show_view(view)
        self._search()

    def on_listing_highlighted(self) -> None:
        self._moved.set()
        self._show_position()
        self._preview()

    async def action_on_list(self, action: str) -> None:
        async def move() -> None:
            await self._first_results()
            await self.results.run_action(action)
            self._moved.set()

        if self._answered.is_set():
            await move()
        else:
            self.start(move, BEFORE_NEXT_KEY)

    async def _first_results(self) -> None:
        """A key that acts on the results waits for them. Typing never does."""
        if self._is_put_off:
            self._search(at_once=True)
        # They must not be replaced under that key.
        was_partial = self._is_partial
        self._is_partial = False
        await self._answered.wait()
        if not self.results.entries:
            self._is_partial |= was_partial
            self._history_changed()

    def on_listing_chosen(self) -> None:
        self.action_enter()

    def action_enter(self) -> None:
        self.box.keep()
        self.start(self._enter_once_answered, BEFORE_NEXT_KEY)

    async def _enter_once_answered(self) -> None:
        await self._first_results()
        found = self.results.found
        if isinstance(self.results.selected, FoldedReads):
            self.results.unfold_reads()
        if found and found.hit.session not in self.viewer.history.sessions:
            raise Problem("this session has been deleted since the search")
        if found:
            self._preview_if_changed()
            self.post_message(self.Chosen())


def _remarks(asked: View, results: Results) -> list[Heading]:
    """How the results differ from what was asked for."""
    if results.spellings:
        changes = ", ".join(f"{typed} as {nearest}" for typed, nearest in results.spellings.items())
        return [Heading(one_line(f"Reading {changes}"), "warn")]
    if results.view != asked:
        return [Heading(f"No match in {asked}. Showing hits in {results.view}", "warn")]
    return []
