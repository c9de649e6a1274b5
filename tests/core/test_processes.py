"""Child processes, both forked as on Linux and spawned as on macOS."""

import asyncio
import os
import signal
import subprocess
import sys
from contextlib import aclosing
from pathlib import Path

import pytest

from sessionview import processes
from sessionview.demo.log import START
from sessionview.demo.script import Script
from sessionview.processes import in_background, in_workers
from tests.core.support import execute, json_lines
from tests.terminal import descendants, status_of, until

pytestmark = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core gets no workers")

COMMAND = """
import os, signal
from sessionview import processes
from sessionview.cli import main
from sessionview.index import batches, digest, refresh

def stick(self):
    open(f"stuck-{os.getpid()}", "w").close()
    signal.pause()

processes.START_METHOD = os.environ["METHOD"]
refresh.WORTH_WORKERS = batches.FIRST_BATCH = 1
if os.environ.get("STICK"):
    digest.Digester.run = stick
if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)
    main()
"""


@pytest.fixture(params=["fork", "spawn"])
def method(request, monkeypatch):
    monkeypatch.setattr(processes, "START_METHOD", request.param)
    monkeypatch.setenv("METHOD", request.param)
    return request.param


@pytest.fixture
def command(method, root, tmp_path):
    """`sessionview`, with a worker for each of four sessions' batches."""
    for number in range(4):
        Script(start=START + number).prompt(f"needle {number}").save(root)
    (tmp_path / "command.py").write_text(COMMAND)
    return [sys.executable, tmp_path / "command.py"]


def test_results_come_in_order_from_other_processes(method):
    before = dict(os.environ)
    assert list(in_workers(abs, range(-40, 0), in_order=True, parallel=True)) == list(range(40, 0, -1))
    assert str(os.getpid()) not in set(in_workers(os.readlink, ["/proc/self"] * 4, in_order=False, parallel=True))
    assert os.environ == before


def test_an_error_in_a_worker_is_raised_as_it_is(method):
    with pytest.raises(ValueError, match="'x'"):
        list(in_workers(int, ["1", "x", "3"], in_order=True, parallel=True))


def test_a_killed_worker_is_an_error_and_no_hang(method):
    with pytest.raises(ChildProcessError):
        list(in_workers(signal.raise_signal, [signal.SIGKILL] * 4, in_order=True, parallel=True))


def test_closing_drops_the_tasks_that_have_not_begun(method, home):
    results = in_workers(os.mkdir, [home / f"task-{number}" for number in range(500)], in_order=True, parallel=True)
    next(results)
    results.close()
    assert len(list(home.glob("task-*"))) <= processes.TASKS_AHEAD * processes.MOST_WORKERS + 1


def test_workers_index_quietly_and_import_nothing_from_the_current_directory(command, home):
    for name in ("signal", "pickle", "multiprocessing"):
        (home / f"{name}.py").write_text("raise SystemExit('imported from the project')")
    done = subprocess.run([*command, "list", "--json"], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr, len(json_lines(done.stdout))) == (0, "", 4)


@pytest.mark.parametrize(
    ("victim", "sent", "outcome"),
    [
        ("command", signal.SIGINT, (130, "")),
        ("command", signal.SIGKILL, (-signal.SIGKILL, "")),
        ("worker", signal.SIGKILL, (2, "sessionview: a worker process was ended\n")),
    ],
)
def test_a_signal_in_mid_index_ends_every_worker_and_spoils_nothing(command, home, victim, sent, outcome):
    environment = os.environ | {"STICK": "yes"}
    with subprocess.Popen([*command, "list"], stderr=subprocess.PIPE, text=True, env=environment) as process:
        until(lambda: len(list(home.glob("stuck-*"))) > 1)
        family = descendants(process.pid)
        worker = int(next(home.glob("stuck-*")).name.removeprefix("stuck-"))
        os.kill(process.pid if victim == "command" else worker, sent)
        _, complaint = process.communicate(timeout=60)
    assert (process.returncode, complaint) == outcome
    until(lambda: not any(map(status_of, family)))
    assert len(json_lines(execute("list", "--json").stdout)) == 4


def endless_pids():
    while True:
        yield os.getpid()


def test_a_background_job_streams_until_it_is_closed(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))

    async def first():
        async with aclosing(in_background(endless_pids)) as items:
            return await anext(items)

    pid = asyncio.run(first())
    assert pid != os.getpid()
    until(lambda: not status_of(pid))


def test_a_background_job_gives_its_items_and_then_its_error():
    items = []

    async def gather():
        async for item in in_background(map, int, ["1", "2", "x"]):
            items.append(item)

    with pytest.raises(ValueError, match="'x'"):
        asyncio.run(gather())
    assert items == [1, 2]
