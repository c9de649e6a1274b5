"""Claude Code's records into blocks, usage and facts."""

from __future__ import annotations

import os
import re
from collections.abc import Set

from sessionview.model import Block, Call, Facts, Image, Kind, Span
from sessionview.sources.base import UUID
from sessionview.sources.claude import tools
from sessionview.sources.claude.tree import Tree
from sessionview.sources.claude.usage import to_usage
from sessionview.sources.claude.wrappers import classify, tagged
from sessionview.sources.fields import Record, count, mapping, mappings, moment, sidecar, string
from sessionview.sources.parser import Parser

WARMUP = "Warmup"
"""The prompt of the subagents that CLI 2.0 starts at every launch. They belong to no call and count nowhere."""


def folder_name(cwd: str) -> str:
    """The start of the name that Claude Code gives a directory's folder. An astral character is two UTF-16 units."""
    return re.sub(r"[^A-Za-z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", cwd)[:200]


class ClaudeParser(Parser):
    """Any run of a file's records makes sense to it, so a large file can be read from near its end."""

    def __init__(self, path: str, alone: bool = False) -> None:
        stem = path.removesuffix(".jsonl")
        owner, nested, _ = stem.rpartition(f"{os.sep}subagents{os.sep}")
        name = os.path.basename(stem)
        self.home = owner if nested and not alone else stem
        folder, session = os.path.split(self.home)
        super().__init__(Facts(session, folder=os.path.basename(folder)))
        self.stem = stem
        self.is_side_file = bool(nested) or name.startswith("agent-")
        self.is_named_by_id = bool(re.fullmatch(UUID, name))
        """If not, it is a subagent or was renamed, and another session's id in it is no sign of a fork."""
        if self.is_side_file and not alone:
            self.facts.subagent = name.removeprefix("agent-")
            self.facts.session = session if nested else ""
        self.tree, self.titles = Tree(), dict[str, str]()
        self.threads: dict[str, str] = {}
        self.calls: dict[str, Block] = {}
        self.tasks: tools.Tasks = {}
        self.queue: list[object] = []
        self.delivered: set[str] = set()
        self.absorbed: dict[str, Block] = {}
        self.unanswered: list[Block] = []
        self.first_lines: dict[str, str] = {}
        self.last_usage: object = None
        self.command: Block | None = None
        self.compaction: Block | None = None
        self.cwd, self.cwd_settled = "", False
        self.last_reply = ""
        self.turn_inherited = False
        # Of the record in hand:
        self.span: Span = (0, 0)
        self.uuid = self.original = self.thread = ""
        self.time = 0.0
        self.inherited = False

    def is_record(self, value: Record) -> bool:
        return "sessionId" in value or "parentUuid" in value

    def abandoned(self) -> Set[str]:
        return self.tree.abandoned()

    def describe(self, facts: Facts) -> None:
        summaries = [text for leaf, text in facts.titles_for.items() if leaf in self.tree.parents]
        facts.title = self.titles.get("custom-title") or self.titles.get("ai-title") or "".join(summaries[-1:])
        facts.anchors = [self.last_reply, self.tree.tip]
        if facts.subagent:
            facts.launched_by = string(sidecar(self.stem + ".meta.json").get("toolUseId"))
        else:
            facts.opening = re.sub(r"\[Image #\d+\] ?", "", facts.opening) or facts.opening

    def feed(self, record: Record, span: Span) -> None:
        kind, uuid = record.get("type"), record.get("uuid")
        self.span = span
        if type(uuid) is str:
            if uuid in self.tree.parents:
                return
            self._link(record, uuid, kind)
        else:
            self.uuid, self.original = f"{self.facts.session}@{span[0]}", ""
            self.thread = ""
        if self.thread == WARMUP:
            return
        if kind == "assistant":
            self._assistant(record)
        elif kind == "user":
            self._user(record)
        elif kind == "attachment":
            self._attachment(record)
        elif kind == "system":
            self._system(record)
        elif kind == "queue-operation":
            self._queue(record)
        elif kind in ("custom-title", "ai-title"):
            self.titles[kind] = string(record.get("customTitle") or record.get("aiTitle"))
        elif kind == "summary" and not (text := string(record.get("summary"))).startswith("API Error"):
            self.facts.titles_for[string(record.get("leafUuid"))] = text
        elif kind == "relocated" and (cwd := string(record.get("relocatedCwd"))):
            self.facts.cwd, self.cwd_settled = cwd, True

    def _link(self, record: Record, uuid: str, kind: object) -> None:
        parent = self.tree.parents[uuid] = string(record.get("parentUuid") or record.get("logicalParentUuid"))
        self.uuid, self.original = uuid, ""
        if record.get("isSidechain"):
            self.thread = self.threads.get(parent) or self._side_thread(record, parent)
            if self.thread:
                self.threads[uuid] = self.thread
        else:
            self.thread = ""
        if not self.thread and (kind == "assistant" or kind == "user"):
            self.tree.tip = uuid

    def _side_thread(self, record: Record, parent: str) -> str:
        """The thread that a side record starts. CLI 1.0 links it to its call only by the prompt."""
        if parent and self.is_side_file:
            return ""
        content = mapping(record.get("message")).get("content")
        text = string(content) or "".join(string(item.get("text")) for item in mappings(content))
        if text == WARMUP:
            return WARMUP
        if self.is_side_file:
            return ""
        for block in self.calls.values():
            if block.call and block.call.action == "agent" and block.call.body == text and not block.call.subagent:
                block.call.subagent, block.call.inline = self.uuid, True
                self.changed(block)
                break
        return self.uuid

    def _envelope(self, record: Record) -> None:
        facts = self.facts
        self.time = moment(record.get("timestamp")) or self.time
        self.inherited = self.turn_inherited
        if "forkedFrom" in record:
            origin = mapping(record["forkedFrom"])
            self.original = string(origin.get("messageUuid"))
            self._copied_from(string(origin.get("sessionId")))
        if not self.cwd_settled and (cwd := string(record.get("cwd"))) not in ("", self.cwd):
            self.cwd, self.cwd_settled = cwd, folder_name(cwd) == facts.folder[:200]
            facts.cwd = cwd if self.cwd_settled else facts.cwd or cwd
        if not facts.session:
            facts.session = string(record.get("sessionId"))

    def _copied_from(self, session: str) -> None:
        if session and session != self.facts.session and self.is_named_by_id:
            self.inherited, self.facts.parent = True, session

    def _block(self, kind: Kind, text: str, index: int = 0, call: Call | None = None, name: str = "") -> Block:
        key = f"{self.original}:{index}" if self.original and not name else ""
        name = name or f"{self.uuid}:{index}"
        return self.add(
            Block(
                name, kind, self.time, text, [self.span], self.uuid, call, None, key, self.thread, False, self.inherited
            )
        )

    def _assistant(self, record: Record) -> None:
        self._envelope(record)
        if "requestSessionId" in record:
            self.inherited = "forkedFrom" in record
            self._copied_from(string(record["requestSessionId"]))
            self.turn_inherited = self.inherited
        if self.unanswered and not self.thread:
            for block in self.unanswered if self.inherited else ():
                block.inherited = True
                self.changed(block)
            self.unanswered, self.absorbed = [], {}
        message = mapping(record.get("message"))
        content, model = message.get("content"), string(message.get("model"))
        items = [{"type": "text", "text": content}] if type(content) is str else mappings(content)
        if model == "<synthetic>" or record.get("isApiErrorMessage"):
            text = "\n".join(string(item.get("text")) for item in items).strip()
            if text not in ("", "No response requested."):
                self._block("notice", text).failed, self.facts.busy = bool(record.get("isApiErrorMessage")), False
            return
        for index, item in enumerate(items):
            kind = item.get("type")
            if kind == "tool_use":
                target, call = tools.begin(string(item.get("name")) or "Tool", item.get("input"))
                block = self._block("tool", target, index, call, string(item.get("id")))
                self.calls[block.id] = block
            elif kind == "text" and (text := string(item.get("text"))).strip():
                self._block("reply", text, index)
            elif kind == "thinking" and (text := string(item.get("thinking"))).strip():
                self._block("thinking", text, index)
        if not self.thread:
            self.last_reply = self.uuid
        self._count(record, message, model or "unknown")

    def _count(self, record: Record, message: Record, model: str) -> None:
        usage, name = mapping(message.get("usage")), string(message.get("id"))
        request = string(record.get("requestId"))
        if not request:
            # Gateways reuse message ids between sessions; only a copy shares its first record as well.
            first = self.original or self.uuid
            request = self.first_lines.setdefault(name, first) if name else first
        key = f"{name}:{request}"
        if not usage or (key, usage) == self.last_usage:
            return
        self.last_usage = key, usage
        side = self.is_side_file or bool(self.thread)
        self.spend(to_usage(usage, key, self.time, model, self.inherited, name, side))
        for index, step in enumerate(mappings(usage["iterations"]) if usage.get("iterations") else ()):
            if step.get("type") == "advisor_message":
                advisor = string(step.get("model")) or model
                self.spend(to_usage(step, f"{key}:{index}", self.time, advisor, self.inherited, name, side))

    def _user(self, record: Record) -> None:
        self._envelope(record)
        content = mapping(record.get("message")).get("content")
        results = [item for item in mappings(content) if item.get("type") == "tool_result"]
        for result in results:
            self._result(result, mapping(record.get("toolUseResult")))
        if results or record.get("isMeta"):
            return
        if record.get("isCompactSummary"):
            self._summary(string(content) or "\n".join(string(item.get("text")) for item in mappings(content)))
            return
        facts = self.facts
        if not self.thread:
            self.turn_inherited = self.inherited = False
            self._copied_from(string(mapping(record.get("forkedFrom")).get("sessionId") or record.get("sessionId")))
            self.turn_inherited = self.inherited
            facts.version = string(record.get("version")) or facts.version
            facts.branch = (string(record.get("gitBranch")) or facts.branch).replace("HEAD", "")
            if not facts.listed:
                facts.automated = string(record.get("entrypoint")).startswith("sdk")
        if self._typed(content) and not self.thread and self.uuid in self.tree.parents:
            self.tree.prompts.append(self.uuid)

    def _typed(self, content: object) -> Block | None:
        """Add what came in the user's name, and return the prompt in it."""
        items = [{"text": content}] if type(content) is str else mappings(content)
        texts = [self._text(string(item["text"]), index) for index, item in enumerate(items, 1) if "text" in item]
        text = "\n\n".join(filter(None, texts))
        images = [item for item in items if item.get("type") == "image"]
        if not text and not images:
            return None
        if prompt := self.absorbed.pop(text, None):
            prompt.node, prompt.key = self.uuid, f"{self.original or self.uuid}:0"
            self.changed(prompt)
        else:
            prompt = self._block("prompt", text)
            self.unanswered.append(prompt)
        self._images(images, prompt.id)
        return prompt

    def _text(self, raw: str, index: int) -> str:
        meaning, text = classify(raw)
        if meaning == "prompt":
            return text
        if meaning == "command":
            self.command = self._block("command", text, index, Call("", "bash" if text[0] == "!" else "other"))
            self.unanswered = [*self.unanswered[-9:], self.command]
        elif meaning == "output" and self.command and self.command.call:
            self.command.call.output = text
            self.command.spans.append(self.span)
            self.changed(self.command)
            self.command = None
        elif meaning == "report":
            self._report(text, index)
        elif text:
            self._block("notice", text, index)
            self.facts.busy = self.facts.busy and meaning != "interrupt"
        return ""

    def _images(self, items: list[Record], owner: str) -> None:
        for index, item in enumerate(items):
            if item.get("type") == "image":
                source = mapping(item.get("source"))
                block = self._block("image", "", name=f"{owner}:image{index}")
                block.image = Image(*(string(source.get(name)) for name in ("media_type", "data", "url")))

    def _result(self, result: Record, details: Record) -> None:
        name = string(result.get("tool_use_id"))
        if (block := self.calls.pop(name, None)) and (call := block.call):
            tools.finish(block, call, result, details, self.tasks)
            if call.output and call.output.startswith("<persisted-output>"):
                call.overflow = os.path.join(self.home, "tool-results", tools.persisted_name(call.output, details))
            if call.status == "in background":
                self.calls[name] = block
            block.spans.append(self.span)
            self.changed(block)
            self.active(self.time)
        if type(result.get("content")) is list:
            self._images(mappings(result["content"]), name)

    def _report(self, text: str, index: int) -> None:
        """A background task ended."""
        status, report = tagged(text, "status"), tagged(text, "result")
        headline = " ".join((tagged(text, "summary") or f"Background task {status}").split())
        if self.absorbed.pop(text, None):
            return
        link = Call("", "agent", subagent=tagged(text, "task-id")) if report else None
        notice = self._block("notice", f"{headline}\n{report}".strip(), index, link)
        notice.failed = status == "failed"
        self.absorbed[text] = notice
        self.unanswered.append(notice)
        if (block := self.calls.pop(tagged(text, "tool-use-id"), None)) and block.call:
            block.call.status, block.failed = status, notice.failed
            self.changed(block)

    def _summary(self, text: str) -> None:
        block = self.compaction or self._block("compaction", "Conversation compacted")
        block.text += "\n" + text
        block.spans = sorted({*block.spans, self.span})
        self.changed(block)
        self.compaction = None

    def _system(self, record: Record) -> None:
        subtype, content = record.get("subtype"), string(record.get("content"))
        self._envelope(record)
        if subtype == "compact_boundary":
            metadata = mapping(record.get("compactMetadata"))
            how = " automatically" if metadata.get("trigger") == "auto" else ""
            size = f" at {tokens:,} tokens" if (tokens := count(metadata.get("preTokens"))) else ""
            self.compaction = self._block("compaction", f"Conversation compacted{how}{size}")
        elif subtype == "local_command":
            self._text(content, 0)
        elif subtype == "away_summary" and content:
            self._block("notice", "Recap\n" + content)
        elif subtype == "api_error":
            self._block("notice", content or "API error; the request was retried")
        elif content and (subtype == "informational" or record.get("level") in ("warning", "error")):
            self._block("notice", content)

    def _attachment(self, record: Record) -> None:
        attachment = mapping(record.get("attachment"))
        kind = attachment.get("type")
        if kind not in ("queued_command", "file", "edited_text_file"):
            return
        self._envelope(record)
        name = string(attachment.get("displayPath")) or string(attachment.get("filename"))
        if kind == "file":
            self._block("notice", f"Attached {name}")
        elif kind == "edited_text_file":
            self._block("notice", f"Changed on disk: {name}")
        elif (prompt := self._typed(attachment.get("prompt"))) and not prompt.key:
            self.delivered.add(prompt.text)

    def _queue(self, record: Record) -> None:
        """Input typed mid-turn. What is removed from the queue went to the model without a `user` record."""
        operation, content = record.get("operation"), record.get("content")
        if operation == "enqueue":
            self.queue.append(content)
        elif operation == "popAll":
            self.queue.clear()
        elif operation in ("dequeue", "remove"):
            if content in self.queue or (self.queue and not content):
                content = self.queue.pop(self.queue.index(content) if content else 0)
            if operation == "dequeue" or record.get("reason", "absorbed_mid_turn") != "absorbed_mid_turn":
                return
            if (text := classify(string(content))[1]) in self.delivered:
                self.delivered.discard(text)
                return
            self._envelope(record)
            if prompt := self._typed(content):
                prompt.node = self.tree.tip
                self.absorbed[prompt.text] = prompt
                self.changed(prompt)
