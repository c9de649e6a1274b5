"""Taking things out of the viewer: the clipboard, the export form, and asking where to save."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from sessionview import export
from sessionview.background import in_background
from sessionview.history import History
from sessionview.model import Problem, Session
from sessionview.render import words
from sessionview.render.rows import Row, text_at
from sessionview.transcript import Thread, Transcript
from sessionview.ui.dialogs import DIALOG_WIDTH, Choice, Question
from sessionview.ui.editor import Editor
from sessionview.ui.listing import Listing, spread
from sessionview.ui.view import Frame, Hints, Overlay, Stage

_FIELDS = {
    "Format": ("markdown", "html", "text", "json"),
    "Range": ("whole session", "this turn"),
    "Tools": ("with", "without"),
    "Thinking": ("with", "without"),
    "Credentials": ("masked", "kept"),
}
_TO_FILE, _TO_CLIPBOARD = "Save to a file…", "Copy to the clipboard"


class SaveAs(Overlay):
    editor: Editor

    def __init__(self, stage: Stage, proposal: Path, save: Callable[[Path, bool], None]) -> None:
        super().__init__(stage)
        self.save, self.editor = save, Editor(stage.redraw, words.short_path(str(proposal)))

    def wanted_size(self, width: int, height: int) -> tuple[int, int]:
        return min(width, DIALOG_WIDTH + 16), 3

    def draw(self) -> Frame:
        return Frame([Row(), self.editor.row([(" ", "")], self.width - 1)], "Save as")

    def hints(self) -> Hints:
        return [("enter", "save"), ("back", "cancel")]

    def do_enter(self) -> None:
        path = Path(os.path.abspath(os.path.expanduser(self.editor.text)))
        if path.is_dir() or not path.parent.is_dir():
            raise Problem(f"{path} is a folder" if path.is_dir() else f"there is no folder {path.parent}")
        if os.path.isfile(path):
            replace = Choice("replace it", partial(self._save, path, True), "y")
            self.stage.open(Question(self.stage, "Replace?", [f"{path} already exists."], [replace]))
        else:
            self._save(path, False)

    def _save(self, path: Path, overwrite: bool) -> None:
        self.stage.close(self)
        self.save(path, overwrite)


def save_image(stage: Stage, session: Session, data: bytes, suffix: str) -> None:
    def save(path: Path, overwrite: bool) -> None:
        export.save(path, data, overwrite)
        stage.say(f"Saved {words.short_path(str(path))}")

    stage.open(SaveAs(stage, export.proposed_path(session, suffix), save))


class ExportForm(Listing[str], Overlay):
    def __init__(self, stage: Stage, session: Session, thread: Thread, block_id: str) -> None:
        super().__init__(stage)
        self.session, self.thread, self.block_id = session, thread, block_id
        self.items = [*_FIELDS, "", _TO_FILE, _TO_CLIPBOARD]
        self.chosen = dict.fromkeys(_FIELDS, 0)

    @property
    def options(self) -> export.Options:
        format = next(name for name in export.SUFFIXES if name == _FIELDS["Format"][self.chosen["Format"]])
        return export.Options(format, *(not self.chosen[name] for name in ("Tools", "Thinking", "Credentials")))

    def wanted_size(self, width: int, height: int) -> tuple[int, int]:
        return min(width, 58), min(height, len(self.items))

    def selectable(self, item: str) -> bool:
        return bool(item)

    def item_rows(self, item: str, width: int) -> list[Row]:
        if item not in _FIELDS:
            return [
                spread(
                    [(item, "bold")],
                    [({_TO_FILE: "enter", _TO_CLIPBOARD: "y"}.get(item, ""), "muted")],
                    width,
                    [(" ", "")],
                )
            ]
        line = [(f" {item:<13}", "")]
        if item == "Credentials" and self.options.format in ("text", "json"):
            return [Row([*line, ("kept: only markdown and html are masked", "warn")])]
        for index, name in enumerate(_FIELDS[item]):
            line.append((f"● {name}  ", "bold accent") if index == self.chosen[item] else (f"○ {name}  ", "muted"))
        return [Row(line)]

    def draw(self) -> Frame:
        return Frame(self.list_rows(), "Export")

    def hints(self) -> Hints:
        return [("space ←→", "change"), ("enter", "save"), ("copy", "copy"), ("back", "cancel")]

    def _turn(self, step: int) -> None:
        if (field := self.items[self.cursor]) in _FIELDS:
            self.chosen[field] = (self.chosen[field] + step) % len(_FIELDS[field])

    def click(self, x: int, y: int, double: bool) -> None:
        super().click(x, y, False)
        if (field := self.items[self.cursor]) in _FIELDS:
            name = text_at(self.item_rows(field, self.width)[0].body, x - 1)[2:].strip()
            self.chosen[field] = _FIELDS[field].index(name) if name in _FIELDS[field] else self.chosen[field]
        elif y == self.cursor:
            self.do_enter()

    def do_left(self) -> None:
        self._turn(-1)

    def do_right(self) -> None:
        self._turn(1)

    do_fold = do_right

    def do_copy(self) -> None:
        self.stage.close(self)
        self._export(None, False)

    def do_enter(self) -> None:
        if self.selected == _TO_CLIPBOARD:
            self.do_copy()
        else:
            self.stage.close(self)
            proposal = export.proposed_path(self.session, export.SUFFIXES[self.options.format])
            self.stage.open(SaveAs(self.stage, proposal, self._export))

    def _export(self, path: Path | None, overwrite: bool) -> None:
        async def run() -> None:
            history, turn, options = self.stage.history, self.block_id * self.chosen["Range"], self.options
            thread = self.thread if turn else history.main_thread(self.session)
            # A name never chooses a format that is not masked.
            if path and (named := export.FORMATS.get(path.suffix.lower())) in ("markdown", "html"):
                options = options._replace(format=named)
            job = in_background(_document, history, self.session, thread, turn, options, path, overwrite)
            async for text, masked in job:
                remark = f" · {words.counted(masked, 'credential')} masked" * bool(masked)
                if path:
                    self.stage.say(f"Saved {words.short_path(str(path))}{remark}")
                else:
                    self.stage.copy(text, remark)

        self.stage.say("Exporting…")
        self.stage.owe(run())


def _document(
    history: History,
    session: Session,
    thread: Thread,
    turn: str,
    options: export.Options,
    path: Path | None,
    overwrite: bool,
) -> Iterator[export.Document]:
    history.reload()
    blocks = list(Transcript.whole(thread).blocks.values())
    document = export.document(history, session, thread, export.turn_of(blocks, turn) if turn else blocks, options)
    if path:
        export.save(path, document.text.encode(errors="replace"), overwrite)
    yield document._replace(text="") if path else document
