"""Values out of untrusted JSON. Every field is optional, and one of the wrong type counts as absent."""

from __future__ import annotations

from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import orjson

Record = dict[str, Any]

MOST_TOKENS = 10**12
LATEST_TIME = 2**33


def string(value: object) -> str:
    return value if type(value) is str else ""


def mapping(value: object) -> Record:
    return value if type(value) is dict else {}


def mappings(value: object) -> list[Record]:
    return [item for item in value if type(item) is dict] if type(value) is list else []


def strings(value: object) -> list[str]:
    return [item for item in value if type(item) is str] if type(value) is list else []


def joined(content: object, separator: str = "\n") -> str:
    """The text of a message's content, which is a string or a list of items."""
    return string(content) or separator.join(filter(None, [string(item.get("text")) for item in mappings(content)]))


def count(value: object) -> int:
    if type(value) is int and 0 <= value <= MOST_TOKENS:
        return value
    if type(value) is str:
        # Some gateways write counts as strings.
        with suppress(ValueError):
            value = float(value)
    return int(min(value, MOST_TOKENS)) if isinstance(value, int | float) and value > 0 else 0


def moment(value: object) -> float:
    """Epoch seconds from an ISO 8601 text, or 0."""
    try:
        seconds = datetime.fromisoformat(value).timestamp()  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        return 0
    return seconds if 0 < seconds < LATEST_TIME else 0


def millis(value: object) -> float:
    """Epoch seconds from epoch milliseconds, or 0."""
    return value / 1000 if isinstance(value, int | float) and 1 < value < LATEST_TIME * 1000 else 0


def sidecar(path: str | Path) -> Record:
    """A small JSON file beside a transcript. It may be missing or half written."""
    try:
        return mapping(orjson.loads(Path(path).read_text("utf-8-sig")))
    except (OSError, ValueError):
        return {}
