"""Credentials taken out of a session before it is laid out, so that no colouring or shortening can hide one."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise

from sessionview.model import Block, Call, Diff, Session
from sessionview.text import ESCAPE, full_output, shallow

MASK = "[masked]"

_PREFIXED = (
    r"sk-(?:ant|proj|svcacct|admin|or)-[\w-]{16,}",
    r"sk-(?=[\w-]{0,64}[A-Za-z0-9]{20})[\w-]+",
    r"sk_(?:live|test)_\w{16,}",
    r"rk_(?:live|test)_\w{16,}",
    r"whsec_[\w+/]{24,}",
    r"gh[pousr]_[A-Za-z0-9]{20,}",
    r"github_pat_\w{22,}",
    r"gl(?:pat|rt|dt)-[\w-]{20,}",
    r"gsk_[A-Za-z0-9]{40,}",
    r"xox[abeoprs]-[\w-]{16,}",
    r"xapp-\d-[\w-]{16,}",
    r"xai-[A-Za-z0-9]{40,}",
    r"A[KS]IA[A-Z0-9]{16}\b",
    r"AIza[\w-]{30,}",
    r"AGE-SECRET-KEY-1\w{40,}",
    r"GOCSPX-[\w-]{20,}",
    r"ya29\.[\w.-]{30,}",
    r"npm_[A-Za-z0-9]{30,}",
    r"pypi-AgE[\w-]{30,}",
    r"hf_[A-Za-z0-9]{30,}",
    r"do[opr]_v1_[a-f0-9]{40,}",
    r"shp(?:at|ss|ca)_[a-f0-9]{32}",
    r"SG\.[\w-]{16,}\.[\w-]{30,}",
    r"eyJ[\w-]{10,2000}\.eyJ[\w-]{10,}(?:\.[\w-]*)?",
)
# A token starts a word, or follows an escape such as `\n` or `%20`. Looking back only after the first letter lets
# the search skip ahead.
_WORD_START = r"(?:(?<![A-Za-z0-9].)|(?<=\\[nrt].)|(?<=%[0-9A-F]{2}.))"
_TOKEN = re.compile("|".join(form[0] + _WORD_START + form[1:] for form in _PREFIXED), re.ASCII)

_ASSIGNED = r"""\\?["']?[ \t]{0,40}(?::=|=>|[:=])[ \t]{0,40}\\?["']?"""
_RANDOM = r"(?=[a-z_+/.~-]{0,200}\d)(?=[\d_+/.~-]{0,200}[a-z])(?![/.~]|[a-z_]+\.[a-z_])([\w+/.~-]{16,}+=*+)(?![(\[])"
_IN_CONTEXT = [
    re.compile(form, re.ASCII)
    for form in (
        rf"key(?:(?<=api.key)|(?<=apikey)|(?<=access.key)|(?<=accesskey)|(?<=secret.key)|(?<=secretkey)"
        rf"|(?<=private.key)|(?<=accountkey)){_ASSIGNED}{_RANDOM}",
        rf"token{_ASSIGNED}{_RANDOM}",
        rf"secret{_ASSIGNED}{_RANDOM}",
        rf"bearer {_RANDOM}",
        rf"authorization{_ASSIGNED}(?:basic|token) ([\w+/-]{{12,}}=*)",
        rf"""passw(?:or)?d{_ASSIGNED}(?<=["'])(?![$<{{%*])([^\s"'\\]{{6,200}})\\?["']""",
        rf"passw(?:or)?d{_ASSIGNED}(?=[^\s\d]{{0,40}}\d)([\w!@#%^*+/-][\w!@#$%^*+/-]{{5,}}+)(?![.(\[])",
        r"""://[^\s/:@"']{0,100}:(?![$<{*])([^\s/@"']{3,200})@""",
        r"hooks\.slack\.com/services/([\w/]{20,})",
    )
]
"""Secrets known by what stands before them. These are matched against text in lower case."""
_LOWER = bytes(range(256)).lower()

_PRIVATE_KEY = re.compile(
    r"(?s)-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"((?:(?:(?!-----).){0,120}?[A-Za-z0-9+/]{30,}+=*)++(?:.{0,80}?-----END)?)"
)
_KEY_LINE = re.compile(r"(?<!\\)(?:[A-Za-z0-9+/]{12,}=*|[A-Za-z0-9+/]+=+)")
_UNSEEN = re.compile(rf"{ESCAPE.pattern}|\\(?=[_/-])")
"""What is gone once a text is shown: terminal codes, and the escapes of Markdown and JSON."""


class Masker:
    """Makes masked copies. Line breaks stay, so diffs and numbered listings keep their shape."""

    def __init__(self, enabled: bool = True) -> None:
        self.enabled = enabled
        self._found: set[str] = set()

    @property
    def count(self) -> int:
        """Different credentials. One that a title cut short is not another."""
        return sum(not later.startswith(secret) for secret, later in pairwise([*sorted(self._found), ""]))

    def text(self, text: str) -> str:
        if not self.enabled or len(text) < 12:
            return text
        spans = sorted(self._secrets(_UNSEEN.sub("", text)))
        if not spans:
            return text
        unseen = [found.span() for found in _UNSEEN.finditer(text)]
        shifts = list(accumulate((stop - start for start, stop in unseen), initial=0))
        places = [start - shift for (start, _), shift in zip(unseen, shifts, strict=False)]
        parts, at = list[str](), 0
        for start, stop in spans:
            start, stop = start + shifts[bisect_right(places, start)], stop + shifts[bisect_right(places, stop - 1)]
            if start >= at:
                parts += text[at:start], MASK
            at = max(at, stop)
        return "".join(parts) + text[at:]

    def _secrets(self, text: str) -> Iterator[tuple[int, int]]:
        # One byte for each character, so that places stay the same.
        lower = text.encode("ascii", "replace").translate(_LOWER).decode()
        spans = [found.span() for found in _TOKEN.finditer(text)]
        spans += [found.span(1) for form in _IN_CONTEXT for found in form.finditer(lower)]
        end = 0
        for start, stop in sorted(spans):
            if start >= end:
                self._found.add(text[start:stop])
            end = max(end, stop)
        yield from spans
        for key in _PRIVATE_KEY.finditer(text):
            lines = list(_KEY_LINE.finditer(text, *key.span(1)))
            self._found.add("".join(line[0].lstrip("+") for line in lines))
            yield from (line.span() for line in lines)

    def session(self, session: Session) -> Session:
        return session._replace(title=self.text(session.title), branch=self.text(session.branch))

    def block(self, block: Block) -> Block:
        if not self.enabled:
            return block
        image = block.image and replace(block.image, url=self.text(block.image.url))
        return replace(block, text=self.text(block.text), call=block.call and self._call(block.call), image=image)

    def _call(self, call: Call) -> Call:
        return replace(
            call,
            input=self._data(shallow(call.input)),
            output=None if call.output is None else self.text(full_output(call)),
            overflow="",
            note=self.text(call.note),
            body=self.text(call.body),
            status=self.text(call.status),
            diffs=call.diffs and [self._diff(diff) for diff in call.diffs],
            items=call.items and [(mark, self.text(text)) for mark, text in call.items],
        )

    def _data(self, data: object, name: str = "") -> object:
        if isinstance(data, dict):
            return {self.text(key): self._data(value, key) for key, value in data.items()}
        if isinstance(data, list):
            return [self._data(value, name) for value in data]
        if not isinstance(data, str):
            return data
        # A value may be a secret only by its name.
        label = re.sub(r"[^\w-]", "", name[-14:], flags=re.ASCII) + '="'
        return self.text(f'{label}{data}"').removeprefix(label).removesuffix('"')

    def _diff(self, diff: Diff) -> Diff:
        """The lines are masked as one text, since a private key spans many."""
        hunks = [hunk._replace(lines=[line.replace("\n", " ") for line in hunk.lines]) for hunk in diff.hunks]
        masked = iter(self.text("\n".join(line[1:] for hunk in hunks for line in hunk.lines)).split("\n"))
        hunks = [hunk._replace(lines=[line[:1] + next(masked) for line in hunk.lines]) for hunk in hunks]
        return Diff(self.text(diff.path), hunks)
