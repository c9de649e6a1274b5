"""A copy of a block with each of its texts rewritten. A field that a page shows must be listed here."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from sessionview.model import Block, Call, Diff
from sessionview.model.blocks import Remark
from sessionview.text import full_output, shallow

Rewrite = Callable[[str, str], str]
"""Takes a text and its name, if it has one."""


def rewritten(block: Block, rewrite: Rewrite) -> Block:
    """A copy in which every text that a page can show has been through `rewrite`."""
    image = block.image and replace(block.image, url=rewrite(block.image.url, ""))
    call = block.call and _rewritten_call(block.call, rewrite)
    return replace(
        block, text=rewrite(block.text, ""), call=call, image=image, pull_request=rewrite(block.pull_request, "")
    )


def _rewritten_call(call: Call, rewrite: Rewrite) -> Call:
    return replace(
        call,
        input=_rewritten_data(shallow(call.input), "", rewrite),
        output=None if call.output is None else rewrite(full_output(call), ""),
        overflow="",
        viewed=None,
        name=rewrite(call.name, ""),
        remarks=[Remark(rewrite(headline, ""), rewrite(text, ""), failed) for headline, text, failed in call.remarks],
        commits=[commit._replace(subject=rewrite(commit.subject, "")) for commit in call.commits],
        note=rewrite(call.note, ""),
        body=rewrite(call.body, ""),
        status=rewrite(call.status, ""),
        diffs=call.diffs and [_rewritten_diff(diff, rewrite) for diff in call.diffs],
        items=call.items and [(mark, rewrite(text, "")) for mark, text in call.items],
    )


def _rewritten_data(data: object, name: str, rewrite: Rewrite) -> object:
    if isinstance(data, dict):
        # A form's field or a variable may be an object whose `name` says what its `value` is.
        label = next(
            (data[key] for key in ("name", "key", "element", "selector") if isinstance(data.get(key), str)), ""
        )
        return {
            rewrite(key, ""): _rewritten_data(value, label[-80:] if key in ("value", "text") else key[-80:], rewrite)
            for key, value in data.items()
        }
    if isinstance(data, list):
        flags = [name, *(item if isinstance(item, str) and item.startswith("--") else name for item in data)]
        return [_rewritten_data(item, flag[-80:], rewrite) for item, flag in zip(data, flags, strict=False)]
    if type(data) is int:
        digits = rewrite(str(data), name)
        return data if digits == str(data) else digits
    return rewrite(data, name) if isinstance(data, str) else data


def _rewritten_diff(diff: Diff, rewrite: Rewrite) -> Diff:
    """The lines are rewritten as one text, since a private key spans many."""
    lines = [line[1:].replace("\n", " ") for hunk in diff.hunks for line in hunk.lines]
    rewritten = iter(rewrite("\n".join(lines), "").split("\n"))
    hunks = [hunk._replace(lines=[line[:1] + next(rewritten) for line in hunk.lines]) for hunk in diff.hunks]
    return Diff(rewrite(diff.path, ""), hunks)
