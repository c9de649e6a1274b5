"""Turn numbers for a part's entries, which arrive before it is known which prompts were rewound."""

from __future__ import annotations

from collections.abc import Iterable, Set
from itertools import accumulate

from sessionview.index.segments import Entry
from sessionview.model import Block
from sessionview.model.turns import turn_after


class Turns:
    def __init__(self) -> None:
        self._prompts: list[str] = []
        """Their nodes."""
        self._places: dict[str, tuple[str, int]] = {}
        """Each block's node, and how many prompts lie at or before it."""
        self._rewound = False

    def place(self, block: Block) -> int:
        """The block's turn if nothing is rewound."""
        if block.id not in self._places:
            if block.kind == "prompt" and not block.thread:
                self._prompts.append(block.node)
            self._places[block.id] = block.node, len(self._prompts)
        _, prompts = self._places[block.id]
        return turn_after(prompts)

    def renumber(self, tables: Iterable[dict[str, Entry]], abandoned: Set[str]) -> None:
        self._rewound = self._rewound or bool(abandoned)
        if not self._rewound:
            return
        standing = list(accumulate((node not in abandoned for node in self._prompts), initial=0))
        for entries in tables:
            for block_id, entry in entries.items():
                node, prompts = self._places[block_id]
                turn = None if node in abandoned else turn_after(standing[prompts])
                if turn != entry.turn:
                    entries[block_id] = entry._replace(turn=turn)
