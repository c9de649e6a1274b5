"""Taking things out of the viewer: the clipboard, exports and the editor."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sessionview.model import Problem

if TYPE_CHECKING:
    from sessionview.ui.screens.main import MainScreen


def copy(screen: MainScreen) -> None:
    raise Problem("not built yet")


def export(screen: MainScreen) -> None:
    raise Problem("not built yet")


def edit(screen: MainScreen) -> None:
    raise Problem("not built yet")
