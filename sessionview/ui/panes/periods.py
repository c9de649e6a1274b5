"""The headings under which a list of sessions is grouped by time."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from sessionview.query import day_start


class DateGroup(NamedTuple):
    label: str
    start: float


def periods(today: date) -> Iterator[DateGroup]:
    """From today back to 1970, without overlap. After this week and last they are months."""
    yield DateGroup("Today", day_start(today))
    yield DateGroup("Yesterday", day_start(today - timedelta(1)))
    monday = today - timedelta(today.weekday())
    if monday < today - timedelta(1):
        yield DateGroup("This week", day_start(monday))
    day = monday - timedelta(7)
    yield DateGroup("Last week", day_start(day))
    while day.year > 1970:
        day = (day - timedelta(1)).replace(day=1)
        yield DateGroup(f"{day:%B}" if day.year == today.year else f"{day:%b %Y}", day_start(day))
    yield DateGroup("Earlier", float("-inf"))
