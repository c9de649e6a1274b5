"""From records to the conversation that took place."""

import pytest

from sessionview.demo.script import Script
from sessionview.text import full_output
from tests.core.support import blocks_in, hits, only_session, stats, texts_in


def rewound(path):
    return [block.text for block in blocks_in(path) if block.abandoned]


def queue(script, operation, **fields):
    return script.raw({"type": "queue-operation", "operation": operation, "sessionId": script.id, **fields})


def test_a_missing_parent_hides_nothing(root):
    script = Script().prompt("A").reply("B")
    script.tip = "never-written"
    path = script.prompt("C").reply("D").save(root)
    assert (texts_in(path), rewound(path), only_session().prompts) == (["A", "B", "C", "D"], [], 2)


def test_the_chain_runs_through_hidden_records(root):
    script = Script().prompt("A").reply("B")
    kept = script.tip
    script.prompt("undone").attach("environment").reply("also undone")
    script.raw({"type": "progress", "uuid": "side", "parentUuid": kept}).tip = "side"
    script.records[2]["parentUuid"] = "side"
    assert rewound(script.prompt("C").save(root)) == ["undone", "also undone"]


def test_a_replayed_record_shows_once_and_a_loop_of_parents_ends(root):
    script = Script().prompt("A").prompt("X").reply("B")
    first, again, last = script.records
    script.raw(again | {"parentUuid": last["uuid"]})
    first["parentUuid"] = last["uuid"]
    path = script.save(root)
    assert (texts_in(path), rewound(path), len(hits("X"))) == (["A", "X", "B"], [], 1)


def test_compaction_is_a_divider_and_its_summary_is_no_prompt(root):
    path = Script().prompt("before").reply("one").compact("The gist").prompt("after").save(root)
    blocks = blocks_in(path)
    assert [block.kind for block in blocks] == ["prompt", "reply", "compaction", "prompt"]
    assert blocks[2].text.startswith("Conversation compacted automatically at 14,") and "The gist" in blocks[2].text
    assert (rewound(path), only_session().prompts, hits("gist", "conversation")) == ([], 2, [])


def test_a_summary_that_opens_a_file_is_not_its_title(root):
    Script().compact("The gist").prompt("Carry on").save(root)
    assert only_session().title == "Carry on"


@pytest.mark.parametrize("compacted", [False, True])
def test_a_rewound_turn_is_marked_and_not_counted_but_was_paid_for(root, compacted):
    script = Script().prompt("keep").reply("kept", output_tokens=1)
    kept = script.tip
    script.prompt("oops").bash("ls", "a").reply("undone", output_tokens=1000).tip = kept
    script.prompt("better")
    path = (script.compact("gist").reply("on") if compacted else script).save(root)
    assert (rewound(path), only_session().prompts, stats()["prompts"]) == (["oops", "ls", "undone"], 2, 2)
    assert only_session().tokens.output > 1001


def test_rewinding_the_first_prompt_changes_the_title(root):
    script = Script().prompt("oops").reply("undone")
    script.tip = None
    assert rewound(script.prompt("better").save(root)) == ["oops", "undone"]
    assert only_session().title == "better"


def test_parallel_calls_are_paired_by_id_and_are_no_rewind(root):
    script = Script().prompt("go")
    first, second = script.call("Bash", {"command": "a"}), script.call("Bash", {"command": "b"})
    path = script.result(second, "of b").result(first, "of a").reply("done").prompt("next").save(root)
    assert [(block.text, block.call.output) for block in blocks_in(path) if block.call] == [
        ("a", "of a"),
        ("b", "of b"),
    ]
    assert rewound(path) == []


def test_call_ids_that_a_model_reuses_stay_apart(root):
    script = Script().prompt("go").bash("a", "of a").bash("b", "of b")
    for record in script.records[1:]:
        item = record["message"]["content"][0]
        item["id" if "id" in item else "tool_use_id"] = "call_0"
    assert [block.call.output for block in blocks_in(script.save(root))[1:]] == ["of a", "of b"]
    assert (stats()["tools"], [hit.snippet for hit in hits('"of b"')]) == ({"Bash": 2}, ["b of b"])


def as_attachment(script):
    return script.attach("queued_command", prompt="also this", commandMode="prompt")


def as_removal(script):
    return queue(queue(script, "enqueue", content="also this"), "remove")


def as_absorbed(script):
    return queue(
        queue(script, "enqueue", content="also this"), "remove", content="also this", reason="absorbed_mid_turn"
    )


MID_TURN = {
    "attachment": as_attachment,
    "removal": as_removal,
    "absorbed": as_absorbed,
    "queue, then attachment": lambda script: script.queued("also this"),
    "attachment, then queue": lambda script: as_absorbed(as_attachment(script)),
    "queue, then user": lambda script: as_removal(script).user("also this"),
    "waited": lambda script: queue(queue(script, "enqueue", content="also this"), "dequeue").prompt("also this"),
}


@pytest.mark.parametrize("form", MID_TURN)
def test_a_prompt_typed_mid_turn_counts_once(root, form):
    path = MID_TURN[form](Script().prompt("go").bash("make", "ok")).reply("done").save(root)
    assert texts_in(path) == ["go", "make", "also this", "done"]
    assert (only_session().prompts, len(hits("also", "prompts"))) == (2, 1)


@pytest.mark.parametrize("form", MID_TURN)
def test_the_same_words_typed_again_are_another_prompt(root, form):
    script = Script().prompt("go")
    for _ in range(2):
        MID_TURN[form](script.bash("make", "ok")).reply("done")
    assert texts_in(script.save(root), "prompt") == ["go", "also this", "also this"]


@pytest.mark.parametrize("form", ["attachment", "removal", "queue, then attachment"])
def test_a_prompt_typed_mid_turn_is_rewound_with_its_turn(root, form):
    script = Script().prompt("keep").reply("kept")
    kept = script.tip
    MID_TURN[form](script.prompt("oops").bash("make", "ok")).reply("done").tip = kept
    assert rewound(script.prompt("better").save(root)) == ["oops", "make", "also this", "done"]


def test_a_prompt_taken_back_from_the_queue_was_never_sent(root):
    script = queue(queue(Script().prompt("go"), "enqueue", content="no"), "popAll", content="no")
    queue(queue(script, "enqueue", content="nor this"), "remove", content="nor this", reason="cancelled")
    assert texts_in(script.save(root)) == ["go"]


@pytest.mark.parametrize("line", ["/model opus", "/clear", "!ls -l | wc"])
def test_a_command_shows_as_typed_with_its_output(root, line):
    (block,) = blocks_in(Script().command(line, "the output").save(root))
    assert (block.kind, block.text, block.call.output) == ("command", line, "the output")
    assert only_session().title == ("No prompt, only /clear" if line == "/clear" else line)
    assert only_session().prompts == 0


@pytest.mark.parametrize(
    ("content", "prompt"),
    [
        ("<ide_opened_file>a.py</ide_opened_file>\nFix it", "Fix it"),
        ([{"type": "text", "text": "<ide_selection>x</ide_selection>"}, {"type": "text", "text": "Fix it"}], "Fix it"),
        ("<system-reminder>Be brief</system-reminder>Fix it", "Fix it"),
        ("Fix it\n<system-reminder>Be brief</system-reminder>\n", "Fix it"),
        ('<pasted_content id="1">a log</pasted_content id="1">', "a log"),
        ("<div> is not centred", "<div> is not centred"),
        ("<goal> tags break my parser", "<goal> tags break my parser"),
        ("<command-name> shows in my titles", "<command-name> shows in my titles"),
        ("What is <system-reminder>x</system-reminder>", "What is <system-reminder>x</system-reminder>"),
    ],
)
def test_only_known_wrappers_are_taken_off_a_prompt(root, content, prompt):
    assert texts_in(Script().user(content).save(root)) == [prompt]
    assert only_session().title == prompt


@pytest.mark.parametrize(
    "injected",
    [
        "<local-command-caveat>Ignore these</local-command-caveat>",
        "Caveat: The messages below were generated by the user while running local commands.",
        "<session-start-hook>ready</session-start-hook>",
        "<task-notification><status>completed</status></task-notification>",
        "[Request interrupted by user]",
        "<local-command-stdout>stray</local-command-stdout>",
    ],
)
def test_injected_text_is_neither_a_prompt_nor_a_title(root, injected):
    Script().user(injected).user("A skill's body", isMeta=True).prompt("The real one").save(root)
    assert (only_session().title, only_session().prompts) == ("The real one", 1)


HUNK = {"oldStart": 7, "oldLines": 1, "newStart": 7, "newLines": 2, "lines": ["-old", "+new", "+more"]}
EDIT = {"file_path": "/home/ada/code/blog/a.py", "old_string": "old", "new_string": "new"}


@pytest.mark.parametrize(
    ("name", "input", "details", "diff"),
    [
        ("Edit", EDIT, {"originalFile": None, "structuredPatch": [HUNK]}, "@@ -7,1 +7,2 @@\n-old\n+new\n+more\n"),
        ("Edit", EDIT, None, "@@ -1,1 +1,1 @@\n-old\n+new\n"),
        (
            "MultiEdit",
            {"file_path": "/home/ada/code/blog/a.py", "edits": [EDIT, EDIT]},
            None,
            "@@ -1,1 +1,1 @@\n-old\n+new\n" * 2,
        ),
        (
            "Write",
            {"file_path": "/home/ada/code/blog/a.py", "content": "a\nb"},
            {"structuredPatch": []},
            "@@ -0,0 +1,2 @@\n+a\n+b\n",
        ),
        (
            "Write",
            {"file_path": "/home/ada/code/blog/a.py", "content": "b\n"},
            {"originalFile": "a\n"},
            "@@ -1,1 +1,1 @@\n-a\n+b\n",
        ),
        (
            "Bash",
            {"command": "sed -i s/old/new/ a.py"},
            {"bashEditDiff": {"files": [{"filePath": "/home/ada/code/blog/a.py", "hunks": [HUNK]}]}},
            "@@ -7,1 +7,2 @@\n-old\n+new\n+more\n",
        ),
    ],
)
def test_a_diff_comes_from_the_record_or_else_from_the_call(root, cli, name, input, details, diff):
    script = Script().prompt("go").tool(name, input, "ok", details)
    script.save(root)
    shown = cli("show", script.id, "--format", "json").rows[0]
    assert shown["blocks"][1]["diff"] == "--- /home/ada/code/blog/a.py\n+++ /home/ada/code/blog/a.py\n" + diff
    assert shown["session"]["lines"] == {"added": diff.count("\n+"), "removed": diff.count("\n-")}
    assert len(hits("file:a.py")) == 1


def test_failed_refused_and_unanswered_edits_change_no_line(root):
    script = Script().prompt("go").tool("Edit", EDIT, "<tool_use_error>Not found</tool_use_error>", failed=True)
    script.refuse(script.call("Edit", EDIT)).call("Edit", EDIT)
    failed, refused, waiting = (block for block in blocks_in(script.save(root)) if block.call)
    assert (failed.failed, failed.call.output) == (True, "Not found")
    assert (refused.failed, refused.call.status, waiting.call.output) == (True, "refused", None)
    assert stats()["lines"] == {"added": 0, "removed": 0}


def test_a_persisted_output_is_read_only_from_the_sessions_own_folder(root, home):
    (secret := home / "secret.txt").write_text("hunter2")
    script = Script().prompt("go").persisted("cat", "preview")
    script.tool(
        "Bash", {}, f"<persisted-output>\nFull output saved to: {secret}\n", {"persistedOutputPath": str(secret)}
    )
    path = script.save(root)
    (kept,) = path.parent.glob("*/tool-results/*")
    kept.unlink()
    kept.symlink_to(secret)
    assert [full_output(block.call)[:18] for block in blocks_in(path)[1:]] == ["<persisted-output>"] * 2
    assert hits("hunter2") == []
