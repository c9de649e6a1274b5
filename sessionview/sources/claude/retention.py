"""How long Claude Code keeps a session.

Whichever client sweeps applies its own merged `cleanupPeriodDays` to every project. Managed settings override all
others, and a project's local settings override its shared ones.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from sessionview.sources.fields import count, sidecar

DEFAULT_DAYS = 30
MANAGED = Path("/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code")


def shortest_period(root: Path, directories: Iterable[str]) -> int | None:
    """In days, for a config folder whose clients are started in these directories. A period of 0 is no period."""
    managed = _period(MANAGED / "managed-settings.json", *sorted(MANAGED.glob("managed-settings.d/*.json")))
    if managed:
        return managed
    own = _period(root / "settings.json")
    periods = [DEFAULT_DAYS if own is None else own]
    for directory in filter(os.path.isabs, directories):
        periods.append(_period(f"{directory}/.claude/settings.json", f"{directory}/.claude/settings.local.json") or 0)
    return min(filter(None, periods), default=None)


def _period(*files: str | Path) -> int | None:
    """What the last of these files that gives a period says."""
    for file in reversed(files):
        days = sidecar(file).get("cleanupPeriodDays") if os.path.isfile(file) else None
        if isinstance(days, int | float):
            return count(days)
    return None
