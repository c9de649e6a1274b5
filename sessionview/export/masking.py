"""Secrets taken out of a session before it is laid out, so that no colouring or shortening can hide one.

A masker first learns the secrets of the whole session, and then masks each wherever it occurs, since a reply may quote
what only a file gave away.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from itertools import pairwise

from sessionview.export import secrets
from sessionview.export.rewriting import rewritten
from sessionview.export.secrets import Extent
from sessionview.export.secrets.known import KnownSecrets
from sessionview.export.secrets.names import is_secret, meaning_of
from sessionview.model import Block, Session
from sessionview.text import ESCAPE

MASK = "[masked]"

_UNSEEN = re.compile(rf"{ESCAPE.pattern}|\\(?=[_/*-])")
"""What is gone once a text is shown: terminal codes, and the escapes of Markdown and JSON."""
_JSON_ESCAPE = re.compile(r'\\([nrt"\\])')
_UNESCAPED = {"n": "\n", "r": "\r", "t": "\t"}


class Masker:
    """Makes masked copies. Line breaks stay, so diffs and numbered listings keep their shape."""

    def __init__(self, enabled: bool = True) -> None:
        self.enabled = enabled
        self._found: dict[str, list[Extent]] = {}
        """For each text that was read, where it gives secrets away."""
        self._known = KnownSecrets()
        self._masked: set[str] = set()

    @property
    def count(self) -> int:
        """Different credentials that were masked. One that was cut short is not another."""
        in_order = [*sorted(self._masked), ""]
        return sum(not later.startswith(secret) for secret, later in pairwise(in_order))

    def learn(self, block: Block) -> None:
        """Note a block's secrets, whether or not the block will be on the page."""
        if self.enabled:
            rewritten(block, self._read)

    def block(self, block: Block) -> Block:
        return rewritten(block, self.text) if self.enabled else block

    def session(self, session: Session) -> Session:
        """A title may be the start of a prompt, and stop in the middle of a secret."""
        title = self.text(session.title)
        if cut := self._known.start_at_end_of(title):
            title = title.removesuffix(cut) + MASK
        return session._replace(title=title, branch=self.text(session.branch), cwd=self.text(session.cwd))

    def text(self, text: str, name: str = "") -> str:
        """`name` is what the text is called, if it is a tool's argument."""
        if not self.enabled:
            return text
        self._read(text, name)
        seen = _UNSEEN.sub("", text)
        found = [*self._found[text], *self._known.occurrences(seen)]
        if not found:
            return text
        merged = _merged(found)
        self._masked.update(secret.credential for secret in merged)
        return _blanked(text, merged)

    def _read(self, text: str, name: str = "") -> str:
        meaning = meaning_of(name) if name else None
        named_secret = meaning is not None and is_secret(meaning, text)
        if text in self._found and not named_secret:
            return text
        seen = _UNSEEN.sub("", text)
        places = list(secrets.find(seen))
        if named_secret and not (places and "\n" in text):
            places = [Extent(0, len(seen))]
        self._found[text] = self._note(seen, places)
        self._read_unescaped(seen)
        return text

    def _note(self, text: str, places: list[Extent]) -> list[Extent]:
        """Places that overlap are one credential, and a reply may quote any of them."""
        noted = []
        for secret in _merged(places):
            value = text[secret.start : secret.stop]
            noted.append(secret._replace(credential=self._known.add(value, secret.credential or value)))
        for place in places:
            whole = noted[bisect_right(noted, place.start, key=lambda secret: secret.start) - 1]
            if place.stop - place.start < whole.stop - whole.start:
                self._known.add(text[place.start : place.stop], whole.credential)
        return noted

    def _read_unescaped(self, text: str) -> None:
        """Tools often return a file as a JSON string. What it gives away is then masked by its escaped spelling."""
        if "\\n" not in text and '\\"' not in text:
            return
        plain = _JSON_ESCAPE.sub(lambda escape: _UNESCAPED.get(escape[1], escape[1]), text)
        self._note(plain, list(secrets.find(plain)))


def _merged(found: list[Extent]) -> list[Extent]:
    """In order, with those that overlap as one."""
    merged: list[Extent] = []
    for secret in sorted(found, key=lambda secret: (secret.start, -secret.stop, not secret.credential)):
        if merged and secret.start < merged[-1].stop:
            merged[-1] = merged[-1]._replace(stop=max(merged[-1].stop, secret.stop))
        else:
            merged.append(secret)
    return merged


def _blanked(text: str, found: list[Extent]) -> str:
    """The secrets' places are those in the text as it is seen, so the unseen characters are counted back in."""
    places = []
    shifts = [0]
    for unseen in _UNSEEN.finditer(text):
        places.append(unseen.start() - shifts[-1])
        shifts.append(shifts[-1] + len(unseen[0]))
    parts = []
    done = 0
    for secret in found:
        start = secret.start + shifts[bisect_right(places, secret.start)]
        stop = secret.stop + shifts[bisect_right(places, secret.stop - 1)]
        parts.append(text[done:start])
        parts.append(MASK + "\n" * text.count("\n", start, stop))
        done = stop
    return "".join(parts) + text[done:]
