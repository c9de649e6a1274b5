"""What every record of a Claude Code file has around its content: its place in the tree, its time and its origin."""

from __future__ import annotations

import os
import re
from collections.abc import Set
from functools import lru_cache

from sessionview.model import Block, Call, Facts, Kind, Span
from sessionview.sources.base import UUID
from sessionview.sources.claude.tree import Tree
from sessionview.sources.fields import Record, mapping, moment, string
from sessionview.sources.parser import Parser

_ID = re.compile(UUID)


@lru_cache(1024)
def folder_name(cwd: str) -> str:
    """The start of the name that Claude Code gives a directory's folder. An astral character is two UTF-16 units."""
    return re.sub(r"[^A-Za-z0-9]", "-", re.sub("[\U00010000-\U0010ffff]", "--", cwd))[:200]


class Stream(Parser):
    def __init__(self, path: str, alone: bool) -> None:
        """A subagent's file that is opened `alone` counts as a session."""
        self.stem = path[:-6] if path[-6:].lower() == ".jsonl" else path
        name = self.stem.rpartition(os.sep)[2]
        owner = self.stem.rpartition(f"{os.sep}subagents{os.sep}")[0]
        nested = bool(owner) and (name.startswith("agent-") or bool(_ID.fullmatch(owner.rpartition(os.sep)[2])))
        self.home = owner if nested and not alone else self.stem
        """The session's own folder."""
        folder, _, session = self.home.rpartition(os.sep)
        super().__init__(Facts(session, folder=folder.rpartition(os.sep)[2]))
        self.is_side_file = nested or name.startswith("agent-")
        self.is_named_by_id = bool(_ID.fullmatch(name))
        """If not, it is a subagent or was renamed, and another session's id in it is no sign of a fork."""
        if self.is_side_file and not alone:
            self.facts.subagent = name.removeprefix("agent-")
            self.facts.session = session if nested else ""
        self.tree = Tree()
        self.cwd: str | None = ""
        """The last directory seen, or None once the one to resume in is known."""
        # Of the record in hand:
        self.span: Span = (0, 0)
        self.uuid = self.original = self.thread = ""
        self.time = 0.0
        self.inherited = False

    def is_record(self, value: Record) -> bool:
        return "sessionId" in value or "parentUuid" in value

    def abandoned(self) -> Set[str]:
        return self.tree.abandoned()

    def open(self, record: Record) -> None:
        """Take in the envelope of a record that may add blocks."""
        self.time = moment(record.get("timestamp")) or self.time
        self.original = ""
        if "forkedFrom" in record:
            origin = mapping(record["forkedFrom"])
            self.original = string(origin.get("messageUuid"))
            self.made_in(origin.get("sessionId"))
        if self.cwd is not None:
            self._locate(record)

    def _locate(self, record: Record) -> None:
        """A session resumes in the first directory that its folder is named for, else in its first."""
        facts, cwd = self.facts, string(record.get("cwd"))
        facts.session = facts.session or string(record.get("sessionId"))
        if cwd and cwd != self.cwd:
            settled = bool(facts.session) and folder_name(cwd) == facts.folder[:200]
            facts.cwd, self.cwd = (cwd, None) if settled else (facts.cwd or cwd, cwd)

    def made_in(self, session: object) -> None:
        """This record and those after it were first written in this session."""
        self.inherited = session != self.facts.session and self.is_named_by_id and bool(string(session))
        if self.inherited:
            self.facts.parent = string(session)

    def block(self, kind: Kind, text: str, index: int = 0, call: Call | None = None, name: str = "") -> Block:
        uuid = self.uuid
        key = f"{self.original}:{index}" if self.original and not name else ""
        name = name or f"{uuid}:{index}"
        spans = [self.span]
        return self.add(
            Block(name, kind, self.time, text, spans, uuid, call, None, key, self.thread, False, self.inherited)
        )
