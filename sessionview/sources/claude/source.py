"""Where Claude Code keeps its sessions, which of them are running, and how to resume one."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sessionview.model import Block, Session, Span
from sessionview.model.status import Registration
from sessionview.sources.base import Origin, Part, Reader, Source, file_part, find_files, same_place
from sessionview.sources.claude.parser import ClaudeParser
from sessionview.sources.claude.register import read_register
from sessionview.sources.claude.retention import shortest_period
from sessionview.sources.lines import LineReader, feed_line

WORKTREES = "/.claude/worktrees/"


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
            if same_place(path, known.root) or same_place(path, known.folder):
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

    def parts_at(self, changed: Set[str]) -> Iterable[Part] | None:
        paths = self.paths_inside(changed)
        if self.origin == "file" or not all(map(os.path.isfile, paths)):
            return None
        try:
            return [file_part(path) for path in paths if path.endswith(".jsonl")]
        except OSError:
            return None

    def open(self, path: str) -> Reader:
        return self.tail(path, 0)

    def tail(self, path: str, start: int) -> Reader:
        return LineReader(path, partial(self._parser, path), start)

    def open_for_replay(self, path: str, name: str = "") -> Reader:
        from sessionview.sources.claude.checkpoints import ReplayParser

        return LineReader(path, partial(ReplayParser, path, path == str(self.root), name))

    def _parser(self, path: str) -> ClaudeParser:
        return ClaudeParser(path, alone=path == str(self.root))

    def fetch(self, path: str, wanted: Mapping[str, Sequence[Span]]) -> list[Block]:
        parser = self._parser(path)
        spans = sorted({span for spans in wanted.values() for span in spans})
        for span, line in zip(spans, self.records(path, spans), strict=True):
            feed_line(parser, line, span)
        parser.show_stray_results()
        return [block for block in parser.take(caught_up=False).blocks if block.id in wanted]

    @property
    def register_folder(self) -> Path | None:
        return None if self.bare or self.origin == "archive" else self.root / "sessions"

    def register(self) -> Mapping[str, Registration] | None:
        if self.origin == "archive":
            return {}
        folder = self.register_folder
        return read_register(folder) if folder and folder.is_dir() else None

    def resume_directory(self, session: Session) -> str:
        worktree = _worktree_left(session)
        if _worktree_name(worktree):
            return worktree.rpartition(WORKTREES)[0]
        return worktree or session.cwd

    def resume_arguments(self, session: Session, fork: bool) -> list[str]:
        arguments = ["--resume", session.id]
        if name := _worktree_name(_worktree_left(session)):
            arguments = ["--worktree", name, *arguments]
        if fork:
            arguments.append("--fork-session")
        return arguments

    def resume_environment(self) -> dict[str, str]:
        if self.origin == "default":
            return {"CLAUDE_CONFIG_DIR": ""} if os.environ.get("CLAUDE_CONFIG_DIR") else {}
        return {} if self.bare or self.origin == "archive" else {"CLAUDE_CONFIG_DIR": str(self.root)}

    def retention_days(self) -> int | None:
        return self.shortest_retention(())

    def shortest_retention(self, directories: Iterable[str]) -> int | None:
        if self.bare or self.origin in ("archive", "demo"):
            return None
        return shortest_period(self.root, directories)


def _worktree_left(session: Session) -> str:
    """The session's worktree, if that still exists and a plain resume would run outside it."""
    worktree = session.worktree
    if not os.path.isabs(worktree) or not os.path.isdir(worktree) or Path(session.cwd).is_relative_to(worktree):
        return ""
    return worktree


def _worktree_name(worktree: str) -> str:
    """What `--worktree` takes to go back in. Empty for one that lies where Claude Code would not look."""
    _, inside, name = worktree.rpartition(WORKTREES)
    return name if inside and re.fullmatch(r"\w[\w.+/-]*", name) else ""


def _is_config_folder(path: Path) -> bool:
    return any((path / name).exists() for name in ("history.jsonl", "settings.json", "sessions", ".claude.json"))
