"""A store that is found through one environment variable and resumed by id, and helpers for scanning one."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from sessionview.model import Problem, Session
from sessionview.sources.base import Part, Source, file_part


class AgentSource(Source):
    name: ClassVar[str]
    home: ClassVar[str]
    variable: ClassVar[str] = ""
    """Replaces `home`. A resumed agent inherits it."""
    resume: ClassVar[str]
    """The arguments, with `{}` for the session's id."""
    fork: ClassVar[str] = ""

    @classmethod
    def discover(cls) -> Sequence[Source]:
        configured = os.environ.get(cls.variable)
        if configured:
            return [cls(expanded(configured), "configured")]
        return [cls(expanded(cls.home))]

    @property
    def folder(self) -> Path:
        return self.root / "sessions"

    def resume_arguments(self, session: Session, fork: bool) -> list[str]:
        if fork and not self.fork:
            raise Problem(f"{self.name} cannot fork from the command line; resume it and type /fork")
        if not self.is_id(session.id):
            raise Problem(f"this session's id is not one that {self.name} gives")
        template = self.fork if fork else self.resume
        return [word.format(session.id) for word in template.split()]


def expanded(path: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))


def folders(parent: str | Path, depth: int = 1) -> list[str]:
    """The visible folders exactly `depth` levels down. What cannot be listed is passed over."""
    try:
        with os.scandir(parent) as listing:
            found = [entry.path for entry in listing if entry.name[0] != "." and entry.is_dir()]
    except OSError:
        return []
    return found if depth == 1 else [inner for folder in found for inner in folders(folder, depth - 1)]


def stamp_of(path: str) -> str:
    """Empty for a file that is not there."""
    try:
        return file_part(path).stamp
    except OSError:
        return ""


def stamped(path: str, extra: object) -> list[Part]:
    """The file's part, if it is there, with a stamp that also covers what is kept about it elsewhere."""
    try:
        part = file_part(path)
    except OSError:
        return []
    return [Part(path, part.size, part.modified, f"{part.stamp} {extra!a}")]
