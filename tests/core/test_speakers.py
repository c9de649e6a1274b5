"""A prompt is what the user said, once. Whatever else arrives in the user's name is shown as what it is."""

import pytest

from sessionview.demo.script import Script, notification
from tests.core.support import blocks_in, hits, only_session, texts_in

REPORT = notification({"task-id": "b1", "status": "completed", "summary": "Build completed"})
PEER = {"kind": "peer", "name": "billing"}
TEAMMATE = '<teammate-message teammate_id="checker" summary="a > b">\nTwo prices are wrong.\n</teammate-message>'


def shown(script, root):
    return [(block.sort or block.kind, block.text) for block in blocks_in(script.save(root))]


def queue(script, operation, content=None):
    record = {"type": "queue-operation", "operation": operation, "sessionId": script.id}
    return script.raw(record | {"content": content} if content else record)


@pytest.mark.parametrize(
    ("text", "fields", "sort", "notice"),
    [
        (
            f"Another session wrote:\n{TEAMMATE}\nAdvice.",
            {},
            "message",
            "Message from checker: a > b\nTwo prices are wrong.",
        ),
        (
            '<teammate-message teammate_id="checker">{"type":"idle_notification","from":"checker"}</teammate-message>',
            {},
            "message",
            "Message from checker: idle",
        ),
        (
            '<cross-session-message from="uds:/1" from-name="billing">Renamed.</cross-session-message>',
            {"isMeta": True, "origin": PEER},
            "message",
            "Message from billing\nRenamed.",
        ),
        ("Renamed.", {"origin": PEER}, "message", "Message from billing\nRenamed."),
        ("Renamed.", {"origin": {"kind": "new-kind"}}, "message", "Message from new-kind\nRenamed."),
        (f"[SYSTEM NOTIFICATION]\nNot user input.\n\n{REPORT}", {}, "report", "Build completed"),
        (notification({"summary": "Monitor", "event": "a &lt; b"}), {}, "report", "Monitor\na < b"),
        ("Stop hook feedback:\n[check]: it fails", {"isMeta": True}, "nudge", "Stop hook feedback\n[check]: it fails"),
        ("Check CI", {"isMeta": True, "scheduledTaskId": "t"}, "schedule", "Scheduled prompt\nCheck CI"),
        ("Keep going.", {"isMeta": True}, "nudge", "Prompted by the client\nKeep going."),
    ],
)
def test_a_reply_to_someone_else_has_its_cause_and_no_prompt(root, text, fields, sort, notice):
    script = Script().prompt("Watch it").reply("Watching.").user(text, **fields).reply("Noted.")
    assert shown(script, root)[2:] == [(sort, notice), ("reply", "Noted.")]
    assert only_session().prompts == 1
    assert blocks_in(script.save(root))[2].is_conversation
    word = notice.split()[-1]
    assert [hit.kind for hit in hits(word) if hit.kind == "notice"] == ["notice"]
    assert not hits(word + " " + notice.split()[0], "prompts")


def test_text_for_the_model_stays_hidden_when_the_reply_has_another_cause(root):
    script = Script().skill("/audit", "Audit everything.").reply("Done.").user("Unanswered.", isMeta=True)
    assert shown(script, root) == [("command", "/audit"), ("reply", "Done.")]


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (TEAMMATE, {"origin": {"kind": "human"}}),
        ("<goal>Ship it</goal>", {"origin": {"kind": "human"}}),
        (f"Why is this raw?\n```\n{REPORT}\n```", {}),
        ("Parse `<task-notification>` and `</task-notification>`", {}),
        ('{"task_id": 7, "state": "stuck"}', {}),
    ],
)
def test_a_person_may_quote_a_wrapper(root, text, fields):
    assert shown(Script().user(text, **fields), root) == [("prompt", text)]


def test_context_is_taken_off_wherever_it_stands(root):
    text = "<ide_opened_file>a</ide_opened_file> Fix it\n<system-reminder>b</system-reminder>\n"
    text += "now<ide_selection>c</ide_selection>"
    assert texts_in(Script().user(text).save(root)) == ["Fix it\n\nnow"]


def test_a_schedule_and_its_prompt_are_one_row(root):
    script = Script().system("scheduled_task_fire", content="Running scheduled task").user("Check CI", isMeta=True)
    assert shown(script, root) == [("schedule", "Running scheduled task\nCheck CI")]


def test_queued_input_shows_once_though_a_reply_lies_between_its_records(root):
    script = Script().prompt("Test it")
    for step in ("enqueue", "Lint too"), ("enqueue", REPORT), ("remove",), ("remove",):
        queue(script, *step)
    script.bash("make", "ok").attach("queued_command", prompt="Lint too").attach("queued_command", prompt=REPORT)
    script.reply("Done.").prompt("Lint too")
    assert texts_in(script.save(root), "prompt", "notice") == ["Test it", "Lint too", "Build completed", "Lint too"]


def test_typed_input_leaves_the_queue_before_a_report(root):
    script = Script().prompt("Test it")
    for step in ("enqueue", REPORT), ("enqueue", "Lint too"), ("remove",):
        queue(script, *step)
    queue(script.reply("Done."), "dequeue").user(REPORT)
    assert texts_in(script.save(root), "prompt", "notice") == ["Test it", "Lint too", "Build completed"]


@pytest.mark.parametrize("entry", ['{"task_id":"b1","task_type":"local_bash"}', "/model"])
def test_what_the_queue_holds_for_the_client_is_no_prompt(root, entry):
    script = queue(queue(Script().skill("/release"), "enqueue", entry), "remove").reply("Building.")
    assert texts_in(script.save(root)) == ["/release", "Building."]


def test_an_attachment_can_reveal_that_queued_text_was_not_the_users(root):
    script = queue(queue(Script().prompt("Watch it"), "enqueue", "Renamed."), "remove")
    script.attach("queued_command", prompt="Renamed.", origin=PEER)
    assert shown(script, root)[1:] == [("message", "Message from billing\nRenamed.")]
    assert only_session().prompts == 1


def test_arguments_and_refusals_are_the_users_words(root):
    script = Script().skill("/audit the basket")
    calls = [script.call("ExitPlanMode", {"plan": "# Plan: Wrap gifts\n\nSteps"}), script.call("Bash", {})]
    for call in calls:
        script.refuse(call, "keep the gooseberry\n\nNote: The user's next message may contain a correction.")
    blocks = blocks_in(script.reply("Kept.").save(root))
    assert [block.text for block in blocks if block.is_users_words] == ["/audit the basket", "keep the gooseberry"]
    assert [block.kind for block in blocks if block.is_conversation] == ["command", "notice", "reply"]
    assert len(hits("gooseberry", "prompts")) == len(hits("gooseberry")) == 1
    assert len([hit for hit in hits("basket", "prompts") if hit.kind != "title"]) == 1
    assert [hit.snippet for hit in hits("tool:ExitPlanMode")] == ["Wrap gifts"]
    assert only_session().prompts == 0
