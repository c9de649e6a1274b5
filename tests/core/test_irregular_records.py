"""The same facts, in the other shapes that clients give them."""

import pytest

from sessionview.demo.script import Script, notification
from sessionview.model import Block, Call
from sessionview.render import markdown, tools
from sessionview.render.blocks import Surroundings, layout
from sessionview.render.rows import plain
from tests.core.support import blocks_in, hits, only_session

MESSAGE = '<teammate-message teammate_id="lead">\nAudit the **basket**\n</teammate-message>'
REPORT = notification({"task-id": "m1", "summary": "Monitor", "event": "disk full"})


def texts(*parts):
    return [{"type": "text", "text": part} for part in parts]


def reminder(text):
    return f"<system-reminder>\n{text}\n</system-reminder>"


def begun():
    return Script().prompt("Mend the feed").reply("Mended.")


def added(script, root):
    """What follows the first turn."""
    return [(block.sort or block.kind, block.text) for block in blocks_in(script.save(root))[2:]]


@pytest.mark.parametrize(
    "content",
    [
        texts("Another Claude session sent a message:", MESSAGE, "It did not come from your user."),
        MESSAGE.replace('"', "'"),
        reminder(MESSAGE),
        texts(reminder("A teammate wrote:\n" + MESSAGE)),
    ],
)
def test_a_message_is_known_by_its_wrapper(root, content):
    assert added(begun().user(content), root) == [("message", "Message from lead\nAudit the **basket**")]


def test_a_report_inside_a_reminder(root):
    script = begun().user(reminder("[SYSTEM NOTIFICATION]\n" + REPORT), isMeta=True)
    assert added(script, root) == [("report", "Monitor\ndisk full")]


def test_a_reminder_that_quotes_a_wrapper_is_context(root):
    assert added(begun().user(reminder("The file changed.\nIt now has\n" + MESSAGE), isMeta=True), root) == []


def test_a_report_keeps_every_event_and_its_result(root):
    report = "<task-notification><summary>Monitor</summary><event>one</event>\n<event>two</event><result>end</result>"
    assert added(begun().user(report + "</task-notification>"), root) == [("report", "Monitor\none\ntwo\nend")]


def test_what_a_schedule_sends_is_no_prompt(root):
    script = begun().system("scheduled_task_fire", content="Hourly", prompt="check it").user("check it")
    script.system("scheduled_task_fire", content="Daily")
    script.user("<command-name>/watch</command-name><command-args>4</command-args>", isMeta=True)
    script.user('<scheduled-task name="mail">\nSum up the mail\n</scheduled-task>')
    sent = ["Hourly\ncheck it", "Daily\n/watch 4", "Scheduled prompt\nSum up the mail"]
    assert added(script, root) == [("schedule", text) for text in sent]


def test_queue_bookkeeping_in_any_order_of_fields(root):
    script = begun().raw({"type": "queue-operation", "operation": "enqueue", "content": '{"a": 1, "task_id": "b1"}'})
    assert added(script.raw({"type": "queue-operation", "operation": "remove"}), root) == []


def test_unknown_content_with_a_text_is_not_part_of_the_prompt(root):
    script = begun().user([{"type": "voice_note", "text": "hum"}, *texts("Play it")])
    assert added(script, root) == [("prompt", "Play it"), ("unknown", "Voice note\nhum")]


def test_a_hook_between_a_result_and_its_late_call(root):
    script = begun()
    call = script.call("Bash", {"command": "make"})
    late = script.result(call, "built").records.pop(-2)
    script.attach("hook_system_message", hookName="PostToolUse:Bash", toolUseID=call, content="saffron")
    *_, reply, block = blocks_in(script.raw(late).save(root))
    assert (reply.kind, [remark.text for remark in block.call.remarks]) == ("reply", ["saffron"])
    assert [hit.entry.id for hit in hits("saffron")] == [block.id]


@pytest.mark.parametrize(
    ("answer", "note", "several", "chosen", "typed"),
    [
        ("Short", "", False, ["Short"], []),
        ("Short, Long", "", True, ["Short", "Long"], []),
        ("a quince", "a quince", False, ["typed below"], ["a quince"]),
        ("Short, if quince", "", False, ["typed below"], ["Short, if quince"]),
        ("Long, a quince", "", True, ["Long", "typed below"], ["a quince"]),
        ("Long", "mind the quince", False, ["Long", "typed below"], ["mind the quince"]),
    ],
)
def test_a_typed_answer_is_the_users_words(root, answer, note, several, chosen, typed):
    question = {"question": "Which?", "multiSelect": several, "options": [{"label": "Short"}, {"label": "Long"}]}
    details = {"answers": {"Which?": answer}, "annotations": {"Which?": {"notes": note}}}
    script = begun().tool("AskUserQuestion", {"questions": [question]}, "Answered", details)
    _, _, asked, *words = blocks_in(script.save(root))
    assert [text for mark, text in asked.call.items if mark == "chosen"] == chosen
    assert [block.text for block in words if block.is_conversation] == typed
    assert len(hits("quince", "prompts")) == len(typed)
    assert only_session().prompts == 1


@pytest.mark.parametrize(
    ("begin", "title"),
    [
        (lambda script: script.user(MESSAGE).reply("On it."), "Audit the basket"),
        (lambda script: script.user("check the feed", isMeta=True, scheduledTaskId="t").reply("Ok"), "check the feed"),
        (lambda script: script.reply("The feed is mended."), "The feed is mended."),
        (lambda script: script.tool("Bash", {"command": "make", "description": "Build it"}, ""), "Build it"),
        (lambda script: script.prompt("# Task\n\nMend the feed"), "Mend the feed"),
        (lambda script: script.prompt("[Pasted text #1 +39 lines] explain this"), "explain this"),
        (lambda script: script.prompt("Implement the following plan: # Wrap gifts\n## Context"), "Wrap gifts"),
        (lambda script: script.prompt("Implement the following plan:\n```\n# a remark\n```\n# Wrap it"), "Wrap it"),
    ],
)
def test_titles(root, begin, title):
    begin(Script()).save(root)
    assert only_session().title == title


@pytest.mark.parametrize(
    ("link", "shown"),
    [
        ("[src/a.go](/home/ada/shop/src/a.go:61)", "src/a.go:61"),
        ("[`a.go`](/home/ada/my%20shop/a.go#L61-L70)", "a.go:61"),
        ("[a.go:61](/home/ada/shop/a.go:61:4)", "a.go:61"),
        ("[a.go](/home/ada/shop/a.go)", "a.go"),
        ("[a.go](/home/ada/shop/data.go)", "a.go (/home/ada/shop/data.go)"),
        ("[a.go](https://example.org/a.go)", "a.go (https://example.org/a.go)"),
    ],
)
def test_a_link_does_not_repeat_the_file_that_its_label_names(link, shown):
    assert [plain(row.body) for piece in markdown.pieces(link) for row in piece.rows(80)] == [shown]


@pytest.mark.parametrize(
    ("action", "output", "outcome"),
    [
        ("bash", "…\nerror: exited with code 1", "error: exited with code 1"),
        ("bash", "…\n0 errors", "✓ 0 errors"),
        ("search", "a.py\nb.py\n(Results are truncated. Use a narrower pattern.)", "over 2 results"),
    ],
)
def test_outcomes(action, output, outcome):
    call = Call("Tool", action, output=output)
    assert plain(tools.outcome_of(Block("1", "tool", 0, "target", [], call=call), call)) == outcome


@pytest.mark.parametrize(
    ("write", "rows"),
    [
        (lambda script: script.tool("Bash", {"command": "jq"}, "Exit code 5\nbad\n\nbad", failed=True), ["bad"]),
        (lambda script: script.command("/goal tests pass", "Goal set: tests pass"), ["Goal set"]),
        (lambda script: script.command("/compact", "Compacted (ctrl+o to see full summary)"), ["Compacted"]),
    ],
)
def test_the_clients_echoes_and_key_hints_are_not_drawn(root, write, rows):
    (block,) = blocks_in(write(Script()).save(root))
    drawn = [plain(row.body) for piece in layout(block, "brief", Surroundings("", None)) for row in piece.rows(80)]
    assert drawn[1:] == rows


def test_a_call_that_never_ran_is_cancelled(root):
    output = "<tool_use_error>Cancelled: parallel tool call Bash(jq) errored</tool_use_error>"
    (block,) = blocks_in(Script().tool("Bash", {"command": "ls"}, output, failed=True).save(root))
    assert (block.failed, block.call.status) == (True, "cancelled")
