"""The tallies of some sessions added up over a period, in local time."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cache
from operator import add

from sessionview.index.database import Index
from sessionview.index.ledger import SLOT
from sessionview.index.tally import Spend, Tally, Work, packed_tallies
from sessionview.model import Session, Tokens, mcp_tool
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
        self.prompts = 0
        self.added = 0
        self.removed = 0
        self.commits = 0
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
        self.unlisted: Table = defaultdict(Amount)
        """What sessions that no list shows have spent, by the reason: `hidden`, `deleted` or `orphaned`."""
        self.unlisted_by_project: defaultdict[str, float] = defaultdict(float)
        self._local = cache(lambda slot: datetime.fromtimestamp(slot * SLOT))

    @property
    def servers(self) -> Table:
        """Calls by MCP server."""
        servers: Table = defaultdict(Amount)
        for name, amount in self.tools.items():
            if tool := mcp_tool(name):
                server = servers[tool.server]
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
        last = date.today()
        if last not in self.days:
            last -= timedelta(1)
        days = 0
        while last - timedelta(days) in self.days:
            days += 1
        return days

    def gather(self, index: Index, sessions: Sequence[Session], query: Query) -> Iterator[None]:
        """Add up the sessions within the query's dates and models. Yields after each, so a caller can keep time."""
        tallies = packed_tallies(index)
        first = query.since / SLOT
        last = query.until / SLOT
        admits_model = cache(query.admits_model)
        for session in sessions:
            if session.key not in tallies:
                continue
            tally = Tally.unpacked(tallies[session.key])
            spent = [spend for spend in tally.spend if first <= spend.slot < last and admits_model(spend.model)]
            done = [work for work in tally.work if first <= work.slot < last]
            for spend in spent:
                self._add_spend(session, spend)
            self._add_work(session, done)
            in_period = spent or done or query.since <= session.updated < query.until
            if in_period and session.path and not session.deleted:
                self.sessions[session.key] = session
            yield

    def _add_spend(self, session: Session, spend: Spend) -> None:
        if spend.cost is None:
            self.unpriced.add(spend.model)
        counts = spend.input, spend.output, spend.cache_read, spend.cache_write
        self.tokens = Tokens._make(map(add, self.tokens, counts))
        self.cost += spend.cost or 0
        key = session.key
        day = self._local(spend.slot).date()
        amounts = [self.days[day], self.projects[session.project], self.models[spend.model], self.costliest[key]]
        if reason := _why_unlisted(session):
            amounts.append(self.unlisted[reason])
            self.unlisted_by_project[session.project] += spend.cost or 0
        for amount in amounts:
            amount.cost += spend.cost or 0
            amount.tokens += sum(counts)
            amount.unpriced |= spend.cost is None
            amount.sessions.add(key)

    def _add_work(self, session: Session, done: list[Work]) -> None:
        for work in done:
            when = self._local(work.slot)
            self.days[when.date()].count += work.prompts
            self.hours[when.weekday(), when.hour] += work.prompts
            self.prompts += work.prompts
            self.commits += work.commits
            self.added += work.added
            self.removed += work.removed
        _count(self.tools, [name for work in done for name in work.tools], session.key)
        _count(self.skills, [name for work in done for name in work.skills], session.key)


def _why_unlisted(session: Session) -> str:
    if not session.path:
        return "orphaned"
    if session.deleted:
        return "deleted"
    return "hidden" if session.hidden else ""


def _count(table: Table, names: list[str], session_key: str) -> None:
    for name, count in Counter(names).items():
        table[name].count += count
        table[name].sessions.add(session_key)


def ranked(table: Mapping[str, Amount]) -> list[tuple[str, Amount]]:
    """Largest first."""
    names = sorted(table, key=lambda name: (-table[name].cost, -table[name].tokens, -table[name].count, name))
    return [(name, table[name]) for name in names]
