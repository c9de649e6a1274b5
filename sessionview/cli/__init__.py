"""The command line. Only the viewer imports Textual."""

from __future__ import annotations

import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import closing

from sessionview.cli.arguments import VIEWER, parse
from sessionview.cli.commands import module_of
from sessionview.model import Problem
from sessionview.text import one_line


def main() -> None:
    # What is built here lives until the end and holds no cycles, so collecting and freeing it is wasted time.
    gc.disable()
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(errors="replace")
        elif stream is None:
            setattr(sys, name, open(os.devnull, mode, errors="replace"))  # noqa: SIM115
    os._exit(run(sys.argv[1:]))


def run(arguments: Sequence[str]) -> int:
    try:
        try:
            return _dispatch(arguments)
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        return 0
    except KeyboardInterrupt:
        return 130
    except (Problem, OSError) as problem:
        warn(str(problem))
        return 2
    except MemoryError:
        warn("out of memory")
        return 2


def warn(message: str) -> None:
    print(f"sessionview: {one_line(message, 2000)}", file=sys.stderr, flush=True)


def _dispatch(arguments: Sequence[str]) -> int:
    args = parse(arguments)
    if args.command == "completion":
        # It runs whenever a shell starts, and needs no history.
        return int(module_of(args.command).run(args))
    if args.json and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    from sessionview.cli.targets import open_history

    with closing(open_history(args)) as history:
        if args.command == VIEWER:
            from sessionview.cli.viewer import view

            return view(history, args)
        command = module_of(args.command)
        return int(history.with_fresh_index(lambda: command.run(history, args), warn))
