"""The ways in which a terminal fails a full-screen program: it hangs up, or it falls behind."""

from __future__ import annotations

import asyncio
import select
import signal
import sys
import traceback
from collections.abc import Callable

from textual.driver import Driver


def driver() -> type[Driver] | None:
    if sys.platform == "win32":
        return None
    from sessionview.ui import driver

    return driver.Driver


def on_signals(hang_up: Callable[[], None], terminate: Callable[[], None]) -> None:
    if sys.platform != "win32":
        loop = asyncio.get_running_loop()
        loop.add_signal_handler(signal.SIGHUP, hang_up)
        loop.add_signal_handler(signal.SIGTERM, terminate)
        loop.add_signal_handler(signal.SIGINT, terminate)


def is_behind() -> bool:
    """Whether the terminal has yet to take the last frame, as over a slow link."""
    return sys.platform != "win32" and not select.select([], [2], [], 0)[1]


def crash_report(error: BaseException) -> str:
    """Where it happened, without the message or any variable: either could hold transcript text."""
    places = "".join(traceback.format_tb(error.__traceback__))
    return f"sessionview stopped on a fault of its own. Your history is untouched.\n{places}{type(error).__name__}"
