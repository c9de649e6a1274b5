"""Claude Code's records into blocks, usage and facts.

Replies and tool results are nearly all records, and indexing is as fast as they are parsed. Their paths therefore
test types in place, where the others call `fields`.
"""

from __future__ import annotations

import os
from sys import intern

from sessionview.model import Block, Facts, Span
from sessionview.sources.claude import tools
from sessionview.sources.claude.stream import Stream
from sessionview.sources.claude.typed import Typed, add_images
from sessionview.sources.claude.usage import to_usage
from sessionview.sources.fields import Record, count, mapping, mappings, moment, sidecar, string

WARMUP = "Warmup"
"""The prompt of the subagents that CLI 2.0 starts at every launch. They belong to no call and count nowhere."""


def _text_of(content: object) -> str:
    return string(content) or "\n".join(string(item.get("text")) for item in mappings(content))


class ClaudeParser(Stream):
    """Any run of a file's records makes sense to it, so a large file can be read from near its end."""

    def __init__(self, path: str, alone: bool = False) -> None:
        super().__init__(path, alone)
        self.titles: dict[str, str] = {}
        self.threads: dict[str, str] = {}
        """For the records of subagents that are stored amid the session's."""
        self.calls: dict[str, Block] = {}
        """Those that wait for a result or a report, by the id that it will name."""
        self.typed = Typed(self.calls)
        self.tasks: tools.Tasks = {}
        self.first_lines: dict[str, str] = {}
        self.counted: object = None
        self.compaction: Block | None = None
        self.last_reply = ""
        self.last_result: object = None
        """The timestamp of the latest tool result."""

    def describe(self, facts: Facts) -> None:
        summaries = [text for leaf, text in facts.titles_for.items() if leaf in self.tree.parents]
        facts.renamed = self.titles.get("custom-title", "")
        facts.title = facts.renamed or self.titles.get("ai-title") or "".join(summaries[-1:])
        facts.anchors = [self.last_reply, self.tree.tip]
        facts.updated = max(facts.updated, moment(self.last_result))
        if facts.subagent:
            facts.launched_by = string(sidecar(self.stem + ".meta.json").get("toolUseId"))

    def feed(self, record: Record, span: Span) -> None:
        kind, uuid, tree = record.get("type"), record.get("uuid"), self.tree
        self.span, thread = span, ""
        if type(uuid) is not str:
            uuid = f"{self.facts.session}@{span[0]}"
        elif uuid in tree.parents:
            return
        else:
            parent = record.get("parentUuid")
            parent = tree.parents[uuid] = parent if type(parent) is str else string(record.get("logicalParentUuid"))
            if record.get("isSidechain"):
                thread = self._side_thread(record, uuid, parent)
                if thread == WARMUP:
                    return
            if not thread and (kind == "assistant" or kind == "user"):
                tree.tip = uuid
        self.uuid, self.thread = uuid, thread
        if kind == "assistant" or kind == "user":
            if type(message := record.get("message")) is not dict:
                message = {"content": message}
            if kind == "assistant":
                self._assistant(record, message)
            else:
                self._user(record, message.get("content"))
        else:
            self._other(record, kind)

    def _side_thread(self, record: Record, uuid: str, parent: str) -> str:
        """Empty for the thread that this file is for. CLI 1.0 links another to its call only by the prompt."""
        thread = self.threads.get(parent, "")
        if not thread and not (parent and self.is_side_file):
            text = _text_of(mapping(record.get("message")).get("content"))
            thread = WARMUP if text == WARMUP else "" if self.is_side_file else uuid
            for block in self.calls.values() if thread == uuid else ():
                if (call := block.call) and call.action == "agent" and call.body == text and not call.subagent:
                    call.subagent, call.inline = uuid, True
                    self.changed(block)
                    break
        if thread:
            self.threads[uuid] = thread
        return thread

    def _assistant(self, record: Record, message: Record) -> None:
        if "requestSessionId" in record:
            self.made_in(record["requestSessionId"])
        self.open(record)
        if not self.thread:
            self.last_reply = self.uuid
            if self.typed.unanswered:
                self.typed.answered(self)
        content, model = message.get("content"), message.get("model")
        if model == "<synthetic>" or record.get("isApiErrorMessage"):
            if (text := _text_of(content).strip()) not in ("", "No response requested."):
                self.block("notice", text).failed, self.facts.busy = bool(record.get("isApiErrorMessage")), False
            return
        for index, item in enumerate(content if type(content) is list else [{"type": "text", "text": content}]):
            kind = item.get("type") if type(item) is dict else None
            if kind == "tool_use":
                target, call = tools.begin(string(item.get("name")) or "Tool", item.get("input"))
                name = string(item.get("id"))
                # Only Anthropic's ids are unique: other vendors' models count from `call_0` again and again.
                unique = name if name.startswith("toolu_") else f"{self.original or self.uuid}:{index}:{name}"
                self.calls[name] = self.block("tool", target, index, call, unique)
            elif (kind == "text" or kind == "thinking") and type(said := item.get(kind)) is str and said.strip():
                self.block("reply" if kind == "text" else kind, said, index)
        if type(usage := message.get("usage")) is dict:
            # A reply's records each repeat its usage.
            reply, request = message.get("id"), record.get("requestId")
            if (counted := (request, reply, usage)) != self.counted or not request:
                self.counted = counted
                self._count(usage, string(reply), request, intern(string(model)) or "unknown")

    def _count(self, usage: Record, name: str, request: object, model: str) -> None:
        if not request or type(request) is not str:
            # Gateways reuse message ids between sessions; only a copy shares its first record as well.
            first = self.original or self.uuid
            request = self.first_lines.setdefault(name, first) if name else first
        key, side = f"{name}:{request}", self.is_side_file or self.thread != ""
        self.spend(to_usage(usage, key, self.time, model, self.inherited, name, side))
        if steps := usage.get("iterations"):
            for index, step in enumerate(mappings(steps)):
                if step.get("type") == "advisor_message":
                    advisor = string(step.get("model")) or model
                    self.spend(to_usage(step, f"{key}:{index}", self.time, advisor, self.inherited, name, side))

    def _user(self, record: Record, content: object) -> None:
        is_result = False
        for item in content if type(content) is list else ():
            if type(item) is dict and item.get("type") == "tool_result":
                is_result = True
                self._result(record, item)
        if is_result:
            return
        typed = not record.get("isMeta") and not record.get("isCompactSummary")
        if typed and not self.thread:
            self.made_in(record.get("sessionId"))
            facts = self.facts
            facts.version = string(record.get("version")) or facts.version
            branch = string(record.get("gitBranch"))
            facts.branch = "" if branch == "HEAD" else branch or facts.branch
            if not facts.listed:
                facts.automated = string(record.get("entrypoint")).startswith("sdk")
                facts.exempt = string(record.get("entrypoint")).startswith(("claude-desktop", "local-agent"))
        self.open(record)
        if record.get("isCompactSummary"):
            self._summary(_text_of(content))
        elif typed and self.typed.add(self, content) and not self.thread and self.uuid in self.tree.parents:
            self.tree.prompts.append(self.uuid)

    def _result(self, record: Record, result: Record) -> None:
        name = string(result.get("tool_use_id"))
        if (block := self.calls.pop(name, None)) and (call := block.call):
            details = mapping(record.get("toolUseResult"))
            output = tools.finish(block, call, result, details, self.tasks)
            if output.startswith("<persisted-output>"):
                call.overflow = os.path.join(self.home, "tool-results", tools.persisted_name(output, details))
            if call.status == tools.IN_BACKGROUND:
                self.calls[name] = block
            block.spans.append(self.span)
            self.changed(block)
            self.last_result = record.get("timestamp")
        if type(result.get("content")) is list:
            self.open(record)
            add_images(self, mappings(result["content"]), f"{self.uuid}:{name}")

    def _summary(self, text: str) -> None:
        block = self.compaction or self.block("compaction", "Conversation compacted")
        block.text += "\n" + text
        block.spans = sorted({*block.spans, self.span})
        self.changed(block)
        self.compaction = None

    def _other(self, record: Record, kind: object) -> None:
        if kind == "attachment":
            self._attachment(record, mapping(record.get("attachment")))
        elif kind == "system":
            self._system(record, record.get("subtype"), string(record.get("content")))
        elif kind == "queue-operation":
            self.typed.queued(self, record)
        elif kind in ("custom-title", "ai-title"):
            self.titles[kind] = string(record.get("customTitle") or record.get("aiTitle"))
        elif kind == "summary" and not (text := string(record.get("summary"))).startswith("API Error"):
            self.facts.titles_for[string(record.get("leafUuid"))] = text
        elif kind == "relocated" and (cwd := string(record.get("relocatedCwd"))):
            self.facts.cwd, self.cwd = cwd, None
        elif kind == "worktree-state":
            self.facts.worktree = (
                string(mapping(record.get("worktreeSession")).get("worktreePath")) or self.facts.worktree
            )
        elif kind == "continued-in":
            self.facts.continued_in = string(record.get("continuedInSessionId"))

    def _system(self, record: Record, subtype: object, content: str) -> None:
        if subtype == "turn_duration":
            return
        self.open(record)
        if subtype == "compact_boundary":
            metadata = mapping(record.get("compactMetadata"))
            how = " automatically" if metadata.get("trigger") == "auto" else ""
            size = f" at {tokens:,} tokens" if (tokens := count(metadata.get("preTokens"))) else ""
            self.compaction = self.block("compaction", f"Conversation compacted{how}{size}")
        elif subtype == "local_command":
            self.typed.text(self, content, 0)
        elif subtype == "away_summary" and content:
            self.block("notice", "Recap\n" + content).sort = "recap"
        elif subtype == "api_error":
            self.block("notice", content or "API error; the request was retried")
        elif content and (subtype == "informational" or record.get("level") in ("warning", "error")):
            self.block("notice", content)

    def _attachment(self, record: Record, attachment: Record) -> None:
        kind = attachment.get("type")
        if kind not in ("queued_command", "file", "edited_text_file"):
            return
        self.open(record)
        if kind == "queued_command":
            self.typed.attached(self, attachment.get("prompt"))
        else:
            name = string(attachment.get("displayPath")) or string(attachment.get("filename"))
            self.block("notice", f"Attached {name}" if kind == "file" else f"Changed on disk: {name}")
