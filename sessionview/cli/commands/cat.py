"""`sessionview cat`: a file as a session left it or found it."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sessionview.changes.locating import recorded_version
from sessionview.changes.versions import Version
from sessionview.cli.targets import session_for
from sessionview.history import History
from sessionview.model import Problem
from sessionview.render import words
from sessionview.text import clean, one_line


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("path", metavar="PATH", help="the file, which need not exist any more")
    add("--session", metavar="ID", help="this session, and not the latest that knew the file")
    add("--before", action="store_true", help="as the session found it")
    add("--at", default="", metavar="BLOCK", help="just after this edit or read; with --before, just before it")
    add("-o", "--output", metavar="FILE", help="write to a new private file")
    add("--force", action="store_true", help="replace the file if it exists")


def run(history: History, args: Namespace) -> int:
    output = Path(args.output) if args.output not in (None, "-") else None
    if output and os.path.isfile(output) and not args.force:
        raise Problem(f"{output} already exists; --force replaces it")
    session = session_for(history, args.session) if args.session is not None else None
    version = recorded_version(history, args.path, session, before=args.before, block_id=args.at)
    if output:
        from sessionview.export.files import save

        save(output, version.data, args.force)
    elif sys.stdout.isatty():
        sys.stdout.write(clean(version.data.decode(errors="replace")))
    else:
        sys.stdout.buffer.write(version.data)
    sys.stdout.flush()
    if sys.stderr.isatty():
        print(_provenance(version), file=sys.stderr)
    return 0


def _provenance(version: Version) -> str:
    session = version.session
    return one_line(f"{version.path} as of {words.stamp(version.time)}, from {session.id[:8]}: {session.title}")
