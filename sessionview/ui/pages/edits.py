"""The page of the edits behind one file's net change, each under the prompt that led to it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

from sessionview.changes.gathering import Summary
from sessionview.changes.net import FileChange
from sessionview.changes.steps import FileStep
from sessionview.model import Diff, Session
from sessionview.render import diff, origins, tools, words
from sessionview.render.rows import Line, Piece, Row, cells, dotted, fit, flow
from sessionview.ui import keys
from sessionview.ui.pages.diffs import DiffPage
from sessionview.ui.pages.page import Landing, Target
from sessionview.ui.pages.review import name_of
from sessionview.ui.widgets.document import Document

PROMPT_ROWS = 3


@dataclass(slots=True)
class EditItem:
    id: str
    step: FileStep
    diff: Diff
    by_subagent: bool
    starts_turn: bool


class EditsDocument(Document[EditItem]):
    def __init__(self) -> None:
        super().__init__()
        self.side_by_side = False
        self._folded: set[str] = set()

    def has_gap(self, above: EditItem, item: EditItem) -> bool:
        return True

    def starts_section(self, item: EditItem) -> bool:
        return item.starts_turn

    def toggle(self) -> None:
        if item := self.current:
            row = self.cursor_row()
            self._folded ^= {item.id}
            self.forget([item.id])
            self.refold(row)

    def reveal(self, item_id: str) -> bool:
        if item_id in self._folded:
            self._folded.remove(item_id)
            self.forget([item_id])
        return super().reveal(item_id)

    def pieces(self, item: EditItem) -> list[Piece]:
        return self._head(item, "▸ ") if item.id in self._folded else self.open_pieces(item)

    def open_pieces(self, item: EditItem) -> list[Piece]:
        return [*self._head(item, "▾ "), *diff.pieces(item.diff, side_by_side=self.side_by_side)]

    def _head(self, item: EditItem, arrow: str) -> list[Piece]:
        block = item.step.block
        remarks = [words.clock(item.step.time)]
        if item.by_subagent:
            remarks.append("subagent")
        if block.abandoned:
            remarks.append("rewound")
        name = tools.name_of(block.call) if block.call else "Edit"
        line = [(name + "  ", "bold"), *dotted([[(remark, "muted")] for remark in remarks]), ("  ", "")]
        line += diff.counts(*item.diff.counts)
        head = [Piece("", lambda width: [Row(fit(line, width - len(arrow)), [(arrow, "muted")])])]
        if item.starts_turn and item.step.prompt:
            text = origins.prompt_text(item.step.prompt.text, 1000)
            head.insert(0, Piece(text, partial(_prompt_rows, text)))
        return head


def _prompt_rows(text: str, width: int) -> list[Row]:
    rows = flow([(text, "")], width, [("❯ ", "accent")], fill="prompt")
    if len(rows) > PROMPT_ROWS:
        last = rows[PROMPT_ROWS - 1]
        rows[PROMPT_ROWS - 1 :] = [last._replace(body=fit([*last.body, (" …", "muted")], width - cells(last.gutter)))]
    return rows


class EditsPage(DiffPage):
    BINDINGS = [
        keys.binding("enter", "transcript"),
        keys.binding("tools", runs="screen.back"),
        *keys.bindings(back="back", side_by_side="side by side", save_file="save", blame="blame", fold="fold"),
    ]

    crumb = "Edits"
    document: EditsDocument

    def __init__(self, session: Session, file: FileChange) -> None:
        self.document = EditsDocument()
        super().__init__(session, self.document)
        self._path = file.path
        self._name_shown = name_of(file)
        self._list(file)

    async def load(self) -> None:
        self.loaded.set()

    def follow(self, summary: Summary) -> None:
        for file in summary.files:
            if file.path == self._path:
                self._list(file)
                self.redraw()

    def _list(self, file: FileChange) -> None:
        items: list[EditItem] = []
        for step in file.edits:
            if step.diff:
                edit = replace(step.diff.read(), original=None)
                by_subagent = bool(step.thread.inline) or step.thread.path != self._session.path
                starts_turn = not items or items[-1].step.prompt is not step.prompt
                items.append(EditItem(f"{step.block.id} {len(items)}", step, edit, by_subagent, starts_turn))
        self.document.set_items(items)

    @property
    def target(self) -> Target:
        item = self.document.current
        if item is None:
            return super().target
        clips = [("Diff", item.diff.unified()), ("Path", self._path)]
        line = next((hunk.new_start or 0 for hunk in item.diff.hunks), 0)
        return Target(self.session, item.step.thread, item.step.block, self._path, line, clips)

    def heading(self, width: int) -> Line:
        return fit([(self._name_shown, "bold")], width, keep_end=True)

    def note(self) -> Line:
        return [(f"edit {self.document.cursor + 1:,}/{len(self.document):,}", "muted")]

    def action_enter(self) -> None:
        if item := self.document.current:
            self.post_message(self.Jumps(Landing.on(self.session, item.step.thread, item.step.block)))
