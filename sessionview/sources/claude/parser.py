"""Claude Code's records into blocks, usage and facts.

The parser is built in layers, each a subclass of the one before: `stream` (envelopes), `calls`, `typed` (what comes in
the user's name), `events`, and here the records' dispatch. No layer refers to another object that refers back, because
indexing runs without the garbage collector.

Replies and tool results are nearly all records, and indexing is as fast as they are parsed. Their paths therefore
test types in place, where the others call `fields`.
"""

from __future__ import annotations

from sys import intern

from sessionview.model import Block, Facts, Span
from sessionview.sources.claude import content, events, trimming
from sessionview.sources.claude.typed import UNKNOWN_SPEAKER, Speaker
from sessionview.sources.claude.usage import to_usage
from sessionview.sources.fields import Record, joined, mapping, mappings, moment, sidecar, string
from sessionview.sources.lines import feed_line, read_spans

WARMUP = "Warmup"
"""The prompt of the subagents that CLI 2.0 starts at every launch. They belong to no call and count nowhere."""
_FILLER_REPLIES = ("", "No response requested.")
_EXEMPT_ENTRYPOINTS = ("claude-desktop", "local-agent")


class ClaudeParser(events.EventStream):
    """Any run of a file's records makes sense to it, so a large file can be read from near its end."""

    needs_file_texts = False
    """Set by a subclass that reads the whole files which results carry."""

    def __init__(self, path: str, alone: bool = False) -> None:
        super().__init__(path, alone)
        self.generated_title = ""
        self.threads: dict[str, str] = {}
        """For the records of subagents that are stored amid the session's."""
        self.first_lines: dict[str, str] = {}
        self.counted: object = None
        self.last_reply = ""
        self.has_left_worktree = False

    def describe(self, facts: Facts) -> None:
        summaries = [text for leaf, text in facts.titles_for.items() if leaf in self.tree.parents]
        facts.title = facts.renamed or self.generated_title or (summaries[-1] if summaries else "")
        facts.anchors = [self.last_reply, self.tree.tip]
        facts.updated = max(facts.updated, moment(self.last_result_time))
        if facts.subagent:
            facts.launched_by = string(sidecar(self.stem + ".meta.json").get("toolUseId"))

    def replay(self, spans: list[Span]) -> list[Block]:
        parser = ClaudeParser(self.path, self.alone)
        spans = sorted(spans)
        for span, line in zip(spans, read_spans(self.path, spans), strict=True):
            feed_line(parser, line, span)
        return parser.take(caught_up=False).blocks

    def trimmed(self, line: bytes) -> bytes:
        line = trimming.without_progress(line)
        return line if self.needs_file_texts else trimming.without_original(line)

    def feed(self, record: Record, span: Span) -> None:
        kind = record.get("type")
        uuid = record.get("uuid")
        tree = self.tree
        thread = ""
        if type(uuid) is not str:
            uuid = f"{self.facts.session}@{span[0]}"
        elif uuid in tree.parents:
            return
        else:
            parent = record.get("parentUuid")
            if type(parent) is not str:
                parent = string(record.get("logicalParentUuid"))
            # Most records follow the one before, and one string for both halves the size of the tree.
            tree.parents[uuid] = tree.latest if parent == tree.latest else parent
            tree.latest = uuid
            if record.get("isSidechain"):
                thread = self._side_thread(record, uuid, parent)
            if not thread and (kind == "assistant" or kind == "user"):
                tree.tip = uuid
        if kind == "progress" or thread == WARMUP:
            return
        self.span = span
        self.uuid = uuid
        self.thread = thread
        if kind == "assistant" or kind == "user":
            message = record.get("message")
            if type(message) is not dict:
                message = {"content": message}
            if kind == "assistant":
                self._assistant(record, message)
            else:
                self._user(record, message.get("content"))
        elif kind == "attachment":
            self._attachment(record, mapping(record.get("attachment")))
        elif kind == "system":
            self._system(record, record.get("subtype"), string(record.get("content")))
        else:
            self._metadata(record, kind)

    def _side_thread(self, record: Record, uuid: str, parent: str) -> str:
        """Empty for the thread that this file is for."""
        thread = self.threads.get(parent, "")
        if not thread and not (parent and self.is_side_file):
            prompt = joined(mapping(record.get("message")).get("content"))
            if prompt == WARMUP:
                thread = WARMUP
            elif not self.is_side_file:
                thread = uuid
                self._link_inline_agent(uuid, prompt)
        if thread:
            self.threads[uuid] = thread
        return thread

    def _link_inline_agent(self, thread: str, prompt: str) -> None:
        """CLI 1.0 links a subagent to its call only by the prompt."""
        for blocks in self.calls.waiting.values():
            block = blocks[-1]
            call = block.call
            if call and call.action == "agent" and call.body == prompt and not call.subagent:
                call.subagent = thread
                call.inline = True
                self.changed(block)
                return

    def _assistant(self, record: Record, message: Record) -> None:
        if "requestSessionId" in record:
            self.made_in(record["requestSessionId"])
        self.open(record)
        if self.calls.unshown:
            self.show_stray_results(self.time)
        items = message.get("content")
        model = message.get("model")
        is_clients = model == "<synthetic>" or record.get("isApiErrorMessage")
        if is_clients:
            self.hidden = None
        if not self.thread:
            self.last_reply = self.uuid
            if self.unanswered or self.hidden:
                self.replying()
        self.is_prompted = False
        if self.hook_texts:
            self.hook_texts.clear()
        if is_clients:
            self._clients_reply(record, joined(items).strip())
            return
        if type(items) is not list:
            items = [{"type": "text", "text": items}]
        for index, item in enumerate(items):
            if type(item) is dict:
                self._reply_item(record, item, index)
        usage = message.get("usage")
        if type(usage) is dict:
            # A reply's records each repeat its usage.
            request = record.get("requestId")
            counted = request, message.get("id"), usage
            if counted != self.counted or not request:
                self.counted = counted
                self._count(usage, string(message.get("id")), string(request), intern(string(model)) or "unknown")

    def _clients_reply(self, record: Record, text: str) -> None:
        """An error, a filler, or as much of a reply as had come when the user interrupted it."""
        if text in _FILLER_REPLIES:
            return
        if record.get("isApiErrorMessage"):
            self.add_api_failure(text)
        else:
            self.block("reply", text)
        self.facts.busy = False

    def _reply_item(self, record: Record, item: Record, index: int) -> None:
        kind = item.get("type")
        if kind == "tool_use":
            self.add_call(item, index)
        elif kind == "text" or kind == "thinking":
            said = item.get(kind)
            if type(said) is str and said.strip():
                self.block("reply" if kind == "text" else "thinking", said, index)
        elif string(kind).endswith("_tool_use"):
            self.add_call(item, index)
        elif "tool_use_id" in item:
            self.add_result(record, item)
        elif kind == "image":
            content.add_images(self, [item], f"{self.uuid}:{index}")
        else:
            content.add_other(self, item, index)

    def _count(self, usage: Record, name: str, request: str, model: str) -> None:
        if not request:
            # Gateways reuse message ids between sessions; only a copy shares its first record as well.
            first = self.original or self.uuid
            request = self.first_lines.setdefault(name, first) if name else first
        key = f"{name}:{request}"
        side = self.is_side_file or self.thread != ""
        self.spend(to_usage(usage, key, self.time, model, self.inherited, name, side))
        if steps := usage.get("iterations"):
            for index, step in enumerate(mappings(steps)):
                if step.get("type") == "advisor_message":
                    advisor = string(step.get("model")) or model
                    self.spend(to_usage(step, f"{key}:{index}", self.time, advisor, self.inherited, name, side))

    def _user(self, record: Record, items: object) -> None:
        if type(items) is list and self._results(record, items):
            return
        is_summary = record.get("isCompactSummary")
        if not (is_summary or record.get("isMeta") or self.thread):
            self._note_setting(record)
        self.open(record)
        self.show_stray_results()
        if is_summary:
            self.add_summary(joined(items))
            return
        is_instruction = record.get("isSidechain") and not record.get("parentUuid")
        speaker = UNKNOWN_SPEAKER if is_instruction else Speaker.of(record)
        if self.add_user_record(items, speaker):
            self._prompted(record)

    def _results(self, record: Record, items: list[object]) -> bool:
        """Returns whether the record holds any."""
        results = 0
        for item in items:
            if type(item) is dict and item.get("type") == "tool_result":
                results += 1
                self.add_result(record, item)
        if 0 < results < len(items):
            self.open(record)
            content.add_images(self, mappings(items), self.uuid)
            for index, other in enumerate(mappings(items)):
                if other.get("type") not in ("tool_result", "image"):
                    self.add_beside_result(other, index)
        return results > 0

    def _note_setting(self, record: Record) -> None:
        self.made_in(record.get("sessionId"))
        facts = self.facts
        facts.version = string(record.get("version")) or facts.version
        branch = string(record.get("gitBranch")) or facts.branch
        facts.branch = "" if branch == "HEAD" else branch
        if not facts.listed:
            entrypoint = string(record.get("entrypoint"))
            facts.automated = entrypoint.startswith("sdk")
            facts.exempt = entrypoint.startswith(_EXEMPT_ENTRYPOINTS)

    def _prompted(self, record: Record) -> None:
        """A prompt shows that the work goes on in this file, and in this directory."""
        facts = self.facts
        if self.uuid in self.tree.parents:
            self.tree.prompts.append(self.uuid)
        facts.continued_in = ""
        if self.has_left_worktree and not string(record.get("cwd")).startswith(facts.worktree):
            facts.worktree = ""

    def _system(self, record: Record, subtype: object, text: str) -> None:
        if subtype == "turn_duration":
            self.facts.busy = False
            return
        self.open(record)
        if subtype == "local_command":
            if output := self.add_text(text, 0, UNKNOWN_SPEAKER):
                self.notice("", output)
        elif subtype == "scheduled_task_fire":
            self.schedule_fired(text, string(record.get("prompt")))
        else:
            self.add_system(record, subtype, text)
        if subtype == "stop_hook_summary":
            # A hook that sends the model back to work has written its feedback by now.
            self.facts.busy = bool(self.unanswered)

    def _attachment(self, record: Record, attachment: Record) -> None:
        kind = string(attachment.get("type"))
        if kind == "queued_command":
            self.open(record)
            self.add_queued_command(attachment)
        elif kind in events.ATTACHMENTS:
            self.open(record)
            self.add_attachment(kind, attachment)

    def _metadata(self, record: Record, kind: object) -> None:
        facts = self.facts
        if kind == "queue-operation":
            self.add_queue_operation(record)
        elif kind == "custom-title":
            facts.renamed = string(record.get("customTitle"))
        elif kind == "ai-title":
            self.generated_title = string(record.get("aiTitle"))
        elif kind == "summary":
            summary = string(record.get("summary"))
            if not summary.startswith("API Error"):
                facts.titles_for[string(record.get("leafUuid"))] = summary
        elif kind == "pr-link":
            self.add_pull_request(record)
        elif kind == "relocated":
            self.relocate(string(record.get("relocatedCwd")))
        elif kind == "worktree-state":
            # Leaving writes null, whether the worktree is kept or removed.
            worktree = string(mapping(record.get("worktreeSession")).get("worktreePath"))
            facts.worktree = worktree or facts.worktree
            self.has_left_worktree = not worktree
        elif kind == "continued-in":
            facts.continued_in = string(record.get("continuedInSessionId"))
