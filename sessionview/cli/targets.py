"""Which history and which session the arguments mean."""

from __future__ import annotations

import codecs
import os
from argparse import Namespace
from pathlib import Path

from sessionview.history import History
from sessionview.model import Problem, Session


def open_history(args: Namespace) -> History:
    """A file is loose unless it is a session of the history at hand."""
    if args.demo:
        return History.demo()
    history = History.open(args.root)
    if not args.target or not os.path.isfile(args.target):
        return history
    path = Path(args.target).resolve()
    inside = any(path.is_relative_to(source.folder.resolve()) for source in history.sources)
    if inside and history.with_fresh_index(lambda: _stored_in(history, args.target)):
        return history
    history.close()
    return History.of_file(Path(args.target))


def session_for(history: History, target: str) -> Session:
    if not os.path.isfile(target):
        return _named(history, target)
    if session := _stored_in(history, target):
        return session
    raise Problem(f"{target} {_why_not_a_transcript(target)}")


def _named(history: History, target: str) -> Session:
    """A folder in the current directory may be called what an id starts with."""
    try:
        return history.find(target)
    except Problem:
        if os.path.isdir(target):
            raise Problem(f"{target} is a folder; name a session's id or file") from None
        if os.path.exists(target):
            raise Problem(f"{target} is not a regular file; save the transcript to one first") from None
        raise


def _stored_in(history: History, file: str) -> Session | None:
    name, real = os.path.basename(file), os.path.realpath(file)
    alike = (session for session in history.sessions.values() if session.path.endswith((name, os.path.basename(real))))
    return next((session for session in alike if os.path.realpath(session.path) == real), None)


def _why_not_a_transcript(path: str) -> str:
    with open(path, "rb") as file:
        start = file.read(4096).removeprefix(codecs.BOM_UTF8)
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "is saved as UTF-16; a transcript is UTF-8"
    if start.lstrip().startswith(b"[") or start.lstrip().partition(b"\n")[0].strip() == b"{":
        return "is not a transcript, which has one JSON object a line; jq -c writes that"
    if b'"sessionId"' in start or b'"leafUuid"' in start or not start.strip():
        return "holds no message"
    return "is not a Claude Code transcript"
