"""A transcript's blocks as a document: which of them show, and how far each is open."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from sessionview.model import Block
from sessionview.model.turns import numbered
from sessionview.query import Query
from sessionview.render import blocks as render
from sessionview.render import plaintext, words
from sessionview.render.blocks import Fold, Surroundings
from sessionview.render.rows import Piece
from sessionview.text import searchable
from sessionview.ui.widgets.document import FIRST_PIECE, Document
from sessionview.ui.widgets.viewport import Place

GROUP = "group:"
"""Starts the id of the row that stands for a run of rewound or inherited blocks."""


class BlockDocument(Document[Block]):
    def __init__(self, context: Surroundings) -> None:
        super().__init__()
        self.context = context
        self.following = True
        self.blocks: list[Block] = []
        """All of them. The items are those that show."""
        self.unseen = 0
        """Blocks that came while the end was out of sight."""
        self.origin = ""
        """What the inherited blocks were forked from."""
        self.conversation_only = False
        self.side_by_side = False
        self.is_sketch = False
        """Replies are plain text, for the one frame that does not wait for the Markdown parser to be imported."""
        self._folds: dict[str, Fold] = {}
        self._folds_by_kind: dict[str, Fold] = {}
        self._revealed = ""
        """The block that a search holds open."""
        self._groups: dict[str, str] = {}
        self._turns: dict[str, int] = {}
        self._held_at_start = False
        """`g` was the last move. The start may still be loading."""

    @property
    def turn(self) -> int:
        """The cursor's."""
        earlier = (self.items[place].id for place in range(min(self.cursor, len(self) - 1), -1, -1))
        return next((self._turns[name] for name in earlier if name in self._turns), 1)

    @property
    def turn_count(self) -> int:
        return len(self._turns)

    def fold_of(self, block: Block) -> Fold:
        if block.id == self._revealed:
            return "open"
        return self._folds.get(block.id) or self._folds_by_kind.get(block.kind) or render.first_fold(block)

    def pieces(self, item: Block) -> list[Piece]:
        return self._pieces(item, self.fold_of(item))

    def open_pieces(self, item: Block) -> list[Piece]:
        return self._pieces(item, "open")

    def _pieces(self, block: Block, fold: Fold) -> list[Piece]:
        if self.is_sketch and block.kind == "reply":
            return plaintext.output(block.text, words=True)
        pieces = render.layout(block, fold, self.context._replace(side_by_side=self.side_by_side))
        return render.undone(pieces) if block.abandoned else pieces

    def has_gap(self, above: Block, item: Block) -> bool:
        return render.has_gap(above, item)

    def starts_section(self, item: Block) -> bool:
        return item.kind == "prompt"

    def findable(self) -> Sequence[Block]:
        return self.blocks

    def text_of(self, item: Block, query: Query) -> str | None:
        return searchable(item) if item.kind != "image" and query.admits_block(item) else None

    def stand_in(self, item_id: str) -> str | None:
        return self._groups.get(item_id)

    def update(self, blocks: list[Block], changed: Iterable[str] | None) -> None:
        """Take in new or changed blocks: with `changed` None, any may have. Only a follower's view moves."""
        last = self.items[-1].id if self.items else ""
        self.forget(changed)
        self.blocks = blocks
        self._arrange()
        if self._held_at_start and changed is None:
            self.go_start()
        elif self.following:
            self.go_end()
        elif self.shows_end:
            self.unseen = 0
        elif last in self.index and changed is not None:
            self.unseen += len(self) - 1 - self.index[last]

    def _arrange(self) -> None:
        items: list[Block] = []
        self._groups = {}
        has_own = not all(block.inherited for block in self.blocks)
        for (abandoned, inherited), run in groupby(self.blocks, lambda block: (block.abandoned, block.inherited)):
            blocks = list(run)
            if abandoned or (inherited and has_own):
                group = self._group(blocks, abandoned)
                items.append(group)
                self._groups.update((block.id, group.id) for block in blocks)
                if self.fold_of(group) == "closed":
                    continue
            if self.conversation_only:
                blocks = [block for block in blocks if block.is_conversation or block.id == self._revealed]
            items += blocks
        self.set_items(items)
        prompts = (block for block in self.blocks if block.kind == "prompt")
        self._turns = {block.id: turn for turn, block in numbered(prompts) if turn}

    def _group(self, blocks: list[Block], abandoned: bool) -> Block:
        prompts = [block for block in blocks if block.kind == "prompt"]
        what = words.counted(len(prompts), "turn") if prompts else words.counted(len(blocks), "block")
        opening = f": {prompts[0].text[:200]}".replace("\n", " ") if prompts else ""
        text = f"Rewound · {what}{opening}" if abandoned else f"Inherited · {what} from {self.origin}"
        first = blocks[0]
        self.forget([GROUP + first.id])
        return Block(GROUP + first.id, "compaction", first.time, text, first.spans)

    def toggle(self) -> None:
        block = self.current
        if not block or not render.can_fold(block):
            return
        row = self.cursor_row()
        self._folds[block.id] = render.toggled(block, self.fold_of(block))
        if self._revealed == block.id:
            self._revealed = ""
        self.forget([block.id])
        self._arrange()
        self.refold(row)

    def toggle_all(self, kind: str) -> None:
        row = self.cursor_row()
        self._folds_by_kind[kind] = "closed" if self._folds_by_kind.get(kind) == "open" else "open"
        of_kind = {block.id for block in self.blocks if block.kind == kind}
        self._folds = {name: fold for name, fold in self._folds.items() if name not in of_kind}
        self._revealed = ""
        self._lay_out_afresh(row)

    def toggle_conversation_only(self) -> None:
        row = self.cursor_row()
        self.conversation_only = not self.conversation_only
        self._lay_out_afresh(row)

    def _lay_out_afresh(self, cursor_row: int) -> None:
        self.forget()
        self._arrange()
        if self.following:
            self.go_end()
            return
        self.put(Place(self.cursor, FIRST_PIECE), cursor_row)
        if self.shows_end:
            self.to_end()
        self.settle()

    def reveal(self, item_id: str, unfold: bool = True) -> bool:
        self.forget([self._revealed, item_id])
        self._revealed = item_id if unfold or item_id not in self.index else ""
        if item_id in self._groups:
            self._folds[self._groups[item_id]] = "open"
        if item_id not in self.index or self.conversation_only:
            self._arrange()
        return super().reveal(item_id)

    def bookmark(self) -> Callable[[], None]:
        """What to call to come back to this place, with the same block held open."""
        current = self.current
        top = self.top
        items_above = self.cursor - top.item
        revealed = self._revealed
        was_following = self.following

        def go_back() -> None:
            self.forget([self._revealed, revealed])
            self._revealed = revealed
            self._arrange()
            if was_following:
                self.go_end()
            elif current and current.id in self.index:
                self.cursor = self.index[current.id]
                self.top = top._replace(item=max(self.cursor - items_above, 0))
                self.settle()

        return go_back

    def go_start(self) -> None:
        super().go_start()
        self._held_at_start = True

    def settle(self) -> None:
        shows_end = self.shows_end
        self._held_at_start = False
        self.following = shows_end and self.cursor >= len(self) - 1
        if shows_end:
            self.unseen = 0
