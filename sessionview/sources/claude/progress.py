"""`progress` records show nothing, but the parent chain runs through them, and they can be most of a file.

The two ids of a long one are read off its ends. For a short one, decoding is as quick.
"""

from __future__ import annotations

import re
from typing import NamedTuple

_END_LENGTH = 1000
_FLAT_FIELDS = rb'(?:,"\w++":"[^"\\]*+")*'
_START = re.compile(rb'\{"parentUuid":"([\w-]++)","isSidechain":false%b?,"type":"progress",' % _FLAT_FIELDS)
_END = re.compile(rb',"parentToolUseID":"[^"]*+"%b?,"uuid":"([\w-]++)"%b\}\r?\n' % (_FLAT_FIELDS, _FLAT_FIELDS))


class Link(NamedTuple):
    uuid: str
    parent: str


def skim(line: bytes) -> Link | None:
    """None unless the line both starts and ends as a main thread's `progress` record does."""
    start = _START.match(line)
    if not start:
        return None
    last_fields = line.rfind(b',"parentToolUseID":', -_END_LENGTH)
    end = _END.fullmatch(line, last_fields) if last_fields > 0 else None
    return Link(end[1].decode(), start[1].decode()) if end else None
