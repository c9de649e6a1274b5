"""Takes the terminal's answers about graphics out of its input, where Textual would read them as keys."""

from __future__ import annotations

import re
from collections.abc import Callable

_ANSWER = re.compile(r"\x1b(?:_G|P>\|)[^\x1b]{0,200}\x1b\\|\x1b\[\?[\d;]{1,200}[cS]|\x1b\[6;\d{1,4};\d{1,4}t")
_UNFINISHED = re.compile(r"(?:\x1b(?:_G|P>\|)[^\x1b]{0,200}\x1b?|\x1b\[(?:\?|6;)[\d;]{0,200})\Z")

_listener: Callable[[str], object] | None = None
_held = ""


def listen(listener: Callable[[str], object]) -> None:
    """It is called on the input thread, for as long as the viewer runs: an answer may come late over a slow link."""
    global _listener
    _listener = listener


def sift(text: str) -> str:
    """The input without answers. The start of one is held back until the rest arrives."""
    global _held
    if not _listener:
        return text
    text = _held + text
    for answer in _ANSWER.findall(text):
        _listener(answer)
    text = _ANSWER.sub("", text)
    unfinished = _UNFINISHED.search(text)
    _held = unfinished[0] if unfinished else ""
    return text.removesuffix(_held)
