"""`sessionview show`: a session or a part of it, on the terminal, down a pipe or in a file."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sessionview.cli.targets import session_for
from sessionview.export.documents import Export, document, shortened
from sessionview.export.excerpt import chosen
from sessionview.export.files import save
from sessionview.export.options import EXACT_FORMATS, FORMATS, SUFFIXES, Options
from sessionview.export.threads import SessionThreads
from sessionview.history import History
from sessionview.model import Problem, Session
from sessionview.render import words
from sessionview.text import clean


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = (
        "Markdown, HTML and text in a file are for sharing: credentials are masked, and rewound turns are left out."
        " JSON, patches and text on standard output are exact."
    )
    add = parser.add_argument
    add("target", metavar="ID|FILE")
    add("--format", choices=list(SUFFIXES), help="by default from -o's suffix, else text")
    add("-o", "--output", metavar="PATH", help="write to a new private file")
    add("--force", action="store_true", help="replace the file if it exists")
    part = parser.add_mutually_exclusive_group()
    part.add_argument(
        "--turn", action="append", metavar="RANGE", help="only these turns: 4, 4-6, 4- or -1 for the last; repeatable"
    )
    part.add_argument("--around", metavar="BLOCK", help="only a hit's block and its neighbours, with long texts cut")
    add("--uncut", action="store_true", help="with --around, cut nothing")
    add("--no-tools", action="store_true", help="leave out tool calls and what commands printed")
    add("--no-thinking", action="store_true", help="leave out thinking")
    add("--keep-rewound", action="store_true", help="do not leave out rewound turns")
    add("--keep-secrets", action="store_true", help="do not mask credentials")


def run(history: History, args: Namespace) -> int:
    session = session_for(history, args.target)
    path = Path(args.output) if args.output and args.output != "-" else None
    if path and os.path.isfile(path) and not args.force:
        raise Problem(f"{path} already exists; --force replaces it")
    options = _options(args, path)
    if options.format == "text" and not path and (sys.stdout.isatty() or args.color == "always"):
        _print(history, session, options, args.color)
        return 0
    written = document(history, session, options)
    if path:
        save(path, written.data, args.force)
    elif sys.stdout.isatty():
        # A patch holds the files' own bytes, which a terminal could act on.
        sys.stdout.write(clean(written.text))
    else:
        sys.stdout.buffer.write(written.data)
    sys.stdout.flush()
    _report(written)
    return 0


def _options(args: Namespace, path: Path | None) -> Options:
    if args.around == "" or args.turn == [""]:
        raise Problem("--around needs a block, and --turn a number")
    suffix = path.suffix.lower() if path else ""
    format = args.format or FORMATS.get(suffix, "text")
    is_plain_output = format == "text" and not path
    is_exact = is_plain_output or format in EXACT_FORMATS
    return Options(
        format,
        tools=not args.no_tools,
        thinking=not args.no_thinking,
        mask=not args.keep_secrets and not is_plain_output,
        rewound=args.keep_rewound or (is_exact and not args.turn),
        turns=",".join(args.turn or ()),
        around=args.around or "",
        cut=not args.uncut,
    )


def _report(written: Export) -> None:
    if written.masked:
        print(f"Masked {words.counted(written.masked, 'credential')}; --keep-secrets keeps them.", file=sys.stderr)
    if written.exposed:
        count = words.counted(written.exposed, "credential")
        print(f"The patch seems to hold {count}. A patch is not masked, or it would not apply.", file=sys.stderr)


def _print(history: History, session: Session, options: Options, color: str) -> None:
    """As the viewer lays it out, a piece at a time."""
    from sessionview.export.text import pieces
    from sessionview.render.ansi import Printer

    excerpt = shortened(chosen(SessionThreads(history, session), options), options)
    printer = Printer(sys.stdout, history.store.recall("theme") or history.settings.theme, color)
    has_pixels = printer.palette is not None and printer.palette.depth != "16"
    for piece in pieces(session, excerpt, colour=has_pixels, whole=False):
        printer.print(piece.rows(printer.width))
