"""Everything that leans on Textual's private names. Check it before moving the pin to another minor version."""

from __future__ import annotations

import asyncio
import codecs
import os
import re
import select
import signal
import socket
import time
from typing import Any

from textual import constants, events
from textual._xterm_parser import XTermParser
from textual.app import App, ReturnType
from textual.content import Content
from textual.drivers.linux_driver import LinuxDriver
from textual.geometry import Region
from textual.message_pump import MessagePump
from textual.screen import Screen
from textual.widget import Widget
from textual.worker import WorkerFailed

from sessionview.render.ansi import colour_depth
from sessionview.ui import answers, terminal

ESCAPE_SECONDS = 0.03
MOUSE_AT_REST_SECONDS = 1
REPORTS_IN_FLIGHT = 0.3
"""How long mouse reports may still arrive after they were turned off. The next program must not get them."""
ESC = "\x1b"
_BETWEEN_ESCAPE_AND_KEY = re.compile(r"(?<=\x1b)(?=[ac-eg-z0-9/?!\r])")
"""These keys continue no sequence. With `b` and `f`, Esc stands for Alt and moves by a word."""

if "ESCDELAY" not in os.environ:
    constants.ESCAPE_DELAY = ESCAPE_SECONDS  # type: ignore[misc]


def needs_layout(screen: Screen[Any]) -> bool:
    """Whether widgets are about to change their places, which a click or a page key goes by."""
    return screen._layout_required


def live_task(node: MessagePump) -> asyncio.Task[Any] | None:
    """The task that handles a node's messages, if it has one that has not ended."""
    return node._task if node._task and not node._task.done() else None


def set_edge_label(widget: Widget, label: Content, top: bool) -> None:
    """As setting `border_title` or `border_subtitle`, which would send the whole widget to the terminal again."""
    name = "_border_title" if top else "_border_subtitle"
    wanted = label if label.plain else None
    known = getattr(widget, name)
    if known is wanted or (known is not None and wanted is not None and known.is_same(wanted)):
        return
    setattr(widget, name, wanted)
    if widget.is_mounted:
        width, height = widget.outer_size
        edge = Region(0, 0 if top else height - 1, width, 1)
        widget.refresh(edge.translate(-widget.content_offset))


class QuietApp(App[ReturnType]):
    """An app whose crash report quotes no variable, since any could hold transcript text."""

    def __init__(self) -> None:
        # Textual picks its filter for NO_COLOR here, and the one for themes in RGB turns default colours into black.
        super().__init__(WaitingDriver, ansi_color=True if colour_depth() in ("16", "none") else None)
        self.crash = ""

    @property
    def is_leaving(self) -> bool:
        return self._exit

    def write_to_terminal(self, text: str) -> None:
        if self._driver:
            self._driver.write(text)

    def _handle_exception(self, error: Exception) -> None:
        cause = error.error if isinstance(error, WorkerFailed) else error
        self.crash = self.crash or terminal.crash_report(cause)
        if self.is_headless:
            super()._handle_exception(error)
        self.exit(return_code=1)


class WaitingDriver(LinuxDriver):
    """Textual's Unix driver, with an input thread that waits instead of polling.

    Textual's own wakes ten times a second, takes 100 ms over Esc and 200 ms over leaving, and spins on a dead terminal.
    """

    _on_sigterm: Any = signal.SIG_DFL

    @property
    def _is_on(self) -> bool:
        return bool(self._key_thread and self._key_thread.is_alive())

    def start_application_mode(self) -> None:
        # As plain handlers these would run in the middle of anything, even of a write that they then wait for.
        loop = asyncio.get_running_loop()
        loop.add_signal_handler(signal.SIGTSTP, self._sigtstp_application)
        loop.add_signal_handler(signal.SIGCONT, self._sigcont_application)
        self._stop, self._stopped = socket.socketpair()
        super().start_application_mode()  # type: ignore[no-untyped-call]

    def suspend_application_mode(self) -> None:
        """A stopped process cannot run its own handler for SIGTERM."""
        if self._is_on:
            super().suspend_application_mode()
            self._on_sigterm = signal.signal(signal.SIGTERM, signal.SIG_DFL)

    def resume_application_mode(self) -> None:
        """SIGSTOP gives no warning, so the mode may still be on. In the background, it cannot be turned on."""
        self.suspend_application_mode()
        self._must_signal_resume = True
        super().resume_application_mode()
        if self._is_on:
            signal.signal(signal.SIGTERM, self._on_sigterm)

    def disable_input(self) -> None:
        self._stop.close()
        super().disable_input()

    def run_input_thread(self) -> None:
        parser = XTermParser()
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        # Only just after input can the parser be waiting to see whether an Esc starts a sequence.
        patience: float | None = None
        follows_escape = False
        mouse_at = 0.0
        with self._stopped:
            while True:
                ready, _, _ = select.select([self.fileno, self._stopped.fileno()], [], [], patience)
                if self._stopped.fileno() in ready:
                    break
                data = self._read() if ready else b""
                if ready and not data:
                    # A connection can drop without a signal.
                    os.kill(os.getpid(), signal.SIGHUP)
                    return
                patience = constants.ESCAPE_DELAY + 0.001 if ready else None
                text = answers.sift(decoder.decode(data))
                text = _with_plain_escapes(text, follows_escape)
                follows_escape = text.endswith(ESC)
                for message in parser.feed(text) if text else parser.tick():
                    if isinstance(message, events.MouseEvent):
                        mouse_at = time.monotonic()
                    self.process_message(message)
        if time.monotonic() < mouse_at + MOUSE_AT_REST_SECONDS:
            time.sleep(REPORTS_IN_FLIGHT)

    def _read(self) -> bytes:
        try:
            return os.read(self.fileno, 4096)
        except OSError:
            return b""


def _with_plain_escapes(text: str, follows_escape: bool) -> str:
    """A slow link delivers Esc together with the next key, and Textual would drop it. In kitty's form it is a key."""
    before = ESC if follows_escape else ""
    return _BETWEEN_ESCAPE_AND_KEY.sub("[27u", before + text).removeprefix(before)
