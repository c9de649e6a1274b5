"""Long work on the event loop, cut into slices so that keys are served in between."""

from __future__ import annotations

import asyncio
import time

SLICE_SECONDS = 0.002
PAUSE_SECONDS = 0.0001
"""A key takes dozens of turns of the loop to reach the screen. A timer, however short, lets many of them pass."""


class Pace:
    def __init__(self) -> None:
        self._since = time.perf_counter()

    async def breathe(self) -> None:
        if time.perf_counter() - self._since > SLICE_SECONDS:
            await asyncio.sleep(PAUSE_SECONDS)
            self._since = time.perf_counter()
