"""Blocks in a viewport: which of them show, how far each is open, and where the cursor is."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import groupby, islice
from typing import NamedTuple

from sessionview.model import Block
from sessionview.render import blocks as render
from sessionview.render import words
from sessionview.render.blocks import Context, Fold
from sessionview.render.rows import Piece, Row
from sessionview.ui.viewport import Place, Viewport

KEPT_BLOCKS, KEPT_PIECES = 400, 200
GROUP = "group:"
"""Starts the id of the row that stands for a run of rewound or inherited blocks."""
_CONVERSATION = ("prompt", "reply", "compaction")


class Laid(NamedTuple):
    pieces: list[Piece]
    rows: dict[int, list[Row]]


class Document(Viewport):
    """Piece 0 of an item is the gap above it."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self.blocks: list[Block] = []
        self.items: list[Block] = []
        self.index: dict[str, int] = {}
        self.cursor = 0
        self.following = True
        self.unseen = 0
        """Blocks that came while the end was out of sight."""
        self.origin = ""
        """What the inherited blocks were forked from."""
        self.folds: dict[str, Fold] = {}
        self.all_folds: dict[str, Fold] = {}
        """By kind."""
        self.conversation_only = False
        self.revealed = ""
        """The block that a search holds open."""
        self._groups: dict[str, str] = {}
        self._prompts: list[int] = []
        self._turns: dict[str, int] = {}
        self._laid: dict[str, Laid] = {}

    def __len__(self) -> int:
        return len(self.items)

    @property
    def current(self) -> Block | None:
        return self.items[self.cursor] if self.items else None

    @property
    def turn(self) -> tuple[int, int]:
        """The cursor's turn, and how many there are."""
        earlier = (
            self.items[index].id for index in reversed(self._prompts[: bisect_right(self._prompts, self.cursor)])
        )
        return next((self._turns[name] for name in earlier if name in self._turns), 1), len(self._turns)

    def fold_of(self, block: Block) -> Fold:
        if block.id == self.revealed:
            return "open"
        return self.folds.get(block.id) or self.all_folds.get(block.kind) or render.first_fold(block)

    def pieces(self, block: Block, fold: Fold) -> list[Piece]:
        pieces = render.layout(block, fold, self.context)
        return render.undone(pieces) if block.abandoned else pieces

    def piece_count(self, item: int) -> int:
        return 1 + len(self._lay(item).pieces)

    def rows(self, item: int, piece: int) -> list[Row]:
        if not piece:
            return [Row()] * render.has_gap(self.items[item - 1] if item else None, self.items[item])
        pieces, rows = self._lay(item)
        if piece not in rows:
            if len(rows) > KEPT_PIECES:
                rows.clear()
            rows[piece] = pieces[piece - 1].rows(self.width)
        return rows[piece]

    def _lay(self, item: int) -> Laid:
        block = self.items[item]
        if block.id not in self._laid:
            if len(self._laid) > KEPT_BLOCKS:
                self._laid = dict(list(self._laid.items())[KEPT_BLOCKS // 2 :])
            self._laid[block.id] = Laid(self.pieces(block, self.fold_of(block)), {})
        return self._laid[block.id]

    def forget(self, names: Iterable[str]) -> None:
        for name in names:
            self._laid.pop(name, None)

    def resize(self, width: int, height: int) -> None:
        if (width, height) == (self.width, self.height):
            return
        item, piece, row = self.top
        anchored = bool(row) and item < len(self) and piece < self.piece_count(item)
        share = row / max(len(self.rows(item, piece)), 1) if anchored else 0
        if width != self.width:
            for laid in self._laid.values():
                laid.rows.clear()
        self.width, self.height = width, height
        if anchored and not self.following:
            self.top = Place(item, piece, round(share * len(self.rows(item, piece))))
        if self.following or self.shows_end:
            self.to_end()
        self._keep_cursor_in_sight()

    def update(self, blocks: list[Block], changed: Iterable[str] | None) -> None:
        """Take in new or changed blocks: with `changed` None, any may have. Only a follower's view moves."""
        last = self.items[-1].id if self.items else ""
        self.forget(list(self._laid) if changed is None else changed)
        self.blocks = blocks
        self._arrange()
        if self.following:
            self.go_end()
        elif last in self.index:
            self.unseen = 0 if self.shows_end else self.unseen + len(self) - 1 - self.index[last]

    def _arrange(self) -> None:
        """Choose the items anew. The top and the cursor stay on their blocks, or move to the nearest that shows."""
        old, items = self.items, list[Block]()
        self._groups = {}
        has_own = not all(block.inherited for block in self.blocks)
        for (abandoned, inherited), run in groupby(self.blocks, lambda block: (block.abandoned, block.inherited)):
            blocks = list(run)
            if abandoned or (inherited and has_own):
                items.append(group := self._group(blocks, abandoned))
                self._groups.update((block.id, group.id) for block in blocks)
                if self.fold_of(group) == "closed":
                    continue
            if self.conversation_only:
                blocks = [block for block in blocks if block.kind in _CONVERSATION or block.id == self.revealed]
            items += blocks
        self.items, self.index = items, {block.id: index for index, block in enumerate(items)}
        self._prompts = [index for index, block in enumerate(items) if block.kind == "prompt"]
        live = (block.id for block in self.blocks if block.kind == "prompt" and not block.abandoned)
        self._turns = {name: number for number, name in enumerate(live, 1)}

        def find(start: int) -> int:
            nearby = (*old[start : start + 1], *reversed(old[:start]))
            names = (name for block in nearby for name in (block.id, self._groups.get(block.id)))
            return next((self.index[name] for name in names if name in self.index), 0)

        kept = self.top.item < len(old) and old[self.top.item].id in self.index
        self.cursor = find(self.cursor)
        self.top = self.top._replace(item=find(self.top.item)) if kept else Place(find(self.top.item))

    def _group(self, blocks: list[Block], abandoned: bool) -> Block:
        prompts = [block for block in blocks if block.kind == "prompt"]
        what = words.counted(len(prompts), "turn") if prompts else words.counted(len(blocks), "block")
        opening = f": {prompts[0].text[:200]}".replace("\n", " ") if prompts else ""
        text = f"Rewound · {what}{opening}" if abandoned else f"Inherited · {what} from {self.origin}"
        name = GROUP + blocks[0].id
        self.forget([name])
        return Block(name, "compaction", blocks[0].time, text, blocks[0].spans)

    def rearrange(self, everything: bool = False) -> None:
        """After a change of folds. The cursor's block keeps its row."""
        places = self.visible()
        y = next((y for y, place in enumerate(places) if place.item == self.cursor and place.piece), 0)
        self.forget(list(self._laid) if everything else [self.items[self.cursor].id] if self.items else [])
        self._arrange()
        if everything and self.following:
            self.go_end()
        else:
            self.put(Place(self.cursor, 1), y)
            if everything and self.shows_end:
                self.to_end()
            self._settle()

    def toggle(self) -> None:
        if (block := self.current) and render.can_fold(block):
            self.folds[block.id] = render.toggled(block, self.fold_of(block))
            self.revealed = "" if self.revealed == block.id else self.revealed
            self.rearrange()
            self._show_cursor_block()

    def toggle_all(self, kind: str) -> None:
        self.all_folds[kind] = "closed" if self.all_folds.get(kind) == "open" else "open"
        own = {block.id for block in self.blocks if block.kind == kind}
        self.folds = {name: fold for name, fold in self.folds.items() if name not in own}
        self.revealed = ""
        self.rearrange(everything=True)

    def reveal(self, name: str, unfold: bool = True) -> bool:
        """Put the cursor on a block wherever it is hidden. Returns whether it is there."""
        self.forget([self.revealed, name])
        self.revealed = name if unfold or name not in self.index else ""
        if name in self._groups:
            self.folds[self._groups[name]] = "open"
        if name not in self.index or self.conversation_only:
            self._arrange()
        self.cursor = self.index.get(name, self.cursor)
        return name in self.index

    def show(self, place: Place) -> None:
        """Bring a place in the cursor's block into view, with the block's start if both fit."""
        start, room = Place(self.cursor, 1), self.height * 2 // 3
        if place in islice(self.after(start), room):
            self.put(start, min(2, self.height // 4))
        else:
            self.put(place, self.height // 3)
        if self.shows_end:
            self.to_end()
        self._settle()
        self.following = False

    def go(self, item: int) -> None:
        self.cursor = max(min(item, len(self) - 1), 0)
        self.top = Place(self.cursor, 1)
        if self.shows_end:
            self.to_end()
        self._settle()

    def go_end(self) -> None:
        self.cursor = max(len(self) - 1, 0)
        self.to_end()
        self.following, self.unseen = True, 0

    def go_prompt(self, step: int) -> None:
        at = bisect_right(self._prompts, self.cursor) if step > 0 else bisect_left(self._prompts, self.cursor) - 1
        if at >= len(self._prompts):
            self.go_end()
        else:
            self.go(self._prompts[at] if at >= 0 else 0)

    def step(self, direction: int) -> None:
        """To the next block, but line by line while the cursor's own runs past the edge."""
        if direction > 0:
            beyond = next(islice(self.after(self.top), self.height, None), None)
        else:
            beyond = next(self.before(self.top), None)
        if beyond and beyond.item == self.cursor and beyond.piece:
            self.scroll(direction)
        elif 0 <= self.cursor + direction < len(self):
            self.cursor += direction
            self._show_cursor_block(direction)
        self._settle()

    def _show_cursor_block(self, direction: int = 1) -> None:
        """Scroll just enough to show the block, or a third of a screen of one that is taller."""
        edge = self.after(Place(self.cursor, 1)) if direction > 0 else self.before(Place(self.cursor + 1))
        own = [place for place in islice(edge, self.height + 1) if place.item == self.cursor and place.piece]
        if not own:
            return
        goal = own[-1] if len(own) <= self.height else own[self.height // 3]
        if goal not in (visible := self.visible()):
            self.put(goal, 0 if visible and goal < visible[0] else self.height - 1)
        self._settle()

    def move(self, rows: int) -> None:
        """Scroll, and take the cursor along. At either end, the cursor goes the rest of the way."""
        before = self.top
        self.scroll(rows)
        if rows > 0 and self.shows_end:
            self.cursor = max(len(self) - 1, 0)
        elif self.top == before:
            self.cursor = 0
        self._keep_cursor_in_sight()
        self._settle()

    def _keep_cursor_in_sight(self) -> None:
        if items := [place.item for place in self.visible() if place.piece]:
            self.cursor = max(min(self.cursor, items[-1]), items[0])

    def _settle(self) -> None:
        shows_end = self.shows_end
        self.following = shows_end and self.cursor >= len(self) - 1
        self.unseen = 0 if shows_end else self.unseen
