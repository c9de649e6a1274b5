"""The links between records. File order is the backbone; links only tell which turns were rewound."""

from __future__ import annotations


class Tree:
    def __init__(self) -> None:
        self.parents: dict[str, str] = {}
        self.prompts: list[str] = []
        self.tip = ""

    def abandoned(self) -> set[str]:
        """Prompts that branch off the live path, with all that descends from them. In doubt, a record is live."""
        parents, path, node, oldest = self.parents, set(), self.tip, ""
        while node in parents and node not in path:
            path.add(node)
            oldest, node = node, parents[node]
        reached_root = not node
        lost = {
            prompt
            for prompt in self.prompts
            if prompt not in path and (parents[prompt] in path or (reached_root and not parents[prompt]))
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
