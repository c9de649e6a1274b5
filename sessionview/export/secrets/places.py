"""Secrets that are known by where they stand: in URLs, HTTP headers, SQL and calls that log in."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from sessionview.export.secrets.values import Extent, Look, look_of, without_punctuation


class SecretPlace(NamedTuple):
    form: str
    """Matched against text in lower case. Its one group is the secret. It starts with fixed text, to skip to."""
    least: Look = Look.WORDS


_HEADER = r"""\\?["'`]?\]?[ \t]{0,20}[:=,]>?[ \t]{0,20}f?\\?["'`]?"""
_TOKEN = r"""((?:(?!\\[nr"])[^\s"'`,;])++)"""
_STRING = r"""["']([^"'\n]{1,200}+)["']"""
_USER = r"""(?:["'][^"'\n]{0,100}+["']|[\w.$]{1,40}+), ?"""
_HOST = r"[\w.\[(/$<{-]"

_PLACES = (
    # The last `@` before the path ends a password, which may hold `@`, `/` or `#` itself.
    SecretPlace(
        r"""://[^\s/:"'`]{0,100}+:(?!\d{1,5}[/?#,])"""
        rf"""(@?[^\s"`@]{{1,200}}+(?:@(?:[^\s"'`@/,]{{0,60}}+(?=@)|[^\s"'`@.:,]{{0,60}}+(?<!/)(?=@)))*+)@{_HOST}"""
    ),
    SecretPlace(r"://([\w.~%-]{16,200}+)(?::|:x-oauth-basic)?@", Look.RANDOM),
    SecretPlace(r""":([^\s:"'`]{3,100}?)@(?:tcp|unix)\("""),
    SecretPlace(r"jdbc:oracle:\w{1,8}:\w{1,40}/([^\s@]{1,100}+)@"),
    SecretPlace(r"sig(?<=[?&;-]sig)(?:nature)?=([\w%+/=-]++)", Look.MIXED),
    SecretPlace(r"key=(?<=[?&]key=)([\w%+/=.-]++)", Look.MIXED),
    SecretPlace(r"configure set \w{0,40}(?:secret_access_key|session_token) (\S++)"),
    SecretPlace(r"""response=(?<=, response=)\\?"([0-9a-f]{32,64}+)"""),
    SecretPlace(r"code=(?<=[?&]code=)([\w%+/=.-]++)", Look.RANDOM),
    SecretPlace(r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]++)", Look.MIXED),
    SecretPlace(r"/api/webhooks/\d{1,30}/([\w-]++)", Look.RANDOM),
    SecretPlace(r"/incomingwebhook/([\w/-]++)", Look.RANDOM),
    SecretPlace(
        rf"authorization{_HEADER}(?:bearer|basic|token|bot|api-?key|key|ssws|oauth|splunk|ntlm|negotiate) {_TOKEN}"
    ),
    SecretPlace(rf"bearer {_TOKEN}", Look.MIXED),
    SecretPlace(r"""["'](?:bearer|basic|token) ([\w+/=.~-]++)["']""", Look.MIXED),
    SecretPlace(r"basic ([a-z0-9+/]{12,}+={0,2})", Look.RANDOM),
    SecretPlace(rf"identified (?:with \w{{1,40}} )?by {_STRING}"),
    SecretPlace(r"identified by (\w++)(?=;| default| account)"),
    SecretPlace(rf"password for [^\s=]{{1,80}} ?= ?(?:password\()?{_STRING}"),
    SecretPlace(rf"auth ?[=:] ?[(\[]{_USER}{_STRING}"),
    SecretPlace(rf"auth\({_USER}{_STRING}"),
    SecretPlace(rf"login\({_USER}{_STRING}"),
    SecretPlace(rf"authenticate\({_USER}{_STRING}"),
    SecretPlace(rf"credentials?\({_USER}{_STRING}"),
    SecretPlace(rf"connect(?:ion)?\({_USER}{_USER}{_STRING}"),
    SecretPlace(rf"pdo\({_USER}{_USER}{_STRING}"),
    SecretPlace(rf"wifi\.begin\({_USER}{_STRING}"),
    SecretPlace(rf"fernet\(b?{_STRING}", Look.RANDOM),
    SecretPlace(r"appid=(?<=[?&]appid=)([\w+/=-]++)", Look.RANDOM),
    SecretPlace(rf"hashpw\(b?{_STRING}"),
    SecretPlace(rf"jwt\.(?:sign|verify|encode|decode)\((?:\{{[^{{}}\n]{{0,200}}+\}}|[\w.]{{1,40}}+), ?{_STRING}"),
    SecretPlace(rf"securestring (?:-string )?{_STRING}"),
    SecretPlace(r":(?:5432|6432|\*):[\w*-]{1,60}+:[\w*.-]{1,60}+:(\S++)"),
    SecretPlace(r"client-key-data: (\S++)", Look.MIXED),
    SecretPlace(
        r"(?:credentials|creds|login)(?: are| is|:| with| as) `?[\w.@-]{1,60}+(?::| ?/ ?)([^\s`/]++)", Look.MIXED
    ),
)
_FORMS = [(re.compile(place.form), place.least) for place in _PLACES]

_COOKIES = re.compile(rf"""cookie{_HEADER}(?=[\w.-]{{1,80}}=)((?:(?!\\[nr"])[^\n'`])++)""")
_COOKIE = re.compile(r"""(?:^|; ?)([^\s=;]++)="?([^\s;"]++)""")
_COOKIE_ATTRIBUTES = ("path", "domain", "expires", "max-age", "samesite")
_COOKIE_FOR_LOGIN = re.compile(r"(?i)sess|sid|auth|token|jwt|csrf|xsrf|remember|login")


def find(text: str, lower: str) -> Iterator[Extent]:
    for form, least in _FORMS:
        for found in form.finditer(lower):
            start, stop = found.span(1)
            value = text[start:stop]
            if found.end() == stop:
                value = without_punctuation(value)
            if look_of(value) >= least and not value.startswith("base64("):
                yield Extent(start, start + len(value))
    for header in _COOKIES.finditer(lower):
        yield from cookies(text, *header.span(1))


def cookies(text: str, start: int, stop: int) -> Iterator[Extent]:
    """Of `name=value; name=value`, the values that may log someone in. Preferences such as `theme=dark` stay."""
    for cookie in _COOKIE.finditer(text[start:stop]):
        name, value = cookie.groups()
        least = Look.WORDS if _COOKIE_FOR_LOGIN.search(name) else Look.MIXED
        if name.lower() not in _COOKIE_ATTRIBUTES and look_of(value) >= least:
            yield Extent(start + cookie.start(2), start + cookie.end(2))
