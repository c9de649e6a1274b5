"""What a session did to files: its changes, a file as it stood, blame and history.

Each action imports its own page or dialog, so that the first press of one does not wait for the others'.
"""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sessionview.model import Problem
from sessionview.render import words
from sessionview.ui.input_queue import BEFORE_NEXT_KEY
from sessionview.ui.pages.changes import ChangesPage
from sessionview.ui.pages.edits import EditsPage
from sessionview.ui.pages.page import Page, Target

if TYPE_CHECKING:
    from sessionview.changes.versions import Version
    from sessionview.ui.screens.main import MainScreen

PATIENCE_SECONDS = 0.6


def changes(screen: MainScreen) -> None:
    if isinstance(screen.page, EditsPage):
        screen.navigator.close_page()
    else:
        screen.toggle_page(ChangesPage, lambda: _awaited(screen, ChangesPage(screen.session)))


def blame(screen: MainScreen) -> None:
    from sessionview.changes.locating import on_disk
    from sessionview.ui.pages.blame import BlamePage

    def open_page(target: Target, path: str) -> None:
        file = on_disk(path, target.session)
        if file is None:
            raise Problem(f"{words.short_path(path)} is not on disk; w saves it as it stood")
        page = BlamePage(target.session, file, target.block.id if target.block else "")
        screen.navigator.open(_awaited(screen, page))

    if isinstance(screen.page, BlamePage):
        screen.navigator.close_page()
    else:
        _with_file(screen, open_page)


def file_history(screen: MainScreen) -> None:
    from sessionview.changes.locating import name_in_project
    from sessionview.ui.pages.blame import BlamePage

    def search(_: Target, path: str) -> None:
        short = words.short_path(path)
        spelling = short if os.path.expanduser(short) == path else path
        if isinstance(screen.page, BlamePage):
            spelling = name_in_project(screen.viewer.history, Path(path).resolve())
        screen.action_search(f'file:"{spelling}"' if " " in spelling else f"file:{spelling}")

    _with_file(screen, search)


def save_file(screen: MainScreen) -> None:
    from sessionview.changes.versions import version_at
    from sessionview.export.files import save
    from sessionview.ui.screens.save_as import SaveAs

    async def offer(target: Target, path: str) -> None:
        if target.block is None:
            raise Problem("no recorded edit wrote these lines")
        version = await asyncio.to_thread(version_at, screen.viewer.history, target.session, target.block.id, path)
        title = f"Save the file as it stood at {words.clock(version.time)}"
        await screen.app.push_screen(SaveAs(_proposal(version), partial(write, version), title))

    def write(version: Version, path: Path, overwrite: bool) -> None:
        save(path, version.data, overwrite)
        screen.viewer.say(f"Saved {words.short_path(str(path))}")

    _with_file(screen, lambda target, path: screen.start(partial(offer, target, path), BEFORE_NEXT_KEY))


def _awaited(screen: MainScreen, page: Page) -> Page:
    """Keys that were typed ahead act on what the page shows, unless it is slow to load."""

    async def wait() -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(page.loaded.wait(), PATIENCE_SECONDS)

    screen.start(wait, BEFORE_NEXT_KEY)
    return page


def _proposal(version: Version) -> Path:
    """The file's own place if that is free, or else one among the exports."""
    from sessionview.export.files import proposed_path

    own = Path(version.path)
    if own.is_absolute() and os.path.isdir(own.parent) and not os.path.lexists(own):
        return own
    return proposed_path(version.session, own.suffix or "txt").with_name(own.name)


def _with_file(screen: MainScreen, act: Callable[[Target, str], object]) -> None:
    """Act on the file under the cursor. Of a call that changed several, ask which."""
    from sessionview.ui.screens.picker import Option, Picker

    target = screen.page.target
    paths = [target.path] if target.path else _files_of(target)
    if not paths:
        raise Problem("put the cursor on an edit, a read or a file in the changes")
    if len(paths) == 1:
        act(target, paths[0])
        return

    def chosen(path: str | None) -> None:
        if path:
            screen.viewer.attempt(lambda: act(target, path))

    options = [Option(words.short_path(path, target.session.cwd), path) for path in paths]
    screen.app.push_screen(Picker("Which file?", options), chosen)


def _files_of(target: Target) -> list[str]:
    block = target.block
    if block is None or block.call is None:
        return []
    if block.call.diffs:
        return [path for path in dict.fromkeys(diff.path for diff in block.call.diffs) if path]
    return [block.text] if block.call.action == "read" and block.text else []
