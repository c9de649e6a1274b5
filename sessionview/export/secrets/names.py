"""What a name says of the value that it is given."""

from __future__ import annotations

import re
from enum import Enum
from functools import lru_cache

from sessionview.export.secrets.values import REACH, Look, look_of, words_of


class Meaning(Enum):
    PASSWORD = "a person chose it, so it may be anything"
    TOKEN = "a service issued it"
    LIKELY = "a secret more often than not, such as STRIPE_KEY"
    POSSIBLE = "a secret now and then, such as key"


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "passcode", "passwort", "pwd", "requirepass", "masterauth")
_PASSWORDS = _set("pass pw psk sshpass storepass keypass dbpass rootpw bindpw")
_OTHER_PASSES = re.compile(r"(?:by|com|sur|tres|over|under|low|high|band|multi|sub|pre|get|ask|last|kee|render)pass$")
_TOKEN_ENDINGS = ("secret", "token", "apikey", "accesskey", "secretkey", "privatekey", "authkey", "appkey")
_POSSIBLE = _set(
    "auth authorization cred creds credential credentials salt pat bearer jwt keys tokens secrets passwords"
    " sessionid sessid jsessionid phpsessid"
)
_SECRET_KEYS = _set(
    "api access secret private priv master signing encryption encrypt crypto license licence app application auth"
    " account client deploy hmac aes jwt shared preshared subscription service admin webhook consumer recovery unseal"
    " cipher secure security activation product ssh gpg wifi wpa stripe openai anthropic aws sendgrid mailgun"
)
_PLAIN_KEYS = _set(
    "public pub publishable cache sort primary foreign partition query idempotency group row map hash index lookup"
    " issue project object hot short meta ctrl shift alt unique range routing context ctx translation dedup host"
    " storage"
)
_PLAIN_TOKENS = _set("page next continuation cancel cancellation eos bos pad unk sep cls mask start end stop design")
_PLAIN_PASSES = _set("must always first second render compiler by one single test tests all should proxy fastcgi uwsgi")
_COUNTS = _set("max min num total input output count avg has is use include require show allow enable needs no")
_DESCRIPTIONS = _set(
    "url uri endpoint file filename path dir name names id ids type kind count length len size limit env var header"
    " ttl expiry expires expiration timeout lifetime age hash hashed digest fingerprint algorithm alg method mode"
    " format prefix suffix field label hint placeholder prompt policy pattern regex store helper provider command"
    " cmd error message text title enabled required authentication reset changed at ref arn version usage"
    " budget index stdin go py js ts tsx rs md json yaml yml txt sh rb java test rounds source scope"
    " status strategy manager input"
)
_MADE_UP = re.compile(r"[^\W_](?:[^\W_]|[!@#$%^&*]){7,}+")
"""Without the marks that join the words of a name."""
_SCRAMBLED = re.compile(r"(?=(?>.*?[A-Za-z]\d++[-!@#$%^&*]?(?=[A-Za-z])){2})[\w!@#$%^&*+=-]{10,}+")
"""Digits among its letters in more than one place, which few names have."""


@lru_cache(4096)
def meaning_of(name: str) -> Meaning | None:
    """The last word that says secret decides, unless a later one shows that the value only describes the secret."""
    words = words_of(name)
    for place in reversed(range(len(words))):
        meaning = _word_meaning(words[place], words[:place], name)
        if meaning is None:
            continue
        later = [word for word in words[place + 1 :] if word not in ("value", "string", "plain")]
        if not _DESCRIPTIONS.isdisjoint(later) and later != ["id"]:
            return None
        if not later or (meaning is Meaning.PASSWORD and words[place] not in _PASSWORDS):
            return meaning if later != ["id"] else None
        if later == ["id"]:
            return Meaning.POSSIBLE if words[place] == "secret" else None
        return meaning if name.isupper() else Meaning.POSSIBLE
    return None


def _word_meaning(word: str, earlier: list[str], name: str) -> Meaning | None:
    before = earlier[-1] if earlier else ""
    if before in _COUNTS:
        return None
    if name.lower() in ("pass", "pwd", "oldpwd", "nopasswd"):
        return Meaning.LIKELY
    if word.endswith(_PASSWORD_ENDINGS) or word in _PASSWORDS:
        return None if before in _PLAIN_PASSES and word == "pass" else Meaning.PASSWORD
    if word.endswith("pass") and not _OTHER_PASSES.search(word):
        return Meaning.PASSWORD
    if word == "pin":
        return Meaning.PASSWORD if before in ("", "card", "sim", "user", "admin", "security") else None
    if word.endswith(_TOKEN_ENDINGS):
        return None if before in _PLAIN_TOKENS else Meaning.TOKEN
    if word == "key" or (name.isupper() and word.endswith("key")):
        return _key_meaning(before, name)
    if word in _POSSIBLE:
        return Meaning.LIKELY if name.isupper() or before == "api" else Meaning.POSSIBLE
    return None


def _key_meaning(before: str, name: str) -> Meaning | None:
    if before in _SECRET_KEYS:
        return Meaning.TOKEN
    if before in _PLAIN_KEYS:
        return None
    return Meaning.LIKELY if before or name.isupper() else Meaning.POSSIBLE


def is_secret(meaning: Meaning, value: str, assigned: bool = True) -> bool:
    """A value that only stands near its name must look more like a secret than one that is `assigned` to it."""
    if value.isdigit():
        fewest_digits = {Meaning.PASSWORD: 4, Meaning.TOKEN: 6}
        return len(value) >= fewest_digits.get(meaning, 16)
    look = look_of(value)
    if meaning is Meaning.POSSIBLE:
        is_made_up = _SCRAMBLED.fullmatch(value[:REACH]) or (assigned and _MADE_UP.fullmatch(value))
        return look is Look.RANDOM or (look is Look.MIXED and bool(is_made_up))
    if meaning is Meaning.LIKELY or not assigned:
        return look >= Look.MIXED
    return look >= Look.WORDS
