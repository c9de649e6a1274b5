"""The page of one thread: a session's own conversation, or a subagent's."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from functools import partial

from textual.actions import SkipAction
from textual.geometry import Size

from sessionview.model import Block, Session
from sessionview.render import syntax
from sessionview.render.blocks import Surroundings
from sessionview.render.picture import Picture
from sessionview.render.rows import Line, dotted
from sessionview.text import one_line
from sessionview.transcript import Thread, Transcript, load_image
from sessionview.ui import captions, keys
from sessionview.ui.pages import loading
from sessionview.ui.pages.blocks import GROUP, BlockDocument
from sessionview.ui.pages.diffs import DiffPage
from sessionview.ui.pages.page import Landing, Target
from sessionview.ui.widgets.document import FIRST_PIECE
from sessionview.ui.widgets.finder import Finder
from sessionview.ui.widgets.viewport import Place

ACTIVE_SECONDS = 600
KEPT_PICTURES = 12
LONGEST_CRUMB = 80


class TranscriptPage(DiffPage):
    is_wide = False
    document: BlockDocument

    BINDINGS = [
        keys.binding("next_match", "next match", runs="hint_matches"),
        keys.binding("enter", "subagent", runs="open_subagent"),
        keys.binding("enter", "view", runs="open_image"),
        keys.binding("enter", runs="toggle_fold"),
        keys.binding("parent", "parent"),
        *keys.bindings("thinking", "tools", "conversation", back="back", resume="resume"),
        *keys.bindings(overview="overview", changes="changes", find="find", copy="copy", fold="fold", search="search"),
    ]

    def __init__(self, session: Session, thread: Thread, is_subagent: bool = False) -> None:
        super().__init__(session, BlockDocument(Surroundings(session.cwd, self.picture)))
        self.is_subagent = is_subagent
        self.crumb = "Subagent" if is_subagent else ""
        self._hints: tuple[bool, ...] = ()
        self._begin(thread)

    def _begin(self, thread: Thread) -> None:
        self.document = self.view.document = BlockDocument(Surroundings(self._session.cwd, self.picture))
        self.transcript = Transcript(thread)
        self.trouble = ""
        self._landing: Landing | None = None
        self._pictures: dict[str, Picture] = {}
        self._figures: list[str] = []

    def turn_to(self, landing: Landing, thread: Thread) -> None:
        """Show another session's main thread. Mounting a page for each key in a list takes three times as long."""
        self.workers.cancel_node(self)
        width, height = self.document.width, self.document.height
        self._session = landing.session
        self._begin(thread)
        self.document.resize(width, height)
        self.loaded = asyncio.Event()
        self.view.selection = None
        self.say_when_empty("Loading…")
        self._aim(landing)
        self.prepare(Size())
        self.start(self.load, "load")
        self.redraw()

    @property
    def thread(self) -> Thread:
        return self.transcript.thread

    @property
    def target(self) -> Target:
        block = self.document.current
        if block and block.id.startswith(GROUP):
            block = self._block_named(block.id.removeprefix(GROUP))
        return Target(self.session, self.thread, block)

    def heading(self, width: int) -> Line:
        return captions.heading(self.viewer.monitor, self.session, self._figures, width)

    def note(self) -> Line:
        document = self.document
        parts: list[Line] = []
        if document.items:
            parts.append([(self.trouble, "bad")])
        if document.conversation_only:
            parts.append([("conversation only", "warn")])
        if document.unseen:
            parts.append([(f"↓ {document.unseen:,} new", "bold accent")])
        if not self.loaded.is_set():
            parts.append([("loading…", "muted")])
        elif document.turn_count:
            parts.append([(f"turn {document.turn:,}/{document.turn_count:,}", "muted")])
        return dotted(parts)

    def prepare(self, size: Size) -> None:
        super().prepare(size)
        session = self.session
        parent = self.viewer.history.sessions.get(f"{session.agent}:{session.parent}")
        self.document.origin = f"“{parent.title}”; p goes there" if parent else "a session that is not in this history"
        self.document.context = self.document.context._replace(colour=self.viewer.palette.depth != "none")
        self.document.is_sketch = not self.viewer.has_painted
        with syntax.with_loaded_lexers() as passed_over:
            self._glance()
        if passed_over:
            self.start(self._colour_after_paint, "colour")

    async def _colour_after_paint(self) -> None:
        await self.viewer.input.emptied()
        self.finish_first_frame()

    def finish_first_frame(self) -> None:
        self.document.is_sketch = False
        super().finish_first_frame()

    def on_mount(self) -> None:
        self.viewer.monitor.changed.subscribe(self, lambda _: self._history_changed())

    def on_unmount(self) -> None:
        self.document.blocks = []
        self.transcript = Transcript(self.thread)
        self._pictures = {}

    def _glance(self) -> None:
        try:
            glance = loading.first_glance(self.transcript, self._landing.offset if self._landing else None)
        except OSError as error:
            self._take(loading.Growth([], loading.trouble_of(error)))
            return
        if glance is not self.transcript:
            self.document.update(list(glance.blocks.values()), None)
            self._take_figures(glance)
            self._arrive()
        elif glance.caught_up:
            self._take(loading.Growth())

    async def load(self) -> None:
        is_active = time.time() - self.session.updated < ACTIVE_SECONDS
        async for growth in loading.follow(self.transcript, is_active, dwell=bool(self.document.blocks)):
            self._take(growth)

    def _take(self, growth: loading.Growth) -> None:
        self.trouble = growth.trouble
        self.say_when_empty(growth.trouble or "Nothing to show yet")
        if self.transcript.caught_up:
            self.document.update(list(self.transcript.blocks.values()), growth.changed)
            self._take_figures(self.transcript)
        self.loaded.set()
        self._arrive()
        self.redraw()

    def _take_figures(self, transcript: Transcript) -> None:
        if not self.is_subagent:
            with self.viewer.reporting():
                self._figures = captions.figures(self.viewer.history, self.session, transcript)

    def _history_changed(self) -> None:
        """A session stays on screen when its file moves."""
        thread = self.viewer.history.main_thread(self.session)
        if not self.is_subagent and thread != self.thread:
            self.transcript = Transcript(thread)
            self.start(self.load, "load")
        elif self.transcript.caught_up:
            self._take_figures(self.transcript)
        self.redraw()

    def land(self, landing: Landing) -> None:
        """Go to a block as soon as it has been read."""
        self._aim(landing)
        if self.is_attached:
            self.workers.cancel_group(self, "find")
            self._arrive()
            self.redraw()

    def bookmark(self) -> Callable[[], None]:
        """What to call to have the page as it is now, after it has been landed in."""
        finder = None if self.is_finding else self.view.finder
        go_back = self.document.bookmark()

        def restore() -> None:
            self._landing = None
            self.view.finder = finder
            go_back()
            self.redraw()

        return restore

    def _aim(self, landing: Landing) -> None:
        self._landing = landing if landing.thread == self.thread else None
        self.view.finder = Finder(self.document, landing.query) if self._landing and landing.query else None

    def _arrive(self) -> None:
        block = self._block_named(self._landing.block_id) if self._landing else None
        if block is None:
            return
        self._landing = None
        if self.view.finder:
            self.view.finder.go_best(block)
        else:
            self.show_block(block, unfold=block.kind != "prompt")

    def show_block(self, block: Block, unfold: bool) -> None:
        if self.document.reveal(block.id, unfold):
            self.document.show(Place(self.document.cursor, FIRST_PIECE))
            self.redraw()

    def _block_named(self, block_id: str) -> Block | None:
        return next((block for block in self.document.blocks if block.id == block_id), None)

    def stand_on_call_of(self, subagent: TranscriptPage) -> None:
        """Once loaded, go to the call that started a subagent, and name its page after that."""

        async def look() -> None:
            await self.loaded.wait()
            call = self.viewer.history.launcher_of(self.session, self.thread, self.document.blocks, subagent.thread)
            if call:
                subagent.crumb = _task_of(call)
                subagent.redraw()
                self.show_block(call, unfold=False)

        self.call_later(self.start, look, "call")

    def picture(self, block: Block) -> Picture:
        if block.id not in self._pictures:
            self._pictures = dict(list(self._pictures.items())[-KEPT_PICTURES:])
            self._pictures[block.id] = Picture(load_image(self.thread, block))
            self.start(partial(self._decode, block, self._pictures[block.id]), f"picture {block.id}")
        return self._pictures[block.id]

    async def _decode(self, block: Block, picture: Picture) -> None:
        await asyncio.to_thread(picture.decode)
        self.document.forget([block.id])
        self.redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        block = self.document.current
        if action == "hint_matches":
            return self.view.finder is not None
        if action == "open_subagent":
            return bool(block and block.call and block.call.action == "agent")
        if action == "open_image":
            return bool(block and block.kind == "image")
        if action == "parent":
            return self.is_subagent
        return True

    def on_document_view_changed(self) -> None:
        hints = tuple(self.check_action(action, ()) for action in ("hint_matches", "open_subagent", "open_image"))
        if hints != self._hints and self.view.has_focus:
            self.refresh_bindings()
        self._hints = hints

    def action_open_subagent(self) -> None:
        block = self.document.current
        threads = self.viewer.history.subagents_of(self.session, self.thread, block) if block else []
        if not block or not threads:
            raise SkipAction
        if len(threads) == 1:
            self._open_subagent(threads[0], _task_of(block))
            return
        from sessionview.ui.screens.picker import Option, Picker

        topics = {part.path: part.facts.topic for part in self.viewer.history.parts(self.session).values()}
        options = [Option(topics.get(thread.path) or "Subagent", thread) for thread in threads]

        def chosen(thread: Thread | None) -> None:
            if thread:
                self._open_subagent(thread, one_line(topics.get(thread.path) or "Subagent", LONGEST_CRUMB))

        self.app.push_screen(Picker("Agents of this workflow", options), chosen)

    def _open_subagent(self, thread: Thread, crumb: str) -> None:
        page = TranscriptPage(self.session, thread, is_subagent=True)
        page.crumb = crumb
        self.post_message(self.Opens(page))

    def action_open_image(self) -> None:
        from sessionview.ui.screens.image import ImageScreen

        if block := self.document.current:
            self.app.push_screen(ImageScreen(self.session, self.picture(block)))

    def action_toggle_fold(self) -> None:
        self.view.action_fold()

    def action_thinking(self) -> None:
        self.document.toggle_all("thinking")
        self.redraw()

    def action_tools(self) -> None:
        self.document.toggle_all("tool")
        self.redraw()

    def action_conversation(self) -> None:
        self.document.toggle_conversation_only()
        self.redraw()


def _task_of(call: Block) -> str:
    first_line, _, _ = call.text.partition("\n")
    return one_line(first_line, LONGEST_CRUMB) or "Subagent"
