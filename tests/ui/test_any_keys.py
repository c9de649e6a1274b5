"""The app without a terminal, so that it can take thousands of keys."""

import asyncio
import random
from contextlib import closing

import pytest
from textual.events import Key

from sessionview.history import History
from sessionview.render.rows import cells, plain
from sessionview.text import clean
from sessionview.ui import keys
from sessionview.ui.app import Viewer
from tests.conftest import indexed

LEAVING = {"q", "ctrl+c", "ctrl+z", "ctrl+p", "D"}
KEYS = sorted({key for action in keys.ACTIONS.values() for key in action.keys.split()} - LEAVING)
SIZES = [(80, 24), (160, 45), (40, 10), (120, 16), (12, 4)]


async def press(app, key):
    await app.on_event(Key(key, key if len(key) == 1 else None))
    while app.painting:
        await asyncio.sleep(0)
    for canvas in app.canvases.values():
        assert all(cells(line) == canvas.place.width and clean(plain(line)) == plain(line) for line in canvas.lines)


@pytest.mark.parametrize("seed", range(3))
def test_no_run_of_keys_breaks_the_screen(seed):
    async def walk(app, rng):
        async with app.run_test(size=SIZES[seed]) as pilot:
            for step in range(1, 900):
                await press(app, rng.choice(KEYS + ["escape"] * 9 + ["j", "enter"] * 3))
                if not step % 150:
                    await pilot.resize_terminal(*rng.choice(SIZES))

    with closing(History.demo()) as history:
        asyncio.run(walk(app := history.with_fresh_index(lambda: Viewer(history)), random.Random(seed)))
    assert not app.crash


@pytest.mark.parametrize("folder", ["public", "claude-code/1.0.128", "claude-code/2.0.77", "claude-code/2.1.358"])
def test_every_recorded_session_scrolls_to_both_ends_with_all_folds_open(samples, folder):
    async def read(app):
        async with app.run_test(size=(80, 45)):
            for _ in app.stage.history.sessions:
                await press(app, "3")
                while not app.browser.reader.page.complete:
                    await asyncio.sleep(0)
                document = app.browser.reader.document
                for key in "xtg":
                    await press(app, key)
                assert document.cursor == 0
                while not document.shows_end:
                    await press(app, "pagedown")
                assert document.visible()[-1].item == len(document) - 1
                seen.add(app.browser.reader.page.session.key)
                for key in "2j":
                    await press(app, key)

    history, seen = indexed(samples / folder), set()
    asyncio.run(read(Viewer(history)))
    assert seen == history.sessions.keys() != set()
