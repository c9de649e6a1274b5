"""The days that `since:` and `until:` name, in local time."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from math import inf

from sessionview.model import Problem

DATES = "2026-10-05, 7d, today, yesterday or a weekday"
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_SHORTEST_WEEKDAY = 3


def day_start(day: date, days_later: int = 0) -> float:
    return datetime.combine(day + timedelta(days_later), time()).timestamp()


def period(since: Sequence[str], until: Sequence[str]) -> tuple[float, float]:
    """The start and end of the days that all these values admit.

    A weekday is the latest such day. In `since:` it counts back from the last day, so that Monday to Friday is never
    empty.
    """
    today = date.today()
    last_days = [day_named("until", value, today) for value in until]
    first_days = [day_named("since", value, min([today, *last_days])) for value in since]
    start = day_start(max(first_days)) if first_days else 0
    end = day_start(min(last_days), 1) if last_days else inf
    return start, end


def day_named(filter_name: str, given: str, latest_weekday: date) -> date:
    try:
        day = _parse(given.casefold(), latest_weekday)
        # Both ends of the day must be times that this system can express.
        day_start(day)
        day_start(day, 1)
    except (ValueError, OverflowError, OSError):
        raise Problem(f"{filter_name}: takes {DATES}, not '{given}'") from None
    return day


def _parse(value: str, latest_weekday: date) -> date:
    for number, weekday in enumerate(_WEEKDAYS):
        if len(value) >= _SHORTEST_WEEKDAY and weekday.startswith(value):
            return latest_weekday - timedelta((latest_weekday.weekday() - number) % 7)
    value = {"today": "0d", "yesterday": "1d"}.get(value, value)
    if ago := re.fullmatch(r"(\d+)d", value):
        return date.today() - timedelta(int(ago[1]))
    return date.fromisoformat(value)
