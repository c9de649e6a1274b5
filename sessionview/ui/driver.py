"""Textual's Unix driver, with an input thread that waits instead of polling.

Textual's own wakes ten times a second, takes 100 ms over Esc and 200 ms over leaving, and spins on a dead terminal.
"""

from __future__ import annotations

import asyncio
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
