"""Numbers, times and paths as people read them."""

from __future__ import annotations

import os
import re
import time
from datetime import datetime

from sessionview.model import DAY
from sessionview.text import one_line

LONGEST_AGE = 21 * DAY
LONGEST_WITHOUT_YEAR = 300 * DAY


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def compact(number: float) -> str:
    """1234567 as 1.2M."""
    for limit, letter in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if number >= limit * 0.9995:
            return f"{number / limit:.{1 if number < limit * 99.95 else 0}f}{letter}"
    return f"{number:.0f}"


def size(count: int) -> str:
    if count >= 999_500:
        return f"{count / 1e6:.1f} MB"
    return f"{count / 1e3:.0f} kB" if count >= 1000 else f"{count} B"


def money(dollars: float, partial: bool = False) -> str:
    """A `+` says that some of it is unpriced."""
    if partial and not dollars:
        return "unpriced"
    more = "+" if partial else ""
    if 0 < dollars < 0.005:
        return f"<$0.01{more}"
    return f"${dollars:,.2f}{more}" if dollars < 1000 else f"${dollars:,.0f}{more}"


def context(tokens: int, window: int) -> str:
    """The size of a conversation's context, and its share of the window if that is known."""
    share = f" ({tokens / window:.0%})" if window else ""
    return f"{compact(tokens)} context{share}"


def age(when: float) -> str:
    """How long ago, such as `5m`. Past a few weeks that says too little, and it is the date."""
    seconds = time.time() - when
    if seconds >= LONGEST_AGE:
        return date(when)
    for length, unit in ((DAY, "d"), (3600, "h"), (60, "m")):
        if seconds >= length:
            return f"{seconds // length:.0f}{unit}"
    return "now"


def date(when: float) -> str:
    """With its year if the month alone could mean another."""
    moment = datetime.fromtimestamp(when)
    year = f" {moment.year}" if time.time() - when > LONGEST_WITHOUT_YEAR else ""
    return f"{moment.day} {moment:%b}{year}"


def duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes < 60:
        return f"{minutes} min" if seconds >= 60 else f"{max(seconds, 0):.0f} s"
    return f"{minutes // 60} h {minutes % 60} min" if minutes < 2880 else f"{minutes // 1440} days"


def clock(when: float) -> str:
    """The time of day, with as much of the date as differs from today's."""
    if not when:
        return ""
    moment = datetime.fromtimestamp(when)
    if moment.date() == datetime.now().date():
        return f"{moment:%H:%M}"
    return f"{date(when)} {moment:%H:%M}"


def stamp(when: float) -> str:
    return f"{datetime.fromtimestamp(when):%Y-%m-%d %H:%M}"


def model_name(model: str) -> str:
    return one_line(re.sub(r"^claude-|-20\d{6}$", "", model))


def short_path(path: str, cwd: str = "") -> str:
    """Relative to the session's directory if it is inside it, and else with `~` for the home folder."""
    home = os.path.expanduser("~").rstrip("/")
    if cwd and path.startswith((cwd + "/", cwd + "\\")):
        path = path[len(cwd) + 1 :]
    elif home and (path + "/").startswith(home + "/"):
        path = "~" + path[len(home) :]
    return one_line(path, 1000)


def shortened(path: str, width: int) -> str:
    """Leave out leading folders until a path fits, but never its last name."""
    names = path.split("/")
    tails = ("…/" + "/".join(names[start:]) for start in range(1, len(names)))
    return next((text for text in (path, *tails) if len(text) <= width), names[-1])


def project_name(project: str) -> str:
    return one_line(project.rstrip("/").rpartition("/")[2] or project)
