"""Whether the viewer archives in the background. The settings file has the last word."""

from __future__ import annotations

from sessionview.config import settings_file
from sessionview.history import History
from sessionview.model import Problem


def is_on(history: History) -> bool:
    if history.settings.archive is not None:
        return history.settings.archive
    return history.store.recall("archive") == "on"


def turn_on(history: History) -> None:
    if history.settings.archive is False:
        raise Problem(f"{settings_file()} says archive = false; change it there")
    history.store.remember("archive", "on")


def turn_off(history: History) -> None:
    """What the archive holds stays."""
    if history.settings.archive is True:
        raise Problem(f"{settings_file()} says archive = true; change it there")
    history.store.remember("archive", "off")
