"""The search box and its hits."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Hashable
from contextlib import aclosing
from itertools import groupby

from sessionview.index.search import Hit
from sessionview.model import Problem
from sessionview.query import FILTERS, SCOPES, Query, Scope
from sessionview.render import diff, words
from sessionview.render.rows import Line, Row, cells, cut, flow, paint
from sessionview.text import one_line
from sessionview.ui import searching
from sessionview.ui.editor import Editor
from sessionview.ui.listing import Listing, spread
from sessionview.ui.sessions import agent_label, dotted
from sessionview.ui.view import Frame, Hints, Stage, paragraphs, tabs

AHEAD = 300
"""Hits fetched beyond the cursor. The scan goes on when the cursor comes near."""
_COVERS = {"prompts": "prompts and titles", "conversation": "the conversation", "all": "anything"}


class Results(Listing[Hit | str]):
    """Besides hits there may be one heading, above those that are set apart."""

    item_height = heading_height = 2
    editor: Editor

    def __init__(self, stage: Stage, enter: Callable[[], None]) -> None:
        super().__init__(stage)
        self.enter = enter
        self.editor = Editor(self.run)
        self.scope: Scope = "prompts"
        self.asked = Query()
        self.shown: tuple[Query, Scope] = self.asked, self.scope
        """What the hits on screen answer, which may be wider than what was asked, or spelled otherwise."""
        self.error = ""
        self.stale = self.scanning = self.enters = False
        self.moved = asyncio.Event()

    @property
    def hit(self) -> Hit | None:
        return self.selected if isinstance(self.selected, Hit) else None

    def run(self, again: bool = False) -> None:
        """`again` says that the index has changed, not the query."""
        keep_place = again and bool(self.hit) and not self.stale
        self.stage.cancel(self)
        self.error, self.enters = "", self.enters and again
        try:
            self.asked = Query.parse(self.editor.text)
        except Problem as problem:
            self.error, self.asked = str(problem), Query()
        self.scanning = bool(self.asked)
        self.stale = self.scanning and not keep_place
        if self.asked:
            self.stage.start(self, self._scan_or_fail(keep_place))
        else:
            self.shown, self.items, self.cursor = (self.asked, self.scope), [], 0

    async def _scan_or_fail(self, keep_place: bool) -> None:
        try:
            await self.stage.index_free()
            await self._scan(keep_place)
        except Exception:
            self.scanning, self.error = False, "The search did not finish"
            self._show([], False)
            raise

    async def _scan(self, keep_place: bool) -> None:
        direct: list[Hit] = []
        apart: list[Hit] = []
        items: list[Hit | str] = []
        async with aclosing(searching.steps(self.stage.history, self.asked, self.scope)) as steps:
            async for query, scope, hits in steps:
                for hit in hits:
                    (direct if hit.direct or not query.wants_calls else apart).append(hit)
                heading = ["Reads" if "file" in query.filters else "In the output or other arguments"] * bool(apart)
                items, self.shown = [*direct, *heading, *apart], (query, scope)
                # On a second run, the old hits stay until the new ones reach the cursor.
                if not keep_place or len(direct) > self.cursor + AHEAD:
                    self._show(items, keep_place)
                while len(direct) > self.cursor + AHEAD:
                    self.moved.clear()
                    await self.moved.wait()
        self._show(items, keep_place)
        self.scanning = False

    def _first(self) -> int:
        return int(bool(self.items) and isinstance(self.items[0], str))

    def _show(self, items: list[Hit | str], keep_place: bool) -> None:
        from_top, self.stale = not keep_place and (self.stale or self.cursor == self._first()), False
        if from_top:
            self.items, self.cursor, self.top = items, 0, 0
            self.cursor = self._first()
        else:
            self.replace(items)
        if self.enters and self.hit:
            self.do_enter()
        self.stage.redraw()

    def go(self, index: int) -> None:
        super().go(index)
        self.moved.set()

    def identity(self, item: Hit | str) -> Hashable:
        return item if isinstance(item, str) else item.identity

    def selectable(self, item: Hit | str) -> bool:
        return isinstance(item, Hit)

    def item_rows(self, item: Hit | str, width: int) -> list[Row]:
        if isinstance(item, str):
            return [Row(), Row([(f" {item} ", "bold muted"), ("─" * (width - len(item) - 3), "faint")])]
        entry, session = item.entry, self.stage.history.sessions.get(item.session)
        snippet = item.snippet
        if entry.action in ("read", "edit") and session:
            snippet = words.short_path(snippet, session.cwd)
        outcome = [("✗ failed", "bad")] if entry.failed else diff.counts(entry.added, entry.removed)
        facts = [
            agent_label(self.stage, session) if session else (),
            [(one_line(entry.name or item.kind, 30) if item.kind != "prompt" else "", "type")],
            [("subagent" * bool(session and (entry.thread or item.path != session.path)), "type")],
            [(words.project_name(session.project) if session else "", "muted")],
            [(session.title if session else "", "faint")],
        ]
        when = words.clock(entry.time) if self.shown[0].wants_calls else words.age(entry.time)
        return [
            spread(self._marked(snippet, width - cells(outcome) - 3), outcome, width, [(" ", "")]),
            spread(dotted(facts), [(when, "muted")], width, [(" ", "")]),
        ]

    def _marked(self, snippet: str, room: int) -> Line:
        """The snippet with its matches, moved left until the first of them shows."""
        spans = self.shown[0].spans(snippet)
        line = paint([(snippet, "")], spans, "match")
        start = (
            next((at for at in range(spans[0][0]) if cells(cut(line, at, spans[0][1])) < room - 4), 0) if spans else 0
        )
        return [("…", ""), *cut(line, start + 1, len(snippet))] if start else line

    def draw(self) -> Frame:
        box = self.editor.row([(" / ", "bold accent")], self.width, self.focused, "words, or a filter such as file:")
        remark = flow(self._remark(), self.width - 1, [(" ", "")]) if self.asked or self.error else []
        self.heading_height = 1 + len(remark)
        hits = sum(map(self.selectable, self.items))
        place = self.cursor + 1 - (len(self.items) > hits and not (self.hit and self.hit.direct))
        note = [(f"{place:,} of {hits:,}{'+' * self.scanning}", "muted")] if hits else []
        rows = self.list_rows() if self.asked else self._guide()
        return Frame([box, *remark, *rows], "Search", tabs(SCOPES, self.scope), note)

    def _remark(self) -> Line:
        query, scope = self.shown
        if self.error:
            return [(one_line(self.error), "warn")]
        if not self.asked or self.stale:
            return ()
        if not self.items:
            nothing = "No match" + (" so far; still indexing" if self.stage.progress is not None else "")
            looking = "Searching…" if scope == self.scope else f"Nothing in {_COVERS[self.scope]}. Looking further…"
            return [(looking if self.scanning else nothing, "muted")]
        if query.words != self.asked.words:
            return [("No match. Nearest spelling: ", "warn"), (one_line(" ".join(query.words)), "bold")]
        return [(f"Nothing in {self.scope}. Showing hits in {scope}.", "warn")] if scope != self.scope else ()

    def _guide(self) -> list[Row]:
        rows = paragraphs([[('Every word must occur, in any order. "Quotes" keep a phrase.', "muted")]], self.width)
        for takes, names in groupby(FILTERS, FILTERS.__getitem__):
            label = " ".join(f"{name}:" for name in names)
            rows += flow([(takes, "muted")], self.width - 1, [(f" {label:<14}", "accent")])
        return rows

    def hints(self) -> Hints:
        wider = SCOPES[(SCOPES.index(self.scope) + 1) % len(SCOPES)]
        return [("enter", "open"), ("widen", f"search {wider}"), ("↑↓", "move"), ("back", "close")]

    def click(self, x: int, y: int, double: bool) -> None:
        super().click(x, y, double)
        for scope in SCOPES:
            if scope == self.tab_at(tabs(SCOPES, self.scope), x, y):
                self.scope = scope
                self.run()

    def do_widen(self) -> None:
        self.scope = SCOPES[(SCOPES.index(self.scope) + 1) % len(SCOPES)]
        self.run()

    def do_enter(self) -> None:
        """Pressed ahead of the hits, it waits for them."""
        self.enters = self.stale or (self.scanning and not self.hit)
        if self.hit and not self.enters:
            self.enter()
