"""Work spread over processes that end when their parent does."""

from __future__ import annotations

import gc
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Sequence
from itertools import islice
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

MOST_WORKERS = 8


def spread(
    work: Callable[[Task], Result], tasks: Sequence[Task], *, in_order: bool, parallel: bool
) -> Generator[Result, None, None]:
    """The results of `work`. Only a few tasks run ahead of the consumer, and closing the generator stops them."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(cores, len(tasks), MOST_WORKERS)
    if not parallel or workers < 2:
        yield from map(work, tasks)
        return
    import multiprocessing
    from concurrent.futures import FIRST_COMPLETED, ProcessPoolExecutor, wait

    context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
    pool, waiting = ProcessPoolExecutor(workers, context, _prepare), iter(tasks)
    try:
        running = deque(pool.submit(work, task) for task in islice(waiting, workers * 6))
        while running:
            future = running[0] if in_order else wait(running, return_when=FIRST_COMPLETED).done.pop()
            running.remove(future)
            running.extend(pool.submit(work, task) for task in islice(waiting, 1))
            yield future.result()
    finally:
        for child in multiprocessing.active_children():
            child.kill()
        pool.shutdown(wait=False, cancel_futures=True)


def _prepare() -> None:
    import multiprocessing
    import threading

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    gc.disable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
