"""Every query of opencode's database. It also holds credentials, so only the tables named here are read."""

from __future__ import annotations

import sqlite3
from typing import Any, NamedTuple

from sessionview.sources.fields import Record, millis, string
from sessionview.sources.lines import decoded


class Schema(NamedTuple):
    sessions: str
    messages: str
    order: tuple[str, ...]
    kind: str
    parts: str
    """A clause that selects the parts of the message `m`."""
    part_order: str
    superseded_until: int = 0
    """Sessions last changed before this time were copied to the newer layout. Those missing there were deleted."""

    @property
    def current(self) -> str:
        """A condition on the table of sessions."""
        return f"time_updated > {self.superseded_until}" if self.superseded_until else "true"


V1 = Schema("session", "message", ("time_created", "id"), "''", "part AS p WHERE p.message_id = m.id", "p.id")
V2 = Schema(
    "session_v2",
    "session_message",
    ("seq",),
    "type",
    "session_part AS p WHERE p.session_id = m.session_id AND p.message_id = m.id",
    "p.ordinal",
)


class Head(NamedTuple):
    """A message without its content."""

    id: str
    kind: str
    created: Any
    updated: Any

    @property
    def identity(self) -> tuple[str, str, Any]:
        return self.id, self.kind, self.created


class Survey(NamedTuple):
    """Enough of a session to tell that it changed."""

    id: Any
    updated: Any
    messages: int
    stamp: str


def layouts(db: sqlite3.Connection) -> list[Schema]:
    """The newer first. An upgrade copies sessions and leaves the old tables behind."""
    tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    newer = V2 if "session_part" in tables else V2._replace(parts="")
    found = [layout for layout in (newer, V1) if layout.sessions in tables and layout.messages in tables]
    if found == [newer, V1] and "kv" in tables:
        found[1] = V1._replace(superseded_until=_migration_time(db))
    return found


def _migration_time(db: sqlite3.Connection) -> int:
    """When the upgrade had copied all sessions. 0 until then."""
    row = db.execute("SELECT value, time_updated FROM kv WHERE key = 'migration.v1-v2'").fetchone()
    value, time = row or ("", 0)
    return time if decoded(value).get("phase") == "completed" and type(time) is int else 0


def survey(db: sqlite3.Connection, layout: Schema, latest: int, session: str | None = None) -> list[Survey]:
    """One session or all. Writing a part does not touch its session's row, so the `latest` messages are looked at."""
    own = f"FROM {layout.messages} AS m WHERE m.session_id = s.id"
    parts = f"(SELECT count(*) || ':' || total(p.time_updated) FROM {layout.parts})" if layout.parts else "''"
    backwards = ", ".join(f"m.{column} DESC" for column in layout.order)
    rows = db.execute(
        f"SELECT id, time_updated, (SELECT count(*) {own}), title, directory, parent_id, revert,"
        f" (SELECT group_concat(mark) FROM"
        f" (SELECT m.time_updated || ':' || {parts} AS mark {own} ORDER BY {backwards} LIMIT {latest}))"
        f" FROM {layout.sessions} AS s WHERE {layout.current} {'' if session is None else 'AND id = ?'}",
        () if session is None else (session,),
    )
    return [
        Survey(name, updated, messages, ascii((layout.sessions, updated, messages, *rest)))
        for name, updated, messages, *rest in rows
    ]


class Stored:
    """One session's rows. It lasts no longer than its connection."""

    def __init__(self, db: sqlite3.Connection, name: str) -> None:
        self.db = db
        self.name = name
        self.layouts = layouts(db)
        for layout in self.layouts:
            self.layout = layout
            self.row = self._session(name)
            if self.row:
                return
        raise FileNotFoundError(f"no session {name}")

    def _session(self, name: str) -> Record:
        cursor = self.db.execute(
            f"SELECT * FROM {self.layout.sessions} WHERE id = ? AND {self.layout.current}", (name,)
        )
        columns = [column[0] for column in cursor.description]
        return dict(zip(columns, cursor.fetchone() or (), strict=False))

    def heads(self) -> list[Head]:
        layout = self.layout
        rows = self.db.execute(
            f"SELECT CAST(id AS TEXT), {layout.kind}, time_created, time_updated FROM {layout.messages}"
            f" WHERE session_id = ? AND id NOT NULL ORDER BY {', '.join(layout.order)}",
            (self.name,),
        )
        return list(map(Head._make, rows))

    def content(self, head: Head) -> tuple[bytes, list[bytes]]:
        """A message's JSON, and that of its parts."""
        layout = self.layout
        select = "SELECT ifnull(CAST({}.data AS BLOB), x'') FROM {}"
        data = self.db.execute(select.format("m", f"{layout.messages} AS m WHERE id = ?"), (head.id,)).fetchone()
        parts = f"(SELECT ? AS id, ? AS session_id) AS m, {layout.parts} ORDER BY {layout.part_order}"
        rows = self.db.execute(select.format("p", parts), (head.id, self.name)) if layout.parts else ()
        return data[0] if data else b"", [part for (part,) in rows]

    def top(self) -> str:
        """The session that a subagent belongs to, at any depth."""
        names = [self.name]
        row = self.row
        while (parent := string(row.get("parent_id"))) and parent not in names:
            names.append(parent)
            row = self._session(parent)
        return names[-1]

    def origin(self, heads: list[Head]) -> str:
        """The session that this one was forked from. The old layout has no link, but copies keep their times."""
        created = self.row.get("time_created")
        copied = [head.created for head in heads if 0 < millis(head.created) < millis(created)]
        linked = string(self.row.get("fork_session_id"))
        if linked or not copied:
            return linked
        holds = f"EXISTS (SELECT 1 FROM {self.layout.messages} WHERE session_id = s.id AND time_created = ?)"
        found = self.db.execute(
            f"SELECT id FROM {self.layout.sessions} AS s WHERE time_created < ? AND {holds} AND {holds}"
            " ORDER BY time_created",
            (created, copied[0], copied[-1]),
        ).fetchone()
        return string(found and found[0])

    def old_summary(self, head: Head) -> Record:
        """The request behind a compaction. An upgrade leaves it, and so its tokens, in the old tables."""
        query = "SELECT data FROM message WHERE session_id = ? AND time_created >= ? ORDER BY time_created, id LIMIT 4"
        if self.layouts[-1].messages != V1.messages:
            return {}
        messages = (decoded(raw) for (raw,) in self.db.execute(query, (self.name, head.created)))
        return next((message for message in messages if message.get("parentID") == head.id), {})
