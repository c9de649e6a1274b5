"""`sessionview blame`: the session and prompt behind each line of a file."""

from __future__ import annotations

import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from sessionview.changes.blame import Blame, blame
from sessionview.history import History
from sessionview.model import Problem
from sessionview.render import origins, words
from sessionview.render.rows import Row, fit
from sessionview.text import clean


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="FILE")
    parser.add_argument("-L", dest="lines", type=_line_range, metavar="A,B", help="only these lines; also A, or A,+N")
    parser.add_argument("--json", action="store_true", help="one object a line")


def run(history: History, args: Namespace) -> int:
    found = blame(history, Path(args.path))
    indexes = range(len(found.lines))
    if args.lines:
        if args.lines.start >= len(found.lines):
            raise Problem(f"{args.path} has only {words.counted(len(found.lines), 'line')}")
        indexes = indexes[args.lines]
    if args.json:
        _print_json(found, indexes)
    else:
        _print_runs(history, found, indexes, args.color)
    return 0


def _line_range(text: str) -> slice:
    """As git reads it: either end may be left out, and `+N` counts lines."""
    found = re.fullmatch(r"(\d{1,9})?(?:,(\+?)(\d{1,9})?)?", text)
    if not found or not text.strip(","):
        raise ArgumentTypeError(f"'{text}' is not a range of lines such as 10,20")
    first = int(found[1] or 1)
    last = int(found[3]) if found[3] else None
    if found[2] and last is not None:
        last += first - 1
    if first < 1 or (last is not None and last < first):
        raise ArgumentTypeError(f"'{text}' holds no line; lines count from 1")
    return slice(first - 1, last)


def _print_json(found: Blame, indexes: range) -> None:
    from sessionview.export.data import dumps, iso_time

    for index in indexes:
        data: dict[str, Any] = {"line": index + 1, "text": found.lines[index]}
        if edit := found.edits[index]:
            data |= {"id": edit.session.id, "block": edit.block.id, "time": iso_time(edit.time)}
            data["prompt"] = edit.prompt or None
        else:
            data |= dict.fromkeys(("id", "block", "time", "prompt"))
        sys.stdout.write(dumps(data) + "\n")


def _print_runs(history: History, found: Blame, indexes: range, color: str) -> None:
    from sessionview.render.ansi import Printer

    printer = Printer(sys.stdout, history.store.recall("theme") or history.settings.theme, color)
    printer.print(_rows(found, indexes, printer.width))


def _rows(found: Blame, indexes: range, width: int) -> Iterator[Row]:
    """Each run of lines comes under a heading that says where it is from."""
    digits = len(str(indexes.stop))
    for edit, run in groupby(indexes, found.edits.__getitem__):
        heading = origins.heading(edit, words.stamp(edit.time)) if edit else [("no recorded edit", "faint")]
        yield Row(fit(heading, width))
        for index in run:
            text = clean(found.lines[index]).replace("\n", " ")
            yield Row([(text, "")], [(f"  {index + 1:>{digits}} │ ", "faint")])
