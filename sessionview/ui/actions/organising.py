"""Stars, names, hiding, and the order of the list."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sessionview.ui.screens.main import MainScreen


def star(screen: MainScreen) -> None:
    viewer = screen.viewer
    key = screen.session.key
    is_starred = key not in viewer.monitor.stars
    viewer.history.store.star(key, is_starred)
    viewer.monitor.load()
    viewer.say("Starred" if is_starred else "Star removed")


def name(screen: MainScreen) -> None:
    from sessionview.ui.screens.text_prompt import TextPrompt

    viewer = screen.viewer
    session = screen.session

    def give(text: str) -> None:
        viewer.history.rename(session, text.strip())
        viewer.monitor.load()

    remark = "An empty name restores the session's own title."
    viewer.push_screen(TextPrompt("Name this session", session.title, give, remark, select=True))


def hide(screen: MainScreen) -> None:
    viewer = screen.viewer
    session = screen.session
    viewer.history.hide(session, not session.hidden)
    viewer.monitor.load()
    if session.hidden:
        viewer.say("It is back in the lists and in search")
    else:
        viewer.say("Hidden. To undo, search for is:hidden and press X on it")


def toggle_automated(screen: MainScreen) -> None:
    viewer = screen.viewer
    viewer.monitor.hides_automated = not viewer.monitor.hides_automated
    screen.browser.reload()
    viewer.history.store.remember("automated", "hidden" if viewer.monitor.hides_automated else "shown")


def sort(screen: MainScreen, order: str) -> None:
    screen.browser.list.sessions.order = order
    screen.browser.reload()
    screen.viewer.history.store.remember("order", order)
