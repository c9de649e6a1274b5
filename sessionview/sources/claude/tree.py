"""The links between records. File order is the backbone; links only tell which turns were rewound."""

from __future__ import annotations


class Tree:
    def __init__(self) -> None:
        self.parents: dict[str, str] = {}
        self.prompts: list[str] = []
        self.tip = ""

    def abandoned(self) -> set[str]:
        """Prompts that branch off the live path, with all that descends from them. In doubt, a record is live."""
        parents, off_path, node, oldest = self.parents, self.parents.copy(), self.tip, ""
        while node in off_path:
            oldest, node = node, off_path.pop(node)
        reached_root = not node
        lost = {
            prompt
            for prompt in filter(off_path.__contains__, self.prompts)
            if ((parent := parents[prompt]) in parents and parent not in off_path) or (reached_root and not parent)
        }
        if not lost:
            return lost
        trusted = reached_root
        for node, parent in parents.items():
            trusted = trusted or node == oldest
            if not trusted:
                lost.discard(node)
            elif parent in lost:
                lost.add(node)
        return lost
