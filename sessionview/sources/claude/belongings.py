"""What Claude Code keeps of a session outside `projects/`, and deletes with it."""

from __future__ import annotations

import os
import re
from pathlib import Path

CHECKPOINTS = "file-history"
TASKS = "tasks"
PLANS = "plans"
"""Folders of the config folder. The first two have a folder for each session, while a plan is named in its records."""

_PLAN_NAME = re.compile(rb'"(?:slug|planFilePath)": ?"([^"]{1,1024})"')


def plans_of(config: Path, transcript: str) -> list[str]:
    """The names of the plan files that a session and its subagents wrote."""
    try:
        plans = os.listdir(config / PLANS)
        if not plans:
            return []
        with open(transcript, "rb") as file:
            named = {found for line in file for found in _PLAN_NAME.findall(line)}
    except OSError:
        return []
    stems = {re.split(r"[/\\]", os.fsdecode(name))[-1].removesuffix(".md") for name in named} - {""}
    return [name for name in plans if name.removesuffix(".md") in stems or name.rpartition("-agent-")[0] in stems]
