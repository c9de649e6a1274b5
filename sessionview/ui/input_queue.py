"""Keys and clicks take effect in the order in which they were made, however they arrive.

Textual routes the next key before the last has been acted on, so `/query`, Enter and `r` in one packet would all go
to the widget that had the focus at first. Here each event waits until the one before it has had its effects.
"""

from __future__ import annotations

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any

from textual import events
from textual.app import App
from textual.command import CommandPalette
from textual.dom import DOMNode
from textual.widget import Widget
from textual.widgets import Input
from textual.worker import Worker

from sessionview.ui import internals, keys, terminal

BEFORE_NEXT_KEY = "before the next key"
"""The group of the workers that the next key or click waits for."""
LONGEST_FRAME = 0.1
BEHIND_SECONDS = 0.02
_MOVING_KEYS = {name for key in keys.MOVES for name in key.keys.split()}


class InputQueue:
    def __init__(self, app: App[Any], route: Callable[[events.Event], Awaitable[None]]) -> None:
        self._app = app
        self._route = route
        self._waiting: deque[events.Event] = deque()
        self._arrived = asyncio.Event()
        self._is_empty = asyncio.Event()
        self._is_empty.set()
        self.was_used = False
        """The user has pressed a key or clicked."""
        self._deferred: dict[Callable[[], object], None] | None = None
        """While a key is being acted on, what is to be done once it is no longer held."""

    def add(self, event: events.Event) -> None:
        self.was_used = self.was_used or not isinstance(event, events.MouseMove)
        if _is_interrupt(event) and self._awaited_work(event):
            self._give_up_waiting(event)
        self._waiting.append(event)
        self._is_empty.clear()
        self._arrived.set()

    def add_first(self, event: events.Event) -> None:
        """For a key that a click stands for, which comes before whatever followed the click."""
        self._waiting.appendleft(event)
        self._is_empty.clear()
        self._arrived.set()

    def after_key(self, callback: Callable[[], object]) -> None:
        """Call back when the key in hand has no more repeats waiting, so that a held key never queues up."""
        if self._deferred is None:
            callback()
        else:
            self._deferred[callback] = None

    async def emptied(self) -> None:
        """Return once everything that was added has had its effects, and they are on screen."""
        await self._is_empty.wait()

    async def run(self) -> None:
        while True:
            await self._arrived.wait()
            self._arrived.clear()
            while self._waiting:
                if workers := self._awaited_work(self._waiting[0]):
                    await asyncio.gather(*(worker.wait() for worker in workers), return_exceptions=True)
                    await self._settle()
                else:
                    await self._make_frame()
                await _called_back(self._app.screen, self._app.screen.call_after_refresh)
            self._is_empty.set()

    async def _make_frame(self) -> None:
        """Act on what is waiting without painting, up to an event that must see the screen as it is by then."""
        screen = self._app.screen
        deadline = time.monotonic() + LONGEST_FRAME
        with self._app.batch_update():
            while self._waiting or await self._input_while_behind():
                if self._awaited_work(self._waiting[0]):
                    return
                await self._act(self._take_next())
                if self._app.screen is not screen or internals.needs_layout(screen) or time.monotonic() > deadline:
                    return

    def _take_next(self) -> events.Event:
        """What was typed ahead into a box goes in at once, as a paste."""
        event = self._waiting.popleft()
        typed = self._typed_into_box(event)
        while typed and self._waiting and self._typed_into_box(self._waiting[0]):
            typed += self._typed_into_box(self._waiting.popleft())
        return events.Paste(typed) if len(typed) > 1 else event

    def _typed_into_box(self, event: events.Event) -> str:
        box = self._app.focused
        if not isinstance(box, Input) or not isinstance(event, events.Key) or not event.character:
            return ""
        return event.character if box.check_consume_key(event.key, event.character) else ""

    async def _act(self, event: events.Event) -> None:
        self._deferred = {}
        await self._route(event)
        await self._settle()
        while self._waiting and _repeats(event, self._waiting[0]):
            await self._route(self._waiting.popleft())
            await self._settle()
        deferred = self._deferred
        self._deferred = None
        for callback in deferred:
            callback()
        await self._settle()

    async def _input_while_behind(self) -> bool:
        """Over a slow link, no frame is sent until the terminal has taken the last one."""
        while not self._waiting and not self._app.is_headless and terminal.is_behind():
            await asyncio.sleep(BEHIND_SECONDS)
        return bool(self._waiting)

    def _awaited_work(self, event: events.Event) -> list[Worker[object]]:
        return [worker for worker in self._app.workers if _is_awaited(worker, event)]

    def _give_up_waiting(self, event: events.Event) -> None:
        """The keys that waited for the work have nothing to act on without it."""
        for worker in self._awaited_work(event):
            worker.cancel()
        self._waiting.clear()

    async def _settle(self) -> None:
        """Wait until the widgets have dealt with their messages, and with those that this led to."""
        while True:
            focused = self._app.focused or self._app.screen
            for node in focused.ancestors_with_self:
                await drained(node)
            busy = [node for node in (self._app, *self._app.screen.walk_children(with_self=True)) if _is_busy(node)]
            for node in busy:
                await drained(node)
            if not busy and focused is (self._app.focused or self._app.screen):
                return


def _repeats(first: events.Event, second: events.Event) -> bool:
    """Whether a key that moves is being held."""
    if not isinstance(first, events.Key) or not isinstance(second, events.Key):
        return False
    return first.key == second.key and first.key in _MOVING_KEYS


def _is_awaited(worker: Worker[object], event: events.Event) -> bool:
    """Textual's palette gathers its commands in a worker, and Enter must find them there."""
    if worker.is_finished or worker.is_cancelled:
        return False
    if isinstance(worker.node, CommandPalette):
        return not (isinstance(event, events.Key) and event.is_printable)
    return worker.group == BEFORE_NEXT_KEY


def _is_interrupt(event: events.Event) -> bool:
    return isinstance(event, events.Key) and event.key == keys.BY_ACTION["interrupt"].keys


def _is_busy(node: DOMNode) -> bool:
    is_starting = isinstance(node, Widget) and not node.is_mounted
    return (is_starting or node.message_queue_size > 0) and internals.live_task(node) is not None


async def drained(node: DOMNode) -> None:
    """Return once a node has handled what it was sent so far, or has closed."""
    await _called_back(node, node.call_later)


async def _called_back(node: DOMNode, schedule: Callable[[Callable[[], None]], object]) -> None:
    task = internals.live_task(node)
    if task is None:
        return
    done = asyncio.get_running_loop().create_future()
    schedule(lambda: done.set_result(None))
    await asyncio.wait([done, task], return_when=asyncio.FIRST_COMPLETED)
