"""Where a text holds secrets: by their shape, by the name that they are given, and by the place where they stand.

Finding takes linear time. Each finder skips to a fixed cue, and from there reads a bounded stretch unless it can skip
past what it has read.
"""

from __future__ import annotations

from collections.abc import Iterator

from sessionview.export.secrets import commands, manifests, named, places, shapes, tables
from sessionview.export.secrets.values import Extent

__all__ = ["Extent", "find"]

_FINDERS = (shapes.find, named.find, places.find, commands.find, tables.find, manifests.find)


def find(text: str) -> Iterator[Extent]:
    """In no order, and they may overlap."""
    # One character for each, so that a place in the one is the same place in the other.
    lower = text.encode("ascii", "replace").lower().decode()
    for finder in _FINDERS:
        yield from finder(text, lower)
