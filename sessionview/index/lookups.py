"""Entries that are wanted for their own sake, and not as hits: the calls on a file, and a session's prompts."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from sessionview.index.database import Index
from sessionview.index.parts import source_name
from sessionview.index.segments import CALLS, PART_SHIFT, PROMPTS, SEPARATOR, Entry, Segment, segment_ids
from sessionview.sources.base import Source
from sessionview.sources.titles import HOUSEKEEPING_COMMANDS

_BARE_COMMAND = re.compile(SEPARATOR + rb"/[^/ \xff]++" + SEPARATOR)


class FileCall(NamedTuple):
    session: str
    """The session's key."""
    source: Source
    path: str
    """Of the part that holds the call."""
    entry: Entry


def calls_on(index: Index, sources: Iterable[Source], path_end: str) -> list[FileCall]:
    """Every read or edit of a file whose path ends so."""
    named = {source_name(source): source for source in sources}
    with index.connect() as db:
        rows = db.execute(
            "SELECT session, source, parts.path, segments.* FROM touched"
            f" JOIN segments ON segments.id = segment JOIN parts ON parts.id = segment >> {PART_SHIFT}"
            " WHERE chosen AND instr(files, ?)",
            (path_end.encode(errors="replace") + b"\n",),
        ).fetchall()
    return [
        FileCall(key, named[source], os.fsdecode(path), entry)
        for key, source, path, _, *columns in rows
        if source in named
        for entry in Segment.stored(columns).entries()
        if entry.files and any(file.endswith(path_end) for file in entry.files)
    ]


def prompts_in(index: Index, part_id: int) -> list[Entry]:
    """What set a main thread to work, in order of time: its prompts and slash commands. A rewound one has no `turn`."""
    with index.connect() as db:
        query = "SELECT * FROM segments WHERE id BETWEEN ? AND ? AND +layer IN (?, ?) ORDER BY id"
        rows = db.execute(query, (*segment_ids(part_id), PROMPTS, CALLS)).fetchall()
    found: dict[str, Entry] = {}
    for _, *columns in rows:
        segment = Segment.stored(columns)
        # A command without arguments is kept only among the calls.
        if segment.layer == PROMPTS or _BARE_COMMAND.search(SEPARATOR + segment.text + SEPARATOR):
            for entry in filter(_is_request, segment.entries()):
                found.setdefault(entry.id, entry)
    return sorted(found.values(), key=lambda entry: entry.time)


def _is_request(entry: Entry) -> bool:
    if entry.kind == "command":
        return entry.text.startswith("/") and entry.text.partition(" ")[0] not in HOUSEKEEPING_COMMANDS
    return entry.kind == "prompt"
