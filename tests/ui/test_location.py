"""The navigator alone. Strings stand in for pages and searches."""

import pytest

from sessionview.ui.location import Navigator, Shortlist


@pytest.fixture
def navigator():
    navigator = Navigator(lambda before, here: None)
    navigator.preview("session")
    return navigator


def test_back_retraces_every_step(navigator):
    moves = [
        lambda: navigator.open("changes"),
        lambda: navigator.search("file history"),
        lambda: navigator.focus("reader"),
        lambda: navigator.jump("other session", "its subagent"),
    ]
    visited = []
    for move in moves:
        visited.append(navigator.here)
        move()
    for location in reversed(visited):
        navigator.back()
        assert navigator.here == location
    navigator.back()
    assert navigator.here == visited[0]


def test_previewing_hits_keeps_the_way_back_to_where_the_search_began(navigator):
    start = navigator.here
    navigator.search("search")
    navigator.preview("first hit")
    navigator.open("changes")
    navigator.focus("list")
    navigator.preview("second hit")
    navigator.back()
    assert navigator.here == start and navigator.trail == []


def test_closing_a_page_that_was_landed_in_goes_to_the_one_under_it(navigator):
    navigator.jump("other session", "its subagent")
    navigator.close_page()
    assert navigator.here.pages == ("other session",)
    navigator.back()
    assert navigator.here.pages == ("session",)


def test_leaving_a_shortlist_reopens_what_led_to_it(navigator):
    reopened = []
    navigator.shortlist(Shortlist("shop", frozenset()), lambda: reopened.append(navigator.here.shortlist))
    navigator.back()
    assert reopened == [None]
