"""The tallies of some sessions added up over a period, in local time."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cache

from sessionview.index.database import Index, unpack
from sessionview.index.tally import SLOT
from sessionview.model import Session, Tokens
from sessionview.query import Query


@dataclass(slots=True)
class Amount:
    """What stands behind one row of a table."""

    cost: float = 0
    tokens: int = 0
    count: int = 0
    unpriced: bool = False
    sessions: set[str] = field(default_factory=set)


Table = defaultdict[str, Amount]


class Report:
    def __init__(self) -> None:
        self.sessions: dict[str, Session] = {}
        self.tokens = Tokens()
        self.cost = 0.0
        self.unpriced: set[str] = set()
        self.prompts = self.added = self.removed = self.commits = 0
        self.days: defaultdict[date, Amount] = defaultdict(Amount)
        """`count` is prompts."""
        self.hours: Counter[tuple[int, int]] = Counter()
        """Prompts by weekday, from Monday, and hour."""
        self.projects: Table = defaultdict(Amount)
        self.models: Table = defaultdict(Amount)
        self.costliest: Table = defaultdict(Amount)
        """By session key."""
        self.tools: Table = defaultdict(Amount)
        self.skills: Table = defaultdict(Amount)

    @property
    def servers(self) -> Table:
        """Calls by MCP server."""
        servers: Table = defaultdict(Amount)
        for name, amount in self.tools.items():
            if name.startswith("mcp__"):
                server = servers[name.split("__")[1]]
                server.count += amount.count
                server.sessions |= amount.sessions
        return servers

    @property
    def cache_hit_rate(self) -> float:
        """The share of prompt tokens that were read from the cache."""
        return self.tokens.cache_read / (sum(self.tokens) - self.tokens.output or 1)

    @property
    def streak(self) -> int:
        """Active days in a row, up to today or yesterday."""
        last = date.today() - timedelta(date.today() not in self.days)
        return next(days for days in range(len(self.days) + 1) if last - timedelta(days) not in self.days)

    def gather(self, index: Index, sessions: Sequence[Session], query: Query) -> Iterator[None]:
        """Add up the sessions within the query's dates and models. Yields after each, so a caller can keep time."""
        with index.connect() as db:
            tallies = dict(db.execute("SELECT key, tally FROM tallies").fetchall())
        first, last = query.since / SLOT, query.until / SLOT
        local = cache(lambda slot: datetime.fromtimestamp(slot * SLOT))
        admits_model = cache(query.admits_model)
        for session in sessions:
            if (key := session.key) not in tallies:
                continue
            spend, work = unpack(tallies[key])
            counted = first <= session.updated / SLOT < last
            for (slot, model), (*tokens, cost) in spend.items():
                if first <= slot < last and admits_model(model):
                    counted = True
                    self._spend(session, local(slot).date(), model, tokens, cost)
            used: tuple[list[str], list[str]] = [], []
            for slot, (prompts, added, removed, commits, tools, skills) in work.items():
                if first <= slot < last:
                    counted, when = True, local(slot)
                    self.days[when.date()].count += prompts
                    self.hours[when.weekday(), when.hour] += prompts
                    self.prompts, self.commits = self.prompts + prompts, self.commits + commits
                    self.added, self.removed = self.added + added, self.removed + removed
                    used[0].extend(tools)
                    used[1].extend(skills)
            for table, names in zip((self.tools, self.skills), used, strict=True):
                for name, count in Counter(names).items() if names else ():
                    table[name].count += count
                    table[name].sessions.add(key)
            if counted and session.path:
                self.sessions[key] = session
            yield

    def _spend(self, session: Session, day: date, model: str, tokens: list[int], cost: float | None) -> None:
        if cost is None:
            self.unpriced.add(model)
        key, total = session.key, sum(tokens)
        self.tokens = Tokens._make(map(int.__add__, self.tokens, tokens))
        self.cost += cost or 0
        for amount in (self.days[day], self.projects[session.project], self.models[model], self.costliest[key]):
            amount.cost += cost or 0
            amount.tokens += total
            amount.unpriced |= cost is None
            amount.sessions.add(key)


def ranked(table: Mapping[str, Amount]) -> list[tuple[str, Amount]]:
    return sorted(table.items(), key=lambda row: (-row[1].cost, -row[1].tokens, -row[1].count, row[0]))
