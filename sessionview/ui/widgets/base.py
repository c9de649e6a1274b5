"""What every widget and screen of the viewer has."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, cast

from textual.dom import DOMNode
from textual.worker import Worker

if TYPE_CHECKING:
    from sessionview.ui.app import Viewer


class InViewer:
    """A mixin for Textual's nodes."""

    @property
    def viewer(self) -> Viewer:
        return cast("Viewer", cast(DOMNode, self).app)

    def start(self, job: Callable[[], Awaitable[object]], group: str) -> Worker[None]:
        """Run a job in a worker, in place of this node's last one in the group. Its trouble is told to the user."""

        async def run() -> None:
            with self.viewer.reporting():
                await job()

        return cast(DOMNode, self).run_worker(run, group=group, exclusive=True)
