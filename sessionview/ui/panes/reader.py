"""The pane that shows a page, with its heading above and the find box below."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.geometry import Size
from textual.widget import Widget

from sessionview.query import Query
from sessionview.render import words
from sessionview.render.rows import Line, Row, fit, plain
from sessionview.ui import keys
from sessionview.ui.input_queue import BEFORE_NEXT_KEY
from sessionview.ui.pages.page import Page
from sessionview.ui.widgets.frame import Frame
from sessionview.ui.widgets.rows import LineLabel, RowsView, centred

if TYPE_CHECKING:
    from sessionview.ui.panes.find_bar import FindBar


class NoPage(RowsView, can_focus=True):
    """In place of a page. With no history at all, it says where sessions were looked for."""

    BINDINGS = keys.bindings(demo="demo")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.viewer.monitor.has_no_history

    def rows(self, size: Size) -> list[Row]:
        if not self.viewer.monitor.has_no_history:
            return []
        sources = [source for source in self.viewer.history.sources if source.origin != "archive"]
        places = ", ".join(dict.fromkeys(words.short_path(str(source.folder)) for source in sources))
        lines: list[Line] = [
            [("No history yet", "bold")],
            (),
            [(f"Looked in {places}", "muted")],
            [("Sessions appear here as they start.", "muted")],
            (),
            [("Press ", ""), ("D", "bold accent"), (" to try the demo", "")],
        ]
        return centred(lines, size)


class PageStack(Widget):
    """It holds the pages, of which one shows."""

    BLANK = True


class ReaderPane(Frame):
    BINDINGS = [keys.binding("back", runs="end_find")]

    def __init__(self) -> None:
        super().__init__()
        self.pages: tuple[Page, ...] = ()
        self._heading = LineLabel(id="heading")
        self.no_page = NoPage()
        self._stack = PageStack(self.no_page)
        self._find_bar: FindBar | None = None

    @property
    def focus_target(self) -> Widget:
        return self.pages[-1].focus_target if self.pages else self.no_page

    def compose(self) -> ComposeResult:
        yield self._heading
        yield self._stack

    def show(self, pages: tuple[Page, ...], held: Collection[Page]) -> None:
        """Pages that are `held` stay as they are, out of sight, to be come back to."""
        if pages != self.pages:
            self.end_find()
        self.pages = pages
        for page in pages:
            if page.parent is None:
                page.prepare(self._stack.size)
                self._stack.mount(page)
        for child in list(self._stack.children):
            child.display = child is (pages[-1] if pages else self.no_page)
            if isinstance(child, Page) and child not in pages and child not in held:
                child.remove()
        self.no_page.redraw()
        self._caption()

    def _caption(self) -> None:
        if not self.pages:
            self.set_title("Transcript")
            self.set_note(())
            self._heading.update(())
            return
        page = self.pages[-1]
        crumbs = [inner.crumb for inner in self.pages if inner.crumb]
        title = page.session.title
        if crumbs:
            title = plain(fit([(title, "")], max(self.size.width // 3, 20)))
        self.set_title(page.crumb if page.stands_alone else " › ".join([title, *crumbs]))
        self.set_note(page.note())
        self._heading.update(page.heading(page.view.document.width))
        if self._find_bar:
            finder = page.view.finder
            self._find_bar.status.update([(finder.status(), "muted")] if finder else ())

    def on_document_view_changed(self) -> None:
        self._caption()

    async def open_find(self, page: Page) -> None:
        from sessionview.ui.panes.find_bar import FindBar

        self.end_find()
        page.find(None)
        self._find_bar = FindBar()
        await self.mount(self._find_bar)
        self.screen.set_focus(self._find_bar.box)

    def end_find(self) -> None:
        if self._find_bar is None:
            return
        if self.screen.focused is self._find_bar.box:
            self.screen.set_focus(self.focus_target)
        self._find_bar.remove()
        self._find_bar = None
        self.pages[-1].find(None)

    def on_find_bar_typed(self, message: FindBar.Typed) -> None:
        self.pages[-1].find(Query.literal(message.text))

    def on_find_bar_done(self) -> None:
        self.screen.set_focus(self.focus_target)
        self.start(self.pages[-1].found, BEFORE_NEXT_KEY)

    def action_end_find(self) -> None:
        if self._find_bar is None:
            raise SkipAction
        self.end_find()
