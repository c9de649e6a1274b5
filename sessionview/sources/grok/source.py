"""Grok's sessions as parts, its register of running ones, and its clean-up."""

from __future__ import annotations

import tomllib
from collections.abc import Iterator, Mapping
from functools import partial

import orjson

from sessionview.model.status import Registration
from sessionview.sources.agent import AgentSource, folders, stamp_of, stamped
from sessionview.sources.base import Part, Reader
from sessionview.sources.fields import count, mapping, mappings, string
from sessionview.sources.grok.parser import GrokParser
from sessionview.sources.lines import LineReader
from sessionview.sources.pids import is_alive

RETENTION_DAYS = 30


class GrokSource(AgentSource):
    agent = "grok"
    command = "grok"
    name = "Grok Build"
    home = "~/.grok"
    variable = "GROK_HOME"
    resume = "--resume {}"
    fork = "--resume {} --fork-session"
    itemises_usage = False

    def scan(self) -> Iterator[Part]:
        for session in folders(self.folder, 2):
            yield from stamped(f"{session}/updates.jsonl", stamp_of(f"{session}/summary.json"))

    def open(self, path: str) -> Reader:
        return LineReader(path, partial(GrokParser, path))

    def register(self) -> Mapping[str, Registration] | None:
        """A crash leaves its entry behind, so only live processes count."""
        try:
            entries = mappings(orjson.loads((self.root / "active_sessions.json").read_bytes()))
        except (OSError, orjson.JSONDecodeError):
            return None
        return {
            string(entry.get("session_id")): Registration(pid=count(entry.get("pid")))
            for entry in entries
            if is_alive(count(entry.get("pid")))
        }

    def retention_days(self) -> int:
        """Grok takes only a positive whole number for its setting."""
        try:
            settings = tomllib.loads((self.root / "config.toml").read_text("utf-8"))
        except (OSError, ValueError):
            return RETENTION_DAYS
        days = mapping(settings.get("storage")).get("cleanup_ttl_days")
        return days if type(days) is int and days > 0 else RETENTION_DAYS
