"""The Textual app. It wires the screen to the history, the terminal and the theme, and reports what goes wrong."""

from __future__ import annotations

import asyncio
import os
import sqlite3
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from textual import events
from textual.command import CommandPalette, Provider
from textual.notifications import SeverityLevel
from textual.widgets import Input
from textual.worker import Worker

from sessionview.history import History
from sessionview.model import Problem, Session
from sessionview.render import syntax
from sessionview.resume import Handover, current_directory
from sessionview.text import one_line
from sessionview.ui import keys, terminal, themes
from sessionview.ui.input_queue import InputQueue
from sessionview.ui.internals import QuietApp
from sessionview.ui.monitor import Monitor
from sessionview.ui.panes.browser import Browser, StartingPoint
from sessionview.ui.screens.main import MainScreen
from sessionview.ui.widgets.base import InViewer

Outcome = Handover | Literal["demo"] | None

IMPORT_AFTER_SECONDS = 0.2
MESSAGE_SECONDS = 5
READ_PER_SECOND = 20
"""Characters. A long message stays longer."""


def _commands() -> type[Provider]:
    from sessionview.ui.screens.palette import Commands

    return Commands


async def _import_ahead() -> None:
    """The first press of a key that opens one of these would otherwise take some 40 ms longer."""
    await asyncio.sleep(IMPORT_AFTER_SECONDS)
    for module in ("panes.search", "actions.reviewing", "pages.changes", "pages.overview"):
        await asyncio.to_thread(import_module, f"{__package__}.{module}")


class Viewer(InViewer, QuietApp[Outcome], inherit_bindings=False):
    CSS_PATH = "viewer.tcss"
    ALLOW_SELECT = False
    COMMANDS = {_commands}
    BINDINGS = [keys.binding("interrupt", priority=True), keys.binding("suspend_process", priority=True)]

    def __init__(
        self, history: History, session: Session | None = None, directory: str = "", blamed: Path | None = None
    ) -> None:
        super().__init__()
        self.animation_level = "none"
        self.history = history
        self.monitor = Monitor(self, history)
        self.input = InputQueue(self, self._route)
        self.main = MainScreen(
            Browser(StartingPoint(session, directory or current_directory(), bool(directory), blamed))
        )
        self.last_session: Session | None = None
        """The one that was on screen when the viewer ended."""
        self.queries: list[str] = []
        """What was searched for in this run, the latest last."""
        self.has_painted = False
        self._until_first_frame = ExitStack()
        self._has_message = False
        self._owed: list[Worker[None]] = []
        themes.start_with(self, history.store.recall("theme") or history.settings.theme)
        self.palette = themes.palette_of(self.current_theme)

    def on_load(self) -> None:
        """From Python 3.12, Textual starts tasks eagerly. Widgets and workers are to start alike on every version."""
        asyncio.get_running_loop().set_task_factory(None)

    def get_default_screen(self) -> MainScreen:
        self._until_first_frame.enter_context(syntax.without_colour())
        self.attempt(self.monitor.load)
        return self.main

    def on_mount(self) -> None:
        if not self.is_headless:
            terminal.on_signals(self._hang_up, self.exit)
            self.app_resume_signal.subscribe(self, lambda _: self.screen.refresh(), immediate=True)

    def on_ready(self) -> None:
        """The first frame waits neither for Markdown and Pygments, nor for the footer and the indexer's process."""
        self._until_first_frame.close()
        self.has_painted = True
        for page in self.main.navigator.here.pages:
            page.finish_first_frame()
        self.main.add_footer()
        self.start(self.input.run, "input")
        self.monitor.start()
        self.start(_import_ahead, "imports")

    def action_change_theme(self) -> None:
        themes.offer_ours(self)
        super().action_change_theme()

    def watch_theme(self, name: str) -> None:
        self.palette = themes.palette_of(self.current_theme)
        if self.is_running:
            self.attempt(lambda: self.history.store.remember("theme", name))

    def on_command_palette_opened(self) -> None:
        if isinstance(self.screen, CommandPalette):
            self.screen.query_one(Input).cursor_blink = False

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.InputEvent | events.Paste) and not event.is_forwarded:
            self.input.add(event)
        else:
            await super().on_event(event)

    def simulate_key(self, key: str) -> None:
        self.input.add_first(events.Key(key, None))

    async def _route(self, event: events.Event) -> None:
        if self.is_leaving:
            return
        if isinstance(event, events.Key | events.MouseDown) and self._has_message:
            self._has_message = False
            self.clear_notifications()
        await super().on_event(event)

    async def run_action(self, *arguments: Any, **options: Any) -> bool:
        with self.reporting():
            return await super().run_action(*arguments, **options)
        return True

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Trouble that the user can act on becomes a message, and a failed index is made again."""
        try:
            yield
        except (Problem, OSError) as problem:
            self.say(str(problem), "error")
        except sqlite3.DatabaseError as error:
            self.monitor.recover(error)

    def attempt(self, work: Callable[[], object]) -> None:
        with self.reporting():
            work()

    def say(self, text: str, severity: SeverityLevel = "information") -> None:
        """A message, as text, for a few seconds or until the next key."""
        names_a_filter = text.partition(" ")[0].endswith(":")
        sentence = one_line(text if names_a_filter else text[:1].upper() + text[1:])
        self.clear_notifications()
        self.notify(sentence, severity=severity, timeout=MESSAGE_SECONDS + len(text) / READ_PER_SECOND, markup=False)
        self._has_message = True

    def copy(self, text: str, remark: str = "") -> None:
        from sessionview import clipboard

        async def send() -> None:
            self.say(await asyncio.to_thread(clipboard.copy, text, self.write_to_terminal) + remark)

        self.start(send, "copy")

    def finish_before_leaving(self, job: Callable[[], Awaitable[object]]) -> None:
        """Start work, such as an export, that quitting waits for. If it fails, the viewer stays to say so."""

        async def run() -> None:
            try:
                await job()
            except Exception:
                self.workers.cancel_group(self, "leave")
                raise

        self._owed.append(self.start(run, f"owed {len(self._owed)}"))

    def leave(self, outcome: Outcome) -> None:
        owed = [worker for worker in self._owed if not worker.is_finished]

        async def when_done() -> None:
            await asyncio.gather(*(asyncio.shield(worker.wait()) for worker in owed))
            self.exit(outcome)

        if owed:
            self.say("Finishing first…")
            self.start(when_done, "leave")
        else:
            self.exit(outcome)

    def exit(self, *arguments: Any, **options: Any) -> None:
        self._note_last_session()
        super().exit(*arguments, **options)

    def _note_last_session(self) -> None:
        page = self.main.navigator.here.page
        self.last_session = page.session if page else None

    def _hang_up(self) -> None:
        """There is no terminal left to restore. The background processes end when their pipes close."""
        from sessionview import archive

        self._note_last_session()
        with suppress(Problem):
            archive.before_leaving(self.history, self.last_session)
        self.history.close()
        os._exit(1)

    def action_interrupt(self) -> None:
        selected = getattr(self.focused, "selected_text", "")
        if selected and not isinstance(self.focused, Input):
            self.copy(selected)
        else:
            self.leave(None)
