"""The net lines that a part's edits added to each file and removed from it."""

from __future__ import annotations

from sessionview.model import Diff
from sessionview.model.diffs import NetCount


class LineCounts:
    def __init__(self) -> None:
        self._blocks: set[str] = set()
        self._edited_once: dict[str, Diff] = {}
        """Most files are, and then their lines need not be compared."""
        self._edited_often: dict[str, NetCount] = {}

    def add(self, block_id: str, diffs: list[Diff]) -> None:
        """Take in the diffs of a call that succeeded. A block that is reported again counts once."""
        if block_id in self._blocks:
            return
        self._blocks.add(block_id)
        for diff in diffs:
            if diff.path in self._edited_once:
                self._start_comparing(diff.path)
            if diff.path in self._edited_often:
                self._edited_often[diff.path].add(diff)
            else:
                self._edited_once[diff.path] = diff

    def by_file(self) -> dict[str, tuple[int, int]]:
        counts = {path: diff.counts for path, diff in self._edited_once.items()}
        return counts | {path: (net.added, net.removed) for path, net in self._edited_often.items()}

    def __getstate__(self) -> dict[str, object]:
        """A cursor keeps the checksums of lines, and not the lines."""
        for path in list(self._edited_once):
            self._start_comparing(path)
        return vars(self)

    def _start_comparing(self, path: str) -> None:
        self._edited_often[path] = NetCount()
        self._edited_often[path].add(self._edited_once.pop(path))
