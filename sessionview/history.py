"""All the user's sessions: the stores, the index over them, and the stars."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from sessionview import config, sources
from sessionview.config import Settings
from sessionview.index.database import Index, Missing, is_settled, unseal
from sessionview.index.sessions import StoredPart, chosen_parts
from sessionview.model import Block, Problem, Session
from sessionview.query import Query, Scope
from sessionview.sources.base import Activity, Source
from sessionview.sources.claude.source import ClaudeSource
from sessionview.store import Store
from sessionview.transcript import Thread

if TYPE_CHECKING:
    from sessionview.index.refresh import Refresh
    from sessionview.index.search import Hit

Result = TypeVar("Result")

FORGIVEN_SECONDS = 600
RECENT_SECONDS = 90
"""For an agent with no register of running sessions, one counts as running this long after its last message."""


def archive_folder() -> Path:
    return config.data_folder() / "archive"


class History:
    def __init__(self, stores: Sequence[Source], settings: Settings, cache: Path | None, name: object = "") -> None:
        """Without a `cache` folder, the index is a temporary one."""
        self.sources, self.settings = list(stores), settings
        self.store = Store(config.data_folder())
        self.sessions: dict[str, Session] = {}
        """By key, as of the last `reload`."""
        self.orphans: dict[str, Session] = {}
        """Sessions of which only subagents are left."""
        self._revisions: dict[str, int] = {}
        self._cleanup = ExitStack()
        self._failures: list[float] = []
        self.index = Index.named(cache, name, settings.prices) if cache else Index(self.scratch() / "index")

    @classmethod
    def open(cls, roots: Sequence[str] = ()) -> History:
        """The history at these roots, or else the user's own: the usual places, the settings' and the archive."""
        settings = Settings.load()
        stores: list[Source] = []
        for root in roots:
            if not os.path.isdir(root):
                raise Problem(f"--root {root}: no such folder")
            stores.append(ClaudeSource.at(Path(root), "flag"))
        if not roots:
            stores = sources.discover()
            stores += [ClaudeSource.at(Path(root).expanduser(), "configured") for root in settings.roots]
        name = bool(roots), [source.key for source in stores if isinstance(source, ClaudeSource)]
        if not roots:
            stores.append(ClaudeSource(archive_folder(), "archive"))
        return cls(list({source.key: source for source in stores}.values()), settings, config.cache_folder(), name)

    @classmethod
    def of_file(cls, path: Path) -> History:
        return cls([ClaudeSource(Path(os.path.abspath(path)), "file", bare=True)], Settings.load(), None)

    @classmethod
    def demo(cls) -> History:
        from sessionview import demo

        history = cls([], Settings.load(), None)
        root = history.index.path.parent / "demo"
        demo.build(root, time.time())
        history.sources, history.store = [ClaudeSource(root, "demo")], Store(root / "choices")
        return history

    def scratch(self) -> Path:
        """A private folder that lasts until `close`."""
        from tempfile import TemporaryDirectory

        return Path(self._cleanup.enter_context(TemporaryDirectory(prefix="sessionview-", ignore_cleanup_errors=True)))

    def close(self) -> None:
        self._cleanup.close()

    def __getstate__(self) -> dict[str, object]:
        """What a helper process needs to open the same history."""
        return {**vars(self), "sessions": {}, "orphans": {}, "_revisions": {}, "_cleanup": ExitStack()}

    def refresher(self) -> Refresh:
        from sessionview.index.refresh import Refresh

        return Refresh(self.index, self.sources, self.settings.prices)

    def recover(self, error: sqlite3.Error) -> None:
        """Start over: in place if the index is damaged, and in a temporary folder if it cannot be used there."""
        if isinstance(error, Missing):
            return
        now = time.monotonic()
        self._failures = [*(when for when in self._failures if when > now - FORGIVEN_SECONDS), now]
        if len(self._failures) > 3:
            raise Problem(f"cannot keep an index in {config.cache_folder()} or a temporary folder: {error}")
        unusable = ("locked", "readonly", "full", "unable to open", "I/O", os.sep)
        if len(self._failures) == 1 and not any(sign in str(error) for sign in unusable):
            self.index.discard()
            return
        try:
            self.index = Index(self.scratch() / "index")
        except OSError as second:
            raise Problem(f"cannot keep an index: {error}; {second.strerror}") from None

    def with_fresh_index(self, work: Callable[[], Result], report: Callable[[str], object] = id) -> Result:
        """Bring the index up to date and do `work`, again on a new index if this one fails."""
        while True:
            try:
                refresh = self.refresher()
                for _ in refresh.run():
                    pass
                self.reload()
                for trouble in refresh.troubles:
                    report(trouble)
                return work()
            except sqlite3.DatabaseError as error:
                self.recover(error)

    def reload(self) -> bool:
        """Take in what the index has learnt. Returns whether any session changed.

        A session that an unfinished index lacks is kept, since the index may be in the middle of a rebuild.
        """
        with self.index.connect() as db:
            db.execute("BEGIN")
            kept = {} if is_settled(db) else self._revisions
            rows = db.execute("SELECT key, revision, session FROM sessions").fetchall()
        before, self._revisions = self._revisions, kept | {key: revision for key, revision, _ in rows}
        for key, revision, sealed in rows:
            if before.get(key) != revision:
                session = Session._make(unseal(sealed))
                (self.orphans if session.path else self.sessions).pop(key, None)
                (self.sessions if session.path else self.orphans)[key] = session
        for key in before.keys() - self._revisions.keys():
            self.sessions.pop(key, None)
            self.orphans.pop(key, None)
        return before != self._revisions

    def find(self, prefix: str) -> Session:
        """The session with this id, or the only one whose id starts so."""
        found = [session for session in self.sessions.values() if session.id.lower().startswith(prefix.lower())]
        found = [session for session in found if session.id == prefix] or found
        if not found or not prefix:
            raise Problem(f"no session or file named '{prefix}'")
        if len(found) > 1:
            raise Problem(f"'{prefix}' starts {len(found)} session ids: {', '.join(s.id for s in found[:3])}")
        return found[0]

    def source_of(self, session: Session) -> Source:
        return next(source for source in self.sources if source.key == session.source)

    def live(self) -> dict[str, Activity]:
        """The running sessions, by key."""
        live: dict[str, Activity] = {}
        unregistered = set()
        for source in self.sources:
            if (running := source.running()) is None:
                unregistered.add(source.key)
            else:
                live.update((f"{source.agent}:{name}", activity) for name, activity in running.items())
        now = time.time()
        for key, session in self.sessions.items():
            if abs(now - session.updated) < RECENT_SECONDS and session.source in unregistered:
                live[key] = "working" if session.busy else "waiting"
        return {key: activity for key, activity in live.items() if key in self.sessions}

    def select(self, query: Query, orphans: bool = False) -> list[Session]:
        """The sessions that pass a query's filters on sessions."""
        states = query.values("is")
        sessions = [*self.sessions.values(), *(self.orphans.values() if orphans else ())]
        if not query.filters:
            return sessions
        return query.select(sessions, self.store.stars() if "starred" in states else (), self.live() if states else ())

    def matching(self, query: Query, scope: Scope = "prompts", orphans: bool = False) -> list[Session]:
        """The sessions that pass a query's filters and have a hit for its words, newest first."""
        sessions = self.select(query, orphans)
        if query.words or query.wants_calls:
            from sessionview.index.search import sessions_with_hits

            keys = sessions_with_hits(self.index, self.sources, sessions, query, scope)
            sessions = [session for session in sessions if session.key in keys]
        return sorted(sessions, key=lambda session: (session.updated, session.id), reverse=True)

    def search(self, query: Query, scope: Scope, *, fork: bool) -> Generator[list[Hit], None, None]:
        from sessionview.index.search import search

        return search(self.index, self.sources, self.select(query), query, scope, fork=fork)

    def parts(self, session: Session) -> dict[str, StoredPart]:
        """By subagent, with the main thread under the empty name."""
        with self.index.connect() as db:
            return chosen_parts(db, self.sources, session.key)

    def main_thread(self, session: Session) -> Thread:
        return Thread(self.source_of(session), session.path)

    def subagent_of(self, session: Session, thread: Thread, block: Block) -> Thread | None:
        """Where the subagent that this block started is stored. While it runs, only its own part names the link."""
        if not (call := block.call) or call.action != "agent":
            return None
        parts = [part for name, part in self.parts(session).items() if name and part.path != thread.path]
        task = call.body.strip()
        found = [
            part
            for part in parts
            if call.subagent == part.facts.subagent
            or (part.facts.launched_by and block.id.endswith(part.facts.launched_by))
        ]
        if not found and not call.subagent:
            unclaimed = (part for part in parts if part.facts.opening and not part.facts.launched_by)
            found = [part for part in unclaimed if task.startswith(part.facts.opening)]
            found.sort(key=lambda part: abs(part.facts.started - block.time))
        if found:
            return Thread(found[0].source, found[0].path)
        return thread._replace(inline=call.subagent) if call.inline else None
