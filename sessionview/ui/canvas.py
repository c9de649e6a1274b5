"""Finds out whether real pixels can be drawn here. The terminal is first asked when an image is opened."""

from __future__ import annotations

import asyncio
import fcntl
import os
import struct
import sys
import termios
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from sessionview import tmux
from sessionview.model import Problem
from sessionview.render.graphics import QUESTIONS, Abilities, Canvas, Cell, Dimensions, Method, past_tmux
from sessionview.ui import answers

XTERM_WIDTH = 1000
"""xterm drops a wider sixel image, and tmux does not know that."""
SMALL_CELL = Dimensions(8, 16)
"""Assumed where the size of a cell cannot be learnt. A picture that is too small does no harm."""


_VIEW_FORMAT = (
    "#{client_pid} #{pane_left} #{pane_top} #{?#{==:#{status-position},top},#{status},off}"
    " #{&&:#{sixel_support},#{m:*sixel*,#{client_termfeatures}}} #{m:XTerm*,#{client_termtype}}"
)
_STATUS_LINES = {"off": "0", "on": "1"}


class TmuxView(NamedTuple):
    """How tmux shows our pane."""

    client: str
    corner: Cell
    draws_sixels: bool
    """It keeps sixel images itself, and its terminal shows them."""
    is_xterm: bool


def _own_view() -> TmuxView | None:
    try:
        answer = tmux.run("display-message", "-p", "-t", os.environ.get("TMUX_PANE", ""), _VIEW_FORMAT)
        client, left, top, status, draws_sixels, is_xterm = answer.split()
        lines_above = int(_STATUS_LINES.get(status, status))
        return TmuxView(client, Cell(int(left), int(top) + lines_above), draws_sixels == "1", is_xterm == "1")
    except (Problem, ValueError):
        return None


class Inquiry:
    """One round of questions to one terminal."""

    def __init__(self, write: Callable[[str], None]) -> None:
        self.abilities = Abilities()
        self.answered = asyncio.Event()
        self._loop = asyncio.get_running_loop()
        answers.listen(self._hear)
        write(past_tmux(QUESTIONS) if _is_behind_tmux() else QUESTIONS)

    def _hear(self, answer: str) -> None:
        self.abilities.learn(answer)
        if self.abilities.complete:
            with suppress(RuntimeError):  # The viewer has just ended.
                self._loop.call_soon_threadsafe(self.answered.set)


_inquiries: dict[str, Inquiry] = {}
"""By tmux client, since a session may be attached to again from another terminal."""


async def find_canvas(write: Callable[[str], None]) -> Canvas | None:
    """It waits as long as the terminal takes to answer, which is for ever if tmux passes nothing on."""
    if os.environ.get("STY"):  # GNU screen would show the questions as its status.
        return None
    view = await asyncio.to_thread(_own_view) if tmux.is_inside() else None
    if view and view.draws_sixels:
        known = Abilities(sixel=True, sixel_width=XTERM_WIDTH if view.is_xterm else None)
        return Canvas("sixel", _cell_by_kernel() or SMALL_CELL, known)
    client = view.client if view else ""
    if client not in _inquiries:
        _inquiries[client] = Inquiry(write)
    await _inquiries[client].answered.wait()
    abilities = _inquiries[client].abilities
    if not _is_behind_tmux():
        method = _method(abilities)
        return method and Canvas(method, _cell_by_kernel() or abilities.cell or SMALL_CELL, abilities)
    cell = abilities.cell or _cell_by_kernel() or SMALL_CELL
    if abilities.kitty and abilities.kitty_cells:
        return Canvas("kitty-cells", cell, abilities, Cell(0, 0))
    # The other methods need the pane's place, which a tmux on another machine cannot be asked for.
    method = _method(abilities)
    return Canvas(method, cell, abilities, view.corner) if view and method else None


def _method(abilities: Abilities) -> Method | None:
    if abilities.kitty:
        return "kitty"
    return "sixel" if abilities.sixel else None


def _is_behind_tmux() -> bool:
    """Over SSH from within tmux, only the terminal's name tells."""
    return tmux.is_inside() or os.environ.get("TERM", "").startswith("tmux")


def _cell_by_kernel() -> Dimensions | None:
    size = fcntl.ioctl(sys.stdin.fileno(), termios.TIOCGWINSZ, bytes(8))
    rows, columns, width, height = struct.unpack("4H", size)
    if not (0 < columns <= width and 0 < rows <= height):
        return None
    return Dimensions(width // columns, height // rows)
