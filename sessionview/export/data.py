"""Sessions and blocks as JSON. Scripts rely on these fields: add to them, but do not rename any."""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

import orjson

from sessionview.model import Block, Session, Status
from sessionview.status import ended_mid_turn
from sessionview.text import full_output, shallow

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
        "status": status.state if status else None,
        "status_on": (status.on or None) if status else None,
        "status_since": iso_time(status.since) if status else None,
        "ended_mid_turn": status is None and ended_mid_turn(session, ()),
    }


def block_json(block: Block) -> dict[str, Any]:
    data: dict[str, Any] = {
        "id": block.id,
        "kind": block.kind,
        "text": block.text,
        "time": iso_time(block.time),
        "abandoned": block.abandoned,
        "inherited": block.inherited,
    }
    if (call := block.call) and block.kind != "notice":
        data["output"] = None if call.output is None else full_output(call)
    if call and block.kind == "tool":
        diff = "".join(diff.unified() for diff in call.diffs or () if diff.hunks)
        data |= {"name": call.name, "input": call.input, "failed": block.failed, "diff": diff or None}
    if block.image and block.image.url:
        data["url"] = block.image.url
    return data


def transcript_json(session: Session, blocks: Iterable[Block]) -> str:
    """Block by block, since orjson crashes the process when a huge document finds no memory."""
    listed = ",".join([dumps(block_json(block)) for block in blocks])
    return f'{{"session":{dumps(session_json(session))},"blocks":[{listed}]}}\n'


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
