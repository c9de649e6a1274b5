"""Secrets among the arguments of common commands, where no name gives them away."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ahocorasick_rs import AhoCorasick, MatchKind

from sessionview.export.secrets.places import cookies
from sessionview.export.secrets.values import Extent, Look, look_of, quoted_at, starts_word

_ARGUMENT = r"""(?:'[^'\n]{0,200}+'|"[^"\n]{0,400}+"|[^\s|;&]{1,400}+)"""
_SPACE = r"(?: |\\\r?\n|\t){1,40}+"
_OTHERS = rf"(?:{_SPACE}{_ARGUMENT}{{1,4}}+){{0,24}}?{_SPACE}"
"""Any arguments, as few as will do."""
_FLAGS = rf"(?:{_SPACE}-\w{{1,20}}+)*+{_SPACE}"
_ONE = rf"{_ARGUMENT}{_SPACE}"

_BEFORE_PASSWORD = {
    "mysql mysqldump mysqlimport mariadb mariadb-dump 7z 7za rar unrar": rf"{_OTHERS}-p(?=\S)",
    "mysqladmin": rf"{_OTHERS}(?:-p(?=\S)|password )",
    "sshpass mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh cypher-shell": rf"{_OTHERS}-p ?",
    "login upload": rf"(?:{_SPACE}\S{{1,80}}+){{0,8}}?{_SPACE}-p ",
    "sqlcmd bcp zip unzip mosquitto_pub mosquitto_sub ipmitool": rf"{_OTHERS}-P ?",
    "redis-cli valkey-cli": rf"{_OTHERS}(?:-a|AUTH|auth) ",
    "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd security": rf"{_OTHERS}-w ?",
    "openssl": rf"{_OTHERS}(?:-k |-pass(?:in|out|word)? pass:|passwd{_FLAGS})",
    "useradd usermod": rf"{_OTHERS}-p ",
    "snmpwalk snmpget": rf"{_OTHERS}-A ",
    "nmcli": rf"{_OTHERS}password ",
    "xfreerdp": rf"{_OTHERS}/p:",
    "ssh-keygen": rf"{_OTHERS}-[NP] ",
    "htpasswd": rf"(?= -\w{{0,5}}b| -\w{{1,5}} -\w{{0,5}}b)(?:(?= -\w{{0,5}}n){_FLAGS}{_ONE}|{_FLAGS}{_ONE}{_ONE})",
    "wpa_passphrase add_user change_password": rf"{_SPACE}{_ONE}",
    "net": rf"(?: user {_ONE}| use{_OTHERS}/user:{_ONE})(?!/)",
    "vault": r" (?:login|operator unseal) (?!-)",
    "gh": rf" secret set{_OTHERS}(?:-b|--body)[ =]",
    "sqlplus": rf"{_FLAGS}\w{{1,40}}/",
}
"""By command, what stands between it and a password."""
_BEFORE_LOGIN = {
    "curl": rf"{_OTHERS}(?:-[A-Za-z]{{0,5}}[uU] ?|--(?:proxy-)?user[ =])",
    "http https xh": rf"{_OTHERS}(?:-a |--auth[ =])",
    "ab": rf"{_OTHERS}-A ",
    "lftp": rf"{_OTHERS}-u ",
    "smbclient rpcclient": rf"{_OTHERS}(?:-U ?|--user[ =])",
}
"""The same for a user and a password in one argument."""
_USER = re.compile(r"[^\s:%,]{0,100}+[:%,]")

_PRINTERS = ("echo", "printf")
_PIPED = re.compile(
    rf"(?: -n| -e| '%s'| \"%s\")? (?={_ARGUMENT} ?\| ?(?:(?P<login>(?:sudo )?chpasswd)|sudo -\w{{0,3}}S"
    r"|[^\n|]{0,200}?(?:--password-stdin|--with-token|--stdin|--passphrase-fd|secret (?:put|set|create))))"
)
_COOKIE_FLAG = re.compile(rf"{_OTHERS}(?:-b|--cookie) ")
_BARE = re.compile(r"""(?:(?!\\[nr"])(?:\\.|[^\s"'`;|]))++""")


def _compiled(forms: dict[str, str]) -> dict[str, re.Pattern[str]]:
    return {command: re.compile(form) for commands, form in forms.items() for command in commands.split()}


_PASSWORD_FORMS = _compiled(_BEFORE_PASSWORD)
_LOGIN_FORMS = _compiled(_BEFORE_LOGIN)
_COMMANDS = AhoCorasick(
    [f"{name} " for name in (*_PASSWORD_FORMS, *_LOGIN_FORMS, *_PRINTERS)], MatchKind.LeftmostLongest
)


def find(text: str, lower: str) -> Iterator[Extent]:
    for secret in _candidates(text, lower):
        if secret and look_of(text[secret.start : secret.stop]) >= Look.WORDS:
            yield secret


def _candidates(text: str, lower: str) -> Iterator[Extent | None]:
    for _, start, stop in _COMMANDS.find_matches_as_indexes(lower):
        if not starts_word(text, start):
            continue
        end = stop - 1
        command = lower[start:end]
        if lead := _lead(_PASSWORD_FORMS.get(command), text, end):
            yield _password(text, lead.end(), ends_at_host=command == "sqlplus")
        if lead := _lead(_LOGIN_FORMS.get(command), text, end):
            yield _password_of_login(text, lead.end())
        if command in _PRINTERS and (lead := _PIPED.match(text, end)):
            yield _password_of_login(text, lead.end()) if lead["login"] else _argument(text, lead.end())
        if command == "curl" and (lead := _COOKIE_FLAG.match(text, end)):
            jar = _argument(text, lead.end())
            yield from cookies(text, jar.start, jar.stop) if jar else ()


def _lead(form: re.Pattern[str] | None, text: str, start: int) -> re.Match[str] | None:
    return form.match(text, start) if form else None


def _argument(text: str, start: int) -> Extent | None:
    if quoted := quoted_at(text, start):
        return quoted
    bare = _BARE.match(text, start, start + 4000)
    return Extent(*bare.span()) if bare and not bare[0].startswith("-") else None


def _password(text: str, start: int, ends_at_host: bool) -> Extent | None:
    argument = _argument(text, start)
    if not argument or re.fullmatch(r"\d{2,5}:\d{2,5}", text[argument.start : argument.stop]):
        return None
    host = text.rfind("@", argument.start, argument.stop)
    return argument._replace(stop=host) if ends_at_host and host > 0 else argument


def _password_of_login(text: str, start: int) -> Extent | None:
    argument = _argument(text, start)
    user = argument and _USER.match(text, argument.start, argument.stop)
    if not argument or not user:
        return None
    if quoted := (user.end() == argument.stop and quoted_at(text, user.end())):
        return quoted
    # Some services take a key as the user, with no password.
    if user.end() == argument.stop and look_of(user[0]) >= Look.MIXED:
        return Extent(argument.start, argument.stop - 1)
    return argument._replace(start=user.end())
