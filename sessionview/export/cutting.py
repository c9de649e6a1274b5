"""Blocks cut down to a glance, with each cut stated where it is made."""

from __future__ import annotations

from dataclasses import replace

from sessionview.model import Block, Call, Diff, Hunk
from sessionview.render import words
from sessionview.text import as_json, full_output, shallow

FOCUS_LENGTH = 2400
NEIGHBOUR_LENGTH = 400
"""In characters, for each of a block's texts."""
MOST_ITEMS = 10


def cut_block(block: Block, length: int) -> Block:
    return replace(block, text=cut_text(block.text, length), call=block.call and _cut_call(block.call, length))


def cut_text(text: str, length: int) -> str:
    """The start and the end stay, since a failure is told last. They are whole lines where lines are short."""
    if len(text) <= length + 100:
        return text
    head = text[: length * 2 // 3]
    tail = text[-length // 3 :]
    if "\n" in head[len(head) // 2 :]:
        head = head.rpartition("\n")[0]
    if "\n" in tail[: len(tail) // 2]:
        tail = tail.partition("\n")[2]
    removed = text[len(head) : len(text) - len(tail)].strip("\n")
    lines = words.counted(removed.count("\n") + 1, "line")
    return f"{head}\n{_note(f'{lines}, {len(removed):,} characters')}\n{tail}"


def _note(amount: str) -> str:
    return f"[… {amount} cut; --uncut prints them]"


def _cut_call(call: Call, length: int) -> Call:
    items = call.items
    if items and len(items) > MOST_ITEMS:
        items = [*items[:MOST_ITEMS], ("heading", _note(words.counted(len(items) - MOST_ITEMS, "item")))]
    return replace(
        call,
        input=_cut_input(shallow(call.input), length),
        output=None if call.output is None else cut_text(full_output(call), length),
        overflow="",
        note=cut_text(call.note, length),
        body=cut_text(call.body, length),
        diffs=call.diffs and _cut_diffs(call.diffs, length),
        items=items and [(mark, cut_text(text, length)) for mark, text in items],
        remarks=[remark._replace(text=cut_text(remark.text, NEIGHBOUR_LENGTH)) for remark in call.remarks],
    )


def _cut_input(given: object, length: int) -> object:
    """Arguments keep their names. A value with a long structure becomes text."""
    if isinstance(given, dict) and len(given) <= MOST_ITEMS:
        return {name: _cut_value(value, length) for name, value in given.items()}
    return _cut_value(given, length)


def _cut_value(value: object, length: int) -> object:
    text = value if isinstance(value, str) else as_json(value, indent=False)
    shorter = cut_text(text, length)
    return value if shorter == text else shorter


def _cut_diffs(diffs: list[Diff], length: int) -> list[Diff]:
    """The first lines, then a note in the form that diffs have for remarks."""
    kept: list[Diff] = []
    room = length
    left = sum(len(hunk.lines) for diff in diffs for hunk in diff.hunks)
    for diff in diffs:
        hunks: list[Hunk] = []
        kept.append(Diff(diff.path, hunks))
        for hunk in diff.hunks:
            lines: list[str] = []
            hunks.append(hunk._replace(lines=lines))
            for line in hunk.lines:
                room -= len(line) + 1
                if room < 0:
                    lines.append("\\ " + _note(words.counted(left, "line")))
                    return kept
                lines.append(line)
                left -= 1
    return diffs
