"""The links between records. File order is the backbone; links only tell which turns were rewound."""

from __future__ import annotations


class Tree:
    def __init__(self) -> None:
        self.parents: dict[str, str] = {}
        self.prompts: list[str] = []
        self.tip = ""
        self.latest = ""

    def abandoned(self) -> set[str]:
        """Prompts that branch off the live path, with all that descends from them. In doubt, a record is live."""
        off_path = self.parents.copy()
        oldest = ""
        node = self.tip
        while node in off_path:
            oldest = node
            node = off_path.pop(node)
        reached_root = not node
        lost = set()
        for prompt in self.prompts:
            if prompt in off_path:
                parent = self.parents[prompt]
                if (parent in self.parents and parent not in off_path) or (reached_root and not parent):
                    lost.add(prompt)
        return self._with_descendants(lost, "" if reached_root else oldest) if lost else lost

    def _with_descendants(self, lost: set[str], first_trusted: str) -> set[str]:
        """Where the live path breaks off at `first_trusted`, nothing is known of what came before."""
        trusted = not first_trusted
        for node, parent in self.parents.items():
            trusted = trusted or node == first_trusted
            if not trusted:
                lost.discard(node)
            elif parent in lost:
                lost.add(node)
        return lost
