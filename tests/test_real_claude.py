"""Claude Code's files of real use, against counts that are taken here without the parser.

A record or a content item that no block shows must be on the list below, so a new type fails until it is looked at.
"""

import json
import os
import re
import tarfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pytest

from sessionview.sources.base import read_all
from sessionview.sources.claude.source import ClaudeSource
from sessionview.sources.parser import merged

IGNORED = {
    # They give the session's facts.
    *("ai-title", "custom-title", "agent-name", "summary", "relocated", "worktree-state", "continued-in"),
    # The client's own state.
    *(
        "last-prompt",
        "atis-latch",
        "mode",
        "permission-mode",
        "bridge-session",
        "file-history-snapshot",
        "system/turn_duration",
    ),
    # Shown only while something runs.
    *("progress", "queue-operation"),
    # Hooks that went well.
    *("attachment/hook_success", "system/stop_hook_summary:quiet"),
    # Context for the model.
    *("attachment/hook_additional_context", "attachment/agent_listing_delta", "attachment/auto_mode"),
    *("attachment/command_permissions", "attachment/companion_intro", "attachment/date_change"),
    *("attachment/deferred_tools_delta", "attachment/mcp_instructions_delta", "attachment/opened_file_in_ide"),
    *("attachment/plan_mode", "attachment/plan_mode_exit", "attachment/skill_listing", "attachment/task_reminder"),
    *("attachment/ultra_effort_enter", "attachment/total_tokens_reminder", "user/text:meta", "user/text:tool loaded"),
    # Another record shows the same.
    *("pr-link:repeated", "attachment/goal_status:unmet", "attachment/goal_status:sentinel"),
    # There is nothing to read.
    *("assistant/thinking:empty", "assistant/text:empty", "assistant/text:filler"),
}
RESULT_ITEMS = {"text", "image", "tool_reference"}
NOT_TYPED = re.compile(
    r'\s*(<(command-|local-command-|bash-|task-notification)|\[Request interrupted|\{"task_id"|/model$)'
)
TOKENS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class File(NamedTuple):
    name: str
    records: dict[int, dict]
    """By offset. Those that were appended a second time are left out."""
    blocks: list
    usage: list

    def items(self, kind):
        return [item for record in self.records.values() for item in items_of(record) if item["type"] == kind]


def items_of(record):
    content = record["message"]["content"] if record["type"] in ("user", "assistant") else []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def text_of(content):
    return content if isinstance(content, str) else "\n\n".join(item["text"] for item in content if "text" in item)


def read(source, path):
    records = {}
    uuids = set()
    offset = 0
    with path.open("rb") as file:
        for line in file:
            record = json.loads(line)
            record.pop("toolUseResult", None)
            if record.get("uuid", offset) not in uuids:
                records[offset] = record
            uuids.add(record.get("uuid", offset))
            offset += len(line)
    blocks = {}
    usage = {}
    for update in read_all(source.open(str(path))):
        blocks.update((block.id, block) for block in update.blocks)
        for request in update.usage:
            usage[request.key] = merged(usage.get(request.key, request), request)
    return File(path.name, records, list(blocks.values()), list(usage.values()))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = os.environ.get("SESSIONVIEW_SAMPLES")
    if not folder:
        pytest.skip("SESSIONVIEW_SAMPLES is not set")
    home = tmp_path_factory.mktemp("real")
    with tarfile.open(Path(folder, "real/home.tar.xz")) as packed:
        packed.extractall(home, (member for member in packed if ".claude/" in member.name), filter="data")
    (root,) = home.rglob(".claude")
    found = [read(ClaudeSource(root), path) for path in sorted(root.rglob("*.jsonl"))]
    assert len(found) > 250
    return found


def test_prompts_are_what_was_typed(files):
    for file in files:
        delivered = Counter()
        queued = Counter()
        removals = 0
        for record in file.records.values():
            if record["type"] == "user" and not (record.get("isMeta") or record.get("isCompactSummary")):
                if not any(item["type"] == "tool_result" for item in items_of(record)):
                    delivered[text_of(record["message"]["content"]).strip()] += 1
            elif record.get("attachment", {}).get("type") == "queued_command":
                delivered[text_of(record["attachment"]["prompt"]).strip()] += 1
            elif record.get("operation") == "enqueue" and record.get("content"):
                queued[text_of(record["content"]).strip()] += 1
            elif record.get("operation") == "remove":
                removals += 1
        certain = Counter({text: times for text, times in delivered.items() if not NOT_TYPED.match(text)})
        possible = Counter({text: times for text, times in queued.items() if not NOT_TYPED.match(text)})
        prompts = Counter(block.text for block in file.blocks if block.kind == "prompt")
        assert not certain - prompts, file.name
        # Older clients record input that was typed mid-turn only in the queue.
        only_queued = prompts - certain
        assert not only_queued - possible, file.name
        assert only_queued.total() <= removals, file.name


def test_calls_results_and_failures(files):
    for file in files:
        names = [item["name"] for item in file.items("tool_use")]
        results = file.items("tool_result")
        calls = [block for block in file.blocks if block.kind == "tool"]
        assert [block.call.name for block in calls if block.call.name != "Unknown tool"] == names, file.name
        answered = {block.id for block in calls if block.call.output is not None}
        assert answered == {item["tool_use_id"] for item in results}, file.name
        failed = {block.id for block in calls if block.failed and block.call.status != "failed"}
        assert failed == {item["tool_use_id"] for item in results if item.get("is_error")}, file.name


def test_tokens(files):
    for file in files:
        replies = {}
        for record in file.records.values():
            if record["type"] == "assistant" and record["message"]["model"] != "<synthetic>":
                counts = [record["message"]["usage"].get(name, 0) for name in TOKENS]
                key = record["message"]["id"], record.get("requestId")
                replies[key] = list(map(max, counts, replies.get(key, counts)))
        counted = [(u.input, u.output, u.cache_read, u.cache_write + u.cache_write_1h) for u in file.usage]
        assert sorted(counted) == sorted(map(tuple, replies.values())), file.name


def unshown(file):
    """The types of the records that are in no block, and of the items that share a record with a result."""
    shown = {offset for block in file.blocks for offset, _ in block.spans}
    links = {block.pull_request for block in file.blocks}
    for offset, record in file.records.items():
        items = items_of(record)
        if offset in shown:
            if any(item["type"] == "tool_result" for item in items):
                yield from (item_type(record, item) for item in items if item["type"] != "tool_result")
        elif items:
            yield from (item_type(record, item) for item in items)
        else:
            yield record_type(record, links)


def record_type(record, links):
    kind = record["type"]
    if kind == "pr-link" and record["prUrl"] in links:
        return "pr-link:repeated"
    if kind == "system":
        is_quiet = record.get("hookErrors") == [] and not record.get("preventedContinuation")
        return f"system/{record.get('subtype')}" + (":quiet" if is_quiet else "")
    if kind != "attachment":
        return kind
    attachment = record["attachment"]
    name = f"attachment/{attachment['type']}"
    if attachment.get("sentinel"):
        return name + ":sentinel"
    return name + ":unmet" if attachment.get("met") is False else name


def item_type(record, item):
    name = f"{record['type']}/{item['type']}"
    text = item.get(item["type"])
    if record.get("isMeta"):
        return name + ":meta"
    if isinstance(text, str):
        return name + {"": ":empty", "No response requested.": ":filler", "Tool loaded.": ":tool loaded"}.get(
            text.strip(), ""
        )
    return name


def test_every_record_is_shown_or_on_the_list(files):
    assert {kind: file.name for file in files for kind in unshown(file) if kind not in IGNORED} == {}


def test_results_hold_only_items_that_we_show(files):
    contents = [item.get("content") for file in files for item in file.items("tool_result")]
    assert {item["type"] for content in contents if isinstance(content, list) for item in content} <= RESULT_ITEMS


def test_every_reply_has_a_visible_cause(files):
    for file in files:
        is_caused = True
        shown = {offset for block in file.blocks if block.kind != "reply" for offset, _ in block.spans}
        for offset, record in file.records.items():
            if record.get("subtype") == "turn_duration":
                is_caused = False
            elif record["type"] == "assistant":
                assert is_caused or record["message"]["model"] == "<synthetic>", (file.name, offset)
            elif offset in shown:
                is_caused = True
