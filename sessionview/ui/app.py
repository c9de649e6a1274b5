"""The Textual app: it hands keys to the views and puts their frames on canvases."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable
from functools import partial

from textual import events
from textual.app import App, ComposeResult
from textual.geometry import Region

from sessionview.history import History
from sessionview.model import Session
from sessionview.render import syntax
from sessionview.resume import current_directory
from sessionview.ui import keys, terminal, themes
from sessionview.ui.actions import Actions
from sessionview.ui.browser import Browser
from sessionview.ui.canvas import Canvas
from sessionview.ui.dialogs import Choice, Picker
from sessionview.ui.frames import footer, framed
from sessionview.ui.layout import PANES, arrange
from sessionview.ui.upkeep import Upkeep
from sessionview.ui.view import Outcome, Stage, View

_MOVES = {action.name for action in keys.GROUPS["Move"]}
BEHIND_SECONDS = 0.02


class Viewer(App[Outcome], inherit_bindings=False):
    CSS_PATH = "viewer.tcss"
    ENABLE_COMMAND_PALETTE = ALLOW_SELECT = False

    def __init__(self, history: History, session: Session | None = None, directory: str = "") -> None:
        super().__init__(terminal.driver())
        self.stage = stage = Stage(history)
        self.browser = Browser(stage, directory or current_directory(), exact=bool(directory))
        self.actions, self.upkeep = Actions(stage, self.browser), Upkeep(stage, self.browser)
        stage.redraw, stage.write, stage.point = self.redraw, self._write, self._point
        stage.leave, stage.crash = self._leave, self._handle_exception
        stage.index_failed, stage.reindex = self.upkeep.recover, self.upkeep.start
        self.canvases = {name: Canvas(name) for name in (*PANES, "footer", "overlay")}
        self.first_session, self.crash = session, ""
        self.painting: asyncio.Handle | None = None
        for theme in themes.OWN:
            self.register_theme(theme)
        chosen = themes.first_theme(history.store.recall("theme") or history.settings.theme)
        self._use_theme(chosen if chosen in self.available_themes else themes.first_theme(""))

    def compose(self) -> ComposeResult:
        yield from self.canvases.values()

    def on_mount(self) -> None:
        if not self.is_headless:
            terminal.on_signals(self._hang_up, self.exit)
            self.app_resume_signal.subscribe(self, lambda _: self.screen.refresh(), immediate=True)
        self.stage.attempt(self.upkeep.load)
        with syntax.without_colour():
            if self.first_session:
                self.browser.go_to(self.first_session)
            self._paint()
        self.upkeep.start()

    def on_ready(self) -> None:
        """The first frame does not wait for Pygments."""
        for page in self.browser.reader.pages:
            page.document.forget(page.document.index)
        self.redraw()

    async def on_unmount(self) -> None:
        await self.stage.stop()

    def on_resize(self) -> None:
        self.redraw()

    async def on_event(self, event: events.Event) -> None:
        """Keys are acted on here and now. Textual's own routing is asynchronous, and could reorder them."""
        if isinstance(event, events.Key):
            key = event.character if event.is_printable and event.character and event.key != "space" else event.key
            self._act(partial(self._press, key))
        elif isinstance(event, events.Paste):
            if editor := self.active.editor:
                self._act(partial(editor.insert, event.text))
        else:
            await super().on_event(event)

    @property
    def active(self) -> View:
        return self.stage.overlays[-1] if self.stage.overlays else self.browser.views[self.browser.focus]

    @property
    def handlers(self) -> list[object]:
        """Who is offered an action, in turn. The transcript's own keys work from any pane."""
        if self.stage.overlays:
            return [self.active]
        reader = [self.browser.reader] * (self.active is not self.browser.reader)
        return [self.active, *reader, self.browser, self.actions, self]

    def _act(self, work: Callable[[], object]) -> None:
        if not self._exit:
            self.stage.message, self.browser.untouched = (), False
            self.stage.attempt(work)
            self.redraw()

    def _press(self, key: str) -> None:
        if self.active.press(key):
            return
        if key == "escape":
            self.stage.banner = ()
        if key not in ("ctrl+c", "y"):
            self.browser.reader.selection = None
        self.perform(*keys.bound_to(key))

    def perform(self, *names: str) -> None:
        if not _MOVES.issuperset(names) or self.active is self.browser.reader:
            self._arrange()
        anywhere = [self] * ("suspend" in names or "interrupt" in names)
        keys.perform(names, [*self.handlers, *anywhere])

    def _point(self, view: View, work: Callable[[], None], focus: bool) -> None:
        if self.stage.overlays and view is not self.active:
            return
        for pane, shown in self.browser.views.items():
            if focus and shown is view:
                self.browser.focus = pane
        self._act(work)

    def redraw(self) -> None:
        """However many keys are waiting, they make one frame."""
        if not self.painting and self.is_running:
            self.painting = asyncio.get_running_loop().call_soon(self._paint)

    def _paint(self) -> None:
        if not self.is_headless and terminal.is_behind():
            self.painting = asyncio.get_running_loop().call_later(BEHIND_SECONDS, self._paint)
        elif not self._exit:
            with self._context():
                self.stage.attempt(self._draw)
            self.painting = None

    def _arrange(self) -> dict[str, Region]:
        """Give each view its size, and bring the panes into line with each other."""
        stage, browser, (width, height) = self.stage, self.browser, self.size
        body = Region(0, 0, max(width, 8), max(height - 1 - bool(stage.banner), 3))
        zoomed, focus = browser.zoomed or browser.is_empty, "transcript" if browser.is_empty else browser.focus
        places = arrange(body.width, body.height, focus, zoomed, bool(browser.results))
        for pane, view in browser.views.items():
            self.canvases[pane].view, view.focused = view, view is self.active
            if pane in places:
                view.width, view.height = places[pane].width - 2, places[pane].height - 2
        for overlay in stage.overlays[-1:]:
            overlay.width, overlay.height = overlay.wanted_size(body.width - 2, body.height - 2)
            self.canvases["overlay"].view, overlay.focused = overlay, True
            across, down = overlay.width + 2, overlay.height + 2
            places["overlay"] = Region((body.width - across) // 2, (body.height - down) // 3, across, down)
        browser.sync()
        return {**places, "footer": Region(0, body.height, body.width, 1 + bool(stage.banner))}

    def _draw(self) -> None:
        places = self._arrange()
        for name, canvas in self.canvases.items():
            place, view, lines = places.get(name), canvas.view, []
            if place and view:
                lines = framed(view.draw(), place.width, place.height, view.focused)
            elif place:
                always = [("help", "help"), ("quit", "quit")] * (not self.stage.overlays and not self.active.editor)
                hints = [("demo", "demo")] if self.browser.is_empty and always else self.active.hints()
                lines = footer(self.stage, hints, always, place.width)
            canvas.show(place, lines, self.colours)

    def _use_theme(self, name: str) -> None:
        self.theme = name
        self.colours = themes.palette_of(self.current_theme)
        self.stage.colour = self.colours.depth != "none"

    def _write(self, text: str) -> None:
        if self._driver:
            self._driver.write(text)

    def _leave(self, outcome: Outcome) -> None:
        """An export that is under way finishes first. If it fails, the viewer stays to say so."""

        async def when_done() -> None:
            await asyncio.wait(owed)
            if not any(task.exception() for task in owed):
                self.exit(outcome)

        if owed := [task for task in self.stage.owed if not task.done()]:
            self.stage.say("Finishing first…")
            self.stage.start("leave", when_done())
        else:
            self.exit(outcome)

    def _hang_up(self) -> None:
        """There is no terminal left to restore. The background processes end when their pipes close."""
        self.stage.history.close()
        os._exit(1)

    def _handle_exception(self, error: Exception) -> None:
        self.crash = self.crash or terminal.crash_report(error)
        if self.is_headless:
            super()._handle_exception(error)
        self.exit(return_code=1)

    def do_help(self) -> None:
        from sessionview.ui.help import Help

        self.stage.open(Help(self.stage))

    def do_palette(self) -> None:
        from sessionview.ui.help import palette

        self.stage.open(palette(self.stage, self.handlers, self.perform))

    def do_theme(self) -> None:
        def choose(name: str) -> None:
            self._use_theme(name)
            self.stage.history.store.remember("theme", name)

        own = [theme.name for theme in themes.OWN]
        names = own + sorted(self.available_themes.keys() - own)
        self.stage.open(
            Picker(
                self.stage, "Theme", [Choice(name, partial(choose, name)) for name in names], names.index(self.theme)
            )
        )

    def do_suspend(self) -> None:
        self.action_suspend_process()

    def do_quit(self) -> None:
        self._leave(None)

    do_interrupt = do_quit
