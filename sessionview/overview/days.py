"""What was done on each day, in local time, from the index alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from sessionview.history import History
from sessionview.index.accounts import deeds_by_session
from sessionview.index.deeds import Deed
from sessionview.model import Session
from sessionview.model.blocks import Commit


@dataclass(slots=True)
class Lines:
    added: int = 0
    removed: int = 0


@dataclass
class SessionDay:
    """One session's part in one day."""

    day: date
    session: Session
    began: float
    prompts: list[Deed] = field(default_factory=list)
    commits: list[Commit] = field(default_factory=list)
    pull_requests: list[str] = field(default_factory=list)
    files: defaultdict[str, Lines] = field(default_factory=lambda: defaultdict(Lines))
    """By path, the sums over that day's edits."""

    def take(self, deed: Deed) -> None:
        if deed.kind == "prompt":
            self.prompts.append(deed)
        elif deed.kind == "commit":
            self.commits.append(Commit(deed.ref, deed.text))
        elif deed.kind == "pull_request":
            self.pull_requests.append(deed.text)
        else:
            lines = self.files[deed.text]
            lines.added += deed.added
            lines.removed += deed.removed


def session_days(history: History, sessions: Sequence[Session], since: float, until: float) -> list[SessionDay]:
    """Oldest first. A session is active on each day with a deed, and on the day of its last message."""
    found: list[SessionDay] = []
    deeds = deeds_by_session(history.index, {session.key for session in sessions})
    for session in sessions:
        days: dict[date, SessionDay] = {}
        for deed in deeds[session.key]:
            if since <= deed.time < until:
                day = date.fromtimestamp(deed.time)
                if day not in days:
                    days[day] = SessionDay(day, session, deed.time)
                days[day].take(deed)
        if since <= session.updated < until:
            day = date.fromtimestamp(session.updated)
            if day not in days:
                days[day] = SessionDay(day, session, session.updated)
        found += days.values()
    return sorted(found, key=lambda each: (each.began, each.session.key))
