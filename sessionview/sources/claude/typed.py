"""What comes in the user's name: prompts, commands and their output, and what others send the same way."""

from __future__ import annotations

import zlib
from collections import deque
from typing import Any, NamedTuple

from sessionview.model import Action, Block, Call, Span
from sessionview.sources.claude import content, messages
from sessionview.sources.claude.calls import CallStream
from sessionview.sources.claude.queue import QueuedInput
from sessionview.sources.claude.wrappers import Meaning, classify, is_lead_in, unwrapped
from sessionview.sources.fields import Record, joined, mapping, mappings, string


class Speaker(NamedTuple):
    """What a record says of who wrote it."""

    origin: Record
    is_meta: bool = False
    is_scheduled: bool = False

    @classmethod
    def of(cls, record: Record) -> Speaker:
        """From a `user` record or a `queued_command` attachment."""
        origin = mapping(record.get("origin"))
        if not origin and record.get("commandMode") == "task-notification":
            origin = {"kind": "task-notification"}
        is_meta = bool(record.get("isMeta")) or record.get("promptSource") == "system"
        is_scheduled = "scheduledTaskId" in record or record.get("turnOrigin") == "scheduled"
        return cls(origin, is_meta, is_scheduled or "schedule" in string(origin.get("kind")))

    @property
    def kind(self) -> str:
        return string(self.origin.get("kind"))

    @property
    def may_be_user(self) -> bool:
        return self.kind in ("", "human") and not self.is_meta and not self.is_scheduled


UNKNOWN_SPEAKER = Speaker({})
_KEY_HINT = " (ctrl+o to see full summary)"


class _Hidden(NamedTuple):
    """Text that the client did not show. It is shown if it turns out to be all that caused a reply."""

    text: str
    uuid: str
    span: Span


def _is_text(item: Record) -> bool:
    return string(item.get("type")) in ("", "text")


def _rejoined(items: list[Record], speaker: Speaker) -> list[Record]:
    """A lead-in, the wrapper that it announces and the advice after that are one text, even as several items."""
    texts = [string(item.get("text")).strip() for item in items if _is_text(item)]
    if len(texts) < 2 or speaker.kind == "human" or not is_lead_in(texts[0]):
        return items
    if classify(texts[1], is_human=False)[0] not in ("message", "report"):
        return items
    return [{"text": "\n".join(texts)}, *(item for item in items if not _is_text(item))]


class TypedStream(CallStream):
    def __init__(self, path: str, alone: bool) -> None:
        super().__init__(path, alone)
        self.queue = QueuedInput()
        self.unanswered: list[Block] = []
        """Added since the last reply."""
        self.command: Block | None = None
        """It awaits its output."""
        self.schedule: Block | None = None
        """It awaits its prompt."""
        self.hook_notice: Block | None = None
        self.hook_texts: deque[str] = deque(maxlen=20)
        """What hooks have said since the last reply, because several records may repeat it."""
        self.hidden: _Hidden | None = None
        self.reported: set[int] = set()

    def __getstate__(self) -> dict[str, Any]:
        """The index pickles a parser, and must not hold what commands printed."""
        silent = [block for block in self.unanswered if not (block.call and block.call.output)]
        return vars(self) | {"unanswered": silent}

    def replying(self) -> None:
        """The model's reply is about to be added."""
        if self.hidden and not self.is_prompted:
            text = f"Prompted by the client\n{self.hidden.text}"
            block = self.block("notice", text, name=f"{self.hidden.uuid}:1")
            block.sort = "nudge"
            block.spans = [self.hidden.span]
        # CLI 2.1 tells only on the reply that a turn was copied from another session.
        if self.inherited:
            for block in self.unanswered:
                block.inherited = True
                self.changed(block)
        self.unanswered = []
        self.hidden = None
        self.schedule = None
        self.queue.replied()

    def add_user_record(self, given: object, speaker: Speaker) -> bool:
        """Returns whether it holds a prompt."""
        earlier = self.queue.delivered(given)
        blocks = self._add_message(given, speaker) if earlier is None else self._confirm(earlier, given, speaker)
        prompts = [block for block in blocks if block.kind == "prompt"]
        if prompts and earlier is None:
            self.queue.turn_began()
        return bool(prompts) and not self.thread

    def add_queued_command(self, attachment: Record) -> None:
        given = attachment.get("prompt")
        earlier = self.queue.attached(given)
        if earlier is None:
            self._add_message(given, Speaker.of(attachment))
        else:
            self._confirm(earlier, given, Speaker.of(attachment))

    def add_queue_operation(self, record: Record) -> None:
        given = self.queue.operate(record)
        if not given:
            return
        # The record has no uuid. Its time names it, which unlike its offset is the same in any copy of the file.
        self.open(record)
        self.uuid = f"{self.facts.session}@{self.time}:{len(self.queue.entries)}"
        blocks = self._add_message(given, UNKNOWN_SPEAKER)
        for block in blocks:
            block.node = self.tree.tip
            self.changed(block)
        self.queue.shown_on_removal(given, blocks)

    def _confirm(self, blocks: list[Block], given: object, speaker: Speaker) -> list[Block]:
        """Give what was shown from the queue its place in the tree, and its speaker, whom the queue does not know."""
        for block in blocks:
            block.node = self.uuid
            block.spans.append(self.span)
            if block.kind == "prompt":
                block.key = f"{self.original or self.uuid}:0"
                content.add_images(self, mappings(given), block.id)
                if not speaker.may_be_user:
                    self.retract(block)
                    block.sort = "message" if speaker.kind and not speaker.is_scheduled else "schedule"
                    block.text = self._relabelled(block, speaker)
            self.changed(block)
        return blocks

    def _relabelled(self, block: Block, speaker: Speaker) -> str:
        if block.sort == "message":
            return messages.messages(block.text, speaker.origin)[0]
        return f"{'Scheduled prompt' if speaker.is_scheduled else 'Prompted by the client'}\n{block.text}"

    def _add_message(self, given: object, speaker: Speaker) -> list[Block]:
        """Add a message's blocks. Returns them, less its images."""
        items = [{"text": given}] if type(given) is str else _rejoined(mappings(given), speaker)
        first_new = len(self.unanswered)
        texts = [
            self.add_text(string(item.get("text")), at, speaker) for at, item in enumerate(items, 1) if _is_text(item)
        ]
        text = "\n\n".join(filter(None, texts))
        has_file = any(item.get("type") in ("image", "document") for item in items)
        if text or (has_file and speaker.may_be_user):
            self._caused(self.block("prompt", text))
        blocks = self.unanswered[first_new:]
        content.add_images(self, items, f"{self.uuid}:0")
        for index, item in enumerate(items, 1):
            if not _is_text(item) and item.get("type") != "image":
                content.add_other(self, item, index)
        return blocks

    def add_text(self, raw: str, index: int, speaker: Speaker) -> str:
        """Returns the text if it is part of a prompt, and adds a block for it if it is anything else."""
        meaning, text = classify(raw, is_human=speaker.kind == "human")
        if meaning == "schedule" or (self.schedule and self._is_fired(self.schedule, meaning, text, speaker)):
            self._scheduled(text, index)
        elif meaning == "prompt" and speaker.may_be_user:
            return text
        elif meaning == "prompt":
            self._from_elsewhere(text, index, speaker)
        elif meaning == "context":
            self._hide(raw)
        elif not (speaker.is_meta and meaning in ("command", "output")):
            self._wrapped(meaning, text, index, speaker)
        return ""

    def _is_fired(self, schedule: Block, meaning: Meaning, text: str, speaker: Speaker) -> bool:
        """Whether this is what a schedule sent: a command that was not typed, or the prompt that it announced."""
        if meaning == "command" and not speaker.may_be_user:
            return True
        return speaker.kind != "human" and schedule.text.endswith(f"\n{text}")

    def _from_elsewhere(self, text: str, index: int, speaker: Speaker) -> None:
        """Plain text that its record says is not the user's."""
        if speaker.is_scheduled or self.schedule:
            self._scheduled(text, index)
        elif speaker.kind == "task-notification":
            self._wrapped("report", text, index, speaker)
        elif speaker.kind not in ("", "human"):
            self._wrapped("message", text, index, speaker)
        else:
            self._hide(text)

    def _hide(self, text: str) -> None:
        if text.strip() and not self.is_prompted and not self.thread:
            self.hidden = _Hidden(unwrapped(text.strip()), self.uuid, self.span)

    def _wrapped(self, meaning: Meaning, text: str, index: int, speaker: Speaker) -> None:
        if meaning == "command":
            action: Action = "bash" if text.startswith("!") else "other"
            self.command = self._caused(self.block("command", text, index, Call("", action)))
        elif meaning == "output":
            self._output(text, index)
        elif meaning == "interrupt":
            self.notice("interrupt", text, index)
            self.facts.busy = False
        elif meaning == "feedback_hook":
            self._hook_feedback(text, index)
        elif meaning == "report":
            for number, report in enumerate(messages.reports(text)):
                self._report(report, index, number)
        else:
            for number, message in enumerate(messages.messages(text, speaker.origin)):
                self._caused(self.notice("message", message, index, number))
                self.note_errand(messages.gist(message))

    def _hook_feedback(self, text: str, index: int) -> None:
        """It takes the place of a notice just before it that says the same."""
        headline, _, said = text.partition("\n")
        shown = f"{headline.removesuffix(':')}\n{said}".strip()
        block = self.hook_notice
        if block and block.id == self.latest_id and self.hook_texts and self.hook_texts[-1] in text:
            block.sort = "nudge"
            block.text = shown
            block.failed = False
            block.spans.append(self.span)
            self.changed(block)
        else:
            block = self.notice("nudge", shown, index)
        self.hook_texts.append(text)
        self._caused(block)

    def _caused(self, block: Block) -> Block:
        """Take note of a block that the model may reply to."""
        self.unanswered.append(block)
        self.is_prompted = True
        return block

    def _output(self, text: str, index: int) -> None:
        self.facts.busy = False
        if self.command and self.command.call:
            self.command.call.output = text.replace(_KEY_HINT, "")
            self.command.spans.append(self.span)
            self.changed(self.command)
            self.command = None
        elif text:
            self.notice("", text, index)

    def _report(self, report: messages.TaskReport, index: int, number: int) -> None:
        if report.task and report.status:
            identity = zlib.crc32(f"{report.task}{report.status}{report.text}".encode())
            if identity in self.reported:
                self.is_prompted = True
                return
            self.reported.add(identity)
        notice = self._caused(self.notice("report", report.text, index, number))
        notice.failed = report.status == "failed"
        launch = self.end_task(report.task, report.call, report.status)
        if launch and launch.workflow:
            notice.call = Call("", "agent", workflow=launch.workflow)
        elif report.has_result:
            notice.call = Call("", "agent", subagent=report.task)

    def schedule_fired(self, headline: str, prompt: str) -> None:
        text = f"{headline or 'Scheduled prompt'}\n{prompt}".strip()
        self.schedule = self._caused(self.notice("schedule", text))
        self.note_errand(prompt)

    def _scheduled(self, prompt: str, index: int) -> None:
        block = self.schedule or self._caused(self.notice("schedule", "Scheduled prompt", index))
        headline = block.text.partition("\n")[0]
        block.text = f"{headline}\n{prompt}"
        block.spans = sorted({*block.spans, self.span})
        self.changed(block)
        self.note_errand(prompt)
        self.schedule = None

    def add_beside_result(self, item: Record, index: int) -> None:
        """An item that shares its record with a tool's result, and so is no prompt."""
        if item.get("type") != "text":
            content.add_other(self, item, index)
        elif (text := self.add_text(joined([item]), index, UNKNOWN_SPEAKER)) not in ("", "Tool loaded."):
            self.notice("attachment", f"Sent with the result\n{text}", index)
