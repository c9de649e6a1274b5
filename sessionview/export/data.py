"""Sessions and blocks as JSON. Scripts rely on these fields: add to them, but do not rename any."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import orjson

from sessionview.model import Block, Session, Status
from sessionview.status import ended_mid_turn
from sessionview.text import full_output, shallow

if TYPE_CHECKING:
    from sessionview.export.excerpt import Excerpt

_STEERING = re.compile("[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")
_SURROGATES = re.compile("[\ud800-\udfff]")


def iso_time(when: float) -> str | None:
    if not when:
        return None
    return datetime.fromtimestamp(when, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def session_json(session: Session, status: Status | None = None) -> dict[str, Any]:
    return {
        "id": session.id,
        "agent": session.agent,
        "title": session.title,
        "cwd": session.cwd or None,
        "path": session.path,
        "started": iso_time(session.started),
        "updated": iso_time(session.updated),
        "prompts": session.prompts,
        "tokens": session.tokens._asdict(),
        "cost_usd": None if session.unpriced and not session.cost else round(session.cost, 6),
        "unpriced_models": list(session.unpriced),
        "models": list(session.models),
        "project": session.project,
        "branch": session.branch or None,
        "version": session.version or None,
        "parent": session.parent or None,
        "lines": {"added": session.added, "removed": session.removed},
        "bytes": session.size,
        "automated": session.automated,
        "archived": session.archived,
        "hidden": session.hidden,
        "deleted": session.deleted,
        "continued_in": session.continued_in or None,
        "status": status.state if status else None,
        "status_on": (status.on or None) if status else None,
        "status_since": iso_time(status.since) if status else None,
        "ended_mid_turn": status is None and ended_mid_turn(session, ()),
    }


def block_json(block: Block, turn: int | None = None) -> dict[str, Any]:
    data: dict[str, Any] = {
        "id": block.id,
        "kind": block.kind,
        "sort": block.sort or None,
        "turn": turn,
        "text": block.text,
        "time": iso_time(block.time),
        "abandoned": block.abandoned,
        "inherited": block.inherited,
    }
    call = block.call
    if call and block.kind != "notice":
        data["output"] = None if call.output is None else full_output(call)
    if call and block.kind == "tool":
        data["name"] = call.name
        data["input"] = call.input
        data["failed"] = block.failed
        data["diff"] = "".join(diff.unified() for diff in call.diffs or () if diff.hunks) or None
        data["remarks"] = [remark._asdict() for remark in call.remarks]
    if block.image and block.image.url:
        data["url"] = block.image.url
    return data


def transcript_json(session: Session, status: Status | None, excerpt: Excerpt) -> str:
    """Put together block by block, since orjson crashes the process when a huge document finds no memory."""
    fields = {
        "session": dumps(session_json(session, status)),
        "blocks": _blocks_json(excerpt),
        "subagents": f"[{','.join(_subagents_json(excerpt))}]",
    }
    if excerpt.focus:
        fields["around"] = dumps({"block": excerpt.focus, "subagent": excerpt.name or None})
    return _object(fields) + "\n"


def _blocks_json(excerpt: Excerpt) -> str:
    listed = ",".join([dumps(block_json(block, excerpt.turns[block.id])) for block in excerpt.blocks])
    return f"[{listed}]"


def _subagents_json(parent: Excerpt) -> Iterator[str]:
    """Side by side, however they are nested."""
    for block_id, children in parent.subagents.items():
        for child in children:
            yield _object(
                {
                    "id": dumps(child.name),
                    "parent": dumps(parent.name or None),
                    "started_by": dumps(block_id or None),
                    "blocks": _blocks_json(child),
                }
            )
            yield from _subagents_json(child)


def _object(fields: dict[str, str]) -> str:
    """Of values that are JSON already."""
    return "{" + ",".join(f'"{name}":{value}' for name, value in fields.items()) + "}"


def dumps(data: object) -> str:
    """One line that a terminal will not act on. Bytes of a path that are not UTF-8 become U+FFFD."""
    try:
        text = orjson.dumps(data).decode()
    except orjson.JSONEncodeError:
        text = orjson.dumps(_encodable(shallow(data)), default=lambda value: _encodable(str(value))).decode()
    return _STEERING.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _encodable(data: object) -> object:
    if isinstance(data, dict):
        return {_encodable(str(key)): _encodable(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_encodable(value) for value in data]
    return _SURROGATES.sub("\ufffd", data) if isinstance(data, str) else shallow(data)
