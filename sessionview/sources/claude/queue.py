"""Input that arrives mid-turn, so that it is shown once.

It is recorded in up to three ways, in no fixed order: its removal from the queue, a `queued_command` attachment, and a
`user` record. Whichever comes first is shown. The others are known by their text.
"""

from __future__ import annotations

from collections import Counter

from sessionview.model import Block
from sessionview.sources.fields import Record, joined
from sessionview.sources.lines import decoded
from sessionview.sources.titles import HOUSEKEEPING_COMMANDS

_ABSORBED = "absorbed_mid_turn"
_LOOK_AHEAD = 100


class QueuedInput:
    def __init__(self) -> None:
        self.entries: list[object] = []
        self._removed: dict[str, list[list[Block]]] = {}
        """What was shown on its removal and has not been seen in another form: the blocks of each time, by text."""
        self._since_reply: set[str] = set()
        self._attached: Counter[str] = Counter()
        """What was shown as an attachment and has not been removed yet."""

    def operate(self, record: Record) -> object:
        """Apply a `queue-operation`. Returns content that went to the model with no sign of it so far, or None."""
        operation = record.get("operation")
        content = record.get("content")
        if operation == "enqueue":
            self.entries.append(content)
        elif operation == "popAll":
            self.entries.clear()
        elif operation in ("dequeue", "remove"):
            content = self._pop(content)
            if operation == "remove" and record.get("reason", _ABSORBED) == _ABSORBED:
                return self._unless_attached(content)
        return None

    def _pop(self, content: object) -> object:
        """Older clients do not say which entry left. They take the first, but let reports wait for what was typed."""
        if not content and self.entries:
            typed = (
                entry for entry in self.entries[:_LOOK_AHEAD] if not _text(entry).startswith("<task-notification>")
            )
            content = next(typed, self.entries[0])
        if content in self.entries:
            self.entries.remove(content)
        return content

    def _unless_attached(self, content: object) -> object:
        text = _text(content)
        if text.partition(" ")[0] in HOUSEKEEPING_COMMANDS:
            # It is for the client, which records it when it runs.
            return None
        if text.startswith("{") and "task_id" in decoded(text):
            return None
        if not self._attached[text]:
            return content
        self._attached[text] -= 1
        return None

    def shown_on_removal(self, content: object, blocks: list[Block]) -> None:
        self._removed.setdefault(_text(content), []).append(blocks)
        self._since_reply.add(_text(content))

    def attached(self, content: object) -> list[Block] | None:
        """The blocks that already show an attachment's content. None if it is new."""
        text = _text(content)
        if self._removed.get(text):
            return self._removed[text].pop(0)
        self._attached[text] += 1
        return None

    def delivered(self, content: object) -> list[Block] | None:
        """The same for a `user` record. After a reply, equal text is taken for something said again."""
        text = _text(content) if self._since_reply else ""
        if text in self._since_reply and self._removed.get(text):
            return self._removed[text].pop(0)
        return None

    def replied(self) -> None:
        self._since_reply.clear()

    def turn_began(self) -> None:
        self._removed = {text: times for text, times in self._removed.items() if text in self._since_reply}
        self._attached.clear()


def _text(content: object) -> str:
    return joined(content).strip()
