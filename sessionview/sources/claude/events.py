"""`system` records and attachments: what the client showed between the messages."""

from __future__ import annotations

from typing import NamedTuple

from sessionview.model import Block
from sessionview.model.blocks import Remark
from sessionview.sources.claude.typed import TypedStream
from sessionview.sources.fields import Record, count, joined, mapping, mappings, string, strings
from sessionview.sources.lines import decoded
from sessionview.text import strip_ansi

_FILES = {
    "file": "Attached",
    "directory": "Attached",
    "pdf_reference": "Attached",
    "already_read_file": "Attached",
    "mcp_resource": "Attached",
    "compact_file_reference": "Referenced",
    "nested_memory": "Loaded",
    "edited_text_file": "Changed on disk:",
}
_HOOKS = {
    "hook_blocking_error": ("blocked it", True),
    "hook_non_blocking_error": ("failed", True),
    "hook_error_during_execution": ("failed", True),
    "hook_stopped_continuation": ("stopped the turn", True),
    "hook_cancelled": ("was cancelled", False),
    "hook_system_message": ("says", False),
}
"""What each says of its hook, and whether that is a failure."""
ATTACHMENTS = frozenset((*_FILES, *_HOOKS, "selected_lines_in_ide", "diagnostics", "goal_status"))
"""The others are context for the model, which the client does not show."""

_RECAP_HINT = "(disable recaps in /config)"


class _Retries(NamedTuple):
    block: Block
    attempts: int


class EventStream(TypedStream):
    def __init__(self, path: str, alone: bool) -> None:
        super().__init__(path, alone)
        self.compaction: Block | None = None
        """It awaits its summary."""
        self.retries: _Retries | None = None
        self.pull_requests: set[str] = set()

    def add_system(self, record: Record, subtype: object, content: str) -> None:
        level = record.get("level")
        if subtype == "compact_boundary":
            self._compacted(mapping(record.get("compactMetadata")))
        elif subtype == "api_error":
            self._retried(content or _cause(record))
        elif subtype == "stop_hook_summary":
            self._stop_hooks(record)
        elif not content:
            return
        elif subtype == "away_summary":
            self.notice("recap", "Recap\n" + content.removesuffix(_RECAP_HINT).rstrip())
        elif level in ("warning", "error") and "toolUseID" in record:
            headline, _, rest = strip_ansi(content).partition(": ")
            self._hook(string(record["toolUseID"]), Remark(headline, rest, failed=True))
        elif subtype or level in ("warning", "error"):
            # Without a subtype, CLI 1.0 logs every hook that starts and succeeds.
            self.notice("", content)

    def _compacted(self, metadata: Record) -> None:
        how = " automatically" if metadata.get("trigger") == "auto" else ""
        tokens = count(metadata.get("preTokens"))
        size = f" at {tokens:,} tokens" if tokens else ""
        self.compaction = self.block("compaction", f"Conversation compacted{how}{size}")

    def add_summary(self, text: str) -> None:
        block = self.compaction or self.block("compaction", "Conversation compacted")
        block.text += "\n" + text
        block.spans = sorted({*block.spans, self.span})
        self.changed(block)
        self.is_prompted = True
        self.compaction = None

    def _retried(self, cause: str) -> None:
        """A run of retries is one row, which has each of their causes once."""
        if self.retries and self.retries.block.id == self.latest_id:
            block = self.retries.block
            block.spans.append(self.span)
            self.retries = _Retries(block, self.retries.attempts + 1)
        else:
            block = self.notice("api_error", "")
            self.retries = _Retries(block, 1)
        causes = dict.fromkeys([*block.text.split("\n")[1:], " ".join(cause.split())])
        times = "once" if self.retries.attempts == 1 else f"{self.retries.attempts} times"
        block.text = "\n".join(filter(None, [f"API error, retried {times}", *list(causes)[-20:]]))
        self.changed(block)

    def add_api_failure(self, text: str) -> None:
        """The error that ended a turn. Where it quotes the server's JSON, the message in that is the headline."""
        lead, brace, rest = text.partition("{")
        message = _message(decoded(brace + rest))
        if message:
            text = f"{lead.strip()} {' '.join(message.split())}\n{text}"
        self.notice("api_error", text).failed = True

    def add_pull_request(self, record: Record) -> None:
        """The client repeats this record, as it does titles."""
        address = string(record.get("prUrl"))
        if not address or address in self.pull_requests:
            return
        self.pull_requests.add(address)
        self.open(record)
        number = count(record.get("prNumber"))
        headline = f"Pull request #{number}" if number else "Pull request"
        block = self.block("notice", f"{headline}\n{address}", name=f"{self.facts.session}:{address}")
        block.sort = "pull_request"
        block.pull_request = address
        block.node = self.tree.tip

    def add_attachment(self, kind: str, attachment: Record) -> None:
        name = _file_name(attachment, self.facts.cwd)
        if kind in _FILES:
            self.notice("attachment", f"{_FILES[kind]} {name}")
        elif kind in _HOOKS:
            verb, failed = _HOOKS[kind]
            hook = string(attachment.get("hookName")) or string(attachment.get("hookEvent")) or "A"
            remark = Remark(f"{hook} hook {verb}", _hook_text(attachment), failed)
            self._hook(string(attachment.get("toolUseID")), remark)
        elif kind == "selected_lines_in_ide":
            lines = f"{count(attachment.get('lineStart'))}-{count(attachment.get('lineEnd'))}"
            self.notice("attachment", f"Selected lines {lines} of {name}\n{string(attachment.get('content'))}")
        elif kind == "diagnostics":
            self._diagnostics(mappings(attachment.get("files")))
        elif attachment.get("met") and not attachment.get("sentinel"):
            # A goal that is set shows as its command, and one that is not met as a hook's feedback.
            self.notice("hook", f"Goal met\n{string(attachment.get('reason')) or string(attachment.get('condition'))}")

    def _hook(self, call: str, remark: Remark) -> None:
        if remark.text and any(remark.text in text for text in self.hook_texts):
            return
        if not self.add_remark(call, remark):
            self.hook_texts.append(remark.text or remark.headline)
            self.hook_notice = self.notice("hook", f"{remark.headline}\n{remark.text}".strip())
            self.hook_notice.failed = remark.failed

    def _stop_hooks(self, record: Record) -> None:
        """It repeats the errors that have records of their own."""
        errors = [error.strip() for error in strings(record.get("hookErrors"))]
        news = [error for error in errors if not any(error in text for text in self.hook_texts)]
        reason = string(record.get("stopReason"))
        if news:
            self._hook("", Remark("Stop hook failed", "\n".join([*news, reason]).strip(), failed=True))
        elif record.get("preventedContinuation"):
            self._hook("", Remark("Stop hook stopped the turn", reason, failed=False))

    def _diagnostics(self, files: list[Record]) -> None:
        lines = []
        for file in files:
            name = string(file.get("uri")).rpartition("/")[2]
            for found in mappings(file.get("diagnostics")):
                line = count(mapping(mapping(found.get("range")).get("start")).get("line")) + 1
                lines.append(f"{name}:{line}: {string(found.get('message'))}")
        if lines:
            headline = "1 new diagnostic" if len(lines) == 1 else f"{len(lines)} new diagnostics"
            self.notice("attachment", "\n".join([headline, *lines]))


def _file_name(attachment: Record, cwd: str) -> str:
    names = (string(attachment.get(field)) for field in ("displayPath", "filename", "path", "name", "uri"))
    name = next(filter(None, names), "")
    return name.removeprefix(cwd + "/") if cwd else name


def _hook_text(attachment: Record) -> str:
    blocking = attachment.get("blockingError")
    texts = (
        string(blocking) or string(mapping(blocking).get("blockingError")),
        joined(attachment.get("content")),
        string(attachment.get("message")),
        string(attachment.get("stderr")).removeprefix("Failed with non-blocking status code: "),
        string(attachment.get("stdout")),
        string(attachment.get("command")),
    )
    return next(filter(None, map(str.strip, texts)), "")


def _cause(record: Record) -> str:
    """Why a request failed: a status with the server's message, or what the connection reported."""
    status = count(mapping(record.get("error")).get("status"))
    message = _message(record)
    return message if not status or message.startswith(str(status)) else f"{status} {message}"


def _message(error: object) -> str:
    """The innermost message, or else code, of an error that wraps others."""
    message = ""
    while type(error) is dict:
        message = string(error.get("formatted") or error.get("message") or error.get("code")) or message
        error = error.get("error") or error.get("cause") or error.get("connection")
    return message or string(error)
