"""A session's threads with their blocks, each read once and only when it is needed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from sessionview.history import History
from sessionview.model import Block, Problem, Session
from sessionview.model.turns import numbered
from sessionview.transcript import Thread, Transcript


class ReadThread(NamedTuple):
    thread: Thread
    blocks: list[Block]
    name: str = ""
    """The subagent's id. Empty for the main thread."""
    turn: int | None = None
    """The turn of the main thread in which the subagent was started."""


class SessionThreads:
    def __init__(self, history: History, session: Session) -> None:
        self.history = history
        self.session = session
        self._read: dict[Thread, ReadThread | None] = {}
        thread = history.main_thread(session)
        try:
            self.main = _whole(thread)
        except OSError as error:
            raise Problem(f"cannot read {session.path}: {error.strerror or error}") from None

    def started_by(self, parent: ReadThread, block: Block) -> list[ReadThread]:
        """The subagents of a call. One whose file cannot be read is left out."""
        if not block.call or block.call.action != "agent":
            return []
        threads = self.history.subagents_of(self.session, parent.thread, block)
        return [read for thread in threads if (read := self._subagent(thread))]

    def all(self) -> Iterator[ReadThread]:
        """The main thread, the subagents that it leads to, and then those that no call leads to."""
        waiting = [self.main]
        seen = {self.main.thread}
        for parent in waiting:
            yield parent
            for turn, block in numbered(parent.blocks):
                for child in self.started_by(parent, block):
                    if child.thread not in seen:
                        seen.add(child.thread)
                        waiting.append(child._replace(turn=turn if parent is self.main else parent.turn))
        for name, part in self.history.parts(self.session).items():
            thread = Thread(part.source, part.path)
            if name and thread not in seen and (unlinked := self._subagent(thread)):
                yield unlinked

    def _subagent(self, thread: Thread) -> ReadThread | None:
        if thread not in self._read:
            try:
                self._read[thread] = _whole(thread)
            except OSError:
                self._read[thread] = None
        return self._read[thread]


def _whole(thread: Thread) -> ReadThread:
    transcript = Transcript.whole(thread)
    name = thread.inline or (transcript.facts.subagent if transcript.facts else "")
    return ReadThread(thread, list(transcript.blocks.values()), name)
