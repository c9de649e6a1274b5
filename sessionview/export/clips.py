"""What can be copied of a block, exactly as it was recorded."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markdown_it import MarkdownIt

from sessionview.model import Block, Call, Problem
from sessionview.render import words
from sessionview.render.plaintext import NUMBERED_LINE
from sessionview.text import as_json, full_output, one_line


class Clip(NamedTuple):
    label: str
    text: str

    @property
    def gist(self) -> str:
        """Enough to tell it from the others."""
        lines = self.text.strip("\n").count("\n") + 1
        start = one_line(self.text, 100)
        return f"{words.counted(lines, 'line')} · {start}" if lines > 1 else start


def clips_of(block: Block) -> list[Clip]:
    """The likeliest first. None is empty, and no two are the same."""
    by_text: dict[str, Clip] = {}
    for clip in _candidates(block):
        if clip.text.strip():
            by_text.setdefault(clip.text, clip)
    return list(by_text.values())


def last_reply(blocks: Sequence[Block]) -> str:
    for block in reversed(blocks):
        if block.kind == "reply" and not block.abandoned and block.text.strip():
            return block.text
    raise Problem("this session has no reply to copy")


def _candidates(block: Block) -> Iterator[Clip]:
    call = block.call
    if block.kind == "image":
        yield Clip("Address", block.image.url if block.image else "")
    elif call and block.kind == "command":
        yield Clip("Command", block.text.removeprefix("!"))
        yield Clip("Output", full_output(call))
    elif call and block.kind == "tool":
        yield from _of_call(block, call)
    else:
        yield from _of_markdown(f"Whole {block.kind}", block.text)
    yield Clip("Pull request", block.pull_request)


def _of_markdown(label: str, text: str) -> Iterator[Clip]:
    yield Clip(label, text)
    tokens = MarkdownIt("js-default").disable("inline").parse(text)
    code_blocks = [token for token in tokens if token.type in ("fence", "code_block")]
    for number, token in enumerate(code_blocks, 1):
        language = one_line(token.info, 20).partition(" ")[0]
        # Without its last line break, a pasted command waits for Enter.
        yield Clip(f"Code {number} {language}".rstrip(), token.content.removesuffix("\n"))


def _of_call(block: Block, call: Call) -> Iterator[Clip]:
    output = Clip("Output", full_output(call))
    diff = Clip("Diff", "".join(diff.unified() for diff in call.diffs or () if diff.hunks))
    if call.action == "bash":
        yield from (Clip("Command", block.text), output, diff)
    elif call.action == "edit":
        yield diff
        yield from _written(call)
        yield from (Clip("Path", path) for path in [diff.path for diff in call.diffs or ()] or [block.text])
        if block.failed or not diff.text:
            yield output
    elif call.action == "read":
        yield Clip("Content", _read_content(call, output.text) if not block.failed else "")
        yield Clip("Path", block.text)
        if block.failed:
            yield output
    elif call.action == "plan" and call.body:
        yield from _of_markdown("Plan", call.body)
    elif call.action == "agent":
        yield from _of_markdown("Report", output.text)
        yield Clip("Instructions", call.body)
    elif call.items:
        signs = {"heading": "", "done": "- [x] ", "chosen": "- [x] "}
        yield Clip("List", "\n".join(signs.get(mark, "- [ ] ") + text for mark, text in call.items))
    else:
        yield from (output, Clip("Target", block.text), diff)
        yield Clip("Arguments", as_json(call.input) if call.input else "")


def _written(call: Call) -> Iterator[Clip]:
    """What the call put into its files: a whole file, or the text that took another's place."""
    for diff in call.diffs or ():
        for _, new in diff.replaced:
            yield Clip("Written content" if diff.whole else "New text", new)


def _read_content(call: Call, output: str) -> str:
    """The file's lines without their numbers."""
    if call.viewed:
        return call.viewed.text
    numbers = [NUMBERED_LINE.match(line) for line in output.split("\n")]
    if not any(numbers[:3]):
        return output
    return "\n".join(number.string[number.end() :] for number in numbers if number)
