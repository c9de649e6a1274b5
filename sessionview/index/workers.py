"""Work spread over processes that end when their parent does."""

from __future__ import annotations

import gc
import os
import signal
import sys
from collections.abc import Callable, Generator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.queues import SimpleQueue

Task = TypeVar("Task")
Result = TypeVar("Result")

MOST_WORKERS = 8
AHEAD = 8


def in_workers(
    work: Callable[[Task], Result], tasks: Sequence[Task], *, in_order: bool, parallel: bool
) -> Generator[Result, None, None]:
    """The results of `work`. Only a few tasks run ahead of the consumer, and closing the generator stops them.

    Unlike an executor's, these workers get `work` and the tasks once, by inheritance, and are then sent only numbers.
    """
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = min(cores, len(tasks), MOST_WORKERS)
    if not parallel or count < 2:
        yield from map(work, tasks)
        return
    import multiprocessing
    from multiprocessing.connection import wait

    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
    queue, pipes, workers = context.SimpleQueue(), [], []
    try:
        for _ in range(count):
            ours, theirs = context.Pipe(duplex=False)
            workers.append(context.Process(target=_serve, args=(work, tasks, queue, theirs), daemon=True))
            workers[-1].start()
            theirs.close()
            pipes.append(ours)
        numbers, results = iter(range(len(tasks))), dict[int, Result]()
        for due in range(len(tasks)):
            for number in islice(numbers, 1 if due else AHEAD * count):
                queue.put(number)
            while due not in results if in_order else not results:
                results.update(map(_received, wait(pipes)))
            yield results.pop(due if in_order else min(results))
    finally:
        for worker in workers:
            worker.kill()


def _received(pipe: Any) -> tuple[int, Any]:
    try:
        number, result = pipe.recv()
    except EOFError:
        raise ChildProcessError("a worker process was ended") from None
    if isinstance(result, Exception):
        raise result
    return number, result


def _serve(work: Callable[[Task], object], tasks: Sequence[Task], queue: SimpleQueue[int], pipe: Connection) -> None:
    import multiprocessing
    import threading

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    gc.disable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    while True:
        number = queue.get()
        try:
            pipe.send((number, work(tasks[number])))
        except Exception as error:
            pipe.send((number, error))
