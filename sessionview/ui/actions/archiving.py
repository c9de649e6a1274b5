"""Turning the archive on and off, and taking a session out of it."""

from __future__ import annotations

import asyncio
import time
from functools import partial
from typing import TYPE_CHECKING

from sessionview import archive
from sessionview.history import archive_folder
from sessionview.model import DAY, Problem
from sessionview.render import words
from sessionview.ui.captions import WARNING_DAYS
from sessionview.ui.input_queue import BEFORE_NEXT_KEY

if TYPE_CHECKING:
    from sessionview.ui.screens.main import MainScreen

SHORT_RETENTION_DAYS = 90


def offer(screen: MainScreen) -> None:
    """Once ever."""
    history = screen.viewer.history
    if history.primary.origin == "flag" or archive.is_on(history) or history.store.recall("archive-offered"):
        return
    days = archive.retention_days(history)
    if not days:
        return
    sessions = history.sessions.values()
    own = [session for session in sessions if session.source == history.primary.key and not session.exempt]
    oldest_days = max(((time.time() - session.modified) / DAY for session in own), default=0)
    if own and (days <= SHORT_RETENTION_DAYS or oldest_days > days - WARNING_DAYS):
        warning = (f"Claude Code deletes sessions after {days} days. ", "warn")
        ways = [("A", "bold accent"), (" keeps copies · ", ""), ("esc", "bold accent"), (" not now", "")]
        screen.banner.update([warning, *ways])
        screen.banner.display = True
        history.store.remember("archive-offered", "yes")


def toggle(screen: MainScreen) -> None:
    from sessionview.ui.screens.question import Choice, Question

    viewer = screen.viewer
    if not viewer.history.archives:
        raise Problem("the archive keeps the sessions of a config folder, not the demo or a loose file")
    screen.banner.display = False
    place = words.short_path(str(archive_folder()))
    if archive.is_on(viewer.history):
        text = f"The archive is on. What is in {place} stays there if you turn it off."
        off = Choice("y", "turn it off", partial(archive.turn_off, viewer.history))
        viewer.push_screen(Question("Archive", [text], [off]))
    else:
        archive.turn_on(viewer.history)
        viewer.monitor.start()
        viewer.say(f"The archive is on. Sessions are copied to {place}")


def remove(screen: MainScreen) -> None:
    from sessionview.ui.screens.question import Choice, Question

    viewer = screen.viewer
    session = screen.session
    if not archive.holds(viewer.history, session):
        raise Problem("the archive does not hold this session")

    async def take_out() -> None:
        await asyncio.to_thread(archive.remove, viewer.history, session)
        viewer.say("Removed from the archive")

    async def ask() -> None:
        loss = await asyncio.to_thread(archive.only_here, viewer.history, session)
        fate = f"{loss} Removing cannot be undone." if loss else "The original stays."
        choice = Choice("y", "remove", partial(viewer.finish_before_leaving, take_out), destroys=True)
        viewer.push_screen(Question("Remove from the archive?", [session.title, fate], [choice]))

    viewer.start(ask, BEFORE_NEXT_KEY)
