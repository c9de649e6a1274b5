"""A parser for replay, which adds all that Claude Code records of files: originals, reads and checkpoints.

A checkpoint is a whole file, kept in `file-history/<session>/` for `/rewind`. Snapshot records list the latest of each
file before every prompt, and a delta record names the one made before a file's first edit. Both become notices that
read the file, as do attached files. So does a notice that a file changed on disk, but it views nothing.
"""

from __future__ import annotations

import posixpath
import re
from contextlib import suppress
from itertools import islice, takewhile
from pathlib import Path

from stringzilla import contains

from sessionview.model import Block, Call, FileView, Span
from sessionview.sources.claude import edits
from sessionview.sources.claude.parser import ClaudeParser
from sessionview.sources.fields import Record, count, mapping, moment, string
from sessionview.sources.lines import LINE_LIMIT
from sessionview.sources.patches import absolute
from sessionview.sources.shell import changes_no_file

READ_LIMIT = 2000
"""Unless told otherwise, a read stops after so many lines. Older clients also cut a line at so many characters."""
INSTANT = 1e-4
AWAITED_CALLS = 12

_NUMBERED = re.compile(r" *(?P<number>\d{1,9})[\t→](?P<text>.*)")
_ASCII_RUN = re.compile(r"[\w.-]+", re.ASCII)
_FORMATTING = (b"fmt", b" format", b":fix", b"--fix", b"--write", b" -w ", b"black", b"isort")


class ReplayParser(ClaudeParser):
    """A call's time is that of its result, since a checkpoint is made between the two."""

    needs_file_texts = True

    def __init__(self, path: str, alone: bool = False, name: str = "") -> None:
        super().__init__(path, alone)
        self._folder = _checkpoint_folder(Path(self.home))
        self._name = name
        self._taken: set[str] = set()
        self._early: list[tuple[str, Record, Span]] = []
        """Checkpoints that were listed before any record named the directory that their paths start from."""
        self._first_edits: dict[str, float] = {}
        """When each file's first edit was asked for."""
        self._wants_command = False
        self._names_file = False
        """Whether the record in hand does."""
        self._needle = max(_ASCII_RUN.findall(name), key=len, default="").encode()
        if self._needle:
            self.wants = self._concerns_file

    def _concerns_file(self, line: bytes) -> bool:
        """Besides its own records, those of formatters, and after each the commands up to one that may write."""
        self._names_file = contains(line, self._needle)
        if self._names_file or not self.facts.cwd:
            self._wants_command = True
            return True
        waiting = self.calls.waiting
        if waiting and any(contains(line, name.encode()) for name in islice(reversed(waiting), AWAITED_CALLS)):
            return True
        if not contains(line, b'"Bash"'):
            return False
        return self._wants_command or self.is_side_file or any(contains(line, sign) for sign in _FORMATTING)

    def add_call(self, item: Record, index: int) -> None:
        super().add_call(item, index)
        if self._wants_command and item.get("name") == "Bash" and not self._names_file:
            self._wants_command = changes_no_file(string(mapping(item.get("input")).get("command")))

    def feed(self, record: Record, span: Span) -> None:
        kind = record.get("type")
        if kind == "file-history-snapshot":
            for path, backup in mapping(mapping(record.get("snapshot")).get("trackedFileBackups")).items():
                self._checkpoint(path, mapping(backup), span)
        elif kind == "file-history-delta":
            self._checkpoint(string(record.get("trackingPath")), mapping(record.get("backup")), span)
        else:
            super().feed(record, span)
            while self._early and self.facts.cwd:
                self._checkpoint(*self._early.pop(0))
            if kind == "attachment":
                self._attached(record, mapping(record.get("attachment")), span)

    def _reply_item(self, record: Record, item: Record, index: int) -> None:
        if item.get("type") not in ("text", "thinking"):
            super()._reply_item(record, item, index)

    def _count(self, usage: Record, name: str, request: str, model: str) -> None:
        """Replay has no use for usage."""

    def answered(self, block: Block, record: Record) -> None:
        # They are kept for hooks' remarks, which say nothing of files, and a session may have hundreds of parsers.
        self.calls.recent.clear()
        call = block.call
        if not call or block.failed:
            return
        details = mapping(record.get("toolUseResult"))
        if call.action == "edit":
            self._first_edits.setdefault(block.text, block.time)
            edits.complete_for_replay(call, details)
        elif call.action == "read":
            call.viewed = _view(details) if details else _numbered_view(call)
        block.time = max(block.time, moment(record.get("timestamp")))

    def _checkpoint(self, tracked: str, backup: Record, span: Span) -> None:
        name = re.split(r"[/\\]", string(backup.get("backupFileName")))[-1]
        if not name or name in self._taken or not self._folder or not tracked.endswith(self._name):
            return
        path = absolute(tracked, self.facts.cwd)
        if not self.facts.cwd and not posixpath.isabs(path):
            self._early.append((tracked, backup, span))
            return
        self._taken.add(name)
        time = moment(backup.get("backupTime")) or self.time
        if count(backup.get("version")) == 1:
            time = min(time, self._first_edits.get(path, time))
        file = self._folder / name
        with suppress(OSError, ValueError):
            if file.is_file() and not file.is_symlink() and file.stat().st_size <= LINE_LIMIT:
                view = FileView(file.read_bytes().decode(errors="surrogateescape"), whole=True, raw=True)
                self._sight(f"checkpoint:{name}", "Checkpoint", path, time - INSTANT, span, view)

    def _attached(self, record: Record, attachment: Record, span: Span) -> None:
        name = f"attached:{string(record.get('uuid')) or span[0]}"
        path = string(attachment.get("filename"))
        time = moment(record.get("timestamp")) or self.time
        if attachment.get("type") == "edited_text_file":
            self._sight(name, "Changed on disk", path, time, span, None)
        elif attachment.get("type") == "file" and (view := _view(mapping(attachment.get("content")))):
            self._sight(name, "Attachment", path, time, span, view)

    def _sight(self, name: str, label: str, path: str, time: float, span: Span, view: FileView | None) -> None:
        self.changed(Block(name, "notice", time, path, [span], call=Call(label, "read", output="", viewed=view)))


def _checkpoint_folder(home: Path) -> Path | None:
    projects = next((folder for folder in home.parents if folder.name == "projects"), None)
    return projects.parent / "file-history" / home.name if projects else None


def _view(details: Record) -> FileView | None:
    """The empty text after a file's last line break counts as a line."""
    file = mapping(details.get("file"))
    text = file.get("content")
    if details.get("type") != "text" or type(text) is not str or not _is_faithful(text):
        return None
    first = max(count(file.get("startLine")), 1)
    shown = text.count("\n") + 1
    if shown != count(file.get("numLines")):
        return None
    if file.get("truncatedByTokenCap"):
        return FileView(text[: text.rfind("\n") + 1], first)
    total = count(file.get("totalLines"))
    if first - 1 + shown == total:
        return FileView(text, first, whole=first == 1, to_end=True)
    return FileView(text + "\n", first, line_breaks=total - 1 if total else None)


def _numbered_view(call: Call) -> FileView | None:
    """From what the model was shown. Only an empty last line tells for certain how the file ends."""
    rows = [_NUMBERED.fullmatch(row) for row in (call.output or "").split("\n")]
    lines = [row["text"] for row in takewhile(bool, rows) if row]
    text = "".join(line + "\n" for line in lines[:-1])
    if not rows[0] or not _is_faithful(text):
        return None
    first = int(rows[0]["number"])
    limit = count(mapping(call.input).get("limit")) or READ_LIMIT
    to_end = not lines[-1] and len(lines) < limit and len(lines) == len(rows)
    return FileView(text, first, whole=to_end and first == 1, to_end=to_end)


def _is_faithful(text: str) -> bool:
    """Whether no byte was replaced in decoding, and no line cut."""
    return "\ufffd" not in text and (len(text) < READ_LIMIT or READ_LIMIT not in map(len, text.split("\n")))
