"""What every record of a Claude Code file has around its content: its place in the tree, its time and its origin."""

from __future__ import annotations

import os
import re
from collections.abc import Set
from functools import lru_cache

from sessionview.model import Block, Call, Facts, Kind, Span
from sessionview.model.blocks import Sort
from sessionview.sources.base import UUID
from sessionview.sources.claude.tree import Tree
from sessionview.sources.fields import Record, mapping, moment, string
from sessionview.sources.parser import Parser

_ID = re.compile(UUID)
_LONGEST_FOLDER_NAME = 200


@lru_cache(1024)
def folder_name(cwd: str) -> str:
    """The start of the name that Claude Code gives a directory's folder. An astral character is two UTF-16 units."""
    return re.sub(r"[^A-Za-z0-9]", "-", re.sub("[\U00010000-\U0010ffff]", "--", cwd))[:_LONGEST_FOLDER_NAME]


class Stream(Parser):
    def __init__(self, path: str, alone: bool) -> None:
        """A subagent's file that is opened `alone` counts as a session."""
        self.path = path
        self.alone = alone
        self.stem = path[: -len(".jsonl")] if path.lower().endswith(".jsonl") else path
        name = os.path.basename(self.stem)
        is_agent = name.startswith("agent-")
        owner, _, below = self.stem.rpartition(f"{os.sep}subagents{os.sep}")
        is_nested = bool(owner) and (is_agent or bool(_ID.fullmatch(os.path.basename(owner))))
        self.home = owner if is_nested and not alone else self.stem
        """The session's own folder."""
        folder, session = os.path.split(self.home)
        super().__init__(Facts(session, folder=os.path.basename(folder)))
        self.is_side_file = is_nested or is_agent
        self.is_named_by_id = bool(_ID.fullmatch(name))
        """If not, it is a subagent or was renamed, and another session's id in it is no sign of a fork."""
        if self.is_side_file and not alone:
            self.facts.subagent = name.removeprefix("agent-")
            self.facts.session = session if is_nested else ""
            if is_agent and below.startswith(f"workflows{os.sep}"):
                self.facts.workflow = below.split(os.sep)[1]
        self.tree = Tree()
        self.last_cwd = ""
        self.is_cwd_settled = False
        self.is_prompted = False
        """Something that the model would reply to has been shown since its last reply."""
        # Of the record in hand:
        self.span: Span = (0, 0)
        self.uuid = ""
        self.original = ""
        """Its uuid in the session that it was copied from, if it has a new one here."""
        self.thread = ""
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
        if not self.is_cwd_settled:
            self._locate(record)

    def _locate(self, record: Record) -> None:
        """A session resumes in the first directory that its folder is named for, else in its first."""
        facts = self.facts
        facts.session = facts.session or string(record.get("sessionId"))
        cwd = string(record.get("cwd"))
        if not cwd or cwd == self.last_cwd:
            return
        self.last_cwd = cwd
        facts.cwd = facts.cwd or cwd
        if facts.session and folder_name(cwd) == facts.folder[:_LONGEST_FOLDER_NAME]:
            self.relocate(cwd)

    def relocate(self, cwd: str) -> None:
        if cwd:
            self.facts.cwd = cwd
            self.is_cwd_settled = True

    def made_in(self, session: object) -> None:
        """This record and those after it were first written in this session."""
        self.inherited = session != self.facts.session and self.is_named_by_id and bool(string(session))
        if self.inherited:
            self.facts.parent = string(session)

    def block(self, kind: Kind, text: str, index: int = 0, call: Call | None = None, name: str = "") -> Block:
        """Add a block for the item at `index` of the record in hand. A `name` must be the same in all copies."""
        block = Block(name or f"{self.uuid}:{index}", kind, self.time, text, [self.span], self.uuid, call)
        block.thread = self.thread
        block.inherited = self.inherited
        if self.original and not name:
            block.key = f"{self.original}:{index}"
        return self.add(block)

    def notice(self, sort: Sort, text: str, index: int = 0, number: int = 0) -> Block:
        """`number` counts the notices of one item."""
        name = f"{self.original or self.uuid}:{index}.{number}" if number else ""
        block = self.block("notice", text, index, name=name)
        block.sort = sort
        return block
