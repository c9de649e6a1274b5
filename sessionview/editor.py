"""Opening what a block is about in the user's editor.

A path from a transcript is made absolute and passed as one argument, so it is never an option or shell text.
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
import signal
import subprocess
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from sessionview.changes.versions import version_at
from sessionview.history import History
from sessionview.model import Block, Call, Diff, Problem, Session
from sessionview.render import words
from sessionview.render.plaintext import NUMBERED_LINE
from sessionview.text import as_json, clean, full_output

LARGEST_SEARCHED = 8 << 20
"""In a larger file, a line that has moved is not looked for."""

_PLAIN_FORM = ("+{line}", "{path}")
_FORMS = {
    "code code-insiders codium cursor windsurf": ("--goto", "{path}:{line}"),
    "subl sublime_text zed zeditor hx helix": ("{path}:{line}",),
    "idea pycharm webstorm goland clion phpstorm rubymine rider kate mate": ("--line", "{line}", "{path}"),
    "open xdg-open notepad.exe": ("{path}",),
}
"""How editors take a line, where that is not as vi, Emacs and nano do."""


class Opening(NamedTuple):
    path: Path
    line: int = 1
    note: str = ""
    """What to tell the user afterwards, if this is not the file itself."""


class Spot(NamedTuple):
    """A line of a file, as it was then."""

    path: str
    line: int | None = None
    text: str = ""


def opening_for(history: History, session: Session, block: Block | None, spot: Spot | None = None) -> Opening:
    """The file at `spot` or else the block's, and without either the block's output or text.

    It may read the whole session.
    """
    if block and not spot:
        spot = _spot_of(block)
    if spot:
        path = Path(session.cwd, spot.path)
        if path.is_absolute() and os.path.isfile(path):
            return Opening(path, _line_now(path, spot))
    if block is None:
        raise Problem(f"{spot.path} is gone" if spot else "there is nothing to open here")
    return _recorded(history, session, block, spot) if spot else Opening(_copy_of_text(history, block))


def _recorded(history: History, session: Session, block: Block, spot: Spot) -> Opening:
    gone = f"the file {words.short_path(spot.path, session.cwd)} is gone"
    try:
        version = version_at(history, session, block.id, spot.path)
    except Problem:
        note = f"{gone} and was not recorded whole, so that was a copy of what this call holds"
        return Opening(_copy_of_text(history, block), note=note)
    copy = private_copy(history.scratch(), spot.path, version.data)
    return Opening(copy, _line_now(copy, spot), f"{gone}, so that was a temporary copy of the recorded version")


def _copy_of_text(history: History, block: Block) -> Path:
    name, text = _own_text(block)
    return private_copy(history.scratch(), name, clean(text).encode())


def private_copy(folder: Path, name: str, data: bytes) -> Path:
    """In a new folder of its own, so that it can keep the name by which an editor knows its language."""
    last_name = re.split(r"[/\\]", name)[-1]
    safe_name = re.sub(r"[^\w.-]", "_", last_name)[-60:]
    path = Path(mkdtemp(dir=folder), safe_name if safe_name.strip(".") else "file")
    path.touch(0o600)
    path.write_bytes(data)
    return path


def command_for(opening: Opening) -> list[str]:
    program, *options = _editor()
    name = os.path.basename(program)
    form = next((form for names, form in _FORMS.items() if name in names.split()), _PLAIN_FORM)
    path = os.path.abspath(opening.path)
    return [program, *options, *(word.format(path=path, line=opening.line) for word in form)]


def run(command: list[str]) -> None:
    """Wait for the editor. The terminal signals both of us: ctrl+c is meant for it, and ctrl+z must stop us too."""
    try:
        process = subprocess.Popen(command)
    except OSError as error:
        raise Problem(f"cannot run {command[0]}: {error.strerror}") from None
    meanwhile = {signal.SIGINT: signal.SIG_IGN, signal.SIGQUIT: signal.SIG_IGN, signal.SIGTSTP: signal.SIG_DFL}
    before = {number: signal.signal(number, handler) for number, handler in meanwhile.items()}
    try:
        status = process.wait()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if status:
        raise Problem(f"{os.path.basename(command[0])} ended with status {status}")


def _editor() -> list[str]:
    setting = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip() or "vi"
    try:
        program, *options = [setting] if shutil.which(setting) else shlex.split(setting)
    except ValueError as error:
        raise Problem(f"cannot understand the editor '{setting}': {error}") from None
    program = os.path.expanduser(program)
    if not shutil.which(program):
        raise Problem(f"there is no editor '{program}'; set $VISUAL or $EDITOR")
    return [program, *options]


def _spot_of(block: Block) -> Spot | None:
    call = block.call
    if not call or block.kind != "tool":
        return None
    # A command that changed files is about them, unless it has more to say than a screen shows.
    if call.diffs and (call.action == "edit" or full_output(call).count("\n") < 20):
        return _first_change(call.diffs[0])
    if call.action in ("read", "edit") and block.text:
        return _start_of_read(block.text, call)
    return None


def _first_change(diff: Diff) -> Spot:
    if not diff.hunks:
        return Spot(diff.path)
    hunk = diff.hunks[0]
    context = next((place for place, line in enumerate(hunk.lines) if line.startswith(("+", "-"))), 0)
    remaining = [line[1:] for line in hunk.lines[context:] if not line.startswith(("-", "\\"))]
    line = None if hunk.new_start is None else hunk.new_start + context
    return Spot(diff.path, line, remaining[0] if remaining else "")


def _start_of_read(path: str, call: Call) -> Spot:
    first = (call.output or "").partition("\n")[0]
    if call.viewed:
        return Spot(path, call.viewed.first_line)
    numbered = NUMBERED_LINE.match(first)
    if not numbered or numbered[1] == "1":
        return Spot(path)
    return Spot(path, int(numbered[1]), first[numbered.end() :])


def _line_now(path: Path, spot: Spot) -> int:
    """The file may have changed since. Of the lines that still have the text, the nearest is taken."""
    recorded = max(spot.line or 1, 1)
    wanted = spot.text.strip()
    if not wanted or path.stat().st_size > LARGEST_SEARCHED:
        return recorded
    lines = path.read_bytes().decode(errors="replace").split("\n")
    numbers = [number for number, line in enumerate(lines, 1) if line.strip() == wanted]
    return min(numbers, key=lambda number: abs(number - recorded), default=recorded)


def _own_text(block: Block) -> tuple[str, str]:
    """A file name, and what the block itself holds."""
    call = block.call
    if not call or block.kind == "notice":
        if not block.text.strip():
            raise Problem("this block has no text to open")
        return f"{block.kind}.md", block.text
    if call.action == "edit" and call.diffs:
        return "change.diff", "".join(diff.unified() for diff in call.diffs)
    if call.action == "plan" and call.body:
        return "plan.md", call.body
    return "output.txt", full_output(call) or call.body or block.text or as_json(call.input)
