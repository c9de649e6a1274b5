"""One transcript out of two versions, of which the newer has lost messages.

That happens when the clean-up deletes a session whose client is still open: its next turn starts the file afresh.
"""

from __future__ import annotations

import io
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import orjson

from sessionview.sources.fields import string
from sessionview.sources.lines import decoded


class TranscriptLine(NamedTuple):
    text: bytes
    identity: tuple[str | bytes, int]
    """Its uuid, or without one its text, and how many equal ones came before it."""
    uuid: str
    parent: str
    is_message: bool
    is_side: bool


def joined(older: bytes, newer: bytes) -> bytes | None:
    """Every record of both, once. None if the newer lacks no message.

    A record that both hold is as the newer has it, so a secret that was overwritten stays so. Joining the result with
    the newer again changes nothing, and with more of the newer only appends.
    """
    unplaced = {line.identity: line for line in _lines(newer)}
    first = next((line for line in unplaced.values() if line.uuid), None)
    earlier = list(_lines(older))
    if all(line.identity in unplaced for line in earlier if line.is_message):
        return None
    lines = [unplaced.pop(line.identity, line) for line in earlier]
    lines += unplaced.values()
    texts = [line.text for line in lines]
    if first and not first.parent:
        place = lines.index(first)
        texts[place] = _linked(first, lines[:place])
    return b"".join(texts) + _unfinished_end(newer)


def continues(older: bytes, newer: bytes) -> bool:
    """Whether the newer goes on with the same conversation, or holds none of its own."""
    known = {line.uuid for line in _lines(older) if line.uuid}
    lines = list(_lines(newer))
    is_linked = any(line.uuid in known or line.parent in known for line in lines)
    return is_linked or not any(line.is_message for line in lines)


def _lines(data: bytes) -> Iterator[TranscriptLine]:
    seen: Counter[str | bytes] = Counter()
    for text in io.BytesIO(data.removesuffix(_unfinished_end(data))):
        text = text.removesuffix(b"\n") + b"\n"
        record = decoded(text)
        uuid = string(record.get("uuid"))
        name = uuid or text
        yield TranscriptLine(
            text=text,
            identity=(name, seen[name]),
            uuid=uuid,
            parent=string(record.get("parentUuid")) or string(record.get("logicalParentUuid")),
            is_message=record.get("type") in ("user", "assistant"),
            is_side=bool(record.get("isSidechain")),
        )
        seen[name] += 1


def _unfinished_end(data: bytes) -> bytes:
    """A last line that is still being written."""
    end = data[data.rfind(b"\n") + 1 :]
    return b"" if decoded(end) else end


def _linked(root: TranscriptLine, before: list[TranscriptLine]) -> bytes:
    """A record without a parent would mark all before it as rewound, and the agent would resume without them."""
    parents = [line.uuid for line in before if line.uuid and line.is_message and line.is_side == root.is_side]
    if not parents:
        return root.text
    try:
        return orjson.dumps(decoded(root.text) | {"parentUuid": parents[-1]}, option=orjson.OPT_APPEND_NEWLINE)
    except orjson.JSONEncodeError:
        return root.text
