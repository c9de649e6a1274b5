"""Actions on the session and the block that are on screen. Their overlays are imported when first opened."""

from __future__ import annotations

import asyncio
import os
from functools import partial

from sessionview import archive, resume
from sessionview.history import archive_folder
from sessionview.model import Block, Problem, Session
from sessionview.render import words
from sessionview.transcript import Thread
from sessionview.ui.browser import Browser
from sessionview.ui.dialogs import Choice, Picker, Question
from sessionview.ui.projects import ALL
from sessionview.ui.reader.changes import Changes
from sessionview.ui.reader.document import GROUP
from sessionview.ui.view import Stage


class Actions:
    def __init__(self, stage: Stage, browser: Browser) -> None:
        self.stage, self.browser, self.history, self.reader = stage, browser, stage.history, browser.reader

    @property
    def session(self) -> Session:
        return self.reader.page.session

    @property
    def block(self) -> Block:
        if not (block := self.reader.document.current):
            raise Problem("there is no block here")
        return block

    def _origin(self) -> tuple[Thread, Block | None]:
        """The current block where it stands in its transcript, which on the page of changes is elsewhere."""
        page, block = self.reader.page, self.reader.document.current
        return page.origins[block.id] if block and isinstance(page, Changes) else (page.thread, block)

    def do_resume(self, fork: bool = False) -> None:
        session = self.session
        plan = resume.in_existing_directory(resume.plan(self.history, session, fork))
        try:
            plan.handover.program()
        except Problem as problem:
            self.stage.open(Question(self.stage, "Cannot resume", [str(problem)]))
            return

        def go() -> None:
            self.stage.start("resume", restore()) if session.archived else self.stage.leave(plan.handover)

        async def restore() -> None:
            await asyncio.to_thread(archive.restore, self.history, session)
            self.stage.leave(plan.handover)

        if not plan.doubts:
            go()
            return
        choices = [Choice("resume", go, "y"), *[Choice("fork instead", self.do_fork, "R")] * plan.running]
        self.stage.open(Question(self.stage, "Resume as a fork?" if fork else "Resume?", plan.doubts, choices))

    def do_fork(self) -> None:
        self.do_resume(fork=True)

    def do_copy(self) -> None:
        from sessionview.export import source_text

        if not (text := source_text(self.block)):
            raise Problem("this block has no text to copy")
        self.stage.copy(text)

    def do_copy_resume(self) -> None:
        if self.session.archived:
            raise Problem("only the archive holds this session; r puts it back")
        self.stage.copy(resume.plan(self.history, self.session).handover.as_shell())

    def do_export(self) -> None:
        from sessionview.ui.sharing import ExportForm

        thread, block = self._origin()
        self.stage.open(ExportForm(self.stage, self.session, thread, block.id.removeprefix(GROUP) if block else ""))

    def do_enter(self) -> None:
        """The transcript passes on an image."""
        from sessionview.ui.details import ImageView

        self.stage.open(ImageView(self.stage, self.session, self.reader.page.picture(self.block)))

    def do_details(self) -> None:
        from sessionview.ui.details import details

        self.stage.open(details(self.stage, self.session, *self._origin()))

    def do_star(self) -> None:
        key = self.session.key
        self.history.store.star(key, key not in self.stage.stars)
        self.stage.stars = self.history.store.stars()
        self.stage.say("Starred" if key in self.stage.stars else "Star removed")

    def do_parent(self) -> None:
        session = self.session
        if not (parent := self.history.sessions.get(f"{session.agent}:{session.parent}")):
            raise Problem("its parent is not in this history" if session.parent else "this session is not a fork")
        self.browser.leave("transcript")
        self.browser.go_to(parent)

    def do_outline(self) -> None:
        page, document = self.reader.page, self.reader.document

        def jump(name: str) -> None:
            self.browser.focus = "transcript"
            self.browser.sync()
            if document.reveal(name, unfold=False):
                document.go(document.cursor)

        def fill() -> None:
            prompts = [block for block in document.blocks if block.kind == "prompt" and not block.abandoned]
            choices = [
                Choice(f"{number}. {block.text[:400]}", partial(jump, block.id), words.clock(block.time))
                for number, block in enumerate(prompts, 1)
            ]
            picker.offer(choices, document.turn[0] - 1)

        # It opens at once, so that what is typed ahead of a slow file fires no shortcut.
        self.stage.open(picker := Picker(self.stage, "Outline", None))
        page.when_complete(fill)

    def do_file_history(self) -> None:
        block = self.block
        call, in_changes = block.call, isinstance(self.reader.page, Changes)
        path = (
            call.diffs[0].path
            if call and call.diffs
            else block.text * (in_changes or bool(call and call.action == "read"))
        )
        if not path:
            raise Problem("this block is not about a file")
        path = short if os.path.expanduser(short := words.short_path(path)) == path else path
        self.browser.search(f'file:"{path}"' if " " in path else f"file:{path}")

    def do_usage(self) -> None:
        from sessionview.ui.dashboard import Dashboard

        def show_sessions(label: str, keys: set[str]) -> None:
            self.browser.pin(label, keys, partial(self.stage.open, dashboard))

        folder = self.browser.projects.folder
        everything = folder.path == ALL
        if everything and self.reader.pages:
            folder = folder._replace(path=self.session.project, label=words.project_name(self.session.project))
        dashboard = Dashboard(self.stage, folder, everything, show_sessions)
        self.stage.open(dashboard)

    def do_archive(self) -> None:
        if not any(source.origin == "archive" for source in self.history.sources):
            raise Problem("the archive goes with your own history, not with the demo, a file or --root")
        self.stage.banner, place = (), words.short_path(str(archive_folder()))
        if archive.is_on(self.history):
            text = f"The archive is on. What is in {place} stays there if you turn it off."
            off = Choice("turn it off", partial(archive.turn_off, self.history), "y")
            self.stage.open(Question(self.stage, "Archive", [text], [off]))
        else:
            archive.turn_on(self.history)
            self.stage.reindex()
            self.stage.say(f"The archive is on. Sessions are copied to {place}")

    def do_unarchive(self) -> None:
        session = self.session
        if not archive.holds(self.history, session):
            raise Problem("the archive does not hold this session")
        fate = "It is the only copy, and will be gone for good." if session.archived else "The original stays."

        async def take_out() -> None:
            await asyncio.to_thread(archive.remove, self.history, session)
            self.stage.say("Removed from the archive")

        remove = Choice("remove", lambda: self.stage.owe(take_out()), "y")
        self.stage.open(Question(self.stage, "Remove from the archive?", [session.title, fate], [remove]))

    def do_demo(self) -> bool:
        if not self.history.sessions:
            self.stage.leave("demo")
        return not self.history.sessions
