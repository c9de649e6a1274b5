"""The page of a file as it is on disk now, with the session, date and prompt behind each run of lines."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path

from sessionview.changes.blame import Blame, Edit, blame
from sessionview.model import Problem, Session
from sessionview.render import origins, plaintext, syntax, words
from sessionview.render.rows import Line, Piece, Row, dotted, fit, flow, plain
from sessionview.text import one_line
from sessionview.ui import keys
from sessionview.ui.pages.page import Landing, Page, Target
from sessionview.ui.pages.stamps import file_stamp
from sessionview.ui.widgets.document import FIRST_PIECE, Document
from sessionview.ui.widgets.viewport import Place

COLOURED_AT_ONCE = 100
"""Lines. They are coloured in the same batches however the runs cut them, so that a run may start inside a string."""
LONGEST_LINE = 4000
WATCH_SECONDS = 0.5


@dataclass(slots=True)
class LineRun:
    """Consecutive lines of one origin."""

    id: str
    lines: range
    edit: Edit | None
    has_heading: bool
    """It has none where the run above is from the same prompt."""


def _runs(found: Blame) -> Iterator[LineRun]:
    """Blank lines whose origin is unknown go with the run above."""
    edits = list(found.edits)
    for index in range(1, len(edits)):
        if edits[index] is None and not found.lines[index].strip():
            edits[index] = edits[index - 1]
    above: Edit | None = None
    for edit, group in groupby(range(len(edits)), edits.__getitem__):
        indexes = list(group)
        is_same_turn = bool(edit and above and (edit.session.key, edit.prompt) == (above.session.key, above.prompt))
        yield LineRun(str(indexes[0]), range(indexes[0], indexes[-1] + 1), edit, bool(edit) and not is_same_turn)
        above = edit


class BlameDocument(Document[LineRun]):
    def __init__(self) -> None:
        super().__init__()
        self.blame = Blame(Path(), [], [])
        self._coloured: dict[int, list[Line]] = {}

    def show_blame(self, found: Blame) -> None:
        self.blame = found
        self.forget()
        self.set_items(list(_runs(found)))

    def forget(self, item_ids: Iterable[str] | None = None) -> None:
        self._coloured = {}
        super().forget(item_ids)

    def starts_section(self, item: LineRun) -> bool:
        return item.has_heading

    def pieces(self, item: LineRun) -> list[Piece]:
        pieces = []
        if item.edit and item.has_heading:
            line = origins.heading(item.edit, words.clock(item.edit.time))
            pieces.append(Piece(plain(line), lambda width: [Row(fit(line, width), fill="prompt")]))
        for batch, group in groupby(item.lines, lambda index: index // COLOURED_AT_ONCE):
            indexes = list(group)
            text = "\n".join(self.blame.lines[index] for index in indexes)
            pieces.append(Piece(text, partial(self._rows, batch, indexes)))
        return pieces

    def _rows(self, batch: int, indexes: Sequence[int], width: int) -> list[Row]:
        start = batch * COLOURED_AT_ONCE
        if batch not in self._coloured:
            texts = [_shown(line) for line in self.blame.lines[start : start + COLOURED_AT_ONCE]]
            self._coloured[batch] = syntax.colour(texts, syntax.language_of(self.blame.path.name))
        digits = len(str(len(self.blame.lines)))
        rows = []
        for index in indexes:
            bar = ("┃ ", "accent") if self.blame.edits[index] else ("│ ", "faint")
            gutter = [(f"{index + 1:>{digits}} ", "faint"), bar]
            hang = [(" " * (digits + 1), ""), bar]
            rows += flow(self._coloured[batch][index - start], width, gutter, hang, words=False)
        return rows


def _shown(line: str) -> str:
    text = " ".join(plaintext.safe_lines(line[:LONGEST_LINE]))
    return text + "…" if len(line) > LONGEST_LINE else text


class BlamePage(Page):
    BINDINGS = [
        keys.binding("enter", "open the edit"),
        *keys.bindings(back="back", next_section="next prompt", resume="resume", file_history="history", find="find"),
    ]

    crumb = "Blame"
    is_wide = True
    stands_alone = True

    def __init__(self, session: Session, path: Path, block_id: str = "") -> None:
        """It opens on the lines of the edit `block_id`, if any are left."""
        self.document = BlameDocument()
        super().__init__(session, self.document)
        self.path = path
        self._block_id = block_id

    async def load(self) -> None:
        """Again whenever the file changes."""
        while True:
            stamp = file_stamp(self.path)
            try:
                found = await asyncio.to_thread(blame, self.viewer.history, self.path)
                self.say_when_empty("The file is empty")
            except Problem as problem:
                found = Blame(self.path, [], [])
                self.say_when_empty(str(problem))
            self.document.show_blame(found)
            if not self.loaded.is_set():
                self._stand_on_edit()
            self.loaded.set()
            self.redraw()
            while file_stamp(self.path) == stamp:
                await asyncio.sleep(WATCH_SECONDS)

    def _stand_on_edit(self) -> None:
        attributed = [run for run in self.document.items if run.edit]
        own = [run for run in attributed if run.edit and run.edit.block.id == self._block_id]
        if runs := own or attributed:
            self.document.reveal(runs[0].id)
            self.document.show(Place(self.document.cursor, FIRST_PIECE))

    def on_unmount(self) -> None:
        self.document.blame = Blame(self.path, [], [])

    @property
    def target(self) -> Target:
        run = self.document.current
        if run is None:
            return super().target._replace(path=str(self.path))
        text = "".join(self.document.blame.lines[index] + "\n" for index in run.lines)
        target = super().target._replace(path=str(self.path), line=run.lines[0] + 1, clips=[("Lines", text)])
        if run.edit is None:
            return target
        clips = [("Lines", text), ("Prompt", run.edit.prompt)]
        return target._replace(session=run.edit.session, thread=run.edit.thread, block=run.edit.block, clips=clips)

    def heading(self, width: int) -> Line:
        """The file, and the session of the lines under the cursor."""
        run = self.document.current
        name = words.shortened(words.short_path(str(self.path)), width // 2)
        origin = one_line(run.edit.session.title) if run and run.edit else "no recorded edit wrote these lines"
        return fit(dotted([[(name, "bold")], [(origin if run else "", "muted")]]), width)

    def note(self) -> Line:
        if not self.loaded.is_set():
            return [("loading…", "muted")]
        edits = self.document.blame.edits
        traced = len(edits) - edits.count(None)
        return [(f"{traced:,} of {words.counted(len(edits), 'line')} traced", "muted")]

    def action_enter(self) -> None:
        run = self.document.current
        if run is None or run.edit is None:
            raise Problem("no recorded edit wrote these lines")
        self.post_message(self.Jumps(Landing.on(run.edit.session, run.edit.thread, run.edit.block)))
