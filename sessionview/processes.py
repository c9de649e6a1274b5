"""Child processes, all of which end when their parent does: a pool for bulk work, and the viewer's background jobs."""

from __future__ import annotations

import gc
import os
import pickle
import signal
import sys
import threading
from collections.abc import AsyncGenerator, Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

START_METHOD = "fork" if sys.platform == "linux" else "spawn"
"""Forking is quicker, but on macOS a forked child that opens SQLite can crash."""
MOST_WORKERS = 8
TASKS_AHEAD = 4
"""For each worker, how many tasks may be under way or waiting to be consumed."""
WORKER_ENVIRONMENT = {
    # A spawned worker would otherwise import from the current directory, which may be anybody's project.
    "PYTHONSAFEPATH": "1",
    # The pool's tracker tidies up after an interrupted command, and need not say so.
    "PYTHONWARNINGS": "ignore:resource_tracker",
}

_work: Callable[[Any], Any]
"""In a worker, what it does with each task."""


def in_workers(
    work: Callable[[Task], Result], tasks: Sequence[Task], *, in_order: bool, parallel: bool
) -> Generator[Result, None, None]:
    """The results of `work`. It is sent to each worker once, and must be picklable, as must tasks and results.

    Only a few tasks run ahead of the consumer, and closing the generator drops the rest.
    """
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(cores, len(tasks), MOST_WORKERS)
    if parallel and workers > 1:
        yield from _in_pool(work, iter(tasks), workers, in_order)
    else:
        yield from map(work, tasks)


def _in_pool(work: Callable[[Task], Result], tasks: Iterator[Task], workers: int, in_order: bool) -> Iterator[Result]:
    from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, ProcessPoolExecutor, wait
    from multiprocessing import get_context

    with _environment(WORKER_ENVIRONMENT):
        pool = ProcessPoolExecutor(workers, get_context(START_METHOD), _become_worker, (work,))
    try:
        with _environment(WORKER_ENVIRONMENT):
            pending = [pool.submit(_do, task) for task in islice(tasks, TASKS_AHEAD * workers)]
        while pending:
            due = pending[0] if in_order else wait(pending, return_when=FIRST_COMPLETED).done.pop()
            result = due.result()
            pending.remove(due)
            with _environment(WORKER_ENVIRONMENT):
                pending += [pool.submit(_do, task) for task in islice(tasks, 1)]
            yield result
        pool.shutdown()
    except BrokenExecutor:
        raise ChildProcessError("a worker process was ended") from None
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    """For the processes that are started meanwhile, and not for an agent that is resumed later."""
    added = {name: value for name, value in variables.items() if not os.environ.get(name)}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            del os.environ[name]


def _become_worker(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    gc.disable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _do(task: object) -> Any:
    return _work(task)


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(0)


async def in_background(job: Callable[..., Iterable[Result]], *arguments: Any) -> AsyncGenerator[Result, None]:
    """A generator's items, or its exception, from a low-priority process. Closing this ends it and its workers.

    A pool cannot stream items or stop a job, and inside Textual it cannot spawn at all (`fds_to_keep`).
    """
    import asyncio
    from subprocess import DEVNULL, PIPE, Popen

    # -P keeps the current directory out of the import path.
    command = [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"]
    # A group, not a session: Linux shares the CPU equally between sessions, whatever their priority.
    process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, process_group=0)
    assert process.stdin and process.stdout
    try:
        process.stdin.write(pickle.dumps((job, arguments)))
        process.stdin.flush()
        while True:
            message = await asyncio.to_thread(pickle.load, process.stdout)
            if message is StopIteration:
                return
            if isinstance(message, BaseException):
                raise message
            yield message
    except (EOFError, pickle.UnpicklingError, BrokenPipeError):
        raise ChildProcessError("a background process was ended") from None
    finally:
        _end_group(process.pid)
        threading.Thread(target=process.wait, daemon=True).start()


def _serve() -> None:
    """The background process. The pipe holds it back while nobody reads."""

    def send(message: object) -> None:
        sys.stdout.buffer.write(pickle.dumps(message))
        sys.stdout.buffer.flush()

    gc.disable()
    os.nice(10)
    job, arguments = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_viewer, daemon=True).start()
    try:
        for item in job(*arguments):
            send(item)
        send(StopIteration)
    except Exception as error:
        send(error)


def _end_with_viewer() -> None:
    os.read(0, 1)
    _end_group(os.getpid())


def _end_group(leader: int) -> None:
    with suppress(OSError):
        os.killpg(leader, signal.SIGKILL)
