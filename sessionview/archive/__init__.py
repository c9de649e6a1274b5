"""Copies of sessions that outlive the agent's clean-up: making, removing and restoring them.

`sources/archived/` reads them, and describes their layout.
"""

from __future__ import annotations

from sessionview.archive.copying import Progress, before_leaving, copy_all, copy_gradually
from sessionview.archive.countdown import days_left, retention_days
from sessionview.archive.holdings import check_can_hold, holds
from sessionview.archive.removing import only_here, remove
from sessionview.archive.restoring import restore
from sessionview.archive.switch import is_on, turn_off, turn_on

__all__ = [
    "Progress",
    "before_leaving",
    "check_can_hold",
    "copy_all",
    "copy_gradually",
    "days_left",
    "holds",
    "is_on",
    "only_here",
    "remove",
    "restore",
    "retention_days",
    "turn_off",
    "turn_on",
]
