"""Where each running session stands, and on what: the register's word, joined with the end of the transcript."""

from __future__ import annotations

import os
from collections.abc import Container
from functools import lru_cache

from sessionview.history import History
from sessionview.model import Block, Session
from sessionview.model.status import Registration, Status
from sessionview.sources.base import Reader
from sessionview.sources.running import running_sessions
from sessionview.text import one_line
from sessionview.transcript import Thread

TAIL_BYTES = 1 << 20
BUDGET = 1 << 21
"""The most that one look reads of a thread. A longer one that cannot be read from its end takes several looks."""
SUBAGENTS = 8
"""How many of a blocked session's latest subagents are searched for the call that it waits on."""
LENGTH = 200


def statuses(history: History) -> dict[str, Status]:
    """The running sessions, by key. Only what was appended since the last call is read."""
    running = running_sessions(history.sources, history.sessions)
    return {key: _status(history, history.sessions[key], entry) for key, entry in running.items()}


def blocked_keys(history: History) -> set[str]:
    """By the registers alone, so also before the index has the sessions."""
    return {
        f"{source.agent}:{name}"
        for source in history.sources
        for name, entry in (source.register() or {}).items()
        if entry.state == "blocked"
    }


def ended_mid_turn(session: Session, running: Container[str]) -> bool:
    """Whether a session's last turn was never finished, and nothing is at work on it. `running` holds keys."""
    return session.busy and session.key not in running and not session.continued_in and not session.deleted


def _status(history: History, session: Session, entry: Registration) -> Status:
    if entry.state == "blocked":
        call = _blocking_call(history, session, entry.since)
        return Status("blocked", _describe(call) if call else one_line(entry.waits_for, LENGTH), entry.since)
    if entry.state == "working":
        turn = _last_turn(history.main_thread(session))
        subject = next(iter(turn.open_calls()), turn.prompt)
        return Status("working", _describe(subject) if subject else "", entry.since)
    return Status("idle", "", entry.since)


def _blocking_call(history: History, session: Session, since: float) -> Block | None:
    """A thread asks about its calls in order. Of several threads, it is the one whose call came nearest the block."""
    threads = [history.main_thread(session), *_latest_subagents(history, session)]
    candidates = []
    for thread in threads:
        calls = [block for block in _last_turn(thread).open_calls() if block.call and block.call.action != "agent"]
        candidates += calls[:1]
    return min(candidates, key=lambda block: abs(block.time - since), default=None)


@lru_cache(32)
def _latest_subagents(history: History, session: Session) -> list[Thread]:
    parts = [part for name, part in history.parts(session).items() if name and part.facts.busy]
    parts.sort(key=lambda part: part.facts.updated)
    return [Thread(part.source, part.path) for part in parts[-SUBAGENTS:]]


def _describe(block: Block) -> str:
    """A prompt, a command or a question as it is, and any other call with its tool's name."""
    call = block.call
    if not call or call.action == "bash":
        text = block.text
    elif call.action == "question" and call.items:
        _, text = call.items[0]
    elif call.action == "plan":
        text = f"Plan: {block.text}" if block.text else "A plan"
    elif call.action in ("read", "edit"):
        text = f"{call.name} {os.path.basename(block.text)}"
    else:
        text = f"{call.name} {block.text}"
    line = one_line(text, LENGTH + 1)
    return line if len(line) <= LENGTH else line[:LENGTH] + "…"


class LastTurn:
    """Follows the end of a thread, keeping only its latest prompt and the calls that have no result."""

    def __init__(self, thread: Thread) -> None:
        self.thread = thread
        self._reader: Reader | None = None
        self._forget()

    def _forget(self) -> None:
        self.prompt: Block | None = None
        self._calls: dict[str, Block] = {}
        self._last_output = 0.0

    def open_calls(self) -> list[Block]:
        """A prompt may be queued behind a call. Once it is answered, calls from before it will never end."""
        if self.prompt and self._last_output >= self.prompt.time:
            return [block for block in self._calls.values() if block.time >= self.prompt.time]
        return list(self._calls.values())

    def catch_up(self) -> None:
        try:
            self._reader = self._reader or self._open()
            update = self._reader.read(BUDGET)
        except OSError:
            return
        if update is None:
            return
        if update.reset:
            self._forget()
        for block in update.blocks:
            if not block.thread:
                self._take(block)

    def _open(self) -> Reader:
        source, path = self.thread.source, self.thread.path
        if source.seekable:
            return source.tail(path, max(os.path.getsize(path) - TAIL_BYTES, 0))
        return source.open(path)

    def _take(self, block: Block) -> None:
        if block.kind == "prompt":
            self.prompt = block
        elif block.kind in ("reply", "thinking", "tool"):
            self._last_output = max(self._last_output, block.time)
        if block.kind == "tool" and block.call and block.call.output is None:
            self._calls[block.id] = block
        else:
            self._calls.pop(block.id, None)


_follower = lru_cache(128)(LastTurn)


def _last_turn(thread: Thread) -> LastTurn:
    turn = _follower(thread)
    turn.catch_up()
    return turn
