"""Starting the viewer, and what follows when it ends."""

from __future__ import annotations

import gc
import os
import sys
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from sessionview import archive
from sessionview.cli import warn
from sessionview.cli.targets import opening
from sessionview.history import History
from sessionview.model import Problem, Session

YOUNG_OBJECTS = 50_000
"""How many allocations pass between collections. The default of 700 makes the screen stutter."""


def view(history: History, args: Namespace) -> int:
    directory = os.path.realpath(args.target) if args.target and os.path.isdir(args.target) else ""
    session = None
    blamed = None
    if args.target and not directory:
        session, blamed = history.with_fresh_index(lambda: opening(history, args.target))
    if not all(map(os.isatty, (0, 1, 2))) or os.environ.get("TERM") == "dumb":
        raise Problem("the viewer needs a full-screen terminal; list, search, show and stats work without one")
    return _run(history, session, directory, blamed)


def _run(history: History, session: Session | None = None, directory: str = "", blamed: Path | None = None) -> int:
    from sessionview.ui.app import Viewer

    viewer = Viewer(history, session, directory, blamed)
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
    gc.enable()
    outcome = viewer.run()
    try:
        archive.before_leaving(history, viewer.last_session)
    except Problem as problem:
        warn(str(problem))
    if viewer.crash:
        print(viewer.crash, file=sys.stderr)
        return 1
    if outcome == "demo":
        with closing(History.demo()) as demo:
            return _run(demo)
    if outcome:
        history.close()
        outcome.run()
    return 0
