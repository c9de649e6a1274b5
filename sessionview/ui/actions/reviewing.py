"""What a session did to files: its changes, a file as it stood, blame and history."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sessionview.model import Problem

if TYPE_CHECKING:
    from sessionview.ui.screens.main import MainScreen


def changes(screen: MainScreen) -> None:
    raise Problem("not built yet")


def blame(screen: MainScreen) -> None:
    raise Problem("not built yet")


def file_history(screen: MainScreen) -> None:
    raise Problem("not built yet")


def save_file(screen: MainScreen) -> None:
    raise Problem("not built yet")
