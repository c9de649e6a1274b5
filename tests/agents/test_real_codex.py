"""Real Codex sessions, against counts that are taken from their records without the parser."""

import json
import re
import tarfile
from collections import Counter

import pytest

from sessionview.sources.base import read_all
from sessionview.sources.codex import dialogue, parser
from sessionview.sources.codex.source import CodexSource

SHOWN = {
    "session_meta",
    "turn_context",
    "compacted",
    "event_msg/token_count",
    "event_msg/thread_settings_applied",
    "response_item/message/user/<subagent_notification>",
    "response_item/message/user/<user_shell_command>",
    *(f"response_item/{tool}_call" for tool in ("function", "custom_tool", "web_search")),
    *(f"response_item/{tool}_call_output" for tool in ("function", "custom_tool")),
    *(f"event_msg/{kind}" for kind in parser.EVENTS),
    *(f"item/{kind}" for kind in parser.ITEMS),
    *(f"content/{kind}" for kind in dialogue.CONTENT_TYPES),
}
IGNORED = {
    "world_state": "the model's context",
    "response_item/message/developer": "instructions to the model",
    "response_item/message/user/<environment_context>": "the model's context",
    "response_item/message/user/<recommended_plugins>": "the model's context",
    "response_item/message/user/<turn_aborted>": "repeats turn_aborted",
    "response_item/message/user": "repeats the prompt's event, or holds AGENTS.md",
    "response_item/message/assistant": "repeats the reply's event",
    "response_item/reasoning": "encrypted, and its summary has an event",
    "event_msg/context_compacted": "repeats compacted",
    "event_msg/web_search_end": "repeats web_search_call",
    "event_msg/dynamic_tool_call_request": "repeats the call",
    "event_msg/dynamic_tool_call_response": "repeats the call's output",
    "event_msg/collab_agent_spawn_end": "repeats the call's output",
    "event_msg/collab_agent_interaction_end": "repeats the call's output",
    "event_msg/collab_waiting_end": "repeats the call's output",
    "event_msg/collab_close_end": "repeats the call's output",
}
COPY_ENDS = "You are the newly spawned agent"


def records_of(path):
    decoder = json.JSONDecoder()
    for line in path.read_text().split("\n"):
        while line:  # One real line holds two records.
            record, end = decoder.raw_decode(line)
            yield record
            line = line[end:]


class Rollout:
    def __init__(self, source, path):
        self.records = list(records_of(path))
        payloads = [record["payload"] for record in self.records]
        start = max(
            (at for at, payload in enumerate(payloads) if COPY_ENDS in str(payload.get("output"))[:40]), default=0
        )
        self.copied = payloads[:start]
        self.own = payloads[start + 1 :]
        updates = list(read_all(source.open(str(path))))
        self.blocks = list({block.id: block for update in updates for block in update.blocks}.values())
        self.usage = {usage.key: usage for update in updates for usage in update.usage}.values()

    def events(self, *kinds):
        payloads = [payload.get("item", payload) for payload in self.own]
        return [payload for payload in payloads if payload.get("type") in kinds]

    def shown(self, kind):
        return [block for block in self.blocks if block.kind == kind]


@pytest.fixture(scope="module")
def cache():
    return {}


@pytest.fixture
def rollouts(samples, tmp_path_factory, cache):
    if not cache:
        home = tmp_path_factory.mktemp("real-codex")
        with tarfile.open(samples / "real/home.tar.xz") as archive:
            archive.extractall(home, (member for member in archive if ".codex/" in member.name), filter="data")
        root = next(home.glob("**/.codex"))
        cache.update({path.name: Rollout(CodexSource(root), path) for path in root.rglob("*.jsonl")})
        assert len(cache) > 100
    return cache


def kinds_in(record):
    payload = record["payload"]
    kind = "/".join(filter(None, (record["type"], payload.get("type"), payload.get("role"))))
    if payload.get("role") == "user" and (tag := re.match(r"<\w+>", payload["content"][0].get("text", ""))):
        kind += f"/{tag[0]}"
    yield kind
    if "item" in payload:
        yield f"item/{payload['item']['type']}"
    for content in payload.get("item", payload).get("content"), payload.get("output"):
        if isinstance(content, list):
            yield from (f"content/{item['type']}" for item in content)


def test_every_type_is_shown_or_knowingly_ignored(rollouts):
    found = {kind for rollout in rollouts.values() for record in rollout.records for kind in kinds_in(record)}
    assert found - SHOWN == set(IGNORED)
    assert not [block.text for rollout in rollouts.values() for block in rollout.blocks if block.sort == "unknown"]


def test_prompts_replies_and_compactions(rollouts):
    for name, rollout in rollouts.items():
        typed = [
            event.get("message") or event["content"][0]["text"]
            for event in rollout.events("user_message", "UserMessage")
        ]
        typed = [words.rpartition("## My request for Codex:")[2].strip() for words in typed]
        typed = [re.sub(r"\[(http\S+)\]\(\1\)", r"\1", words) for words in typed]
        assert [block.text for block in rollout.shown("prompt")] == typed, name
        assert len(rollout.shown("reply")) == len(rollout.events("agent_message", "AgentMessage", "Plan")), name
        assert len(rollout.shown("compaction")) == len(rollout.events("context_compacted")), name
        assert not [block for block in rollout.shown("reply") if re.search(r'::git-|^\{"findings', block.text)], name


def test_calls(rollouts):
    for name, rollout in rollouts.items():
        made = Counter()
        for call in rollout.events("function_call", "custom_tool_call", "web_search_call"):
            if call.get("name") != "exec":
                made[call.get("name", "web_search")] += 1
                continue
            listed = re.match(r"const ids = (\[.*\]);", call["input"])
            times = len(json.loads(listed[1])) if listed else 1
            made.update((re.findall(r"\btools\.(\w+)\(", call["input"]) or ["exec"]) * times)
        assert Counter(block.call.name for block in rollout.shown("tool")) == made, name


def test_results(rollouts):
    for name, rollout in rollouts.items():
        calls = rollout.events("function_call", "custom_tool_call")
        results = rollout.events("function_call_output", "custom_tool_call_output")
        unanswered = {call["call_id"] for call in calls} - {result["call_id"] for result in results}
        assert sum(block.call.output is None for block in rollout.shown("tool")) == len(unanswered), name
        shown = "\n".join(block.call.output or "" for block in rollout.shown("tool"))
        for result in results:
            if isinstance(result["output"], str):
                last_line = result["output"].partition("\nOutput:\n")[2].strip().rpartition("\n")[2]
                assert last_line in shown, (name, result["call_id"])
        failed_edits = [result for result in results if str(result["output"]).startswith("apply_patch verification")]
        edits = [block for block in rollout.shown("tool") if block.call.action == "edit"]
        assert sum(block.failed for block in edits) == len(failed_edits), name


def totals_in(payloads):
    return [payload["info"]["total_token_usage"] for payload in payloads if payload.get("info")]


def test_tokens(rollouts):
    """Where no turn was rewound, a thread spent its last total less the one that it started from."""
    for name, rollout in rollouts.items():
        start = (totals_in(rollout.copied) or [Counter()])[-1]
        end = (totals_in(rollout.own) or [start])[-1]
        spent = Counter()
        for usage in rollout.usage:
            spent["input_tokens"] += usage.input + usage.cache_read + usage.cache_write
            spent["cached_input_tokens"] += usage.cache_read
            spent["output_tokens"] += usage.output
        for kind in "input_tokens", "cached_input_tokens", "output_tokens":
            assert spent[kind] == end[kind] - start[kind], (name, kind)
