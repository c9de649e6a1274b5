"""The data of a Kubernetes Secret, all of which is secret whatever its names."""

from __future__ import annotations

import re
from collections.abc import Iterator

from sessionview.export.secrets.values import Extent, Look, look_of

_GUTTER = r"^(?: {0,8}\d{1,7}[\t→])?"
_DOCUMENT = re.compile(rf"(?ms)(?:(?!{_GUTTER}---).)++")
_KIND = re.compile(r"kind: secret\b")
_DATA = re.compile(rf"(?m){_GUTTER}( *+)(?:string)?data:\r?\n")
_ENTRY = re.compile(rf"""(?m){_GUTTER}( *+)[\w.-]++: ["']?([^\r\n]*?)["']?\r?$\n?""")


def find(text: str, lower: str) -> Iterator[Extent]:
    if not _KIND.search(lower):
        return
    for document in _DOCUMENT.finditer(lower):
        if _KIND.search(document[0]):
            for data in _DATA.finditer(lower, *document.span()):
                yield from _values(text, data.end(), depth=len(data[1]))


def _values(text: str, place: int, depth: int) -> Iterator[Extent]:
    while (entry := _ENTRY.match(text, place)) and len(entry[1]) > depth:
        if look_of(entry[2]) >= Look.WORDS:
            yield Extent(*entry.span(2))
        place = entry.end()
