"""Reading a thread for the screen: its end first if it is large, then all of it, and then whatever is appended."""

from __future__ import annotations

import asyncio
import gc
import os
from collections.abc import AsyncIterator
from typing import NamedTuple

from sessionview.transcript import Thread, Transcript
from sessionview.ui.pace import Pace

AT_ONCE = 1 << 20
"""A file up to this size is read before the next paint."""
WINDOW = 256 << 10
WIDEST_WINDOW = 16 << 20
ENOUGH_BLOCKS = 40
SLICE = 128 << 10
DWELL_SECONDS = 0.12
"""How long the selection must rest on a large session before all of it is read."""
BRISK_SECONDS = 0.08
CALM_SECONDS = 0.2


class Growth(NamedTuple):
    changed: list[str] | None = None
    """The ids of the blocks that came or changed. None if any may have."""
    trouble: str = ""


def first_glance(whole: Transcript, around: int | None) -> Transcript:
    """What can be read in an instant: `whole` itself, or else a window at its end or around a byte."""
    thread = whole.thread
    if not thread.source.seekable:
        whole.advance(WINDOW)
        return whole
    size = os.path.getsize(thread.path)
    if size <= AT_ONCE:
        whole.advance(AT_ONCE + 1)
        return whole
    if around is not None:
        return _window(thread, around - WINDOW // 2, WINDOW)
    length = WINDOW
    while True:
        window = _window(thread, size - length, length)
        if len(window.blocks) >= ENOUGH_BLOCKS or length >= min(size, WIDEST_WINDOW):
            return window
        length *= 4


def _window(thread: Thread, start: int, length: int) -> Transcript:
    window = Transcript(thread, thread.source.tail(thread.path, max(start, 1)))
    window.advance(length + 1)
    return window


async def follow(transcript: Transcript, is_active: bool, dwell: bool) -> AsyncIterator[Growth]:
    """Never ends. File events are not waited for: a network mount has none, and looking is cheap."""
    told = ""
    if dwell:
        await asyncio.sleep(DWELL_SECONDS)
    while True:
        try:
            growth = await _catch_up(transcript)
        except OSError as error:
            growth = Growth([], trouble_of(error))
        if growth is None and told:
            growth = Growth([])
        if growth and (not growth.trouble or growth.trouble != told):
            told = growth.trouble
            is_active = is_active or bool(growth.changed)
            yield growth
        await asyncio.sleep(BRISK_SECONDS if is_active else CALM_SECONDS)


async def _catch_up(transcript: Transcript) -> Growth | None:
    pace = Pace()
    blocks = transcript.blocks
    is_fresh = not transcript.facts
    changed: list[str] = []
    while (more := transcript.advance(SLICE)) is not None:
        changed += more
        if transcript.caught_up:
            was_reset = blocks is not transcript.blocks
            return Growth(None if is_fresh or was_reset else changed)
        await pace.breathe()
        # Blocks hold no cycles, so the collector would only stall the screen by looking through them.
        gc.freeze()
    return None


def trouble_of(error: OSError) -> str:
    return "The file is gone" if isinstance(error, FileNotFoundError) else f"Cannot read it: {error.strerror or error}"
