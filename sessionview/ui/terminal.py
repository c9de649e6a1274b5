"""The ways in which a terminal fails a full-screen program: it hangs up, or it falls behind."""

from __future__ import annotations

import asyncio
import select
import signal
import traceback
from collections.abc import Callable

STDERR = 2
"""Where Textual draws."""


def on_signals(hang_up: Callable[[], None], terminate: Callable[[], None]) -> None:
    loop = asyncio.get_running_loop()
    loop.add_signal_handler(signal.SIGHUP, hang_up)
    loop.add_signal_handler(signal.SIGTERM, terminate)
    loop.add_signal_handler(signal.SIGINT, terminate)


def is_behind() -> bool:
    """Whether the terminal has yet to take the last frame, as over a slow link."""
    _, writable, _ = select.select([], [STDERR], [], 0)
    return not writable


def crash_report(error: BaseException) -> str:
    """Where it happened, without the message or any variable: either could hold transcript text."""
    places = "".join(traceback.format_tb(error.__traceback__))
    return f"sessionview stopped on a fault of its own. Your history is untouched.\n{places}{type(error).__name__}"
