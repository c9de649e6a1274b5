"""Claude Code's `history.jsonl`: a line for everything that was typed, which outlives the clean-up of transcripts.

Each session in it is a part, named `history.jsonl#ID`, and a span is a line's number within its session. Clients
before 2.0.77 logged no id, so their lines are grouped into sittings in one project, under ids that are ours.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from sessionview.model import Block, Facts, Kind, Problem, Session, Span
from sessionview.model.status import Registration
from sessionview.sources.base import Part, Reader, Source, file_part
from sessionview.sources.fields import Record, mapping, millis, string
from sessionview.sources.lines import decoded, feed_line
from sessionview.sources.parser import Parser, Update

ABSENT = "absent"
SITTING_PAUSE = 3600
"""Lines without an id that lie further apart than this belong to different sittings."""
SITTING_SUFFIX = "-prompts"
LEEWAY_SECONDS = 60
"""Between the times that the log and a transcript give to one prompt."""
ECHO_SECONDS = 0.1
"""Old clients logged a command several times over."""

_COMMAND = re.compile(r"!|/[\w:.-]+(?:\s|\Z)")
_PASTE = re.compile(r"\[Pasted text #(\d{1,9})(?: \+\d{1,9} lines?)?\]")
_SESSION_ID = re.compile(rb'"sessionId": ?"([\w-]{1,80})"')


@dataclass(frozen=True)
class PromptLogSource(Source):
    """Its root is a config folder."""

    agent = "claude"
    command = "claude"
    prompts_only = True

    @property
    def key(self) -> str:
        return f"{self.agent}:{self.file}"

    @property
    def file(self) -> Path:
        return self.root / "history.jsonl"

    @property
    def folder(self) -> Path:
        """A session turns up here when its transcript goes, so it is the transcripts that are watched."""
        return self.root / "projects"

    def stamp(self) -> str:
        try:
            return file_part(str(self.file)).stamp
        except (FileNotFoundError, NotADirectoryError):
            return ABSENT

    def scan(self) -> Iterable[Part]:
        file = str(self.file)
        for session_id, lines in _sessions_in(file, self.stamp()).items():
            data = b"".join(lines)
            yield Part(f"{file}#{session_id}", len(data), _time_of(decoded(lines[-1])), f"{zlib.crc32(data)}")

    def is_gone(self, path: str) -> bool:
        return True

    def is_plain(self, path: str, stop: int) -> bool:
        return False

    def open(self, path: str) -> Reader:
        return PromptLogReader(self, path.rpartition("#")[2])

    def lines_of(self, session_id: str) -> list[bytes]:
        lines = _sessions_in(str(self.file), self.stamp()).get(session_id)
        if not lines:
            raise FileNotFoundError(f"{self.file} no longer holds this session")
        return lines

    def records(self, path: str, spans: Iterable[Span]) -> list[bytes]:
        lines = self.lines_of(path.rpartition("#")[2])
        return [b"".join(lines[number : number + 1]) for number, _ in spans]

    def register(self) -> Mapping[str, Registration]:
        return {}

    def resume_arguments(self, session: Session, fork: bool) -> list[str]:
        raise Problem("this session's transcript was deleted and only its prompts remain, so it cannot be resumed")


class PromptLogReader:
    """A session's lines are few, so all are read again when any changes."""

    def __init__(self, source: PromptLogSource, session_id: str) -> None:
        self.source = source
        self.session_id = session_id
        self.lines: list[bytes] = []

    def read(self, budget: int) -> Update | None:
        lines = self.source.lines_of(self.session_id)
        if lines == self.lines:
            return None
        parser = PromptLogParser(self.session_id, self.source.root / "paste-cache")
        for number, line in enumerate(lines):
            feed_line(parser, line, (number, len(line)))
        reset = bool(self.lines)
        self.lines = lines
        return parser.take(caught_up=True, reset=reset)


class PromptLogParser(Parser):
    def __init__(self, session_id: str, paste_cache: Path) -> None:
        super().__init__(Facts(session=session_id))
        self.paste_cache = paste_cache
        self.previous: Block | None = None
        self.holds_words = False
        """It holds more than bare commands, such as `/exit`."""

    def feed(self, record: Record, span: Span) -> None:
        text = self._with_pastes(record).strip()
        time = _time_of(record)
        is_echo = self.previous and self.previous.text == text and abs(time - self.previous.time) < ECHO_SECONDS
        if not text or is_echo:
            return
        kind: Kind = "command" if _COMMAND.match(text) else "prompt"
        self.facts.cwd = self.facts.cwd or string(record.get("project"))
        self.previous = self.add(Block(f"log:{self.facts.session}:{span[0]}", kind, time, text, [span]))
        if self.previous.is_users_words:
            self.holds_words = True
            self.active(time)

    def describe(self, facts: Facts) -> None:
        facts.listed = self.holds_words and not facts.trivial
        facts.busy = False

    def _with_pastes(self, record: Record) -> str:
        """A paste whose text is gone keeps its placeholder."""
        pastes = mapping(record.get("pastedContents"))

        def content(placeholder: re.Match[str]) -> str:
            paste = mapping(pastes.pop(placeholder[1], None))
            return string(paste.get("content")) or self._cached(string(paste.get("contentHash"))) or placeholder[0]

        return _PASTE.sub(content, string(record.get("display")))

    def _cached(self, name: str) -> str:
        if not name.isalnum():
            return ""
        try:
            return (self.paste_cache / f"{name}.txt").read_text("utf-8", "replace")
        except OSError:
            return ""


def surviving_sittings(sessions: Collection[Session]) -> set[str]:
    """The keys of the sittings that were not deleted at all: they begin and end within transcripts of their folder."""
    sittings = [session for session in sessions if session.deleted and session.id.endswith(SITTING_SUFFIX)]
    transcripts: dict[str, list[Session]] = {sitting.cwd: [] for sitting in sittings}
    for session in sessions if sittings else ():
        if session.cwd in transcripts and session.agent == "claude" and not session.deleted:
            transcripts[session.cwd].append(session)

    def is_covered(time: float, cwd: str) -> bool:
        return any(it.started - LEEWAY_SECONDS <= time <= it.updated + LEEWAY_SECONDS for it in transcripts[cwd])

    return {it.key for it in sittings if is_covered(it.started, it.cwd) and is_covered(it.updated, it.cwd)}


class Sitting(NamedTuple):
    id: str
    last_time: float


@lru_cache(4)
def _sessions_in(file: str, stamp: str) -> dict[str, list[bytes]]:
    """The log's lines by session. The stamp only tells the cache that the file has changed."""
    sessions: dict[str, list[bytes]] = {}
    sittings: dict[str, Sitting] = {}
    if stamp == ABSENT:
        return sessions
    for line in Path(file).read_bytes().split(b"\n"):
        if found := _SESSION_ID.search(line):
            sessions.setdefault(found[1].decode(), []).append(line)
        elif record := decoded(line):
            project = string(record.get("project"))
            sittings[project] = _continued(sittings.get(project), project, _time_of(record))
            sessions.setdefault(sittings[project].id, []).append(line)
    return sessions


def _continued(sitting: Sitting | None, project: str, time: float) -> Sitting:
    if sitting and abs(time - sitting.last_time) <= SITTING_PAUSE:
        return Sitting(sitting.id, time)
    return Sitting(f"{zlib.crc32(ascii((project, time)).encode()):08x}{SITTING_SUFFIX}", time)


def _time_of(record: Record) -> float:
    return millis(record.get("timestamp"))
