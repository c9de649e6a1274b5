"""Copying text by whichever way reaches the user's clipboard, and claiming no more than is known."""

from __future__ import annotations

import base64
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator

from sessionview.render import words
from sessionview.text import clean

PATIENCE = 2.0
"""Seconds that a clipboard program may take."""
OSC52_LIMIT = 74_994
"""The most bytes whose sequence stays within 100,000. Many terminals drop or cut a longer one without a word."""


def copy(text: str, write_to_terminal: Callable[[str], None]) -> str:
    """Returns what to tell the user. It waits for other programs, so call it off the UI's thread.

    Control codes are left out, since a terminal would act on them when the text is pasted.
    """
    text = clean(text)
    if not text:
        return "Nothing to copy"
    data = text.encode()
    amount = _amount(text)
    # Inside tmux both are tried: its environment may date from before the user attached from elsewhere.
    in_tmux = bool(os.environ.get("TMUX"))
    forwarded = in_tmux and _feed(["tmux", "load-buffer", "-w", "-"], data)
    for command, encoding in _native_programs():
        if _feed(command, text.encode(encoding)):
            return f"Copied {amount}"
    # Before 3.2, tmux has no -w.
    buffered = forwarded or (in_tmux and _feed(["tmux", "load-buffer", "-"], data))
    if len(data) > OSC52_LIMIT:
        advice = f"{words.size(len(data))} is too much for a terminal's clipboard; export it to a file with e"
        return f"Copied to tmux's buffer, but {advice}" if buffered else f"Not copied: {advice}"
    if not forwarded:
        write_to_terminal(f"\x1b]52;c;{base64.b64encode(data).decode()}\a")
    if buffered:
        return f"Copied {amount} to tmux's buffer, and to the clipboard if tmux passes it on"
    return f"Sent {amount} to the terminal's clipboard, if it allows that"


def _amount(text: str) -> str:
    lines = text.rstrip("\n").count("\n") + 1
    return words.counted(lines, "line") if lines > 1 else words.counted(len(text), "character")


def _native_programs() -> Iterator[tuple[list[str], str]]:
    """Commands, with the encoding that each reads. Over SSH they would fill the wrong machine's clipboard."""
    if any(os.environ.get(name) for name in ("SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY")):
        return
    if sys.platform == "darwin":
        yield ["env", "LC_ALL=en_US.UTF-8", "pbcopy"], "utf-8"
    if os.environ.get("WAYLAND_DISPLAY"):
        yield ["wl-copy", "--type", "text/plain;charset=utf-8"], "utf-8"
    if os.environ.get("DISPLAY"):
        yield ["xclip", "-selection", "clipboard"], "utf-8"
        yield ["xsel", "--clipboard", "--input"], "utf-8"
    if os.name == "nt" or os.environ.get("WSL_DISTRO_NAME"):
        yield ["clip.exe"], "utf-16-le"


def _feed(command: list[str], data: bytes) -> bool:
    if not (program := shutil.which(command[0])):
        return False
    # X11 and Wayland programs stay behind to serve the text. They must hold no pipe of ours, and outlive the terminal.
    nowhere = subprocess.DEVNULL
    try:
        done = subprocess.run(
            [program, *command[1:]],
            input=data,
            stdout=nowhere,
            stderr=nowhere,
            timeout=PATIENCE,
            start_new_session=True,
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0
