"""Codex's sessions as parts, and a reader that goes through all the files of one."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from itertools import groupby
from pathlib import Path

from sessionview.model import Block, Span
from sessionview.sources.agent import AgentSource, stamp_of, stamped
from sessionview.sources.base import Part, Reader
from sessionview.sources.codex.files import (
    Stream,
    header,
    list_rollouts,
    open_rollout,
    relatives,
    story,
    thread_names,
    unpacking,
)
from sessionview.sources.codex.parser import CodexParser
from sessionview.sources.codex.tools import polled_by
from sessionview.sources.fields import string
from sessionview.sources.lines import LINE_LIMIT, LineReader, feed_line
from sessionview.sources.parser import Update

FILE_BITS = 40
"""Above these bits, a span's offset says how many files before the last one its record lies."""
COMPRESSION = 6


def _in_reading_order(span: Span) -> tuple[int, int]:
    return -(span[0] >> FILE_BITS), span[0]


def _ancestors(name: str, related: Mapping[str, list[str]]) -> list[str]:
    """Those that are there, at any remove. `related` has the direct ones of every session that is."""
    found = [name]
    for session in found:
        found += [other for other in dict.fromkeys(related[session]) if other in related and other not in found]
    return found[1:]


class StoryReader:
    """Reads the files that will not grow, then follows the last one."""

    def __init__(self, root: Path, path: str) -> None:
        self.root = root
        self.path = path
        self.parser: CodexParser | None = None
        self.stream: Stream | None = None

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "stream": None}

    def _start(self) -> CodexParser:
        self.stamp = stamp_of(self.path)
        self.story = story(self.root, self.path)
        self.parser = CodexParser(self.root, self.story)
        self._open_file(0)
        self.last = None if self.path.endswith(".zst") else LineReader(self.path, self._shared_parser)
        return self.parser

    def _open_file(self, done: int) -> None:
        self.done = done
        self.offset = 0
        self.stream = None

    def _shared_parser(self) -> CodexParser:
        assert self.parser
        return self.parser

    def read(self, budget: int) -> Update | None:
        parser = self.parser or self._start()
        files = self.story.files
        if not (self.last and self.story.complete) and stamp_of(self.path) != self.stamp:
            return self._restart()
        finished_files = len(files) - 1 if self.last else len(files)
        if self.done < finished_files:
            try:
                with unpacking():
                    self._feed(parser, budget)
            except FileNotFoundError:
                return self._restart()
            return parser.take(caught_up=self.done == len(files))
        parser.move_to(files[-1])
        update = self.last.read(budget) if self.last else None
        if update and (update.reset or not all(os.path.exists(file.path) for file in files[:-1])):
            return self._restart()
        return update

    def _restart(self) -> Update:
        self._start()
        return Update([], [], reset=True)

    def _feed(self, parser: CodexParser, budget: int) -> None:
        file = self.story.files[self.done]
        stop = self.offset + budget
        base = (len(self.story.files) - 1 - self.done) << FILE_BITS
        parser.move_to(file)
        if file.path.endswith(".zst"):
            # It is kept between reads because seeking in it means unpacking it again.
            self.stream = self.stream or open_rollout(file.path, detached=True)
        with nullcontext(self.stream) if self.stream else open_rollout(file.path) as stream:
            stream.seek(self.offset)
            while self.offset < stop:
                line = stream.readline(LINE_LIMIT)
                if parser.past_fork or not line:
                    self._open_file(self.done + 1)
                    return
                feed_line(parser, line, (base + self.offset, len(line)))
                self.offset += len(line)


class CodexSource(AgentSource):
    agent = "codex"
    command = "codex"
    name = "Codex"
    home = "~/.codex"
    variable = "CODEX_HOME"
    resume = "resume {}"
    fork = "fork {}"

    def scan(self) -> Iterator[Part]:
        """A session's part is its newest file."""
        sessions = list_rollouts(self.root).sessions
        names = thread_names(self.root)
        related = {name: relatives(files[0].path) for name, files in sessions.items()}
        for name, files in sessions.items():
            # What a fork or a subagent refers to never changes, but it can go missing.
            bases = [sessions[ancestor][0] for ancestor in _ancestors(name, related)] + files[:-1]
            for part in stamped(files[-1].path, (names.get(name), *(file.path for file in bases))):
                yield part._replace(size=part.size * COMPRESSION) if part.path.endswith(".zst") else part

    def is_gone(self, path: str) -> bool:
        """A file that is there but was left out has a successor."""
        return super().is_gone(path) or bool(stamp_of(path))

    def open(self, path: str) -> Reader:
        return StoryReader(self.root, path)

    def fetch(self, path: str, wanted: Mapping[str, Sequence[Span]]) -> list[Block]:
        """Most calls can be made from their own records. The whole session is read only for the others."""
        spans = sorted({span for spans in wanted.values() for span in spans}, key=_in_reading_order)
        parser = CodexParser(self.root, story(self.root, path))
        parser.facts.cwd = string((header(path) or {}).get("cwd"))
        for span, line in zip(spans, self.records(path, spans), strict=True):
            feed_line(parser, line, span)
        # A block's id depends on what came before it, so it is known here by its records.
        names = {tuple(spans): name for name, spans in wanted.items()}
        blocks = [block for block in parser.take(caught_up=False).blocks if block.kind in ("tool", "command")]
        made = [tuple(block.spans) for block in blocks]
        is_exact = len(made) == len(wanted) and set(made) == set(names) and len(names) == len(wanted)
        if not is_exact or any(polled_by(block.call) for block in blocks):
            return super().fetch(path, wanted)
        for block in blocks:
            block.id = names[tuple(block.spans)]
        return blocks

    def is_plain(self, path: str, stop: int) -> bool:
        return not path.endswith(".zst") and stop < 1 << FILE_BITS

    def records(self, path: str, spans: Iterable[Span]) -> list[bytes]:
        files = story(self.root, path).files
        pieces = []
        for back, run in groupby(spans, lambda span: span[0] >> FILE_BITS):
            if back >= len(files):
                raise FileNotFoundError("an earlier file of this session is gone")
            with unpacking(), open_rollout(files[-1 - back].path) as stream:
                for offset, length in run:
                    stream.seek(offset - (back << FILE_BITS))
                    pieces.append(stream.read(length))
        return pieces
