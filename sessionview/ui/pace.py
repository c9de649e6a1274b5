"""Long work on the event loop, cut into slices so that keys are served in between."""

from __future__ import annotations

import asyncio
import time

SLICE_SECONDS = 0.003
TURNS_BETWEEN_SLICES = 16
"""A key takes dozens of turns of the loop to reach the screen, and an idle turn takes microseconds."""


class Pace:
    def __init__(self) -> None:
        self._since = time.perf_counter()

    async def breathe(self) -> None:
        if time.perf_counter() - self._since > SLICE_SECONDS:
            for _ in range(TURNS_BETWEEN_SLICES):
                await asyncio.sleep(0)
            self._since = time.perf_counter()
