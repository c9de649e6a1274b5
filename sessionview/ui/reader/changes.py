"""Everything that a session changed, file by file, subagents included."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from functools import partial

from sessionview.model import Block, Call, Session
from sessionview.render import diff, tools, words
from sessionview.render.blocks import Context, Fold
from sessionview.render.rows import Line, Piece, Row, cells, fit, indented
from sessionview.transcript import Thread
from sessionview.ui.listing import spread
from sessionview.ui.reader.document import Document
from sessionview.ui.reader.page import SLICE, Page
from sessionview.ui.view import Pace, Stage

REGATHER_SECONDS = 0.5


def _file_heading(path: Line, total: Line, width: int) -> list[Row]:
    path = fit(path, width - cells(total) - 3, keep_end=True)
    return [spread(path, total, width, [(" ", "")])._replace(fill="prompt")]


class ChangesDocument(Document):
    """Its items are one edit of one file each, under a heading for the file."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.following = False
        self.all_folds["tool"] = "open"
        self.headings: dict[str, tuple[Line, Line]] = {}

    def pieces(self, block: Block, fold: Fold) -> list[Piece]:
        left, right = self.headings[block.id]
        if not block.call or not block.call.diffs:
            return [Piece(block.text, partial(_file_heading, left, right))]
        arrow = ("▸ " if fold == "closed" else "▾ ", "muted")
        body = indented(diff.pieces(block.call.diffs[0]), [("  ", "")]) if fold != "closed" else []
        return [Piece("", lambda _: [Row([*left, ("  ", ""), *right], [arrow])]), *body]


class Changes(Page):
    unit, essence = "file", "files"
    document: ChangesDocument

    def __init__(self, stage: Stage, session: Session) -> None:
        super().__init__(stage, session, stage.history.main_thread(session), "Changes")
        self.document = ChangesDocument(self.document.context)
        self.origins: dict[str, tuple[Thread, Block]] = {}
        """Where each item stands in the transcript."""

    def start(self, around: int | None = None) -> None:
        self.stage.start(self, self._keep_gathering())

    async def _keep_gathering(self) -> None:
        while True:
            size = self.session.size
            await self._gather()
            self.stage.redraw()
            while self.session.size == size:
                await asyncio.sleep(REGATHER_SECONDS)

    async def _gather(self) -> None:
        by_file: dict[str, list[tuple[Thread, Block, Call]]] = {}
        pace = Pace()
        for part in self.stage.history.parts(self.session).values():
            reader, edits = part.source.open(part.path), dict[str, Block]()
            while update := reader.read(SLICE):
                edits.update((block.id, block) for block in update.blocks if block.call and block.call.diffs)
                for block in edits.values() if update.facts else ():
                    block.abandoned = block.node in update.abandoned
                await pace.breathe()
            for block in edits.values():
                if (call := block.call) and call.output is not None and not block.failed and not block.inherited:
                    for change in call.diffs or ():
                        edit = Thread(part.source, part.path, block.thread), block, replace(call, diffs=[change])
                        by_file.setdefault(change.path, []).append(edit)
        items = []
        for path, file_edits in sorted(by_file.items()):
            items += self._file(path, sorted(file_edits, key=lambda edit: edit[1].time))
            await pace.breathe()
        self.title = f"Changes · {words.counted(len(by_file), 'file')}"
        self.complete, self.trouble = True, "" if items else "This session changed no files"
        self.document.update(items, None)

    def _file(self, path: str, edits: list[tuple[Thread, Block, Call]]) -> list[Block]:
        items, added, removed = [Block(path, "prompt", 0, path, edits[0][1].spans)], 0, 0
        for thread, block, call in edits:
            plus, minus = (call.diffs or [])[0].counts
            added, removed = added + plus, removed + minus
            items.append(Block(f"{block.id} {path}", "tool", block.time, path, block.spans, call=call))
            remarks = words.clock(block.time), "subagent" * (thread != self.thread), "rewound" * block.abandoned
            left = [(tools.name_of(call) + "  ", "bold"), (" · ".join(filter(None, remarks)), "muted")]
            self.document.headings[items[-1].id] = left, diff.counts(plus, minus)
            self.origins[items[-1].id] = thread, block
        total = [(words.counted(len(edits), "edit") + "  ", "muted"), *diff.counts(added, removed)]
        self.document.headings[path] = [(words.short_path(path, self.session.cwd), "bold")], total
        self.origins[path] = edits[0][:2]
        return items
