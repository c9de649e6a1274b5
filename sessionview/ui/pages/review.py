"""What the changes page shows: a summary, and then each file's net change, hunk by hunk."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from sessionview.changes import net
from sessionview.changes.effects import PlacedBlock
from sessionview.changes.gathering import Summary
from sessionview.changes.net import FileChange
from sessionview.model import Diff, Hunk
from sessionview.render import diff, words
from sessionview.render.rows import Line, Piece, Row, cells, dotted, fit, line_piece, padded, plain, spread, width_of
from sessionview.text import one_line
from sessionview.ui.widgets.document import Document

OUTSIDE_NAME_WIDTH = 44
FIGURES_WIDTH = 28
BRIEF_NOTES = {
    net.CHANGED_BETWEEN: "also changed",
    net.BY_COMMAND: "also changed",
    net.IN_ORDER: "in order",
    net.REMOVED: "since removed",
    net.BLIND: "overwritten",
}
LONGEST_PATH = 1000
NO_HASH = "no hash"


@dataclass(slots=True)
class ListedFile:
    """A file's row in the summary."""

    id: str
    file: FileChange
    caption: str = ""
    """For the rows that this one is the first of."""


@dataclass(slots=True)
class GitRow:
    """A commit or a pull request."""

    id: str
    line: Line
    place: PlacedBlock
    caption: str = ""


@dataclass(slots=True)
class FileHeading:
    id: str
    file: FileChange


@dataclass(slots=True)
class HunkItem:
    id: str
    file: FileChange
    stage_index: int
    index: int
    caption: str = ""
    """For a later stage, where this is its first hunk."""

    @property
    def stage(self) -> Diff:
        return self.file.stages[self.stage_index]

    @property
    def hunk(self) -> Hunk:
        return self.stage.hunks[self.index]


ReviewItem = ListedFile | GitRow | FileHeading | HunkItem


def name_of(file: FileChange) -> str:
    name = one_line(file.name, LONGEST_PATH) if file.inside else words.short_path(file.path)
    return f"{one_line(file.old_name, LONGEST_PATH)} → {name}" if file.old_name else name


def figures_of(file: FileChange) -> Line:
    state = {"added": "new", "deleted": "deleted"}.get(file.state, "")
    return dotted([diff.counts(file.added, file.removed), [(state, "muted")]])


class ReviewDocument(Document[ReviewItem]):
    def __init__(self) -> None:
        super().__init__()
        self.side_by_side = False
        self._all: list[ReviewItem] = []
        self._folded: set[str] = set()
        self._name_width = 0

    def show_summary(self, summary: Summary) -> None:
        self._all = [*_summary_items(summary), *(item for file in summary.files for item in _file_items(file))]
        widths = [width_of(name_of(file)) for file in summary.project_files or summary.files]
        self._name_width = max(widths, default=0)
        if len(widths) < len(summary.files):
            self._name_width = max(self._name_width, OUTSIDE_NAME_WIDTH)
        self.forget()
        self._list()

    def clear(self) -> None:
        self._all = []

    def _list(self) -> None:
        self.set_items([item for item in self._all if not self._is_folded_away(item)])

    def _is_folded_away(self, item: ReviewItem) -> bool:
        return isinstance(item, HunkItem) and item.file.path in self._folded

    def findable(self) -> Sequence[ReviewItem]:
        return self._all

    def reveal(self, item_id: str) -> bool:
        if item_id not in self.index:
            hidden = next((item for item in self._all if item.id == item_id), None)
            if isinstance(hidden, HunkItem):
                self._fold(hidden.file)
        return super().reveal(item_id)

    def starts_section(self, item: ReviewItem) -> bool:
        return isinstance(item, FileHeading)

    def has_gap(self, above: ReviewItem, item: ReviewItem) -> bool:
        return isinstance(item, FileHeading) or (not isinstance(item, HunkItem) and bool(item.caption))

    def toggle(self) -> None:
        """A row of the summary unfolds into its file's diff."""
        item = self.current
        if isinstance(item, ListedFile):
            self.go(self.index[_heading_id(item.file)])
        elif isinstance(item, FileHeading | HunkItem):
            self.cursor = self.index[_heading_id(item.file)]
            row = self.cursor_row()
            self._fold(item.file)
            self.refold(row)

    def _fold(self, file: FileChange) -> None:
        self._folded ^= {file.path}
        self.forget([_heading_id(file)])
        self._list()

    def pieces(self, item: ReviewItem) -> list[Piece]:
        if isinstance(item, FileHeading):
            notes = [line_piece([(note, "warn")], [("  ", "")]) for note in item.file.notes]
            return [Piece(name_of(item.file), partial(self._heading_rows, item.file)), *notes]
        if isinstance(item, HunkItem):
            style = diff.DiffStyle.of(item.stage, side_by_side=self.side_by_side)
            lead = [line_piece([(item.caption, "muted italic")])] if item.caption else []
            if item.index:
                lead = [diff.gap(style)]
            return [*lead, *diff.hunk_pieces(item.hunk, style)]
        caption = [line_piece([(item.caption, "muted")])] if item.caption else []
        if isinstance(item, GitRow):
            return [*caption, Piece(plain(item.line), lambda width: [Row(fit(item.line, width))])]
        return [*caption, Piece(name_of(item.file), partial(self._listed_rows, item.file))]

    def _listed_rows(self, file: FileChange, width: int) -> list[Row]:
        caveat = next((BRIEF_NOTES[note] for note in file.notes), "")
        figures = dotted([figures_of(file), [(caveat, "warn")]])
        room = max(min(self._name_width, width - FIGURES_WIDTH), 8)
        name = fit([(name_of(file), "" if file.inside else "muted")], room, keep_end=True)
        return [Row(fit([*padded(name, room + 2), *figures], width))]

    def _heading_rows(self, file: FileChange, width: int) -> list[Row]:
        arrow = "▸ " if file.path in self._folded else "▾ "
        remarks = ["" if file.whole else "partly known", words.counted(len(file.edits), "edit")]
        figures = dotted([*([(remark, "muted")] for remark in remarks), figures_of(file)])
        name = fit([(name_of(file), "bold")], width - cells(figures) - 4, keep_end=True)
        return [spread(name, figures, width, [(arrow, "muted")])._replace(fill="prompt")]


def _heading_id(file: FileChange) -> str:
    return f"file {file.path}"


def _summary_items(summary: Summary) -> Iterator[ReviewItem]:
    inside = [ListedFile(f"listed {file.path}", file) for file in summary.files if file.inside]
    outside = [ListedFile(f"listed {file.path}", file) for file in summary.files if not file.inside]
    commits = []
    digits = max([len(NO_HASH), *(len(commit.hash) for commit in summary.commits)])
    for number, commit in enumerate(summary.commits):
        line = [(f"{one_line(commit.hash) or NO_HASH:<{digits}}  ", "accent" if commit.hash else "faint")]
        line.append((one_line(commit.subject), ""))
        commits.append(GitRow(f"commit {number}", line, summary.places[commit]))
    links = [GitRow(f"link {url}", [(one_line(url), "link")], summary.places[url]) for url in summary.pull_requests]
    groups: dict[str, Sequence[ListedFile | GitRow]] = {
        "": inside,
        "Outside the project, and not counted": outside,
        "Commits": commits,
        "Pull requests": links,
    }
    for caption, items in groups.items():
        if items:
            items[0].caption = caption
        yield from items


def _file_items(file: FileChange) -> Iterator[ReviewItem]:
    """A hunk is known by its place in the file's first state, which later edits do not move."""
    yield FileHeading(_heading_id(file), file)
    for stage_number, stage in enumerate(file.stages, 1):
        caption = f"Step {stage_number} of {len(file.stages)}" if len(file.stages) > 1 else ""
        for number, hunk in enumerate(stage.hunks):
            place = f"#{number}" if hunk.old_start is None else hunk.old_start
            yield HunkItem(f"hunk {stage_number} {place} {file.path}", file, stage_number - 1, number, caption)
