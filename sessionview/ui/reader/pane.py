"""The transcript pane: a stack of pages, from the session down to a subagent or its changes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from sessionview.model import Block, Problem, Session
from sessionview.query import Query
from sessionview.render.rows import Line, Row, fit, plain
from sessionview.text import one_line
from sessionview.transcript import Thread
from sessionview.ui.editor import Editor
from sessionview.ui.listing import spread
from sessionview.ui.reader import captions
from sessionview.ui.reader.changes import Changes
from sessionview.ui.reader.document import Document
from sessionview.ui.reader.finder import Finder
from sessionview.ui.reader.page import Page
from sessionview.ui.reader.selection import Selection, point_at
from sessionview.ui.view import Frame, Hints, Stage, View, centred
from sessionview.ui.viewport import Place

HEADING_ROWS = 2


class Reader(View):
    def __init__(self, stage: Stage, is_held: Callable[[Page], bool]) -> None:
        """A page that is held is left as it is, to be come back to."""
        super().__init__(stage)
        self.is_held = is_held
        self.pages: list[Page] = []
        self.floor = 1
        """How many pages were opened at once, by a hit or a jump. Esc leaves those together."""
        self.finder: Finder | None = None
        self.find_box: Editor | None = None
        """Present from `f` until the find is dismissed. It is the `editor` only while it is typed in."""
        self.selection: Selection | None = None
        self.placeholder: list[Line] = []

    @property
    def page(self) -> Page:
        if not self.pages:
            raise Problem("no session is open")
        return self.pages[-1]

    @property
    def document(self) -> Document:
        document = self.page.document
        document.resize(max(self.width - 2, 1), max(self.height - HEADING_ROWS - bool(self.find_box), 1))
        return document

    def show(self, session: Session | None, around: int | None = None) -> None:
        """A session that is already on screen stays as it is, even if its file has moved."""
        if session and self.pages and self.pages[0].session.key == session.key:
            for page in self.pages:
                page.session = session
            if (first := self.pages[0]).thread != (thread := self.stage.history.main_thread(session)):
                first.thread = thread
                first.start()
            return
        self._pop_to(0)
        if session:
            self.push(Page(self.stage, session, self.stage.history.main_thread(session)), around)

    def push(self, page: Page, around: int | None = None) -> None:
        self.dismiss_find()
        parent = self.stage.history.sessions.get(f"{page.session.agent}:{page.session.parent}")
        page.document.origin = f"“{parent.title}”; p goes there" if parent else "a session that is not in this history"
        self.pages.append(page)
        _ = self.document
        page.start(around)

    def _pop_to(self, depth: int) -> None:
        self.restore(self.pages[:depth], max(min(self.floor, depth), 1), None)

    def restore(self, pages: list[Page], floor: int, finder: Finder | None) -> None:
        self.dismiss_find()
        before, self.pages, self.floor, self.finder = self.pages, list(pages), floor, finder
        self.release(before)

    def release(self, pages: list[Page]) -> None:
        for page in pages:
            if page not in self.pages and not self.is_held(page):
                page.close()

    def land(self, session: Session, thread: Thread, name: str, around: int | None, query: Query) -> None:
        """Open a block wherever it is, on the query's most telling match."""
        inside = thread != self.stage.history.main_thread(session)
        self._pop_to(0 if any(map(self.is_held, self.pages)) else 1)
        self.show(session, None if inside else around)
        if inside:
            self.push(Page(self.stage, session, thread, "Subagent"), around)
            self.pages[0].when_complete(partial(self._find_call, *self.pages))
        self.floor = len(self.pages)
        self.finder = finder = Finder(self.document, query)

        def arrive() -> bool:
            block = next((block for block in finder.document.blocks if block.id == name), None)
            return bool(block and finder.go_best(block))

        self.page.when_complete(bool if not name or arrive() else arrive)

    def _find_call(self, parent: Page, inner: Page) -> None:
        for block in parent.document.blocks:
            if block.kind == "tool" and self._subagent_of(parent, block) == inner.thread:
                inner.title = _task(block)
                parent.document.reveal(block.id, unfold=False)
                parent.document.show(Place(parent.document.cursor, 1))
                return

    def _subagent_of(self, page: Page, block: Block) -> Thread | None:
        return self.stage.history.subagent_of(page.session, page.thread, block)

    def draw(self) -> Frame:
        if not self.pages:
            return Frame(centred(self.placeholder, self.width, self.height), "Transcript")
        page, document = self.page, self.document
        places = document.visible()
        rows = self.finder.rows(places) if self.finder else list(map(document.row, places))
        bar = ("▎", "accent") if self.focused else ("▎" if self.finder else " ", "muted")
        for y, place in enumerate(places):
            row = self.selection.paint(place, rows[y]) if self.selection else rows[y]
            here = place.item == document.cursor and place.piece
            rows[y] = Row(row.runs(document.width), [bar if here else (" ", "")])
        if not rows:
            empty = page.trouble or ("Nothing to show yet" if page.complete else "Loading…")
            rows = centred([[(one_line(empty), "muted")]], self.width, document.height)
        rows = [spread(captions.heading(page, self.width), (), self.width, [(" ", "")]), Row(), *rows]
        if self.find_box:
            rows += [Row()] * (self.height - 1 - len(rows))
            box = self.find_box.row([(" find ", "bold accent")], self.width - 18, bool(self.editor))
            rows.append(box._replace(tail=[(self.finder.status() + " " if self.finder else "", "muted")]))
        crumbs = [plain(fit([(page.session.title, "")], self.width // 3))]
        title = " › ".join(crumbs + [inner.title for inner in self.pages[1:]]) if self.pages[1:] else page.session.title
        return Frame(rows, title, captions.status(page), captions.note(page))

    def hints(self) -> Hints:
        if self.editor:
            return [("enter", "done"), ("↑↓", "matches"), ("back", "cancel")]
        if self.pages and isinstance(self.page, Changes):
            ways = [("enter", "go to it"), ("file_history", "file history"), ("conversation", "files only")]
            return [*ways, ("back", "back"), ("[ ]", "files")]
        block = self.document.current if self.pages else None
        enters = "subagent" if block and block.call and block.call.action == "agent" else "view" * _is_image(block)
        first = [("n N", "matches")] * bool(self.finder) + [("enter", enters)] * bool(enters)
        first += [("parent", "parent")] * (self.floor > 1)
        rest = [("fold", "fold"), ("find", "find"), ("copy", "copy"), ("[ ]", "prompts"), ("changes", "changes")]
        return [*first, ("back", "back"), ("resume", "resume"), *rest, ("outline", "outline"), ("search", "search")]

    def move(self, rows: int) -> None:
        self.document.move(rows)

    def click(self, x: int, y: int, double: bool) -> None:
        self.selection = None
        places = self.document.visible() if self.pages else []
        if 0 <= y - HEADING_ROWS < len(places) and (place := places[y - HEADING_ROWS]).piece:
            self.document.cursor, self.document.following = place.item, False
            if place[1:] == (1, 0) and not double:
                self.document.toggle()

    def drag(self, start: tuple[int, int], end: tuple[int, int], phase: str) -> None:
        if not self.pages or not (document := self.document).visible():
            return
        anchor = point_at(document, start[0] - 1, start[1] - HEADING_ROWS)
        anchor = self.selection.anchor if self.selection and phase != "began" else anchor
        y = end[1] - HEADING_ROWS
        if not 0 <= y < document.height:
            document.move(1 if y > 0 else -1)
        document.following = False
        self.selection = Selection(anchor, point_at(document, end[0] - 1, y))
        if phase == "ended":
            self.do_interrupt()

    def do_interrupt(self) -> bool:
        if self.selection:
            self.stage.copy(self.selection.text(self.document))
        return bool(self.selection)

    do_copy = do_interrupt

    def do_parent(self) -> bool:
        """From the main thread it is passed on, to reach what the session was forked from."""
        if inside := len(self.pages) > 1:
            self._pop_to(len(self.pages) - 1)
        return inside

    def do_down(self) -> None:
        self.do_next_match() if self.editor else self.document.step(1)

    def do_up(self) -> None:
        self.do_previous_match() if self.editor else self.document.step(-1)

    def do_start(self) -> None:
        self.document.go(0)
        self.page.when_complete(partial(self.document.go, 0))

    def do_end(self) -> None:
        self.document.go_end()
        self.page.when_complete(self.document.go_end)

    def do_next_prompt(self) -> None:
        self.document.go_prompt(1)

    def do_previous_prompt(self) -> None:
        self.document.go_prompt(-1)

    def do_fold(self) -> None:
        self.document.toggle()

    def do_thinking(self) -> None:
        self.document.toggle_all("thinking")

    def do_tools(self) -> None:
        self.document.toggle_all("tool")

    def do_conversation(self) -> None:
        self.document.conversation_only ^= True
        self.document.rearrange(everything=True)

    def do_enter(self) -> bool:
        """An image and an edit among the changes are passed on, as they lead out of this page."""
        page, block = self.page, self.document.current
        if self.editor:
            self.editor = None
        elif block and (isinstance(page, Changes) or _is_image(block)):
            return False
        elif block and (inner := self._subagent_of(page, block)):
            self.push(Page(self.stage, page.session, inner, _task(block)))
        else:
            self.document.toggle()
        return True

    def do_back(self) -> bool:
        if not self.focused:
            return False
        if self.find_box:
            self.dismiss_find()
        elif len(self.pages) > self.floor:
            self._pop_to(len(self.pages) - 1)
        else:
            return False
        return True

    def open_changes(self) -> None:
        if isinstance(self.page, Changes):
            self._pop_to(len(self.pages) - 1)
        else:
            self.push(Changes(self.stage, self.page.session))

    def open_find(self) -> None:
        _ = self.page
        self.dismiss_find()
        self.editor = self.find_box = Editor(self._find)

    def dismiss_find(self) -> None:
        self.stage.cancel(self)
        self.editor = self.find_box = self.finder = self.selection = None

    def _find(self) -> None:
        self.stage.cancel(self)
        self.finder = None
        if self.find_box and ((query := Query.parse(self.find_box.text)).words or query.wants_calls):
            self.finder = finder = Finder(self.document, query)
            self.page.when_complete(lambda: self.stage.start(self, finder.follow(self.stage.redraw)))

    def do_next_match(self) -> bool:
        return self._step_match(1)

    def do_previous_match(self) -> bool:
        return self._step_match(-1)

    def _step_match(self, direction: int) -> bool:
        """Past the last match in a hit of `/`, the action is passed on, to reach the next hit."""
        if self.finder and self.find_box:
            self.finder.step(direction)
            return True
        return bool(self.finder and self.finder.step_within(direction))


def _task(call: Block) -> str:
    return one_line(call.text.partition("\n")[0], 80) or "Subagent"


def _is_image(block: Block | None) -> bool:
    return bool(block and block.kind == "image")
