"""All the user's sessions: the stores, the index over them, and what the user has said of them."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Callable, Generator, Iterable, Sequence, Set
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar

from sessionview import config, sources
from sessionview.config import Settings
from sessionview.index.catalog import Catalog
from sessionview.index.database import Index, IndexMissing
from sessionview.index.parts import Copy, StoredPart, Subagents, copies_of, parts_of
from sessionview.index.projects import ProjectMap, git_checkouts
from sessionview.model import Block, Problem, Session
from sessionview.model.sessions import TITLE_LENGTH
from sessionview.model.status import Registration
from sessionview.query import Query, Scope
from sessionview.sources.archived import ArchiveSource, archives_for
from sessionview.sources.base import Source
from sessionview.sources.claude.prompt_log import PromptLogSource, surviving_sittings
from sessionview.sources.claude.source import ClaudeSource
from sessionview.sources.running import running_sessions
from sessionview.store import Marks, Name, Store
from sessionview.text import one_line
from sessionview.transcript import Thread

if TYPE_CHECKING:
    from sessionview.index.refresh import Refresh
    from sessionview.index.search import Hit

Result = TypeVar("Result")
Purpose = Literal["list", "search", "usage"]
"""Lists leave out hidden and deleted sessions, and search only hidden ones. Usage takes all that spent anything."""

FORGIVEN_SECONDS = 600
MOST_FAILURES = 3
"""How often the index may fail within that time before we give up."""
SIGNS_OF_A_BAD_PLACE = ("locked", "readonly", "full", "unable to open", "I/O", os.sep)
"""In SQLite's errors, where the fault is the folder's and not the file's."""


def archive_folder() -> Path:
    return config.data_folder() / "archive"


class History:
    def __init__(self, stores: Sequence[Source], settings: Settings, cache: Path | None, name: object = "") -> None:
        """Without a `cache` folder, the index is a temporary one."""
        self.sources = list(stores)
        self.settings = settings
        self.store = Store(config.data_folder())
        self.sessions: dict[str, Session] = {}
        """By key, as of the last `reload`. Hidden and deleted ones are among them; `select` leaves those out."""
        self.orphans: dict[str, Session] = {}
        """Sessions of which only subagents are left."""
        self.projects = ProjectMap((), {})
        self._catalog = Catalog()
        self._marks = Marks({}, set(), {})
        self._marks_version: object = None
        self._known_subagents: dict[str, Subagents] = {}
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
        claude = [source for source in stores if isinstance(source, ClaudeSource)]
        archives = archives_for(stores, archive_folder(), with_unsorted=not roots)
        stores += [PromptLogSource(source.root, source.origin) for source in claude if not source.bare]
        stores += archives
        distinct = {source.key: source for source in stores}
        name = bool(roots), [source.key for source in claude]
        return cls(list(distinct.values()), settings, config.cache_folder(), name)

    @classmethod
    def of_file(cls, path: Path) -> History:
        return cls([ClaudeSource(Path(os.path.abspath(path)), "file", bare=True)], Settings.load(), None)

    @classmethod
    def demo(cls) -> History:
        from sessionview import demo

        history = cls([], Settings.load(), None)
        root = history.index.path.parent / "demo"
        demo.build(root, time.time())
        history.sources = [ClaudeSource(root, "demo"), PromptLogSource(root, "demo")]
        history.store = Store(root / "choices")
        return history

    @property
    def primary(self) -> Source:
        """Claude Code's store, or the first root that was named."""
        return self.sources[0]

    @property
    def archives(self) -> list[ArchiveSource]:
        """The archive, as a source for each config folder that it keeps copies of. The demo and a file have none."""
        return [source for source in self.sources if isinstance(source, ArchiveSource)]

    def scratch(self) -> Path:
        """A private folder that lasts until `close`."""
        from tempfile import TemporaryDirectory

        return Path(self._cleanup.enter_context(TemporaryDirectory(prefix="sessionview-", ignore_cleanup_errors=True)))

    def close(self) -> None:
        self._cleanup.close()

    def __getstate__(self) -> dict[str, object]:
        """What a child process needs to open the same history."""
        unloaded = {"sessions": {}, "orphans": {}, "projects": ProjectMap((), {}), "_catalog": Catalog()}
        return {**vars(self), **unloaded, "_known_subagents": {}, "_cleanup": ExitStack()}

    # Keeping current

    def refresher(self) -> Refresh:
        from sessionview.index.refresh import Refresh

        return Refresh(self.index, self.sources, self.settings.prices, self._note_worktrees)

    def with_fresh_index(self, work: Callable[[], Result], report: Callable[[str], object] | None = None) -> Result:
        """Bring the index up to date and do `work`, again on a new index if this one fails."""
        while True:
            try:
                refresh = self.refresher()
                for _ in refresh.run():
                    pass
                self.reload()
                if report:
                    for trouble in refresh.troubles:
                        report(trouble)
                return work()
            except sqlite3.DatabaseError as error:
                self.recover(error)

    def recover(self, error: sqlite3.Error) -> None:
        """Start over: in place if the index is damaged, and in a temporary folder if it cannot be used there."""
        if isinstance(error, IndexMissing):
            return
        now = time.monotonic()
        self._failures = [when for when in self._failures if when > now - FORGIVEN_SECONDS] + [now]
        if len(self._failures) > MOST_FAILURES:
            raise Problem(f"cannot keep an index in {config.cache_folder()} or a temporary folder: {error}")
        if len(self._failures) == 1 and not any(sign in str(error) for sign in SIGNS_OF_A_BAD_PLACE):
            self.index.discard()
            return
        try:
            self.index = Index(self.scratch() / "index")
        except OSError as second:
            raise Problem(f"cannot keep an index: {error}; {second.strerror}") from None

    def reload(self) -> bool:
        """Take in what the index has learnt, and any new names and hiding. Returns whether anything changed."""
        indexed = self._catalog.reload(self.index)
        if indexed:
            self._known_subagents = {}
        marked = self._load_marks()
        if indexed or marked:
            self._apply_marks()
        return indexed or marked

    def reload_marks(self) -> bool:
        """Take in only names and hiding, such as another viewer's. It is cheap, and does not touch the index."""
        marked = self._load_marks()
        if marked:
            self._apply_marks()
        return marked

    def _load_marks(self) -> bool:
        version = self.store.marks_version()
        if version == self._marks_version:
            return False
        before = self._marks
        self._marks = self.store.marks()
        self._marks_version = version
        return self._marks != before

    def _apply_marks(self) -> None:
        doubled = surviving_sittings(self._catalog.sessions.values())
        indexed = {key: session for key, session in self._catalog.sessions.items() if key not in doubled}
        self.projects = ProjectMap(indexed.values(), self._marks.worktrees)
        marked = {key: self._marks.applied_to(self.projects.filed(session)) for key, session in indexed.items()}
        self.sessions = {key: session for key, session in marked.items() if session.path}
        self.orphans = {key: session for key, session in marked.items() if not session.path}

    def _note_worktrees(self, directories: Set[str]) -> None:
        checkouts = {}
        for directory in directories:
            checkouts.update(git_checkouts(directory))
        # Without a data folder to write to, worktrees are known only by their paths.
        with suppress(Problem):
            self.store.link_worktrees(checkouts)

    # Names and hiding

    def rename(self, session: Session, name: str) -> None:
        """An empty name restores the session's own."""
        text = one_line(name, TITLE_LENGTH)
        self.store.name(session.key, Name(text, session.renamed) if text else None)
        self.reload_marks()

    def hide(self, session: Session, hidden: bool = True) -> None:
        self.store.hide(session.key, hidden)
        self.reload_marks()

    # Choosing sessions

    def find(self, prefix: str) -> Session:
        """The session with this id, or the only one whose id starts so. One with a transcript comes first."""
        found = [session for session in self.sessions.values() if session.id.lower().startswith(prefix.lower())]
        exact = [session for session in found if session.id == prefix]
        whole = [session for session in found if not session.deleted]
        found = exact or whole or found
        if not found or not prefix:
            raise Problem(f"no session or file named '{prefix}'")
        if len(found) > 1:
            raise Problem(f"'{prefix}' starts {len(found)} session ids: {', '.join(s.id for s in found[:3])}")
        return found[0]

    def live(self) -> dict[str, Registration]:
        """The running sessions, by key."""
        return running_sessions([source for source in self.sources if not source.prompts_only], self.sessions)

    def select(self, query: Query, purpose: Purpose = "list") -> list[Session]:
        """The sessions that pass a query's filters on sessions."""
        if purpose == "usage":
            sessions = [session for session in self.sessions.values() if not session.deleted or any(session.counts)]
            sessions += self.orphans.values()
        else:
            sessions = list(filter(query.lists if purpose == "list" else query.searches, self.sessions.values()))
        if not query.filters:
            return sessions
        states = query.values("is")
        stars = self.store.stars() if "starred" in states else set()
        live = self.live() if states else {}
        blocked = {key for key, entry in live.items() if entry.state == "blocked"}
        return query.select(sessions, stars, live, blocked)

    def matching(self, query: Query, scope: Scope = "prompts", purpose: Purpose = "list") -> list[Session]:
        """The sessions that pass a query's filters and have a hit for its words, newest first."""
        sessions = self.select(query, purpose)
        if query.words or query.wants_calls:
            from sessionview.index.search import sessions_with_hits

            keys = sessions_with_hits(self.index, self.sources, sessions, query, scope)
            sessions = [session for session in sessions if session.key in keys]
        return sorted(sessions, key=lambda session: (session.updated, session.id), reverse=True)

    def search(self, query: Query, scope: Scope, *, fork: bool) -> Generator[list[Hit], None, None]:
        from sessionview.index.search import search

        return search(self.index, self.sources, self.select(query, "search"), query, scope, fork=fork)

    # A session's parts and threads

    def source_of(self, session: Session) -> Source:
        return next(source for source in self.sources if source.key == session.source)

    def parts(self, session: Session) -> dict[str, StoredPart]:
        """By subagent, with the main thread under the empty name."""
        return parts_of(self.index, self.sources, session.key)

    def copies(self, session: Session | None = None) -> list[Copy]:
        """Every copy of every transcript of one session, or of all. Those that count come first."""
        return copies_of(self.index, self.sources, session.key if session else None)

    def main_thread(self, session: Session) -> Thread:
        return Thread(self.source_of(session), session.path)

    def thread_of(self, session: Session, path: str, inline: str = "") -> Thread:
        """The thread in one of a session's parts, such as a hit's."""
        parts = () if path == session.path else self.parts(session).values()
        source = next((part.source for part in parts if part.path == path), self.source_of(session))
        return Thread(source, path, inline)

    def subagents_of(self, session: Session, thread: Thread, block: Block) -> list[Thread]:
        """The subagent that this block started or, for a workflow, all of them."""
        if not block.call or block.call.action != "agent":
            return []
        return _started_by(block, thread, self._subagents(session))

    def subagent_of(self, session: Session, thread: Thread, block: Block) -> Thread | None:
        return next(iter(self.subagents_of(session, thread, block)), None)

    def launcher_of(self, session: Session, parent: Thread, blocks: Iterable[Block], inner: Thread) -> Block | None:
        """The one among a thread's blocks that started a subagent."""
        subagents = self._subagents(session)
        return next((block for block in blocks if inner in _started_by(block, parent, subagents)), None)

    def _subagents(self, session: Session) -> Subagents:
        """Kept until the next change, since an export asks once for each of them."""
        if session.key not in self._known_subagents:
            self._known_subagents = {session.key: Subagents(self.parts(session).values())}
        return self._known_subagents[session.key]


def _started_by(block: Block, thread: Thread, subagents: Subagents) -> list[Thread]:
    call = block.call
    if not call or call.action != "agent":
        return []
    parts = subagents.started_by(block, call, thread.path)
    if call.inline and not parts:
        return [thread._replace(inline=call.subagent)]
    return [Thread(part.source, part.path) for part in parts]
