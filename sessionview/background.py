"""Runs a generator in a low-priority process of its own, which ends with its workers when the viewer does."""

from __future__ import annotations

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import suppress
from typing import Any, TypeVar

Item = TypeVar("Item")


async def in_background(job: Callable[..., Iterable[Item]], *arguments: Any) -> AsyncGenerator[Item, None]:
    """The job's items, or its exception. The pipe holds it back while nobody reads, and closing this kills it."""
    import asyncio

    pipe = subprocess.PIPE
    # -P keeps the current directory, which may be anybody's project, out of the import path.
    command = [sys.executable, "-P", "-m", __name__]
    # A group, not a session: Linux shares the CPU equally between sessions, whatever their priority.
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, process_group=0)
    assert process.stdin and process.stdout
    try:
        process.stdin.write(pickle.dumps((job, arguments)))
        process.stdin.flush()
        while (message := await asyncio.to_thread(pickle.load, process.stdout)) is not StopIteration:
            if isinstance(message, BaseException):
                raise message
            yield message
    except (EOFError, pickle.UnpicklingError, BrokenPipeError):
        raise ChildProcessError("a background process was ended") from None
    finally:
        _end_group(process.pid)
        threading.Thread(target=process.wait, daemon=True).start()


def _end_group(leader: int) -> None:
    with suppress(OSError):
        if hasattr(os, "killpg"):
            os.killpg(leader, signal.SIGKILL)
        else:
            os.kill(leader, signal.SIGTERM)


def _end_with_viewer() -> None:
    os.read(0, 1)
    _end_group(os.getpid())


def _serve() -> None:
    def send(message: object) -> None:
        sys.stdout.buffer.write(pickle.dumps(message))
        sys.stdout.buffer.flush()

    gc.disable()
    if hasattr(os, "nice"):
        os.nice(10)
    job, arguments = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_viewer, daemon=True).start()
    try:
        for item in job(*arguments):
            send(item)
        send(StopIteration)
    except Exception as error:
        send(error)


if __name__ == "__main__":
    _serve()
