"""Secrets that are known by their look alone: tokens with a vendor's prefix, and private keys."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ahocorasick_rs import AhoCorasick

from sessionview.export.secrets.values import Extent, starts_word

_PREFIXED = (
    r"sk-(?:ant|proj|svcacct|admin|or)-[\w-]{16,}",
    r"sk-(?=[\w-]{0,64}[A-Za-z0-9]{20})[\w-]+",
    r"sk_(?:live|test)_\w{16,}",
    r"sk_[a-f0-9]{40,}",
    r"sbp_[a-f0-9]{40}",
    r"sb_secret_[\w-]{20,}",
    r"sntry[su]_[\w+/=]{30,}",
    r"sq0(?:atp|csp)-[\w-]{20,}",
    r"shp(?:at|ss|ca|pa)_[a-f0-9]{32}",
    r"rk_(?:live|test)_\w{16,}",
    r"r8_[A-Za-z0-9]{30,}",
    r"rubygems_[a-f0-9]{48}",
    r"whsec_[\w+/]{24,}",
    r"gh[pousr]_[A-Za-z0-9]{20,}",
    r"github_pat_\w{22,}",
    r"gl(?:pat|rt|dt|ptt|cbt)-[\w-]{20,}",
    r"gl(?:sa|c)_[\w+/]{32,}=*",
    r"gsk_[A-Za-z0-9]{40,}",
    r"xox[abceoprs]-[\w-]{16,}",
    r"xapp-\d-[\w-]{16,}",
    r"xai-[A-Za-z0-9]{40,}",
    r"xkeysib-[\w-]{40,}",
    r"AKIA[A-Z0-9]{16}\b",
    r"ASIA[A-Z0-9]{16}\b",
    r"AIza[\w-]{30,}",
    r"AGE-SECRET-KEY-1\w{40,}",
    r"ATATT3[\w=-]{40,}",
    r"GOCSPX-[\w-]{20,}",
    r"ya29\.[\w.-]{30,}",
    r"npm_[A-Za-z0-9]{30,}",
    r"nvapi-[\w-]{40,}",
    r"ntn_[A-Za-z0-9]{40,}",
    r"pypi-AgE[\w-]{30,}",
    r"pplx-[A-Za-z0-9]{40,}",
    r"pscale_(?:tkn|pw)_[\w-]{30,}",
    r"PMAK-[a-f0-9-]{50,}",
    r"hf_[A-Za-z0-9]{30,}",
    r"hv[sb]\.[\w-]{24,}",
    r"do[opr]_v1_[a-f0-9]{40,}",
    r"dckr_pat_[\w-]{20,}",
    r"dapi[a-f0-9]{32}",
    r"dp\.(?:pt|st|ct)\.[\w.-]{40,}",
    r"lin_(?:api|oauth)_[A-Za-z0-9]{30,}",
    r"figd_[\w-]{30,}",
    r"tskey-[a-z]{3,8}-[\w-]{20,}",
    r"key-[a-f0-9]{32}\b",
    r"SG\.[\w-]{16,}\.[\w-]{30,}",
    r"SK[a-f0-9]{32}\b",
    r"eyJ[\w-]{10,400}+\.eyJ[\w-]{10,}(?:\.[\w-]*)?",
)
_TOKEN = re.compile("|".join(_PREFIXED), re.ASCII)
_PREFIXES = AhoCorasick({re.split(r"[\\\[(]", form)[0].lower() for form in _PREFIXED})
_TELEGRAM_TOKEN = re.compile(r":(?<=\d{8}:)(AA[\w-]{30,})", re.ASCII)

_PRIVATE_KEY = re.compile(
    r"(?s)(?:-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----|Private-Lines: \d+)"
    r"((?:(?:(?!-----).){0,120}?[A-Za-z0-9+/]{30,}+=*)++(?:.{0,80}?-----END)?)"
)
_KEY_LINE = re.compile(r"(?:\\[nr]){0,4}+([A-Za-z0-9+/]++=*+)")
_SHORT_LAST_LINE = re.compile(r"(?:\n|\\n)[\d \t→+-]{0,20}+([A-Za-z0-9+/]{1,11})[\s\d→]{0,20}(?:\\n)?-----END\Z")
SHORTEST_KEY_LINE = 12


def find(text: str, lower: str) -> Iterator[Extent]:
    done = 0
    for _, start, _ in _PREFIXES.find_matches_as_indexes(lower, overlapping=True):
        token = _TOKEN.match(text, start) if start >= done and starts_word(text, start) else None
        if token:
            done = token.end()
            yield Extent(start, done)
    for token in _TELEGRAM_TOKEN.finditer(text):
        yield Extent(*token.span(1))
    if "private" in lower:
        for key in _PRIVATE_KEY.finditer(text):
            yield from _key_lines(text, *key.span(1))


def _key_lines(text: str, start: int, stop: int) -> Iterator[Extent]:
    """Line by line, since line numbers or quotation marks may stand between them."""
    runs = _KEY_LINE.finditer(text, start, stop)
    lines = [run for run in runs if len(run[1]) >= SHORTEST_KEY_LINE or run[1].endswith("=")]
    key = "".join(line[1].lstrip("+") for line in lines)
    for line in lines:
        yield Extent(*line.span(1), credential=key)
    last = _SHORT_LAST_LINE.search(text, max(stop - 60, start), stop)
    if last:
        yield Extent(*last.span(1), credential=key)
