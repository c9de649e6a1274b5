"""What the benchmark reads off the viewer's screen. Each function takes the screen's text."""

import re

_POSITION = re.compile(r" ([\d,]+)/[\d,]+ ─╯╰")
_TURN = re.compile(r" turn ([\d,]+)/[\d,]+ ─╯")
_RESULT = re.compile(r" 1 of [\d,]+\+? ─╯")
TITLE_LENGTH = 20


def _number(pattern, text):
    found = pattern.search(text)
    return int(found[1].replace(",", "")) if found else 0


def position(text):
    """Of the cursor in the list of sessions, from 1. Zero while there is no list."""
    return _number(_POSITION, text)


def turn(text):
    """The turn under the cursor. Zero until all of the session has been read."""
    return _number(_TURN, text)


def reader(text):
    """The rows of the rightmost pane, below its heading."""
    return [row.rpartition("││")[2] for row in text.split("\n")[2:-2]]


def showing_session(title):
    """A test of whether the rightmost pane has this title and some of a transcript."""
    start = title[:TITLE_LENGTH].encode("ascii", "replace").decode().partition("?")[0]

    def is_shown(text):
        body = "".join(reader(text))
        has_title = start in text.partition("\n")[0].rpartition("╭")[2]
        return has_title and "Loading…" not in body and any(map(str.isalnum, body))

    return is_shown


def is_indexing(text):
    return "indexing" in text.rpartition("\n")[2]


def has_overview(text):
    return "Spent " in text


def has_whole_overview(text):
    return has_overview(text) and "Changed  …" not in text


def has_dashboard(text):
    return "─ Usage" in text and "Adding up" not in text


def has_changes(text):
    return "› Changes · " in text and "loading…" not in text


def has_results(text):
    return _RESULT.search(text) is not None


def has_no_results(text):
    return "No match" in text and not has_results(text)
