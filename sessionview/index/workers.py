"""Work spread over forked processes that end when their parent does.

They inherit the work and its tasks, and are sent only numbers. Importing and setting up `multiprocessing` would add
a twentieth to a full search.
"""

from __future__ import annotations

import gc
import os
import pickle
import select
import signal
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack
from itertools import islice
from typing import Any, BinaryIO, NoReturn, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

MOST_WORKERS = 8
AHEAD = 8


def in_workers(
    work: Callable[[Task], Result], tasks: Sequence[Task], *, in_order: bool, parallel: bool
) -> Generator[Result, None, None]:
    """The results of `work`. Only a few tasks run ahead of the consumer, and closing the generator stops them."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = min(cores, len(tasks), MOST_WORKERS)
    if not parallel or count < 2 or not hasattr(os, "fork"):
        yield from map(work, tasks)
        return
    with ExitStack() as stack:
        (queue, orders), (lifeline, held), replies = _pipe(stack), _pipe(stack), []
        for _ in range(count):
            ours, theirs = _pipe(stack)
            if not (pid := os.fork()):
                held.close()
                _serve(lambda number: work(tasks[number]), queue, theirs, lifeline)
            stack.callback(_end, pid)
            theirs.close()
            replies.append(ours)
        numbers, results = iter(range(len(tasks))), dict[int, Result]()
        for due in range(len(tasks)):
            orders.writelines(number.to_bytes(4) for number in islice(numbers, 1 if due else AHEAD * count))
            orders.flush()
            while due not in results if in_order else not results:
                results.update(map(_received, select.select(replies, [], [])[0]))
            yield results.pop(due if in_order else min(results))


def _pipe(stack: ExitStack) -> tuple[BinaryIO, BinaryIO]:
    """The reader is unbuffered, so that it takes no more than its own message."""
    reading, writing = os.pipe()
    return stack.enter_context(open(reading, "rb", 0)), stack.enter_context(open(writing, "wb"))


def _end(pid: int) -> None:
    os.kill(pid, signal.SIGKILL)
    threading.Thread(target=os.waitpid, args=(pid, 0), daemon=True).start()


def _received(pipe: BinaryIO) -> tuple[int, Any]:
    number, result = pickle.loads(_read(pipe, int.from_bytes(_read(pipe, 8))))
    if isinstance(result, Exception):
        raise result
    return number, result


def _read(pipe: BinaryIO, size: int) -> bytearray:
    data = bytearray()
    while len(data) < size:
        if not (more := pipe.read(size - len(data))):
            raise ChildProcessError("a worker process was ended")
        data += more
    return data


def _serve(work: Callable[[int], object], queue: BinaryIO, pipe: BinaryIO, lifeline: BinaryIO) -> NoReturn:
    def end_with_parent() -> None:
        lifeline.read()
        os._exit(0)

    try:
        gc.disable()
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        threading.Thread(target=end_with_parent, daemon=True).start()
        while True:
            number = int.from_bytes(_read(queue, 4))
            try:
                message = pickle.dumps((number, work(number)))
            except Exception as error:
                message = pickle.dumps((number, error))
            pipe.write(len(message).to_bytes(8) + message)
            pipe.flush()
    finally:
        os._exit(1)
