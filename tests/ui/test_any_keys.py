"""The app without a terminal, so that it can take hundreds of keys."""

import asyncio
import random
from contextlib import closing

import pytest
from textual.events import Key
from textual.keys import _character_to_key

from sessionview.history import History
from sessionview.text import clean
from sessionview.ui import keys
from sessionview.ui.app import Viewer
from tests.conftest import indexed

LEAVING = {"q", "ctrl+c", "ctrl+z", "ctrl+p", "D", "E"}
KEYS = sorted({name for key in keys.BY_ACTION.values() for name in key.keys.split()} - LEAVING)
SIZES = [(80, 24), (160, 45), (40, 10), (120, 16), (12, 4)]


async def press(app, *names):
    for name in names:
        await app.on_event(Key(_character_to_key(name), name) if len(name) == 1 else Key(name, None))
    await app.input.emptied()


def screen_lines(app):
    return [strip.text for strip in app.screen._compositor.render_strips()]


@pytest.mark.parametrize("seed", range(3))
def test_no_run_of_keys_breaks_the_screen(seed):
    async def walk(app, rng):
        async with app.run_test(size=SIZES[seed]) as pilot:
            for step in range(1, 60):
                await press(app, *rng.choices(KEYS + ["escape"] * 12 + ["j", "enter"] * 3, k=rng.randint(1, 8)))
                assert all(clean(line) == line for line in screen_lines(app))
                assert app.focused or app.screen is not app.main
                if not step % 12:
                    await pilot.resize_terminal(*rng.choice(SIZES))

    with closing(History.demo()) as history:
        app = history.with_fresh_index(lambda: Viewer(history))
        asyncio.run(walk(app, random.Random(seed)))
    assert not app.crash


@pytest.mark.parametrize("folder", ["public", "claude-code/1.0.128", "claude-code/2.0.77", "claude-code/2.1.358"])
def test_every_recorded_session_scrolls_to_both_ends_with_all_folds_open(samples, folder):
    async def read(app):
        async with app.run_test(size=(80, 45)):
            for session in history.sessions.values():
                app.main.browser.go_to(session, "reader")
                page = app.main.page
                await page.loaded.wait()
                document = page.document
                document.toggle_all("tool")
                document.toggle_all("thinking")
                document.go_start()
                while not document.shows_end:
                    assert page.view.rows(page.view.size)
                    document.move(document.height)
                assert document.visible()[-1].item == len(document) - 1
                seen.add(page.session.key)

    history, seen = indexed(samples / folder), set()
    asyncio.run(read(Viewer(history)))
    assert seen == history.sessions.keys() != set()
