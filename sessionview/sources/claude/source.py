"""Where Claude Code keeps its sessions, which of them are running, and how to resume one."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sessionview.model import Block, Session, Span
from sessionview.model.status import Registration
from sessionview.sources.base import Origin, Part, Reader, Source, file_part, find_files
from sessionview.sources.claude.parser import ClaudeParser
from sessionview.sources.claude.register import read_register
from sessionview.sources.fields import count, sidecar
from sessionview.sources.lines import LineReader, feed_line

DEFAULT_RETENTION_DAYS = 30


def default_root() -> Path:
    return Path.home() / ".claude"


@dataclass(frozen=True)
class ClaudeSource(Source):
    bare: bool = False
    """The root is a copy of `projects/` or a single file, with no config folder around it."""

    agent = "claude"
    command = "claude"
    seekable = True

    @classmethod
    def discover(cls) -> Sequence[Source]:
        if configured := os.environ.get("CLAUDE_CONFIG_DIR"):
            return [cls(Path(os.path.expanduser(configured)).absolute(), "configured")]
        return [cls(default_root())]

    @classmethod
    def at(cls, path: Path, origin: Origin) -> ClaudeSource:
        """The source for a config folder, its `projects/`, a copy of that, or one file."""
        path = Path(os.path.abspath(path))
        for known in (*cls.discover(), cls(default_root())):
            if path.resolve() in (known.root.resolve(), known.folder.resolve()):
                return cls(known.root, known.origin)
        if (path / "projects").is_dir() or _is_config_folder(path) or not path.exists():
            return cls(path, origin)
        if path.name == "projects" and _is_config_folder(path.parent):
            return cls(path.parent, origin)
        return cls(path, origin, bare=True)

    @property
    def folder(self) -> Path:
        return self.root if self.bare else self.root / "projects"

    def scan(self) -> Iterable[Part]:
        if self.origin == "file":
            beside = (part for part in find_files(self.root.parent, ".jsonl", 0) if f"{os.sep}agent-" in part.path)
            below = find_files(str(self.root).removesuffix(".jsonl") + os.sep + "subagents", ".jsonl", 3)
            return {file_part(str(self.root)), *below, *(beside if self.is_id(self.root.stem) else ())}
        with suppress(FileNotFoundError):
            os.scandir(self.folder).close()
        return find_files(self.folder, ".jsonl", 6)

    def open(self, path: str) -> Reader:
        return self.tail(path, 0)

    def tail(self, path: str, start: int) -> Reader:
        return LineReader(path, partial(self._parser, path), start)

    def _parser(self, path: str) -> ClaudeParser:
        return ClaudeParser(path, alone=path == str(self.root))

    def fetch(self, path: str, wanted: Mapping[str, Sequence[Span]]) -> list[Block]:
        parser = self._parser(path)
        spans = sorted({span for spans in wanted.values() for span in spans})
        for span, line in zip(spans, self.records(path, spans), strict=True):
            feed_line(parser, line, span)
        return [block for block in parser.take(caught_up=False).blocks if block.id in wanted]

    @property
    def register_folder(self) -> Path | None:
        return None if self.bare or self.origin == "archive" else self.root / "sessions"

    def register(self) -> Mapping[str, Registration] | None:
        if self.origin == "archive":
            return {}
        folder = self.register_folder
        return read_register(folder) if folder and folder.is_dir() else None

    def resume_arguments(self, session: Session, fork: bool) -> list[str]:
        return ["--resume", session.id, *(["--fork-session"] if fork else [])]

    def resume_environment(self) -> dict[str, str]:
        if self.origin == "default":
            return {"CLAUDE_CONFIG_DIR": ""} if os.environ.get("CLAUDE_CONFIG_DIR") else {}
        return {} if self.bare or self.origin == "archive" else {"CLAUDE_CONFIG_DIR": str(self.root)}

    def retention_days(self) -> int | None:
        if self.bare or self.origin in ("archive", "demo"):
            return None
        return count(sidecar(self.root / "settings.json").get("cleanupPeriodDays", DEFAULT_RETENTION_DAYS)) or None

    def belongings(self, path: str) -> list[Path] | None:
        return [Path(part.path) for part in find_files(path.removesuffix(".jsonl"), "", 5)]


def _is_config_folder(path: Path) -> bool:
    return any((path / name).exists() for name in ("history.jsonl", "settings.json", "sessions", ".claude.json"))
