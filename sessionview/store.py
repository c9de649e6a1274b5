"""Stars and remembered choices. Each is a file of its own, so two viewers never undo each other's changes."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from sessionview.config import make_private
from sessionview.model import Problem


@dataclass(frozen=True)
class Store:
    folder: Path

    def stars(self) -> set[str]:
        try:
            return {unquote(name) for name in os.listdir(self.folder / "stars")}
        except OSError:
            return set()

    def star(self, session_key: str, starred: bool) -> None:
        self._write("stars", quote(session_key, safe=""), "" if starred else None)

    def recall(self, name: str) -> str:
        try:
            return (self.folder / "choices" / name).read_text("utf-8", "replace").strip()
        except OSError:
            return ""

    def remember(self, name: str, value: str) -> None:
        self._write("choices", name, value)

    def _write(self, kind: str, name: str, value: str | None) -> None:
        try:
            path = make_private(self.folder / kind) / name
            if value is None:
                path.unlink(missing_ok=True)
                return
            draft = self.folder / f".draft-{os.getpid()}"
            draft.touch(0o600)
            draft.write_text(value, "utf-8")
            draft.replace(path)
        except OSError as error:
            raise Problem(f"cannot write to {self.folder}: {error.strerror}") from None
