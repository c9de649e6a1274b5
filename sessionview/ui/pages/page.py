"""What the reader asks of a page. See the README beside `app.py` for how to add one."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from textual.app import ComposeResult
from textual.geometry import Size
from textual.message import Message
from textual.widget import Widget

from sessionview.model import Block, Session
from sessionview.query import Query
from sessionview.render.rows import Line
from sessionview.text import one_line
from sessionview.transcript import Thread
from sessionview.ui.input_queue import BEFORE_NEXT_KEY
from sessionview.ui.widgets.base import InViewer
from sessionview.ui.widgets.document import Document
from sessionview.ui.widgets.document_view import DocumentView
from sessionview.ui.widgets.finder import Finder

SCROLLBAR_WIDTH = 1


class Target(NamedTuple):
    """What keys such as `y`, `i`, `e` and `H` act on: a block, where it stands in its transcript."""

    session: Session
    thread: Thread
    block: Block | None
    path: str = ""
    """The file in question, where the page knows it better than the block does."""
    line: int = 0
    """In that file, as the page numbers it."""
    clips: Sequence[tuple[str, str]] = ()
    """What `y` offers, as label and text, where that is not the block's parts."""


class Landing(NamedTuple):
    """A place in any transcript. Without a block, it is the end."""

    session: Session
    thread: Thread
    block_id: str = ""
    offset: int | None = None
    """Where the block's first record lies, so that a large file can be opened there at once."""
    query: Query | None = None
    """Its matches are marked, and the view stands on the most telling one."""

    @classmethod
    def on(cls, session: Session, thread: Thread, block: Block) -> Landing:
        offset, _ = block.spans[0]
        return cls(session, thread, block.id, offset)


class Page(InViewer, Widget):
    """A document about a session. A subclass gives `load`, and may give captions, a `target` and keys of its own."""

    BLANK = True
    crumb = ""
    """Its name in the reader's title."""
    stands_alone = False
    """It is about no one session, so its title names none."""
    is_wide = False
    """While it has the focus, the other panes make room for it."""

    @dataclass
    class Opens(Message):
        """The user goes into another page, from which Esc comes back."""

        page: Page

    @dataclass
    class Jumps(Message):
        """The user goes to a place in a transcript, from which Esc comes back."""

        landing: Landing

    def __init__(self, session: Session, document: Document[Any]) -> None:
        super().__init__()
        self._session = session
        self.view = DocumentView(document)
        self.loaded = asyncio.Event()
        """Set by `load` once everything has been read. Any number of workers may wait for it."""
        self.view.empty = [[("Loading…", "muted")]]

    async def load(self) -> None:
        """Fill the document, set `loaded` and call `redraw`. It may then go on following the session."""
        raise NotImplementedError

    def heading(self, width: int) -> Line:
        """The line that stays above the page."""
        return ()

    def note(self) -> Line:
        """In the reader's bottom edge."""
        return ()

    @property
    def target(self) -> Target:
        return Target(self.session, self.viewer.history.main_thread(self.session), None)

    @property
    def focus_target(self) -> Widget:
        return self.view

    @property
    def session(self) -> Session:
        """As the history has it now or, once it is gone from there, as it last was."""
        self._session = self.viewer.history.sessions.get(self._session.key, self._session)
        return self._session

    def compose(self) -> ComposeResult:
        yield self.view

    def on_mount(self) -> None:
        self.start(self.load, "load")

    def prepare(self, size: Size) -> None:
        """Called just before it is mounted, with the room that it will have. What it does is in the first frame."""
        if size:
            self.view.fit(Size(size.width - SCROLLBAR_WIDTH, size.height))

    def finish_first_frame(self) -> None:
        """Lay the page out again, with what its first frame did without."""
        document = self.view.document
        document.forget()
        if document.following:
            document.to_end()
        self.redraw()

    def on_unmount(self) -> None:
        """Let go of the items now: a widget is in a cycle, and may have been frozen out of the collector's reach."""
        self.view.finder = None
        self.view.document.forget()
        self.view.document.set_items([])

    def redraw(self) -> None:
        self.view.redraw()

    def say_when_empty(self, text: str) -> None:
        self.view.empty = [[(one_line(text), "muted")]]

    async def perform(self, action: str) -> bool:
        """Run one of the page's actions for a key that was pressed in another pane."""
        return await self.app.run_action(action, self) or await self.app.run_action(action, self.view)

    def find(self, query: Query | None) -> None:
        """Mark a query's matches and go to the nearest. None ends the find."""
        self.workers.cancel_group(self, "find")
        self.view.finder = None
        if query:
            finder = self.view.finder = Finder(self.view.document, query)

            async def count() -> None:
                await self.loaded.wait()
                await finder.follow(self.redraw)

            self.start(count, "find")
        self.redraw()

    @property
    def is_finding(self) -> bool:
        """Whether the marked matches are those of `f`, and not of a search."""
        return any(worker.node is self and worker.group == "find" for worker in self.workers)

    async def found(self) -> None:
        """Return once the find has come to a match, or to the end."""
        if finder := self.view.finder:
            await finder.answered.wait()

    def step_match(self, direction: int) -> bool:
        """Go to the next match. Returns False where the next hit of a search should be shown instead."""
        finder = self.view.finder
        if finder is None:
            return False
        if finder.counts or finder.counted:
            finder.step(direction)
        elif not finder.step_within(direction):
            if not finder.query.is_topic:
                return False
            self.start(partial(self._count_and_step, finder, direction), BEFORE_NEXT_KEY)
        self.redraw()
        return True

    async def _count_and_step(self, finder: Finder[Any], direction: int) -> None:
        """A ranked session is one result, so `n` goes through all of its matches."""
        await self.loaded.wait()
        await finder.count(self.redraw)
        finder.step(direction)
        self.redraw()
