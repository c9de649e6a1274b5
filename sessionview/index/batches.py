"""The order in which parts are read, so that a list shows at once and no worker finishes alone."""

from __future__ import annotations

import os
from typing import NamedTuple

from sessionview.sources.base import Part, Source

FIRST_BATCH = 1 << 20
LARGEST_BATCH = 24 << 20
FILE_OVERHEAD = 48 << 10
"""What opening and storing a part costs, in bytes parsed in the same time."""
FIRST_SCREEN = 12 << 20
"""How much is read for the list's sake alone."""
SLOW_PART = 4 << 20
GLIMPSE = 256 << 10


class Job(NamedTuple):
    source: Source
    part: Part
    known: bool
    """The index has an earlier state of it."""
    glimpse: bool = False
    """Read only its end, to list the session while another job reads all of it."""

    @property
    def weight(self) -> int:
        return FILE_OVERHEAD + (GLIMPSE if self.glimpse else self.part.size)


def batches_of(jobs: list[Job], hurry: bool) -> list[list[Job]]:
    """Newest first. With `hurry`, the first screen of sessions comes before all that is slow or adds no row."""
    jobs = sorted(jobs, key=lambda job: (job.source.prompts_only, -job.part.modified))
    leading = _first_screen(jobs) if hurry else []
    taken = {job.part.path for job in leading if not job.glimpse}
    rest = [job for job in jobs if job.part.path not in taken]
    giant = max(sum(job.weight for job in rest) / 20, LARGEST_BATCH)
    giants = [[job] for job in rest if job.weight > giant]
    return _grouped(leading) + giants + _grouped([job for job in rest if job.weight <= giant])


def _first_screen(jobs: list[Job]) -> list[Job]:
    """Before parsing, all that tells a subagent's part is that it lies deeper than its source's others."""
    depths: dict[Source, int] = {}
    for job in jobs:
        depth = job.part.path.count(os.sep)
        depths[job.source] = min(depth, depths.get(job.source, depth))
    chosen = []
    room = FIRST_SCREEN
    for job in jobs:
        if room <= 0 or job.source.prompts_only:
            break
        if job.known or job.part.path.count(os.sep) > depths[job.source]:
            continue
        is_slow = job.part.size > SLOW_PART
        if job.source.seekable or not is_slow:
            chosen.append(job._replace(glimpse=is_slow))
            room -= chosen[-1].weight
    return chosen


def _grouped(jobs: list[Job]) -> list[list[Job]]:
    """Batches start small and end small."""
    batches: list[list[Job]] = []
    left = sum(job.weight for job in jobs)
    room = 0
    for job in jobs:
        if room <= 0:
            room = min(FIRST_BATCH * 2 ** len(batches), LARGEST_BATCH, FIRST_BATCH + left // 4)
            batches.append([])
        batches[-1].append(job)
        room -= job.weight
        left -= job.weight
    return batches
