"""The task list that TaskCreate and TaskUpdate build up, one change to a call."""

from __future__ import annotations

from collections import OrderedDict
from itertools import islice

from sessionview.model import Block, Call, Mark
from sessionview.sources.fields import Record, mapping, string

MARKS: dict[str, Mark] = {"in_progress": "active", "completed": "done"}
LONGEST_LIST = 40
"""Every call carries the list, so one that is longer than this is cut down to the call's task and a few open ones."""
OPEN_TASKS_SHOWN = 5


class TaskList:
    def __init__(self) -> None:
        self._tasks: dict[str, tuple[Mark, str]] = {}
        self._open: OrderedDict[str, None] = OrderedDict()

    def apply(self, block: Block, call: Call, details: Record) -> None:
        """Make a call's change, and give the call the task's subject and the list as it then stands."""
        arguments = mapping(call.input)
        name = string(arguments.get("taskId")) or string(mapping(details.get("task")).get("id"))
        name = name or str(len(self._tasks) + 1)
        mark, subject = self._tasks.get(name, ("open", f"Task {name}"))
        block.text = string(arguments.get("subject")) or subject
        status = string(arguments.get("status"))
        if status:
            mark = MARKS.get(status, "open")
        self._tasks[name] = mark, block.text
        self._open[name] = None
        if mark == "done" or status == "deleted":
            del self._open[name]
        if status == "deleted":
            del self._tasks[name]
        if len(self._tasks) <= LONGEST_LIST:
            call.items = list(self._tasks.values())
        else:
            call.items = self._excerpt(name)
            call.status = f"{len(self._tasks) - len(self._open)} of {len(self._tasks)} done"

    def _excerpt(self, changed: str) -> list[tuple[Mark, str]]:
        names = dict.fromkeys([*islice(self._open, OPEN_TASKS_SHOWN), changed])
        items = [self._tasks[name] for name in names if name in self._tasks]
        return [*items, ("heading", f"and {len(self._tasks) - len(items)} more")]
