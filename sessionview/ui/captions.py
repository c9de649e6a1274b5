"""What is said of a session wherever it is named: in the lists, and above its transcript."""

from __future__ import annotations

import time
from collections.abc import Sequence

from sessionview import status
from sessionview.archive.countdown import days_left
from sessionview.history import History
from sessionview.model import DAY, Session, State
from sessionview.overview.context import context_of
from sessionview.overview.timing import working_time
from sessionview.render import words
from sessionview.render.rows import Line, Run, cells, dotted, fit
from sessionview.text import one_line
from sessionview.transcript import Transcript
from sessionview.ui.monitor import Monitor

WARNING_DAYS = 7
NARROWEST_PLACE = 16
SHORTEST_BRANCH = 6
STATE_MARKS: dict[State, Run] = {"blocked": ("! ", "bold warn"), "working": ("● ", "good"), "idle": ("○ ", "muted")}
STAR: Run = ("★ ", "warn")


def mark(monitor: Monitor, session: Session) -> list[Run]:
    """What stands before a title: the state of a running session, and a star. It is at least two cells wide."""
    marks = []
    if running := monitor.statuses.get(session.key):
        marks.append(STATE_MARKS[running.state])
    if session.key in monitor.stars:
        marks.append(STAR)
    return marks or [("  ", "")]


def state(monitor: Monitor, session: Session, subject: bool = False) -> Line:
    """A running session's state in words, with what it is about if `subject`. Empty for any other session."""
    running = monitor.statuses.get(session.key)
    if running is None:
        return ()
    _, roles = STATE_MARKS[running.state]
    line: list[Run] = [(running.state, roles)]
    if running.state == "blocked" and running.since and time.time() - running.since >= 60:
        line.append((f" {words.age(running.since)}", roles))
    if subject and running.on:
        line.append((f": {running.on}", ""))
    return line


def remarks(monitor: Monitor, session: Session) -> list[Line]:
    """What else is out of the ordinary about a session."""
    found: list[Run] = []
    if session.deleted:
        found.append(("deleted; prompts only", "warn"))
    elif session.archived:
        found.append(("archived", "warn"))
    elif expiry := _expiry(monitor, session):
        found.append((expiry, "warn"))
    if status.ended_mid_turn(session, monitor.statuses):
        is_recent = time.time() - session.updated < WARNING_DAYS * DAY
        found.append(("ends mid-turn", "warn" if is_recent else "muted"))
    if session.continued_in:
        found.append(("continued", "type"))
    if session.hidden:
        found.append(("hidden", "warn"))
    if session.agent != monitor.history.primary.agent:
        found.append((session.agent, "type"))
    if session.automated:
        found.append(("automated", "muted"))
    return [[run] for run in found]


def _expiry(monitor: Monitor, session: Session) -> str:
    days = days_left(monitor.history, session)
    if days is None or days > WARNING_DAYS:
        return ""
    return f"deleted in {days}d" if days else "deletion due"


def heading(monitor: Monitor, session: Session, figures: Sequence[str], width: int) -> Line:
    """The directory and the branch give way to the rest, down to a few cells. Then the first figures are left out."""
    first = [state(monitor, session), *remarks(monitor, session)]
    if session.parent:
        first.append([("fork", "type")])
    last: list[Line] = [[(figure, "muted")] for figure in figures]
    while len(last) > 2 and width - cells(dotted([*first, *last])) < NARROWEST_PLACE:
        del last[0]
    room = width - len(" · ") - cells(dotted([*first, *last]))
    branch = one_line(session.branch)
    directory = words.short_path(session.cwd or session.project)
    place = fit([(words.shortened(directory, room - len(" · ") - min(len(branch), room // 2)), "muted")], room)
    branch_room = room - cells(place) - len(" · ")
    if branch_room >= min(len(branch), SHORTEST_BRANCH):
        place = dotted([place, fit([(branch, "muted")], branch_room)])
    return dotted([*first, place, *last])


def figures(history: History, session: Session, transcript: Transcript) -> list[str]:
    """Of a session's main thread, the least needed first. It may read the index."""
    found = [words.model_name(model) for model in session.models[:1]]
    if transcript.facts and (seconds := working_time(transcript.blocks.values())):
        found.append(words.duration(seconds))
    if context := context_of(history, transcript):
        found.append(words.context(context.tokens, context.window))
    if any(session.counts) or session.unpriced:
        found.append(words.money(session.cost, bool(session.unpriced)))
    return found
