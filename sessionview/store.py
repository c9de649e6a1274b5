"""What the user said of sessions, and remembered choices.

Each star, name and choice is a file of its own, so two viewers never undo each other's changes.
"""

from __future__ import annotations

import os
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

import orjson

from sessionview.config import make_private
from sessionview.files import replacing
from sessionview.model import Problem, Session
from sessionview.sources.fields import sidecar, string

COARSEST_CLOCK = 2
"""Seconds within which a file system may give two changes the same time."""


class Name(NamedTuple):
    text: str
    replaces: str
    """What the user had last called the session in its agent. If that changes, the agent's title is the later one."""


class Marks(NamedTuple):
    """All that changes how sessions are listed."""

    names: dict[str, Name]
    hidden: set[str]
    worktrees: dict[str, str]
    """The repository of each worktree that git has been seen to link. It outlasts the worktree and the index."""

    def applied_to(self, session: Session) -> Session:
        name = self.names.get(session.key)
        if name and session.renamed in ("", name.replaces):
            session = session._replace(title=name.text, titled=True, named=True)
        if session.key in self.hidden:
            session = session._replace(hidden=True)
        return session


@dataclass(frozen=True)
class Store:
    folder: Path

    def stars(self) -> set[str]:
        return self._keys("stars")

    def star(self, session_key: str, starred: bool) -> None:
        self._write("stars", session_key, b"" if starred else None)

    def hide(self, session_key: str, hidden: bool) -> None:
        self._write("hidden", session_key, b"" if hidden else None)

    def name(self, session_key: str, name: Name | None) -> None:
        self._write("names", session_key, orjson.dumps(name._asdict()) if name else None)

    def marks(self) -> Marks:
        names = {}
        for key in self._keys("names"):
            stored = sidecar(self._path("names", key))
            if text := string(stored.get("text")):
                names[key] = Name(text, string(stored.get("replaces")))
        return Marks(names, self._keys("hidden"), self._worktrees())

    def marks_version(self) -> object:
        """Quick to get, and unequal to an earlier one if the marks may have changed since."""
        folders = [self.folder / kind for kind in ("names", "hidden", "projects")]
        times = [folder.stat().st_mtime for folder in folders if os.path.isdir(folder)]
        if any(abs(time.time() - modified) < COARSEST_CLOCK for modified in times):
            return object()
        return times

    def link_worktrees(self, checkouts: Mapping[str, str]) -> None:
        """Take in the repository of each checkout. One that is its own repository is no worktree any more."""
        known = self._worktrees()
        now = {path: repository for path, repository in {**known, **checkouts}.items() if path != repository}
        if now != known:
            self._write("projects", "worktrees.json", orjson.dumps(now, option=orjson.OPT_INDENT_2))

    def recall(self, name: str) -> str:
        try:
            return self._path("choices", name).read_text("utf-8", "replace").strip()
        except OSError:
            return ""

    def remember(self, name: str, value: str) -> None:
        self._write("choices", name, value.encode(errors="replace"))

    def _worktrees(self) -> dict[str, str]:
        stored = sidecar(self._path("projects", "worktrees.json"))
        return {path: repository for path, repository in stored.items() if string(repository)}

    def _keys(self, kind: str) -> set[str]:
        try:
            return {unquote(name) for name in os.listdir(self.folder / kind) if not name.startswith(".")}
        except OSError:
            return set()

    def _path(self, kind: str, key: str) -> Path:
        return self.folder / kind / quote(key, safe="")

    def _write(self, kind: str, key: str, value: bytes | None) -> None:
        """None removes the file."""
        path = self._path(kind, key)
        try:
            make_private(path.parent)
            if value is None:
                path.unlink(missing_ok=True)
                return
            with replacing(path) as file:
                file.write(value)
        except OSError as error:
            raise Problem(f"cannot write to {self.folder}: {error.strerror}") from None
