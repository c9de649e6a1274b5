"""The session list."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from operator import attrgetter

from sessionview import archive
from sessionview.model import Session
from sessionview.render import diff, words
from sessionview.render.rows import Line, Row, Run, cells, fit
from sessionview.text import one_line
from sessionview.ui.listing import Listing, spread
from sessionview.ui.view import Frame, Hints, Stage, centred

ORDERS = {"recency": "updated", "size": "size", "cost": "cost"}
WARNING_DAYS = 7


def dotted(parts: Iterable[Line]) -> list[Run]:
    line: list[Run] = []
    for part in parts:
        if any(text for text, _ in part):
            line += [(" · ", "faint")] * bool(line) + list(part)
    return line


def agent_label(stage: Stage, session: Session) -> Line:
    """The first agent goes without saying."""
    return [(session.agent, "type")] if session.agent != stage.history.sources[0].agent else ()


def marks(stage: Stage, session: Session) -> list[Line]:
    """What is out of the ordinary about a session."""
    activity, days = stage.live.get(session.key, ""), archive.days_left(stage.history, session)
    expiry = "" if days is None or days > WARNING_DAYS else f"deleted in {days}d" if days > 0 else "deletion due"
    return [
        [(activity, "good" if activity == "working" else "warn")],
        [("archived" if session.archived else expiry, "warn")],
        agent_label(stage, session),
        [("automated" * session.automated, "muted")],
    ]


class Sessions(Listing[Session]):
    item_height = 2

    def __init__(self, stage: Stage, enter: Callable[[], None]) -> None:
        super().__init__(stage)
        self.enter = enter
        store = stage.history.store
        self.order = order if (order := store.recall("order")) in ORDERS else "recency"
        self.hides_automated = store.recall("automated") == "hidden"
        self.label, self.hidden, self.mixed = "", 0, False

    def show(self, sessions: list[Session], label: str) -> None:
        shown = [session for session in sessions if not session.automated] if self.hides_automated else sessions
        self.label, self.hidden = label, len(sessions) - len(shown)
        self.mixed = any(session.project != shown[0].project for session in shown)
        self.replace(sorted(shown, key=attrgetter(ORDERS[self.order], "id"), reverse=True))

    def identity(self, item: Session) -> tuple[str, str]:
        return item.agent, item.id

    def item_rows(self, item: Session, width: int) -> list[Row]:
        activity, starred = self.stage.live.get(item.key), item.key in self.stage.stars
        mark = ("● ", "good" if activity == "working" else "warn") if activity else ("★ " if starred else "  ", "warn")
        title = [("★ " * bool(starred and activity), "warn"), (item.title, "bold" * (item is self.selected))]
        cost = words.money(item.cost, bool(item.unpriced))
        measure = {"recency": words.age(item.updated), "size": words.size(item.size), "cost": cost}[self.order]
        changes = diff.counts(item.added, item.removed)
        facts = [*marks(self.stage, item), [(words.counted(item.prompts, "prompt"), "muted")]]
        # The project and then the branch take what room is left.
        for at, name in enumerate(
            (words.project_name(item.project) * self.mixed, one_line(item.branch)), len(facts) - 1
        ):
            room = width - 7 - cells(dotted(facts)) - cells(changes)
            facts.insert(at, fit([(name, "muted")], room) if room >= min(len(name), 6) else ())
        return [
            spread(title, [(measure, "muted")], width, [mark]),
            spread(dotted(facts), changes, width, [("  ", "")]),
        ]

    def draw(self) -> Frame:
        order = f"by {self.order}" * (self.order != "recency")
        note = dotted([[(order, "muted")], [(f"{self.hidden:,} automated hidden" * bool(self.hidden), "muted")]])
        empty = "Looking for sessions…" if self.stage.progress is not None else "No sessions here"
        rows = self.list_rows() or centred([[(empty, "muted")]], self.width, self.height)
        return Frame(rows, " · ".join(filter(None, ("Sessions", self.label))), self.position(), note)

    def hints(self) -> Hints:
        first = [("search", "search"), ("resume", "resume"), ("enter", "open")]
        return [*first, ("projects", "projects"), ("usage", "usage"), ("star", "star"), ("export", "export")]

    def do_enter(self) -> None:
        self.enter()
