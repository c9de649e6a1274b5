"""Calls as blocks, and all that later or earlier records add to them: results, hooks' remarks and reports."""

from __future__ import annotations

import os

from sessionview.model import Block, Call, Span
from sessionview.model.blocks import Remark
from sessionview.sources.claude import content, tools
from sessionview.sources.claude.pairing import EarlyResult, Pairing, is_unique
from sessionview.sources.claude.stream import Stream
from sessionview.sources.claude.tasks import TaskList
from sessionview.sources.fields import Record, mapping, mappings, moment, string
from sessionview.sources.lines import decoded, read_spans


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
        block_id = name if is_unique(name) else f"{self.original or self.uuid}:{index}:{name}"
        block = self.block("tool", target, index, call, block_id)
        early = self.calls.called(name, block)
        if early:
            self._complete_from_earlier(name, block, call, early)

    def add_result(self, record: Record, item: Record) -> None:
        name = string(item.get("tool_use_id"))
        block = self.calls.answered(name, record, self.span)
        if block and block.call:
            self._complete(name, block, block.call, record, item, self.span)
        self.is_prompted = True
        if type(item.get("content")) is list:
            self.open(record)
            content.add_images(self, mappings(item["content"]), f"{self.uuid}:{name}")

    def _complete_from_earlier(self, name: str, block: Block, call: Call, early: EarlyResult) -> None:
        record = early.record or decoded(read_spans(self.path, [early.span])[0])
        for item in mappings(mapping(record.get("message")).get("content")):
            if item.get("tool_use_id") == name:
                self._complete(name, block, call, record, item, early.span)
                self.is_prompted = True
                return

    def _complete(self, name: str, block: Block, call: Call, record: Record, item: Record, span: Span) -> None:
        details = mapping(record.get("toolUseResult"))
        tools.finish(block, call, item, details)
        if call.action == "todo" and call.name != "TodoWrite" and not block.failed:
            self.tasks.apply(block, call, details)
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

    def _add_feedback(self, refused: Block, words: str, record: Record, span: Span) -> None:
        """Refusing one of several parallel calls refuses them all, with the same words."""
        if not words or (self.is_prompted and words == self.last_feedback):
            return
        self.last_feedback = words
        block = self.block("notice", words, name=f"{refused.id}:feedback")
        block.sort = "feedback"
        block.time = moment(record.get("timestamp")) or block.time
        block.spans = [refused.spans[0], span]

    def add_remark(self, name: str, remark: Remark) -> bool:
        """Put what a hook said on the call that it concerns. False if there is no such call."""
        block = self.calls.concerned(name)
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
