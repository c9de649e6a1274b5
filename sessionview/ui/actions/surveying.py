"""The overview, the details and the usage dashboard."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sessionview.model import Problem

if TYPE_CHECKING:
    from sessionview.ui.screens.main import MainScreen


def overview(screen: MainScreen) -> None:
    raise Problem("not built yet")


def details(screen: MainScreen) -> None:
    raise Problem("not built yet")


def usage(screen: MainScreen) -> None:
    raise Problem("not built yet")
