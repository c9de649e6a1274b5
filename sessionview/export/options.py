"""What an export is to hold, and in which format."""

from __future__ import annotations

from typing import Literal, NamedTuple

from sessionview.transcript import Thread

Format = Literal["text", "markdown", "html", "json", "patch"]

SUFFIXES: dict[Format, str] = {"text": ".txt", "markdown": ".md", "html": ".html", "json": ".json", "patch": ".patch"}
FORMATS: dict[str, Format] = {suffix: name for name, suffix in SUFFIXES.items()}
FORMATS |= {".htm": "html", ".markdown": "markdown", ".diff": "patch"}
EXACT_FORMATS = ("json", "patch")
"""Programs read these, so nothing in them is masked."""


class Options(NamedTuple):
    format: Format
    tools: bool = True
    """Tool calls, and what commands printed."""
    thinking: bool = True
    mask: bool = True
    rewound: bool = False
    turns: str = ""
    """Such as `4-6` or `1,-1`. All of them if empty."""
    around: str = ""
    """A block's id, to have only that block and its neighbours."""
    subagent: Thread | None = None
    """To have only this thread."""
    cut: bool = True
    """Whether long texts `around` a block are cut."""
