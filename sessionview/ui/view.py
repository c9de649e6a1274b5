"""What a pane or an overlay is made of, and the stage that they all share."""

from __future__ import annotations

import asyncio
import sqlite3
import time
from collections.abc import Callable, Coroutine, Iterable
from typing import Any, Literal, NamedTuple

from sessionview.history import History
from sessionview.model import Problem
from sessionview.render.rows import Line, Row, Run, cells, flow, text_at
from sessionview.resume import Handover
from sessionview.sources.base import Activity
from sessionview.text import one_line
from sessionview.ui.editor import Editor

SLICE_SECONDS = 0.002
MESSAGE_SECONDS = 5

Hints = list[tuple[str, str]]
"""Actions by name, or keys, each with a word for the footer. The first matter most."""
Outcome = Handover | Literal["demo"] | None


class Frame(NamedTuple):
    rows: list[Row]
    title: str = ""
    status: Line = ()
    """In the top edge, on the right."""
    note: Line = ()
    """In the bottom edge, on the right."""


class View:
    editor: Editor | None = None
    """While there is one, it gets the keys first."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.width, self.height = 78, 20
        """Inside the frame."""
        self.focused = False

    def draw(self) -> Frame:
        raise NotImplementedError

    def hints(self) -> Hints:
        return []

    def wanted_size(self, width: int, height: int) -> tuple[int, int]:
        """For an overlay, given the most that it can have."""
        return width, height

    def press(self, key: str) -> bool:
        """Take a key before it is looked up in the table."""
        return bool(self.editor and self.editor.press(key))

    def move(self, rows: int) -> None:
        """By a page key or the wheel."""

    def click(self, x: int, y: int, double: bool) -> None:
        pass

    def tab_at(self, status: Line, x: int, y: int) -> str:
        """The word of a frame's status that was clicked."""
        return text_at(status, x - (self.width - 2 - cells(status))) if y < 0 else ""

    def drag(self, start: tuple[int, int], end: tuple[int, int], phase: str) -> None:
        """The phases are `began`, `moved` and `ended`."""

    def do_half_down(self) -> None:
        self.move(self.height // 2)

    def do_half_up(self) -> None:
        self.move(-(self.height // 2))

    def do_page_down(self) -> None:
        self.move(max(self.height - 3, 1))

    def do_page_up(self) -> None:
        self.move(-max(self.height - 3, 1))


class Overlay(View):
    """A view on top of the panes, which has the keys to itself."""

    def history_changed(self) -> None:
        pass

    def do_back(self) -> None:
        self.stage.close(self)

    def do_quit(self) -> None:
        self.do_back()

    def hints(self) -> Hints:
        return [("back", "close")]


def paragraphs(lines: Iterable[Line], width: int) -> list[Row]:
    return [row for line in lines for row in flow(line, width - 1, [(" ", "")])]


def tabs(names: Iterable[str], chosen: str) -> list[Run]:
    return [run for name in names for run in (("  ", ""), (name, "bold accent" if name == chosen else "faint"))][1:]


def centred(lines: list[Line], width: int, height: int) -> list[Row]:
    """An empty state."""
    rows = [row for line in lines for row in flow(line, max(width - 2, 1))]
    rows = [row._replace(gutter=[(" " * ((width - cells(row.body)) // 2), "")]) for row in rows]
    return [Row()] * max((height - len(rows)) // 3, 0) + rows


class Pace:
    """Cuts long work on the event loop into slices, so that keys are served in between."""

    def __init__(self) -> None:
        self.since = time.perf_counter()

    async def breathe(self) -> None:
        if time.perf_counter() - self.since > SLICE_SECONDS:
            # One key takes several turns of the loop to reach the screen.
            for _ in range(8):
                await asyncio.sleep(0)
            self.since = time.perf_counter()


class Stage:
    """The history as the views see it, and their line to the app, which sets the hooks."""

    redraw: Callable[[], None]
    leave: Callable[[Outcome], None]
    crash: Callable[[Exception], None]
    write: Callable[[str], None]
    """Straight to the terminal."""
    point: Callable[[View, Callable[[], None], bool], None]
    """Do what the mouse asks of a view, with or without giving it the focus."""
    reindex: Callable[[], None]
    index_failed: Callable[[sqlite3.Error], None]

    def __init__(self, history: History) -> None:
        self.history = history
        self.live: dict[str, Activity] = {}
        self.stars = history.store.stars()
        self.progress: float | None = 0.0
        """None once the index is up to date."""
        self.colour = True
        self.overlays: list[Overlay] = []
        self.message: Line = ()
        self.banner: Line = ()
        self.tasks: dict[object, asyncio.Task[None]] = {}
        self.owed: list[asyncio.Task[None]] = []
        """Tasks that must finish before the viewer does."""

    def open(self, overlay: Overlay) -> None:
        self.overlays.append(overlay)
        self.redraw()

    def close(self, overlay: Overlay) -> None:
        self.overlays.remove(overlay)
        self.cancel(overlay)

    def say(self, text: str, roles: str = "") -> None:
        """In the footer, for a few seconds or until the next key."""

        async def fade() -> None:
            await asyncio.sleep(MESSAGE_SECONDS + len(text) / 20)
            self.message = ()

        names_filter = text.partition(" ")[0].endswith(":")
        self.message = [(one_line(text if names_filter else text[:1].upper() + text[1:]), roles)]
        self.start("message", fade())
        self.redraw()

    def start(self, name: object, work: Coroutine[Any, Any, None]) -> None:
        """Run a task in place of the last one of this name, and never eagerly, as Textual's loop would from 3.12."""
        self.cancel(name)
        self.tasks[name] = task = asyncio.Task(work)
        task.add_done_callback(lambda _: self._finished(name, task))

    def owe(self, work: Coroutine[Any, Any, None]) -> None:
        self.start(name := object(), work)
        self.owed = [*(task for task in self.owed if not task.done()), self.tasks[name]]

    async def index_free(self) -> None:
        """Await this before reading the index, so that another process's lock is not waited for on the loop."""
        try:
            self.history.index.check(wait=False)
        except sqlite3.OperationalError as error:
            if "locked" not in str(error):
                raise
            await asyncio.to_thread(self.history.index.check, wait=True)

    def cancel(self, name: object) -> None:
        if task := self.tasks.pop(name, None):
            task.cancel()

    async def stop(self) -> None:
        tasks = list(self.tasks.values())
        for name in list(self.tasks):
            self.cancel(name)
        await asyncio.gather(*tasks, return_exceptions=True)

    def copy(self, text: str, remark: str = "") -> None:
        from sessionview import clipboard

        async def send() -> None:
            self.say(await asyncio.to_thread(clipboard.copy, text, self.write) + remark)

        self.start("copy", send())

    def attempt(self, work: Callable[[], object]) -> None:
        try:
            work()
        except (Problem, OSError) as problem:
            self.say(str(problem), "bad")
        except sqlite3.DatabaseError as error:
            self.index_failed(error)
        except Exception as error:
            self.crash(error)

    def _finished(self, name: object, task: asyncio.Task[None]) -> None:
        """One that was replaced has nothing to say: its successor will meet the same trouble."""
        if self.tasks.get(name) is task:
            del self.tasks[name]
            if not task.cancelled():
                self.attempt(task.result)
                self.redraw()
        elif not task.cancelled():
            task.exception()
