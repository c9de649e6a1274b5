"""Cuts what nothing uses out of a long line before it is decoded, since decoding is much of the work of indexing.

A quote inside a JSON string is escaped, so these marks can only match between values. A line that is laid out in any
other way is left whole.
"""

from __future__ import annotations

import re

_FLAT_FIELDS = rb'(?:,"\w++":"[^"\\]*+")*?'
_PROGRESS = re.compile(rb'\{"parentUuid":"[\w-]++","isSidechain":\w++%b,"type":"progress"' % _FLAT_FIELDS)
_AFTER_PROGRESS = b',"parentToolUseID":'
_RECORD_START = b'{"parentUuid":'
_BEFORE_ORIGINAL = b',"originalFile":"'
_AFTER_ORIGINAL = b'","structuredPatch":[{'
_HEAD = 8000


def without_progress(line: bytes) -> bytes:
    """A `progress` record shows nothing and can be most of a file, but the parent chain runs through it."""
    start = _PROGRESS.match(line)
    return _cut(line, start.end(), line.rfind(_AFTER_PROGRESS)) if start else line


def without_original(line: bytes) -> bytes:
    """An edit's result has the whole file as it was, which its patch makes needless."""
    start = line.find(_BEFORE_ORIGINAL, 0, _HEAD)
    if start < 0:
        return line
    start += len(_BEFORE_ORIGINAL)
    return _cut(line, start, line.rfind(_AFTER_ORIGINAL, start))


def _cut(line: bytes, start: int, stop: int) -> bytes:
    """A damaged line may hold the start of a second record, which must not be cut away."""
    if stop < start or line.find(_RECORD_START, start, stop) >= 0:
        return line
    return line[:start] + line[stop:]
