"""The page of a session's net change, reviewed as a pull request is."""

from __future__ import annotations

import asyncio
import gc

from sessionview.changes.gathering import SessionChanges, Summary
from sessionview.changes.net import FileChange
from sessionview.model import Hunk, Session
from sessionview.render import diff, words
from sessionview.render.rows import Line, cells, dotted, fit, plain
from sessionview.ui import keys
from sessionview.ui.pace import Pace
from sessionview.ui.pages.diffs import DiffPage
from sessionview.ui.pages.edits import EditsPage
from sessionview.ui.pages.loading import CALM_SECONDS, trouble_of
from sessionview.ui.pages.page import Landing, Target
from sessionview.ui.pages.review import FileHeading, GitRow, HunkItem, ListedFile, ReviewDocument, figures_of, name_of
from sessionview.ui.pages.stamps import file_stamp


class ChangesPage(DiffPage):
    BINDINGS = [
        keys.binding("enter", "diff", runs="open_diff"),
        keys.binding("enter", "transcript", runs="open_call"),
        keys.binding("enter", runs="edits"),
        keys.binding("tools", "edits", runs="edits"),
        *keys.bindings(back="back", side_by_side="side by side", next_section="next file"),
        *keys.bindings(save_file="save", blame="blame", file_history="history", fold="fold"),
    ]

    crumb = "Changes"
    document: ReviewDocument

    def __init__(self, session: Session) -> None:
        self.document = ReviewDocument()
        super().__init__(session, self.document)
        self.summary = Summary([], [], [], {})
        self._trouble = ""
        self._hinted: type | None = None
        self._edits_page: EditsPage | None = None

    async def load(self) -> None:
        changes = SessionChanges(self.viewer.history, self.session)
        try:
            while True:
                await self._follow(changes)
        finally:
            # A cancelled worker's frames outlive it, out of the collector's reach.
            changes.forget()

    async def _follow(self, changes: SessionChanges) -> None:
        """Catch up, and wait for more. The session's own file is watched; the index tells of its subagents'."""
        stamp = self._stamp()
        revision = changes.revision
        trouble = await _catch_up(changes)
        if changes.revision != revision or trouble != self._trouble:
            self._trouble = trouble
            self._show(changes.summary())
        while self._stamp() == stamp:
            await asyncio.sleep(CALM_SECONDS)

    def _stamp(self) -> object:
        return self.session, file_stamp(self.session.path)

    def _show(self, summary: Summary) -> None:
        self.summary = summary
        self.crumb = f"Changes · {words.counted(len(summary.project_files), 'file')}"
        self.document.show_summary(summary)
        self.say_when_empty(self._trouble or "This session left no file changed")
        self.loaded.set()
        self.redraw()
        if self._edits_page and self._edits_page.is_attached:
            self._edits_page.follow(summary)

    def on_unmount(self) -> None:
        self.summary = Summary([], [], [], {})
        self._edits_page = None
        self.document.clear()

    @property
    def file(self) -> FileChange | None:
        item = self.document.current
        return None if item is None or isinstance(item, GitRow) else item.file

    @property
    def target(self) -> Target:
        item = self.document.current
        if item is None:
            return super().target
        if isinstance(item, GitRow):
            return Target(self.session, item.place.thread, item.place.block, clips=[("Text", plain(item.line))])
        file = item.file
        last = file.edits[-1]
        clips = [("Diff", "".join(stage.unified() for stage in file.stages)), ("Path", file.path)]
        line = _first_changed_line(item.hunk) if isinstance(item, HunkItem) else 0
        return Target(self.session, last.thread, last.block, file.path, line, clips)

    def heading(self, width: int) -> Line:
        """The file at the top of the view, or over the summary, the totals."""
        document = self.document
        top = document.items[document.top.item] if document.items else None
        if isinstance(top, FileHeading | HunkItem):
            figures = figures_of(top.file)
            name = fit([(name_of(top.file), "bold")], width - cells(figures) - 2, keep_end=True)
            return [*name, ("  ", ""), *figures]
        summary = self.summary
        parts: list[Line] = [[(words.counted(len(summary.project_files), "file"), "bold")]]
        parts.append(diff.counts(summary.added, summary.removed))
        for items, noun in ((summary.commits, "commit"), (summary.pull_requests, "pull request")):
            if items:
                parts.append([(words.counted(len(items), noun), "muted")])
        return fit(dotted(parts), width) if document.items else ()

    def note(self) -> Line:
        if not self.loaded.is_set():
            return [("loading…", "muted")]
        files = self.summary.project_files
        place = next((number for number, file in enumerate(files, 1) if file is self.file), 0)
        position = f"file {place:,}/{len(files):,}" if place else ""
        return dotted([[(self._trouble if self.document.items else "", "bad")], [(position, "muted")]])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "open_diff":
            return isinstance(self.document.current, ListedFile)
        if action == "open_call":
            return isinstance(self.document.current, GitRow)
        if action == "edits":
            return self.file is not None
        return True

    def on_document_view_changed(self) -> None:
        kind = type(self.document.current)
        if kind is not self._hinted:
            self._hinted = kind
            self.refresh_bindings()

    def action_open_diff(self) -> None:
        self.view.action_fold()

    def action_open_call(self) -> None:
        if isinstance(item := self.document.current, GitRow):
            self.post_message(self.Jumps(Landing.on(self.session, item.place.thread, item.place.block)))

    def action_edits(self) -> None:
        if self.file:
            self._edits_page = EditsPage(self.session, self.file)
            self.post_message(self.Opens(self._edits_page))


async def _catch_up(changes: SessionChanges) -> str:
    """Returns the trouble, if any."""
    pace = Pace()
    try:
        for _ in changes.catch_up():
            await pace.breathe()
            # Steps hold no cycles, so the collector would only stall the screen by looking through them.
            gc.freeze()
    except OSError as error:
        return trouble_of(error)
    return ""


def _first_changed_line(hunk: Hunk) -> int:
    context = next((at for at, line in enumerate(hunk.lines) if not line.startswith(" ")), 0)
    return hunk.new_start + context if hunk.new_start else 0
