from tests.agents.checks import opened
from tests.agents.writers import Kimi, dumps, new_id, tell, text


def migrated(home, words):
    name = f"ses_{new_id()}"
    log = Kimi(home, folder=home / ".kimi-code/sessions/wd_shop" / name)
    log.id = name
    log.path.unlink()
    log.path = log.folder / "agents/main/wire.jsonl"
    log.rename(words)
    log.append({"type": "metadata", "created_at": 1_790_000_000_000})
    call = {"id": "c1", "function": {"name": "Shell", "arguments": dumps({"command": "ls"})}}
    failure = text("<system>ERROR: Command failed with exit code: 2.</system>") + text("no cart.py")
    for message in (
        {"role": "user", "content": text(words)},
        {"role": "assistant", "content": text("Looking."), "toolCalls": [call]},
        {"role": "tool", "content": failure, "toolCallId": "c1"},
        {"role": "assistant", "content": text("No file.")},
    ):
        log.append({"type": "context.append_message", "message": message})
    return log


def test_a_migrated_session_is_read_resumed_and_forked(home):
    other = migrated(home, "Count the files")
    log = migrated(home, "List the files")
    history, session, blocks = opened(log)
    assert [block.text for block in blocks] == ["List the files", "Looking.", "ls", "No file."]
    assert (blocks[2].call.action, blocks[2].call.output, blocks[2].call.status) == ("bash", "no cart.py", "exit 2")
    assert session.started == 1_790_000_000
    assert {block.id for block in blocks}.isdisjoint(block.id for block in opened(other)[2])
    source = history.source_of(session)
    assert source.resume_arguments(session, False) == ["--session", log.id]
    assert source.resume_arguments(session, True) == ["fork", log.id]


def test_only_a_custom_title_is_the_users(home):
    log = tell(Kimi(home))
    log.rename("Made up by the model")
    assert opened(log)[1].renamed == ""
    log.state["titleKind"] = "custom"
    log.rename("Mine")
    assert opened(log)[1].renamed == "Mine"
