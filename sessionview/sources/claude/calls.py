"""Calls as blocks, and all that later or earlier records add to them: results, hooks' remarks and reports."""

from __future__ import annotations

import math
import os
from itertools import takewhile

from sessionview.model import Block, Call, Span
from sessionview.model.blocks import Remark, Sort
from sessionview.sources.claude import content, questions, tools
from sessionview.sources.claude.pairing import EarlyResult, Pairing, is_unique
from sessionview.sources.claude.stream import Stream
from sessionview.sources.claude.tasks import TaskList
from sessionview.sources.fields import Record, mapping, mappings, moment, string
from sessionview.sources.lines import decoded, read_spans
from sessionview.sources.parser import stand_in

_FOLLOWED_ACTIONS = frozenset(("todo", "question"))


def _add_early_remarks(block: Block, call: Call, early: EarlyResult) -> None:
    call.remarks = [remark for remark, _ in early.remarks]
    block.spans += [span for _, span in early.remarks]


class CallStream(Stream):
    def __init__(self, path: str, alone: bool) -> None:
        super().__init__(path, alone)
        self.calls = Pairing()
        self.tasks = TaskList()
        self.last_feedback = ""
        self.last_result_time: object = None

    def answered(self, block: Block, record: Record) -> None:
        """A call has been completed from this record. For subclasses."""

    def replay(self, spans: list[Span]) -> list[Block]:
        """The blocks that these records yield alone."""
        raise NotImplementedError

    def add_call(self, item: Record, index: int) -> None:
        target, call = tools.begin(string(item.get("name")) or "Tool", item.get("input"))
        name = string(item.get("id"))
        early = self.calls.claim(name, self.uuid) if name in self.calls.early else None
        if early:
            self._complete_from_earlier(name, self.block("tool", target, index, call, early.block_id), call, early)
            return
        block_id = name if is_unique(name) else f"{self.original or self.uuid}:{index}:{name}"
        self.calls.waiting.setdefault(name, []).append(self.block("tool", target, index, call, block_id))

    def add_result(self, record: Record, item: Record) -> None:
        name = string(item.get("tool_use_id"))
        block = self.calls.answered(name, record)
        if block and block.call:
            self._complete(name, block, block.call, record, item, self.span)
        else:
            self._hold(name, record)
        self.is_prompted = True
        if type(item.get("content")) is list:
            self.open(record)
            content.add_images(self, mappings(item["content"]), f"{self.uuid}:{name}")

    def _hold(self, name: str, record: Record) -> None:
        self.open(record)
        block_id = name if is_unique(name) else f"{self.original or self.uuid}:{name}"
        source = string(record.get("sourceToolAssistantUUID"))
        self.calls.hold(name, EarlyResult(self.span, block_id, self.time, self.thread, source, record))

    def _recall(self, name: str, early: EarlyResult) -> tuple[Record, Record]:
        """An early result's record, and its item in that."""
        record = early.record or decoded(read_spans(self.path, [early.span])[0])
        items = mappings(mapping(record.get("message")).get("content"))
        return record, next((item for item in items if item.get("tool_use_id") == name), {})

    def _complete_from_earlier(self, name: str, block: Block, call: Call, early: EarlyResult) -> None:
        self._complete(name, block, call, *self._recall(name, early), early.span)
        _add_early_remarks(block, call, early)
        self.is_prompted = True

    def show_stray_results(self, until: float = math.inf) -> None:
        """A call that is written late is still older than its result, so anything newer shows that it is missing."""
        unshown = self.calls.unshown
        if self.starts_midway or self.wants:
            unshown.clear()
        for name in list(takewhile(lambda name: unshown[name].time <= until, unshown)):
            stray = unshown.pop(name)
            held = self.calls.early.get(name)
            record, item = self._recall(name, held if held and held.span == stray.span else stray)
            block = stand_in(stray.block_id, stray.time, stray.span, string(record.get("uuid")))
            block.thread = stray.thread
            block.inherited = self.inherited
            if block.call:
                tools.finish(block, block.call, item, {})
                _add_early_remarks(block, block.call, stray)
            self.changed(block)

    def _complete(self, name: str, block: Block, call: Call, record: Record, item: Record, span: Span) -> None:
        details = mapping(record.get("toolUseResult"))
        tools.finish(block, call, item, details)
        if call.action in _FOLLOWED_ACTIONS and not block.failed:
            self._follow(block, call, record, span)
        if call.output and call.output.startswith("<persisted-output>"):
            call.overflow = os.path.join(self.home, "tool-results", tools.persisted_name(call.output, details))
        if call.status == tools.IN_BACKGROUND:
            self.calls.background[name] = block
            self.calls.background[tools.task_name(details) or name] = block
        elif call.status == tools.REFUSED:
            self._add_feedback(block, tools.take_feedback(call), record, span)
        if span != block.spans[0]:
            block.spans.append(span)
        self.calls.recent.append((name, block))
        self.last_result_time = record.get("timestamp")
        self.answered(block, record)
        self.changed(block)

    def _follow(self, block: Block, call: Call, record: Record, span: Span) -> None:
        """Take from a result what reaches beyond its call: the user's own answers, or the state of the task list."""
        details = mapping(record.get("toolUseResult"))
        if call.action == "question":
            for number, words in enumerate(questions.typed_answers(mapping(call.input), details)):
                self._add_words("answer", words, f"{block.id}:answer{number}", record, [block.spans[0], span])
        elif call.name != "TodoWrite":
            self.tasks.apply(block, call, details)

    def _add_feedback(self, refused: Block, words: str, record: Record, span: Span) -> None:
        """Refusing one of several parallel calls refuses them all, with the same words."""
        if not words or (self.is_prompted and words == self.last_feedback):
            return
        self.last_feedback = words
        self._add_words("feedback", words, f"{refused.id}:feedback", record, [refused.spans[0], span])

    def _add_words(self, sort: Sort, words: str, name: str, record: Record, spans: list[Span]) -> None:
        """What the user typed into a call's dialog."""
        block = self.block("notice", words, name=name)
        block.sort = sort
        block.time = moment(record.get("timestamp")) or block.time
        block.spans = spans

    def add_remark(self, name: str, remark: Remark) -> bool:
        """Put what a hook said on the call that it concerns. False if there is no such call."""
        block = self.calls.concerned(name)
        early = None if block or self.starts_midway else self.calls.early.get(name)
        if early and name not in self.calls.known:
            self.calls.hold(name, early._replace(remarks=(*early.remarks, (remark, self.span))))
            return True
        call = self._whole_call(block) if block else None
        if not block or not call:
            return False
        call.remarks = [*call.remarks, remark]
        block.spans.append(self.span)
        self.changed(block)
        return True

    def end_task(self, task: str, name: str, status: str) -> Call | None:
        """Mark the call that started some background work with the way it ended, and return that call."""
        block = self.calls.background.get(task)
        if not block and (is_unique(name) or not task):
            block = self.calls.background.get(name)
        call = self._whole_call(block) if block else None
        if block and call and status:
            call.status = status
            block.failed = status == "failed" and call.action == "agent"
            self.changed(block)
        return call

    def _whole_call(self, block: Block) -> Call | None:
        """A block's call, which is read again if pickling emptied it."""
        emptied = block.call
        if not emptied or emptied.name:
            return emptied
        for again in self.replay(block.spans):
            if again.id == block.id and again.call:
                again.call.items = emptied.items or again.call.items
                again.call.status = emptied.status
                block.call = again.call
                return block.call
        return None
