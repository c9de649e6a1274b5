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
    forked_from,
    header,
    list_rollouts,
    open_rollout,
    story,
    titles,
    unpacking,
)
from sessionview.sources.codex.parser import CodexParser
from sessionview.sources.fields import string
from sessionview.sources.lines import LINE_LIMIT, LineReader, feed_line
from sessionview.sources.parser import Update

FILE_BITS = 40
"""Above these bits, a span's offset says how many files before the last one its record lies."""
COMPRESSION = 6


def _in_reading_order(span: Span) -> tuple[int, int]:
    return -(span[0] >> FILE_BITS), span[0]


class StoryReader:
    """Reads the files that will not grow, then follows the last one."""

    def __init__(self, root: Path, path: str) -> None:
        self.root, self.path = root, path
        self.parser: CodexParser | None = None
        self.stream: Stream | None = None

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "stream": None}

    def _start(self) -> CodexParser:
        self.stamp, self.story = stamp_of(self.path), story(self.root, self.path)
        self.parser = CodexParser(self.root, self.story)
        self.done, self.offset, self.stream = 0, 0, None
        self.last = None if self.path.endswith(".zst") else LineReader(self.path, self._shared_parser)
        return self.parser

    def _shared_parser(self) -> CodexParser:
        assert self.parser
        return self.parser

    def read(self, budget: int) -> Update | None:
        parser = self.parser or self._start()
        files = self.story.files
        if not (self.last and self.story.complete) and stamp_of(self.path) != self.stamp:
            return self._restart()
        if self.done < len(files) - bool(self.last):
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
        file, stop = self.story.files[self.done], self.offset + budget
        base = len(self.story.files) - 1 - self.done << FILE_BITS
        parser.move_to(file)
        if file.path.endswith(".zst"):
            # It is kept between reads because seeking in it means unpacking it again.
            self.stream = self.stream or open_rollout(file.path, detached=True)
        with nullcontext(self.stream) if self.stream else open_rollout(file.path) as stream:
            stream.seek(self.offset)
            while self.offset < stop:
                if parser.past_fork or not (line := stream.readline(LINE_LIMIT)):
                    self.done, self.offset, self.stream = self.done + 1, 0, None
                    return
                feed_line(parser, line, (base + self.offset, len(line)))
                self.offset += len(line)


class CodexSource(AgentSource):
    agent = command = "codex"
    name = "Codex"
    home, variable = "~/.codex", "CODEX_HOME"
    resume, fork = "resume {}", "fork {}"

    def scan(self) -> Iterator[Part]:
        """A session's part is its newest file."""
        sessions, names = list_rollouts(self.root).sessions, titles(self.root)
        for name, files in sessions.items():
            # What a fork refers to never changes, but it can go missing.
            bases = sessions.get(forked_from(files[0].path), [])[:1] + files[:-1]
            for part in stamped(files[-1].path, (names.get(name), *(file.path for file in bases))):
                yield part._replace(size=part.size * COMPRESSION) if part.path.endswith(".zst") else part

    def is_gone(self, path: str) -> bool:
        """A file that is there but was left out has a successor."""
        return super().is_gone(path) or bool(stamp_of(path))

    def open(self, path: str) -> Reader:
        return StoryReader(self.root, path)

    def fetch(self, path: str, wanted: Mapping[str, Sequence[Span]]) -> list[Block]:
        """A call can be made from its own records, though its id cannot. Its first record tells which it is."""
        names = {spans[0]: name for name, spans in wanted.items()}
        spans = sorted({span for spans in wanted.values() for span in spans}, key=_in_reading_order)
        parser = CodexParser(self.root, story(self.root, path))
        parser.facts.cwd = string(header(path).get("cwd"))
        for span, line in zip(spans, self.records(path, spans), strict=True):
            feed_line(parser, line, span)
        blocks = [block for block in parser.take(caught_up=False).blocks if block.call and block.spans[0] in names]
        for block in blocks:
            block.id = names[block.spans[0]]
        return blocks if len(blocks) == len(wanted) else super().fetch(path, wanted)

    def is_plain(self, path: str) -> bool:
        return not path.endswith(".zst") and len(story(self.root, path).files) == 1

    def records(self, path: str, spans: Iterable[Span]) -> list[bytes]:
        files, pieces = story(self.root, path).files, []
        for back, run in groupby(spans, lambda span: span[0] >> FILE_BITS):
            if back >= len(files):
                raise FileNotFoundError("an earlier file of this session is gone")
            with unpacking(), open_rollout(files[-1 - back].path) as stream:
                for offset, length in run:
                    stream.seek(offset - (back << FILE_BITS))
                    pieces.append(stream.read(length))
        return pieces
