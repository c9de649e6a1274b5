"""Textual's Unix driver, with an input thread that waits instead of polling.

Textual's own wakes ten times a second, takes 100 ms over Esc and 200 ms over leaving, and spins on a dead terminal.
"""

from __future__ import annotations

import codecs
import os
import select
import signal
import socket
import time
from typing import Any

from textual import constants, events
from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver

ESCAPE_SECONDS = 0.03
REPORTS_IN_FLIGHT = 0.3
"""How long mouse reports may still arrive after they were turned off. The next program must not get them."""

if "ESCDELAY" not in os.environ:
    constants.ESCAPE_DELAY = ESCAPE_SECONDS  # type: ignore[misc]


class Driver(LinuxDriver):
    _on_sigterm: Any = None
    """Set while suspended."""

    def start_application_mode(self) -> None:
        self._stop, self._stopped = socket.socketpair()
        super().start_application_mode()  # type: ignore[no-untyped-call]

    def suspend_application_mode(self) -> None:
        """A stopped process cannot run its own handler for SIGTERM."""
        super().suspend_application_mode()
        self._on_sigterm = signal.signal(signal.SIGTERM, signal.SIG_DFL)

    def resume_application_mode(self) -> None:
        if self._on_sigterm is None:
            # SIGSTOP gives no warning. Without this, raw mode would be taken for the state to restore.
            self.suspend_application_mode()
            self._must_signal_resume = True
        super().resume_application_mode()
        signal.signal(signal.SIGTERM, self._on_sigterm)
        self._on_sigterm = None

    def disable_input(self) -> None:
        self._stop.close()
        super().disable_input()

    def run_input_thread(self) -> None:
        parser, decode = XTermParser(), codecs.getincrementaldecoder("utf-8")("replace").decode
        ready, mouse_at = list[int](), 0.0
        with self._stopped:
            sources = [self.fileno, self._stopped.fileno()]
            while sources[1] not in (ready := select.select(sources, [], [], _patience(ready))[0]):
                if ready and not (data := self._read()):
                    # A connection can drop without a signal.
                    os.kill(os.getpid(), signal.SIGHUP)
                    return
                text = decode(data) if ready else ""
                for message in parser.feed(text) if text else parser.tick():
                    mouse_at = time.monotonic() if isinstance(message, events.MouseEvent) else mouse_at
                    self.process_message(message)
        if time.monotonic() < mouse_at + REPORTS_IN_FLIGHT:
            time.sleep(REPORTS_IN_FLIGHT)

    def _read(self) -> bytes:
        try:
            return os.read(self.fileno, 4096)
        except OSError:
            return b""


def _patience(was_ready: list[int]) -> float | None:
    """Only just after input can the parser be waiting to see whether an Esc starts a sequence."""
    return constants.ESCAPE_DELAY + 0.001 if was_ready else None
