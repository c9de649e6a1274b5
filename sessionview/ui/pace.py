"""Long work on the event loop, cut into slices so that keys are served in between."""

from __future__ import annotations

import asyncio
import time

SLICE_SECONDS = 0.003
LULL_SECONDS = 0.03
TURNS_BETWEEN_SLICES = 16
"""A key takes dozens of turns of the loop to reach the screen, and an idle turn takes microseconds."""


class Pace:
    latest_slice = 0.0
    """When any paced work last gave way."""

    def __init__(self) -> None:
        self._since = time.perf_counter()

    async def breathe(self) -> None:
        if time.perf_counter() - self._since > SLICE_SECONDS:
            for _ in range(TURNS_BETWEEN_SLICES):
                await asyncio.sleep(0)
            self._since = Pace.latest_slice = time.perf_counter()


async def after_paced_work(patience: float) -> None:
    """Return once no paced work is going on, or after `patience` seconds."""
    deadline = time.perf_counter() + patience
    while time.perf_counter() < min(Pace.latest_slice + LULL_SECONDS, deadline):
        await asyncio.sleep(LULL_SECONDS)
