"""Antigravity's conversations as parts."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from sessionview.sources.agent import AgentSource, folders, stamp_of, stamped
from sessionview.sources.antigravity.parser import FULL, SHORT, AntigravityParser
from sessionview.sources.antigravity.summaries import summaries, summary_of
from sessionview.sources.base import Part, Reader
from sessionview.sources.lines import LineReader


class AntigravitySource(AgentSource):
    agent = "antigravity"
    command = "agy"
    name = "Antigravity"
    home = "~/.gemini/antigravity-cli"
    resume = "--conversation {}"

    @property
    def folder(self) -> Path:
        return self.root / "brain"

    def scan(self) -> Iterator[Part]:
        known = summaries(self.root)
        for home in folders(self.folder):
            summary = tuple(summary_of(known, os.path.basename(home)))
            full = stamped(f"{home}/.system_generated/logs/{FULL}", summary)
            short = stamped(f"{home}/.system_generated/logs/{SHORT}", summary)
            # The full transcript is the better one, unless a checkpoint has rewritten it without its early steps.
            if full and short and short[0].size > 2 * full[0].size:
                yield from short
            else:
                yield from full or short

    def is_gone(self, path: str) -> bool:
        """A transcript that is there but was left out gave way to the other."""
        return super().is_gone(path) or bool(stamp_of(path))

    def open(self, path: str) -> Reader:
        return LineReader(path, partial(AntigravityParser, path))
