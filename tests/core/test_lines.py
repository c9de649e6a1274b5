"""Damaged, odd and oversized lines cost only themselves."""

import json
import tracemalloc

import pytest

from sessionview import text
from sessionview.demo.script import Script
from sessionview.sources import lines
from sessionview.sources.claude.trimming import without_original
from sessionview.sources.fields import MOST_TOKENS
from sessionview.transcript import Transcript
from tests.core.support import append, blocks_in, hits, lines_of, only_session, saved_as, texts_in, thread_of

DAMAGE = "1 damaged line skipped"


def three():
    return Script().prompt("one").reply("two").prompt("three")


def with_raw(script, root, raw):
    """The script with these bytes for the JSON string "RAW"."""
    return saved_as(script, root, b"".join(lines_of(script)).replace(b'"RAW"', raw))


@pytest.mark.parametrize(
    ("raw", "shown"),
    [
        (rb"\ud83d", "\ufffd"),
        (rb"\udcb2", "\ufffd"),
        (b"\xb2", "\ufffd"),
        (rb"\ud83c\udf75\ud83d", "🍵\ufffd"),
        (rb"\\ud83d\ud83d", "\\ud83d\ufffd"),
    ],
)
def test_half_a_character_is_replaced_and_its_record_kept(root, cli, raw, shown):
    script = Script().prompt("RAW").bash("cat", "RAW")
    with_raw(script, root, b'"cut ' + raw + b' here"')
    prompt, call = cli("show", script.id, "--format", "json").rows[0]["blocks"]
    assert prompt["text"] == call["output"] == only_session().title == f"cut {shown} here"
    assert [hit.kind for hit in hits(f'"cut {shown} here"')] == ["tool", "prompt"]


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        (b"<1>\n<2>\0\0\0\n<3>\n", ["one", DAMAGE, "two", "three"]),
        (b"<1>\n\0\0\0<2>\n<3>\n", ["one", DAMAGE, "two", "three"]),
        (b"<1>\n<2>\0\0\0<3>\n", ["one", DAMAGE, "two", "three"]),
        (b"<1>\n<2>\n<3>\n\0\0\0", ["one", "two", "three", DAMAGE]),
        (b"<1><2><3>\n", ["one", "two", "three"]),
        (b'<1>\n{"type":"x","a<2>\n<3>\n', ["one", DAMAGE, "two", "three"]),
        (b'<1>\n{"type":"x","a":<2>\n<3>\n', ["one", DAMAGE, "two", "three"]),
        (b'<1>\n<2>{"type":"us\n<3>\n', ["one", DAMAGE, "two", "three"]),
        (b'<1>\n<2>\n<3>\n{"type":"user","message":{"content":"half"}', ["one", "two", "three"]),
        (b'<1>\n{"data":{"type":"user","message":{"content":"inner"}},"cu\n<3>\n', ["one", DAMAGE, "three"]),
        (b"<1>\nrubbish\n[1]\nnull\n<3>\n", ["one", "3 damaged lines skipped", "three"]),
    ],
)
def test_whole_records_are_salvaged_and_the_loss_is_told(root, layout, expected):
    script = three()
    for number, line in enumerate(lines_of(script), 1):
        layout = layout.replace(b"<%d>" % number, line.rstrip())
    assert texts_in(saved_as(script, root, layout)) == expected
    assert only_session().prompts == 2


def test_a_record_cut_anywhere_spares_the_one_glued_to_it(root):
    script = Script().prompt("one").tool("Run", {"items": [{"a": 1}, {"b": "{"}]}, "ok").prompt("three")
    first, call, _, last = lines_of(script)
    for cut in range(1, len(call) - 1):
        assert texts_in(saved_as(script, root, first + call[:cut] + last)) == ["one", DAMAGE, "three"], call[:cut]


def test_an_unfinished_last_line_appears_once_it_is_whole(root):
    script = three()
    data = b"".join(lines_of(script))
    path = saved_as(script, root, data[:-40])
    transcript = Transcript.whole(thread_of(path))
    assert (len(transcript.blocks), only_session().prompts) == (2, 1)
    append(path, data[-40:])
    assert [transcript.blocks[name].text for name in transcript.advance(1 << 20)] == ["three"]
    assert only_session().prompts == 2


@pytest.mark.parametrize("separator", "\u2028\u2029\x85")
def test_only_a_line_feed_ends_a_record(root, separator):
    assert texts_in(Script().prompt(f"up{separator}down").save(root)) == [f"up{separator}down"]
    assert only_session().title == "up down"


def test_bulk_records_are_not_kept_in_memory(root):
    script = Script().prompt("one")
    for number in range(200):
        script.raw({"type": "progress", "uuid": str(number), "data": "x" * 100_000})
    path = script.reply("two").save(root)
    tracemalloc.start()
    try:
        assert texts_in(path) == ["one", "two"]
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 4
    finally:
        tracemalloc.stop()


def test_a_result_of_22_megabytes_is_read_and_searched(root):
    path = Script().prompt("one").tool("Dump", {}, "x" * 22_000_000 + " needle").save(root)
    assert len(blocks_in(path)[1].call.output) == 22_000_007
    assert [hit.entry.name for hit in hits("needle")] == ["Dump"]


@pytest.mark.parametrize("excess", [1, 2, 1 << 20, (1 << 20) + 1, 3_000_000])
def test_a_line_over_the_limit_gets_a_placeholder(root, monkeypatch, excess):
    monkeypatch.setattr(lines, "LINE_LIMIT", 1 << 20)
    script = Script().prompt("one").prompt("RAW").prompt("three")
    padding = (1 << 20) + excess - len(lines_of(script)[1]) + len("RAW")
    path = with_raw(script, root, b'"' + b"x" * padding + b'"')
    assert texts_in(path) == ["one", "A record of over 1 MB is not shown", "three"]
    assert len(hits("three")) == 1


def test_a_persisted_output_over_the_limit_says_so(root, monkeypatch):
    monkeypatch.setattr(text, "OUTPUT_LIMIT", 1 << 20)
    path = Script().prompt("one").persisted("cat", "x" * (2 << 20)).save(root)
    assert text.full_output(blocks_in(path)[1].call) == "x" * (1 << 20) + "\n[Only the first 1 MB are shown]"


def test_salvage_gives_up_on_a_line_of_endless_false_starts(root):
    script = three()
    first, *rest = lines_of(script)
    path = saved_as(script, root, first + b'{"a' * 300_000 + b"\n" + b"".join(rest))
    assert texts_in(path) == ["one", DAMAGE, "two", "three"]


def test_unknown_records_are_passed_over_and_unknown_blocks_are_labelled(root):
    script = Script().prompt("one").raw({"type": "new-thing"}).raw({}).system("new_subtype").attach("new_kind")
    content = [{"type": "hologram", "text": "no"}, 7, {"type": "text", "text": "two"}]
    script.raw({"type": "assistant", "message": {"content": content}})
    script.raw({"type": "user", "message": {"content": "three"}})
    assert texts_in(script.save(root)) == ["one", "Hologram\nno", "two", "three"]


def nested(depth):
    return b"[" * depth + b"]" * depth


@pytest.mark.parametrize(
    ("raw", "value"),
    [(b"18446744073709551616", 2**64), (b"NaN", None), (b"-Infinity", None), (nested(50), json.loads(nested(50)))],
    ids=["huge", "nan", "infinite", "nested"],
)
def test_an_extreme_value_in_a_tool_input_is_exported(root, cli, raw, value):
    script = Script().prompt("one").tool("Run", {"value": "RAW"}, "ok")
    with_raw(script, root, raw)
    assert cli("show", script.id, "--format", "json").rows[0]["blocks"][1]["input"] == {"value": value}


@pytest.mark.parametrize(
    "raw", [nested(300), nested(1015), nested(1025), nested(99_999), b"9" * 5000, b"1e999"], ids=len
)
@pytest.mark.parametrize("format", ["json", "text", "markdown", "html"])
def test_no_depth_or_size_of_a_value_costs_the_session(root, cli, raw, format):
    script = Script().prompt("one").tool("Run", {"value": "RAW"}, "ok").prompt("the sequel")
    with_raw(script, root, raw)
    outcome = cli("show", script.id, "--format", format)
    assert (outcome.code, "the sequel" in outcome.out) == (0, True)
    assert len(hits("sequel")) == 1


@pytest.mark.parametrize(
    ("raw", "counted"),
    [(b"9223372036854775808", MOST_TOKENS), (b"1e30", MOST_TOKENS), (b"-5", 0), (b"NaN", 0), (b'"7"', 7), (b"7.0", 7)],
)
def test_token_counts_are_clamped(root, raw, counted):
    with_raw(Script().prompt("one").reply("two", input_tokens="RAW", output_tokens=9), root, raw)
    assert only_session().tokens[:2] == (counted, 9)


def test_trimming_a_long_edit_loses_neither_its_patch_nor_a_record_glued_into_it(root):
    before = "a line that stays\n" * 1000
    script = Script().prompt("go").edit("a.py", before + "1\n", before + "2\n").edit("b.py", before + "3\n", before)
    prompt, first_call, first, second_call, second = lines_of(script)
    assert len(without_original(first)) < len(first) / 5
    _, cut_off, whole = (
        block
        for block in blocks_in(saved_as(script, root, prompt + first_call + second_call + first[:9000] + second))
        if block.kind != "notice"
    )
    assert cut_off.call.output is None
    assert whole.call.diffs[0].counts == (0, 1)
