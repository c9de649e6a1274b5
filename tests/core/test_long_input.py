"""Input on which work that grows with the square of its size would not end in any reasonable time."""

import pytest

from sessionview.demo.script import Script
from sessionview.sources.claude.tasks import LONGEST_LIST
from sessionview.text import clean
from tests.core.support import blocks_in
from tests.test_render import shown

REPEATED = [
    *("<system-reminder>", "\n<system-reminder></system-reminder>", '<channel a="', "<goal></goal>x", " ", "\n"),
    *('<pasted_content id="', "[", "[a](", "**a", "`", "\x1b]", "\x1b[1", "git commit ", "KEY=value\n", "he user said"),
]


@pytest.mark.parametrize("piece", REPEATED)
def test_a_megabyte_of_one_thing(root, piece):
    text = "x" + piece * (1_000_000 // len(piece)) + "</x>"
    script = Script().user(text).bash(text[:100_000], text)
    script.refuse(script.call("ExitPlanMode", {"plan": text}), text).recap(text)
    blocks = blocks_in(script.save(root))
    assert [block.kind for block in blocks] == ["prompt", "tool", "tool", "notice", "notice"]
    assert all(shown(block, "closed") for block in blocks)
    assert "\x1b" not in clean(text)


def test_a_long_task_list_is_not_repeated_at_every_call(root, cli):
    script = Script().prompt("Plan it")
    for number in range(1, 501):
        script.tool("TaskCreate", {"subject": f"Step {number}"}, "Created", {"task": {"id": str(number)}})
    script.tool("TaskUpdate", {"taskId": "300", "status": "completed"}, "Updated")
    blocks = blocks_in(script.save(root))
    assert len(blocks[LONGEST_LIST].call.items) == LONGEST_LIST
    assert shown(blocks[-1])[0] == "▾ TaskUpdate  Step 300  1 of 500 done"
    assert shown(blocks[-1])[-2:] == ["  ✓ Step 300", "  and 494 more"]
    assert cli("show", script.id).out.count("\n") < 500 * 12
