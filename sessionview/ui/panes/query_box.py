"""The search box, which remembers earlier queries for as long as the viewer runs."""

from __future__ import annotations

from textual.widgets import Input

from sessionview.ui.widgets.base import InViewer
from sessionview.ui.widgets.text_box import TextBox


class QueryBox(InViewer, TextBox):
    def __init__(self, text: str) -> None:
        super().__init__(text, "words, or a filter such as file:")
        self._given = text
        """What the box was filled with, as opposed to typed."""
        self._draft = ""
        """The text that this box put last among the queries, and replaces as typing goes on."""

    def on_mount(self) -> None:
        if not self.value:
            self.call_later(self.offer_last)

    def offer_last(self) -> None:
        """It is selected, so that typing replaces it."""
        self.keep()
        self._fill(self.viewer.queries[-1] if self.viewer.queries else "")

    def keep(self) -> None:
        """Further typing makes another query, and leaves this one to be recalled."""
        self._draft = ""

    @property
    def can_recall(self) -> bool:
        return any(query != self.value.strip() for query in self.viewer.queries)

    def recall(self) -> None:
        """The query before the one in the box, and round the end."""
        queries = self.viewer.queries
        shown = self.value.strip()
        self.keep()
        self._fill(queries[queries.index(shown) - 1 if shown in queries else -1])

    def _fill(self, text: str) -> None:
        self._given = text
        self.value = text
        self.select_all()

    def on_input_changed(self, message: Input.Changed) -> None:
        if message.value == self._given:
            return
        self._given = ""
        queries = self.viewer.queries
        if self._draft in queries[-1:]:
            queries.pop()
        text = message.value.strip()
        # A query that is only passed through on the way to a longer one keeps its place.
        self._draft = "" if text in queries else text
        if self._draft:
            queries.append(text)
