"""Which history and which session the arguments mean."""

from __future__ import annotations

import codecs
import os
from argparse import Namespace
from pathlib import Path

from sessionview.cli.arguments import VIEWER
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
    inside = any(_is_same(source.folder, parent) for source in history.sources for parent in path.parents)
    if inside and history.with_fresh_index(lambda: _stored_in(history, args.target)):
        return history
    may_blame = args.command == VIEWER and not _looks_like_transcript(args.target)
    if may_blame and history.with_fresh_index(lambda: _last_editor(history, args.target)):
        return history
    history.close()
    return History.of_file(Path(args.target))


def opening(history: History, target: str) -> tuple[Session, Path | None]:
    """The session for the viewer to open on, and the file to blame if the target is one that a session edited."""
    if os.path.isfile(target) and not _stored_in(history, target) and (session := _last_editor(history, target)):
        return session, Path(os.path.abspath(target))
    return session_for(history, target), None


def _last_editor(history: History, file: str) -> Session | None:
    from sessionview.changes.blame import last_editor

    return last_editor(history, Path(file))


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
    names = os.path.basename(file).lower(), os.path.basename(os.path.realpath(file)).lower()
    alike = (session for session in history.sessions.values() if session.path.lower().endswith(names))
    return next((session for session in alike if _is_same(session.path, file)), None)


def _is_same(one: str | Path, other: str | Path) -> bool:
    """On macOS, real paths may still differ in letter case and composition."""
    try:
        return os.path.samefile(one, other)
    except OSError:
        return False


def _start_of(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read(4096).removeprefix(codecs.BOM_UTF8)


def _looks_like_transcript(path: str) -> bool:
    first_line = _start_of(path).partition(b"\n")[0]
    names = (b'"sessionId"', b'"parentUuid"', b'"leafUuid"', b'"file-history-snapshot"')
    return first_line.startswith(b"{") and any(name in first_line for name in names)


def _why_not_a_transcript(path: str) -> str:
    start = _start_of(path)
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "is saved as UTF-16; a transcript is UTF-8"
    if start.lstrip().startswith(b"[") or start.lstrip().partition(b"\n")[0].strip() == b"{":
        return "is not a transcript, which has one JSON object a line; jq -c writes that"
    if b'"sessionId"' in start or b'"leafUuid"' in start or not start.strip():
        return "holds no message"
    return "is not a Claude Code transcript"
