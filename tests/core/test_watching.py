"""What reaches the viewer when file events do not come, as on macOS for a file that is held open."""

import itertools
import signal
import time

import pytest
import watchfiles

from sessionview import live
from sessionview.demo.script import Script
from sessionview.history import History
from tests.archive.support import run
from tests.conftest import indexed
from tests.core.test_status import register


@pytest.fixture
def watch_options(monkeypatch):
    """No events come, and the slow timer never does. A test that waits for news in vain is interrupted."""
    options = {}

    def silent(*_, **given):
        options.update(given)
        return (time.sleep(0.01) or set() for _ in itertools.count())

    monkeypatch.setattr(watchfiles, "watch", silent)
    monkeypatch.setattr(live, "IDLE_SHARE", 1e-12)
    before = signal.signal(signal.SIGALRM, lambda *_: pytest.fail("no news came"))
    signal.alarm(30)
    yield options
    signal.alarm(0)
    signal.signal(signal.SIGALRM, before)


def at_rest(history):
    """A watcher that has set its watch and seen every file."""
    watcher = live.Watcher(history)
    history.with_fresh_index(lambda: list(watcher.until_changed(cost=0.01)))
    assert watcher.changed is None
    ticks = watcher.until_changed(cost=0.01)
    assert list(itertools.islice(ticks, 5)) == [False] * 5
    return watcher, ticks


def test_an_append_to_a_recent_session_calls_for_a_refresh(root, watch_options):
    script = Script().prompt("Go")
    script.save(root)
    watcher, ticks = at_rest(History.open())
    path = script.reply("Done.").save(root)
    assert (len(list(ticks)), watcher.changed) == (1, {str(path)})


def test_a_change_of_status_is_news_without_a_refresh(root, watch_options):
    script = Script().prompt("Go")
    script.save(root)
    register(root, script, "busy")
    _, ticks = at_rest(History.open())
    register(root, script, "waiting")
    assert list(itertools.islice(ticks, 3)) == [True, False, False]


def test_watchfiles_decides_for_itself_whether_to_poll(root, watch_options):
    Script().prompt("Go").save(root)
    at_rest(History.open())
    assert watch_options and "force_polling" not in watch_options


def test_a_refresh_of_named_files_reads_no_others_and_still_joins_a_stub_with_its_copy(root):
    named, other = Script().prompt("One"), Script().prompt("One")
    path = named.save(root)
    other.save(root)
    run()
    path.unlink()
    history = indexed()
    for script in (named, other):
        script.prompt("Two").save(root)
    list(history.refresher().run({str(path)}))
    history.reload()
    assert [history.find(script.id).prompts for script in (named, other)] == [2, 1]
