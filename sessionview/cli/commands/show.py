"""`sessionview show`: one session on the terminal, down a pipe or in a file."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sessionview import export
from sessionview.cli.targets import session_for
from sessionview.export.selection import selected
from sessionview.history import History
from sessionview.model import Block, Problem, Session
from sessionview.render import words
from sessionview.transcript import Thread, Transcript


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("target", metavar="ID|FILE")
    parser.add_argument(
        "--format", choices=("text", "markdown", "html", "json"), help="by default from -o's suffix, else text"
    )
    parser.add_argument("-o", "--output", metavar="PATH", help="write to a new private file")
    parser.add_argument("--force", action="store_true", help="replace the file if it exists")
    parser.add_argument("--turn", type=int, metavar="N", help="only this turn: 1 is the first, -1 the last")
    parser.add_argument("--no-tools", action="store_true", help="leave out tool calls")
    parser.add_argument("--no-thinking", action="store_true", help="leave out thinking")
    parser.add_argument("--keep-secrets", action="store_true", help="do not mask credentials in Markdown and HTML")


def run(history: History, args: Namespace) -> int:
    session = session_for(history, args.target)
    path = Path(args.output) if args.output and str(args.output) != "-" else None
    if path and os.path.isfile(path) and not args.force:
        raise Problem(f"{path} already exists; --force replaces it")
    format = args.format or export.FORMATS.get(path.suffix.lower() if path else "", "text")
    options = export.Options(format, not args.no_tools, not args.no_thinking, not args.keep_secrets)
    thread = history.main_thread(session)
    try:
        blocks = list(Transcript.whole(thread).blocks.values())
    except OSError as error:
        raise Problem(f"cannot read {session.path}: {error.strerror or error}") from None
    if args.turn is not None:
        blocks = _turn(blocks, args.turn)
    if format == "text" and not path and sys.stdout.isatty():
        _print(history, session, thread, selected(blocks, options.tools, options.thinking))
        return 0
    document = export.document(history, session, thread, blocks, options)
    data = document.text.encode(errors="replace")
    if path:
        export.save(path, data, args.force)
    else:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    if document.masked:
        print(f"Masked {words.counted(document.masked, 'credential')}; --keep-secrets keeps them.", file=sys.stderr)
    return 0


def _turn(blocks: list[Block], number: int) -> list[Block]:
    """Turns are numbered as in the viewer, where rewound ones do not count."""
    prompts = [block for block in blocks if block.kind == "prompt" and not block.abandoned]
    if not 0 < abs(number) <= len(prompts):
        raise Problem(f"there is no turn {number}: the session has {words.counted(len(prompts), 'turn')}")
    return export.turn_of(blocks, prompts[number - 1 if number > 0 else number].id)


def _print(history: History, session: Session, thread: Thread, blocks: list[Block]) -> None:
    from sessionview.export.text import pieces
    from sessionview.render.ansi import Printer

    printer = Printer(sys.stdout, history.store.recall("theme") or history.settings.theme)
    has_pixels = printer.palette is not None and printer.palette.depth != "16"
    for piece in pieces(session, thread, blocks, colour=has_pixels, whole=False):
        printer.print(piece.rows(printer.width))
