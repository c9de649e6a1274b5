"""One thread on screen: it loads, its end first if it is large, and then follows its file."""

from __future__ import annotations

import asyncio
import gc
import os
import time
from collections.abc import Callable

from sessionview.model import Block, Session
from sessionview.render.blocks import Context
from sessionview.render.picture import Picture
from sessionview.transcript import Thread, Transcript, load_image
from sessionview.ui.reader.document import Document
from sessionview.ui.view import Pace, Stage

AT_ONCE = 1 << 20
"""A file up to this size is read before the next paint."""
WINDOW, WIDEST_WINDOW, ENOUGH_BLOCKS = 256 << 10, 16 << 20, 40
SLICE = 128 << 10
DWELL = 0.12
"""How long the selection must rest on a large session before all of it is read."""
BRISK, CALM, ACTIVE_SECONDS = 0.08, 0.2, 600
KEPT_PICTURES = 12


class Page:
    unit, essence = "turn", "conversation"
    """What `[` and `]` step through, and what `v` leaves."""

    def __init__(self, stage: Stage, session: Session, thread: Thread, title: str = "") -> None:
        self.stage, self.session, self.thread, self.title = stage, session, thread, title
        self.document = Document(Context(session.cwd, self.picture, stage.colour))
        self.complete = False
        self.trouble = ""
        self._waiting: Callable[[], object] | None = None
        self._pictures: dict[str, Picture] = {}

    def start(self, around: int | None = None) -> None:
        """Read what fits in an instant, at the end or around a byte, and the rest in the background."""
        whole, self.trouble = Transcript(self.thread), ""
        try:
            size = os.path.getsize(self.thread.path) if self.thread.source.seekable else 0
            if size <= AT_ONCE:
                whole.advance(AT_ONCE + 1 if size else WINDOW)
                self._take(whole, None)
            elif not self.complete:
                self.document.update(list(self._window(size, around).blocks.values()), None)
        except OSError as error:
            self._failed(error)
        self.stage.start(self, self._follow(whole))

    def close(self) -> None:
        """Let go of the blocks now: the page is in a cycle, and may have been frozen out of the collector's reach."""
        self.stage.cancel(self)
        self._waiting, self._pictures = None, {}
        self.document.update([], None)

    def when_complete(self, then: Callable[[], object]) -> None:
        """Do this as soon as everything is read, in place of anything that was waiting."""
        self._waiting = None if self.complete else then
        if self.complete:
            then()

    def _window(self, size: int, around: int | None) -> Transcript:
        length = WINDOW
        while True:
            start = max((size - length) if around is None else around - length // 2, 1)
            window = Transcript(self.thread, self.thread.source.tail(self.thread.path, start))
            window.advance(length + 1)
            if len(window.blocks) >= ENOUGH_BLOCKS or length >= min(size, WIDEST_WINDOW) or around is not None:
                return window
            length *= 4

    def _take(self, transcript: Transcript, changed: list[str] | None) -> None:
        if transcript.caught_up:
            self.complete = True
            self.document.update(list(transcript.blocks.values()), changed)
            then, self._waiting = self._waiting, None
            if then:
                then()
            self.stage.redraw()

    async def _follow(self, transcript: Transcript) -> None:
        """File events are not waited for: a network mount has none, and looking is cheap."""
        active, pause = time.time() - self.session.updated < ACTIVE_SECONDS, DWELL * bool(self.document.blocks)
        while True:
            await asyncio.sleep(pause)
            try:
                active = await self._catch_up(transcript) or active
            except OSError as error:
                self._failed(error)
            else:
                self._say("")
            pause = BRISK if active else CALM

    async def _catch_up(self, transcript: Transcript) -> bool:
        pace, blocks, changed = Pace(), transcript.blocks, list[str]()
        fresh, grew = not transcript.facts, False
        while (more := transcript.advance(SLICE)) is not None:
            grew = True
            changed += more
            if transcript.caught_up:
                break
            await pace.breathe()
            # Blocks hold no cycles, so the collector would only stall the screen by looking through them.
            gc.freeze()
        if grew:
            self._take(transcript, None if fresh or blocks is not transcript.blocks else changed)
        return grew and not fresh

    def _failed(self, error: OSError) -> None:
        is_gone = isinstance(error, FileNotFoundError)
        self._say("The file is gone" if is_gone else f"Cannot read it: {error.strerror or error}")

    def _say(self, trouble: str) -> None:
        if trouble != self.trouble:
            self.trouble = trouble
            self.stage.redraw()

    def picture(self, block: Block) -> Picture:
        if block.id not in self._pictures:
            self._pictures = dict(list(self._pictures.items())[-KEPT_PICTURES:])
            picture = self._pictures[block.id] = Picture(load_image(self.thread, block))
            self.stage.start((self, block.id), self._decode(block, picture))
        return self._pictures[block.id]

    async def _decode(self, block: Block, picture: Picture) -> None:
        await asyncio.to_thread(picture.decode)
        self.document.forget([block.id])
