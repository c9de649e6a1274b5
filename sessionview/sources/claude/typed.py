"""What comes in the user's name: prompts, commands and their output, and the reports of background tasks."""

from __future__ import annotations

from sessionview.model import Block, Call, Image
from sessionview.sources.claude.stream import Stream
from sessionview.sources.claude.wrappers import classify, tagged
from sessionview.sources.fields import Record, mapping, mappings, string

ABSORBED = "absorbed_mid_turn"


def add_images(stream: Stream, items: list[Record], owner: str) -> None:
    for index, item in enumerate(items):
        if item.get("type") == "image":
            source = mapping(item.get("source"))
            block = stream.block("image", "", name=f"{owner}:image{index}")
            block.image = Image(*(string(source.get(name)) for name in ("media_type", "data", "url")))


class Typed:
    """Input typed mid-turn is recorded in up to three ways: in the queue, as an attachment and as a `user` record."""

    def __init__(self, calls: dict[str, Block]) -> None:
        self.calls = calls
        self.unanswered: list[Block] = []
        """Added since the last reply."""
        self.queue: list[object] = []
        self.absorbed: dict[str, Block] = {}
        """Taken from the queue since the last reply, by text."""
        self.delivered: set[str] = set()
        """Seen as an attachment, but not yet in the queue."""
        self.command: Block | None = None

    def answered(self, stream: Stream) -> None:
        """CLI 2.1 tells only on the reply that a turn was copied from another session."""
        for block in self.unanswered if stream.inherited else ():
            block.inherited = True
            stream.changed(block)
        self.unanswered, self.absorbed = [], {}

    def add(self, stream: Stream, content: object) -> Block | None:
        """Add a message's blocks, and return the prompt among them."""
        if type(content) is str:
            items, text = list[Record](), self.text(stream, content, 1)
        else:
            items = mappings(content)
            texts = [self.text(stream, string(item["text"]), at) for at, item in enumerate(items, 1) if "text" in item]
            text = "\n\n".join(filter(None, texts))
        if not text and not any(item.get("type") == "image" for item in items):
            return None
        if prompt := self.absorbed.pop(text, None):
            prompt.node, prompt.key = stream.uuid, f"{stream.original or stream.uuid}:0"
            stream.changed(prompt)
        else:
            prompt = stream.block("prompt", text)
            self.unanswered.append(prompt)
        add_images(stream, items, prompt.id)
        return prompt

    def text(self, stream: Stream, raw: str, index: int) -> str:
        """Returns the text if it is part of a prompt, and adds a block for it if it is anything else."""
        meaning, text = classify(raw)
        if meaning == "prompt":
            return text
        if meaning == "command":
            self.command = stream.block("command", text, index, Call("", "bash" if text[0] == "!" else "other"))
            self.unanswered.append(self.command)
        elif meaning == "output" and self.command and self.command.call:
            self.command.call.output = text
            self.command.spans.append(stream.span)
            stream.changed(self.command)
            self.command = None
        elif meaning == "report":
            self._report(stream, text, index)
        elif text:
            stream.block("notice", text, index)
            stream.facts.busy = stream.facts.busy and meaning != "interrupt"
        return ""

    def _report(self, stream: Stream, text: str, index: int) -> None:
        if self.absorbed.pop(text, None):
            return
        status, report = tagged(text, "status"), tagged(text, "result")
        headline = " ".join((tagged(text, "summary") or f"Background task {status}").split())
        link = Call("", "agent", subagent=tagged(text, "task-id")) if report else None
        notice = self.absorbed[text] = stream.block("notice", f"{headline}\n{report}".strip(), index, link)
        notice.failed = status == "failed"
        self.unanswered.append(notice)
        if (block := self.calls.pop(tagged(text, "tool-use-id"), None)) and block.call:
            block.call.status, block.failed = status, notice.failed
            stream.changed(block)

    def attached(self, stream: Stream, content: object) -> None:
        if (prompt := self.add(stream, content)) and not prompt.key:
            self.delivered.add(prompt.text)

    def queued(self, stream: Stream, record: Record) -> None:
        """What is removed from the queue went to the model without a `user` record, unless a reason says otherwise."""
        operation, content = record.get("operation"), record.get("content")
        if operation == "enqueue":
            self.queue.append(content)
        elif operation == "popAll":
            self.queue.clear()
        elif operation in ("dequeue", "remove"):
            if content in self.queue or (self.queue and not content):
                content = self.queue.pop(self.queue.index(content) if content else 0)
            if operation == "dequeue" or record.get("reason", ABSORBED) != ABSORBED:
                return
            if (text := classify(string(content))[1]) in self.delivered:
                self.delivered.discard(text)
                return
            # The record has no uuid. Its time names it, which unlike its offset is the same in any copy of the file.
            stream.open(record)
            stream.uuid = f"{stream.facts.session}@{stream.time}:{len(self.queue)}"
            if prompt := self.add(stream, content):
                prompt.node = stream.tree.tip
                self.absorbed[prompt.text] = prompt
                stream.changed(prompt)
