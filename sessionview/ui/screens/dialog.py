"""What every modal screen shares: a frame with a title, its own footer, and Esc."""

from __future__ import annotations

from pathlib import Path

from textual.app import ComposeResult
from textual.screen import ModalScreen, ScreenResultType

from sessionview.ui import keys
from sessionview.ui.widgets.base import InViewer
from sessionview.ui.widgets.footer import HintFooter
from sessionview.ui.widgets.frame import Frame


class Dialog(InViewer, ModalScreen[ScreenResultType]):
    """A subclass gives `contents`. Esc dismisses it with no result."""

    CSS_PATH = Path(__file__).with_suffix(".tcss")
    DEFAULT_CLASSES = "dialog"
    BINDINGS = [*keys.bindings(back="close"), keys.binding("quit", runs="back")]

    def __init__(self, title: str) -> None:
        super().__init__()
        self.frame = Frame(classes="dialog-frame")
        self.frame.set_title(title)

    def contents(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with self.frame:
            yield from self.contents()
        yield HintFooter()

    def action_back(self) -> None:
        self.dismiss()
