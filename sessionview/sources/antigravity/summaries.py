"""What is known of each conversation outside its transcript. Any of these files may be missing or broken."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from sessionview.sources.agent import stamp_of
from sessionview.sources.databases import reading
from sessionview.sources.fields import sidecar, string
from sessionview.sources.lines import decoded

_DATABASE = "conversation_summaries.db"
_HISTORY = "history.jsonl"
_LATEST = "cache/last_conversations.json"
_QUERY = "SELECT conversation_id, title, workspace_uris, parent_conversation_id FROM conversation_summaries"


class Conversation(NamedTuple):
    title: str = ""
    cwd: str = ""
    parent: str = ""


def summaries(root: Path) -> dict[str, Conversation]:
    stamps = [stamp_of(f"{root}/{name}") for name in (_DATABASE, _DATABASE + "-wal", _HISTORY, _LATEST)]
    return _read(root, *stamps)


@lru_cache(1)
def _read(root: Path, *stamps: str) -> dict[str, Conversation]:
    found = {string(name): Conversation(cwd=cwd) for cwd, name in sidecar(root / _LATEST).items()}
    with suppress(OSError):
        for entry in map(decoded, (root / _HISTORY).read_bytes().splitlines()):
            if cwd := string(entry.get("workspace")):
                found[string(entry.get("conversationId"))] = Conversation(cwd=cwd)
    with suppress(OSError), reading(root / _DATABASE) as db:
        for row in db.execute(_QUERY):
            name, title, places, parent = map(string, row)
            url = re.search(r'"file://([^"]+)"', places)
            cwd = unquote(url[1]) if url else found.get(name, Conversation()).cwd
            found[name] = Conversation(title, cwd, parent)
    return found


def summary_of(known: dict[str, Conversation], name: str) -> Conversation:
    """With the top conversation as a subagent's parent."""
    summary = known.get(name, Conversation())
    top = ""
    seen = {"", name}
    parent = summary.parent
    while parent not in seen:
        top = parent
        seen.add(parent)
        parent = known.get(parent, Conversation()).parent
    return summary._replace(parent=top)
